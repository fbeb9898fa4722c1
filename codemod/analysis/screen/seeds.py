"""Where long text is written or read, from the bytes alone."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from codemod.analysis.project import Project

PIECE = 300  # bytes in a literal, or in a run of them
FILE = 2500  # bytes of such pieces in one file, and in one prompt
_LONGEST_WORDS = 12  # on average
_LINES = re.compile(  # `"..."`, `text += "..."` or `parts.append("...")`, line after line
    rb"\n(?:[ \t]*+(?:\+ |\w++ \+= |\w++\.append\()?"
    rb"""[frFR]?["'](?![\w.-]*+["']: )[^\n]{25,}+\n){4,}"""
)
_ONE_LINE = re.compile(rb'\n(?=[^\n]{%d})(?![^\n"]*(description|help|detail|#))[^\n]++' % PIECE)
_NOT_A_PROMPT = re.compile(rb"(:|(description|help|detail)\s*=\s*\(?|(Error|Exception|Doc)\()\Z")
_CODE = re.compile(  # SQL, HTML or Lua, by its first word
    rb"""[\s"'\\rf]*(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|WITH|DO \$|<!|<html|<div|local )"""
)
_NO_PROMPT_FILE = re.compile("readme|license|changelog|pyproject", re.IGNORECASE)
_TEXT_FILE = re.compile(r"\.(txt|md|j2|jinja2?|prompty?|tmpl|tpl|ya?ml|toml)$|prompt.*\.json$")


@dataclass(frozen=True)
class Seed:
    path: str
    lines: range
    size: int  # in bytes
    names_a_file: bool = False


def seeds(project: Project) -> Iterator[Seed]:
    for path, data in project.sources.items():
        found = _pieces(data) if len(data) >= FILE else ()
        pieces = [(start, end) for start, end in found if _is_prose(data[start:end])]
        if sum(end - start for start, end in pieces) >= FILE:
            yield from (Seed(path, _lines(data, start, end), end - start) for start, end in pieces)
    for word, written in dict.fromkeys(_file_names(project)):
        pattern = re.compile(written)
        for path in project.paths_naming(word, pattern):
            data = project.sources[path]
            for match in re.finditer(written.encode(), data):
                yield Seed(path, _lines(data, *match.span()), FILE, names_a_file=True)


def _pieces(data: bytes) -> Iterator[tuple[int, int]]:
    for start, end in (*_triple_quoted(data, b'"""'), *_triple_quoted(data, b"'''")):
        if not _NOT_A_PROMPT.search(before := data[max(start - 80, 0) : start].rstrip()):
            yield from [(start, end)] * bool(before and not _stands_alone(data, start, before))
    for pattern in (_LINES, _ONE_LINE):
        for match in pattern.finditer(data):
            before = data[max(match.start() - 40, 0) : match.start()].rstrip()
            if len(match[0]) >= PIECE and not _NOT_A_PROMPT.search(before):
                yield match.start() + 1, match.end() - 1


def _is_prose(piece: bytes) -> bool:
    words = piece.split()
    spaced = sum(map(len, words)) < _LONGEST_WORDS * len(words) or not piece.isascii()
    return spaced and not _CODE.match(piece)


def _stands_alone(data: bytes, start: int, before: bytes) -> bool:
    """A docstring begins its line, and no bracket or operator leads up to it."""
    begins = not data[data.rfind(b"\n", 0, start) + 1 : start].strip(b" \tr")
    return begins and before.removesuffix(b"r").rstrip()[-1:] not in b"(,+[\\"


def _triple_quoted(data: bytes, quotes: bytes) -> Iterator[tuple[int, int]]:
    start = data.find(quotes)
    while start >= 0 and (end := data.find(quotes, start + 3)) >= 0:
        if end - start >= PIECE:
            yield start, end
        start = data.find(quotes, end + 3)


def _lines(data: bytes, start: int, end: int) -> range:
    first = data.count(b"\n", 0, start) + 1
    return range(first, first + data.count(b"\n", start, end) + 1)


def _file_names(project: Project) -> Iterator[tuple[str, str]]:
    """A word, and the pattern, by which a program could name one of the long text files."""
    for path in filter(_TEXT_FILE.search, project.tree.files):
        folder, name = posixpath.split(path)
        words = re.findall(r"\w+", name)
        if not _NO_PROMPT_FILE.match(name) and len(project.tree.read(path) or b"") >= FILE:
            yield words[0], re.escape(name) + "[\"']"
            for word in re.findall(r"\w*prompt\w*", folder):
                yield word, f"{word}(?<=[/\"']{word})[/\"']"
