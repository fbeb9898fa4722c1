import ast
from collections.abc import Iterator

from codemod.analysis.sites import Send
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Text, sample, varies
from codemod.analysis.trace import containers, verdicts
from codemod.analysis.trace.values import NONE, Lazy, Table, Value, options
from codemod.provider import tokens
from codemod.rules.breakpoints import (
    FIELD,
    OPTIONS,
    breakpoints,
    breakpoints_in,
    field_uses,
    gets_one_from_us,
    is_explicit,
)
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_MESSAGE = "explicit mode caches only at breakpoints, and this request has none: caching is off"
_TOO_LATE = (
    "explicit mode caches only at breakpoints, and this request's only one follows text that "
    "changes: the static text is written again each time"
)
_ADVICE = f'put `{FIELD}` on the last static block, or use the mode "implicit"'


def _find(program: Program) -> Iterator[Problem]:
    if not program.mentions(OPTIONS):
        return
    for send in program.sends_with(OPTIONS):
        if not is_explicit(send) or gets_one_from_us(program, send):
            continue
        if _has_none(program, send):
            yield Problem(send.place, _MESSAGE, _ADVICE, send=send)
        elif _has_only_a_late_one(program, send):
            yield Problem(send.place, _TOO_LATE, _ADVICE, send=send)


def _has_only_a_late_one(program: Program, send: Send) -> bool:
    """A long static message, and the one breakpoint on the question behind it."""
    given = program.messages(send)
    if given is None or len(breakpoints(program, send)) != 1 or _is_handed_around(given):
        return False
    messages = containers.plain_items(program.value(given))
    if not messages or not breakpoints_in(messages[-1]):
        return False
    *opening, last = messages
    static = ""
    for message in opening:
        for leaf in verdicts.leaves([message]):
            if not isinstance(leaf, Text):
                continue
            if varies(leaf):
                return False  # a conversation, or else the concern of PC101
            static += sample(leaf)
    for block in containers.plain_items(_content_of(last)) or ():
        if any(not hole.verdict.static for hole in program.holes(block)):
            return tokens.count(static) >= program.settings.min_tokens
        if breakpoints_in(block):
            break
    return False


def _content_of(message: Value) -> Value:
    content = containers.as_table(message).entries.get("content")
    if content is None:
        return NONE
    return content.get()


def _has_none(program: Program, send: Send) -> bool:
    if not any(field_uses(program)):
        return True
    messages = program.messages(send)
    if messages is None or breakpoints(program, send) or _is_handed_around(messages):
        return False
    return all(map(_opens_with_plain_text, options(program.value(messages))))


def _is_handed_around(messages: Lazy) -> bool:
    """Does other code get the chance to add a breakpoint?"""
    if isinstance(messages.node, ast.List | ast.BinOp):
        return False
    if not isinstance(messages.node, ast.Name) or messages.frame is None:
        return True
    for load in messages.frame.scope.loads[messages.node.id]:
        use = messages.frame.module.parents[load]
        if load is not messages.node and last_name(use) not in ("append", "extend"):
            return True
    return False


def _opens_with_plain_text(value: Value) -> bool:
    messages = containers.plain_items(value)
    if not messages or not all(isinstance(message, Table) for message in messages):
        return False
    content = containers.as_table(messages[0]).entries.get("content")
    return content is not None and all(isinstance(o, Text) for o in options(content.get()))


RULE = Rule(
    "PC111",
    "explicit-without-breakpoint",
    "Explicit mode is on, but there is no breakpoint.",
    _find,
)
