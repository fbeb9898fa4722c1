"""Plans `--reorder`: which lines go behind the static text."""

import re
from dataclasses import dataclass

from codemod.analysis.edits import Edit
from codemod.analysis.plan import headings, markers, marks
from codemod.analysis.plan.variants import STATIC, VARYING, Variant, may_be_long

MAX_SECTIONS = 12
_NEAR = 400  # characters
_SHORTEST_GAP = 60  # characters of static text that are worth leaving between two sections
_SHORT_VALUE = 10  # tokens
_OPENING_TAG = re.compile(r"^[ \t]*<([\w-]{1,60})>[ \t]*$", re.MULTILINE)
_CLOSING_TAG = re.compile(r"^</([\w-]{1,60})>", re.MULTILINE)
_POINTS = re.compile(r"\b(above|below|preceding|acima|abaixo|arriba|abajo)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reordering:
    spans: tuple[tuple[int, int], ...]  # in `Variant.flat`
    edit: Edit | None
    warnings: tuple[str, ...]


def plan(variant: Variant, keep_role: bool, editable: frozenset[str]) -> Reordering:
    flat = variant.flat
    spans: list[tuple[int, int]] = []
    sections: list[tuple[str, str]] = []
    end, found = 0, True
    while (hole := flat.find(VARYING, end)) >= 0:
        start, inside = _with_tags(flat, _start(variant, hole, end), hole, end)
        first = markers.opening(variant, start, hole, end)
        near = sections and start - end < _SHORTEST_GAP
        if sections and (first is None or near):
            (start, _), (first, _) = spans.pop(), sections.pop()
        found = found and first is not None
        end, following = _end(variant, start, inside)
        spans.append((start, end))
        sections.append((first or "", following))
    last = flat.rfind(VARYING) + 1
    reach = min(len(flat.rstrip()), max(last, spans[-1][1] + len(sections[-1][1])))
    anchor = marks.covering(variant, reach, editable)
    edit = None
    if anchor and found and len(sections) <= MAX_SECTIONS:
        function = "static_template" if anchor.unfilled else "move_last"
        edit = anchor.edit(marks.helper(function, keep_role, *sections))
    return Reordering(tuple(spans), edit, _warnings(flat, spans))


def _start(variant: Variant, hole: int, floor: int) -> int:
    """A whole line moves, unless it is a long paragraph."""
    start = headings.introduction(variant, hole, floor)
    line = max(variant.flat.rfind("\n", 0, start) + 1, floor)
    if hole - line >= _NEAR:
        return start
    above = variant.flat[floor:start].rstrip()
    if not variant.flat[start:hole].strip() and above.endswith(":"):  # a label of any length
        label = floor + above.rfind("\n") + 1
        if hole - label < _NEAR and STATIC not in variant.flat[label:hole]:
            return label
    before = len(variant.flat[:start].rstrip(" ")) - 1
    if before >= line and ":" not in variant.flat[start:hole] and _is_short_value(variant, before):
        return _start(variant, before, floor)  # in `Today: {weekday}, {date}`, both move
    return line if start == hole and variant.flat[line:hole][-1:].isalnum() else start


def _with_tags(flat: str, start: int, hole: int, floor: int) -> tuple[int, int]:
    """The start, and a place on the last line, such that no tag leaves its other half behind."""
    opened = _OPENING_TAG.finditer(flat, max(min(hole - _NEAR, start), floor), hole)
    for tag in opened:
        closer = flat.find(f"</{tag[1]}>", tag.end())
        if hole < closer < hole + _NEAR and STATIC not in flat[tag.start() : start]:
            return min(start, tag.start()), closer
        if closer > hole and tag.start() >= start:  # too far apart, so both stay
            start = hole - len(flat[tag.end() : hole].lstrip())
    return start, hole


def _is_short_value(variant: Variant, at: int) -> bool:
    known = variant.flat[at] == STATIC and not may_be_long(variant.between(at, at + 1))
    return known and variant.tokens(at, at + 1) <= _SHORT_VALUE


def _end(variant: Variant, start: int, hole: int) -> tuple[int, str]:
    """Where the section ends, and the words there. Lines that cannot be told apart go with it."""
    flat = variant.flat
    end = headings.conclusion(variant, hole)
    for tag in _CLOSING_TAG.finditer(flat, hole + 1, end):
        stays = f"<{tag[1]}" not in flat[start:hole] and flat[end:].strip()
        if stays and (words := markers.closing(variant, tag.start())):
            return tag.start(), words
    while end < len(flat):
        if len(flat) - end > _SHORTEST_GAP and (words := markers.closing(variant, end)):
            return end, words
        end = headings.conclusion(variant, end)
    return len(flat), ""


def _warnings(flat: str, spans: list[tuple[int, int]]) -> tuple[str, ...]:
    found = []
    for start, end in (span for span in spans if span[1] < len(flat)):
        for match in _POINTS.finditer(flat, max(start - _NEAR, 0), end + _NEAR):
            line = flat[flat.rfind("\n", 0, match.start()) + 1 : match.end()][-50:]
            words = re.sub("[\ue000\ue001]", "…", line).strip()
            found.append(f'"{words}" is near a section that moves, and may no longer be true')
    return tuple(dict.fromkeys(found))
