"""Tells the way that a prompt travels from the values that stand beside it.

In `ask(prompt=f"{RULES} {hits}", user=user)`, `hits` and `user` are side values. Static text is
seldom far from where it is put into a prompt, while what leads to `hits` can be the whole program.
So a side value gets few steps, and if those are not enough, only a shallow look.
"""

import ast

from codemod.analysis.modules import Module
from codemod.analysis.syntax import ForLoop
from codemod.analysis.trace import names

# The keys and keywords under which the APIs take a prompt, or what holds one.
_CARRIERS = frozenset({"messages", "message", "role", "content", "input", "json"})


def is_side_value(node: ast.expr, module: Module) -> bool:
    given_as = _given_as(node, module)
    if given_as is None or given_as in _CARRIERS:
        return False
    if given_as == "text" and not isinstance(module.parents[node], ast.keyword):
        return False  # a content block
    own = names.segments(node)
    if own and "messages" in names.words(own[-1]):
        return False
    return not any(names.sounds_long((name,)) for name in (given_as, *own))


def drops_blanks(node: ast.AST) -> bool:
    """`part for part in parts if part`"""
    match node:
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            loop = node.generators[0]
        case _:
            return False
    if len(node.generators) > 1 or not isinstance(loop.target, ast.Name):
        return False
    if not isinstance(node.elt, ast.Name | ast.Call):
        return False
    name = loop.target.id
    same = (name, f"{name}.strip()", f"{name} is not None", f"{name} and {name}.strip()")
    return all(ast.unparse(part) in same for part in (node.elt, *loop.ifs))


def _given_as(node: ast.expr, module: Module) -> str | None:
    """The keyword or key that it stands under, or "". None where a prompt itself would stand."""
    parent = module.parents.get(node)
    if isinstance(parent, ast.FormattedValue):
        string = module.parents[parent]
        if isinstance(string, ast.JoinedStr) and string.values[0] is parent:
            return None  # it opens the string
        return ""
    if isinstance(parent, ast.keyword):
        return parent.arg
    if isinstance(parent, ForLoop) and parent.iter is node:
        if drops_blanks(module.parents[parent]):
            return None
        return ""
    if isinstance(parent, ast.Subscript) and parent.slice is node:
        return ""
    if isinstance(parent, ast.If | ast.IfExp) and parent.test is node:
        return ""
    if isinstance(parent, ast.Assign) and parent.value is node:
        target = parent.targets[0]
        match target:
            case ast.Subscript(slice=ast.Constant(value=str(name))):
                return name
    if isinstance(parent, ast.Dict) and node in parent.values:
        key = parent.keys[parent.values.index(node)]
        if isinstance(key, ast.Constant):
            return str(key.value)
    return None
