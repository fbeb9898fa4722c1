"""What a node says by itself, wherever it stands."""

import ast

Def = ast.FunctionDef | ast.AsyncFunctionDef
ScopeNode = ast.Module | ast.ClassDef | ast.Lambda | Def
ForLoop = ast.For | ast.AsyncFor | ast.comprehension
MUTATORS = frozenset(
    {"append", "appendleft", "extend", "insert", "update", "setdefault", "write", "add"}
)


def variable_of(node: ast.AST) -> str | None:
    """`name` or `owner.name`: the things whose assignments we follow."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return None


def last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def dotted(node: ast.AST) -> str:
    """`a.b.c`, less any start that is not a name."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def keyword(call: ast.Call, *names: str) -> ast.expr | None:
    for given in call.keywords:
        if given.arg in names:
            return given.value
    return None
