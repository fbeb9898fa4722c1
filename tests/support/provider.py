"""A provider on 127.0.0.1 that keeps what it is sent and gives a canned reply."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Provider(ThreadingHTTPServer):
    """Answers Chat Completions and Responses, streamed or not, at any path."""

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.raw = []
        self.paths = []
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"

    @property
    def bodies(self):
        return [json.loads(raw) for raw in self.raw]

    @property
    def last(self):
        return json.loads(self.raw[-1])


@contextmanager
def serve(reply="reply"):
    with Provider(reply) as provider:
        threading.Thread(target=provider.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.raw.append(raw)
        self.server.paths.append(self.path)
        request = json.loads(raw)
        answer = _response if "/responses" in self.path else _completion
        whole, events = answer(request.get("model", ""), self.server.reply)
        if request.get("stream"):
            kind = "text/event-stream"
            text = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"])
        else:
            kind, text = "application/json", json.dumps(whole)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _completion(model, reply):
    common = {"id": "c", "created": 1, "model": model}
    message = {"role": "assistant", "content": reply}
    choice = {"index": 0, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    whole = {"object": "chat.completion", "choices": [{**choice, "message": message}]}
    chunk = {"object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
    return {**common, **whole, "usage": usage}, [{**common, **chunk}]


def _response(model, reply):
    part = {"type": "output_text", "text": reply, "annotations": []}
    item = {"type": "message", "id": "m", "role": "assistant", "content": [part]}
    common = {"id": "r", "object": "response", "created_at": 1, "model": model}
    whole = {**common, "status": "completed", "output": [item]}
    started = {**common, "status": "in_progress", "output": []}
    return whole, [
        {"type": "response.created", "sequence_number": 0, "response": started},
        {"type": "response.completed", "sequence_number": 1, "response": whole},
    ]
