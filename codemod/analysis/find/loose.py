"""A system prompt that is given to a function which is out of sight."""

import ast
from collections.abc import Iterator

from codemod.analysis.find.callee import callee_of
from codemod.analysis.find.found import LOOSE, FoundMessage
from codemod.analysis.modules import Module
from codemod.analysis.syntax import last_name
from codemod.analysis.trace.tracer import Tracer
from codemod.source.search import Written

_KEYWORDS = ("system_prompt", "system_message")
_FILLS_A_TEMPLATE = ("format", "render", "dict", "update")
WORDS = _KEYWORDS
_HOPS = 2


def messages(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`self.ask(question, system_prompt=text)`, where `ask` was passed in."""
    for name in _KEYWORDS:
        for node in module.named(name, Written.KEYWORD):
            call = module.parents.get(node)
            if not isinstance(node, ast.keyword) or not isinstance(call, ast.Call):
                continue
            if isinstance(node.value, ast.Call) and last_name(node.value.func).endswith("Message"):
                continue  # which is found as a message
            t.restart(_HOPS)
            callee = callee_of(t, module, call)
            if callee.name not in _FILLS_A_TEMPLATE and callee.is_out_of_sight:
                yield FoundMessage(callee.frame, call, "system", node.value, LOOSE)
