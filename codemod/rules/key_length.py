"""How long a cache key can be, where source shows its text, digests and ids."""

import ast

from codemod.analysis.syntax import last_name
from codemod.rules.conditions import conditions
from codemod.rules.origins import Origin, walk

_HEX_DIGITS = {"md5": 32, "sha1": 40, "sha224": 56, "sha256": 64, "sha384": 96, "sha512": 128}
_UUID = 36
_UUID_HEX = 32
_SAME_LENGTH = frozenset({"str", "lower", "upper", "strip"})


def longest(roots: list[Origin]) -> int:
    """68 for `"faq_" + sha256(text).hexdigest()`. What source does not show counts as nothing."""
    return _Lengths().longest(roots)


class _Lengths:
    def __init__(self) -> None:
        self._known: dict[Origin, int] = {}

    def longest(self, choices: list[Origin]) -> int:
        """Of the values that a variable can have, with what `+=` adds to them."""
        if any(map(_hangs_on_a_length, choices)):
            return 0  # the program shortens a key that is too long
        start = added = 0
        for choice in choices:
            if isinstance(choice.module.parents.get(choice.node), ast.AugAssign):
                added += self._of(choice)
            else:
                start = max(start, self._of(choice))
        return start + added

    def _of(self, origin: Origin) -> int:
        if origin not in self._known:
            self._known[origin] = 0  # a value can be made from itself
            self._known[origin] = self._measure(origin)
        return self._known[origin]

    def _values_in(self, origin: Origin) -> int:
        """All that is filled in: the inputs but the template, with a list or a tuple unpacked."""
        total = 0
        for each in origin.inputs():
            if isinstance(each.node, ast.List | ast.Tuple):
                total += sum(map(self._of, each.inputs()))
            elif each.node not in _template_nodes(origin.node):
                total += self._of(each)
        return total

    def _measure(self, origin: Origin) -> int:
        match origin.node:
            case ast.Constant(value=str(text)):
                return len(text)
            case ast.BinOp(op=ast.Add()):
                return sum(map(self._of, origin.inputs()))
            case ast.JoinedStr(values=values):
                written = [str(value.value) for value in values if isinstance(value, ast.Constant)]
                return len("".join(written)) + self._values_in(origin)
            case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod()):
                return len(text.replace("%s", "")) + self._values_in(origin)
            case ast.Call(func=ast.Attribute(ast.Constant(value=str(text)), "format")):
                written = [part.rpartition("}")[2] for part in text.split("{")]
                return len("".join(written)) + self._values_in(origin)
            case ast.Call(
                func=ast.Attribute(ast.Constant(value=str(between)), "join"),
                args=[ast.List(elts=items) | ast.Tuple(elts=items)],
            ):
                return len(between) * (len(items) - 1) + self._values_in(origin)
            case ast.Subscript(slice=ast.Slice(lower=None, upper=ast.Constant(value=int(most)))):
                return min(most, self.longest(origin.parts()))
            case ast.Call(func=ast.Attribute(attr="hexdigest")):
                return _hex_digits(origin)
            case ast.Attribute(value=ast.Call(func=maker), attr="hex"):
                return _UUID_HEX if last_name(maker).startswith("uuid") else 0
            case ast.Call(func=maker) if last_name(maker).startswith("uuid"):
                return _UUID
            case ast.Call(func=maker) if last_name(maker) in _SAME_LENGTH:
                return self.longest(origin.parts())
            case ast.Call():
                return self.longest([each for each in origin.parts() if _is_returned(each)])
            case ast.Name() | ast.Attribute() | ast.IfExp() | ast.BoolOp():
                return self.longest(origin.parts())
        return 0


def _template_nodes(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left=template) | ast.Call(func=ast.Attribute(value=template)):
            return [template]
        case ast.JoinedStr(values=values):
            return values
    return []


def _hex_digits(digest: Origin) -> int:
    for origin in walk([digest]):
        if isinstance(origin.node, ast.Call) and last_name(origin.node.func) in _HEX_DIGITS:
            return _HEX_DIGITS[last_name(origin.node.func)]
    return 0


def _is_returned(origin: Origin) -> bool:
    return isinstance(origin.module.parents.get(origin.node), ast.Return)


def _hangs_on_a_length(origin: Origin) -> bool:
    for test in conditions(origin.node, origin.module):
        if "len" in map(last_name, ast.walk(test)):
            return True
    return False
