"""Prompts that pass through one expression get its mark alike, so it has to suit them all."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from codemod.analysis.edits import Edit, Helper, SplitString
from codemod.analysis.plan import existing, markers
from codemod.analysis.plan.draft import Draft
from codemod.analysis.plan.planner import Planner
from codemod.analysis.plan.variants import Variant, surely_changes
from codemod.analysis.sites import Status
from codemod.analysis.template import Anchor, Either, Literal, Part, Text, walk

_BLANK = Helper("")
_MAX_MERGES = 4
_SHARED = "it shares its text with a prompt that needs another cut"
_OWN_EXPRESSION = "build each of these prompts with an expression of its own, and run again"

# For each place that could take a mark: the prompts that pass it, and how far in they are there.
_Passing = dict[object, list[tuple[int, int]]]


def target(edit: Edit) -> Edit:
    """The place of an edit, whatever it writes there."""
    return replace(edit, helper=_BLANK)


def agreed(drafts: list[Draft], planner: Planner) -> list[Draft]:
    reorder = planner.t.settings.reorder
    drafts = list(drafts)
    live = []
    for index, draft in enumerate(drafts):
        if draft.decision.edit and (reorder or not draft.decision.spans):
            live.append(index)
    if not live:
        return drafts
    passing = _passing(drafts)
    for index in live:
        group = _in_conflict(drafts, index, live, passing)
        settled = _settled([drafts[other] for other in group], planner)
        for other, draft in zip(group, settled, strict=True):
            drafts[other] = draft
    for index in live:
        drafts[index] = _safe_for_uncut(drafts[index], drafts, passing, planner)
    for rivals in _splitting_one_string(drafts, planner.t.settings.breakpoints):
        settled = _with_one_split([drafts[index] for index in rivals], planner)
        for index, draft in zip(rivals, settled, strict=True):
            drafts[index] = draft
    return drafts


def _splitting_one_string(drafts: Sequence[Draft], breakpoints: bool) -> list[list[int]]:
    """The prompts that would each close one f-string, and not all at the same place."""
    by_string: dict[ast.AST, dict[int, Edit]] = defaultdict(dict)
    for index, draft in enumerate(drafts):
        edit = draft.decision.edit
        if isinstance(edit, SplitString) and (breakpoints or not draft.decision.keep_role):
            by_string[edit.string][index] = target(edit)
    return [list(edits) for edits in by_string.values() if len(set(edits.values())) > 1]


def _with_one_split(group: Sequence[Draft], planner: Planner) -> list[Draft]:
    """With --reorder, a system message is cut where a passage starts, and a user message is not.

    A breakpoint at the first value suits both.
    """
    careful = [planner.draft(draft.message, draft.prompt, keep_role=True) for draft in group]
    if _splitting_one_string(careful, breakpoints=True):
        return [draft.left_alone(_SHARED, _OWN_EXPRESSION) for draft in group]
    return careful


def _in_conflict(
    drafts: Sequence[Draft], index: int, live: Container[int], passing: _Passing
) -> list[int]:
    """The prompts that want a cut and pass this one's mark, if it would overrule any of theirs."""
    draft = drafts[index]
    if draft.decision.edit is None:
        return []
    group, overrules = {index}, False
    for other, at in passing[_spot(draft.decision.edit)]:
        if other in live and drafts[other].decision.edit:
            group.add(other)
            overrules = overrules or _overrules(draft, drafts[other], at)
    if not overrules:
        return []
    return sorted(group)


def _safe_for_uncut(
    draft: Draft, drafts: Sequence[Draft], passing: _Passing, planner: Planner
) -> Draft:
    """One caller fills `{passage}` with a fixed file and another with input: cut in front of it."""
    if draft.decision.edit is None:
        return draft
    harmed = []
    for index, at in passing[_spot(draft.decision.edit)]:
        other = drafts[index]
        if other.decision.edit is None and _cuts_behind_a_value(draft, other, at):
            harmed.append(other.variant)
    if not harmed:
        return draft
    variant = _merged([draft.variant, *harmed])
    merged = planner.draft(draft.message, replace(draft.prompt, variant=variant))
    if merged.decision.edit or merged.decision.status in (Status.OK, Status.TOO_SHORT):
        return merged
    return draft.left_alone(_SHARED, _OWN_EXPRESSION)


