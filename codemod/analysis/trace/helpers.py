"""Recognises calls into the generated module, in code that is migrated already."""

from __future__ import annotations

import ast

from codemod.analysis.edits import HOOK, MARKS, WRAPPERS, Helper
from codemod.analysis.modules import Module
from codemod.analysis.project import Project
from codemod.analysis.syntax import last_name
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import Frame, Outside, exact, options

GENERATED = "<generated>."
_FUNCTIONS = MARKS | WRAPPERS | {HOOK}


def is_helper(project: Project, module: str, stem: str | None, name: str) -> bool:
    if name not in _FUNCTIONS:
        return False
    if stem:
        return project.is_generated(f"{stem}.py")
    return "prompt_layout" in module


def helper_of(t: Tracing, call: ast.expr, frame: Frame) -> Helper | None:
    """The mark or the wrapper that `call` is, if it is one."""
    if not (frame.module.has_marks and isinstance(call, ast.Call) and call.args):
        return None
    function = _generated_function(t, call, frame)
    if function is None or function == HOOK:
        return None
    arguments: list[str | tuple[str, str]] = []
    for node in call.args[1:]:
        if isinstance(node, ast.Tuple) and node.elts:
            arguments.append((_words(t, node.elts[0], frame), _words(t, node.elts[-1], frame)))
        else:
            arguments.append(_words(t, node, frame))
    keywords: list[tuple[str, str | bool]] = []
    for keyword in call.keywords:
        if keyword.arg == "after":
            keywords.append((keyword.arg, _words(t, keyword.value, frame)))
        elif keyword.arg and isinstance(keyword.value, ast.Constant) and keyword.value.value:
            keywords.append((keyword.arg, True))
    return Helper(function, tuple(arguments), tuple(keywords), frame.module.path, call)


def installs_hook(t: Tracing, module: Module) -> bool:
    """Does importing this module call `install()`?"""
    if not module.has_marks:
        return False
    for statement in module.file.tree.body:
        match statement:
            case ast.Expr(ast.Call(args=[]) as call):
                t.restart()
                if _generated_function(t, call, t.frame_around(module, call)) == HOOK:
                    return True
    return False


def _generated_function(t: Tracing, call: ast.Call, frame: Frame) -> str | None:
    if not isinstance(call.func, ast.Name) and last_name(call.func) not in _FUNCTIONS:
        return None  # only a plain name can be an alias, and a method's object is slow to trace
    callee = next(options(t.value(call.func, frame)), None)
    if isinstance(callee, Outside) and callee.path.startswith(GENERATED) and not callee.node:
        return callee.path.removeprefix(GENERATED)
    return None


def _words(t: Tracing, node: ast.expr, frame: Frame) -> str:
    return exact(t.value(node, frame)) or ""
