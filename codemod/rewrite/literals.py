"""Finds string literals and comments in text that is known to parse.

`tokenize` would not do: before Python 3.12 it cannot read nested quotes, and it does not say
where an f-string's holes are.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

_OPENING = r"""(?P<prefix>(?<!\w)(?i:[rubft]{1,2}))?(?P<quote>\"\"\"|'''|"|')"""
_COMMENT = r"#[^\r\n]*"
_TOKEN = re.compile(rf"{_COMMENT}|{_OPENING}")
_IN_HOLE = re.compile(rf"{_COMMENT}|{_OPENING}|[][(){{}}:]")
_BRACE = re.compile("[{}]")


@dataclass(frozen=True)
class Hole:
    start: int  # at its opening brace
    code_end: int  # at the colon before its format spec, or else at its closing brace
    end: int


@dataclass(frozen=True)
class Literal:
    """One string token."""

    start: int
    end: int
    prefix: str
    quote: str
    holes: tuple[Hole, ...]

    @property
    def body_start(self) -> int:
        return self.start + len(self.prefix) + len(self.quote)

    @property
    def body_end(self) -> int:
        return self.end - len(self.quote)

    @property
    def raw(self) -> bool:
        return "r" in self.prefix.lower()

    @property
    def formatted(self) -> bool:
        return "f" in self.prefix.lower()

    @property
    def plain_prefix(self) -> str:
        return self.prefix.replace("f", "").replace("F", "")


def is_string(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str)
    )


def literals(text: str, start: int, end: int) -> list[Literal]:
    return [token for token in _tokens(text, start, end) if isinstance(token, Literal)]


def skeleton(text: str, start: int, end: int) -> str:
    """The same stretch, with `"` for all literal text and spaces for comments."""
    parts, at = [], start
    for token in _tokens(text, start, end):
        if isinstance(token, range):
            parts += [text[at : token.start], " " * len(token)]
            at = token.stop
            continue
        parts.append(text[at : token.start])
        at = token.start
        for hole in token.holes:
            code = skeleton(text, hole.start + 1, hole.code_end)
            parts += ['"' * (hole.start - at), "{", code, '"' * (hole.end - 1 - hole.code_end), "}"]
            at = hole.end
        parts.append('"' * (token.end - at))
        at = token.end
    return "".join(parts) + text[at:end]


def _tokens(text: str, at: int, end: int) -> Iterator[Literal | range]:
    while found := _TOKEN.search(text, at, end):
        token = _literal(text, found) if found["quote"] else range(*found.span())
        at = token.end if isinstance(token, Literal) else token.stop
        yield token


def _literal(text: str, opening: re.Match[str]) -> Literal:
    prefix, quote = opening["prefix"] or "", opening["quote"]
    stops = rf"\\.|{quote}"
    if {"f", "t"} & set(prefix.lower()):
        named = "" if "r" in prefix.lower() else r"\\N\{[^}]*\}|"
        stops = rf"{named}\\[^{{}}]|\{{\{{|\{{|{quote}"
    pattern, holes, at = re.compile(stops, re.DOTALL), [], opening.end()
    while (found := pattern.search(text, at)) and found[0] != quote:
        if found[0] == "{":
            holes.append(_hole(text, found.start()))
        at = holes[-1].end if found[0] == "{" else found.end()
    return Literal(opening.start(), found.end() if found else at, prefix, quote, tuple(holes))


def _hole(text: str, start: int) -> Hole:
    depth, at = 0, start + 1
    while (found := _IN_HOLE.search(text, at)) and (depth or found[0] not in ":}"):
        at = _literal(text, found).end if found["quote"] else found.end()
        depth += (found[0] in "([{") - (found[0] in ")]}")
    at = code_end = found.start() if found else len(text)
    while (found := _BRACE.search(text, at)) and found[0] == "{":
        at = _hole(text, found.start()).end
    return Hole(start, code_end, found.end() if found else len(text))
