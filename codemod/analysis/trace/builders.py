"""An object that collects a prompt's parts, one call at a time, and then gives the text.

    builder = PromptBuilder()
    builder.add(RULES).add(question)
    builder.build()

Of other objects only the sum of all that their methods may do is known. Here the calls are replayed
in their order, as long as each use of the object is in sight.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from codemod.analysis.syntax import Def, last_name, variable_of
from codemod.analysis.trace import binding, branches, containers
from codemod.analysis.trace.changes import Change
from codemod.analysis.trace.classes import body
from codemod.analysis.trace.flow import Variable, ends
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Class,
    Frame,
    Function,
    Instance,
    Items,
    Value,
    each,
    ready,
)


class _OutOfSight(Exception):
    """Something may change the object that the replay cannot follow."""


def as_filled(t: Tracing, owner: Value, method: str, node: ast.expr, frame: Frame) -> Value:
    """`owner`, which `node` stands for, with the parts that it holds when `method` reads them."""
    if not isinstance(owner, Instance):
        return owner
    held = {}
    for attribute in _collections_read_by(owner.cls.node, method):
        replay = _Replay(t, owner, attribute)
        if replay.may_change(method, set()):
            return owner
        try:
            held[attribute] = replay.of(node, frame)
        except _OutOfSight:
            return owner
    if not held:
        return owner
    return replace(owner, held=held)


@lru_cache(maxsize=1024)
def _methods(cls: ast.ClassDef) -> dict[str, Def]:
    return {node.name: node for node in cls.body if isinstance(node, Def)}


@lru_cache(maxsize=4096)
def _collections_read_by(cls: ast.ClassDef, method: str) -> tuple[str, ...]:
    """The attributes that start as a list, a dict or "", and of which the method makes text."""
    methods = _methods(cls)
    if "__init__" not in methods or method not in methods:
        return ()
    collections = []
    for statement in methods["__init__"].body:
        match statement:
            case ast.Assign([target], start) | ast.AnnAssign(target, _, start):
                if isinstance(target, ast.Attribute) and _makes_text(start, methods[method]):
                    collections.append(target.attr)
    if not collections:
        return ()
    read = {variable_of(node) for node in ast.walk(methods[method])}
    return tuple(name for name in collections if f"self.{name}" in read)


def _makes_text(start: ast.expr | None, reader: Def) -> bool:
    """A list of messages is traced message by message, so its builder needs no replay."""
    match start:
        case ast.Constant(value=""):
            return True
        case ast.List() | ast.Dict(keys=[]):
            return any(last_name(node) == "join" for node in ast.walk(reader))
    return False


@dataclass(frozen=True)
class _Replay:
    """What one attribute of one object holds."""

    t: Tracing
    instance: Instance
    attribute: str

    def of(self, node: ast.expr, frame: Frame) -> Value:
        """Once the expression `node`, which gives the object, has been evaluated."""
        match node:
            case ast.Await(value=inner):
                return self.of(inner, frame)
            case ast.Name():
                return self._of_variable(node, frame)
            case ast.Call(func=ast.Attribute(value=inner, attr=name)):
                if self._gives_itself(name):
                    return self._after_call(self.of(inner, frame), node, frame)
        if not isinstance(node, ast.Call):
            raise _OutOfSight
        callee, arguments = self.t.value(node.func, frame), self.t.arguments(node, frame)
        if isinstance(callee, Class) and callee.node is self.instance.cls.node:
            return self._after_method(NOTHING, "__init__", arguments, frame.depth)
        if not isinstance(callee, Function):
            raise _OutOfSight
        inside = self._enter(callee, arguments, frame.depth)
        match inside.scope.results:
            case [ast.Return(value=ast.expr() as result)]:
                return self.of(result, inside)
        raise _OutOfSight

    def may_change(self, name: str, seen: set[str]) -> bool:
        """Can the method change the attribute, be it by way of another method?"""
        method = _methods(self.instance.cls.node).get(name)
        if method is None or name in seen:
            return False
        seen.add(name)
        frame = self.t.frame(self.instance.cls.closure.module, method)
        if f"self.{self.attribute}" in frame.scope.touches:
            return True
        return any(self.may_change(other, seen) for other in _own_calls(frame).values())

    def _gives_itself(self, name: str) -> bool:
        method = _methods(self.instance.cls.node).get(name)
        if method is None:
            return False
        results = body(self.t, self.instance.cls).module.scope(method).results
        for result in results:
            if variable_of(_chain(result.value)[0] or result) != "self":
                return False
        return bool(results)

    def _of_variable(self, use: ast.Name, frame: Frame) -> Value:
        if not isinstance(frame.node, Def):
            raise _OutOfSight  # any function can add to a global
        for node in frame.module.named(use.id):
            scope = frame.module.scope_around(node)
            if isinstance(scope, Def) and frame.node in frame.module.ancestors(scope):
                raise _OutOfSight  # and so can an inner function
        assignment = _only_assignment(use.id, frame)
        block = getattr(frame.module.parents[assignment], "body", [])
        around = set(frame.module.ancestors(use))
        if assignment.value is None or assignment not in block or around.isdisjoint(block):
            raise _OutOfSight
        rest = block[block.index(assignment) + 1 :]
        return self._after_block(self.of(assignment.value, frame), rest, use.id, frame, around)

    def _after_block(
        self, old: Value, block: Sequence[ast.stmt], name: str, frame: Frame, until: set[ast.AST]
    ) -> Value:
        """After the calls on the variable `name`, up to the statements in `until`."""
        for statement in block:
            if statement in until:
                return self._inside(old, statement, name, frame, until)
            if self._uses(statement, name, frame):
                old = self._after_statement(old, statement, name, frame, until)
        return old

    def _inside(
        self, old: Value, statement: ast.stmt, name: str, frame: Frame, until: set[ast.AST]
    ) -> Value:
        """Where the text is asked for, in or below `statement`."""
        is_loop = isinstance(statement, ast.For | ast.AsyncFor | ast.While)
        if is_loop and len(self._uses(statement, name, frame)) > 1:
            raise _OutOfSight  # the parts of earlier turns are still there
        if isinstance(statement, ast.Try) and until.isdisjoint(statement.body):
            raise _OutOfSight
        for field in ("body", "orelse"):
            block = getattr(statement, field, [])
            if not until.isdisjoint(block):
                return self._after_block(old, block, name, frame, until)
        return old

    def _after_statement(
        self, old: Value, statement: ast.stmt, name: str, frame: Frame, until: set[ast.AST]
    ) -> Value:
        after = partial(self._after_block, old, name=name, frame=frame, until=until)
        change = Change(self.t, frame, name, statement)
        match statement:
            case ast.Expr(value=value) | ast.Return(value=value):
                return self._after_chain(old, value, frame, self._uses(statement, name, frame))
            case ast.If(body=first, orelse=second):
                # A branch that leaves never gets to the text. One that leaves a method does.
                ways = [way for way in (first, second) if not (until and ends(way))]
                outcomes, times = [after(way) for way in ways], 1
            case ast.For(body=turn) | ast.AsyncFor(body=turn):
                inside = self.t.after_loop(statement, frame)
                outcomes, times = [after(turn, frame=inside)], containers.MANY
            case _:
                raise _OutOfSight
        grown = change.extension(old, outcomes, times)
        return _unmarkable(grown or branches.joined(outcomes))

    def _after_chain(
        self, old: Value, chain: ast.expr | None, frame: Frame, uses: list[ast.Name]
    ) -> Value:
        root, calls = _chain(chain)
        if uses != [root]:
            raise _OutOfSight  # it is handed to other code
        for call in calls:
            old = self._after_call(old, call, frame)
        return old

    def _after_call(self, old: Value, call: ast.Call, frame: Frame) -> Value:
        assert isinstance(call.func, ast.Attribute)
        return self._after_method(old, call.func.attr, self.t.arguments(call, frame), frame.depth)

    def _after_method(self, old: Value, name: str, arguments: Arguments, depth: int) -> Value:
        method = self.t.member(self.instance, name)
        if not isinstance(method, Function) or not isinstance(method.node, Def):
            raise _OutOfSight
        inside, variable = self._enter(method, arguments, depth), f"self.{self.attribute}"
        delegates = bool(self._uses(method.node, "self", inside))
        if variable not in inside.scope.touches:
            return self._after_block(old, method.node.body, "self", inside, set())
        if delegates:
            raise _OutOfSight
        return _unmarkable(Variable(self.t, inside, variable, ready(old).get).at_end())

    def _uses(self, statement: ast.stmt, name: str, frame: Frame) -> list[ast.Name]:
        """The reads of a variable in it. Of `self`, those that call a method which adds parts."""
        reads = frame.scope.loads.get(name, [])
        if name == "self":
            calls = _own_calls(frame)
            reads = [read for read in calls if self.may_change(calls[read], set())]
        return [read for read in reads if statement in frame.module.ancestors(read)]

    def _enter(self, function: Function, arguments: Arguments, depth: int) -> Frame:
        if depth >= binding.MAX_CALL_DEPTH:
            raise _OutOfSight
        return binding.enter(self.t, function, arguments, depth + 1)


def _only_assignment(name: str, frame: Frame) -> ast.Assign | ast.AnnAssign:
    found = []
    for node in frame.scope.touches.get(name, ()):
        if isinstance(node, ast.Name):
            found.append(frame.module.parents[node])
    if len(found) != 1 or not isinstance(found[0], ast.Assign | ast.AnnAssign):
        raise _OutOfSight
    return found[0]


def _own_calls(frame: Frame) -> dict[ast.Name, str]:
    """For each `self.method` in a method: its `self`, and the name."""
    found = {}
    for read in frame.scope.loads.get("self", ()):
        use = frame.module.parents[read]
        if isinstance(use, ast.Attribute):
            found[read] = use.attr
    return found


def _chain(node: ast.expr | None) -> tuple[ast.expr | None, list[ast.Call]]:
    """For `builder.add(a).add(b)`: `builder`, and the two calls in their order."""
    calls: list[ast.Call] = []
    if isinstance(node, ast.Await):
        node = node.value
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        calls.insert(0, node)
        node = node.func.value
    return node, calls


def _unmarkable(value: Value) -> Value:
    """The class builds other prompts too, so no mark for this one goes inside it."""

    def bare(option: Value) -> Value:
        if isinstance(option, Items):
            return containers.filtered(option)
        return containers.without_anchors(option)

    return each(value, bare)
