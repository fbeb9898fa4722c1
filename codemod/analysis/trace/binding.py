"""Entering one of the project's functions: its arguments in, its result out."""

from __future__ import annotations

import ast
from functools import partial

from codemod.analysis.syntax import Def, dotted
from codemod.analysis.template import Hole, gave_up
from codemod.analysis.trace import containers, verdicts
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NONE,
    NOTHING,
    Arguments,
    Class,
    Frame,
    Function,
    Instance,
    Items,
    Lazy,
    Spread,
    Value,
    one_of,
    ready,
)

MAX_CALL_DEPTH = 12
_MAX_RECURSION = 2  # runs of one function, one inside the other


def defaults(node: Def | ast.Lambda) -> dict[str, ast.expr]:
    spec = node.args
    found = dict(zip(reversed(_positional(node)), reversed(spec.defaults), strict=False))
    for parameter, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True):
        if default:
            found[parameter.arg] = default
    return found


def _positional(node: Def | ast.Lambda) -> list[str]:
    """The parameters that can be given by position."""
    return [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]


def _keyword_only(node: Def | ast.Lambda) -> list[str]:
    return [parameter.arg for parameter in node.args.kwonlyargs]


def fits(node: Def | ast.Lambda, call: ast.Call, has_receiver: bool) -> bool:
    """Could `call` be a call of this function?"""
    positional = _positional(node)
    if has_receiver:
        positional = positional[1:]
    known = {*positional, *_keyword_only(node)}
    given = {keyword.arg for keyword in call.keywords if keyword.arg}
    if given - known and not node.args.kwarg:
        return False
    if len(call.args) > len(positional) and not node.args.vararg:
        return False
    if len(given) < len(call.keywords) or any(isinstance(arg, ast.Starred) for arg in call.args):
        return True  # a `*` or a `**` may give whatever is missing
    return known <= {*positional[: len(call.args)], *given, *defaults(node)}


def received(t: Tracing, call: ast.Call, frame: Frame, variable: str) -> tuple[Frame, str] | None:
    """The function's frame and its name for `variable`, if `call` stays in the project."""
    helper = t.shallow(t.lazy(call.func, frame).get, hop=False)
    if not (isinstance(helper, Function) and isinstance(helper.node, Def)):
        return None
    inside = enter(t, helper, t.arguments(call, frame), frame.depth + 1)
    for name, given in (inside.bindings or {}).items():
        if given.frame is frame and getattr(given.node, "id", None) == variable:
            return inside, name
    return None


def enter(t: Tracing, function: Function, arguments: Arguments, depth: int) -> Frame:
    """A frame in which each parameter is bound to its argument. None of them is evaluated yet."""
    node, closure = function.node, function.closure
    positional = [*function.given.positional, *arguments.positional]
    if function.receiver:
        positional.insert(0, ready(function.receiver))
    keywords = {**function.given.keywords, **arguments.keywords}
    names = _positional(node)
    bindings = dict(zip(names, positional, strict=False))
    written_defaults = defaults(node)

    closure.module.scope(node)
    for name in (*names, *_keyword_only(node)):
        if name in bindings:
            continue
        if name in keywords:
            bindings[name] = keywords.pop(name)
        else:
            bindings[name] = _not_given(t, name, written_defaults.get(name), closure, arguments)
    if node.args.vararg:
        bindings[node.args.vararg.arg] = Lazy(partial(_as_items, positional[len(names) :]))
    if node.args.kwarg:
        others = Arguments((), keywords, arguments.rest)
        bindings[node.args.kwarg.arg] = ready(containers.of_keywords(others))
    inside = (*_came_through(arguments), node)
    return Frame(closure.module, node, closure, bindings, depth=depth, inside=inside)


def _not_given(
    t: Tracing, name: str, default: ast.expr | None, closure: Frame, arguments: Arguments
) -> Lazy:
    """A parameter for which the call shows no argument."""
    if default is None:
        return ready(verdicts.part_of(arguments.rest or Hole(name), name))

    def preset() -> Value:
        return verdicts.at_start(t.value(default, closure))

    if arguments.rest is None:
        return Lazy(preset, default, closure)
    # In `f(**unseen)`, the default is only one of the things that it can be.
    unseen = verdicts.part_of(arguments.rest, name)
    return Lazy(lambda: one_of([preset(), unseen]))


