"""Finds where system and user messages are constructed, or handed to a framework."""

import ast
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial

from codemod.analysis.find import loose
from codemod.analysis.find.adapter import Adapter
from codemod.analysis.find.callee import Callee, callee_of, is_from, paths_holding_any
from codemod.analysis.find.found import LOOSE, ROLES, STRAY, FoundMessage
from codemod.analysis.find.sends import Sends
from codemod.analysis.modules import Module
from codemod.analysis.syntax import keyword, last_name
from codemod.analysis.trace import lookup
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Frame, Function, Table, exact, options
from codemod.source.deferred import Deferred
from codemod.source.search import Written

__all__ = ["LOOSE", "ROLES", "STRAY", "FoundMessage", "find_all"]

_HOPS = 2  # to tell whether something is a message
_CLASSES = {
    "SystemMessage": "system",
    "DeveloperMessage": "developer",
    "HumanMessage": "user",
    "UserMessage": "user",
}


def find_all(t: Tracer, sends: Sends, paths: Container[str] | None = None) -> list[FoundMessage]:
    """The messages in these files, or in all, in source order."""
    project = t.project

    def modules(candidates: set[str]) -> Iterator[Module]:
        wanted = [path for path in candidates if paths is None or path in paths]
        return project.modules(sorted(wanted))

    found = list(sends.prompts(paths))
    with_roles = {*project.paths_with_use("role", Written.KEY)}
    with_roles.update(project.paths_with_use("role", Written.KEYWORD))
    for module in modules(with_roles & paths_holding_any(project, ["content"])):
        found += _with_roles(t, module, sends.adapters)
    for module in modules(paths_holding_any(project, [*_CLASSES])):
        found += _of_classes(t, module, sends.adapters)
    with_changes = {*project.paths_with_use("content", Written.ASSIGNED_ITEM)}
    for module in modules(with_changes & paths_holding_any(project, ("messages", "role"))):
        found += _changed(t, module)
    for adapter in sends.adapters:
        for module in modules(paths_holding_any(project, adapter.message_words)):
            t.restart(_HOPS)
            found += adapter.messages(t, module)
    for module in modules(paths_holding_any(project, loose.WORDS)):
        found += loose.messages(t, module)
    return _in_order(found)


def _in_order(messages: list[FoundMessage]) -> list[FoundMessage]:
    """Where two searches find the same message, the first knows more about it."""
    first: dict[tuple[ast.AST, ast.AST], FoundMessage] = {}
    for message in messages:
        first.setdefault((message.node, message.content), message)
    return sorted(first.values(), key=_position)


def _position(message: FoundMessage) -> tuple[str, int, int]:
    node = message.node
    return message.frame.module.path, getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _with_roles(t: Tracer, module: Module, adapters: Sequence[Adapter]) -> Iterator[FoundMessage]:
    """`{"role": ..., "content": ...}` and `Message(role=..., content=...)`."""
    lines = module.lines_with("role", Written.KEY) + module.lines_with("role", Written.KEYWORD)
    for node in module.nodes_on(lines, partial(_holds, b"content")):
        if isinstance(node, ast.Dict):
            entries = entries_of(node)
            if "role" in entries and "content" in entries:
                yield from _with_role(t, module, node, entries["role"], entries["content"])
        elif isinstance(node, ast.Call):
            role, content = keyword(node, "role"), keyword(node, "content")
            if role is None or content is None:
                continue
            for message in _with_role(t, module, node, role, content):
                callee = callee_of(t, module, node)
                family = _family(t, callee, adapters)
                is_unseen_method = family == LOOSE and isinstance(node.func, ast.Attribute)
                if family is not None and not is_unseen_method:
                    yield replace(message, family=family)


def _holds(word: bytes, definition: Deferred) -> bool:
    return word in definition.source


def entries_of(node: ast.Dict) -> dict[object, ast.expr]:
    entries: dict[object, ast.expr] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant):
            entries[key.value] = value
    return entries


