"""The user's project: which files it has, and what is in them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from codemod.errors import FileError
from codemod.source.deferred import complete
from codemod.source.file import SourceFile, Unreadable, decode
from codemod.source.selection import select

MAX_FILE_BYTES = 10_000_000


class Tree:
    """Paths are POSIX, and relative to `root`. A file is read once, on demand."""

    def __init__(self, root: Path, files: Iterable[str], targets: Iterable[str]) -> None:
        self.root = root
        self.files = tuple(sorted(files))
        self.python = tuple(path for path in self.files if path.endswith(".py"))
        self.targets = frozenset(targets)
        self.errors: list[FileError] = []
        self.skipped: list[FileError] = []
        self._data: dict[str, bytes | None] = {}
        self._parsed: dict[str, SourceFile | None] = {}
        self._whole: set[str] = set()  # the files that are parsed to the last function
        self._base: Tree | None = None

    def read(self, path: str) -> bytes | None:
        """None if the file is missing, outside the tree, unreadable or too large."""
        if path not in self._data:
            if self._base:
                return self._base.read(path)
            try:
                self._data[path] = self._load(path)
            except Unreadable as error:
                self._data[path] = None
                self._fail(path, error)
        return self._data[path]

    def _load(self, path: str) -> bytes:
        full = os.path.join(self.root, path)
        try:
            # Targets are known to be plain files, and resolving thousands of paths is slow.
            if path not in self.targets and not self._holds(full):
                raise Unreadable("is not a file in this project")
            with open(full, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    limit = MAX_FILE_BYTES // 1_000_000
                    raise Unreadable(f"is larger than the limit of {limit} MB: exclude it")
                return file.read()
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from None

    def _holds(self, full: str) -> bool:
        inside = os.path.join(self.root, "")
        return os.path.isfile(full) and os.path.realpath(full).startswith(inside)

    def parse(self, path: str) -> SourceFile | None:
        """None unless all of the file parses. Each call gives the same nodes."""
        if self._base and path not in self._data:
            return self._base.parse(path)
        file = self.skim(path)
        if file and path not in self._whole:
            self._whole.add(path)
            complete(file.tree)
        return self._parsed[path]

    def skim(self, path: str) -> SourceFile | None:
        """The same file, but a function is parsed only once it is looked into.

        A fault in one shows only then, and from then on this gives None too.
        """
        if self._base and path not in self._data:
            return self._base.skim(path)
        if path not in self._parsed:
            self._parsed[path] = None
            data = self.read(path)
            try:
                if data is not None:
                    self._parsed[path] = SourceFile(path, data, partial(self._broken, path))
            except Unreadable as error:
                self._fail(path, error)
        return self._parsed[path]

    def _broken(self, path: str, error: Unreadable) -> None:
        self._parsed[path] = None
        self._fail(path, error)

    def check_encoding(self, path: str) -> None:
        """Note an error if the file is not text that Python can read."""
        data = self.read(path) or b""
        try:
            if not data.isascii():
                decode(data)
        except Unreadable as error:
            self._fail(path, error)
            return
        if b"\0" in data:
            self.parse(path)

    def _fail(self, path: str, error: Unreadable) -> None:
        failure = FileError(path, str(error))
        if path in self.targets and failure not in self.errors:
            self.errors.append(failure)

    def changed(self, files: Mapping[str, bytes]) -> "Tree":
        """This tree as it would be with `files` written. New Python files are targets."""
        new = files.keys() - self.files
        targets = self.targets | {path for path in new if path.endswith(".py")}
        overlay = Tree(self.root, [*self.files, *new], targets)
        overlay.errors = [error for error in self.errors if error.path not in files]
        overlay.skipped = [*self.skipped]
        overlay._data, overlay._base = dict(files), self
        return overlay

    def show(self, path: str) -> str:
        """`path` as the user would type it."""
        full, cwd = self.root / path, Path.cwd()
        if cwd.is_relative_to(self.root) or full.is_relative_to(cwd):
            return Path(os.path.relpath(full, cwd)).as_posix()
        return full.as_posix()


def open_tree(paths: Sequence[Path], exclude: Sequence[str] = ()) -> Tree:
    """The project around `paths`, which default to the current folder."""
    chosen = select(paths or [Path()], exclude)
    tree = Tree(chosen.root, chosen.files, chosen.targets)
    tree.errors += chosen.errors
    tree.skipped += chosen.skipped
    return tree
