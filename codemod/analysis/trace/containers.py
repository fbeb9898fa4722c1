"""What tracing does with lists and dicts: updating them, and looking into them."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import TypeGuard

from codemod.analysis.sites import Place
from codemod.analysis.syntax import variable_of
from codemod.analysis.template import NOWHERE, Hole, Literal, Text, sample, spellings
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.values import (
    MAX_OPTIONS,
    NONE,
    NOTHING,
    Arguments,
    Const,
    Items,
    Lazy,
    ListSoFar,
    Spread,
    Table,
    Value,
    any_of,
    each,
    exact,
    merged,
    one_of,
    options,
    ready,
)

_SAMPLED = 32  # entries that stand for all those of a large table
_LIST = ast.List([], ast.Load())  # marks a lazy table that stands for a list: YAML's can be endless
MANY = 3  # the turns of a loop whose length is not known


def from_data(data: object, place: Place) -> Value:
    """Parsed JSON, YAML or TOML."""
    if isinstance(data, str):
        return Text([Literal(data, place)])
    if isinstance(data, dict):
        return Table(_lazy_entries(data.items(), place))
    if isinstance(data, list):
        return Table(_lazy_entries(enumerate(data), place), None, _LIST)
    if isinstance(data, int | float | None):
        return Const(data)
    return Const(str(data))  # a date, for one


def _lazy_entries(pairs: Iterable[tuple[object, object]], place: Place) -> dict[object, Lazy]:
    entries = {}
    for key, data in pairs:
        entries[key] = Lazy(cache(partial(from_data, data, place)))
    return entries


def is_dict(value: Value) -> TypeGuard[Table]:
    """A `Table` that does not stand for a list from a data file."""
    return isinstance(value, Table) and value.node is not _LIST


def key_of(value: Value) -> object:
    """`value` as a key of a dict. None if source does not show it."""
    if isinstance(value, Const):
        return value.value
    return exact(value)


def as_table(value: Value) -> Table:
    """One dict with the entries of all that `value` can be."""
    tables = []
    for option in options(value):
        if isinstance(option, Table):
            tables.append(option)
        elif option != NONE:
            tables.append(Table({}, ready(verdicts.computed("**", [option]))))
    if not tables:
        return Table({})
    return merged(tables)


def of_keywords(arguments: Arguments) -> Table:
    entries: dict[object, Lazy] = dict(arguments.keywords.items())
    if arguments.rest:
        return Table(entries, ready(arguments.rest))
    return Table(entries)


def updated(table: Table, other: Value) -> Table:
    new = as_table(other)
    if new.rest:
        table = stored_anywhere(table, new.rest)
    return Table({**table.entries, **new.entries}, table.rest, table.node or new.node)


def stored_anywhere(table: Table, lazy: Lazy) -> Table:
    """After `table[key] = ...` with a key that source does not show: it may be any of them."""
    entries = {}
    for key, old in table.entries.items():
        entries[key] = any_of([old, lazy])
    rest = lazy
    if table.rest:
        rest = any_of([table.rest, lazy])
    return Table(entries, rest, table.node)


def without_stores(table: Table, stored: Collection[ast.expr]) -> Table:
    """`table`, less the values of these expressions."""

    def others(lazy: Lazy) -> list[Lazy]:
        return [one for one in lazy.alternatives or [lazy] if one.node not in stored]

    entries = {}
    for key, lazy in table.entries.items():
        kept = others(lazy)
        if kept:
            entries[key] = any_of(kept)
    rest = []
    if table.rest:
        rest = others(table.rest)
    return Table(entries, any_of(rest or [ready(NOTHING)]), table.node)


def plain_items(value: Value) -> list[Value] | None:
    """A list's items, if there is no doubt about how many there are."""
    if isinstance(value, Table) and value.node is _LIST:
        return [lazy.get() for lazy in value.entries.values()]
    if not isinstance(value, Items):
        return None
    found: list[Value] = []
    for item in value.items:
        if isinstance(item, Spread):
            if item.times != 1:
                return None
            inner = plain_items(item.value)
            if inner is None:
                return None
            found += inner
        elif not isinstance(item, ListSoFar):
            found.append(item)
    return found


def real_items(items: Items) -> tuple[Value | Spread, ...]:
    """Without the `ListSoFar` entries, which are places for a mark and hold nothing."""
    return tuple(item for item in items.items if not isinstance(item, ListSoFar))


def repeated(value: Value) -> Spread:
    """Among a list's items: `value`, an unknown number of times."""
    return Spread(Items((value,)), MANY)


def element(value: Value, name: str = "an item") -> Value:
    """Any one item of `value`."""
    return _element(value, name, {})


def _element(value: Value, name: str, done: dict[Value, Value]) -> Value:
    """Lists that grew from one list share its parts, and `done` saves going through them again."""
    if value not in done:
        done[value] = each(value, partial(_element_of_one, name=name, done=done))
    return done[value]


