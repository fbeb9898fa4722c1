"""The sites that miss the cache, which several rules share out among them."""

from collections.abc import Iterator

from codemod.analysis.sites import Piece, Site, Status
from codemod.rules.program import Program
from codemod.rules.rule import Problem

_MISSES = (Status.FIXABLE, Status.NEEDS_BREAKPOINT, Status.REORDER, Status.MANUAL)


def misses(program: Program) -> Iterator[tuple[Site, Problem]]:
    for site in program.sites:
        if site.status in _MISSES:
            # Work by hand is not demanded for text that only may be long enough to cache.
            long = site.static_tokens + site.moved_tokens >= program.settings.min_tokens
            fails = long or site.status is not Status.MANUAL
            yield site, Problem(site.place, site.reason, site.advice, fails, site)


def early_hole(site: Site) -> Piece | None:
    """The first hole that changes, where most of the static text comes after it."""
    if site.status is not Status.REORDER and not site.moves:
        return None
    return next((p for p in (*site.lead, *site.template) if not p.verdict.static), None)
