"""Runs the user's command, and outlives it."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

from codemod.errors import UserError

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Its exit status as a shell gives it. Signals go to the command, so that we can still save."""
    program = shutil.which(command[0]) or command[0]  # Windows would not find a .cmd by itself
    try:
        child = subprocess.Popen([program, *command[1:]], env=environment)
    except OSError as error:
        hint = "; give its words apart, without quotes around them" if " " in command[0] else ""
        raise UserError(f"cannot run {command[0]!r}: {error.strerror}{hint}") from None

    def pass_on(number: int, _: object) -> None:
        # A terminal sends Ctrl-C to both of us, and a second one makes servers quit uncleanly.
        if number != signal.SIGINT or not _in_foreground():
            child.send_signal(number)

    previous = {number: signal.signal(number, pass_on) for number in _SIGNALS}
    try:
        status = child.wait()
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    return 128 - status if status < 0 else status


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
