"""The LibCST transformers. Each gets a template, with a placeholder for the user's code.

LibCST is slow on whole files, and crashes on some thousands of joined strings. So it never sees
a prompt: what it puts around the placeholder is spliced around the user's own bytes.
"""

from collections.abc import Sequence

import libcst as cst

_PLACEHOLDER = "__user_code__"


class _AddCall(cst.CSTTransformer):
    """Lifts static text, adds a marker or wraps a send: `x` becomes `function(x, ...)`."""

    def __init__(self, function: str, arguments: Sequence[str]) -> None:
        self.call = cst.ensure_type(
            cst.parse_expression(f"{function}({', '.join([_PLACEHOLDER, *arguments])})"), cst.Call
        )

    def leave_Expr(self, original_node: cst.Expr, updated_node: cst.Expr) -> cst.Expr:
        first, *rest = self.call.args
        call = self.call.with_changes(args=[first.with_changes(value=updated_node.value), *rest])
        return updated_node.with_changes(value=call)


class _AddNames(cst.CSTTransformer):
    """Fills an import with (name, local name) pairs."""

    def __init__(self, names: Sequence[tuple[str, str]]) -> None:
        self.names = [
            cst.ImportAlias(cst.Name(name), None if local == name else cst.AsName(cst.Name(local)))
            for name, local in names
        ]

    def leave_ImportFrom(
        self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom
    ) -> cst.ImportFrom:
        return updated_node.with_changes(names=self.names)


def call_around(calls: Sequence[tuple[str, Sequence[str]]]) -> tuple[str, str]:
    """The code before and after a value, for (function, arguments) calls, innermost first."""
    template = cst.parse_module(_PLACEHOLDER)
    for function, arguments in calls:
        template = template.visit(_AddCall(function, arguments))
    before, _, after = template.code.partition(_PLACEHOLDER)
    return before, after


def import_statement(module: str, names: Sequence[tuple[str, str]]) -> str:
    return cst.parse_module(f"from {module} import {_PLACEHOLDER}").visit(_AddNames(names)).code
