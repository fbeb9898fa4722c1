"""Where a file's lines, comments and brackets lie, which its tree does not say."""

import ast
import re
from functools import cached_property

from codemod.rewrite.literals import skeleton
from codemod.rewrite.splice import Span
from codemod.source.file import SourceFile

_LINE_END = re.compile(r"\r\n|\r|\n|\Z")
_INDENT = re.compile(r"[ \t]*")
_SPACE = " \t\f\r\n\\"
_FILE_HEADER = re.compile(r"#!|#.*coding[:=]|# *(type|ruff|flake8|mypy|pyright|pylint):")


class Outline:
    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.text = source.text
        self.span = source.span

    @cached_property
    def code(self) -> str:
        """The text without its strings and comments, at the same offsets."""
        return skeleton(self.text, 0, len(self.text))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        nodes = ast.walk(self.source.tree)
        return {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def unit(self) -> str:
        """One level of indentation."""
        return "\t" if re.search(r"[\r\n]\t", self.code) else " " * 4

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def line_start(self, at: int) -> int:
        after_feed = self.text.rfind("\n", 0, at) + 1
        return max(after_feed, self.text.rfind("\r", after_feed, at) + 1)

    def line_end(self, at: int) -> Span:
        """The span of the line break that ends the line; empty at the end of the file."""
        found = _LINE_END.search(self.text, at)
        assert found
        return found.span()

    def newline(self, at: int) -> str:
        return self.text[slice(*self.line_end(at))] or self.source.newline

    def line_above(self, start: int) -> int:
        """The start of the line above the one that starts at `start`."""
        return self.line_start(start - 1 - self.text.endswith("\r\n", 0, start))

    def indent(self, at: int) -> str:
        found = _INDENT.match(self.text, self.line_start(at))
        assert found
        return found[0]

    def starts_line(self, at: int) -> bool:
        return not self.text[self.line_start(at) : at].strip()

    def ends_line(self, at: int) -> bool:
        """Does nothing but a comment follow?"""
        return not self.code[at : self.line_end(at)[0]].strip()

    def has_comment(self, span: Span) -> bool:
        pairs = zip(self.text[slice(*span)], self.code[slice(*span)], strict=True)
        return ("#", " ") in pairs

    def above(self, statement: ast.stmt) -> int:
        """The start of the statement's first line, counting its decorators and comments."""
        first = [*getattr(statement, "decorator_list", ()), statement][0]
        at = self.line_start(self.span(first)[0])
        while at:
            above = self.line_above(at)
            line = self.text[above:at].strip()
            comment = line and not self.code[above:at].strip()
            if not comment or self.indent(above) != self.indent(at):
                break
            if not self.code[:above].strip() and _FILE_HEADER.match(line):
                break
            at = above
        return at

    def before(self, at: int) -> int:
        """The offset of the last character of code before `at`, or -1."""
        at -= 1
        while at >= 0 and self.code[at] in _SPACE:
            at -= 1
        return at

    def after(self, at: int) -> int:
        """The offset of the first character of code from `at` on."""
        while at < len(self.code) and self.code[at] in _SPACE:
            at += 1
        return at

    def parentheses(self, node: ast.expr) -> list[Span]:
        """The pairs that enclose `node` alone, innermost first. A call's do not count."""
        parent = self.parents[node]
        pairs: list[Span] = []
        start, end = self.span(node)
        while True:
            start, end = self.before(start), self.after(end) + 1
            if self.code[start : start + 1] + self.code[end - 1 : end] != "()":
                return pairs
            if isinstance(parent, ast.Call) and end == self.span(parent)[1]:
                return pairs
            pairs.append((start, end))

    def full_span(self, node: ast.expr) -> Span:
        return [self.span(node), *self.parentheses(node)][-1]

    def needs_brackets(self, span: Span, statement: ast.stmt, around: Span) -> bool:
        """Would a line break in `span` end the statement, were `around` not in brackets?"""
        start = self.span(statement)[0]
        return not _depth(self.code[start : around[0]]) and self.breaks_at_top(span)

    def breaks_at_top(self, span: Span) -> bool:
        """Has `span` a line break outside its own brackets and strings?"""
        lines = re.split(r"(?<![\\\r])\n|(?<!\\)\r", self.code[slice(*span)])
        depth = 0
        return any(not (depth := depth + _depth(line)) for line in lines[:-1])


def _depth(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
