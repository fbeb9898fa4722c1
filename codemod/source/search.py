"""Where a word stands in source. This only says where to look: nodes say what a line means.

So each pattern here matches every way to write its construct, and may match more.
"""

import re
from collections.abc import Iterator
from enum import Enum

STRING = (
    r'"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"""'
    r"|'''(?:[^'\\]++|\\(?s:.)|'(?!''))*+'''"
    r'|"(?:[^"\\\n]++|\\\r?(?s:.))*+"'
    r"|'(?:[^'\\\n]++|\\\r?(?s:.))*+'"
)
_FORMATTED = rf"(?:(?<=[fFtT])|(?<=[fFtT][rR]))(?:{STRING})"
_CODE = re.compile(rf"""((?:[^"'\#]++|{_FORMATTED})*+)(?:{STRING}|\#[^\r\n]*+|["']|\Z)""".encode())

_GAP = r"(?:[\s\\]|\#[^\r\n]*+)*+"  # between two tokens
_CLOSED = r"(?:[\s\\)]|\#[^\r\n]*+)*+"  # the same, after an expression that may be in brackets
_EQUALS = r"=(?!=|\s*[}!:])"  # not a comparison, and not that of `f"{name=}"`
_ASSIGNS = r"(?::|[-+*/%@&|^<>]*+=(?!=))"
_QUOTES = r"""["']++"""
_IN_A_WORD = frozenset(re.sub(rb"[^\w\x80-\xff]", b"", bytes(range(256))))


def _followed_by(pattern: str) -> re.Pattern[bytes]:
    return re.compile(rf"(?![\w\x80-\xff]){pattern}".encode())


class Written(Enum):
    """How a word is used, by what follows it."""

    ANYHOW = _followed_by("")
    READ = _followed_by(rf"(?![ \t]*{_EQUALS})")  # not `name = 1` or `f(name=1)`
    WHOLE_VALUE = _followed_by(rf"(?![ \t]*(?:{_EQUALS}|\.))")  # and not `name.part`
    OWNER = _followed_by(rf"{_CLOSED}\.")  # `name.part`
    CALLED = _followed_by(rf"{_CLOSED}\(")
    KEYWORD = _followed_by(rf"{_GAP}=(?!=)")
    ASSIGNED = _followed_by(rf"{_CLOSED}{_ASSIGNS}")
    OWNER_OR_INDEXED = _followed_by(rf"{_CLOSED}[.\[]")
    # In quotes:
    KEY = _followed_by(rf"{_QUOTES}{_CLOSED}:")  # `{"name": 1}`
    ASSIGNED_ITEM = _followed_by(rf"{_QUOTES}{_CLOSED}\]{_CLOSED}{_ASSIGNS}")  # `x["name"] = 1`
    LISTED = _followed_by(rf"{_QUOTES}{_CLOSED},")  # `("name", 1)`


def offsets_of(word: bytes, source: bytes) -> Iterator[int]:
    """Also inside a longer word."""
    offset = source.find(word) if word else -1
    while offset >= 0:
        yield offset
        offset = source.find(word, offset + len(word))


def uses_of(word: bytes, written: Written, source: bytes) -> Iterator[int]:
    """The offsets at which `word` stands whole, and is written in this way."""
    follows = written.value.match
    for offset in offsets_of(word, source):
        if offset and source[offset - 1] in _IN_A_WORD:
            continue
        if follows(source, offset + len(word)):
            yield offset


def is_used(word: bytes, written: Written, source: bytes) -> bool:
    return next(uses_of(word, written, source), None) is not None


def code_of(source: bytes) -> bytes:
    """Without its comments, and without the strings that can hold no names."""
    code = b" ".join(_CODE.findall(source))
    if code.count(b"{") != code.count(b"}"):  # from Python 3.12, `f"{row["key"]}"` is one string
        return source
    return code
