"""What stands between the top of a prompt and its static text."""

from codemod.analysis.sites import Piece, Site, Status


def early_hole(site: Site) -> Piece | None:
    """The first hole that changes, where most of the static text comes after it."""
    if site.status is not Status.REORDER and not site.moves:
        return None
    return next((p for p in (*site.lead, *site.template) if not p.verdict.static), None)
