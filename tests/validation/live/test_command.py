"""The real command, stopped in the middle of a call and run again."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tests.support.replaying import KEY, pairs
from tests.support.unreliable import Stream, answer

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def start(server, tmp_path):
    for arm in ("before", "after"):
        lines = [json.dumps(getattr(pair, arm)) + "\n" for pair in pairs(4)]
        (tmp_path / arm).write_text("".join(lines))
    flags = "--before before --after after --live --max-cost 5 --rate 1e6 --concurrency 1"
    words = [sys.executable, "-m", "codemod", "validate", "--format", "json", *flags.split()]
    return lambda: subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True)


def stop_in_fourth_call(server, process, number):
    """The call goes on only after the command has had time to take the signal."""

    def send_signal():
        process.send_signal(number)
        threading.Event().wait(0.5)

    def script(body):
        events = answer(body).events
        return Stream([events[0], send_signal, *events[1:]] if len(server.seen) == 4 else events)

    server.script = script
    return process.communicate()[0]


def test_killed_and_resumed_it_pays_for_no_call_twice(server, start):
    process = start()
    stop_in_fourth_call(server, process, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL

    text = start().communicate()[0]
    assert set(Counter(map(json.dumps, server.bodies)).values()) == {1}
    assert len(server.seen) == 11  # the pair that lost an answer needs no baseline
    assert len({body["prompt_cache_key"] for body in server.bodies}) == 3
    report = json.loads(text)
    assert (report["basis"], report["after"]["requests"]) == ("measured", 3)
    assert '"interrupted": 1' in text
    assert KEY not in text


def test_ctrl_c_lets_the_call_in_flight_finish_and_reports(server, start):
    text = stop_in_fourth_call(server, start(), signal.SIGINT)
    assert len(server.seen) == 4
    assert "it was interrupted" in text
    assert json.loads(start().communicate()[0])["after"]["requests"] == 4
    assert len(server.seen) == 11
