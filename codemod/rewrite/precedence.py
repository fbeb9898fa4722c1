"""Where an expression needs parentheses."""

import ast

_ANY, _TEST, _OR, _AND, _NOT, _COMPARISON, _BITS, _SUM, _PRODUCT, _SIGN, _POWER, _AWAIT, _ATOM = (
    range(13)
)
_OPERATORS: dict[type[ast.AST], int] = {
    **dict.fromkeys([ast.BitOr, ast.BitXor, ast.BitAnd, ast.LShift, ast.RShift], _BITS),
    **dict.fromkeys([ast.Add, ast.Sub], _SUM),
    **dict.fromkeys([ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod], _PRODUCT),
    **dict.fromkeys([ast.UAdd, ast.USub, ast.Invert], _SIGN),
    **dict.fromkeys([ast.NamedExpr, ast.Yield, ast.YieldFrom], _ANY),
    **dict.fromkeys([ast.IfExp, ast.Lambda], _TEST),
    ast.Or: _OR,
    ast.And: _AND,
    ast.Not: _NOT,
    ast.Compare: _COMPARISON,
    ast.Pow: _POWER,
    ast.Await: _AWAIT,
}
SUM = ast.BinOp(ast.Constant(""), ast.Add(), ast.Constant(""))


def needs_parentheses(new: ast.expr, old: ast.expr, parent: ast.AST) -> bool:
    """Does `new` need them, to stand where `old` does?"""
    return _strength(new) < _needed(old, parent)


def _strength(node: ast.AST) -> int:
    return _OPERATORS.get(type(getattr(node, "op", node)), _ATOM)


def _needed(node: ast.expr, parent: ast.AST) -> int:
    match parent:
        case ast.Attribute() | ast.Await():
            return _ATOM
        case ast.Subscript(value=first) | ast.Call(func=first) if first is node:
            return _ATOM
        case ast.BinOp():
            groups_left = not isinstance(parent.op, ast.Pow)
            return _strength(parent) + ((node is parent.right) == groups_left)
        case ast.BoolOp() | ast.Compare():
            return _strength(parent) + 1
        case ast.UnaryOp():
            return _strength(parent)
        case ast.IfExp() if node is not parent.orelse:
            return _OR
        case ast.comprehension():
            return _OR
        case ast.Starred():
            return _BITS
    return _TEST
