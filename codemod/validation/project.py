"""What validation takes from the user's source: the layout, and if need be the templates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from codemod.analysis.sites import Site, Status
from codemod.validation.diff import Known
from codemod.validation.results import Pending
from codemod.validation.templates import match
from codemod.workspace import open_workspace


class Project:
    def __init__(self, paths: Sequence[Path], **flags: Any) -> None:
        self.tree, self.settings = open_workspace(paths, **flags)
        # Markers on the command line are enough: then source is read only if it is named.
        self._wanted = bool(paths) or not flags.get("markers")

    @cached_property
    def sites(self) -> Sequence[Site]:
        if not (self._wanted and self.tree.targets):
            return ()
        from codemod.migration import plan_migration

        # Not analysis alone: a site whose edits would fail their check must not count as cut.
        sites = plan_migration(self.tree, self.settings, rehearse=True).analysis.sites
        return [self._under_flags(site) for site in sites]

    def _under_flags(self, site: Site) -> Site:
        if site.status is Status.REORDER and site.held and self.settings.reorder:
            return replace(site, status=Status.NEEDS_BREAKPOINT)
        return site

    def known(self, body: dict[str, Any]) -> Known:
        markers = [marker.removesuffix("{...}") for marker in self.settings.markers]
        found = match(body, self.sites, self.settings.layout)
        if found is None:
            return Known(markers)
        pieces = found.site.lead + found.site.template
        return Known([*markers, *(p.text for p in pieces if not p.name)], str(found.site.place))

    def pending(self) -> Iterator[Pending]:
        """Those that wait for --breakpoints have a column of their own."""
        for site in self.sites:
            if site.edits:
                yield Pending(str(site.place), "migrate")
            elif site.status is Status.REORDER and site.held:
                yield Pending(str(site.place), "reorder")
            elif site.status in (Status.REORDER, Status.MANUAL, Status.NEEDS_MARKER):
                yield Pending(str(site.place), "manual")
