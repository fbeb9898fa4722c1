"""Calls: into the project's functions and classes, to methods of known values, to libraries."""

import ast
from dataclasses import replace
from functools import partial

from codemod.analysis.edits import WRAPPERS
from codemod.analysis.sites import Cause, Verdict
from codemod.analysis.template import Hole, Marked, Text, Weight, sample
from codemod.analysis.trace import (
    binding,
    builders,
    clock,
    containers,
    files,
    filling,
    library,
    loaders,
    lookup,
    objects,
    rows,
    strings,
    verdicts,
)
from codemod.analysis.trace.call import Call
from codemod.analysis.trace.names import label
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.uses import DEFERRED
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Class,
    Const,
    Frame,
    Function,
    Instance,
    Items,
    Lazy,
    Outside,
    Table,
    TemplateObject,
    Value,
    each,
    one_of,
    ready,
)

# Of any other method's receiver only the class matters, and the method's name can stand in for it.
_ON_VALUES = frozenset(
    {*dir(str), *dir(dict), "render", "substitute", "safe_substitute", "partial", "to_string"}
    | {"read", "read_text", "open", "resolve", "joinpath", "glob", "rglob", "getvalue", "decode"}
    | {"build"}
)


def arguments(t: Tracing, node: ast.Call, frame: Frame) -> Arguments:
    positional: list[Lazy] = []
    keywords: dict[str, Lazy] = {}
    rest = None
    for argument in node.args:
        if not isinstance(argument, ast.Starred):
            positional.append(t.lazy(argument, frame))
            continue
        known = containers.plain_items(t.value(argument.value, frame))
        if known is None:
            rest = Hole(label(argument.value))
            break
        positional += map(ready, known)
    for keyword in node.keywords:
        if keyword.arg:
            keywords[keyword.arg] = t.lazy(keyword.value, frame)
            continue
        table = containers.as_table(t.shallow(t.lazy(keyword.value, frame).get))
        name = label(keyword.value)
        for key, lazy in table.entries.items():
            if isinstance(key, str):
                keywords[key] = lazy
            else:
                rest = Hole(name)
        if table.rest:
            rest = verdicts.computed(name, [t.shallow(table.rest.get)])
    return Arguments(tuple(positional), keywords, rest, frame)


def evaluate(t: Tracing, node: ast.Call, frame: Frame) -> Value:
    helper = t.mark_of(node, frame)
    if helper:
        if helper.function in WRAPPERS:
            return t.value(node.args[0], frame)
        return t.text(node.args[0], frame).then(Marked(helper))
    call = Call(t, node, frame, arguments(t, node, frame))
    return loaders.or_by_name(_result(call), call)


def _result(call: Call) -> Value:
    t, node, frame = call.t, call.node, call.frame
    match node.func:
        case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name):
            cls, first = t.callers.owner(frame), lookup.parameters(frame.node)[:1]
            statement = frame.module.statement(node)
            if cls and first and statement:
                receiver = lookup.local(t, frame, first[0].arg, statement)
                return apply(objects.inherited(t, cls, name, receiver), call)
        case ast.Attribute(value=owner, attr=name):
            get = t.lazy(owner, frame).get
            receiver = get() if name in _ON_VALUES else t.shallow(get)
            filled = builders.as_filled(t, receiver, name, owner, frame)
            if filled is receiver:
                return _method_call(receiver, name, call)
            return containers.without_anchors(_method_call(filled, name, call))
    return apply(t.value(node.func, frame), call)


def _method_call(owner: Value, name: str, call: Call) -> Value:
    if name in strings.ON_WHOLE_TEXT and not (isinstance(owner, Hole) and clock.is_clock(owner)):
        text = strings.as_template(call.t, owner, name, call)
        if text:
            return strings.method(text, name, call)
    return each(owner, partial(_method, name=name, call=call))


def _method(owner: Value, name: str, call: Call) -> Value:
    match owner:
        case Text():
            return strings.method(owner, name, call)
        case TemplateObject():
            return filling.method(owner, name, call)
        case Table():
            return _table_method(owner, name, call)
        case Items() if name == "pop":
            return containers.element(owner)
        case Items():  # a copy, or a framework's prompt made of messages
            return owner
        case Const():
            return NOTHING
        case Hole():
            return _unknown_method(owner, name, call)
        case Instance() | Outside():
            return loaders.or_by_owners_name(partial(_member_call, owner, name, call), owner, call)
    return _member_call(owner, name, call)


def _member_call(owner: Value, name: str, call: Call) -> Value:
    return apply(call.t.member(owner, name), call)


def _table_method(table: Table, name: str, call: Call) -> Value:
    if hasattr(dict, name):
        return containers.table_method(table, name, call.arguments, call.name)
    if name in table.entries:  # SimpleNamespace(search=search)
        return apply(table.entries[name].get(), call)
    if name == "to_string" and "text" in table.entries:  # a LangChain prompt, filled in
        return table.entries["text"].get()
    return library.unseen(call, table)


