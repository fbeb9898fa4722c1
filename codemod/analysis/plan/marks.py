"""Chooses the edit that tells the generated module about a cut."""

from dataclasses import dataclass

from codemod.analysis.edits import Edit, GroupItems, Helper
from codemod.analysis.plan import markers
from codemod.analysis.plan.variants import VARYING, Variant
from codemod.analysis.template import Anchor, Literal

_MAX_LOSS = 100  # tokens by which a cut may come early, where there is no better one


@dataclass(frozen=True)
class Mark:
    edit: Edit
    cut: int


def helper(function: str, keep_role: bool, *arguments: str | tuple[str, str]) -> Helper:
    return Helper(function, arguments, (("keep_role", True),) if keep_role else ())


def choose(
    variant: Variant, cut: int, hole: int, keep_role: bool, editable: frozenset[str]
) -> Mark | None:
    """Lift the static text if the program holds it apart; else find its end by a marker."""
    anchors = [
        (at, a) for at, a in variant.anchors() if a.place.path in editable and not a.unfilled
    ]
    lift = helper("static_prefix", keep_role)
    flat = variant.flat
    lifts = [Mark(anchor.edit(lift), at) for at, anchor in anchors if 0 < at <= hole]
    exact = [mark for mark in lifts if not flat[min(mark.cut, cut) : max(mark.cut, cut)].strip()]
    if exact and not isinstance(exact[-1].edit, GroupItems):
        return exact[-1]
    part, offset = variant.part_at(cut)
    if isinstance(part, Literal) and part.split and part.place.path in editable and offset:
        return Mark(part.split(offset, lift), cut)
    if by_marker := _by_marker(variant, cut, hole, keep_role, editable):
        return by_marker
    late = [mark for mark in lifts if mark.cut >= cut]
    early = [mark for mark in lifts[-1:] if _loses_little(variant, mark.cut, cut)]
    return next(iter(exact[-1:] + late + early), None)


def _loses_little(variant: Variant, early: int, cut: int) -> bool:
    return variant.tokens(early, cut) <= _MAX_LOSS


def _by_marker(
    variant: Variant, cut: int, hole: int, keep_role: bool, editable: frozenset[str]
) -> Mark | None:
    anchor, marker = covering(variant, hole + 1, editable), markers.opening(variant, cut, hole)
    if anchor and not marker:
        whole = covering(variant, variant.flat.rfind(VARYING) + 1, editable)
        if whole and not whole.unfilled and (headings := markers.of_sections(variant, hole)):
            return Mark(whole.edit(helper("static_until", keep_role, *headings)), cut)
        near = (at for at in markers.earlier(variant, cut) if _loses_little(variant, at[0], cut))
        cut, marker = next(near, (cut, None))
    if anchor is None or not marker:
        return None
    if anchor.unfilled:
        return Mark(anchor.edit(helper("static_template", keep_role, marker)), cut)
    return Mark(anchor.edit(helper("static_until", keep_role, marker)), cut)


def covering(variant: Variant, end: int, editable: frozenset[str]) -> Anchor | None:
    """The first expression that holds all of the text up to `end`."""
    found = (a for at, a in variant.anchors() if at >= end and a.wraps and a.place.path in editable)
    return next(found, None)
