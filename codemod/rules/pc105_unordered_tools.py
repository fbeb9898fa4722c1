import ast
from collections.abc import Iterator

from codemod.analysis.syntax import last_name, variable_of
from codemod.rules import origins
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule
from codemod.rules.tools import definitions

_SET = "a set, whose order differs from one process to the next"
_LISTING = "a folder's listing, whose order differs from one machine to the next"
_CALLS = {
    **dict.fromkeys(["set", "frozenset", "union", "intersection", "difference"], _SET),
    **dict.fromkeys(["listdir", "scandir", "iterdir", "glob", "rglob", "iglob"], _LISTING),
    "as_completed": "tasks, in the order in which they finish",
}


def _find(program: Program) -> Iterator[Problem]:
    for given in definitions(program):
        roots = origins.trace(program.tracer, given.value, deep=True)
        for origin in origins.walk(roots, _where_order_comes_from):
            if source := _unordered(origin.node):
                place = program.reported_at(origin.place, given.send.place)
                message = f"`{given.name}` takes its order from {source}"
                yield Problem(place, message, "put sorted() around it", send=given.send)


def _where_order_comes_from(origin: Origin) -> list[Origin]:
    if _unordered(origin.node) or _is_sorted_in_place(origin):
        return []
    return origin.parts()


def _unordered(node: ast.expr) -> str | None:
    match node:
        case ast.Set(elts=[only]) if not isinstance(only, ast.Starred):
            return None
        case ast.Set(elts=items) if all(map(_is_number, items)):
            return None  # numbers hash alike in every process
        case ast.Set() | ast.SetComp() | ast.BinOp(left=ast.Call(func=ast.Attribute(attr="keys"))):
            return _SET
        case ast.Call():
            return _CALLS.get(last_name(node.func))
    return None


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int)


def _is_sorted_in_place(origin: Origin) -> bool:
    variable = variable_of(origin.node)
    if variable is None:
        return False
    for node in origin.module.named("sort"):
        match node:
            case ast.Attribute(value=owner, attr="sort") if variable_of(owner) == variable:
                return True
    return False


RULE = Rule("PC105", "unordered-tools", "Tools or a schema are built in an unstable order.", _find)
