"""What an expression can stand for, as far as source shows.

No value is changed once it is made. The classes are not frozen, which would slow tracing.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from codemod.analysis.edits import Helper
from codemod.analysis.modules import Module
from codemod.analysis.scope import Scope
from codemod.analysis.syntax import Def, ScopeNode
from codemod.analysis.template import Hole, Text

MAX_OPTIONS = 128


@dataclass(eq=False, slots=True)
class Frame:
    """One run of a function. Without `bindings`, its parameters are whatever its callers pass."""

    module: Module
    node: ScopeNode
    parent: Frame | None
    bindings: Mapping[str, Lazy] | None = None
    loop: Mapping[str, Value] = field(default_factory=dict)  # a comprehension's variables
    depth: int = 0
    inside: tuple[ast.AST, ...] = ()  # the functions that its arguments came through
    # The loops that the request is made in, where not all of them count: see `Tracer.turn_of`.
    requesting: frozenset[ast.AST] | None = None

    @property
    def scope(self) -> Scope:
        return self.module.scope(self.node)


@dataclass(eq=False, slots=True)
class Lazy:
    """A value that is traced only if somebody asks."""

    get: Callable[[], Value]
    node: ast.expr | None = None
    frame: Frame | None = None
    alternatives: tuple[Lazy, ...] = ()  # where it is any of several


@dataclass(eq=False, slots=True)
class Arguments:
    positional: tuple[Lazy, ...] = ()
    keywords: Mapping[str, Lazy] = field(default_factory=dict)
    rest: Hole | None = None  # from a `*` or `**` that could not be seen into
    frame: Frame | None = None  # of the call that gives them

    def at(self, index: int | None, *names: str) -> Lazy | None:
        if index is not None and index < len(self.positional):
            return self.positional[index]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return None

    def all(self) -> list[Lazy]:
        return [*self.positional, *self.keywords.values()]


@dataclass(frozen=True, slots=True)
class Const:
    value: object  # None, a number or a truth value


@dataclass(eq=False, slots=True)
class Spread:
    """Among a list's items: all the items of `value`."""

    value: Value
    times: int = 1


@dataclass(eq=False, slots=True)
class ListSoFar:
    """Among a list's items: `variable` holds the items so far, just before `statement`."""

    module: Module
    statement: ast.stmt
    variable: str
    mark: Helper | None = None  # where `statement` is a mark on them


@dataclass(eq=False, slots=True)
class Items:
    items: tuple[Value | Spread | ListSoFar, ...] = ()
    node: ast.expr | None = None
    unordered: bool = False  # a set, or made by going through one


@dataclass(eq=False, slots=True)
class Table:
    entries: Mapping[object, Lazy]
    rest: Lazy | None = None  # the value under keys that source does not show
    node: ast.expr | None = None


@dataclass(eq=False, slots=True)
class Function:
    node: Def | ast.Lambda
    closure: Frame
    receiver: Value | None = None
    given: Arguments = field(default_factory=Arguments)  # by functools.partial


@dataclass(eq=False, slots=True)
class Class:
    node: ast.ClassDef
    closure: Frame


@dataclass(eq=False, slots=True)
class Instance:
    cls: Class
    arguments: Arguments | None = None  # None for any instance of the class
    node: ast.expr | None = None
    frames: dict[ast.AST, Frame] = field(default_factory=dict)
    held: Mapping[str, Value] = field(default_factory=dict)  # attributes known at one moment


@dataclass(frozen=True, slots=True)
class Package:
    stem: str


@dataclass(eq=False, slots=True)
class Outside:
    """Something from a library. `arguments` and `node` belong to the first call in `path`."""

    path: str  # such as "openai.OpenAI().chat"
    arguments: Arguments | None = None
    node: ast.Call | None = None
    at_start: bool = False


@dataclass(eq=False, slots=True)
class TemplateObject:
    """A template object that has not been filled in."""

    syntax: str  # jinja, dollar or braces
    text: Text


