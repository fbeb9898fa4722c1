"""The tests on which an expression hangs, and whether they are about the model."""

import ast

from codemod.analysis.find import vendors
from codemod.analysis.modules import Module
from codemod.analysis.syntax import Def, last_name
from codemod.analysis.trace.names import words
from codemod.provider.models import family

_THE_MODEL = frozenset({"model", "deployment", "gpt", "family"})
_WHAT_IT_TAKES = frozenset({"reasoning", "effort", "support", "supported", "capabilities", "gated"})
_HOSTS = frozenset({"openai", "azure"})


def conditions(node: ast.AST, module: Module) -> list[ast.expr]:
    """The tests of each branch around `node`, and of each early return before it."""
    tests = []
    for around in module.ancestors(node):
        if isinstance(around, ast.If | ast.IfExp) and node is not around.test:
            tests.append(around.test)
        elif isinstance(around, ast.Match) and node is not around.subject:
            tests.append(_as_test(around))
        for earlier in _statements_before(node, around):
            if isinstance(earlier, ast.If) and isinstance(earlier.body[-1], ast.Return):
                tests.append(earlier.test)
        if isinstance(around, Def):
            break
        node = around
    return tests


def _as_test(statement: ast.Match) -> ast.expr:
    """`model in ["gpt-4o", ...]`, with the values of all its cases."""
    values = []
    for case in statement.cases:
        for pattern in ast.walk(case.pattern):
            if isinstance(pattern, ast.MatchValue):
                values.append(pattern.value)
    return ast.Compare(statement.subject, [ast.In()], [ast.List(values, ast.Load())])


def _statements_before(node: ast.AST, around: ast.AST) -> list[ast.stmt]:
    block = getattr(around, "body", None)
    if isinstance(block, list) and node in block:
        return block[: block.index(node)]
    return []


def words_in(node: ast.AST) -> set[str]:
    """Of the names in an expression, and of the keys that it looks up."""
    found: set[str] = set()
    for inner in ast.walk(node):
        match inner:
            case ast.Subscript(slice=ast.Constant(value=str(key))):
                found |= words(key)
            case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_]):
                found |= words(key)
            case _:
                found |= words(last_name(inner))
    return found


def tells_models_apart(test: ast.expr) -> bool:
    """True for `model.startswith("o")`, but not for `model is None` or `"claude" in model`."""
    if names_a_model(test):
        return True
    strings = _strings_in(test)
    if strings and all(vendors.named_in(text) or words(text) & _HOSTS for text in strings):
        return False
    return not _is_presence_test(test) and bool(words_in(test) & _THE_MODEL)


def names_a_model(node: ast.expr) -> bool:
    return any(map(family, _strings_in(node)))


def _strings_in(node: ast.expr) -> list[str]:
    strings = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.Constant) and isinstance(inner.value, str):
            strings.append(inner.value)
    return strings


def asks_what_the_model_takes(test: ast.expr) -> bool:
    return tells_models_apart(test) or bool(words_in(test) & _WHAT_IT_TAKES)


def _is_presence_test(test: ast.expr) -> bool:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return _is_presence_test(inner)
        case ast.Compare(comparators=[ast.Constant(value=None)]):
            return True
    return last_name(test).lower() in ("model", "model_name", "deployment")
