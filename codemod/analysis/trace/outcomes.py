"""Which way a test goes, where it hangs on an argument that one call gives as a constant."""

import ast
from functools import lru_cache

from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import Const, Frame
from codemod.source.nodes import descendants


def of(t: Tracing, test: ast.expr, frame: Frame) -> bool | None:
    """None if it can go either way."""
    match test:
        case ast.UnaryOp(op=ast.Not()):
            inner = of(t, test.operand, frame)
            if inner is not None:
                return not inner
        case ast.BoolOp():
            return _of_operands(t, test, frame)
        case ast.Name():
            given = _given(test.id, frame)
            if given:
                return bool(given.value)
        case ast.Call(func=ast.Attribute(attr="startswith" | "endswith")):
            known = t.value(test, frame)
            if isinstance(known, Const):
                return bool(known.value)
        case ast.Compare(left=ast.Name(id=name), ops=[op], comparators=[other]):
            given = _given(name, frame)
            if given:
                return _compared(given.value, op, other)
    return None


def _of_operands(t: Tracing, test: ast.BoolOp, frame: Frame) -> bool | None:
    deciding = isinstance(test.op, ast.Or)  # one such operand is enough
    found = [of(t, operand, frame) for operand in test.values]
    if deciding in found:
        return deciding
    if None in found:
        return None
    return not deciding


def _compared(value: object, op: ast.cmpop, other: ast.expr) -> bool | None:
    match op, other:
        case ast.Is() | ast.Eq() | ast.IsNot() | ast.NotEq(), ast.Constant():
            return (value == other.value) == isinstance(op, ast.Is | ast.Eq)
        case ast.In() | ast.NotIn(), ast.Tuple() | ast.List() | ast.Set():
            listed = [item.value for item in other.elts if isinstance(item, ast.Constant)]
            if len(listed) == len(other.elts):
                return (value in listed) == isinstance(op, ast.In)
    return None


def _given(name: str, frame: Frame) -> ast.Constant | None:
    """The constant that this call passes for a parameter which the function never changes."""
    if not frame.bindings or name not in frame.bindings or name in frame.scope.touches:
        return None
    argument = frame.bindings[name]
    if argument.alternatives or name in _bound_inside(frame.node):
        return None
    match argument.node, argument.frame:
        case ast.Constant() as constant, _:
            return constant
        case ast.Name() as own, Frame() as caller:
            return _given(own.id, caller)  # the caller passes its own parameter on
    return None


@lru_cache(maxsize=1024)
def _bound_inside(function: ast.AST) -> frozenset[str | None]:
    """Also by a comprehension, a `case` or an inner function, of which its scope knows nothing."""
    found: set[str | None] = set()
    for node in descendants(function):
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                found.add(name)
            case ast.MatchAs(name=name) | ast.MatchStar(name=name) | ast.MatchMapping(rest=name):
                found.add(name)
    return frozenset(found)
