"""What stands before and behind a message in the list that it joins."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from codemod.analysis.find import agent_runs, blocks
from codemod.analysis.find.composition import longest_list
from codemod.analysis.find.found import ROLES, FoundMessage
from codemod.analysis.sites import Cause
from codemod.analysis.syntax import keyword, last_name, variable_of
from codemod.analysis.template import EMPTY, Text, varies
from codemod.analysis.trace import containers, displays, placeholders, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Frame,
    Instance,
    Items,
    ListSoFar,
    Outside,
    Spread,
    Table,
    TemplateObject,
    Value,
    exact,
    options,
)

_MAX_MOVES = 6  # from a message to its list, from that to a longer list, and so on
_SYSTEM = ("system", "developer")
_SENDS = ("create", "parse", "stream", "completion", "acompletion")
_Item = Value | Spread | ListSoFar
_Node = TypeVar("_Node", ast.stmt, ast.Name)


@dataclass(frozen=True)
class Earlier:
    """What comes before a message in its list."""

    system: tuple[Text, ...] = ()
    turns: bool = False  # there are other messages, for certain
    history: bool = False  # there may be
    breakpoint: bool = False  # the program has put its own behind static system text


@dataclass(frozen=True)
class Later:
    """What comes behind it."""

    system: tuple[Text, ...] = ()  # before any other message
    history: bool = False  # the turns of a conversation
    turns: bool = False  # any message but a system message is seen to follow
    nothing: bool = False  # for certain, the request ends with system messages


@dataclass(frozen=True)
class _Neighbour:
    role: str  # "" where it is not known to be a message
    text: Text = EMPTY  # of a system message
    breakpoint: bool = False
    placeholder: bool = False  # LangChain's, for a list of messages


def earlier(t: Tracer, message: FoundMessage, caller: ast.AST | None) -> Earlier:
    if message.send:
        given = message.send.arguments.at(None, "instructions")
        if given and message.role == "user":
            return Earlier((t.spell(given.get(), "instructions"),))
        return Earlier()
    system: list[Text] = []
    turns = history = has_breakpoint = False
    node, frame = _where_it_joins(t, message, caller)
    send = _send_given(node, frame, _MAX_MOVES)
    instructions = send and keyword(send, "instructions")
    if instructions:  # the Responses API reads them before its input
        system.append(t.text(instructions, frame).bare)
    elif message.role != "user":
        of_agent = agent_runs.prompt_in_front(t, node, frame)
        if of_agent:
            system.append(of_agent)
    for item in _flat(_before(t, node, frame, _MAX_MOVES)):
        neighbour, optional = _neighbour(t, item), isinstance(item, Spread)
        if neighbour.role in _SYSTEM and not turns:
            if optional and varies(neighbour.text):
                continue  # without it, this message is the first that changes
            system.append(neighbour.text.bare)
            if neighbour.breakpoint and not any(map(varies, system)):
                has_breakpoint = True
        elif neighbour.role and not optional:
            turns = True
        elif system or _is_history(item):
            history = True
    return Earlier(tuple(system), turns, history, has_breakpoint)


def later(t: Tracer, message: FoundMessage, caller: ast.AST | None) -> Later:
    is_complete = False
    if message.send:
        given = message.send.messages
        items: list[_Item] = []
        if given and message.role != "user" and not message.conversation:
            for option in options(given.get()):
                if not isinstance(option, Text):
                    items.append(Spread(option))
    else:
        node, frame = _where_it_joins(t, message, caller)
        items = _behind(t, node, frame, _MAX_MOVES)
        is_complete = _send_given(node, frame, _MAX_MOVES) is not None
    system: list[Text] = []
    opening, history = True, message.conversation
    for item in _flat(items):
        neighbour = _neighbour(t, item)
        if neighbour.role in _SYSTEM and opening:
            system.append(neighbour.text.bare)
            continue
        opening = False
        if neighbour.placeholder or _may_be_turns(item, neighbour):
            history = True
    return Later(tuple(system), history, turns=not opening, nothing=is_complete and opening)


def _may_be_turns(item: Value | Spread, neighbour: _Neighbour) -> bool:
    """A list that is out of sight, or messages that a loop adds. One optional question is not."""
    if not isinstance(item, Spread):
        return not neighbour.role and _is_history(item)
    return neighbour.role != "user" or item.times > 1


def _send_given(node: ast.AST, frame: Frame, moves: int) -> ast.Call | None:
    """The send that it goes straight to. If there is one, `_behind` sees all that follows it."""
    parent = frame.module.parents.get(node)
    match parent:
        case ast.keyword(arg="messages" | "input"):
            call = frame.module.parents[parent]
            if isinstance(call, ast.Call) and last_name(call.func) in _SENDS:
                return call
        case ast.List() if moves:
            return _send_given(parent, frame, moves - 1)
        case ast.Assign(targets=[ast.Name(id=name)]) if moves:
            uses = _uses_below(name, parent, frame)
            if len(uses) == 1:
                return _send_given(uses[0], frame, moves - 1)
    return None


def _is_history(item: Value | Spread) -> bool:
    return verdicts.computed("", [_inside(item)]).cause is Cause.HISTORY


def _where_it_joins(
    t: Tracer, message: FoundMessage, caller: ast.AST | None
) -> tuple[ast.AST, Frame]:
    """A helper such as `system(text)` returns the message, and its caller puts that in a list."""
    frame = message.frame
    if caller and isinstance(frame.module.parents.get(message.node), ast.Return):
        for each in t.callers.of(frame):
            if each.call is caller:
                return each.call, each.frame
    return message.node, frame


def _before(t: Tracer, node: ast.AST, frame: Frame, moves: int) -> list[_Item]:
    """The items in front of `node`, a message or a list of them, in the list that it joins."""
    parent = frame.module.parents.get(node)
    if parent is None or moves == 0:
        return []
    match parent:
        case ast.List() | ast.Tuple() if node in parent.elts:
            in_front = _displayed(t, parent.elts[: parent.elts.index(node)], frame)
            return [*_before(t, parent, frame, moves - 1), *in_front]
        case ast.BinOp(op=ast.Add()) if node is parent.right:
            return [*_before(t, parent, frame, moves - 1), Spread(t.value(parent.left, frame))]
        case ast.BinOp(op=ast.Add()) | ast.IfExp() | ast.Starred():
            return _before(t, parent, frame, moves - 1)
        case ast.Call(func=ast.Attribute(attr="append" | "extend", value=owner)):
            if _runs_only_if_empty(parent, owner, frame):
                return []
            if isinstance(owner, ast.Attribute) and not _is_assigned(owner, frame):
                return [Spread(t.value(owner, frame), containers.MANY)]  # it outlives the call
            return [Spread(t.value(owner, frame))]
        case ast.AugAssign(target=ast.Name() as owner):
            return [Spread(t.local(frame, owner.id, parent))]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            uses = _uses_below(name, parent, frame)
            if uses and not isinstance(node, ast.List):
                return _before(t, uses[0], frame, moves - 1)
    return []


def _behind(t: Tracer, node: ast.AST, frame: Frame, moves: int) -> list[_Item]:
    """The items that follow `node` in the list that it joins."""
    parent = frame.module.parents.get(node)
    if parent is None or moves == 0:
        return []
    match parent:
        case ast.List() | ast.Tuple() if node in parent.elts:
            following = _displayed(t, parent.elts[parent.elts.index(node) + 1 :], frame)
            return [*following, *_behind(t, parent, frame, moves - 1)]
        case ast.BinOp(op=ast.Add()) if node is parent.left:
            return [Spread(t.value(parent.right, frame)), *_behind(t, parent, frame, moves - 1)]
        case ast.BinOp(op=ast.Add()) | ast.IfExp() | ast.Starred():
            return _behind(t, parent, frame, moves - 1)
        case ast.Call(func=ast.Attribute(attr="insert", value=owner)):
            return [Spread(t.value(owner, frame))]
        case ast.Call(func=ast.Attribute(attr="append" | "extend", value=ast.Name(id=name))):
            return _added_below(t, name, parent, frame)
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            added = _added_below(t, name, parent, frame)
            for use in _uses_below(name, parent, frame):
                further = _behind(t, use, frame, moves - 1)
                if further:
                    return [*added, *further]
            return added
    return []


def _displayed(t: Tracer, items: list[ast.expr], frame: Frame) -> tuple[_Item, ...]:
    return displays.list_display(t, ast.List(items, ast.Load()), frame).items


def _uses_below(name: str, node: ast.stmt | ast.expr, frame: Frame) -> list[ast.Name]:
    return _below(node, frame.scope.loads.get(name, ()))


def _below(node: ast.stmt | ast.expr, others: Iterable[_Node]) -> list[_Node]:
    """Those that begin after the node's last line, from the top down."""
    last = node.end_lineno or node.lineno
    below = [other for other in others if other.lineno > last]
    return sorted(below, key=lambda other: other.lineno)


