"""Unfolds a message's text into its prompts, each a flat run of text and holes."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from codemod.analysis.sites import Piece, Place, Verdict
from codemod.analysis.template import (
    Anchor,
    Either,
    Hole,
    Literal,
    Marked,
    Part,
    Text,
    for_callers,
    holes,
    is_blank,
    sample,
    varies,
    walk,
    worst,
)
from codemod.provider import tokens

MAX_VARIANTS = 200
STATIC, VARYING = "\ue000", "\ue001"  # what stands for a hole or a branch in `Variant.flat`
_WORTH_A_BRANCH = 800  # characters of static text at the start of a branch
_MAX_STATIC_OPTIONS = 24


@dataclass(frozen=True, eq=False)
class Variant:
    parts: tuple[Part, ...]
    callers: Mapping[ast.AST, ast.AST | None]  # the caller that it is for, of each function

    @cached_property
    def _spelled(self) -> list[str]:
        return [_flat(part) for part in self.parts]

    @cached_property
    def flat(self) -> str:
        return "".join(self._spelled)

    @cached_property
    def starts(self) -> list[int]:
        """Where each part begins in `flat`."""
        return [0, *accumulate(map(len, self._spelled))]

    @property
    def first_varying(self) -> int | None:
        return None if (at := self.flat.find(VARYING)) < 0 else at

    @property
    def places(self) -> set[Place]:
        return {part.place for part in walk(Text(self.parts)) if isinstance(part, Literal)}

    def part_at(self, position: int) -> tuple[Part, int]:
        index = bisect_right(self.starts, position) - 1
        return self.parts[index], position - self.starts[index]

    def anchors(self) -> Iterator[tuple[int, Anchor]]:
        pairs = zip(self.starts, self.parts, strict=False)
        return ((at, part) for at, part in pairs if isinstance(part, Anchor))

    def marks(self) -> Iterator[tuple[int, Marked]]:
        pairs = zip(self.starts, self.parts, strict=False)
        return ((at, part) for at, part in pairs if isinstance(part, Marked))

    def between(self, start: int = 0, end: int | None = None) -> Text:
        end = len(self.flat) if end is None else end
        found: list[Part] = []
        for at, part in zip(self.starts, self.parts, strict=False):
            if isinstance(part, Literal):
                if text := part.text[max(start - at, 0) : max(end - at, 0)]:
                    found.append(Literal(text, part.place))
            elif isinstance(part, Hole | Either) and start <= at < end:
                found.append(part)
        return Text(found)

    def tokens(self, start: int = 0, end: int | None = None) -> int:
        """Of static text."""
        return tokens.count(sample(self.between(start, end)))


def _flat(part: Part) -> str:
    if isinstance(part, Literal):
        return part.text.replace(STATIC, "\ufffd").replace(VARYING, "\ufffd")
    if isinstance(part, Hole | Either):
        return VARYING if varies(Text([part])) else STATIC
    return ""


def variants(text: Text) -> tuple[list[Variant], bool]:
    """The prompts, and whether that is all of them."""
    found: list[Variant] = []
    pending = [Variant(text.parts, {})]
    while pending and len(found) + len(pending) <= MAX_VARIANTS:
        variant = pending.pop()
        index = _branching(variant.parts)
        if index is None:
            found.append(variant)
            continue
        before, either, after = (
            variant.parts[:index],
            variant.parts[index],
            variant.parts[index + 1 :],
        )
        assert isinstance(either, Either)
        for number, option in reversed(list(enumerate(either.options))):
            whole, callers = Text((*before, *option.parts, *after)), variant.callers
            if either.key:
                callers = {**callers, either.key: either.labels[number]}
                whole = for_callers(whole, callers)
            pending.append(Variant(whole.parts, callers))
    return found + pending, not pending


def _branching(parts: Sequence[Part]) -> int | None:
    """The first branch whose options are different prompts, or would be cut in different places."""
    leading = True
    for index, part in enumerate(parts):
        if isinstance(part, Hole) and not part.verdict.static:
            return None
        if isinstance(part, Either) and part.options and part.times == 1:
            changing = varies(Text([part]))
            many = len(part.options) > _MAX_STATIC_OPTIONS and not part.key
            if len(part.options) == 1 or (leading and (changing or not many)):
                return index
            if changing:
                return index if max(map(_static_start, part.options)) > _WORTH_A_BRANCH else None
        elif isinstance(part, Either) and varies(Text([part])):
            return None
        leading = leading and is_blank(part)
    return None


def _static_start(text: Text) -> int:
    total = 0
    for part in text.parts:
        if varies(Text([part])):
            inside = map(_static_start, part.options) if isinstance(part, Either) else [0]
            return total + max(inside)
        total += len(sample(Text([part])))
    return total


def may_be_long(text: Text) -> bool:
    return any(hole.unsized for hole in holes(text))


def pieces(text: Text) -> Iterator[Piece]:
    for part in text.parts:
        if isinstance(part, Literal):
            yield Piece(part.text, place=part.place)
        elif isinstance(part, Hole):
            yield _hole_piece(part)
        elif isinstance(part, Either) and varies(Text([part])):
            changing = [option for option in part.options if varies(option)]
            yield from pieces(
                max(changing, key=lambda option: (_rank(option), len(sample(option))))
            )
        elif isinstance(part, Either):
            yield _choice_piece(part)


def _rank(text: Text) -> bool:
    return any(hole.verdict is Verdict.PER_REQUEST for hole in holes(text))


def _hole_piece(hole: Hole) -> Piece:
    return Piece(
        hole.sample, hole.name, hole.verdict, hole.evidence, hole.cause, hole.place, hole.unsized
    )


def _choice_piece(either: Either) -> Piece:
    whole = Text([either])
    texts = {sample(option) for option in either.options}
    hole = worst(holes(whole))
    if hole and not any(isinstance(part, Literal) and part.text.strip() for part in walk(whole)):
        evidence = hole.evidence
    elif either.times > 1:
        evidence = "repeats over static data"
    else:
        evidence = "is optional" if "" in texts else f"picks one of {len(texts)} texts"
    name = either.name or "a section"
    return Piece(sample(whole), name, Verdict.VARIANT, evidence, unsized=may_be_long(whole))