def _passing(drafts: Sequence[Draft]) -> _Passing:
    passing: _Passing = defaultdict(list)
    for index, draft in enumerate(drafts):
        if draft.decision.edit or draft.variant.first_varying is not None:
            for at, spot in _possible_spots(draft.variant):
                passing[spot].append((index, at))
    return passing


def _possible_spots(variant: Variant) -> Iterator[tuple[int, object]]:
    for at, part in variant.placed():
        if isinstance(part, Either):
            for spot in _spots_inside(part):
                yield at + 1, spot  # inside a branch counts as behind it
        else:
            for spot in _spots_at([part]):
                yield at, spot


@lru_cache(maxsize=4096)  # the prompts of one message share most of their branches
def _spots_inside(either: Either) -> list[object]:
    return list(_spots_at(walk(Text([either]))))


def _spots_at(parts: Iterable[Part]) -> Iterator[object]:
    for part in parts:
        if isinstance(part, Anchor):
            yield _spot(part.edit(_BLANK))
        elif isinstance(part, Literal) and part.split:
            yield _spot(part.split(0, _BLANK))


def _spot(edit: Edit) -> object:
    if isinstance(edit, SplitString):
        return edit.string, edit.index
    return target(edit)


def _wanted_mark(draft: Draft) -> Edit | None:
    """Its edit, less what can be merged when two prompts want a mark in one place."""
    edit = draft.decision.edit
    if edit is None:
        return None
    if edit.helper.function == "static_prefix":
        return replace(edit, helper=Helper("static_prefix"))
    return replace(edit, helper=replace(edit.helper, keywords=()))


def _overrules(draft: Draft, other: Draft, at: int) -> bool:
    """Would `draft`'s mark, `at` this far into `other`, overrule the mark that `other` needs?"""
    edit, other_edit = draft.decision.edit, other.decision.edit
    if not edit or not other_edit or _wanted_mark(other) == _wanted_mark(draft):
        return False
    if draft.decision.spans:
        return True
    hole = other.variant.first_varying
    if hole is None or at <= hole:
        return False
    if edit.helper.function == "static_until" and _spot(edit) != _spot(other_edit):
        return _marker_is_behind(edit, other.variant, hole)
    return edit.helper.function == "static_prefix"


def _cuts_behind_a_value(draft: Draft, other: Draft, at: int) -> bool:
    """Would `draft`'s mark take a request's own text for static, in a prompt that needs no cut?"""
    edit, hole = draft.decision.edit, other.variant.first_varying
    if edit is None or hole is None or at <= hole:
        return False
    if edit.helper.function == "static_prefix":
        return surely_changes(other.variant.between(0, at))
    if edit.helper.function == "static_until" and _marker_is_behind(edit, other.variant, hole):
        cut = markers.first_position(other.variant, [str(edit.helper.arguments[0])])
        return surely_changes(other.variant.between(0, cut))
    return False


def _marker_is_behind(edit: Edit, variant: Variant, hole: int) -> bool:
    words = str(edit.helper.arguments[0]).removesuffix(markers.VALUE)
    return words not in variant.flat[:hole] and words in _text_from(variant, hole)


@lru_cache(maxsize=1024)
def _text_from(variant: Variant, start: int) -> str:
    return markers.all_text(variant.between(start))


