"""Breaks a statement that our calls made too long, as `ruff format` would, and joins it again."""

import ast
import re
import unicodedata
from collections.abc import Iterator

from codemod.rewrite.outline import Outline
from codemod.source.file import SourceFile, Unreadable


def width(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line.expandtabs(4))


def broken(statement: str, indent: str, limit: int) -> list[str] | None:
    """The lines for a one-line statement, if it is too long and they all fit."""
    if width(indent + statement) <= limit:
        return None
    try:
        outline = Outline(SourceFile("", statement.encode()))
    except Unreadable:
        return None
    inner = indent + ("\t" if "\t" in indent else " " * 4)
    for head, body, tail in _layouts(outline):
        lines = [indent + head, *(inner + line for line in body), indent + tail]
        if all(width(line) <= limit for line in lines):
            return lines
    return None


def joined(text: str, indent: str, limit: int) -> str | None:
    """The statement that `broken` turns into `text`, if there is one."""
    lines = re.split(r"\r\n|\r|\n", indent + text)
    if len(lines) < 3:
        return None
    head, *middle, tail = (line.strip() for line in lines)
    body = " ".join(middle)
    for statement in (head[:-1] + body, head + body.removesuffix(",") + tail):
        if broken(statement, indent, limit) == lines:
            return statement
    return None


def _layouts(outline: Outline) -> Iterator[tuple[str, list[str], str]]:
    """(first line, indented lines, last line), in the formatter's order of preference."""
    text, (statement, *others) = outline.text, outline.source.tree.body
    simple = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return | ast.Expr
    if others or not isinstance(statement, simple) or not (value := statement.value):
        return
    if outline.parentheses(value):
        return
    last = value.value if isinstance(value, ast.Await) else value
    operands = _operands(value)
    if len(operands) == 2:
        last = operands[1]
    if items := _items(outline, last):
        start = (
            outline.full_span(items[0])[0]
            if isinstance(items[0], ast.expr)
            else outline.span(items[0])[0]
        )
        if text[start - 1] in "([" and not text[:-1].endswith(","):
            if isinstance(last, ast.Call):
                yield text[:start], [text[start:-1]], text[-1]
            ends = [outline.code.index(",", outline.span(item)[1]) for item in items[:-1]]
            cuts = zip([start, *(end + 2 for end in ends)], [*ends, -1], strict=True)
            if len(items) > 1 or isinstance(last, ast.List):
                yield text[:start], [text[a:b] + "," for a, b in cuts], text[-1]
    if isinstance(statement, ast.Expr):
        return
    start = outline.span(value)[0]
    yield text[:start] + "(", [text[start:]], ")"
    if operands:
        ends = [outline.full_span(operand)[1] for operand in operands]
        cuts = zip([start, *(end + 1 for end in ends[:-1])], ends, strict=True)
        yield text[:start] + "(", [text[a:b] for a, b in cuts], ")"


def _operands(value: ast.expr) -> list[ast.expr]:
    operands: list[ast.expr] = []
    while isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
        operands.insert(0, value.right)
        value = value.left
    return [value, *operands] if operands else []


def _items(outline: Outline, node: ast.expr) -> list[ast.expr | ast.keyword]:
    """What stands in the brackets with which the statement ends."""
    if outline.span(node)[1] != len(outline.text):
        return []
    if isinstance(node, ast.Call):
        return sorted([*node.args, *node.keywords], key=outline.span)
    return [*node.elts] if isinstance(node, ast.List) else []
