"""A message's text, and the messages that come before it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from codemod.analysis.find.messages import ROLES, Message
from codemod.analysis.modules import Def, Module, last_name, variable_of
from codemod.analysis.sites import Cause
from codemod.analysis.template import EMPTY, Either, Hole, Marked, Text, concat, varies
from codemod.analysis.trace import containers, placeholders, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Frame,
    Instance,
    Items,
    Outside,
    Pause,
    Spread,
    Stencil,
    Table,
    Value,
    each,
    exact,
    options,
)

_FILLERS = ("invoke", "ainvoke", "stream", "astream", "partial", "format_messages", "format_prompt")
_MAX_MOVES = 6


@dataclass(frozen=True)
class Earlier:
    """What comes before a message in its list."""

    system: tuple[Text, ...] = ()
    turns: bool = False  # there are other messages, for certain
    history: bool = False  # there may be


def text_of(t: Tracer, message: Message) -> Text:
    content, frame = message.content, message.frame
    if isinstance(content, Def):
        ends = sorted(frame.scope.results, key=lambda end: end.lineno)
        texts = tuple(t.text(end.value, frame) for end in ends if end.value)
        return Text([Either(texts, content.name)])
    if isinstance(message.node, ast.AugAssign) and isinstance(
        slot := message.node.target, ast.Subscript
    ):
        start = t.spell(containers.subscript(t, slot, frame), "content")
        return concat([start, t.text(content, frame).bare])
    value = t.value(content, frame)
    if any(isinstance(option, Items) for option in options(value)):
        return t.spell(each(value, lambda blocks: _all_blocks(t, blocks)), "content")
    text = t.text(content, frame)
    if message.unfilled:
        kept = [part for part in text.parts if isinstance(part, Marked)]
        anchor = t.anchor(content, frame)
        filled = placeholders.braces(text, lambda field: _filled_later(t, frame.module, field))
        return filled.then(*kept, *[replace(anchor, unfilled=True)] if anchor else [])
    return text.then(*_appended_later(t, message))


def _all_blocks(t: Tracer, content: Value) -> Value:
    """Only the first can be marked. A program that sets its own breakpoint is left to it."""
    blocks = [b for b in containers.plain_items(content) or () if isinstance(b, Table)]
    if len(blocks) < 2 or any("prompt_cache_breakpoint" in block.entries for block in blocks):
        return _first_block(content)
    later = (block.entries["text"].get() for block in blocks[1:] if "text" in block.entries)
    rest = (t.spell(text, "content").bare for text in later)
    return concat([t.spell(_first_block(content), "content"), *rest])


def _first_block(content: Value) -> Value:
    if not isinstance(content, Items):
        return content
    first = next((item for item in content.items if not isinstance(item, Pause)), None)
    if isinstance(first, Table) and "text" in first.entries:
        return first.entries["text"].get()
    return Hole("content")


def _filled_later(t: Tracer, module: Module, field: str) -> Text:
    """A LangChain variable, by what this file passes under its name."""
    for node in module.nodes_near_word(field):
        if isinstance(node, ast.Call) and last_name(node.func) in _FILLERS:
            given = t.arguments(node, t.frame_around(module, node))
            table = containers.as_table(given.positional[0].get()) if given.positional else None
            if lazy := given.at(None, field) or (table.entries.get(field) if table else None):
                return t.spell(verdicts.named(lazy.get(), (field,)), field)
    return placeholders.unfilled(field, filled_later=True)


def _appended_later(t: Tracer, message: Message) -> Iterator[Either]:
    """`messages[0]["content"] += more`, further down in the same function."""
    frame, statement = message.frame, message.frame.module.statement(message.node)
    if message.role == "user" or not isinstance(frame.node, Def) or statement is None:
        return
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return
    holder = variable_of(
        statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    )
    targets = {
        f"{holder}{slot}{key}" for slot in ("", "[0]") for key in ("['content']", ".content")
    }
    additions = [node for node in ast.walk(frame.node) if isinstance(node, ast.AugAssign)]
    for addition in sorted(additions, key=lambda node: node.lineno):
        if addition.lineno > statement.lineno and ast.unparse(addition.target) in targets:
            yield Either((t.text(addition.value, frame).bare, EMPTY))


def earlier(t: Tracer, message: Message, caller: ast.AST | None) -> Earlier:
    if message.send:
        lazy = message.send.arguments.at(None, "instructions") if message.role == "user" else None
        return Earlier((t.spell(lazy.get(), "instructions"),) if lazy else ())
    found = Earlier()
    node, frame = message.node, message.frame
    if caller and isinstance(frame.module.parents.get(node), ast.Return):  # `system(text)`
        made = ((c.call, c.frame) for c in t.callers.of(frame) if c.call is caller)
        node, frame = next(made, (node, frame))
    for item in _flat(_before(t, node, frame, _MAX_MOVES)):
        role, content = _role_and_content(t, item)
        if role in ("system", "developer") and not found.turns:
            if isinstance(item, Spread) and varies(content):
                continue  # without it, this message is the first that changes
            found = replace(found, system=(*found.system, content.bare))
        elif role and not isinstance(item, Spread):
            found = replace(found, turns=True)
        elif found.system or verdicts.computed("", [_inside(item)]).cause is Cause.HISTORY:
            found = replace(found, history=True)
    return found


def _before(t: Tracer, node: ast.AST, frame: Frame, moves: int) -> list[Value | Spread | Pause]:
    """The items in front of `node`, a message or a list of them, in the list that it joins."""
    parent = frame.module.parents.get(node)
    if parent is None or moves == 0:
        return []
    match parent:
        case ast.List() | ast.Tuple():
            in_front = list(takewhile(lambda item: item is not node, parent.elts))
            shown = containers.list_display(t, ast.List(in_front, ast.Load()), frame)
            return [*_before(t, parent, frame, moves - 1), *shown.items]
        case ast.BinOp(op=ast.Add()):
            left = [Spread(t.value(parent.left, frame))] if node is parent.right else []
            return [*_before(t, parent, frame, moves - 1), *left]
        case ast.IfExp() | ast.Starred():
            return _before(t, parent, frame, moves - 1)
        case ast.Call(func=ast.Attribute(attr="append" | "extend", value=owner)):
            kept = isinstance(owner, ast.Attribute) and not _is_assigned(owner, frame)
            return [Spread(t.value(owner, frame), containers.MANY if kept else 1)]
        case ast.AugAssign(target=ast.Name() as owner):
            return [Spread(t.local(frame, owner.id, parent))]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            later = [
                load for load in frame.scope.loads.get(name, ()) if load.lineno > parent.lineno
            ]
            if later and not isinstance(node, ast.List):
                return _before(t, min(later, key=lambda load: load.lineno), frame, moves - 1)
    return []


def _is_assigned(owner: ast.expr, frame: Frame) -> bool:
    touches = frame.scope.touches.get(variable_of(owner) or "", ())
    return any(isinstance(node, ast.Assign | ast.AnnAssign) for node in touches)


def _flat(items: list[Value | Spread | Pause], sure: bool = True) -> Iterator[Value | Spread]:
    """Each message. One that may be missing, and is not a system message, comes as a Spread."""
    for item in items:
        if isinstance(item, Spread):
            found = list(options(item.value))
            lists = [option for option in found if isinstance(option, Items)]
            longest = max(lists, key=lambda option: len(option.items), default=None)
            certain = sure and len(found) == 1 and item.times == 1
            yield from _flat(list(longest.items), certain) if longest else [item]
        elif not isinstance(item, Pause):
            yield item if sure else Spread(item)


def _inside(item: Value | Spread) -> Value:
    return item.value if isinstance(item, Spread) else item


def _role_and_content(t: Tracer, item: Value | Spread) -> tuple[str, Text]:
    role, content = "", None
    match message := next(options(_inside(item)), NOTHING):
        case Table():
            given = Arguments((), {str(key): lazy for key, lazy in message.entries.items()})
        case Instance(arguments=Arguments() as given):
            role = message.cls.node.name
        case Outside(arguments=Arguments() as given):
            role = message.path.rpartition(".")[2]
        case Items(items=(Text() as name, Text() as text)):
            return ROLES.get(name.exact or "", "assistant"), placeholders.braces(text, _later)
        case Stencil():
            return "system", placeholders.braces(message.text, _later)
        case _:
            return "", EMPTY
    if written := given.at(None, "role"):
        role = exact(written.get()) or (ast.unparse(written.node) if written.node else "")
    if "Placeholder" in role:
        return "", EMPTY
    role = next((ROLES[name] for name in ROLES if name in role.lower()), role and "assistant")
    content = given.at(0, "content") if role in ("system", "developer") else None
    return role, t.spell(each(content.get(), _first_block), "content") if content else EMPTY


def _later(field: str) -> Text:
    return placeholders.unfilled(field, filled_later=True)
