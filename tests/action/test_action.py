"""The Action's own shell step, against a GitHub on 127.0.0.1."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from codemod.report.to_markdown import SIGNATURE
from tests.support.traffic import mixed, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs bash")
ROOT = Path(__file__).parents[2]
STEPS = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))["runs"]["steps"]
BOT = {"login": "github-actions[bot]"}
ARGUMENTS = r"--traffic traffic.jsonl --marker '\nUser: '"


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        comments, status, reply = self.server.comments, 200, {}
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {self.path.removeprefix('/repos/shop/bot/issues/')}"
        if self.headers["Authorization"] != "Bearer secret":
            status = 401
        elif found := re.fullmatch(r"GET 7/comments\?per_page=100&page=(\d+)", call):
            reply = comments[100 * (int(found[1]) - 1) :][:100]
        elif self.server.read_only:
            status = 403
        elif call == "POST 7/comments":
            comments.append({"id": len(comments), "user": BOT, **json.loads(sent)})
        elif found := re.fullmatch(r"PATCH comments/(\d+)", call):
            comments[int(found[1])].update(json.loads(sent))
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.comments, server.read_only = [], False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(github, tmp_path):
    write(tmp_path / "traffic.jsonl", mixed(10))
    python = tmp_path / "runner/codemod/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)

    def step(arguments=ARGUMENTS, comment="true", number="7"):
        values = {
            "inputs.arguments": arguments,
            "inputs.comment": comment,
            "inputs.token": "secret",
            "inputs.comment-author": BOT["login"],
            "github.event.pull_request.number": number,
        }
        env = {name: values[value.strip("${} ")] for name, value in STEPS[-1]["env"].items()}
        env |= {
            "PATH": os.environ["PATH"],
            "RUNNER_TEMP": tmp_path / "runner",
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
            "GITHUB_REPOSITORY": "shop/bot",
            "GITHUB_STEP_SUMMARY": tmp_path / "summary",
            "GITHUB_OUTPUT": tmp_path / "outputs",
        }
        command = ["bash", "-e", "-c", STEPS[-1]["run"]]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return step


def test_no_input_is_written_into_a_script():
    assert not any("${{" in step.get("run", "") for step in STEPS)


def test_it_keeps_one_comment_and_fails_with_a_threshold(github, run, tmp_path):
    others = [{"user": {"login": "someone"}, "body": SIGNATURE}, {"user": None, "body": "gone"}]
    others += [{"user": BOT, "body": "Coverage is 90%."}] * 98
    github.comments += [{"id": number, **found} for number, found in enumerate(others)]
    untouched = json.dumps(github.comments)
    (tmp_path / "typer.py").write_text("raise SystemExit('the checkout was imported')")

    assert run().returncode == 0
    first = github.comments[100]["body"]
    assert "cuts the input cost" in first
    assert (tmp_path / "summary").read_text(encoding="utf-8") == first
    report = Path((tmp_path / "outputs").read_text().strip().removeprefix("report="))
    assert report.read_text(encoding="utf-8") == first

    assert run(f"{ARGUMENTS} --min-cached 99").returncode == 1
    assert len(github.comments) == 101
    assert "A threshold is missed" in github.comments[100]["body"]
    assert json.dumps(github.comments[:100]) == untouched


@pytest.mark.parametrize("arguments", ["--traffic $(touch${IFS}ran);>ran", "--marker 'open"])
def test_a_failed_run_takes_the_old_verdict_down(github, run, tmp_path, arguments):
    github.comments.append({"id": 0, "user": BOT, "body": f"{SIGNATURE} All is well"})
    assert run(arguments).returncode == 2
    assert "No report was made" in github.comments[0]["body"]
    assert not (tmp_path / "ran").exists()


def test_a_token_that_cannot_write_gives_a_warning(github, run):
    github.read_only = True
    done = run()
    assert done.returncode == 0
    assert "::warning::" in done.stdout
    assert "secret" not in done.stdout + done.stderr


@pytest.mark.parametrize("setting", [{"comment": "false"}, {"number": ""}])
def test_it_can_leave_the_report_in_the_summary_alone(github, run, tmp_path, setting):
    assert run(**setting).returncode == 0
    assert not github.comments
    assert "cuts the input cost" in (tmp_path / "summary").read_text(encoding="utf-8")
