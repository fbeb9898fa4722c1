"""The marks that a prompt already has, and whether they still fit it."""

from collections.abc import Iterator

from codemod.analysis.plan import markers
from codemod.analysis.plan.variants import VARYING, Variant, pieces
from codemod.analysis.sites import Verdict
from codemod.analysis.template import Marked


def cuts(variant: Variant) -> Iterator[tuple[Marked, str]]:
    """Each mark that makes a cut, with what is wrong with it, or ""."""
    for at, mark in variant.marks():
        function, arguments = mark.helper.function, mark.helper.arguments
        if function == "static_prefix":
            yield mark, _leak(variant, 0, at)
        elif function == "static_until":
            found = [markers.position(variant.flat, str(marker)) for marker in arguments]
            first = min((position for position in found if position >= 0), default=None)
            yield mark, _missing(str(arguments[0])) if first is None else _leak(variant, 0, first)
        elif function == "per_request":
            yield mark, ""
        elif function != "keep_whole":
            sections = [a if isinstance(a, tuple) else (a, "") for a in arguments]
            yield mark, _sections(variant, sections)


def _sections(variant: Variant, sections: list[tuple[str, str]]) -> str:
    flat, at = variant.flat, 0
    for first, following in sections:
        start = markers.position(flat, first, at)
        end = flat.rfind(following, max(start, 0))
        if start < 0 or end < 0:
            return _missing(first if start < 0 else following)
        if leak := _leak(variant, at, start):
            return leak
        at = end
    return "" if VARYING not in flat[at:] else _leak(variant, at, len(flat), only_inside=True)


def _missing(marker: str) -> str:
    return f"its template no longer holds the marker {marker.removesuffix(markers.VALUE)!r}"


def _leak(variant: Variant, start: int, end: int, only_inside: bool = False) -> str:
    changing = (p for p in pieces(variant.between(start, end)) if p.verdict is Verdict.PER_REQUEST)
    piece = next(changing, None)
    where = "the text that stays in front" if only_inside else "the text that is marked static"
    return f"`{piece.name}` {piece.evidence}, and is inside {where}" if piece else ""


def is_kept_whole(variant: Variant) -> bool:
    return any(mark.helper.function == "keep_whole" for _, mark in variant.marks())
