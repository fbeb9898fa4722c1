"""Turns the drafts of one message into the sites that the user sees."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from codemod.analysis.edits import Edit
from codemod.analysis.plan import fallbacks
from codemod.analysis.plan.drafts import CUT, Draft, Planner
from codemod.analysis.plan.variants import pieces
from codemod.analysis.sites import Piece, Place, Site, Status
from codemod.analysis.template import GAVE_UP, Anchor, Literal, Text, concat, walk

_QUIET = (Status.OK, Status.TOO_SHORT, Status.OTHER_PROVIDER, Status.IGNORED, Status.NEEDS_MARKER)
_MAX_ORIGINS = 12
_NOTABLE = 200  # characters of a literal that make its place an origin


def sites_of(drafts: Sequence[Draft], planner: Planner, sound: set[int]) -> Iterator[Site]:
    """`sound` has the ids of the marks that fit some prompt: passing through one is no fault."""
    groups: dict[object, list[Draft]] = {}
    for draft in drafts:
        if not _is_overshadowed(draft, drafts):
            groups.setdefault(_identity(draft), []).append(draft)
    for group in groups.values():
        best = max(group, key=lambda draft: (bool(draft.stale), draft.shape.static_tokens))
        yield _site(best, group, planner, sound)


def _is_overshadowed(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """An override or a fallback, beside the real prompt of the same caller. A limit is neither."""
    if draft.shape.status not in (Status.OK, Status.TOO_SHORT, Status.NEEDS_MARKER) or draft.stale:
        return False
    if GAVE_UP in draft.shape.reason:
        return False
    callers = draft.variant.callers
    return any(
        other.shape.status not in _QUIET
        and all(other.variant.callers.get(key, call) is call for key, call in callers.items())
        for other in drafts
    )


def _identity(draft: Draft) -> object:
    shape = draft.shape
    if shape.status in _QUIET:
        return draft.prompt.role, shape.status
    marks = tuple(id(mark) for _, mark in draft.variant.marks())
    return (
        draft.prompt.role,
        shape.status,
        shape.edit or marks or shape.reason.partition(", then ")[2],
    )


def _site(draft: Draft, group: Sequence[Draft], planner: Planner, sound: set[int]) -> Site:
    shape, settings = draft.shape, planner.t.settings
    edits: list[Edit] = [edit for each in group for edit in each.extra]
    if shape.edit or shape.status is Status.FIXABLE:
        edits += [
            *filter(None, [shape.edit]),
            *(e for each in group for e in planner.unwrapped(each)),
        ]
    waits = shape.status in CUT and (
        (shape.keep_role and not settings.breakpoints)
        or (shape.status is Status.REORDER and not settings.reorder)
    )
    template, cut, moves = _template(draft)
    shared = any(id(mark.helper) in sound for _, mark in draft.variant.marks())
    sends = dict.fromkeys(found for each in group for found in each.sends)
    cuts = shape.status in (*CUT, Status.MIGRATED)
    uncut = fallbacks.warnings(planner.t, sends) if cuts else ()
    return Site(
        place=draft.message.frame.module.place(draft.message.node),
        role=draft.prompt.role,
        status=shape.status,
        reason=shape.reason,
        advice=shape.advice,
        template=template,
        cut=cut,
        moves=moves,
        lead=tuple(pieces(concat(shape.lead))),
        static_tokens=shape.static_tokens,
        moved_tokens=shape.moved_tokens,
        keep_role=shape.keep_role,
        origins=tuple(dict.fromkeys(p for each in (draft, *group) for p in _origins(each)))[
            :_MAX_ORIGINS
        ],
        sends=tuple(found.send for found in sends),
        edits=() if waits else tuple(dict.fromkeys(edits)),
        held=tuple(dict.fromkeys(edits)) if waits else (),
        warnings=(*shape.warnings, *dict.fromkeys(uncut)),
        stale="" if shared else draft.stale,
    )


def _template(draft: Draft) -> tuple[tuple[Piece, ...], int | None, tuple[int, ...]]:
    shape, variant = draft.shape, draft.variant
    edges = {0, shape.cut or 0, len(variant.flat), *(edge for span in shape.spans for edge in span)}
    found: list[Piece] = []
    moves: list[int] = []
    cut = None
    for start, end in pairwise(sorted(edges)):
        cut = len(found) if start == shape.cut else cut
        more = list(pieces(variant.between(start, end)))
        if any(first <= start < last for first, last in shape.spans):
            moves += range(len(found), len(found) + len(more))
        found += more
    return tuple(found), cut, tuple(moves)


def _origins(draft: Draft) -> Iterator[Place]:
    """Where the long text is written, then where the first value is filled in."""
    variant = draft.variant
    literals = [part for part in walk(variant.between()) if isinstance(part, Literal)]
    longest = sorted(literals, key=lambda literal: -len(literal.text))
    yield from (x.place for x in longest[:4] if x is longest[0] or len(x.text) >= _NOTABLE)
    hole = variant.first_varying
    if hole:
        before, _ = variant.part_at(hole - 1)
        yield from [before.place] if isinstance(before, Literal) else []
    later = (anchor.place for at, anchor in variant.anchors() if hole is not None and at > hole)
    branches = Text() if hole is None else variant.between(hole)
    inside = (part.place for part in walk(branches) if isinstance(part, Anchor))
    yield from list(dict.fromkeys(list(later) or inside))[:3]
