import gzip
import json
import time
from pathlib import Path

import pytest

from codemod.errors import UserError
from codemod.traffic.recorder.environment import for_forwarding
from tests.support.unreliable import HANG_UP, Plain, Stream, chunk, refuse, serve_unreliably


@pytest.fixture
def server(monkeypatch):
    with serve_unreliably() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.origin}/gateway/v1/")
        yield server


def rows():
    return [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]


def test_the_request_and_the_reply_pass_through_and_usage_is_kept(server, record):
    reply = gzip.compress(b'{"usage": {"prompt_tokens": 7}}')
    server.play(Plain(200, reply, {"Content-Encoding": "gzip", "X-Request-Id": "r1"}))
    result = record(
        """
        reply = ask(path="chat/completions?a=1", headers={"Authorization": "Bearer sk-secret"})
        assert reply.headers["X-Request-Id"] == "r1"
        assert json.load(reply)["usage"]
        post("/responses", "OPENAI_API_BASE", model="m", input="Hi", stream=True).read()
        """,
        "--forward",
    )
    assert result.exit_code == 0
    paths = [seen.path for seen in server.seen]
    assert paths == ["/gateway/v1/chat/completions?a=1", "/gateway/v1/responses"]
    assert server.seen[0].headers["authorization"] == "Bearer sk-secret"
    assert [row["body"] for row in rows()] == server.bodies
    assert rows()[0]["usage"] == {"prompt_tokens": 7}
    assert rows()[1]["usage"]["input_tokens"] == 100
    assert "secret" not in Path("out.jsonl").read_text()


def test_a_stream_is_passed_on_as_it_arrives(server, record):
    def wait_for_the_program():
        deadline = time.monotonic() + 20
        while not Path("seen").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    server.play(Stream([chunk(content="a"), wait_for_the_program, "[DONE]"]))
    source = "reply = ask(); reply.readline(); open('seen', 'w'); assert b'DONE' in reply.read()"
    assert record(source, "--forward").exit_code == 0


def test_failures_reach_the_program_and_a_retry_is_one_row(server, record):
    dropped = Stream([chunk(content="a")], dropped=True)
    server.play(refuse(429, {"Retry-After": 3}), HANG_UP, dropped)
    result = record(
        """
        import http.client
        seen = []
        for _ in range(3):
            try:
                ask().read()
            except urllib.error.HTTPError as error:
                seen.append((error.code, error.headers["Retry-After"]))
            except http.client.IncompleteRead:
                seen.append("dropped")
        assert seen == [(429, "3"), (502, None), "dropped"], seen
        """,
        "--forward",
    )
    assert (result.exit_code, len(rows())) == (0, 1)
    assert "1 to chat/completions (HTTP 429)" in result.stderr


def test_each_variable_goes_to_its_own_provider():
    ports = {
        "https://api.openai.com": "http://127.0.0.1:1",
        "https://a.invalid": "http://127.0.0.1:2",
    }
    azure = {"AZURE_OPENAI_ENDPOINT": "https://a.invalid/"}
    both = for_forwarding({**azure, "OPENAI_API_KEY": "real"}, ports.get)
    assert both["OPENAI_BASE_URL"] == "http://127.0.0.1:1/v1"
    assert both["AZURE_OPENAI_ENDPOINT"] == "http://127.0.0.1:2/"
    assert both["OPENAI_API_KEY"] == "real"
    assert "OPENAI_BASE_URL" not in for_forwarding(azure, ports.get)
    assert "AZURE_OPENAI_ENDPOINT" not in for_forwarding({"OPENAI_API_KEY": "real"}, ports.get)


def test_the_provider_is_never_guessed(record):
    with pytest.raises(UserError, match="export them first"):
        record("pass", "--forward")
