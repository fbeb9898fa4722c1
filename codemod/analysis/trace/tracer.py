"""Evaluates expressions on demand, within a budget."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeVar

from codemod.analysis.edits import Helper, Wrap
from codemod.analysis.modules import Module
from codemod.analysis.project import Project
from codemod.analysis.syntax import ForLoop, ScopeNode
from codemod.analysis.template import Anchor, Either, Hole, Literal, Text
from codemod.analysis.trace import (
    calls,
    containers,
    displays,
    helpers,
    lookup,
    objects,
    outcomes,
    outsiders,
    strings,
    verdicts,
)
from codemod.analysis.trace.branches import limited
from codemod.analysis.trace.callers import Callers
from codemod.analysis.trace.memo import CALL, HOP, MAX_HOPS, Memo, Step
from codemod.analysis.trace.names import is_data, label, segments
from codemod.analysis.trace.sides import is_side_value
from codemod.analysis.trace.values import (
    NONE,
    NOTHING,
    Arguments,
    Const,
    Frame,
    Function,
    Instance,
    Lazy,
    OneOf,
    TemplateObject,
    Value,
    can_be,
    each,
    one_of,
    options,
)
from codemod.settings import Settings

_Named = ast.Name | ast.Attribute | ast.Subscript | ast.Call
_T = TypeVar("_T")


class _Syntax:
    """What an expression's own words and position say, in whichever frame it is evaluated."""

    __slots__ = ("is_data", "is_side_value", "names")

    def __init__(self, node: ast.expr, module: Module) -> None:
        self.names: tuple[str, ...] | None = None
        self.is_data = False
        if isinstance(node, _Named):
            self.names = segments(node)
            self.is_data = is_data(node)
        self.is_side_value = not isinstance(node, ast.Constant) and is_side_value(node, module)


