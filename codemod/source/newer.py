"""Parses syntax that is newer than the interpreter, up to Python 3.14.

`ast` parses a masked copy, and what was hidden is put back as nodes that 3.11 has:
`type X = Y` is an assignment, a t-string is a call to an unknown function, and type
parameters are left out.
"""

import ast
import bisect
import itertools
import re
from collections.abc import Iterable
from typing import TypeVar

from codemod.source.literals import Hole, Literal, Part, Text, error_at
from codemod.source.masking import mask

_N = TypeVar("_N", bound=ast.expr)


def parse_newer(text: str) -> ast.Module:
    return _Parser(re.sub(r"\r\n?", "\n", text).encode()).module()


class _Parser:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.starts = [0, *(end.end() for end in re.finditer(b"\n", source))]
        self.masked = mask(source)

    def module(self) -> ast.Module:
        module = ast.parse(b"".join(self.masked.pieces).decode())
        for node in list(ast.walk(module)):
            for name, value in ast.iter_fields(node):
                if isinstance(value, list):
                    value[:] = map(self._unmasked, value)
                else:
                    setattr(node, name, self._unmasked(value))
        return module

    def _unmasked(self, node: object) -> object:
        if not isinstance(node, ast.Constant | ast.Tuple | ast.Attribute):
            return node
        start = self.starts[node.lineno - 1] + node.col_offset
        if isinstance(node, ast.Attribute) and start in self.masked.aliases:
            return self._placed(ast.Name(node.attr, node.ctx), *self.masked.aliases[start])
        if isinstance(node, ast.Tuple) and start in self.masked.exceptions:
            return self._expression(start, self.masked.exceptions[start])
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            end = self.starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
            literals = self.masked.literals
            first, last = (bisect.bisect_left(literals, at, key=_start) for at in (start, end))
            if any(literal.parts is not None for literal in literals[first:last]):
                return self._string(literals[first:last], start, end)
        return node

    def _string(self, literals: list[Literal], start: int, end: int) -> ast.expr:
        joined = self._joined(itertools.chain(*map(self._parts, literals)), start, end)
        templates = {b"t" in literal.prefix for literal in literals}
        if len(templates) > 1:
            raise error_at(self.source, start, "cannot mix t-strings with other strings")
        if True not in templates:
            return joined
        unknown = self._placed(ast.Name("<t-string>", ast.Load()), start, start)
        return self._placed(ast.Call(unknown, [joined], []), start, end)

    def _parts(self, literal: Literal) -> tuple[Part, ...]:
        if literal.parts is not None:
            return literal.parts
        value = ast.literal_eval(self.source[literal.start : literal.end].decode())
        return (Text(literal.start, literal.end, value),)

    def _joined(self, parts: Iterable[Part], start: int, end: int) -> ast.JoinedStr:
        values: list[ast.expr] = []
        for _, group in itertools.groupby(parts, type):
            run = list(group)
            values += [self._hole(part) for part in run if isinstance(part, Hole)]
            if text := "".join(part.value for part in run if isinstance(part, Text)):
                values.append(self._placed(ast.Constant(text), run[0].start, run[-1].end))
        return self._placed(ast.JoinedStr(values), start, end)

    def _hole(self, hole: Hole) -> ast.FormattedValue:
        value = self._expression(hole.start + 1, hole.code_end)
        spec = None if hole.spec is None else self._joined(hole.spec, hole.code_end, hole.end - 1)
        return self._placed(ast.FormattedValue(value, hole.conversion, spec), hole.start, hole.end)

    def _expression(self, start: int, end: int) -> ast.expr:
        line, column = self._position(start)
        try:
            [statement] = _Parser(b"(%s)" % self.source[start:end]).module().body
        except SyntaxError as error:
            error.lineno = (error.lineno or 1) + line - 1
            raise
        [value] = (node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.expr))
        has_our_brackets = (value.lineno, value.col_offset) == (1, 0)
        for at in map(vars, ast.walk(value)):
            for edge in ("", "end_") if "lineno" in at else ():
                if at[f"{edge}lineno"] == 1:
                    at[f"{edge}col_offset"] += column - 1
                at[f"{edge}lineno"] += line - 1
        return self._placed(value, start, end) if has_our_brackets else value

    def _placed(self, node: _N, start: int, end: int) -> _N:
        node.lineno, node.col_offset = self._position(start)
        node.end_lineno, node.end_col_offset = self._position(end)
        return node

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self.starts, offset)
        return line, offset - self.starts[line - 1]


def _start(literal: Literal) -> int:
    return literal.start
