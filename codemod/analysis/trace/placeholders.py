"""Filling a template's placeholders: `format`, `%`, `$name` and `replace`."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from codemod.analysis.sites import Cause
from codemod.analysis.template import (
    Either,
    Hole,
    Literal,
    Part,
    Text,
    Weight,
    rebuild,
    sample,
    walk,
    with_holes,
    with_options,
)
from codemod.analysis.trace import clock, names, registry, verdicts

Fill = Callable[[str], Text]  # from a field, such as `user.name` or `0`, to its text
_PERCENT = re.compile(r"%%|%(?:\((?P<name>[^)]*)\))?[-#0 +]*\d*(?:\.\d+)?[a-zA-Z]")
_ANY_PLACEHOLDER = re.compile(r"\$?\{\{? ?(\w+) ?\}?\}|<<(\w+)>>|\[\[(\w+)\]\]")
_JINJA = re.compile(r"\{\{-? *[A-Za-z_][\w.]* *(\|[^{}]*|\([^{}]*|\[[^{}]*)?-?\}\}|\{%")
_BRACES = re.compile(r"(?<![{$])\{([A-Za-z_][\w.]*|\d*)(![rs])?\}(?!\})")
_DOLLAR = re.compile(r"\$(\{[A-Za-z_]\w*\}|[a-z_]{3,}\b)")


def syntax_of(template: Text) -> str | None:
    """The kind of placeholders that a template has: jinja, braces, dollar, or None."""
    text = sample(template)
    paths = [part.place.path for part in template.parts if isinstance(part, Literal)]
    if "{{" in text and paths and paths[0].endswith(registry.JINJA_FILES):
        return "jinja"
    if "{%" in text or (_JINJA.search(text) and not is_format_string(text)):
        return "jinja"
    if any(match[1] for match in _BRACES.finditer(text)) or is_format_string(text):
        return "braces"
    if _DOLLAR.search(text):
        return "dollar"
    return None


def is_format_string(text: str) -> bool:
    """Would `text.format(...)` work and fill something in? Not with a JSON example in it."""
    try:
        fields = [field for _, field, _, _ in string.Formatter().parse(text) if field is not None]
    except ValueError:
        return False
    return bool(fields) and all(_BRACES.fullmatch(f"{{{field}}}") for field in fields)


def unfilled(field: str, filled_later: bool = False) -> Text:
    """A placeholder whose value is not in sight, judged by its name."""
    hole = names.by_name(Hole(field), tuple(re.findall(r"\w+", field)))
    if filled_later and hole.weight is Weight.NONE:
        hole = verdicts.per_request(
            field, "is filled in for each call", Cause.INPUT, Weight.DERIVED
        )
    return Text([hole])


def _fused(text: Text) -> Text:
    """Bare, with neighbouring literals as one: a placeholder may straddle them."""
    parts: list[Part] = []
    for part in text.bare.parts:
        if isinstance(part, Either):
            part = with_options(part, [_fused(option) for option in part.options])
        last = parts[-1] if parts else None
        if isinstance(part, Literal) and isinstance(last, Literal) and last.text[-1:] in "{%$":
            parts[-1] = Literal(last.text + part.text, last.place)
        else:
            parts.append(part)
    if tuple(parts) == text.parts:
        return text
    return Text(parts)


def _filled(text: Text, split: Callable[[str], Iterable[str | Text]]) -> Text:
    def change(part: Part) -> Iterator[Part]:
        if not isinstance(part, Literal):
            yield part
            return
        for piece in split(part.text):
            if isinstance(piece, Text):
                yield from piece.bare.parts
            elif piece:
                yield Literal(piece, part.place)

    return rebuild(_fused(text), change)


def braces(text: Text, fill: Fill) -> Text:
    automatic = iter(range(10_000))

    def split(literal: str) -> Iterator[str | Text]:
        try:
            fields = list(string.Formatter().parse(literal))
        except ValueError:
            fields = [(literal, None, None, None)]
        for before, field, pattern, _ in fields:
            yield before
            if field is not None:
                if field[:1] in ("", ".", "["):  # `{}` and `{.name}` are numbered in turn
                    field = f"{next(automatic, 0)}{field}"
                yield formatted(fill(field), pattern)

    return _filled(text, split)


def named_braces(text: Text, fill: Fill) -> Text:
    """Fills `{name}` and leaves other braces, as code that calls `replace` for each name does."""

    def one(match: re.Match[str]) -> str | Text:
        if match[1]:
            return fill(match[1])
        return match[0]

    return _by_pattern(text, _BRACES, one)


def formatted(text: Text, pattern: str | None) -> Text:
    """`{now:%Y-%m-%d}` changes once a day, though `now` changes all the time."""
    if not pattern:
        return text
    return with_holes(text, partial(clock.narrowed, member="", pattern=pattern))


def _by_pattern(
    text: Text, pattern: re.Pattern[str], fill: Callable[[re.Match[str]], str | Text]
) -> Text:
    def split(literal: str) -> Iterator[str | Text]:
        at = 0
        for match in pattern.finditer(literal):
            yield literal[at : match.start()]
            yield fill(match)
            at = match.end()
        yield literal[at:]

    return _filled(text, split)


def percent(text: Text, fill: Fill) -> Text:
    automatic = iter(range(10_000))

    def one(match: re.Match[str]) -> str | Text:
        if match[0] == "%%":
            return "%"
        return fill(match["name"] or str(next(automatic, 0)))

    return _by_pattern(text, _PERCENT, one)


def dollar(text: Text, fill: Fill) -> Text:
    def one(match: re.Match[str]) -> str | Text:
        name = match["named"] or match["braced"]
        if name:
            return fill(name)
        return "$"

    return _by_pattern(text, string.Template.pattern, one)


def replaced(text: Text, old: str, new: Callable[[], Text]) -> Text:
    if not old:
        return text.bare
    text = _fused(text)
    if not any(isinstance(part, Literal) and old in part.text for part in walk(text)):
        return Text(_runs(text.parts))

    def one(_: re.Match[str]) -> str | Text:
        value = new()
        if value.exact is None:
            return value
        return value.exact

    filled = _by_pattern(text, re.compile(re.escape(old)), one)
    return Text(_runs(filled.parts))


def _runs(parts: Iterable[Part]) -> Iterator[Part]:
    """Join the literals that a replacement left side by side, for the next one in the chain."""
    run: list[Literal] = []
    for part in (*parts, None):
        if run and not (isinstance(part, Literal) and part.place == run[0].place):
            yield Literal("".join(literal.text for literal in run), run[0].place)
            run = []
        if isinstance(part, Literal):
            run.append(part)
        elif part:
            yield part


def fill_any(text: Text, known: Mapping[str, Callable[[], Text]]) -> Text:
    """Fill whatever looks like a placeholder, for code that does so in a loop."""

    def one(match: re.Match[str]) -> Text:
        name = match[match.lastindex or 0]
        value = known.get(name) or known.get(match[0])
        if value:
            return value()
        return unfilled(name)

    return _by_pattern(text, _ANY_PLACEHOLDER, one)
