import ast
from collections.abc import Iterator

from codemod.analysis.modules import last_name
from codemod.analysis.sites import Send, Status
from codemod.analysis.template import Text
from codemod.analysis.trace import containers
from codemod.analysis.trace.values import Table, Value, options
from codemod.rules.breakpoints import FIELD, OPTIONS, breakpoints, is_explicit
from codemod.rules.program import Program, carries
from codemod.rules.rule import Problem, Rule

_MESSAGE = "explicit mode caches only at breakpoints, and this request has none: caching is off"
_ADVICE = f'put `{FIELD}` on the last static block, or use the mode "implicit"'


def _find(program: Program) -> Iterator[Problem]:
    for send in filter(is_explicit, program.sends_with(OPTIONS)):
        if _gets_one_from_us(program, send):
            continue
        marks_some = program.mentions(FIELD)
        if not marks_some or (not breakpoints(program, send) and _is_in_sight(program, send)):
            yield Problem(send.place, _MESSAGE, _ADVICE, send=send)


def _gets_one_from_us(program: Program, send: Send) -> bool:
    cut = carries(send, (site for site in program.sites if site.status is Status.MIGRATED))
    return send.wrapped and program.settings.breakpoints and cut


def _is_in_sight(program: Program, send: Send) -> bool:
    """The opening message is plain text, and nothing else gets the chance to mark it."""
    lazy = program.messages(send)
    if not (lazy and lazy.frame and lazy.node):
        return False
    if isinstance(lazy.node, ast.Name):
        uses = (lazy.frame.module.parents[n] for n in lazy.frame.scope.loads[lazy.node.id])
        others = [use for use in uses if last_name(use) not in ("append", "extend")]
        if len(others) > 1:
            return False
    elif not isinstance(lazy.node, ast.List | ast.BinOp):
        return False
    lists = [containers.plain_items(option) for option in options(lazy.get())]
    return all(items and _is_plain(items[0]) and _are_dicts(items) for items in lists)


def _is_plain(message: Value) -> bool:
    content = message.entries.get("content") if isinstance(message, Table) else None
    return content is not None and all(isinstance(o, Text) for o in options(content.get()))


def _are_dicts(messages: list[Value]) -> bool:
    return all(isinstance(message, Table) for message in messages)


RULE = Rule(
    "PC111",
    "explicit-without-breakpoint",
    "Explicit mode is on, but there is no breakpoint.",
    _find,
)
