"""Unfolds a message's text into its prompts, each a flat run of text and holes."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from codemod.analysis.sites import Cause, Piece, Place, Verdict
from codemod.analysis.template import (
    Anchor,
    Either,
    Hole,
    Literal,
    Marked,
    Part,
    Text,
    Weight,
    concat,
    for_callers,
    holes,
    is_blank,
    sample,
    varies,
    walk,
    worst,
)
from codemod.analysis.trace import verdicts
from codemod.provider import tokens

MAX_VARIANTS = 200
STATIC, VARYING = "\ue000", "\ue001"  # what stands for a hole or a branch in `Variant.flat`
_WORTH_A_BRANCH = 800  # characters of static text at the start of a branch
_MAX_STATIC_OPTIONS = 24


@dataclass(frozen=True, eq=False)
class Variant:
    """One prompt. Positions in it count the characters of `flat`."""

    parts: tuple[Part, ...]
    callers: Mapping[ast.AST, ast.AST | None]  # the caller that it is for, of each function

    @cached_property
    def _spelled(self) -> list[str]:
        return [_flat(part) for part in self.parts]

    @cached_property
    def flat(self) -> str:
        """Its literal text, with one character for each hole or branch."""
        return "".join(self._spelled)

    @cached_property
    def starts(self) -> list[int]:
        """Where each part begins, and where the last one ends."""
        return [0, *accumulate(map(len, self._spelled))]

    @property
    def first_varying(self) -> int | None:
        at = self.flat.find(VARYING)
        if at < 0:
            return None
        return at

    @cached_property
    def literals(self) -> list[Literal]:
        """Those of every branch."""
        return [part for part in walk(Text(self.parts)) if isinstance(part, Literal)]

    @cached_property
    def places(self) -> frozenset[Place]:
        return frozenset(literal.place for literal in self.literals)

    def placed(self) -> Iterator[tuple[int, Part]]:
        return zip(self.starts, self.parts, strict=False)

    def part_at(self, position: int) -> tuple[Part, int]:
        """The part that holds a position, and how far into it that lies."""
        index = min(bisect_right(self.starts, position), len(self.parts)) - 1
        return self.parts[index], position - self.starts[index]

    def anchors(self) -> Iterator[tuple[int, Anchor]]:
        for at, part in self.placed():
            if isinstance(part, Anchor):
                yield at, part

    def marks(self) -> Iterator[tuple[int, Marked]]:
        for at, part in self.placed():
            if isinstance(part, Marked):
                yield at, part

    def between(self, start: int = 0, end: int | None = None) -> Text:
        if end is None:
            end = len(self.flat)
        found: list[Part] = []
        for index in range(max(bisect_right(self.starts, start) - 1, 0), len(self.parts)):
            at, part = self.starts[index], self.parts[index]
            if at >= end:
                break
            if type(part) is Literal:
                text = part.text[start - at if start > at else 0 : end - at]
                if text:
                    found.append(Literal(text, part.place))
            elif type(part) in (Hole, Either) and at >= start:
                found.append(part)
        return Text(found)

    def tokens(self, start: int = 0, end: int | None = None) -> int:
        """Of static text."""
        return tokens.count(sample(self.between(start, end)))

    def within(self, spans: Iterable[tuple[int, int]]) -> Text:
        """The text of these stretches, one after the other."""
        return concat(self.between(start, end) for start, end in spans)

    def tokens_within(self, spans: Iterable[tuple[int, int]]) -> int:
        return sum(self.tokens(start, end) for start, end in spans)


def changes(part: Part) -> bool:
    """Can it differ from one request to the next?"""
    if isinstance(part, Hole):
        return not part.verdict.static
    if isinstance(part, Either):
        return any(map(varies, part.options))
    return False


def _flat(part: Part) -> str:
    if isinstance(part, Literal):
        return part.text.replace(STATIC, "\ufffd").replace(VARYING, "\ufffd")
    if changes(part):
        return VARYING
    if isinstance(part, Hole | Either):
        return STATIC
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
        else:
            pending += reversed(_unfolded(variant, index))
    return found + pending, not pending


def _unfolded(variant: Variant, index: int) -> list[Variant]:
    """A prompt for each option of the branch at `index`."""
    either = variant.parts[index]
    assert isinstance(either, Either)
    found = []
    for number, option in enumerate(either.options):
        whole = Text((*variant.parts[:index], *option.parts, *variant.parts[index + 1 :]))
        callers = variant.callers
        if either.key:
            callers = {**callers, either.key: either.labels[number]}
            whole = for_callers(whole, callers)
        found.append(Variant(whole.parts, callers))
    return found


def _branching(parts: Sequence[Part]) -> int | None:
    """The first branch whose options are different prompts, or would be cut in different places."""
    leading = True
    for index, part in enumerate(parts):
        changing = changes(part)
        if isinstance(part, Either) and part.options and part.times == 1:
            many = len(part.options) > _MAX_STATIC_OPTIONS and not part.key
            if len(part.options) == 1 or (leading and (changing or not many)):
                return index
            if changing and max(map(_static_start, part.options)) > _WORTH_A_BRANCH:
                return index
        if changing:
            return None
        leading = leading and is_blank(part)
    return None


def _static_start(text: Text) -> int:
    """The most characters that can come before its first changing value."""
    total = 0
    for part in text.parts:
        if not changes(part):
            total += len(sample(Text([part])))
        elif isinstance(part, Either):
            return total + max(map(_static_start, part.options))
        else:
            break
    return total


def may_be_long(text: Text) -> bool:
    """May its static text be far longer than what source shows?"""
    return any(hole.unsized for hole in holes(text)) or has_long_loop(text)


def has_long_loop(text: Text) -> bool:
    """Only one turn of a loop over static data is counted."""
    return any(isinstance(part, Either) and verdicts.repeats_at_length(part) for part in walk(text))


def surely_changes(text: Text) -> bool:
    return text.worst is not None and text.worst.verdict is Verdict.PER_REQUEST


def pieces(text: Text) -> Iterator[Piece]:
    """The text for the user to read. Of a branch that changes, it shows the most telling option."""
    for part in text.parts:
        if isinstance(part, Literal):
            yield Piece(part.text, place=part.place)
        elif isinstance(part, Hole):
            yield _hole_piece(part)
        elif isinstance(part, Either) and changes(part):
            yield from pieces(max(filter(varies, part.options), key=_how_telling))
        elif isinstance(part, Either):
            yield _choice_piece(part)


def _how_telling(option: Text) -> tuple[bool, int]:
    return surely_changes(option), len(sample(option))


def _hole_piece(hole: Hole) -> Piece:
    weak_name = hole.assumed and hole.weight < Weight.NAMED
    return Piece(
        text=hole.sample,
        name=hole.name,
        verdict=hole.verdict,
        evidence=hole.evidence,
        cause=hole.cause,
        place=hole.place,
        unsized=hole.unsized,
        assumed=hole.assumed,
        vague=weak_name or hole.verdict is Verdict.UNKNOWN,
        defeats_dedent=hole.defeats_dedent,
    )


@lru_cache(maxsize=4096)  # the prompts of one message share most of their branches
def _choice_piece(either: Either) -> Piece:
    whole = Text([either])
    texts = {sample(option) for option in either.options}
    inner = list(holes(whole))
    hole = worst(inner)
    has_words = any(isinstance(part, Literal) and part.text.strip() for part in walk(whole))
    if hole and not has_words:
        evidence = hole.evidence
    elif either.times > 1:
        evidence = "repeats over static data"
    elif "" in texts:
        evidence = "is optional"
    else:
        evidence = f"picks one of {len(texts)} texts"
    cause = None
    if any(each.cause is Cause.SET_ORDER for each in inner):
        cause = Cause.SET_ORDER
    return Piece(
        text=sample(whole),
        name=either.name or "a section",
        verdict=Verdict.VARIANT,
        evidence=evidence,
        cause=cause,
        unsized=may_be_long(whole),
        assumed=any(each.assumed for each in inner),
    )
