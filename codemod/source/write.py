"""Writes a set of changes to disk: all of them, or none."""

import contextlib
import os
import secrets
import shutil
import signal
import stat
import subprocess
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from codemod.errors import UserError
from codemod.source.root import git_top
from codemod.source.tree import Tree

_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class _Refused(Exception):
    pass


def write(tree: Tree, files: Mapping[str, bytes | None]) -> None:
    """A value of None deletes the file."""
    changed = [path for path in files if files[path] != tree.read(path)]
    # New modules first and deletions last, so that even a power cut breaks no import.
    changed.sort(key=lambda path: (files[path] is None, tree.read(path) is not None, path))
    with _held_signals() as stops, contextlib.ExitStack() as cleanup:
        staged: dict[str, tuple[Path | None, Path | None]] = {}
        done: list[str] = []
        path = ""
        try:
            for path in changed:
                _check(tree, path)
                staged[path] = _stage(tree.root / path, files[path], cleanup)
            for path in changed:
                if stops:
                    raise _Refused("interrupted before it was written")
                _check(tree, path)
                _move(staged[path][0], tree.root / path)
                done.append(path)
        except (OSError, _Refused) as error:
            stuck = [p for p in reversed(done) if not _restore(staged[p][1], tree.root / p)]
            outcome = "Nothing was changed."
            if stuck:
                outcome = f"These could not be put back: {', '.join(map(tree.show, stuck))}."
            why = error.strerror if isinstance(error, OSError) else error
            raise UserError(f"cannot write {tree.show(path)}: {why}. {outcome}") from None


def uncommitted(tree: Tree, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that git could not give back. Empty outside a repository."""
    top = git_top(tree.root)
    if top is None:
        return []
    names = {(tree.root / path).relative_to(top).as_posix(): path for path in paths}
    # A repository's own configuration can name a program as its fsmonitor.
    git = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false"]
    status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]
    try:
        listed = subprocess.run([*git, *status], cwd=top, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return []
    dirty = {os.fsdecode(entry[3:]) for entry in listed.split(b"\0")}
    return sorted(path for name, path in names.items() if name in dirty)


@contextlib.contextmanager
def _held_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and its like, so that they cannot strike between two steps."""
    received: list[int] = []
    with contextlib.ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for stop in _STOPS:
                before = signal.signal(stop, lambda number, _: received.append(number))
                handlers.callback(signal.signal, stop, before)
        yield received


def _check(tree: Tree, path: str) -> None:
    file = tree.root / path
    if os.path.realpath(file) != str(file) or not file.is_relative_to(tree.root):
        raise _Refused("it is a link, or outside the project")
    now = file.read_bytes() if file.exists() else None
    if now != tree.read(path):
        raise _Refused("it changed after it was read; run the command again")
    if now is not None and not (file.stat().st_mode & stat.S_IWUSR and os.access(file, os.W_OK)):
        raise _Refused("it is read-only")


def _stage(
    file: Path, data: bytes | None, cleanup: contextlib.ExitStack
) -> tuple[Path | None, Path | None]:
    """Put the new and the old content beside `file`. From here on, no step needs space."""
    for folder in reversed(file.parents):
        if not folder.exists():
            folder.mkdir()
            cleanup.callback(_remove_if_empty, folder)
    new = None if data is None else _beside(file, data, cleanup)
    old = _beside(file, file.read_bytes(), cleanup) if file.exists() else None
    if old:
        shutil.copystat(file, old)
    return new, old


def _beside(file: Path, data: bytes, cleanup: contextlib.ExitStack) -> Path:
    temporary = file.with_name(f".codemod-{secrets.token_hex(6)}.tmp")
    with temporary.open("xb") as out:
        cleanup.callback(temporary.unlink, missing_ok=True)
        if file.exists():
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):  # only root may give a file away
                    os.chown(temporary, file.stat().st_uid, file.stat().st_gid)
            shutil.copymode(file, temporary)
        out.write(data)
        out.flush()
        os.fsync(out.fileno())
    return temporary


def _move(content: Path | None, file: Path) -> None:
    if content:
        os.replace(content, file)
    else:
        file.unlink()


def _restore(old: Path | None, file: Path) -> bool:
    try:
        _move(old, file)
    except OSError:
        return False
    return True


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
