"""Sites, for the terminal and as JSON."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from rich.text import Text

from codemod.analysis.sites import Piece, Place, Site, Status, Verdict
from codemod.report.numbers import counted
from codemod.report.plain import printable

Show = Callable[[str], str]  # from a path in the tree to the path that the user would type
NEEDS_WORK = (
    Status.FIXABLE,
    Status.NEEDS_BREAKPOINT,
    Status.REORDER,
    Status.NEEDS_MARKER,
    Status.MANUAL,
)
_COLOURS = {
    Status.FIXABLE: "green",
    Status.MIGRATED: "green",
    Status.NEEDS_BREAKPOINT: "yellow",
    Status.REORDER: "yellow",
    Status.NEEDS_MARKER: "magenta",
    Status.MANUAL: "red",
}
_HOLE_COLOURS = {Verdict.PER_REQUEST: "red", Verdict.UNKNOWN: "magenta"}
_MAX_HOLES = 4
_KEPT_LINES = 3  # at each end of a long literal


def where(place: Place, show: Show) -> str:
    return f"{show(place.path)}:{place.line}"


def line(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def heading(site: Site, show: Show, status: str = "") -> Text:
    label = line(status or site.status, _COLOURS.get(site.status, "dim"))
    return Text("  ").join([line(where(site.place, show), "bold"), label, line(site.reason)])


def described(site: Site, show: Show) -> Iterator[Text]:
    """What happened, where, and what to do next."""
    yield heading(site, show)
    details = [_route(site, show), _verdicts(site), *site.warnings, site.advice]
    yield from (line(f"  {detail}") for detail in details if detail)


def _route(site: Site, show: Show) -> str:
    written = [
        f"written in {where(place, show)}" for place in site.origins[:1] if place != site.place
    ]
    sent = ", ".join(where(send.place, show) for send in site.sends[:2])
    more = f" and {len(site.sends) - 2} more" if len(site.sends) > 2 else ""
    return ", ".join([*written, *([f"sent in {sent}{more}"] if sent else [])])


def _verdicts(site: Site) -> str:
    """The holes that decide the cut: the last static ones, and the first that is not."""
    found = list(_holes(site.template))
    first = next((i for i, hole in enumerate(found) if not hole.verdict.static), len(found))
    shown = found[max(first + 1 - _MAX_HOLES, 0) : first + 1]
    return ", ".join(
        f"`{hole.name}` {hole.evidence}" for hole in shown if hole.evidence not in site.reason
    )


def _holes(pieces: Iterable[Piece]) -> Iterable[Piece]:
    return {(piece.name, piece.verdict): piece for piece in pieces if piece.name}.values()


def tally(sites: Sequence[Site]) -> str:
    counts = Counter(site.status for site in sites)
    each = ", ".join(f"{counts[status]:,} {status}" for status in Status if counts[status])
    return f"{counted(len(sites), 'site')}: {each}" if sites else "no system or user messages found"


def explained(site: Site, show: Show, whole: bool) -> Iterator[Text]:
    """The template with its cut, then the verdict on each hole."""
    yield heading(site, show)
    yield from (line(f"  {detail}") for detail in (_route(site, show), *site.warnings) if detail)
    yield Text()
    cut_shown = (
        site.cut is not None and not site.moves and site.status not in (Status.OK, Status.TOO_SHORT)
    )
    cut = site.cut if cut_shown and site.cut is not None else len(site.template)
    yield from _quoted(site.template[:cut], site.moves, whole)
    if cut_shown:
        what = "breakpoint" if site.keep_role else "cut: the rest becomes a user message"
        yield line(f"  ├─ {site.static_tokens:,} static tokens ── {what} ──", "bold cyan")
        yield from _quoted(site.template[cut:], (), whole)
    holes = list(_holes((*site.lead, *site.template)))
    width = max((len(hole.name) for hole in holes), default=0)
    yield from [Text()] * bool(holes)
    for hole in holes:
        verdict = line(f"{hole.verdict:11}", _HOLE_COLOURS.get(hole.verdict, "green"))
        place = f" ({where(hole.place, show)})" if hole.place else ""
        yield line(f"  {hole.name:{width}}  ") + verdict + line(f"  {hole.evidence}{place}")
    yield from (Text(), line(f"  {site.advice}")) if site.advice else ()


def _quoted(pieces: Sequence[Piece], moves: Sequence[int], whole: bool) -> Iterator[Text]:
    lines: list[tuple[Text, bool]] = [(Text(), False)]
    for index, piece in enumerate(pieces):
        style = _HOLE_COLOURS.get(piece.verdict, "green") if piece.name else ""
        text = (
            f"{{{piece.name}}}" if piece.name else piece.text if whole else _shortened(piece.text)
        )
        for number, part in enumerate(text.split("\n")):
            lines += [(Text(), False)] * bool(number)
            if part:
                lines[-1] = (lines[-1][0] + line(part, style), lines[-1][1] or index in moves)
    while lines and not lines[-1][0]:
        lines.pop()
    return (
        line("  ↓ " if moved else "  │ ", "bold cyan" if moved else "dim") + text
        for text, moved in lines
    )


def _shortened(text: str) -> str:
    lines = [re.sub(r"(?<=.{60}).{20,}(?=.{30})", " … ", each) for each in text.split("\n")]
    hidden = len(lines) - 2 * _KEPT_LINES
    if hidden > 1:
        lines[_KEPT_LINES:-_KEPT_LINES] = [f"… {hidden:,} lines …"]
    return "\n".join(lines)


def place_json(place: Place, show: Show) -> dict[str, Any]:
    return {"path": show(place.path), "line": place.line}


def site_json(site: Site, show: Show) -> dict[str, Any]:
    return place_json(site.place, show) | {
        "role": site.role,
        "status": site.status,
        "reason": site.reason,
        "advice": site.advice,
        "static_tokens": site.static_tokens,
        "moved_tokens": site.moved_tokens,
        "origins": [place_json(place, show) for place in site.origins],
        "sends": [place_json(send.place, show) for send in site.sends],
        "warnings": site.warnings,
    }


def template_json(site: Site) -> list[dict[str, Any]]:
    def placed(index: int) -> str:
        if site.moves:
            return "moved" if index in site.moves else "prefix"
        return "prefix" if site.cut is None or index < site.cut else "rest"

    return [
        {"in": placed(index)}
        | (
            {"hole": piece.name, "verdict": piece.verdict, "evidence": piece.evidence}
            if piece.name
            else {"text": piece.text}
        )
        for index, piece in enumerate(site.template)
    ]
