"""Which part of a tree is searched for messages and sends."""

import posixpath
from collections import Counter
from collections.abc import Collection, Container, Mapping
from functools import cached_property

from codemod.analysis.project import LARGE_BYTES, Project, is_test
from codemod.analysis.screen.spread import warm_lines
from codemod.source.tree import Tree

SCREENED_BYTES = 12_000_000  # of Python: about 300,000 lines


def is_screened(tree: Tree) -> bool:
    """Is there so much to migrate that only what long text can reach is traced?"""
    sizes = (len(tree.read(path) or b"") for path in tree.targets if not is_test(path))
    return sum(sizes) > SCREENED_BYTES


class Focus:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._screened = project.is_large and is_screened(project.tree)

    @cached_property
    def _warm(self) -> Mapping[str, set[int]]:
        return warm_lines(self._project)

    @property
    def for_messages(self) -> Collection[str] | None:
        """Files. None for all of them."""
        if not self._project.is_large:
            return None
        return self._warm if self._screened else self._project.tree.targets

    def for_sends(self, path: str) -> frozenset[str] | None:
        """The files in which a message in `path` may be sent."""
        if (given := self.for_messages) is None:
            return None
        folder = posixpath.dirname(path)
        while folder and self._sizes[posixpath.dirname(folder)] <= LARGE_BYTES:
            folder = posixpath.dirname(folder)
        near = (p for p in self._project.sources if p.startswith(posixpath.join(folder, "")))
        return frozenset([*given, *(near if self._sizes[folder] <= LARGE_BYTES else ())])

    @cached_property
    def _sizes(self) -> Counter[str]:
        """Of the Python in each folder."""
        sizes = Counter[str]()
        for path, data in self._project.sources.items():
            while path:
                sizes[path := posixpath.dirname(path)] += len(data)
        return sizes

    def lines(self, path: str) -> Container[int] | None:
        return self._warm.get(path, ()) if self._screened else None
