import contextlib
import os
import pty
import subprocess
import sys

from codemod.report.plain import printable
from tests.support.folders import lay

PATCH = (
    b"diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- [red]\x1b[2J\r\n+\xe9\xe2\x80\xae\n"
)


def start(code, env=(), **options):
    command = [sys.executable, "-c", f"from codemod.cli import terminal as t\n{code}"]
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **dict(env)}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(command, env=env, **options)


def on_terminal(code, env=(), answer_to=None):
    ours, theirs = pty.openpty()
    shown = b""
    with start(code, env, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 4096):
                shown += chunk
                if answer_to and answer_to in shown:
                    os.write(ours, b"\n")
    os.close(ours)
    return shown


def test_printable_spells_out_codes_and_keeps_text():
    assert printable("é\t日本\n") == "é\t日本\n"
    assert printable("\x1b]0;\a\r\x9b\u202e\udc80") == r"\x1b]0;\x07\r\x9b\u202e\udc80"


def test_a_pipe_gets_the_exact_patch_and_no_progress():
    code = f"t._QUIET_SECONDS = 0\nwith t.progress('Reading'): t.show_patch({PATCH!r})"
    assert start(code).communicate() == (PATCH, b"")


def test_a_patch_that_git_would_apply_in_part_comes_with_a_warning(tmp_path):
    lay(tmp_path, {".git/HEAD": "", "sub/a": ""})
    inside = PATCH.replace(b"/a", b"/sub/a")
    for patch, warned in [(inside, False), (inside + PATCH, True)]:
        out, err = start(f"t.show_patch({patch!r})", cwd=tmp_path / "sub").communicate()
        assert (out, b"from the top of the repository" in err) == (patch, warned)


def test_a_terminal_gets_colour_and_no_codes_from_the_source():
    shown = on_terminal(f"t.show_patch({PATCH!r})")
    assert b"\x1b[1m--- a/a\x1b[0m" in shown
    assert b"\x1b[31m--- [red]\\x1b[2J\x1b[0m" in shown
    assert b"\x1b[32m+\\xe9\\u202e\x1b[0m" in shown
    assert b"\x1b" not in on_terminal(f"t.show_patch({PATCH!r})", {"NO_COLOR": "1"})


def test_emit_survives_any_encoding():
    code, env = r"t.emit('\u2192\udc80')", {"PYTHONIOENCODING": "ascii"}
    assert start(code, env).communicate() == ("→\\udc80\n".encode(), b"")
    assert on_terminal(code, env) == b"\\u2192\\udc80\r\n"


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code():
    with start("t.emit('x' * 1_000_000); t.emit('more'); raise SystemExit(7)") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 7)


def test_progress_shows_on_a_long_run_alone_and_clears_itself():
    code = "t._QUIET_SECONDS = {}\nwith t.progress('Reading') as update: update(3, 1200); {}"
    assert on_terminal(code.format(600, "pass")) == b""
    shown = on_terminal(code.format(0, "input()"), answer_to=b"Reading 3/1,200")
    assert b"Reading 3/1,200" in shown
    assert b"Reading" not in shown.rpartition(b"\r\x1b[K")[2]
