"""What commands write to stdout, and their progress on stderr."""

import contextlib
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

from codemod.errors import UserError
from codemod.report.plain import printable

if TYPE_CHECKING:
    from rich.text import Text

_QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.2
_BOLD, _RED, _GREEN, _CYAN = 1, 31, 32, 36
_CLEAR_LINE = "\r\x1b[K"
_APPLY_FROM_ROOT = (
    "warning: `git apply` passes over files outside the current folder, and this patch has some: "
    "apply it from the top of the repository"
)


def emit(text: str) -> None:
    """Print `text`, ending in a newline. Files and pipes get UTF-8, whatever the locale."""
    if text and not text.endswith("\n"):
        text += "\n"
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
    _write(text.encode(encoding, "backslashreplace"))


def show(lines: Iterable["Text"]) -> None:
    emit(_styled(lines, sys.stdout))


def say(lines: Iterable["Text"]) -> None:
    print(_styled(lines, sys.stderr), end="", file=sys.stderr)


def _styled(lines: Iterable["Text"], stream: TextIO) -> str:
    if not stream.isatty():
        return "".join(f"{line.plain}\n" for line in lines)
    from rich.console import Console

    console = Console(file=stream, soft_wrap=True)
    with console.capture() as captured:
        for line in lines:
            console.print(line)
    return captured.get()


def show_patch(data: bytes) -> None:
    """Exact bytes for a pipe; harmless text, in colour, for a terminal."""
    if not sys.stdout.isatty():
        from codemod.source.patch import reaches_above

        if reaches_above(data):
            print(_APPLY_FROM_ROOT, file=sys.stderr)
        _write(data)
        return
    text = data.decode(errors="backslashreplace").replace("\r\n", "\n")
    lines = printable(text).splitlines()
    emit("\n".join(_coloured(lines) if _takes_codes() and not os.getenv("NO_COLOR") else lines))


@contextlib.contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function that takes (done, total). Only a long run on a terminal shows it."""
    count = ""

    def update(done: int, total: int) -> None:
        nonlocal count
        count = f" {done:,}/{total:,}"

    if not (sys.stderr.isatty() and _takes_codes()):
        yield update
        return
    finished, started = threading.Event(), time.monotonic()

    def draw() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        while not finished.is_set():
            line = printable(f"{label}{count} ({time.monotonic() - started:.0f} s)")
            width = shutil.get_terminal_size().columns - 1
            print(_CLEAR_LINE + line[:width], end="", file=sys.stderr, flush=True)
            finished.wait(_REDRAW_SECONDS)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield update
    finally:
        finished.set()
        drawer.join()


def _takes_codes() -> bool:
    return os.getenv("TERM") != "dumb"


def _coloured(lines: list[str]) -> Iterator[str]:
    in_header = False
    for line in lines:
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@@"))
        code = _BOLD if in_header else {"+": _GREEN, "-": _RED, "@": _CYAN}.get(line[:1])
        yield f"\x1b[{code}m{line}\x1b[0m" if code else line


def _write(data: bytes) -> None:
    try:
        sys.stdout.flush()
        rest = memoryview(data)
        while rest:  # under `python -u` the stream is raw, and may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes stdout again at exit, and would complain.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise UserError(f"cannot write the output: {error.strerror}") from None
