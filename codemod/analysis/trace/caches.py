"""A dict in which a function keeps its own results, each under what it was asked for."""

import ast
from collections.abc import Callable

from codemod.analysis.syntax import Def, variable_of
from codemod.analysis.trace import containers
from codemod.analysis.trace.values import Frame, Table, Value, each
from codemod.source.nodes import descendants


def on_entry(frame: Frame, variable: str, held: Callable[[], Value]) -> Value:
    """What `variable` holds as the function starts, less what it cached for other calls.

    def read(name):
        if name not in SEEN:
            SEEN[name] = open(name).read()
        return SEEN[name]

    What is under `name` is what this call would store, never another caller's file.
    """
    stored = _cached_values(frame, variable)
    if not stored:
        return held()

    def emptied(option: Value) -> Value:
        if isinstance(option, Table):
            return containers.without_stores(option, stored)
        return option

    return each(held(), emptied)


def _cached_values(frame: Frame, variable: str) -> list[ast.expr]:
    """The values that the function stores under a key by which it also looks them up."""
    scope = frame.scope
    if not isinstance(frame.node, Def) or variable in scope.additions:
        return []
    values = []
    for node in scope.touches.get(variable, ()):
        if not isinstance(node, ast.Assign) or _accumulates(node.value, variable):
            continue
        for target in node.targets:
            if _is_keyed(target, variable, frame.node):
                values.append(node.value)
    return values


def _accumulates(value: ast.expr, variable: str) -> bool:
    """`HISTORY[user] = []` is there to be filled, and `NOTES[user] = NOTES[user] + note` grows."""
    if isinstance(value, ast.List | ast.Dict | ast.Constant):
        return True
    return any(variable_of(node) == variable for node in descendants(value))


def _is_keyed(target: ast.expr, variable: str, function: Def) -> bool:
    if not isinstance(target, ast.Subscript) or variable_of(target.value) != variable:
        return False
    if isinstance(target.slice, ast.Constant):
        return False
    for node in descendants(function):
        key = _key_looked_up(node, variable)
        if key and ast.dump(key) == ast.dump(target.slice):
            return True
    return False


def _key_looked_up(node: ast.AST, variable: str) -> ast.expr | None:
    match node:
        case ast.Subscript(value=owner, slice=key, ctx=ast.Load()):
            pass
        case ast.Call(func=ast.Attribute(value=owner, attr="get"), args=[key, *_]):
            pass
        case _:
            return None
    return key if variable_of(owner) == variable else None
