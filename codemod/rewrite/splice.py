"""Changes to a file's text. All that lies between them keeps its bytes."""

from collections.abc import Iterable
from dataclasses import dataclass

Span = tuple[int, int]


class Refused(Exception):
    """An edit cannot be made safely. The message says why."""


@dataclass(frozen=True, order=True)
class Splice:
    start: int
    end: int
    rank: tuple[int, ...]  # orders insertions at one offset, so that brackets nest
    text: str


def replace(start: int, end: int, text: str = "") -> Splice:
    return Splice(start, end, (), text)


def surround(span: Span, before: str, after: str, depth: int = 0) -> list[Splice]:
    """Of two pairs around one span, the one of greater `depth` goes inside."""
    start, end = span
    return [
        Splice(start, start, (2, -end, depth), before),
        Splice(end, end, (1, -start, -depth), after),
    ]


def apply(text: str, splices: Iterable[Splice], offset: int = 0) -> str:
    """`text` starts at `offset` in the file."""
    parts, at = [], 0
    for splice in sorted(splices):
        if splice.start - offset < at:
            raise Refused("it overlaps another edit")
        parts += [text[at : splice.start - offset], splice.text]
        at = splice.end - offset
    return "".join(parts) + text[at:]
