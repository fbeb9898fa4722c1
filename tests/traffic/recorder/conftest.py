import os
import sys
import textwrap
from unittest import mock

import pytest
from typer.testing import CliRunner

from codemod.cli import app
from tests.support.unreliable import environment_without_providers

# Importing the SDK takes a second, so most programs post with this instead.
_PRELUDE = """
import json, os, sys, urllib.request

def post(path="/chat/completions", base="OPENAI_BASE_URL", headers={}, **body):
    url = os.environ[base] + path
    assert url.startswith("http://127.0.0.1:")
    return urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers))

def ask(text="Hello", **more):
    return post(**{"model": "gpt-4o", "messages": [{"role": "user", "content": text}], **more})
"""


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, environment_without_providers(), clear=True):
        yield


@pytest.fixture
def program(tmp_path):
    def write(source):
        (tmp_path / "program.py").write_text(_PRELUDE + textwrap.dedent(source), encoding="utf-8")
        return [sys.executable, "program.py"]

    return write


@pytest.fixture
def record(program):
    def run(source, *flags, output="out.jsonl"):
        words = ["record", "--output", output, *flags, "--", *program(source)]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    return run