def _unknown_method(owner: Hole, name: str, call: Call) -> Value:
    if owner.cause is Cause.HOSTED:
        return strings.method(Text([owner]), "format", call)
    own_rows = rows.of_a_tenant(owner, call)
    if own_rows:
        return own_rows
    if name in ("get", "pop"):
        return _looked_up(owner, call)
    if name in ("read_text", "read"):
        return files.unknown(call.name, Text([owner]))
    if clock.is_clock(owner) and name == "split":  # `now.isoformat().split("T")`
        return Items((clock.today(call.name), owner))
    if clock.is_clock(owner) and name == "replace" and call.arguments.at(None, "hour"):
        return clock.today(call.name)
    if clock.is_clock(owner):
        return clock.narrowed(owner, name, call.exact(0))
    is_guessed = owner.weight < Weight.TRACED
    if name == "strftime" and is_guessed and clock.shows_a_moment(call.exact(0) or ""):
        return verdicts.per_request(call.name, "shows a date and a time", Cause.CLOCK, Weight.NAMED)
    if name in ("strip", "lstrip", "rstrip"):
        return owner
    if name in library.PURE_METHODS:
        return verdicts.part_of(verdicts.computed(call.name, [owner]), call.name)
    namesakes = []
    for function in call.t.callers.definitions(name):
        if binding.fits(function.node, call.node, function.receiver is not None):
            namesakes.append(function)
    if not namesakes:
        return library.unseen(call, owner)

    # The object may as well be a library's. So a method of that name which returns a prompt is
    # believed, and one that returns little or nothing is taken for a stub.
    result = apply(one_of(namesakes), call)
    if verdicts.length(result) >= verdicts.LONG:
        return result
    unseen = library.unseen(call, owner)
    says_something = any(
        isinstance(leaf, Hole) or sample(leaf) for leaf in verdicts.leaves([result])
    )
    changes = isinstance(unseen, Hole) and unseen.verdict is Verdict.PER_REQUEST
    if not says_something or (changes and verdicts.computed(name, [result]).verdict.static):
        return one_of([result, unseen])
    return result


def _looked_up(owner: Hole, call: Call) -> Value:
    """`store.get(key)`. That the store was made at start-up says nothing of what it holds now."""
    key = call.arguments.at(0)
    if key and owner.verdict is Verdict.CONSTANT and not isinstance(key.node, ast.Constant):
        by_key = call.t.shallow(lambda: verdicts.computed(call.name, [key.get()]))
        if by_key.verdict is Verdict.PER_REQUEST:
            owner = verdicts.fetched(call.name, [by_key])
    return containers.item(owner, NOTHING, call.name, call.value(1, "default"))


def apply(callee: Value, call: Call) -> Value:
    t = call.t

    def one(option: Value) -> Value:
        match option:
            case Function():
                return binding.result(t, option, call.arguments, call.frame.depth + 1)
            case Class():
                return Instance(option, call.arguments, call.node)
            case Instance():
                method = t.member(option, "__call__")
                if isinstance(method, Function):
                    return one(method)
                return library.unseen(call)
            case Outside():
                return _library_call(option, call)
            case Const():
                return NOTHING
        return library.unseen(call, option)

    return each(callee, one)


def _mapped(call: Call) -> Value:
    """`map(function, items)`. No expression holds one result, so there is no place for a mark."""
    function, source = call.arguments.positional
    items = source.get()
    item = containers.element(items, call.name)

    def turn(given: Value) -> Call:
        return replace(call, arguments=Arguments((Lazy(ready(given).get, source.node),)))

    if isinstance(function.node, ast.Attribute) and function.frame:
        owner = call.t.value(function.node.value, function.frame)
        is_unknown = isinstance(item, Hole) and item.verdict is Verdict.UNKNOWN
        if is_unknown and verdicts.length(owner) >= verdicts.LONG:
            # `map(PROMPT.format, essays)` makes a prompt for each item.
            item = verdicts.of_one_turn(call.name)
        result = _method_call(owner, function.node.attr, turn(item))
    else:
        result = apply(function.get(), turn(item))
    repeated = containers.repeated(containers.without_anchors(result))
    return Items((repeated,), unordered=isinstance(items, Items) and items.unordered)


def _library_call(callee: Outside, call: Call) -> Value:
    name, given = callee.path.rpartition(".")[2], call.arguments
    position = DEFERRED.get(name)  # of `f` in `partial(f, x)` or `to_thread(f, x)`
    function = call.value(position - 1) if position else None
    if function:
        rest = replace(given, positional=given.positional[position:])
        if name == "partial":
            return each(function, partial(_with_arguments, given=rest))
        return apply(function, replace(call, arguments=rest))
    if callee.path == "builtins.map" and len(given.positional) == 2:
        return _mapped(call)
    factory = call.value(None, "default_factory") if name in ("field", "Field") else None
    if factory:
        return apply(factory, replace(call, arguments=Arguments()))
    return rows.of_a_tenant(None, call) or library.result(callee, call)


def _with_arguments(function: Value, given: Arguments) -> Value:
    if isinstance(function, Function):
        return replace(function, given=given)
    return function
