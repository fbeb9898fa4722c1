"""Finds the ends and the parts of string literals, by the rules of Python 3.12 (PEP 701).

The source is UTF-8 with \\n line ends, so an offset into a line is a column of `ast`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

OPENING = rb"""(?:\b(?i:[bft]r?|r[bft]?|u))?(?:'''|\"\"\"|'|")"""
_CODE = re.compile(rb"(?P<string>%s)|#[^\n]*|[=!<>]=|[][(){}=!:,]" % OPENING)
_ESCAPE = rb"\\(?:N\{[^}\n]*\}|x\w\w|u\w{4}|U\w{8}|[0-7]{1,3}|[\n\\'\"abfnrtvNxuU])"
_TEXT = re.compile(rb"%s|[^\\{}'\"\n]+|." % _ESCAPE, re.DOTALL)
_RAW_TEXT = re.compile(rb"\\[\n\\'\"]|[^\\{}'\"\n]+|.", re.DOTALL)
_REST = {
    quote: re.compile(pattern.replace(b"'", quote[:1]), re.DOTALL)
    for quotes, pattern in [
        ((b"'", b'"'), rb"(?:[^\\'\n]+|\\.)*+'"),
        ((b"'''", b'"""'), rb"(?:[^\\']+|\\.|'(?!''))*+'''"),
    ]
    for quote in quotes
}
_BLANK = re.compile(rb"(?:\s|#[^\n]*)*")


@dataclass(frozen=True)
class Text:
    start: int
    end: int
    value: str


@dataclass(frozen=True)
class Hole:
    start: int
    end: int
    code_end: int  # its expression starts after the brace
    conversion: int
    spec: "tuple[Part, ...] | None"


Part: TypeAlias = Text | Hole


@dataclass(frozen=True)
class Literal:
    start: int
    end: int
    prefix: bytes  # in lower case
    parts: tuple[Part, ...] | None  # None unless it is an f-string or a t-string


def error_at(source: bytes, at: int, message: str) -> SyntaxError:
    return SyntaxError(message, (None, source.count(b"\n", 0, at) + 1, None, None))


def read_literal(source: bytes, opening: re.Match[bytes]) -> Literal:
    prefix = opening[0].rstrip(b"'\"").lower()
    quote = opening[0][len(prefix) :]
    if b"f" in prefix or b"t" in prefix:
        parts, end = _parts(source, opening.end(), quote, b"r" in prefix, in_spec=False)
        return Literal(opening.start(), end, prefix, parts)
    rest = _REST[quote].match(source, opening.end())
    if not rest:
        raise error_at(source, opening.start(), "unterminated string literal")
    return Literal(opening.start(), rest.end(), prefix, None)


def outer_tokens(source: bytes, at: int) -> Iterator[re.Match[bytes]]:
    """The punctuation from `at` on that is outside strings and brackets, and every comment."""
    start, depth = at, 0
    while token := _CODE.search(source, at):
        at = token.end()
        if token["string"]:
            at = read_literal(source, token).end
        elif token[0] in b"([{":
            depth += 1
        elif token[0] in b")]}" and depth:
            depth -= 1
        elif not depth or token[0].startswith(b"#"):
            yield token
    raise error_at(source, start, "a bracket or a clause is never closed")


def _parts(
    source: bytes, at: int, quote: bytes, raw: bool, in_spec: bool
) -> tuple[tuple[Part, ...], int]:
    """The parts, and the offset after the closing quote or brace."""
    start, closing = at, b"}" if in_spec else quote
    parts: list[Part] = []
    while not source.startswith(closing, at):
        token = (_RAW_TEXT if raw else _TEXT).match(source, at)
        if not token or source.startswith(quote, at) or (token[0] == b"\n" and len(quote) == 1):
            raise error_at(source, start, "unterminated f-string")
        if token[0] in b"{}" and not in_spec and source.startswith(token[0], at + 1):
            parts.append(Text(at, at + 2, token[0].decode()))
        elif token[0] == b"{":
            parts += _hole(source, at, quote, raw)
        elif token[0] == b"}":
            raise error_at(source, at, "f-string: single '}' is not allowed")
        else:
            parts.append(Text(*token.span(), token[0].decode() if raw else _unescaped(token)))
        at = parts[-1].end
    return tuple(parts), at + len(closing)


def _unescaped(token: re.Match[bytes]) -> str:
    is_escape = token[0].startswith(b"\\") and len(token[0]) > 1
    try:
        return token[0].decode("unicode_escape" if is_escape else "utf-8")
    except UnicodeDecodeError as error:
        raise error_at(token.string, token.start(), error.reason) from None


def _hole(source: bytes, start: int, quote: bytes, raw: bool) -> list[Part]:
    comments = []
    for token in outer_tokens(source, start + 1):
        if token[0].startswith(b"#"):
            comments.append(token[0])
        elif token[0] in (b"=", b"!", b":", b"}", b")", b"]"):
            break
    code_end = at = token.start()
    if _skip_blank(source, start + 1) == code_end:
        raise error_at(source, at, "f-string: expecting an expression")
    echo: list[Part] = []
    if token[0] == b"=":
        at = _skip_blank(source, at + 1)
        shown = source[start + 1 : code_end]
        for comment in comments:
            shown = shown.replace(comment + b"\n", b"\n", 1)
        shown += re.sub(rb"#.*", b"", source[code_end:at])
        echo = [Text(start + 1, at, shown.decode())]
    conversion = -1
    if source.startswith((b"!r", b"!s", b"!a"), at):
        conversion, at = source[at + 1], _skip_blank(source, at + 2)
    if source.startswith(b":", at):
        spec, end = _parts(source, at + 1, quote, raw, in_spec=True)
        return [*echo, Hole(start, end, code_end, conversion, spec)]
    if not source.startswith(b"}", at):
        raise error_at(source, at, "f-string: expecting '}'")
    conversion = ord("r") if echo and conversion < 0 else conversion
    return [*echo, Hole(start, at + 1, code_end, conversion, None)]


def _skip_blank(source: bytes, at: int) -> int:
    blank = _BLANK.match(source, at)
    return blank.end() if blank else at
