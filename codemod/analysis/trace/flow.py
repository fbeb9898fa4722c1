"""The value of a variable at a statement, through the assignments, branches and loops before it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from codemod.analysis.syntax import Def, ScopeNode, variable_of
from codemod.analysis.template import Hole, Text, sample
from codemod.analysis.trace import branches, containers, verdicts
from codemod.analysis.trace.changes import Change
from codemod.analysis.trace.containers import MANY
from codemod.analysis.trace.names import label
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NOTHING,
    Class,
    Frame,
    Function,
    Items,
    Spread,
    Table,
    Value,
    each,
    exact,
    ready,
)
from codemod.source.nodes import descendants

Loop = ast.For | ast.AsyncFor | ast.While
Before = Callable[[], Value]
_NOWHERE: set[ast.AST] = set()
_MAX_TURNS = 32  # of a loop that is taken turn by turn


def ends(block: Sequence[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], ast.Return | ast.Raise | ast.Continue)


class Variable:
    """One variable in one frame. `entry` gives its value as the frame starts."""

    def __init__(self, t: Tracing, frame: Frame, name: str, entry: Before) -> None:
        self.t, self.frame, self.name, self.entry = t, frame, name, entry
        self.module = frame.module
        self.touches = frame.scope.touches.get(name, _NOWHERE)
        self.additions = frame.scope.additions.get(name, _NOWHERE)

    def at_end(self) -> Value:
        body = self.frame.node.body
        if not (self.touches and isinstance(body, list)):
            return self.entry()
        return self._after(body, self.entry)

    def before(self, statement: ast.AST) -> Value:
        """All the statements between two changes share one evaluation."""
        if not self.touches:
            return self.entry()
        parent = self.module.parents[statement]
        block = _block_of(statement, parent)
        changes = []
        for earlier in block:
            if earlier is statement:
                break
            if earlier in self.touches:
                changes.append(earlier)
        if not changes:
            first = block[0] if block else statement
            entering = partial(self._entering, parent, block)
            return self.t.once(self.frame, (self.name, first), entering)
        # From the last assignment on, in order, so that a thousand `+=` do not nest.
        start = len(changes) - 1
        while start > 0 and not self._replaces(changes[start]):
            start -= 1
        value: Value = NOTHING
        for change in changes[start:]:
            value = self._just_after(change)
        return value

    def _just_after(self, change: ast.stmt) -> Value:
        compute = partial(self._after, [change], partial(self.before, change))
        return self.t.once(self.frame, (self.name, (change, "after")), compute)

    def _entering(self, parent: ast.AST, block: list[ast.stmt]) -> Value:
        if isinstance(parent, ScopeNode):
            return self.entry()
        bound = self._bound_by(parent)
        if bound is not None:
            return bound
        if isinstance(parent, ast.Try) and block is not parent.body:
            return self._after(parent.body, partial(self.before, parent))
        value = self.before(parent)
        if isinstance(parent, Loop) and parent in self.additions:
            return each(value, self._change(parent).grown_in_loop)
        return value

    def _bound_by(self, node: ast.AST) -> Value | None:
        """What `for x in`, `with ... as x` or `x := ...` assigns, in this statement's header."""
        if isinstance(node, ast.For | ast.AsyncFor) and node.target in self.touches:
            value = self.t.turn_of(node, self.frame, self.name)
            return containers.unpacked(node.target, value, self.name)
        for item in getattr(node, "items", ()):
            if item.optional_vars in self.touches:
                return self.t.value(item.context_expr, self.frame)
        header: ast.AST | None = node
        if hasattr(node, "body") or hasattr(node, "test"):
            header = getattr(node, "test", None)
        if header is not None and header in self.touches:
            for inner in descendants(header):
                if isinstance(inner, ast.NamedExpr) and inner.target.id == self.name:
                    return self.t.value(inner.value, self.frame)
        return None

    def _after(self, block: Sequence[ast.stmt], before: Before) -> Value:
        """The value at the end of `block`. What precedes its last assignment is not evaluated."""
        changes = [statement for statement in block if statement in self.touches]
        for index in reversed(range(len(changes))):
            assigned = self._assigned(changes[index])
            if assigned is not None:
                changes, before = changes[index + 1 :], ready(assigned).get
                break
        for statement in changes:
            before = ready(branches.limited(self._changed(statement, before))).get
        return before()

    def _after_header(self, statement: ast.stmt, before: Before) -> Value:
        return self._bound_by(statement) or before()

    def _replaces(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign):
            return any(variable_of(target) == self.name for target in statement.targets)
        return isinstance(statement, ast.AnnAssign) and statement.value is not None

    def _assigned(self, statement: ast.stmt) -> Value | None:
        """The new value, if `statement` replaces the old one."""
        match statement:
            case ast.Assign(targets=targets, value=source):
                pass
            case ast.AnnAssign(value=ast.expr() as source):
                targets = [statement.target]
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return Function(statement, self.frame)
            case ast.ClassDef():
                return Class(statement, self.frame)
            case ast.Import() | ast.ImportFrom():
                alias = next(alias for alias in statement.names if alias in self.touches)
                return self.t.imported(self.module, statement, alias)
            case _:
                return None
        for target in targets:
            if containers.unpacked(target, NOTHING, self.name) is not None:
                value = containers.unpacked(target, self.t.value(source, self.frame), self.name)
                lines = (statement.lineno, statement.end_lineno or 0)
                value = self._with_inner_changes(value or NOTHING)
                return self.t.hinted(value, self.name, self.module, *lines)
        return None

    def _with_inner_changes(self, value: Value) -> Value:
        """A function inside this one can add to the variable at any time."""
        if not isinstance(value, Items | Text) or not self._is_changed_by_inner_function():
            return value
        hole = Hole(self.name, evidence="is added to by an inner function")
        if isinstance(value, Text):
            return value.then(hole)
        return Items((*value.items, Spread(hole)))

    def _is_changed_by_inner_function(self) -> bool:
        if not isinstance(self.frame.node, Def):
            return False
        for node in self.frame.node.body:
            if isinstance(node, Def):
                inner = self.module.scope(node)
                if self.name in inner.touches and self.name not in inner.bound:
                    return True
        return False

    def _change(self, statement: ast.stmt) -> Change:
        return Change(self.t, self.frame, self.name, statement)

    def _changed(self, statement: ast.stmt, before: Before) -> Value:
        """The value after a statement that does not simply replace it."""
        if self._reads_itself(statement):
            before = partial(self.before, statement)  # the very parts that the read will see
        change = self._change(statement)
        match statement:
            case ast.If() | ast.Try() | ast.Match():
                return self._branches(statement, before)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(statement, before)
            case ast.With() | ast.AsyncWith():
                return self._after(statement.body, partial(self._after_header, statement, before))
            case ast.AugAssign() if variable_of(statement.target) == self.name:
                return change.augmented(before(), statement)
            case ast.AugAssign(target=ast.Subscript() as target, op=ast.Add(), value=more):
                return each(before(), partial(change.item_extended, target=target, more=more))
            case ast.Assign(targets=[ast.Subscript() as target, *_]):
                new = self.t.lazy(statement.value, self.frame)
                return each(before(), partial(change.stored, target=target, new=new))
            case ast.Expr(value=ast.Call() as call):
                return self._after_call(call, change, before)
        return self._after_header(statement, before)

    def _after_call(self, call: ast.Call, change: Change, before: Before) -> Value:
        if isinstance(call.func, ast.Attribute) and variable_of(call.func.value) == self.name:
            return each(before(), partial(change.mutated, method=call.func.attr, call=call))
        mark = self.t.mark_of(call, self.frame)
        if mark:
            return change.marked(before(), call, mark)
        return self._bound_by(change.statement) or change.handed_on(before(), call)

    def _ways_through(self, statement: ast.If | ast.Try | ast.Match) -> list[list[ast.stmt]]:
        """For each way, the statements that run."""
        if isinstance(statement, ast.If):
            truth = self.t.truth(statement.test, self.frame)
            if truth is None:
                return [statement.body, statement.orelse]
            return [statement.body if truth else statement.orelse]
        if isinstance(statement, ast.Match):
            return [case.body for case in statement.cases] + [[]]
        ways = [statement.body + statement.orelse + statement.finalbody]
        for handler in statement.handlers:
            if handler in self.touches:
                ways.append(handler.body + statement.finalbody)
        return ways

    def _reads_itself(self, statement: ast.stmt) -> bool:
        if "." in self.name or not isinstance(statement, ast.If):
            return False
        in_loop = any(isinstance(around, Loop) for around in self.module.ancestors(statement))
        return not in_loop and any(_reuses(node, self.name) for node in statement.body)

    def _branches(self, statement: ast.If | ast.Try | ast.Match, before: Before) -> Value:
        start = _computed_once(partial(self._after_header, statement, before))
        results = []
        for block in self._ways_through(statement):
            if not ends(block):
                results.append(self._after(block, start))
        if len(results) > 1 and self._grows(statement):
            grown = self._change(statement).extension(start(), results, 1)
            if grown is not None:
                return grown
        return branches.joined(results)

    def _grows(self, statement: ast.stmt) -> bool:
        """Does anything in `statement` add to the variable, be it as `x = x + ...`?"""
        if statement in self.additions:
            return True
        for node in self.touches:
            if _reuses(node, self.name) and statement in self.module.ancestors(node):
                return True
        return False

    def _loop(self, statement: Loop, before: Before) -> Value:
        bound = self._bound_by(statement)
        if bound is not None:
            return bound
        old = before()
        source: Value = NOTHING
        inside = self
        if not isinstance(statement, ast.While):
            source = self.t.value(statement.iter, self.frame)
            if isinstance(old, Table) and isinstance(statement.target, ast.Name):
                filled = self._filled_by_name(old, statement, statement.target.id, source)
                if filled is not None:
                    return filled
            frame = self.t.after_loop(statement, self.frame)
            inside = Variable(self.t, frame, self.name, self.entry)
        new = inside._after(statement.body, ready(old).get)
        times = len(containers.plain_items(source) or ()) or MANY
        grown = self._change(statement).extension(old, [new], max(times, 2))
        if grown is not None:
            if isinstance(source, Items) and verdicts.has_no_fixed_order(source):
                return self._in_any_order(old, grown, statement)
            return grown
        rewritten = isinstance(old, Text) and len(sample(old)) >= verdicts.LONG
        if rewritten or isinstance(new, Table):
            return new
        return branches.joined([new, old])

    def _filled_by_name(self, old: Table, loop: Loop, target: str, source: Value) -> Value | None:
        """A dict after a loop over known names or paths, taken turn by turn. Else None.

        for path in folder.glob("*.md"):
            PROMPTS[path.stem] = path.read_text()  # each key keeps its own file
        """
        items = containers.plain_items(source)
        if not items or len(items) > _MAX_TURNS or any(exact(item) is None for item in items):
            return None
        if self.frame.loop:
            return None  # loops inside loops would multiply
        value: Value = old
        for item in items:
            turn = replace(self.frame, loop={target: item})
            inside = Variable(self.t, turn, self.name, self.entry)
            value = inside._after(loop.body, ready(value).get)
        return value

    def _in_any_order(self, old: Value, grown: Value, loop: Loop) -> Value:
        """What a loop over a set has added."""
        if isinstance(grown, Text):
            name = label(getattr(loop, "iter", loop))
            order = replace(verdicts.set_order(name), place=self.module.place(loop))
            return Text((*grown.parts[:-1], order, grown.parts[-1]))
        if isinstance(grown, Items) and isinstance(old, Items) and not old.items:
            return replace(grown, unordered=True)
        return grown


def _block_of(statement: ast.AST, parent: ast.AST) -> list[ast.stmt]:
    """Empty for an `except` clause or a `case`, which stand in no block."""
    for field in ("body", "orelse", "finalbody"):
        block = getattr(parent, field, None)
        if isinstance(block, list) and statement in block:
            return block
    return []


def _computed_once(compute: Before) -> Before:
    held: list[Value] = []

    def get() -> Value:
        if not held:
            held.append(compute())
        return held[0]

    return get


def _reuses(node: ast.AST, name: str) -> bool:
    """`x = x + ...`"""
    if not isinstance(node, ast.Assign) or variable_of(node.targets[0]) != name:
        return False
    return any(variable_of(inner) == name for inner in descendants(node.value))