@dataclass(eq=False, slots=True)
class OneOf:
    options: tuple[Value, ...]
    key: ast.AST | None = None  # as in `Either`
    labels: tuple[ast.AST | None, ...] = ()
    size: int = field(init=False)  # with the options of its options

    def __post_init__(self) -> None:
        size = 0
        for option in self.options:
            size += option.size if type(option) is OneOf else 1
        self.size = size


Value = (
    Text
    | Hole
    | Const
    | Items
    | Table
    | Function
    | Class
    | Instance
    | Package
    | Outside
    | TemplateObject
) | OneOf
NONE = Const(None)
NOTHING = OneOf(())  # no path leads here


def ready(value: Value) -> Lazy:
    return Lazy(lambda: value)


def one_of(values: Iterable[Value]) -> Value:
    found: dict[object, Value] = {}
    for value in values:
        if type(value) is Hole:
            found.setdefault(_kind(value), value)
        elif type(value) is OneOf and value.key is None:
            for option in value.options:
                found.setdefault(_kind(option) if type(option) is Hole else option, option)
        else:
            found[value] = value
    if not found:
        return NOTHING
    if len(found) == 1:
        return found.popitem()[1]
    return OneOf(tuple(found.values()))


def _kind(hole: Hole) -> object:
    """Holes that say the same are one option."""
    flags = hole.unsized, hole.assumed, hole.untraced, hole.unseen_template, hole.defeats_dedent
    return hole.verdict, hole.weight, hole.cause, hole.sample, flags


def options(value: Value) -> Iterator[Value]:
    """Each thing that `value` can be, once."""
    if type(value) is not OneOf:
        return iter((value,))
    found: list[Value] = []
    seen: set[int] = set()
    pending: list[Value] = [value]
    while pending:
        option = pending.pop()
        if id(option) in seen:
            continue
        seen.add(id(option))
        if type(option) is OneOf:
            pending.extend(reversed(option.options))
        else:
            found.append(option)
    return iter(found)


def can_be(value: Value, *kinds: type) -> bool:
    if type(value) is not OneOf:
        return type(value) in kinds
    return any(type(option) in kinds for option in options(value))


def each(value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply `change` to every option, keeping track of which caller it came from."""
    if type(value) is not OneOf:
        return change(value)
    return _each_option(value, change, {})


def _each_option(value: OneOf, change: Callable[[Value], Value], done: dict[int, Value]) -> Value:
    changed = []
    same = True
    for option in value.options:
        new = done.get(id(option))
        if new is None:
            new = _each_option(option, change, done) if type(option) is OneOf else change(option)
            done[id(option)] = new
        changed.append(new)
        same = same and new is option
    if same:
        return value
    if value.key is None:
        return one_of(changed)
    return OneOf(tuple(changed), value.key, value.labels)


def exact(value: Value) -> str | None:
    """The one string that `value` is, if any."""
    found = set()
    for option in options(value):
        if not isinstance(option, Text):
            return None
        found.add(option.exact)
    return found.pop() if len(found) == 1 else None


def any_of(lazies: Iterable[Lazy]) -> Lazy:
    """One lazy value that can be each of these. It stays flat, however often it is joined."""
    found: dict[Lazy, None] = {}
    for lazy in lazies:
        found.update(dict.fromkeys(lazy.alternatives or [lazy]))
    alternatives = tuple(found)
    if len(alternatives) == 1:
        return alternatives[0]

    def get() -> Value:
        return one_of([lazy.get() for lazy in alternatives])

    first = alternatives[0] if alternatives else Lazy(get)
    return Lazy(get, first.node, first.frame, alternatives)


def merged(tables: list[Table]) -> Table:
    """One table with every key that any of them has."""
    if len(tables) == 1:
        return tables[0]
    entries: dict[object, Lazy] = {}
    rests = []
    for table in tables:
        for key, lazy in table.entries.items():
            known = entries.setdefault(key, lazy)
            if known is not lazy:
                entries[key] = any_of([known, lazy])
        if table.rest:
            rests.append(table.rest)
    return Table(entries, any_of(rests) if rests else None, tables[0].node)
