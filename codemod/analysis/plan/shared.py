"""Prompts that pass through one expression get its mark alike, so it has to suit them all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, takewhile

from codemod.analysis.edits import Edit, Helper, SplitString
from codemod.analysis.plan import existing
from codemod.analysis.plan.drafts import Draft, Planner
from codemod.analysis.plan.variants import Variant
from codemod.analysis.sites import Status
from codemod.analysis.template import Anchor, Either, Literal, Text

_BLANK = Helper("")
_MAX_MERGES = 4


def agreed(drafts: list[Draft], planner: Planner) -> list[Draft]:
    reorder = planner.t.settings.reorder
    live = [i for i, d in enumerate(drafts) if d.shape.edit and (reorder or not d.shape.spans)]
    passing: dict[object, list[tuple[int, int]]] = defaultdict(list)
    for index in live:
        for at, possible in _possible_edits(drafts[index].variant):
            passing[_spot(possible)].append((index, at))
    drafts = list(drafts)
    for index in live:
        if edit := drafts[index].shape.edit:
            met = passing[_spot(edit)]
            if any(_spoils(drafts[index], drafts[other], at) for other, at in met):
                group = sorted({other for other, _ in met if drafts[other].shape.edit} | {index})
                settled = _settled([drafts[other] for other in group], planner)
                for other, draft in zip(group, settled, strict=True):
                    drafts[other] = draft
    return drafts


def _possible_edits(variant: Variant) -> Iterator[tuple[int, Edit]]:
    for at, part in zip(variant.starts, variant.parts, strict=False):
        if isinstance(part, Anchor):
            yield at, part.edit(_BLANK)
        elif isinstance(part, Literal) and part.split:
            yield at, part.split(0, _BLANK)


def _spot(edit: Edit) -> object:
    if isinstance(edit, SplitString):
        return edit.string, edit.index
    return replace(edit, helper=_BLANK)


def _wish(draft: Draft) -> Edit | None:
    """Its edit, but for `keep_role`: of two such marks only the careful one is written."""
    edit = draft.shape.edit
    return edit and replace(edit, helper=replace(edit.helper, keywords=()))


def _spoils(draft: Draft, other: Draft, at: int) -> bool:
    """Would `draft`'s mark, `at` this far into `other`, overrule the mark that `other` needs?"""
    edit, hole = draft.shape.edit, other.variant.first_varying
    if not edit or _wish(other) in (None, _wish(draft)):
        return False
    if draft.shape.spans:
        return True
    return edit.helper.function == "static_prefix" and hole is not None and at > hole


def _settled(group: Sequence[Draft], planner: Planner) -> list[Draft]:
    for leader in (draft for draft in group if draft.shape.spans):
        followers = [found for draft in group if (found := _following(draft, leader))]
        if len(followers) == len(group):
            return followers
    merged = list(group)
    for _ in range(_MAX_MERGES):
        merged = _with_nearest(merged, planner)
        if len(set(map(_wish, merged))) == 1:
            return merged
    advice = "build each of these prompts with an expression of its own, and run again"
    why = "it shares its text with a prompt that needs another cut"
    return [d.becomes(Status.MANUAL, f"{d.shape.reason}; {why}", advice) for d in group]


def _following(draft: Draft, leader: Draft) -> Draft | None:
    """`draft`, reordered by the mark of `leader`, if that fits it."""
    assert leader.shape.edit
    spans, problem = existing.sections(draft.variant, leader.shape.edit.helper)
    if problem or (draft.shape.keep_role and draft.prompt.role != "user") > leader.shape.keep_role:
        return None
    keep_role = leader.shape.keep_role or draft.prompt.role == "user"
    shape = replace(leader.shape, spans=spans, cut=spans[0][0], lead=draft.shape.lead)
    return replace(draft, shape=replace(shape, keep_role=keep_role))


def _with_nearest(group: Sequence[Draft], planner: Planner) -> list[Draft]:
    """Each prompt as one with those that part from it last, and yet want another mark."""
    rows = [_keys(draft.variant) for draft in group]
    wishes = list(map(_wish, group))
    together = cache(lambda members: _merged([group[index].variant for index in members]))

    def widened(draft: Draft, row: list[object]) -> Draft:
        common, wish = [_in_common([row, other]) for other in rows], _wish(draft)
        rivals = (count for count, other in zip(common, wishes, strict=True) if other != wish)
        least = max(rivals, default=len(row))
        variant = together(tuple(index for index, count in enumerate(common) if count >= least))
        return planner.draft(draft.message, replace(draft.prompt, variant=variant))

    return list(map(widened, group, rows))


def _merged(variants: Sequence[Variant]) -> Variant:
    """One prompt, with a branch where these differ."""
    rows, parts = [_keys(variant) for variant in variants], variants[0].parts
    start = _in_common(rows)
    end = _in_common([row[start:][::-1] for row in rows])
    branch = Either(tuple(Text(v.parts[start : len(v.parts) - end]) for v in variants))
    return Variant((*parts[:start], branch, *parts[len(parts) - end :]), {})


def _keys(variant: Variant) -> list[object]:
    """Tracing copies parts, so a part is known by its text or its node."""
    spans = zip(variant.parts, pairwise(variant.starts), strict=True)
    return [p.node if isinstance(p, Anchor) else variant.flat[a:b] for p, (a, b) in spans]


def _in_common(rows: Sequence[Sequence[object]]) -> int:
    return sum(1 for _ in takewhile(lambda keys: len(set(keys)) == 1, zip(*rows, strict=False)))
