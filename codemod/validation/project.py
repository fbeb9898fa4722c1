"""What validation takes from the user's source: the layout, and if need be the templates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from codemod.analysis.sites import Site
from codemod.config import load_settings
from codemod.errors import FileError
from codemod.rewrite.module import stored_layout
from codemod.settings import Settings
from codemod.source.tree import open_tree
from codemod.validation.templates import match


class Project:
    def __init__(self, paths: Sequence[Path], **flags: Any) -> None:
        start = paths[0] if paths else Path()
        self.tree = open_tree(paths, load_settings(start, **flags).exclude)
        layout = stored_layout(self.tree)
        base = replace(Settings(), **layout._asdict()) if layout else Settings()
        self.settings = load_settings(start, base, **flags)
        # Markers on the command line are enough: then source is read only if it is named.
        self._wanted = bool(paths) or not flags.get("markers")

    @property
    def errors(self) -> list[FileError]:
        return sorted(self.tree.errors)

    def sites(self) -> Sequence[Site]:
        return self._sites

    @cached_property
    def _sites(self) -> Sequence[Site]:
        if not (self._wanted and self.tree.targets):
            return ()
        from codemod.analysis.analyse import analyse

        return analyse(self.tree, self.settings).sites

    def known_text(self, body: dict[str, Any]) -> tuple[Sequence[str], bool]:
        """Text that is static for certain, and whether the request's template was found."""
        markers = [marker.removesuffix("{...}") for marker in self.settings.markers]
        found = match(body, self._sites, self.settings.layout)
        pieces = found.site.lead + found.site.template if found else ()
        return [*markers, *(piece.text for piece in pieces if not piece.name)], bool(found)
