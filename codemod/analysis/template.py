"""A string as tracing sees it: literal text, holes, branches, and places for a mark.

Nothing here is changed once it is made. The classes are not frozen, which would slow tracing.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import product

from codemod.analysis.edits import Edit, Helper
from codemod.analysis.sites import Cause, Place, Verdict

MAX_PARTS = 20_000
NOWHERE = Place("", 0)


class Weight(IntEnum):
    """How good the evidence for a verdict is. Better evidence overrules worse."""

    NONE = 0
    DERIVED = 1  # computed from such a value, or a vague name
    NAMED = 2
    TRACED = 3
    TOLD = 4  # a hint, a setting or traffic


@dataclass(eq=False, slots=True)
class Literal:
    text: str
    place: Place
    split: Callable[[int, Helper], Edit] | None = None  # closes its f-string at an offset


@dataclass(eq=False, slots=True)
class Hole:
    name: str
    verdict: Verdict = Verdict.UNKNOWN
    evidence: str = "has no source in sight"
    weight: Weight = Weight.NONE
    cause: Cause | None = None
    place: Place | None = None
    unsized: bool = False
    sample: str = ""
    assumed: bool = False  # the verdict rests on a name alone
    untraced: bool = False  # tracing reached one of its limits here
    unseen_template: bool = False  # it is a template whose text is not in the source
    defeats_dedent: bool = False  # a second line in it would stop `dedent` from stripping

    def renamed(self, name: str) -> Hole:
        return self.derived(name, self.weight, self.assumed, self.unsized, self.sample)

    def derived(
        self, name: str, weight: Weight, assumed: bool, unsized: bool = False, sample: str = ""
    ) -> Hole:
        """A value that changes when this one does. `dataclasses.replace` would be slow."""
        return Hole(
            name,
            self.verdict,
            self.evidence,
            weight,
            self.cause,
            self.place,
            unsized,
            sample,
            assumed,
            self.untraced,
            self.unseen_template,
            self.defeats_dedent,
        )


@dataclass(eq=False, slots=True)
class Either:
    """One of several texts. With a `key`, each option belongs to the caller that `labels` names."""

    options: tuple[Text, ...]
    name: str = ""
    key: ast.AST | None = None
    labels: tuple[ast.AST | None, ...] = ()
    times: int = 1  # more than 1 for the body of a loop


@dataclass(eq=False, slots=True)
class Anchor:
    """The program holds exactly the text so far here, so `edit` can mark it.

    Putting text in front, or reshaping it, makes that untrue: see `bare`.
    """

    edit: Callable[[Helper], Edit]
    place: Place
    node: ast.AST
    wraps: bool = True  # it wraps an expression as it stands
    unfilled: bool = False  # what it holds is a template that a framework fills in later


@dataclass(eq=False, slots=True)
class Marked:
    """A mark that the code already has, on the text so far."""

    helper: Helper


Part = Literal | Hole | Either | Anchor | Marked


class Text:
    __slots__ = ("_bare", "_is_bare", "_sample", "_walked", "parts", "size", "worst")

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts = tuple(parts)
        self.size: int = len(self.parts)  # with the parts of its branches
        self.worst: Hole | None = None
        self._is_bare = True
        self._bare: Text | None = None
        self._sample: str | None = None
        self._walked: list[Part] | None = None
        for part in self.parts:
            if type(part) is Literal:
                self._is_bare = self._is_bare and part.split is None
            elif type(part) is Hole:
                self.worst = worse(self.worst, part)
            elif type(part) is Either:
                self._add_options(part)
            else:
                self._is_bare = False
        if self.size > MAX_PARTS:
            self.worst = too_large("the text", "has too many branches")
            self.parts, self.size, self._is_bare = (self.worst,), 1, True

    def _add_options(self, either: Either) -> None:
        for option in either.options:
            self.size += option.size
            self._is_bare = self._is_bare and option._is_bare
            if option.worst:
                self.worst = worse(self.worst, option.worst)

    def then(self, *parts: Part) -> Text:
        return Text(self.parts + parts)

    @property
    def blank(self) -> bool:
        return all(map(is_blank, self.parts))

    @property
    def exact(self) -> str | None:
        """The string, if it is all literal."""
        pieces = []
        for part in self.parts:
            if type(part) is Literal:
                pieces.append(part.text)
            elif type(part) in (Hole, Either):
                return None
        return "".join(pieces)

    @property
    def bare(self) -> Text:
        """Without its anchors and marks."""
        if self._is_bare:
            return self
        if self._bare is None:
            parts: list[Part] = []
            for part in self.parts:
                if type(part) is Either:
                    parts.append(with_options(part, [option.bare for option in part.options]))
                elif type(part) is Literal and part.split:
                    parts.append(Literal(part.text, part.place))
                elif type(part) in (Literal, Hole):
                    parts.append(part)
            self._bare = Text(parts)
        return self._bare


EMPTY = Text()


def gave_up(name: str, why: str) -> Hole:
    return Hole(name, evidence=f"was not followed: it {why}", untraced=True)


def too_large(name: str, why: str) -> Hole:
    """So much text is reported as a prompt, whatever it is named and whichever role it has."""
    return replace(gave_up(name, why), weight=Weight.TRACED, unseen_template=True)


def is_blank(part: Part) -> bool:
    if isinstance(part, Literal):
        return not part.text.strip()
    return isinstance(part, Anchor | Marked)


def with_options(either: Either, options: Sequence[Text]) -> Either:
    if tuple(options) == either.options:
        return either
    return Either(tuple(options), either.name, either.key, either.labels, either.times)


def rebuild(text: Text, change: Callable[[Part], Iterable[Part]]) -> Text:
    """Replace each part, in every branch. What stays the same stays the same object."""
    parts: list[Part] = []
    for part in text.parts:
        if type(part) is Either:
            parts.append(with_options(part, [rebuild(option, change) for option in part.options]))
        else:
            parts.extend(change(part))
    if tuple(parts) == text.parts:
        return text
    return Text(parts)


def with_holes(text: Text, change: Callable[[Hole], Hole]) -> Text:
    return _with_holes(text, change, {})


def _with_holes(text: Text, change: Callable[[Hole], Hole], done: dict[Text, Text]) -> Text:
    if text.worst is None:
        return text
    if text not in done:
        parts = list(text.parts)
        for index, part in enumerate(parts):
            if type(part) is Hole:
                parts[index] = change(part)
            elif type(part) is Either:
                options = [_with_holes(option, change, done) for option in part.options]
                parts[index] = with_options(part, options)
        done[text] = text if tuple(parts) == text.parts else Text(parts)
    return done[text]


def concat(texts: Iterable[Text | Anchor | Marked]) -> Text:
    """Join texts. An anchor or a mark among them stands for everything before it."""
    parts: list[Part] = []
    first = True
    for text in texts:
        if not isinstance(text, Text):
            parts.append(text)
        else:
            if not first:
                text = text.bare
            parts.extend(text.parts)
            first = first and text.blank
    return Text(parts)


def walk(text: Text) -> Iterator[Part]:
    """Every part, in every branch, in the order of the text."""
    for part in text.parts:
        yield part
        if type(part) is Either:
            for option in part.options:
                if option._walked is None:
                    option._walked = _all_parts(option)
                yield from option._walked


def _all_parts(text: Text) -> list[Part]:
    found = []
    pending = list(reversed(text.parts))
    while pending:
        part = pending.pop()
        found.append(part)
        if type(part) is Either:
            for option in reversed(part.options):
                pending.extend(reversed(option.parts))
    return found


def holes(text: Text) -> Iterator[Hole]:
    if text.worst is None:
        return
    for part in text.parts:
        if type(part) is Hole:
            yield part
        elif type(part) is Either:
            for option in part.options:
                yield from holes(option)


_ORDER = {verdict: rank for rank, verdict in enumerate(Verdict)}


def worse(first: Hole | None, second: Hole) -> Hole:
    if first is None:
        return second
    if first.verdict is second.verdict:
        if second.weight > first.weight:
            return second
    elif _ORDER[second.verdict] > _ORDER[first.verdict]:
        return second
    return first


def worst(found: Iterable[Hole]) -> Hole | None:
    """The hole that changes most often, by the best evidence."""
    result = None
    for hole in found:
        result = worse(result, hole)
    return result


def varies(text: Text) -> bool:
    return text.worst is not None and not text.worst.verdict.static


def sample(text: Text) -> str:
    """All that is known of the text, along its longest branches."""
    if text._sample is None:
        text._sample = "".join(map(_sample_of, text.parts))
    return text._sample


def _sample_of(part: Part) -> str:
    if isinstance(part, Either):
        return max(map(sample, part.options), key=len, default="")
    if isinstance(part, Literal):
        return part.text
    if isinstance(part, Hole):
        return part.sample
    return ""


def spellings(text: Text, hole: str | None = None, limit: int = 32) -> list[str] | None:
    """Every string that `text` can be, with `hole` for each hole. None if that cannot be said."""
    found = [""]
    for part in text.parts:
        endings = [""]
        if isinstance(part, Literal):
            endings = [part.text]
        elif isinstance(part, Hole):
            if hole is None:
                return None
            endings = [part.sample or hole]
        elif isinstance(part, Either):
            endings = []
            for option in part.options:
                spelled = spellings(option, hole, limit)
                if spelled is None:
                    return None
                endings += spelled
        found = list(dict.fromkeys(map("".join, product(found, endings))))
        if len(found) > limit:
            return None
    return found


def for_callers(text: Text, chosen: Mapping[ast.AST, ast.AST | None]) -> Text:
    """Keep only the options that go with the chosen caller of each function."""
    parts: list[Part] = []
    for part in text.parts:
        if not isinstance(part, Either):
            parts.append(part)
        elif part.key in chosen and part.key and chosen[part.key] in part.labels:
            parts += for_callers(part.options[part.labels.index(chosen[part.key])], chosen).parts
        else:
            options = [for_callers(option, chosen) for option in part.options]
            parts.append(with_options(part, options))
    if tuple(parts) == text.parts:
        return text
    return Text(parts)