def _added_below(t: Tracer, name: str, node: ast.stmt | ast.expr, frame: Frame) -> list[_Item]:
    """What `name.append(...)`, `name.extend(...)` and `name += ...` add further down."""
    statements = [each for each in frame.scope.touches.get(name, ()) if isinstance(each, ast.stmt)]
    added: list[_Item] = []
    for statement in _below(node, statements):
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(attr="append"), [item])):
                value = t.value(item, frame)
                if _is_in_loop(statement, frame):
                    added.append(Spread(Items((value,)), containers.MANY))
                else:
                    added.append(value)
            case ast.Expr(ast.Call(ast.Attribute(attr="extend"), [items])):
                added.append(Spread(t.value(items, frame)))
            case ast.AugAssign(target=ast.Name(), value=items):
                added.append(Spread(t.value(items, frame)))
    return added


def _is_in_loop(statement: ast.stmt, frame: Frame) -> bool:
    for around in frame.module.ancestors(statement):
        if around is frame.node:
            break
        if isinstance(around, ast.For | ast.AsyncFor | ast.While):
            return True
    return False


def _runs_only_if_empty(call: ast.Call, items: ast.expr, frame: Frame) -> bool:
    """Is it the first to add to the list under `if not history:` or `if len(history) == 0:`?"""
    statement = frame.module.parents[call]
    branch = frame.module.parents.get(statement)
    if not isinstance(branch, ast.If) or statement not in branch.body:
        return False
    name = ast.unparse(items)
    if ast.unparse(branch.test) not in (f"not {name}", f"len({name}) == 0", f"{name} == []"):
        return False
    for before in branch.body[: branch.body.index(statement)]:
        match before:
            case ast.Expr(ast.Call(ast.Attribute(owner))) if ast.unparse(owner) == name:
                return False
    return True


