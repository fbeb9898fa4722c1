"""Whether an expression can be evaluated somewhere else without the program noticing."""

import ast

from codemod.analysis.syntax import MUTATORS, dotted, last_name
from codemod.analysis.trace.values import Function, Outside
from codemod.plain.facts import Facts

_EFFECTS = ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr
_DEFERRED = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_RUNS_ONCE = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.Return
_HAS_NO_EFFECT = ("str", "os.getenv", "getenv", "os.environ.get", "environ.get")
_CHANGES_ITS_OWNER = MUTATORS | {"pop", "popleft", "remove", "clear"}
_MAX_FUNCTIONS = 20  # that are searched for what a call changes


def is_pure(facts: Facts, path: str, node: ast.AST) -> bool:
    """Does it only read values, or set up a library's client?"""
    for inner in ast.walk(node):
        if isinstance(inner, _EFFECTS):
            return False
        if isinstance(inner, ast.Call) and not _is_set_up(facts, path, inner):
            return False
    return True


def _is_set_up(facts: Facts, path: str, call: ast.Call) -> bool:
    if dotted(call.func) in _HAS_NO_EFFECT:
        return True
    if not last_name(call.func)[:1].isupper():
        return False
    return all(isinstance(value, Outside) for value in facts.values(path, call.func))


def can_swap(facts: Facts, path: str, one: ast.AST, other: ast.AST) -> bool:
    """Is it all the same which of the two is evaluated first?

    One must only read, and the other must not change what it reads: `self.model` cannot be swapped
    with `self.build()`, if that assigns `self.model`.
    """
    for reader, actor in ((one, other), (other, one)):
        if is_pure(facts, path, reader):
            changed = _changed_by(facts, path, actor)
            return not any(last_name(node) in changed for node in ast.walk(reader))
    return False


def _changed_by(facts: Facts, path: str, expression: ast.AST) -> set[str]:
    """The variables and attributes that it changes, also by calls within the project."""
    changed = _changed_in(expression)
    pending = [(path, expression)]
    for file, code in pending:
        for node in ast.walk(code):
            if not isinstance(node, ast.Call):
                continue
            for value in facts.values(file, node.func):
                if not isinstance(value, Function) or len(pending) > _MAX_FUNCTIONS:
                    continue
                callee = value.closure.module.path, value.node
                if callee not in pending:
                    pending.append(callee)
                    changed |= _changed_in(value.node)
    return changed - {""}


def _changed_in(code: ast.AST) -> set[str]:
    changed: set[str] = set()
    for node in ast.walk(code):
        match node:
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                changed.update(names)
            case ast.NamedExpr(target=target):
                changed.add(target.id)
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                changed.add(node.attr)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                changed.add(last_name(node.value))
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _CHANGES_ITS_OWNER:
                changed.add(last_name(owner))
    return changed


def can_go_above(facts: Facts, path: str, node: ast.expr) -> bool:
    """Can `node` be evaluated on a line above its statement?

    It must be evaluated exactly once whenever the statement is, and what comes before it must not
    mind coming after.
    """
    outline = facts.outline(path)
    statement = outline.statement(node)
    if not outline.has_own_line(statement) or isinstance(facts.scope(path, node), ast.ClassDef):
        return False
    if not isinstance(statement, _RUNS_ONCE | ast.With | ast.AsyncWith | ast.For | ast.AsyncFor):
        return False
    start = outline.span(node)[0]
    earlier: list[ast.AST] = []
    inner: ast.AST = node
    while inner is not statement:
        outer = outline.parents[inner]
        if isinstance(outer, _DEFERRED | ast.IfExp | ast.BoolOp):
            return False
        for sibling in ast.iter_child_nodes(outer):
            if isinstance(sibling, ast.withitem):
                if sibling is inner:
                    break
                return False  # it is entered first
            if hasattr(sibling, "lineno") and outline.span(sibling)[1] <= start:
                earlier.append(sibling)
        inner = outer
    for each in earlier:
        # Code that is not in sight can change anything but a variable.
        if not (isinstance(node, ast.Name) or is_pure(facts, path, each)):
            return False
        if not can_swap(facts, path, each, node):
            return False
    return True


def can_assign_inside(facts: Facts, path: str, node: ast.expr) -> bool:
    """May `(name := node)` stand in its place?"""
    if isinstance(facts.scope(path, node), ast.ClassDef):
        return False
    outline = facts.outline(path)
    around: ast.AST = node
    while not isinstance(around, ast.stmt):
        around = outline.parents[around]
        if isinstance(around, ast.comprehension):
            return False
    return True
