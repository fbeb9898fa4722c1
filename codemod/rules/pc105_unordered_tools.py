import ast
from collections.abc import Iterator

from codemod.analysis.modules import last_name
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule
from codemod.rules.tools import definitions

_SET = "a set, whose order differs from one process to the next"
_CALLS = {
    **dict.fromkeys(["set", "frozenset", "union", "intersection", "difference"], _SET),
    **dict.fromkeys(
        ["listdir", "scandir", "iterdir", "glob", "rglob", "iglob"],
        "a folder's listing, whose order differs from one machine to the next",
    ),
    "as_completed": "tasks, in the order in which they finish",
}


def _find(program: Program) -> Iterator[Problem]:
    for given in definitions(program):
        origins = list(program.tracer.origins(given.value, deep=True, stop=_hides_order))
        sorted_later = _sorted_in_place(origins)
        for origin in origins:
            if (source := _unordered(origin.node)) and not sorted_later:
                place = program.reported_at(origin.place, given.place)
                message = f"`{given.name}` takes its order from {source}"
                yield Problem(place, message, "put sorted() around it", send=given.send)


def _unordered(node: ast.expr) -> str | None:
    match node:
        case ast.Set(elts=items):
            # Numbers hash alike in every process.
            numbers = all(isinstance(getattr(item, "value", None), int) for item in items)
            alone = len(items) == 1 and not isinstance(items[0], ast.Starred)
            return None if numbers or alone else _SET
        case ast.SetComp():
            return _SET
        case ast.BinOp(left=ast.Call(func=ast.Attribute(attr="keys"))):
            return _SET
        case ast.Call():
            return _CALLS.get(last_name(node.func))
    return None


def _hides_order(node: ast.expr) -> bool:
    return _unordered(node) is not None


def _sorted_in_place(origins: list[Origin]) -> bool:
    named = (origin for origin in origins if last_name(origin.node))
    return any(f"{last_name(o.node)}.sort(" in o.frame.module.file.text for o in named)


RULE = Rule("PC105", "unordered-tools", "Tools or a schema are built in an unstable order.", _find)
