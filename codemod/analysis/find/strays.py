"""Long prompts that were not traced to a message: reported, so that none is lost in silence."""

import ast
import re
from collections.abc import Collection, Iterator

from codemod.analysis.find.messages import STRAY, Message
from codemod.analysis.modules import Def, Module
from codemod.analysis.sites import Place
from codemod.analysis.trace.tracer import Tracer

_PLACEHOLDER = re.compile(rb"\{\w+\}")
_PROMPT = re.compile("prompt|instruction", re.IGNORECASE)
_BYTES_PER_TOKEN = 3


def find_strays(t: Tracer, traced: Collection[Place]) -> Iterator[Message]:
    least = t.settings.min_tokens * _BYTES_PER_TOKEN
    for path, data in t.project.sources.items():
        lines = set(_long_strings(data, least)) if path in t.project.tree.targets else set()
        lines -= {line for line in lines if Place(path, line) in traced}
        if lines and (module := t.project.module(path)):
            for node in list(module.nodes_on(sorted(lines))):
                if isinstance(node, ast.Constant | ast.JoinedStr) and node.lineno in lines:
                    yield from _message(t, node, module)


def _long_strings(data: bytes, least: int) -> Iterator[int]:
    """The first line of each long, triple-quoted template that is no docstring."""
    parts = data.split(b'"""')
    for index in range(1, len(parts), 2):
        if len(parts[index]) >= least and _PLACEHOLDER.search(parts[index]):
            before = parts[index - 1].rstrip()
            if before and not before.endswith(b":"):
                yield 1 + sum(part.count(b"\n") for part in parts[:index])


def _message(t: Tracer, node: ast.expr, module: Module) -> Iterator[Message]:
    statement, scope = module.statement(node), module.scope_around(node)
    if statement is None or module.in_string(node) or isinstance(statement, ast.Expr):
        return
    name = module.file.line(statement.lineno).partition("=")[0][:80]
    name += scope.name if isinstance(scope, Def) else ""
    if _PROMPT.search(name + module.path):
        role = "system" if "system" in name.lower() else "user"
        frame = t.frame_around(module, node)
        yield Message(frame, node, role, node, STRAY, unfilled=isinstance(node, ast.Constant))