class Tracer:
    def __init__(self, project: Project, settings: Settings) -> None:
        self.project, self.settings = project, settings
        self.callers = Callers(self)
        self.memo = Memo()
        self._frames: dict[object, Frame] = {}
        self._lazies: dict[tuple[ast.expr, Frame], Lazy] = {}
        self._syntax: dict[ast.expr, _Syntax] = {}

    def restart(self, hops: int = MAX_HOPS) -> None:
        """A new budget, for the next message or send."""
        self.memo.restart(hops)

    def frame(self, module: Module, scope: ScopeNode) -> Frame:
        """The frame for any run of `scope`."""
        if scope not in self._frames:
            outer = None
            if not isinstance(scope, ast.Module):
                outer = self.frame_around(module, scope)
            module.scope(scope)
            self._frames[scope] = Frame(module, scope, outer)
        return self._frames[scope]

    def frame_around(self, module: Module, node: ast.AST) -> Frame:
        return self.frame(module, module.scope_around(node))

    def shared_frame(self, key: object, make: Callable[[], Frame]) -> Frame:
        """One frame for all that have this key, so that what is evaluated in it is kept."""
        if key not in self._frames:
            self._frames[key] = make()
        return self._frames[key]

    def once(self, frame: Frame, key: object, compute: Callable[[], Value]) -> Value:
        """Remember a result. A cycle yields nothing."""
        return self.memo.once(frame, key, lambda: limited(compute()))

    def steps_of(self, compute: Callable[[], object]) -> list[Step]:
        return self.memo.steps_of(compute)

    def hop(self, name: str, compute: Callable[[], Value]) -> Value:
        """Look at callers, if the chain of them is not too long already."""
        return self.memo.spend(HOP, name, compute)

    def descend(self, name: str, compute: Callable[[], Value]) -> Value:
        """Look into a function."""
        return self.memo.spend(CALL if self.memo.is_shallow else 0, name, compute)

    def shallow(self, compute: Callable[[], _T], *, hop: bool = True) -> _T | Hole:
        """Look only a little way, for a value whose verdict matters but whose text does not."""
        found = self.memo.shallow(HOP + CALL, compute) if hop else None
        if found is None:
            found = self.memo.shallow(CALL, compute)
        if found is None:
            return Hole("a value")
        return found

    def apart(self, compute: Callable[[], _T]) -> _T:
        """Look a very little way, whatever is in progress, for a fact such as who calls what."""
        return self.memo.apart(CALL, compute)

    def lazy(self, node: ast.expr, frame: Frame) -> Lazy:
        lazy = self._lazies.get((node, frame))
        if lazy is None:
            lazy = self._lazies[node, frame] = Lazy(partial(self.value, node, frame), node, frame)
        return lazy

    def value(self, node: ast.expr, frame: Frame) -> Value:
        return self.memo.once(frame, node, partial(self._value, node, frame))

    def _value(self, node: ast.expr, frame: Frame) -> Value:
        syntax = self._syntax.get(node)
        if syntax is None:
            syntax = self._syntax[node] = _Syntax(node, frame.module)
        if not (syntax.is_data or syntax.is_side_value) or self.memo.is_shallow:
            value = self._raw(node, frame)
        elif syntax.is_data:
            value = self.shallow(partial(self._raw, node, frame))
        else:
            compute = partial(self._raw, node, frame)
            value = self.memo.aside(compute) or self.shallow(compute)
        return limited(self._finished(value, node, frame, syntax.names))

    def _raw(self, node: ast.expr, frame: Frame) -> Value:
        match node:
            case ast.Name():
                return lookup.name(self, node, frame)
            case ast.Attribute():
                return lookup.attribute(self, node, frame)
            case ast.Call():
                return calls.evaluate(self, node, frame)
            case ast.Constant(value=str(text)):
                return Text([Literal(text, frame.module.place(node))])
            case ast.Constant():
                return Const(node.value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
                return Const(-number)
            case ast.JoinedStr():
                return strings.f_string(self, node, frame)
            case ast.Subscript():
                return displays.subscript(self, node, frame)
            case ast.BinOp():
                return strings.operation(self, node, frame)
            case ast.IfExp():
                return self._conditional(node, frame)
            case ast.BoolOp(op=ast.Or()):
                return self._first_true(node.values, frame)
            case ast.BoolOp():
                return one_of([self.value(node.values[-1], frame), NONE])
            case ast.List() | ast.Tuple() | ast.Set():
                return displays.list_display(self, node, frame)
            case ast.Dict():
                return displays.dict_display(self, node, frame)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return displays.comprehension(self, node, frame)
            case ast.DictComp():
                return displays.dict_comprehension(self, node, frame)
            case ast.Await(value=inner) | ast.NamedExpr(value=inner):
                return self.value(inner, frame)
            case ast.Lambda():
                return Function(node, frame)
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return one_of([Const(True), Const(False)])
        return Hole(label(node))

    def _conditional(self, node: ast.IfExp, frame: Frame) -> Value:
        truth = self.truth(node.test, frame)
        if truth is None:
            return one_of([self.value(node.body, frame), self.value(node.orelse, frame)])
        return self.value(node.body if truth else node.orelse, frame)

    def _first_true(self, nodes: list[ast.expr], frame: Frame) -> Value:
        """`a or b`: whatever is true of `a`, and `b` unless `a` is sure to be."""
        found: list[Value] = []
        for node in nodes[:-1]:
            value = self.value(node, frame)
            found.append(each(value, _if_true))
            if value is not NOTHING and all(map(_is_known_text, options(value))):
                return one_of(found)
        return one_of([*found, self.value(nodes[-1], frame)])

    def truth(self, test: ast.expr, frame: Frame) -> bool | None:
        """A test's outcome, where it hangs on an argument that this call gives as a constant."""
        if not frame.bindings:
            return None
        return outcomes.of(self, test, frame)

    def _finished(
        self, value: Value, node: ast.expr, frame: Frame, names: tuple[str, ...] | None
    ) -> Value:
        """With what the expression's name says, and with the expression as a place for a mark."""
        if names is not None:
            value = verdicts.named(value, names)
            if isinstance(value, Hole) and not isinstance(node, ast.Call) and frame.module.hints:
                value = self.hinted(value, label(node), frame.module, node.lineno)
            if self.settings.variable or self.settings.static:
                value = self._by_setting(value, names)
        if not can_be(value, Text):
            return value
        anchor = self.anchor(node, frame)
        if anchor is None:
            return value
        return each(value, partial(_anchored, anchor))

    def hinted(self, value: Value, name: str, module: Module, *lines: int) -> Value:
        for line in lines:
            hint = module.hints.get(line)
            if hint in ("static", "variable"):
                return verdicts.overruled(value, name, hint == "static", "a hint")
        return value

    def _by_setting(self, value: Value, names: tuple[str, ...]) -> Value:
        for globs, is_static in ((self.settings.variable, False), (self.settings.static, True)):
            name = _first_match(names, globs)
            if name:
                return verdicts.overruled(value, name, is_static, "a setting")
        return value

    def anchor(self, node: ast.expr, frame: Frame) -> Anchor | None:
        if frame.module.in_string(node):
            return None
        return self.wrapping(node, frame)

    def wrapping(self, node: ast.expr, frame: Frame) -> Anchor:
        return Anchor(partial(Wrap, frame.module.path, node), frame.module.place(node), node)

    def text(self, node: ast.expr, frame: Frame) -> Text:
        """The value of `node` where a string is wanted."""
        value = self.value(node, frame)
        text = self.spell(value, label(node))
        if len(text.parts) == 1 and isinstance(text.parts[0], Hole):
            text = Text([replace(text.parts[0], place=frame.module.place(node))])
        if isinstance(value, Text):
            return text  # it has its anchor
        anchor = self.anchor(node, frame)
        if anchor is None:
            return text
        return text.then(anchor)

    def spell(self, value: Value, name: str) -> Text:
        if isinstance(value, Text):
            return value
        text = self.memo.once(None, (value, name), partial(self._spell, value, name))
        if isinstance(text, Text):
            return text
        return self._spell(text, name)  # a cycle, or a limit

    def _spell(self, value: Value, name: str) -> Text:
        match value:
            case Const(value=None):
                return Text()
            case TemplateObject():
                return value.text
            case Hole():
                return Text([value.renamed(name)])
            case OneOf():
                return self._spell_options(value, name)
        return Text([verdicts.computed(name, [value], spelled=True)])

    def _spell_options(self, value: OneOf, name: str) -> Text:
        texts, callers = [], []
        for index, option in enumerate(value.options):
            if option != NONE and option is not NOTHING:
                texts.append(self.spell(option, name))
                callers.append(value.labels[index] if value.labels else None)
        if not texts:
            return Text()
        if len(texts) == 1 and value.key is None:
            return texts[0]
        return Text([Either(tuple(texts), name, value.key, tuple(callers))])

    def arguments(self, call: ast.Call, frame: Frame) -> Arguments:
        return calls.arguments(self, call, frame)

    def imported(self, module: Module, statement: ast.stmt, alias: ast.alias) -> Value:
        return lookup.imported(self, module, statement, alias)

    def turn_of(self, loop: ForLoop, frame: Frame, name: str) -> Value:
        """A loop's variable. If the request is made in the loop, each turn is a request."""
        item = containers.element(self.value(loop.iter, frame), name)
        if frame.bindings is not None:
            return item
        if frame.requesting is not None and loop not in frame.requesting:
            return item
        return verdicts.per_turn(item, name)

    def after_loop(self, loop: ForLoop, frame: Frame) -> Frame:
        """The frame for a loop's body, when the loop is over before the request is made.

        for rule in RULES: ask(rule)            # `rule` differs from request to request
        for rule in RULES: prompt += rule       # here it does not
        """
        if frame.bindings is not None:
            return frame
        item = containers.element(self.value(loop.iter, frame))
        if verdicts.per_turn(item, "") is item:
            return frame
        requesting = frame.module.loops_around(loop)
        if frame.requesting is not None:
            requesting &= frame.requesting
        if requesting == frame.requesting:
            return frame
        key = frame.node, requesting, tuple(frame.loop.items())
        return self.shared_frame(key, partial(replace, frame, requesting=requesting))

    def local(self, frame: Frame, variable: str, statement: ast.stmt) -> Value:
        return lookup.local(self, frame, variable, statement)

    def after_call(self, call: ast.Call, frame: Frame, variable: str, old: Value) -> Value:
        return outsiders.after_call(self, call, frame, variable, old)

    def stored_in(self, instance: Instance, name: str) -> list[Value]:
        if not self.memo.can_spend(HOP):
            return []
        return list(outsiders.stored_in(self, instance, name))

    def member(self, owner: Value, name: str) -> Value:
        return objects.member(self, owner, name)

    def mark_of(self, call: ast.Call, frame: Frame) -> Helper | None:
        return helpers.helper_of(self, call, frame)


def _if_true(value: Value) -> Value:
    if isinstance(value, Const) and not value.value:
        return NOTHING
    if isinstance(value, Text) and value.exact == "":
        return NOTHING
    return value


def _is_known_text(value: Value) -> bool:
    return isinstance(value, Text) and bool(value.exact)


def _anchored(anchor: Anchor, value: Value) -> Value:
    if isinstance(value, Text):
        return value.then(anchor)
    return value


def _first_match(names: tuple[str, ...], globs: Sequence[str]) -> str:
    """The longest ending of `a.b.c` that a glob matches: `a.b.c`, `b.c` or `c`."""
    for start in range(len(names)):
        name = ".".join(names[start:])
        if any(fnmatchcase(name, glob) for glob in globs):
            return name
    return ""
