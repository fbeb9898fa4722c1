"""Prompts that pass through one expression get its mark alike, so it has to suit them all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, takewhile

from codemod.analysis.edits import Edit, Helper, SplitString
from codemod.analysis.plan import existing, markers
from codemod.analysis.plan.drafts import Draft, Planner
from codemod.analysis.plan.variants import Variant
from codemod.analysis.sites import Status
from codemod.analysis.template import Anchor, Either, Literal, Text, walk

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
        for inner in walk(Text([part])):
            position = at + (inner is not part)  # inside a branch counts as behind it
            if isinstance(inner, Anchor):
                yield position, inner.edit(_BLANK)
            elif isinstance(inner, Literal) and inner.split:
                yield position, inner.split(0, _BLANK)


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
    if not edit or not other.shape.edit or _wish(other) == _wish(draft):
        return False
    if draft.shape.spans:
        return True
    if hole is None or at <= hole:
        return False
    if edit.helper.function == "static_until" and _spot(edit) != _spot(other.shape.edit):
        words = str(edit.helper.arguments[0]).removesuffix(markers.VALUE)
        behind = (p.text for p in walk(other.variant.between(hole)) if isinstance(p, Literal))
        return words not in other.variant.flat[:hole] and any(words in text for text in behind)
    return edit.helper.function == "static_prefix"


def _settled(group: Sequence[Draft], planner: Planner) -> list[Draft]:
    for leader in (draft for draft in group if draft.shape.spans):
        most = planner.t.settings.max_moved_tokens
        followers = [found for draft in group if (found := _following(draft, leader, most))]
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


def _following(draft: Draft, leader: Draft, max_moved: int) -> Draft | None:
    """`draft`, reordered by the mark of `leader`, if that fits it."""
    assert leader.shape.edit
    spans, problem = existing.sections(draft.variant, leader.shape.edit.helper)
    keep_role = leader.shape.keep_role or draft.prompt.role == "user"
    moved = sum(draft.variant.tokens(*span) for span in spans)
    if problem or (moved > max_moved and not keep_role):
        return None
    shape = replace(leader.shape, spans=spans, cut=spans[0][0], lead=draft.shape.lead)
    return replace(draft, shape=replace(shape, keep_role=keep_role, moved_tokens=moved))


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
