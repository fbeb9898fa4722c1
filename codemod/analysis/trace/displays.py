"""Expressions that build a list or a dict, or look into one."""

from __future__ import annotations

import ast
from dataclasses import replace
from functools import partial

from codemod.analysis.sites import Verdict
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Hole, Text, sample
from codemod.analysis.trace import clock, containers, exactly, names, registry, verdicts
from codemod.analysis.trace.containers import MANY
from codemod.analysis.trace.names import label
from codemod.analysis.trace.sides import drops_blanks
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NONE,
    NOTHING,
    Class,
    Const,
    Frame,
    Instance,
    Items,
    Lazy,
    Outside,
    Spread,
    Table,
    Value,
    can_be,
    each,
    one_of,
)

_MAX_UNROLLED = 100  # turns of a comprehension that are evaluated one by one


def list_display(t: Tracing, node: ast.List | ast.Tuple | ast.Set, frame: Frame) -> Items:
    items: list[Value | Spread] = []
    for item in node.elts:
        if isinstance(item, ast.Starred):
            items.append(Spread(t.value(item.value, frame)))
        else:
            items.append(t.value(item, frame))
    return Items(tuple(items), node, unordered=isinstance(node, ast.Set))


def dict_display(t: Tracing, node: ast.Dict, frame: Frame) -> Table:
    table = Table({}, None, node)
    entries: dict[object, Lazy] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:  # `**value`
            table = containers.updated(replace(table, entries=entries), t.value(value, frame))
            entries = dict(table.entries)
        else:
            entries[_key(t, key, frame)] = t.lazy(value, frame)
    return replace(table, entries=entries)


def _key(t: Tracing, key: ast.expr, frame: Frame) -> object:
    """The key's value, or its expression where source does not show the value."""
    if isinstance(key, ast.Constant) and key.value is not None:
        return key.value
    if isinstance(key, ast.Constant):
        return key
    known = containers.key_of(t.value(key, frame))
    if known is None:
        return key
    return known


def comprehension(
    t: Tracing, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, frame: Frame
) -> Items:
    first = node.generators[0]
    source = t.value(first.iter, frame)
    unordered = isinstance(node, ast.SetComp) or containers.is_unordered(source)
    if len(node.generators) == 1:
        if isinstance(source, Items) and drops_blanks(node):
            return replace(containers.filtered(source), unordered=unordered)
        known = containers.plain_items(source)
        if known is not None and len(known) <= _MAX_UNROLLED:
            return Items(_each_turn(t, node.elt, first.target, known, frame), unordered=unordered)
    for generator in node.generators:
        frame = t.after_loop(generator, frame)
    return Items((containers.repeated(t.value(node.elt, frame)),), unordered=unordered)


def _each_turn(
    t: Tracing, result: ast.expr, target: ast.expr, items: list[Value], frame: Frame
) -> tuple[Value, ...]:
    """`[result for target in items]`."""
    variables = [name.id for name in ast.walk(target) if isinstance(name, ast.Name)]
    results = []
    for item in items:
        loop = dict(frame.loop)
        for name in variables:
            loop[name] = containers.unpacked(target, item, name) or NOTHING
        value = t.value(result, replace(frame, loop=loop))
        # A filter may drop the first item, so no item is known to start the joined text.
        results.append(containers.without_anchors(value))
    return tuple(results)


def dict_comprehension(t: Tracing, node: ast.DictComp, frame: Frame) -> Table:
    """A filtered copy, `{k: v for k, v in d.items() if ...}`, keeps its keys."""
    value = node.value or node.key  # from Python 3.15, `{**d for d in dicts}` has no value
    match node.generators:
        case [ast.comprehension(iter=ast.Call(func=ast.Attribute(attr="items") as method))]:
            pair = getattr(node.generators[0].target, "elts", [])
            if list(map(ast.unparse, pair)) == [ast.unparse(node.key), ast.unparse(value)]:
                return containers.as_table(t.value(method.value, frame))
    for generator in node.generators:
        frame = t.after_loop(generator, frame)
    return Table({}, t.lazy(value, frame))


def subscript(t: Tracing, node: ast.Subscript, frame: Frame) -> Value:
    owner = t.value(node.value, frame)
    if _is_generic(owner):
        return owner
    if isinstance(node.slice, ast.Slice):
        return each(owner, partial(_sliced, t, node.slice, frame, label(node)))
    by_name = _prompt_under_key(t, owner, node, frame)
    if by_name is not NOTHING:
        return by_name
    key: Value = NOTHING
    if can_be(owner, Table, Items):
        key = t.value(node.slice, frame)
    if isinstance(owner, Hole) and owner.verdict is Verdict.CONSTANT:
        owner = _under_key(t, owner, node, frame)
    return containers.item(owner, key, label(node))


def _prompt_under_key(t: Tracing, owner: Value, node: ast.Subscript, frame: Frame) -> Value:
    """`prompts["refund"]`, where it is not known which file `prompts` was read from."""
    if not isinstance(node.slice, ast.Constant) or not isinstance(node.slice.value, str):
        return NOTHING
    if "prompt" not in names.words(last_name(node.value)) or can_be(owner, Table, Items, Instance):
        return NOTHING
    return registry.look_up(t.project.tree, node.slice.value, frame.module.path)


def _sliced(t: Tracing, bounds: ast.Slice, frame: Frame, name: str, owner: Value) -> Value:
    def bound(written: ast.expr | None) -> Value:
        if written is None:
            return NONE
        return t.value(written, frame)

    from_start = bounds.lower is None
    if isinstance(owner, Text) and owner.exact == "":
        return owner.bare  # as a hole, its name could make it a text of unknown size
    if isinstance(owner, Text) and bounds.step is None:
        known = exactly.sliced(owner, bound(bounds.lower), bound(bounds.upper))
        if known is not None:
            return known
    if isinstance(owner, Items):
        kept = Items(containers.real_items(owner))
        if from_start:
            return kept
        return Items((Spread(one_of([kept, Items()]), MANY),))  # `history[-10:]`
    if isinstance(owner, Text) and from_start and len(sample(owner)) >= verdicts.LONG:
        return owner.bare  # `prompt[:8000]` still starts as the prompt does
    if isinstance(owner, Hole) and from_start and bound(bounds.upper) == Const(clock.DATE_LENGTH):
        return clock.narrowed(verdicts.computed(name, [owner]), "date")  # `now.isoformat()[:10]`
    return verdicts.computed(name, [owner])


def _under_key(t: Tracing, store: Hole, node: ast.Subscript, frame: Frame) -> Hole:
    """`SESSIONS[user_id]`. That a store was made at start-up says nothing of what it holds now."""
    key = t.shallow(t.lazy(node.slice, frame).get)
    hole = verdicts.computed(label(node), [key])
    if hole.verdict is Verdict.PER_REQUEST:
        return verdicts.fetched(label(node), [hole])
    return store


def _is_generic(owner: Value) -> bool:
    """`Agent` in `Agent[Deps, Output]`."""
    if isinstance(owner, Class):  # with `Generic[T]` or the like among its bases: not an enum
        return any(isinstance(base, ast.Subscript) for base in owner.node.bases)
    if not isinstance(owner, Outside):
        return False
    name = owner.path.rpartition(".")[2]
    return name.isidentifier() and name[0].isupper() and not name.isupper()
