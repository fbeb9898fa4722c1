"""A list of parts, or a StringIO, to which something out of sight may add."""

import ast
from collections.abc import Iterator

from codemod.analysis.template import Hole
from codemod.analysis.trace.values import Frame


def additions(holder: ast.expr, frame: Frame) -> Iterator[Hole]:
    """One unknown hole, if the variable was printed to, or its method was taken."""
    parents = frame.module.parents
    for load in frame.scope.loads.get(holder.id, ()) if isinstance(holder, ast.Name) else ():
        use = parents[load]
        around = parents[use]
        if load.lineno < holder.lineno and _may_add(use, around):
            where = frame.module.place(load)
            yield Hole(load.id, evidence="is added to by code that was not followed", place=where)
            return


def _may_add(use: ast.AST, around: ast.AST) -> bool:
    match use:
        case ast.keyword(arg="file") | ast.Attribute(attr="writelines"):
            return True
        case ast.Attribute(attr="append" | "extend" | "write"):
            return isinstance(around, ast.Assign)
    return False
