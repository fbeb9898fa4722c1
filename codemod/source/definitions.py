"""Finds where each `def` and `class` starts and ends, without parsing it.

`deferred.py` has Python's parser confirm these boundaries, or else parses the whole file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from codemod.source.search import STRING, offsets_of

_EMPTY_LINES = r"(?:[ \t]*+(?:\#[^\n]*+|\r)?(?:\n|\Z))*+"
_BODY = re.compile(rf":[ \t]*(?:\#[^\n]*|\r)?\n{_EMPTY_LINES}(?P<indent>[ \t]+)".encode())
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_STRING = re.compile(STRING.encode())


@dataclass(slots=True)
class Definition:
    keyword: bytes  # def, async or class
    name: str
    indent: bytes
    start: int  # offsets into the source, with the decorators and without the last line end
    end: int
    first_line: int  # of the first decorator
    line: int
    last_line: int


@cache
def _statement(indent: str) -> re.Pattern[bytes]:
    """A statement at this indent, with the lines below it that stand further right."""
    goes_on = rf"\n{_EMPTY_LINES}(?={indent}[ \t]|[ \t]*[)\]}}])"
    rest = rf"""(?:[^"'\#\\\n]++|{goes_on}|{STRING}|\#[^\n]*+|\\\r?(?s:.)|["'])*+"""
    decorators = rf"(?:{indent}@{rest}\n{_EMPTY_LINES})*+"
    header = rf"{indent}(?P<keyword>def|class|async)(?:(?<=async)[ \t]+def)?[ \t]+"
    name = r"(?P<name>\w++)(?=[ \t]*[(:\[])"
    whole = rf"(?P<whole>{decorators}(?:{header}(?!for\b|with\b){name})?{rest})"
    return re.compile(rf"{_EMPTY_LINES}{whole}\n?".encode())


def can_be_split(source: bytes) -> bool:
    """A form feed resets a line's indent, and a lone return ends a line."""
    if b"\f" in source or (b"\r" in source and _LONE_RETURN.search(source)):
        return False
    for quotes in (b'"""', b"'''"):
        if source.count(quotes) % 2 or _nests(quotes, source):  # one may be left open
            return False
    return True


def _nests(quotes: bytes, source: bytes) -> bool:
    """From Python 3.12, a hole in an f-string can hold that string's own quotes."""
    for start in offsets_of(quotes, source):
        if source[max(start - 3, 0) : start].lower().endswith((b"f", b"fr", b"t", b"tr")):
            string = _STRING.match(source, start)
            if string and string[0].count(b"{") > string[0].count(b"}"):
                return True
    return False


def definitions(source: bytes) -> Iterator[Definition]:
    """Those at the top level."""
    return _between(source, 0, len(source), 1, b"")


def members(source: bytes, cls: Definition) -> Iterator[Definition]:
    """Those in the body of a class."""
    body = _BODY.search(source, source.index(b"class", cls.start), cls.end)
    if body and len(body["indent"]) > len(cls.indent):
        start = body.start("indent")
        line = cls.first_line + source.count(b"\n", cls.start, start)
        yield from _between(source, start, cls.end, line, body["indent"])


def _between(source: bytes, start: int, end: int, line: int, indent: bytes) -> Iterator[Definition]:
    """Those at this indent, between two offsets. `line` is the number of the line at `start`."""
    for match in _statement(indent.decode()).finditer(source, start, end):
        if match["name"] is None:
            continue
        first, last = match.span("whole")
        first_line = line + source.count(b"\n", start, first)
        own_line = first_line + source.count(b"\n", first, match.start("name"))
        line, start = own_line + source.count(b"\n", match.start("name"), last), last
        name = match["name"].decode()
        yield Definition(match["keyword"], name, indent, first, last, first_line, own_line, line)
