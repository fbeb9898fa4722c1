"""One Python file: its bytes, its text and its syntax tree."""

import ast
import io
import re
import tokenize
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any

from codemod.source.deferred import Reader
from codemod.source.syntax import parse

_LINE_END = re.compile(r"\r\n?|\n")  # Python's own; `splitlines` also ends at \f and U+2028
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")


class Unreadable(Exception):
    """The file cannot be decoded or parsed. The message is for the user."""


class SourceFile:
    """With `on_error`, each function is parsed only when it is looked into, and may fail then."""

    def __init__(
        self, path: str, data: bytes, on_error: Callable[[Unreadable], None] | None = None
    ) -> None:
        self.path = path
        self.data = data
        self._encoding, text = decode(data)
        self.utf8 = data if self._encoding == "utf-8" else text.encode()
        try:
            if on_error:
                self.tree = Reader(self.utf8, lambda error: on_error(_unparsed(error))).module()
            else:
                self.tree = parse(text)
        except SyntaxError as error:
            raise _unparsed(error) from None

    @cached_property
    def text(self) -> str:
        return self.utf8.decode()

    @cached_property
    def newline(self) -> str:
        first = _LINE_END.search(self.text)
        return first[0] if first else "\n"

    @cached_property
    def _starts(self) -> list[int]:
        """The offset of each line, and then that of the end."""
        return [0, *map(re.Match.end, _LINE_END.finditer(self.text)), len(self.text)]

    def span(self, node: ast.AST) -> tuple[int, int]:
        """Where `node` starts and ends, as offsets into `text`."""
        at: Any = node
        return (
            self._offset(at.lineno, at.col_offset),
            self._offset(at.end_lineno, at.end_col_offset),
        )

    def _offset(self, number: int, column: int) -> int:
        # Python 3.11 misplaces some nodes in f-string holes, even in the middle of a character.
        start = self._starts[min(number, len(self._starts)) - 1]
        # `ast` counts columns in UTF-8 bytes, whatever the file's encoding.
        before = self.text[start : start + column].encode()[:column]
        return start + len(before.decode(errors="ignore"))

    def lines_at(self, offsets: Iterable[int]) -> list[int]:
        """The number of the line that holds each of these offsets into `utf8`."""
        return [bisect_right(self._utf8_starts, offset) for offset in offsets]

    def offsets_of_lines(self, first: int, last: int) -> tuple[int, int]:
        """Where they start and end in `utf8`."""
        return self._utf8_starts[first - 1], self._utf8_starts[last]

    @cached_property
    def _utf8_starts(self) -> Sequence[int]:
        return array("I", accumulate(map(len, self.utf8.splitlines(keepends=True)), initial=0))

    def line(self, number: int) -> str:
        """A line, counted from 1, without its line end. Empty if there is none."""
        if not 0 < number < len(self._starts):
            return ""
        return self.text[self._starts[number - 1] : self._starts[number]].rstrip("\r\n")

    @cached_property
    def comments(self) -> list[tuple[int, str]]:
        """Each with the line that it is about: the next one, if it has a line of its own."""
        found = []
        with suppress(SyntaxError, tokenize.TokenError):  # syntax newer than the interpreter
            for token in tokenize.generate_tokens(io.StringIO(self.text, newline=None).readline):
                if token.type == tokenize.COMMENT:
                    alone = not token.line[: token.start[1]].strip()
                    found.append((token.start[0] + alone, token.string))
        return found

    def encode(self, text: str) -> bytes:
        """`text` in this file's encoding, with its BOM."""
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError as error:
            missing = text[error.start]
            raise Unreadable(f"its encoding, {self._encoding}, has no {missing!a}") from None


def _unparsed(error: SyntaxError) -> Unreadable:
    where = f"line {error.lineno}: " if error.lineno else ""
    return Unreadable(f"does not parse: {where}{error.msg}")


def decode(data: bytes) -> tuple[str, str]:
    """The encoding and the text."""
    lines = (line[0] for line in _LINE.finditer(data))
    try:
        encoding, _ = tokenize.detect_encoding(lambda: next(lines, b""))
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise Unreadable(
            f"line {line} is not valid {error.encoding}: "
            "save the file as UTF-8, or name its encoding in a coding line"
        ) from None
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise Unreadable(
            f"cannot be decoded ({error}): save the file as UTF-8, or correct its coding line"
        ) from None
    if not encoding.startswith("utf-8") and text.encode(encoding, "replace") != data:
        raise Unreadable(f"saving it as {encoding} would change other bytes: convert it to UTF-8")
    return encoding, text