def _element_of_one(value: Value, name: str, done: dict[Value, Value]) -> Value:
    found: list[Value] = []
    if isinstance(value, Items):
        for item in value.items:
            if isinstance(item, Spread):
                found.append(_element(item.value, name, done))
            elif not isinstance(item, ListSoFar):
                found.append(item)
    elif isinstance(value, Table) and value.node is _LIST:
        for lazy in islice(value.entries.values(), _SAMPLED):
            found.append(lazy.get())
    elif isinstance(value, Table):
        for key in islice(value.entries, _SAMPLED):
            found.append(_key_value(key))
        if value.rest:
            found.append(verdicts.computed(name, [value.rest.get()]))
    elif not isinstance(value, Const):
        return verdicts.part_of(verdicts.computed(name, [value]), name)
    return one_of(found)


def _key_value(key: object) -> Value:
    if isinstance(key, ast.AST):  # a key whose value is not known is kept under its expression
        return verdicts.constant("a key", "is a constant")
    return from_data(key, NOWHERE)


def unpacked(target: ast.expr, value: Value, name: str) -> Value | None:
    """What `name` gets from `target = value`. None if `target` does not assign it.

    For `a, (b, c) = value`, `b` gets `value[1][0]`.
    """
    if isinstance(target, ast.Starred):
        return unpacked(target.value, value, name)
    if isinstance(target, ast.Tuple | ast.List):
        for index, inner in enumerate(target.elts):
            if unpacked(inner, NOTHING, name) is not None:
                return unpacked(inner, item(value, Const(index), name), name)
    elif variable_of(target) == name:
        return value
    return None


def is_unordered(value: Value) -> bool:
    return any(isinstance(option, Items) and option.unordered for option in options(value))


def filtered(items: Items) -> Items:
    """Any item may be dropped, so the program holds no known start of the joined text."""
    kept: list[Value | Spread] = []
    for item in real_items(items):
        if isinstance(item, Spread):
            kept.append(replace(item, value=each(item.value, _filtered_item)))
        else:
            kept.append(_filtered_item(item))
    return Items(tuple(kept), unordered=items.unordered)


def _filtered_item(value: Value) -> Value:
    if isinstance(value, Items):
        return filtered(value)
    return without_anchors(value)


def without_anchors(value: Value) -> Value:
    return each(value, _bare)


def _bare(value: Value) -> Value:
    if isinstance(value, Text):
        return value.bare
    return value


def item(owner: Value, key: Value, name: str, default: Value | None = None) -> Value:
    """`owner[key]`, or `owner.get(key, default)`."""
    keys = _possible_keys(key)

    def look(option: Value) -> Value:
        match option:
            case Table():
                return _entry(option, keys, name, default)
            case Items():
                return _list_item(option, keys, name)
            case Const():
                return NOTHING
        # The owner is out of sight. A default that is a whole prompt is taken at its word.
        found: list[Value] = [verdicts.part_of(verdicts.computed(name, [option]), name)]
        for text in options(default or NOTHING):
            if isinstance(text, Text) and len(sample(text)) >= verdicts.LONG:
                found.append(text)
        return one_of(found)

    return each(owner, look)


def _list_item(items: Items, keys: list[object] | None, name: str) -> Value:
    known = plain_items(items)
    if known and keys and len(keys) == 1:
        index = keys[0]
        if isinstance(index, int) and -len(known) <= index < len(known):
            return known[index]
    if not items.items:
        return Hole(name)
    return element(items, name)


def _possible_keys(key: Value) -> list[object] | None:
    """None unless source shows all of them."""
    found: list[object] = []
    for option in options(key):
        if isinstance(option, Const):
            found.append(option.value)
            continue
        if not isinstance(option, Text):
            return None
        strings = spellings(option)
        if not strings:
            return None
        found += strings
    return found or None


def _entry(table: Table, keys: list[object] | None, name: str, default: Value | None) -> Value:
    if keys and all(key in table.entries for key in keys):
        return one_of(table.entries[key].get() for key in keys)
    found: list[Value] = []
    for key, lazy in table.entries.items():
        if len(found) == MAX_OPTIONS:
            break
        if not keys or isinstance(key, ast.AST) or key in keys:
            found.append(lazy.get())
    if table.rest:
        found.append(each(table.rest.get(), partial(_renamed, name=name)))
    if not found and not table.entries:
        found.append(Hole(name))  # an empty dict is filled in somewhere that we did not see
    if default:
        found.append(default)
    return one_of(found or [Hole(name)])


def _renamed(value: Value, name: str) -> Value:
    if isinstance(value, Hole):
        return verdicts.part_of(value, name)
    return value


def table_method(table: Table, method: str, arguments: Arguments, name: str) -> Value:
    key, default = arguments.at(0), arguments.at(1, "default")
    unseen = None  # the value under the keys that source does not show
    if table.rest:
        unseen = table.rest.get()
    items: list[Value | Spread] = []
    match method:
        case "get" | "pop" | "setdefault" if key:
            return item(table, key.get(), name, default.get() if default else NONE)
        case "copy":
            return table
        case "values":
            for lazy in table.entries.values():
                items.append(lazy.get())
            if unseen:
                items.append(repeated(unseen))
            return Items(tuple(items))
        case "items":
            for own_key, lazy in table.entries.items():
                items.append(Items((_key_value(own_key), lazy.get())))
            if unseen:
                items.append(Spread(verdicts.computed(name, [unseen])))
            return Items(tuple(items))
    return verdicts.computed(name, [table])
