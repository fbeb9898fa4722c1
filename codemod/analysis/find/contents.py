"""A message's text, and what stands around it."""

import ast
from collections.abc import Iterator
from functools import partial

from codemod.analysis.find import blocks
from codemod.analysis.find.blocks import Blocks
from codemod.analysis.find.callee import fields
from codemod.analysis.find.composition import filled_in, results, returned_by
from codemod.analysis.find.found import LOOSE, STRAY, FoundMessage
from codemod.analysis.find.namesakes import with_namesakes
from codemod.analysis.find.neighbours import Earlier, Later, earlier, later
from codemod.analysis.modules import Module
from codemod.analysis.syntax import Def, last_name, variable_of
from codemod.analysis.template import EMPTY, Either, Text, concat
from codemod.analysis.trace import displays, filling, placeholders, verdicts
from codemod.analysis.trace.tracer import Tracer

__all__ = ["Blocks", "Earlier", "Later", "blocks_of", "earlier", "later", "text_of"]

_FILLERS = ("invoke", "ainvoke", "stream", "astream", "partial", "format_messages", "format_prompt")


def text_of(t: Tracer, message: FoundMessage) -> Text:
    if message.text is not None:
        return message.text
    if message.composition:
        return message.composition.text
    content, frame = message.content, message.frame
    if isinstance(content, Def):
        return t.spell(returned_by(t, frame), content.name)
    match message.node:
        case ast.AugAssign(target=ast.Subscript() as slot):
            start = t.spell(displays.subscript(t, slot, frame), "content")
            return concat([start, t.text(content, frame).bare])
    value = t.value(content, frame)
    if blocks.are_blocks(value):
        return blocks.text(t, value)
    text = t.text(content, frame)
    if message.unfilled:
        field = partial(_filled_later, t, frame.module)
        if message.syntax == "jinja":
            return filled_in(text, partial(_rendered, t, field))
        return filled_in(text, partial(placeholders.braces, fill=field))
    if message.role != "user" and message.family not in (LOOSE, STRAY):
        text = with_namesakes(t, text)
    return text.then(*_appended_later(t, message))


def blocks_of(t: Tracer, message: FoundMessage) -> Blocks:
    if message.until_breakpoint is not None:
        return Blocks(breakpoint=message.until_breakpoint)
    if message.text is not None or message.pieces or isinstance(message.content, Def):
        return Blocks()
    return blocks.described(t, t.value(message.content, message.frame))


def _rendered(t: Tracer, field: placeholders.Fill, template: Text) -> Text:
    return filling.in_syntax(template, "jinja", field, t.project.tree)


def _filled_later(t: Tracer, module: Module, field: str) -> Text:
    """A LangChain variable, by what this file passes under its name."""
    for node in module.nodes_near_word(field):
        if isinstance(node, ast.Call) and last_name(node.func) in _FILLERS:
            given = t.arguments(node, t.frame_around(module, node))
            value = given.at(None, field) or fields(t, given.at(0)).get(field)
            if value:
                return t.spell(verdicts.named(results(t, value.get()), (field,)), field)
    return placeholders.unfilled(field, filled_later=True)


def _appended_later(t: Tracer, message: FoundMessage) -> Iterator[Either]:
    """`messages[0]["content"] += more`, further down in the same function."""
    frame, statement = message.frame, message.frame.module.statement(message.node)
    if message.role == "user" or statement is None:
        return
    holder = _holder(statement)
    if holder is None:
        return
    for node in frame.module.nodes_near_word("+="):
        if not isinstance(node, ast.AugAssign) or node.lineno <= statement.lineno:
            continue
        if _owner(node.target) == holder and frame.module.scope_around(node) is frame.node:
            yield Either((t.text(node.value, frame).bare, EMPTY))


def _holder(statement: ast.stmt) -> str | None:
    """The variable that this statement puts a message in, or at the start of."""
    match statement:
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
            return variable_of(target)
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "insert"))):
            return variable_of(owner)
    return None


def _owner(target: ast.expr) -> str | None:
    """`messages`, from `messages[0]["content"]`; `message`, from `message.content`."""
    match target:
        case ast.Subscript(message, ast.Constant("content")) | ast.Attribute(message, "content"):
            match message:
                case ast.Subscript(messages, ast.Constant(0)):
                    return variable_of(messages)
            return variable_of(message)
    return None
