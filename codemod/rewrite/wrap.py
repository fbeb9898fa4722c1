"""Puts calls around a value, around a list's first items, or on a line of their own.

An edit may have several forms, the best first. The first that `revert` can undo is taken.
"""

import ast
from collections.abc import Iterator, Sequence

from codemod.analysis.edits import GroupItems, Helper, MarkBefore
from codemod.rewrite.long_lines import width
from codemod.rewrite.outline import Outline
from codemod.rewrite.precedence import needs_parentheses
from codemod.rewrite.splice import Refused, Span, Splice, surround
from codemod.rewrite.spread import should_spread, spread
from codemod.rewrite.unwrap import KEEP_ALL, KEEP_LINES
from codemod.rewrite.writer import Writer

Forms = Iterator[list[Splice]]


def wrap(
    writer: Writer, value: ast.expr, helpers: Sequence[Helper], depth: int = 0, alone: bool = False
) -> Forms:
    """`alone` says that no other edit lies in the value, so that its lines can be indented."""
    outline = writer.outline
    span, parent = outline.span(value), outline.parents[value]
    _refuse_inside_f_string(writer, value, helpers)
    if not depth and (pair := next(iter(outline.parentheses(value)), None)):
        on_own_lines = outline.starts_line(span[0])
        if on_own_lines or needs_parentheses(value, value, parent):
            yield reuse_parentheses(writer, span, pair, helpers)
    function, arguments = writer.names[helpers[0].function], writer.arguments(helpers[0])
    can_spread = alone and len(helpers) == 1 and not outline.text[span[0] - 1 : span[0]].isalnum()
    if can_spread and should_spread(outline, value, bool(arguments)):
        yield from spread(outline, value, function, arguments, depth)
    for ending in ("", KEEP_ALL):
        yield surround(span, *writer.around(helpers, span[0], ending), depth)
    if can_spread and _ends_an_inner_line(writer, value):
        yield from spread(outline, value, function, arguments, depth)


def _ends_an_inner_line(writer: Writer, value: ast.expr) -> bool:
    """Then a formatter breaks the line at our call. `long_lines` has one-line statements."""
    outline = writer.outline
    statement, end = outline.statement(value), outline.span(value)[1]
    if value.lineno != value.end_lineno or statement.lineno == statement.end_lineno:
        return False
    rest = outline.text[end : outline.line_end(end)[0]]
    if rest == "(":  # a callee reads better on one line, unless the file keeps to the limit
        return all(width(line) <= writer.line_length for line in _code_lines(outline))
    return rest in ("", ",")


def _code_lines(outline: Outline) -> list[str]:
    return [line.rstrip() for line in outline.code.splitlines() if '"' not in line]


def reuse_parentheses(
    writer: Writer, value: Span, pair: Span, helpers: Sequence[Helper]
) -> list[Splice]:
    """Makes a call of the parentheses around a value, so that its lines stay as they are."""
    outline, (innermost, *others) = writer.outline, helpers
    before, after = writer.around(others, pair[0])
    splices = surround(pair, before + writer.names[innermost.function], after)
    arguments = writer.arguments(innermost)
    if arguments and outline.starts_line(pair[1] - 1):
        indent, newline = outline.indent(value[0]), outline.newline(value[0])
        last_line = outline.line_start(pair[1] - 1)
        lines = "".join(f"{indent}{argument},{newline}" for argument in arguments)
        return [*splices, *surround(value, "", ","), Splice(last_line, last_line, (), lines)]
    return splices + surround(value, "", "".join(f", {argument}" for argument in arguments))


def group_items(writer: Writer, edit: GroupItems, helpers: Sequence[Helper]) -> Forms:
    outline, items = writer.outline, edit.items.elts[: edit.count]
    if len(items) == 1 and not isinstance(items[0], ast.Starred):
        yield from wrap(writer, items[0], helpers, depth=-1)
        return
    _refuse_inside_f_string(writer, edit.items, [Helper("join", (edit.separator,))])
    span = outline.full_span(items[0])[0], outline.full_span(items[-1])[1]
    join = f"{writer.value(edit.separator)}.join(["
    for ending in ("", KEEP_LINES):
        before, after = writer.around(helpers, span[0], ending)
        yield surround(span, before + join, "])" + after, depth=-1)


def mark_before(writer: Writer, edit: MarkBefore, helpers: Sequence[Helper]) -> Forms:
    outline = writer.outline
    start = outline.span(edit.statement)[0]
    line = outline.line_start(start)
    continued = outline.code[:line].rstrip("\r\n").endswith("\\")
    if continued or not outline.starts_line(start) or outline.text.startswith("elif", start):
        raise Refused("no line can go before this statement; put it on a line of its own")
    value = edit.variable
    if edit.separator is not None:
        value = f"{writer.value(edit.separator)}.join({value})"
    at = outline.above(edit.statement)
    calls = (value.join(writer.around([helper], at)) for helper in helpers)
    lines = (f"{outline.text[line:start]}{call}{outline.newline(start)}" for call in calls)
    yield [Splice(at, at, (0, 1), "".join(lines))]


def _refuse_inside_f_string(writer: Writer, node: ast.AST, helpers: Sequence[Helper]) -> None:
    """Before Python 3.12 a hole can hold no backslash, nor the quotes around it."""
    outline = writer.outline
    values = [value for h in helpers for value in (*h.arguments, *dict(h.keywords).values())]
    if all(isinstance(value, bool) for value in values):
        return
    while not isinstance(node, ast.stmt):
        node = outline.parents[node]
        if isinstance(node, ast.JoinedStr):
            raise Refused("its marker cannot be written inside an f-string; use a variable")
