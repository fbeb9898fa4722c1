"""A syntax tree whose functions are parsed only when somebody looks into them.

Whole trees take a kilobyte a line, and tracing reads few of a large project's functions. Where a
function ends is guessed from indentation. Where that could mislead, all is parsed.
"""

import ast
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from codemod.source.syntax import parse

_Def = ast.FunctionDef | ast.AsyncFunctionDef
_HEAD = re.compile(r"\n( *)((?:async )?def \w+)\(")
_MISLEADING = [  # a form feed, a joined line at the margin, triple quotes that open no string
    re.compile(pattern)
    for pattern in (r"\f", r"\\\r?\n\w+\r?\n", r"""#[^\n"']*("{3}|'{3})""", "'\"{3}'", '"\'{3}"')
]
_INSIDE = ("args", "body", "returns")


class _OnDemand:
    """An attribute of a function that has not been read. Once it is, its own value hides this."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, node: Any, owner: object = None) -> Any:
        _fill(node, node.read())
        return vars(node)[self._name]


_UNREAD: dict[type, Any] = {  # under the same names, by which visitors go
    base: type(base.__name__, (base,), {name: _OnDemand(name) for name in _INSIDE})
    for base in (ast.FunctionDef, ast.AsyncFunctionDef)
}


def parse_lazily(text: str, broken: Callable[[SyntaxError], None]) -> ast.Module:
    """`broken` hears of an error inside a function, which then counts as empty."""
    if text.count("\r") != text.count("\r\n") or any(sign.search(text) for sign in _MISLEADING):
        return parse(text)
    outline, spans = _outline(text)
    try:
        module = parse(outline)
    except SyntaxError:
        return parse(text)
    slots = [(block, at) for block, at in _statements(module) if isinstance(block[at], _Def)]
    if not spans.keys() <= {block[at].lineno for block, at in slots}:
        return parse(text)
    for block, at in slots:
        if span := spans.get((stub := block[at]).lineno):
            block[at] = node = _UNREAD[type(stub)].__new__(_UNREAD[type(stub)])
            vars(node).update((k, v) for k, v in vars(stub).items() if k not in _INSIDE)
            node.end_col_offset = len(text[text.rfind("\n", *span) + 1 : span[1]].encode())
            node.read = partial(_function, text, span, stub, broken)
    return module


def complete(module: ast.Module, text: str) -> None:
    """Make a lazy tree equal to the whole one. The nodes that were handed out stay in it."""
    whole = {_position(block[at]): block[at] for block, at in _statements(parse(text))}
    slots = list(_statements(module))
    if {_position(block[at]) for block, at in slots} != whole.keys():
        raise SyntaxError("its functions were misread; name this file alone")
    for block, at in slots:
        node, real = block[at], whole[_position(block[at])]
        node.end_lineno, node.end_col_offset = real.end_lineno, real.end_col_offset
        if "read" in vars(node):
            _fill(node, real)


def _position(node: ast.stmt) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _fill(node: ast.stmt, real: ast.stmt) -> None:
    vars(node).update((name, getattr(real, name)) for name in _INSIDE)
    del vars(node)["read"]
    node.__class__ = type(real)


def _statements(node: ast.AST) -> Iterator[tuple[list[Any], int]]:
    """Where each statement outside a function is."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, [])
        for at, inner in enumerate(block):
            if isinstance(inner, ast.stmt):
                yield block, at
            if not isinstance(inner, _Def) and hasattr(inner, "body"):
                yield from _statements(inner)


def _outline(text: str) -> tuple[str, dict[int, tuple[int, int]]]:
    """The text with its functions emptied, and where each of them was, by its first line."""
    kept: list[str] = []
    spans = {}
    done, at, line = 0, 0, 1
    while head := _HEAD.search(text, at):
        start, at = head.start() + 1, head.end()
        if _in_string(text, done, start):
            continue
        ending = _ending(len(head[1]))
        while (found := ending.search(text, at)) and _in_string(text, start, found.start()):
            at = found.end()
        at = start + len(text[start : found.start() if found else None].rstrip())
        line, length = line + text.count("\n", done, start), text.count("\n", start, at)
        if length:
            spans[line] = start, at
            kept += text[done:start], head[1], head[2], "():", "\n" * length, head[1], " pass"
        else:
            kept.append(text[done:at])
        done, line = at, line + length
    return "".join([*kept, text[done:]]), spans


def _in_string(text: str, start: int, end: int) -> bool:
    return bool(text.count('"""', start, end) % 2 or text.count("'''", start, end) % 2)


@cache
def _ending(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,{indent}}}[^\s#)\]]")


def _function(
    text: str, span: tuple[int, int], stub: _Def, broken: Callable[[SyntaxError], None]
) -> ast.stmt:
    nested = stub.col_offset > 0
    padding = "\n" * (stub.lineno - 1 - nested) + "if 1:\n" * nested
    for source in (padding + text[span[0] : span[1]], text):
        try:
            found = (block[at] for block, at in _statements(parse(source)))
            return next((node for node in found if _position(node) == _position(stub)), stub)
        except SyntaxError as error:
            if source is text:
                broken(error)
    return stub
