"""Spells calls to the generated module for one file."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from codemod.analysis.edits import Helper
from codemod.rewrite.literals import literals
from codemod.rewrite.outline import Outline
from codemod.rewrite.transformers import call_around
from codemod.source.file import Unreadable


class Writer:
    def __init__(self, outline: Outline, names: Mapping[str, str], line_length: int) -> None:
        self.outline, self.line_length = outline, line_length
        self.names = names  # a helper's name -> its name in this file

    def around(self, helpers: Sequence[Helper], at: int, ending: str = "") -> tuple[str, str]:
        """The code before and after a value that starts at `at`. The first helper is innermost."""
        calls = [(self.names[helper.function], self.arguments(helper)) for helper in helpers]
        before, after = call_around(calls)
        if ending:
            inner = len(call_around(calls[:1])[1]) - 1
            after = after[:inner] + ending + after[inner:]
        touches_keyword = self.outline.text[at - 1 : at].isalnum()
        return " " * touches_keyword + before, after

    def arguments(self, helper: Helper) -> list[str]:
        positional = [self.value(argument) for argument in helper.arguments]
        return positional + [f"{name}={self.value(value)}" for name, value in helper.keywords]

    def value(self, value: str | bool | tuple[str, str]) -> str:
        if isinstance(value, bool):
            return repr(value)
        if isinstance(value, tuple):
            return f"({', '.join(self.value(item) for item in value)})"
        quote, other = self._quotes
        if value.count(quote) > value.count(other):
            quote = other
        escaped = (f"\\{c}" if c == quote else self._escape(c) for c in value)
        return quote + "".join(escaped) + quote

    def _escape(self, character: str) -> str:
        try:
            self.outline.source.encode(character)
        except Unreadable:
            return ascii(character)[1:-1]
        return repr(character)[1:-1]

    @cached_property
    def _quotes(self) -> tuple[str, str]:
        """The file's usual quote, then the other. Docstrings say nothing about it."""
        text = self.outline.text
        quotes = [literal.quote for literal in literals(text, 0, len(text))]
        return ("'", '"') if quotes.count("'") > quotes.count('"') else ('"', "'")


def free_name(name: str, text: str) -> str:
    """`name`, or a variation of it that is nowhere in `text`."""
    taken = set(re.findall(rf"\w*{name}\w*", text))
    candidates = [name, f"{name}_", *(f"{name}_{n}" for n in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)
