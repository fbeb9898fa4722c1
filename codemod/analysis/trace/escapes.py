"""A list of parts, or a StringIO, to which something out of sight may add."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from codemod.analysis.syntax import last_name
from codemod.analysis.template import Hole
from codemod.analysis.trace import binding
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import Frame

_ONLY_READ = frozenset({"print", "pprint", "debug", "info", "warning", "error"})
_Seen = set[tuple[ast.AST, str]]  # functions and their parameters


def additions(t: Tracing, holder: ast.expr, frame: Frame) -> Iterator[Hole]:
    """One unknown hole, if the variable went where tracing does not, before it is read here."""
    if not isinstance(holder, ast.Name):
        return
    for load in frame.scope.loads.get(holder.id, ()):
        if load.lineno < holder.lineno and _may_add(t, load, frame, set()):
            where = frame.module.place(load)
            yield Hole(load.id, evidence="is added to by code that was not followed", place=where)
            return


def _may_add(t: Tracing, load: ast.Name, frame: Frame, seen: _Seen) -> bool:
    use = frame.module.parents[load]
    match use:
        case ast.keyword(arg="file") | ast.Attribute(attr="writelines"):
            return True
        case ast.Attribute(attr="append" | "extend" | "write"):
            return isinstance(frame.module.parents[use], ast.Assign)
    call, statement = frame.module.receiver(load), frame.module.statement(load)
    if not (isinstance(call, ast.Call) and isinstance(statement, ast.Expr)):
        return False
    if call not in (statement.value, getattr(statement.value, "value", None)):  # or awaited
        return False
    received = binding.received(t, call, frame, load.id)
    if not received:
        return last_name(call.func) not in _ONLY_READ
    inside, name = received
    followed = statement in frame.scope.touches.get(load.id, ())
    if name in inside.scope.touches and not followed:
        return True
    if (inside.node, name) in seen:
        return False
    seen.add((inside.node, name))
    if inside.depth > binding.MAX_CALL_DEPTH:
        return True
    return any(_may_add(t, use, inside, seen) for use in inside.scope.loads.get(name, ()))