def _as_items(arguments: list[Lazy]) -> Items:
    return Items(tuple(lazy.get() for lazy in arguments))


def _came_through(arguments: Arguments) -> tuple[ast.AST, ...]:
    if arguments.frame and (arguments.positional or arguments.keywords or arguments.rest):
        return arguments.frame.inside
    for lazy in arguments.all():
        if lazy.frame:
            return lazy.frame.inside
    return ()


def result(t: Tracing, function: Function, arguments: Arguments, depth: int) -> Value:
    name = getattr(function.node, "name", "a lambda")
    if depth > MAX_CALL_DEPTH:
        return gave_up(name, "is built too many calls deep")
    if _came_through(arguments).count(function.node) >= _MAX_RECURSION:
        return gave_up(name, "calls itself")
    value = t.descend(name, lambda: _returned(t, _run(t, function, arguments, depth)))
    if not arguments.all() and function.receiver is None and _is_memoised(function.node):
        return verdicts.at_start(value)
    return value


def _is_memoised(function: ast.AST) -> bool:
    """Under `@cache` or `@lru_cache`, a call with no arguments has one result for good."""
    for decorator in getattr(function, "decorator_list", ()):
        if isinstance(decorator, ast.Call):
            decorator = decorator.func
        if dotted(decorator).removeprefix("functools.") in ("cache", "lru_cache"):
            return True
    return False


def _run(t: Tracing, function: Function, arguments: Arguments, depth: int) -> Frame:
    """Calls with the same arguments share a frame, so `get_settings()` is evaluated once."""
    receiver: object = function.receiver
    if isinstance(receiver, Class):
        receiver = receiver.node
    given = _identity(function.given), _identity(arguments)
    made_here = isinstance(receiver, Instance) and receiver.arguments is not None
    if not (made_here or any(given)):
        depth = 1
    key = function.node, function.closure, receiver, given, depth
    return t.shared_frame(key, partial(enter, t, function, arguments, depth))


def _identity(arguments: Arguments) -> tuple[object, ...]:
    found: tuple[object, ...] = (*arguments.positional, *arguments.keywords.items())
    if arguments.rest:
        return (*found, arguments.rest)
    return found


def _returned(t: Tracing, frame: Frame) -> Value:
    node = frame.node
    assert isinstance(node, Def | ast.Lambda)
    if isinstance(node, ast.Lambda):
        return t.value(node.body, frame)
    yielded = _yielded(t, frame, node)
    if yielded.items:
        return yielded
    values = []
    for end in frame.scope.results:
        if end.value and _reachable(t, end, frame):
            values.append(t.hinted(t.value(end.value, frame), node.name, frame.module, end.lineno))
    if not values:
        return NONE
    value = one_of(values)
    if value is NOTHING:
        return Hole(node.name)
    return value


def _yielded(t: Tracing, frame: Frame, function: Def) -> Items:
    items = []
    for end in frame.scope.results:
        if isinstance(end, ast.Yield) and end.value:
            value = containers.without_anchors(t.value(end.value, frame))
            if frame.module.statement(end.value) in function.body:
                items.append(Spread(Items((value,))))
            else:  # in a loop or a branch
                items.append(containers.repeated(value))
    return Items(tuple(items))


def _reachable(t: Tracing, node: ast.AST, frame: Frame) -> bool:
    """False where this call's constant arguments take another branch."""
    for parent in frame.module.ancestors(node):
        block = getattr(parent, "body", None)
        if isinstance(parent, ast.If) and t.truth(parent.test, frame) == (node in parent.orelse):
            return False
        if isinstance(block, list) and node in block:
            for earlier in block[: block.index(node)]:
                leaves = isinstance(earlier, ast.If) and isinstance(earlier.body[-1], ast.Return)
                if leaves and t.truth(earlier.test, frame):
                    return False
        if parent is frame.node:
            break
        node = parent
    return True