def _settled(group: Sequence[Draft], planner: Planner) -> list[Draft]:
    """The same prompts, planned so that they all want one mark; or else all left alone."""
    if not group:
        return []
    for leader in group:
        followers = _all_following(group, leader, planner)
        if followers:
            return followers
    merged = list(group)
    for _ in range(_MAX_MERGES):
        merged = _with_nearest(merged, planner)
        if len(set(map(_wanted_mark, merged))) == 1:
            return merged
    return [draft.left_alone(_SHARED, _OWN_EXPRESSION) for draft in group]


def _all_following(group: Sequence[Draft], leader: Draft, planner: Planner) -> list[Draft] | None:
    """Each prompt, reordered by the mark of `leader`, if that fits them all."""
    if leader.decision.edit is None or not leader.decision.spans:
        return None
    spot = _spot(leader.decision.edit)
    found = []
    for draft in group:
        if not any(possible == spot for _, possible in _possible_spots(draft.variant)):
            return None  # it never passes that mark
        mark = existing.sections(draft.variant, leader.decision.edit.helper)
        keep_role = leader.decision.keep_role or draft.prompt.role == "user"
        moved = draft.variant.tokens_within(mark.spans)
        too_much = moved > planner.t.settings.max_moved_tokens
        if not mark.fits or (too_much and not (keep_role or leader.decision.last)):
            return None
        decision = replace(
            leader.decision,
            spans=mark.spans,
            cut=mark.cut,
            lead=draft.decision.lead,
            keep_role=keep_role,
            last=leader.decision.last and not keep_role,
            moved_tokens=moved,
        )
        found.append(planner.delivery.wired(replace(draft, decision=decision)))
    return found


def _with_nearest(group: Sequence[Draft], planner: Planner) -> list[Draft]:
    """Plans each prompt again, as one with the nearest of those that want another mark.

    "A{x}B{y}" wants a cut at x and "AZB{y}" at y. As one they read "A(x|Z)B{y}", cut at the branch.
    """
    rows = [_keys(draft.variant) for draft in group]
    wanted = [_wanted_mark(draft) for draft in group]
    merged: dict[tuple[int, ...], Variant] = {}
    found = []
    for index, draft in enumerate(group):
        members = _nearest(index, rows, wanted)
        if members not in merged:
            merged[members] = _merged([group[member].variant for member in members])
        found.append(planner.draft(draft.message, replace(draft.prompt, variant=merged[members])))
    return found


def _nearest(
    index: int, rows: Sequence[list[object]], wanted: Sequence[Edit | None]
) -> tuple[int, ...]:
    """The prompts that begin like this one for as long as any that wants another mark does."""
    common = []
    with_rivals = []
    for row, mark in zip(rows, wanted, strict=True):
        common.append(_in_common([rows[index], row]))
        if mark != wanted[index]:
            with_rivals.append(common[-1])
    least = max(with_rivals, default=len(rows[index]))
    return tuple(other for other, count in enumerate(common) if count >= least)


def _merged(variants: Sequence[Variant]) -> Variant:
    """One prompt, with a branch where these differ: "AXB" and "AYB" give "A(X|Y)B"."""
    rows = [_keys(variant) for variant in variants]
    start = _in_common(rows)
    backwards = [row[start:][::-1] for row in rows]
    end = _in_common(backwards)
    options = []
    for variant in variants:
        options.append(Text(variant.parts[start : len(variant.parts) - end]))
    parts = variants[0].parts
    return Variant((*parts[:start], Either(tuple(options)), *parts[len(parts) - end :]), {})


def _keys(variant: Variant) -> list[object]:
    """Tracing copies parts, so a part is known by its text or its node."""
    keys: list[object] = []
    for part, (start, end) in zip(variant.parts, pairwise(variant.starts), strict=True):
        if isinstance(part, Anchor):
            keys.append(part.node)
        else:
            keys.append(variant.flat[start:end])
    return keys


def _in_common(rows: Sequence[Sequence[object]]) -> int:
    """The length of the start that all rows share."""
    count = 0
    for keys in zip(*rows, strict=False):
        if len(set(keys)) > 1:
            break
        count += 1
    return count
