"""The marks that a prompt already has, and whether they still fit it."""

from collections.abc import Iterator

from codemod.analysis.edits import Helper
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
            first = markers.first_position(variant, list(map(str, arguments)))
            yield mark, _missing(str(arguments[0])) if first is None else _leak(variant, 0, first)
        elif function == "per_request":
            yield mark, ""
        elif function != "keep_whole":
            yield mark, sections(variant, mark.helper)[1]


def sections(variant: Variant, helper: Helper) -> tuple[tuple[tuple[int, int], ...], str]:
    """The spans that `helper` moves to the end, or else what is wrong with it."""
    flat, at = variant.flat, 0
    spans = []
    for first, following in (a if isinstance(a, tuple) else (a, "") for a in helper.arguments):
        start = markers.position(flat, first, at)
        end = flat.rfind(following, max(start, 0))
        if start < 0 or end < 0:
            return (), _missing(first if start < 0 else following)
        if leak := _leak(variant, at, start):
            return (), leak
        spans.append((start, end))
        at = end
    leak = _leak(variant, at, len(flat), only_inside=True) if VARYING in flat[at:] else ""
    return tuple(spans), leak


def _missing(marker: str) -> str:
    return f"its template no longer holds the marker {marker.removesuffix(markers.VALUE)!r}"


def _leak(variant: Variant, start: int, end: int, only_inside: bool = False) -> str:
    changing = (p for p in pieces(variant.between(start, end)) if p.verdict is Verdict.PER_REQUEST)
    piece = next(changing, None)
    where = "the text that stays in front" if only_inside else "the text that is marked static"
    return f"`{piece.name}` {piece.evidence}, and is inside {where}" if piece else ""


def is_kept_whole(variant: Variant) -> bool:
    return any(mark.helper.function == "keep_whole" for _, mark in variant.marks())


def is_reordered(variant: Variant) -> bool:
    return any(isinstance(a, tuple) for _, mark in variant.marks() for a in mark.helper.arguments)
