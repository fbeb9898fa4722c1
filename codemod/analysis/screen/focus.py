"""Which part of a tree is searched for messages and sends."""

from collections.abc import Container, Mapping
from functools import cached_property

from codemod.analysis.project import LARGE_BYTES, Project, is_test
from codemod.analysis.screen.spread import warm_lines
from codemod.source.tree import Tree


def is_screened(tree: Tree) -> bool:
    """Is there so much to migrate that only what long text can reach is traced?"""
    sizes = (len(tree.read(path) or b"") for path in tree.targets if not is_test(path))
    return sum(sizes) > LARGE_BYTES


class Focus:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._screened = project.is_large and is_screened(project.tree)

    @cached_property
    def _warm(self) -> Mapping[str, set[int]]:
        return warm_lines(self._project)

    @property
    def for_messages(self) -> Container[str] | None:
        """Files. None for all of them."""
        if not self._project.is_large:
            return None
        return self._warm if self._screened else self._project.tree.targets

    @property
    def for_sends(self) -> Container[str] | None:
        if self._screened or not self._project.is_large:
            return self.for_messages
        return {*self._warm, *self._project.tree.targets}

    def lines(self, path: str) -> Container[int] | None:
        return self._warm.get(path, ()) if self._screened else None
