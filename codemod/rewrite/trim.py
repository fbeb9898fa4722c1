"""Cuts the runtime down to the definitions that a project uses."""

import ast
import re
from collections.abc import Collection


def trimmed(text: str, wanted: Collection[str]) -> str:
    """`text` with only the top-level statements that the names in `wanted` need."""
    body = ast.parse(text).body
    needed, kept = set(wanted), set()
    while fresh := [node for node in body if node not in kept and _defines(node) & needed]:
        kept.update(fresh)
        needed.update(n.id for node in fresh for n in ast.walk(node) if isinstance(n, ast.Name))

    lines, end = text.splitlines(keepends=True), 0
    result, gap = "", 0
    for index, node in enumerate(body):
        # A statement takes the comments above it along, and leaves its blank lines.
        chunk, end = "".join(lines[end : node.end_lineno]), node.end_lineno or 0
        code = chunk.lstrip("\n")
        gap = max(gap, len(chunk) - len(code))
        if index == 0 or node in kept or getattr(node, "module", "") == "__future__":
            if isinstance(node, ast.ImportFrom) and node in kept:
                names = ", ".join(alias.name for alias in node.names if alias.name in needed)
                code = re.sub(r"(?<= import ).*", names, code)
            result, gap = result + "\n" * gap + code, 0
    return result


def _defines(node: ast.stmt) -> set[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {alias.name for alias in aliases}
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
