"""A provider on 127.0.0.1 that does whatever a test's script says, however unhelpful."""

import json
import os
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Seen:
    path: str
    headers: dict
    body: dict
    time: float


@dataclass(frozen=True)
class Plain:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Stream:
    """An event is JSON, raw text, or a function to call before the next event is sent."""

    events: list
    dropped: bool = False


HANG_UP = object()


def refuse(status, headers=None, message="no", **fields):
    return Plain(status, {"error": {"message": message, **fields}}, headers or {})


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def answer(body, text="fine", *, tokens=100, cached=0, written=0, output=5):
    details = {"cached_tokens": cached, "cache_write_tokens": written}
    if "messages" in body:
        usage = {"prompt_tokens": tokens, "completion_tokens": output}
        last = {"choices": [], "usage": {**usage, "prompt_tokens_details": details}}
        return Stream([chunk(role="assistant"), chunk(content=text), chunk("stop"), last, "[DONE]"])
    usage = {"input_tokens": tokens, "output_tokens": output, "input_tokens_details": details}
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "role": "assistant", "content": content}
    return Stream(
        [
            {"type": "response.created", "response": {"output": [], "usage": None}},
            {"type": "response.output_text.delta", "delta": text},
            {"type": "response.completed", "response": {"output": [item], "usage": usage}},
        ]
    )


def environment_without_providers():
    """So that no test can reach, or pay, a real one."""
    theirs = ("OPENAI_", "AZURE_", "PROMPT_", "LANGSMITH_", "LANGCHAIN_")
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(theirs) and not name.lower().endswith("_proxy")
    }


class Unreliable(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = answer
        self.seen = []
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"

    @property
    def bodies(self):
        return [seen.body for seen in self.seen]

    def play(self, *outcomes):
        """These first, and then ordinary answers."""
        left = list(outcomes)
        self.script = lambda body: left.pop(0) if left else answer(body)


@contextmanager
def serve_unreliably():
    with Unreliable() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.seen.append(Seen(self.path, headers, body, time.monotonic()))
        outcome = self.server.script(body)
        if isinstance(outcome, Plain):
            raw = isinstance(outcome.body, bytes)
            data = outcome.body if raw else json.dumps(outcome.body).encode()
            usual = {"Content-Type": "application/json", "Content-Length": len(data)}
            self._start(outcome.status, usual | outcome.headers)
            self.wfile.write(data)
        elif isinstance(outcome, Stream):
            self._stream(outcome)
        else:
            self.close_connection = True

    def _stream(self, stream):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in stream.events:
            if callable(event):
                event()
            else:
                data = f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
                self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data.encode()))
        if stream.dropped:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