def _is_assigned(owner: ast.expr, frame: Frame) -> bool:
    touches = frame.scope.touches.get(variable_of(owner) or "", ())
    return any(isinstance(node, ast.Assign | ast.AnnAssign) for node in touches)


def _flat(items: list[_Item], sure: bool = True, times: int = 1) -> Iterator[Value | Spread]:
    """Each message. One that may be missing, or may stand for many, comes as a Spread."""
    for item in items:
        if isinstance(item, ListSoFar):
            continue
        if not isinstance(item, Spread):
            yield item if sure else Spread(item, times)
            continue
        longest = longest_list(item.value)
        if longest is None:
            yield item
            continue
        is_certain = sure and item.times == 1 and len(list(options(item.value))) == 1
        yield from _flat(list(longest.items), is_certain, max(times, item.times))


def _inside(item: Value | Spread) -> Value:
    if isinstance(item, Spread):
        return item.value
    return item


def _neighbour(t: Tracer, item: Value | Spread) -> _Neighbour:
    message = next(options(_inside(item)), NOTHING)
    match message:
        case Table():
            given = Arguments((), {str(key): lazy for key, lazy in message.entries.items()})
            return _constructed(t, "", given)
        case Instance(arguments=Arguments() as given):
            return _constructed(t, message.cls.node.name, given)
        case Outside(arguments=Arguments() as given):
            return _constructed(t, message.path.rpartition(".")[2], given)
        case Items(items=(Text() as role, Text() as text)):
            if role.exact == "placeholder":
                return _Neighbour("", placeholder=True)
            return _Neighbour(ROLES.get(role.exact or "", "assistant"), _as_template(text))
        case TemplateObject():
            return _Neighbour("system", _as_template(message.text))
    return _Neighbour("")


def _constructed(t: Tracer, kind: str, given: Arguments) -> _Neighbour:
    """`kind` is the name of the message's class, which tells its role unless an argument does."""
    if "Placeholder" in kind:
        return _Neighbour("", placeholder=True)
    written = given.at(None, "role")
    if written:
        kind = exact(written.get()) or ""
        if not kind and written.node:
            kind = ast.unparse(written.node)  # such as `Role.SYSTEM`
    if not kind:
        return _Neighbour("")
    role = _role_in(kind)
    content = given.at(0, "content")
    if role not in _SYSTEM or content is None:
        return _Neighbour(role)
    has_breakpoint = blocks.described(t, content.get()).breakpoint is not None
    return _Neighbour(role, blocks.text(t, content.get()), has_breakpoint)


def _role_in(kind: str) -> str:
    """ "user", from "HumanMessage"."""
    for name, role in ROLES.items():
        if name in kind.lower():
            return role
    return "assistant"


def _as_template(text: Text) -> Text:
    return placeholders.braces(text, lambda field: placeholders.unfilled(field, filled_later=True))
