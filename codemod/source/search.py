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

# The words between two strings are taken along: they can be a prefix, or part of an f-string.
_STRINGS = re.compile(
    rf"""[^"'\#]*+(?:((?:(?:{STRING})(?:[\w\s\\]|\#[^\n]*+)*+)++)|\#[^\n]*+|["']|\Z)""".encode()
)
_ABOVE_A_DOCSTRING = re.compile(rb"(?:\)|->[^\n]*|class [^\n]*):\s*\n\s*\Z")

_LETTER = r"[\w\x80-\xff]"
_GAP = r"(?:[\s\\]|\#[^\r\n]*+)*+"  # between two tokens
_CLOSED = r"(?:[\s\\)]|\#[^\r\n]*+)*+"  # the same, behind an expression that may be in brackets
_EQUALS = r"=(?!=|\s*[}!:])"  # not a comparison, and not that of `f"{name=}"`
_ASSIGNS = r"(?::[^\n=]*+(?:=(?!=)|(?<=[(\[,])|(?<=[(\[,]\r))|[-+*/%@&|^<>]*+=(?!=))"
_QUOTES = r"""["']++"""
_NOT_DEFINED = r"(?<!\bdef )"
_NOT_UNDER_A_KEY = r"""(?<!["']: ["'])"""  # as in `{"role": "user", ...}`
_MAY_FOLLOW_A_DOT = r"(?<=[.\s])(?<![^.\s] )"  # behind a dot or white space, but not as in `a, b`


def _word(before: str = "", after: str = "") -> re.Pattern[bytes]:
    """Matches from the first letter of a word, whose letters are the group."""
    return re.compile(rf"(?<!{_LETTER}){before}({_LETTER}++){after}".encode())


class Written(Enum):
    """How a word is used, by what stands around it."""

    ANYHOW = _word()
    READ = _word(_NOT_DEFINED, rf"(?![ \t]*{_EQUALS})")  # not `name = 1` or `f(name=1)`
    WHOLE_VALUE = _word(_NOT_DEFINED, rf"(?![ \t]*(?:{_EQUALS}|\.))")  # nor `name.part`
    ATTRIBUTE = _word(_MAY_FOLLOW_A_DOT)  # `owner.name`
    OWNER = _word(after=rf"{_CLOSED}\.")  # `name.part`
    OWNER_OR_INDEXED = _word(after=rf"{_CLOSED}[.\[]")  # or `name[key]`
    CALLED = _word(_NOT_DEFINED, rf"{_CLOSED}\(")  # `name(...)`
    KEYWORD = _word(r"(?<!\.)", rf"{_GAP}=(?!=)")  # `f(name=1)`
    # In quotes:
    KEY = _word(after=rf"{_QUOTES}{_CLOSED}:")  # `{"name": 1}`
    ASSIGNED_ITEM = _word(after=rf"{_QUOTES}{_CLOSED}\]{_CLOSED}{_ASSIGNS}")  # `x["name"] = 1`
    LISTED = _word(_NOT_UNDER_A_KEY, rf"{_QUOTES}{_CLOSED},")  # `("name", 1)`


# `anything.name = value`, also with `+=` or an annotation; not `self.name`.
_STORE = re.compile(rf"\.(?<! self\.){_GAP}({_LETTER}++)(?={_CLOSED}{_ASSIGNS})".encode())


def offsets_of(word: bytes, source: bytes) -> Iterator[int]:
    """Also inside a longer word."""
    offset = source.find(word) if word else -1
    while offset >= 0:
        yield offset
        offset = source.find(word, offset + len(word))


def uses_of(word: bytes, written: Written, source: bytes) -> Iterator[int]:
    """The offsets at which `word` stands whole, and is written in this way."""
    match = written.value.match
    for offset in offsets_of(word, source):
        found = match(source, offset)
        if found and found[1] == word:
            yield offset


def is_used(word: bytes, written: Written, source: bytes) -> bool:
    return next(uses_of(word, written, source), None) is not None


def stored_attributes(source: bytes) -> frozenset[bytes]:
    """Those that may be set on something other than `self`."""
    return frozenset(_STORE.findall(source))


def stores_of(attribute: bytes, source: bytes) -> Iterator[int]:
    """The offsets at which one of them may be set."""
    previous = 0
    for offset in offsets_of(attribute, source):
        dot, previous = source.rfind(b".", previous, offset), offset
        store = _STORE.match(source, dot) if dot >= 0 else None
        if store and store.span(1) == (offset, offset + len(attribute)):
            yield offset


def may_hold_a_string_of(length: int, source: bytes) -> bool:
    """Other than a docstring. Strings that stand side by side are one."""
    if len(source) < length or max(map(len, _STRINGS.findall(source)), default=0) < length:
        return False
    for found in _STRINGS.finditer(source):
        start, end = found.span(1)
        if end - start >= length and not _ABOVE_A_DOCSTRING.search(
            source, max(start - 99, 0), start
        ):
            return True
    return False


def code_of(source: bytes) -> bytes:
    """Without its comments, and without the strings that can hold no names."""
    code = b" ".join(_CODE.findall(source))
    if code.count(b"{") != code.count(b"}"):  # from Python 3.12, `f"{row["key"]}"` is one string
        return source
    return code
