"""A syntax tree whose functions and classes are parsed when they are first looked into.

Tracing opens most files of a project for one or two of their functions. Reading any field gives
what `ast.parse` would have, so only a search that wants to spare the parsing has to know.
"""

import ast
from collections.abc import Callable
from functools import cached_property
from typing import Any

from codemod.source.definitions import Definition, can_be_split, definitions, members
from codemod.source.nodes import DEFINITIONS, descendants
from codemod.source.search import code_of
from codemod.source.syntax import parse

_MIN_LINES = 200  # a shorter file is parsed at once
_KNOWN = ("name", "lineno", "end_lineno", "col_offset")  # before a definition is parsed


class Deferred(ast.stmt):
    """A `def` or a `class` that is not parsed yet. Once it is, it is an ordinary node."""

    reader: "Reader"
    definition: Definition

    @property
    def source(self) -> bytes:
        return self.reader.source[self.definition.start : self.definition.end]

    @cached_property
    def code(self) -> bytes:
        """A name that is not in this is in none of its nodes."""
        return code_of(self.source)


class _Field:
    """Stands in for a field, and parses the definition when that is read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, node: Deferred | None, owner: type) -> Any:
        if node is None:
            return self
        node.reader.complete(node)
        return getattr(node, self._name)


def _deferred(kind: type[ast.stmt]) -> type[Deferred]:
    unknown = [name for name in (*kind._fields, *kind._attributes) if name not in _KNOWN]
    return type(kind.__name__, (kind, Deferred), {name: _Field(name) for name in unknown})


_KINDS = {
    b"def": _deferred(ast.FunctionDef),
    b"async": _deferred(ast.AsyncFunctionDef),
    b"class": _deferred(ast.ClassDef),
}
_STAND_INS = {
    b"def": "def {}(*given, **named): return unknown(given, named)",
    b"async": "async def {}(*given, **named): return unknown(given, named)",
    b"class": "class {}(unknown): pass",
}


class Reader:
    """Parses one file, part by part. `on_error` is told of a fault that shows only later."""

    def __init__(self, source: bytes, on_error: Callable[[SyntaxError], None]) -> None:
        self.source, self._on_error = source, on_error  # in UTF-8

    def module(self) -> ast.Module:
        """Raises SyntaxError."""
        source = self.source
        if source.count(b"\n") < _MIN_LINES or not can_be_split(source):
            return parse(source.decode())
        inner = list(definitions(source))
        try:
            module = parse(self._without(inner, 0, len(source)))
            self._defer(inner, module.body)
        except SyntaxError:
            return parse(source.decode())
        return module

    def complete(self, node: Deferred) -> None:
        try:
            parsed = self._alone(node.definition)
        except SyntaxError:
            parsed = self._from_whole_file(node.definition)
        node.__dict__ = parsed.__dict__
        node.__class__ = type(parsed)  # type: ignore[assignment]

    def _alone(self, definition: Definition) -> ast.stmt:
        if definition.keyword != b"class":
            return _statement(self._without([], definition.start, definition.end), definition)
        inner = list(members(self.source, definition))
        last_line = self.source[self.source.rfind(b"\n", 0, definition.end) + 1 : definition.end]
        if b"#" in last_line:  # then only parsing tells in which column the class ends
            inner = [each for each in inner if each.end < definition.end]
        node = _statement(self._without(inner, definition.start, definition.end), definition)
        self._defer(inner, getattr(node, "body", []))
        if inner and inner[-1].end == definition.end:
            node.end_lineno, node.end_col_offset = definition.last_line, len(last_line.rstrip())
        return node

    def _without(self, inner: list[Definition], start: int, end: int) -> str:
        """The text between two offsets, with `pass` and empty lines for each definition."""
        pieces: list[bytes] = []
        for each in inner:
            filler = b"\n" * (each.last_line - each.first_line)
            pieces += self.source[start : each.start], each.indent, b"pass", filler
            start = each.end
        pieces.append(self.source[start:end])
        return b"".join(pieces).decode()

    def _defer(self, inner: list[Definition], body: list[ast.stmt]) -> None:
        """Put the definitions where the parser has found the `pass` that stood for each."""
        waiting = {each.first_line: each for each in inner}
        for index, statement in enumerate(body):
            if type(statement) is ast.Pass and statement.lineno in waiting:
                body[index] = self._node(waiting.pop(statement.lineno))
        if waiting:
            raise SyntaxError("what looked like a definition is part of something else")

    def _node(self, definition: Definition) -> Deferred:
        kind = _KINDS[definition.keyword]
        node = kind.__new__(kind)
        vars(node).update(
            name=definition.name,
            lineno=definition.line,
            end_lineno=definition.last_line,
            col_offset=len(definition.indent),
            reader=self,
            definition=definition,
        )
        if definition.first_line == definition.line:
            vars(node)["decorator_list"] = []
        return node

    def _from_whole_file(self, definition: Definition) -> ast.stmt:
        """Where the file has a fault, this is a stand-in that gives an unknown value."""
        if definition.line in self._all_definitions:
            return self._all_definitions[definition.line]
        text = definition.indent.decode() + _STAND_INS[definition.keyword].format(definition.name)
        return _statement(text, definition)

    @cached_property
    def _all_definitions(self) -> dict[int, ast.stmt]:
        """By their lines, from the file parsed at once. None of them, if it has a fault."""
        try:
            nodes = descendants(parse(self.source.decode()))
        except SyntaxError as error:
            self._on_error(error)
            return {}
        return {node.lineno: node for node in nodes if isinstance(node, DEFINITIONS)}


def complete(node: ast.Module | ast.ClassDef) -> None:
    """Parse all that is still deferred."""
    for statement in node.body:
        if isinstance(statement, Deferred):
            statement.reader.complete(statement)
        if isinstance(statement, ast.ClassDef):
            complete(statement)


def _statement(text: str, definition: Definition) -> ast.stmt:
    """The one statement in `text`, at the definition's line and indent."""
    if not definition.indent:
        body = parse(text, definition.first_line).body
    else:
        around = parse(f"if True:\n{text}", definition.first_line - 1).body
        body = around[0].body if len(around) == 1 and isinstance(around[0], ast.If) else []
    if len(body) != 1:
        raise SyntaxError("what looked like one definition is more")
    return body[0]
