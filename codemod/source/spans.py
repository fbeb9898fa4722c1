"""Which lines a node stands on, told without parsing what is deferred."""

import ast
import sys
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from codemod.source.deferred import Deferred
from codemod.source.nodes import DEFINITIONS, children


def lines_of(node: ast.AST) -> tuple[int, int]:
    """With its decorators. A node that has no position, such as `arguments`, may be anywhere."""
    if isinstance(node, DEFINITIONS):
        if isinstance(node, Deferred):
            return node.definition.first_line, node.definition.last_line
        if node.decorator_list:
            return node.decorator_list[0].lineno, node.end_lineno or 0
    return getattr(node, "lineno", 0), getattr(node, "end_lineno", sys.maxsize)


def children_near(parent: ast.AST, lines: list[int]) -> Sequence[ast.AST]:
    """At least those on these lines. A module or a class can have thousands."""
    if isinstance(parent, ast.Module):
        return statements_on(parent.body, lines)
    if isinstance(parent, ast.ClassDef):
        members = statements_on(parent.body, lines)
        return [*parent.bases, *parent.keywords, *members, *parent.decorator_list]
    return children(parent)


def statements_on(body: list[ast.stmt], lines: list[int]) -> list[ast.stmt]:
    found, index = [], 0
    for line in lines:
        index = bisect_left(body, line, index, key=attrgetter("end_lineno"))
        while index < len(body) and lines_of(body[index])[0] <= line:
            found.append(body[index])
            index += 1
    return found