def _with_role(
    t: Tracer, module: Module, node: ast.expr, role: ast.expr, content: ast.expr
) -> Iterator[FoundMessage]:
    if isinstance(role, ast.Constant) and role.value not in ROLES:
        return
    if _is_relayed(node, content, module):
        return
    frame = t.frame_around(module, node)
    named = _role_named_in(role)
    if named:
        yield FoundMessage(frame, node, named, content)
    elif _is_chosen_by_the_program(role, frame):
        yield FoundMessage(frame, node, role, content)


def _role_named_in(role: ast.expr) -> str | None:
    """By a string in it, or by a name such as `Role.SYSTEM` or `settings.system_role`."""
    for node in ast.walk(role):
        words = last_name(node).lower().split("_")
        if isinstance(node, ast.Constant):
            words = [str(node.value)]
        for word in words:
            if word in ROLES:
                return ROLES[word]
    return None


def _is_chosen_by_the_program(role: ast.expr, frame: Frame) -> bool:
    """A local, or a setting such as `self.first_role`. `turn.role` is that of another message."""
    if isinstance(role, ast.Attribute):
        return role.attr.endswith("_role")
    if not isinstance(role, ast.Name):
        return False
    parameters = [parameter.arg for parameter in lookup.parameters(frame.node)]
    return role.id in parameters or role.id in frame.scope.bound


def _is_relayed(message: ast.expr, content: ast.expr, module: Module) -> bool:
    """`m.content` or `m["content"]` in a loop: a copy of a message that is made elsewhere."""
    if isinstance(content, ast.JoinedStr | ast.BinOp | ast.Constant):
        return False
    loops = ast.For | ast.ListComp | ast.GeneratorExp
    if not any(isinstance(around, loops) for around in module.ancestors(message)):
        return False
    for node in ast.walk(content):
        match node:
            case ast.Attribute(attr="content") | ast.Constant(value="content"):
                return True
    return False


def _family(t: Tracer, callee: Callee, adapters: Sequence[Adapter]) -> str | None:
    """The callee's framework, or "". None for the project's functions: tracing goes into those."""
    t.restart(_HOPS)
    if any(isinstance(value, Function) for value in callee.values):
        return None
    for library in callee.libraries:
        for adapter in adapters:
            if is_from(library.path, *adapter.packages):
                return adapter.name
    if callee.is_out_of_sight:
        return LOOSE
    return ""


def _of_classes(t: Tracer, module: Module, adapters: Sequence[Adapter]) -> Iterator[FoundMessage]:
    """`SystemMessage(...)` and its like, which several frameworks have."""
    for name, role in _CLASSES.items():
        for spelling in _spellings(module, name):
            for call in module.calls_named(spelling):
                content = keyword(call, "content") or next(iter(call.args), None)
                if content is None or isinstance(content, ast.Starred):
                    continue
                if _is_relayed(call, content, module):
                    continue
                callee = callee_of(t, module, call)
                family = _family(t, callee, adapters)
                if family is None or family == LOOSE:
                    family = ""
                yield FoundMessage(callee.frame, call, role, content, family)


def _spellings(module: Module, name: str) -> list[str]:
    """The name itself, and those that it is imported as."""
    found = [name]
    for node in module.named(name):
        if isinstance(node, ast.alias) and node.asname and node.asname not in found:
            found.append(node.asname)
    return found


def _changed(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`messages[0]["content"] = ...`, where the first message is known to be a system message."""
    for node in module.nodes_on(module.lines_with("content", Written.ASSIGNED_ITEM)):
        match node:
            case ast.Assign([target], content) | ast.AugAssign(target, _, content):
                match target:
                    case ast.Subscript(ast.Subscript(_, ast.Constant(0)), ast.Constant("content")):
                        yield from _replacing(t, module, node, target.value, content)


def _replacing(
    t: Tracer, module: Module, node: ast.stmt, first: ast.expr, content: ast.expr
) -> Iterator[FoundMessage]:
    t.restart(_HOPS)
    frame = t.frame_around(module, node)
    for old in options(t.value(first, frame)):
        if not isinstance(old, Table):
            continue
        role = old.entries.get("role")
        if role and exact(role.get()) in ("system", "developer"):
            # An addition to a message of the same function is part of that message's text.
            if not (isinstance(node, ast.AugAssign) and role.frame is frame):
                yield FoundMessage(frame, node, "system", content, was=old.node)
            return
