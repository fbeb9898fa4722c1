"""Recognises calls into the generated module, in code that is migrated already."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from codemod.analysis.edits import MARKS, WRAPPERS, Helper
from codemod.analysis.project import Project
from codemod.analysis.trace.values import Frame, Outside, exact, options

if TYPE_CHECKING:
    from codemod.analysis.trace.tracer import Tracer

GENERATED = "<generated>."


def is_helper(project: Project, module: str, stem: str | None, name: str) -> bool:
    if name not in MARKS | WRAPPERS:
        return False
    return project.is_generated(f"{stem}.py") if stem else "prompt_layout" in module


def helper_of(t: Tracer, call: ast.expr, frame: Frame) -> Helper | None:
    if not (frame.module.has_marks and isinstance(call, ast.Call) and call.args):
        return None
    callee = next(options(t.value(call.func, frame)), None)
    if not (isinstance(callee, Outside) and callee.path.startswith(GENERATED) and not callee.node):
        return None

    def marker(node: ast.expr) -> str:
        return exact(t.value(node, frame)) or ""

    arguments = tuple(
        (marker(node.elts[0]), marker(node.elts[-1]))
        if isinstance(node, ast.Tuple) and node.elts
        else marker(node)
        for node in call.args[1:]
    )
    flags = [(k.arg, k.value) for k in call.keywords if isinstance(k.value, ast.Constant)]
    keywords = tuple((name, True) for name, flag in flags if name and flag.value is True)
    return Helper(callee.path.removeprefix(GENERATED), arguments, keywords)
