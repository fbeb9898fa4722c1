"""Patterns in the form of .gitignore."""

from collections.abc import Iterable

from pathspec import GitIgnoreSpec


class Patterns:
    def __init__(self, lines: Iterable[str], folder: str = "") -> None:
        self._spec = GitIgnoreSpec.from_lines(lines)
        self._folder = folder

    def ignores(self, path: str, is_folder: bool) -> bool | None:
        """None if no pattern speaks of `path`."""
        return self._spec.check_file(path[len(self._folder) :] + "/" * is_folder).include
