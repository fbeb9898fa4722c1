"""Which expressions of one function or statement hold long text, judged by names alone."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping

from codemod.analysis.modules import MUTATORS, last_name
from codemod.analysis.screen.seeds import Seed

TELLING = re.compile("prompt|instruction|template|tmpl|system|persona|rules|polic", re.IGNORECASE)
ABOUT = ("description", "help", "detail", "doc")  # arguments that no model is sent as a prompt
_KEEPS_TEXT = re.compile(
    r"dedent|cleandoc|str|list|dict|tuple|cast|sub|getenv|get|[fF]ield|join|format\w*|replace"
    r"|render\w*|\w*substitute|filter|(deep)?copy|partial|[lr]?strip|read\w*|\w*load|open|Path"
    r"|from_messages|\w*Message|(build|make|compose|fill)\w*|values|items|text|content"
)


class Carriers:
    def __init__(self, names: Iterable[str], shared: Mapping[str, int], seeds: list[Seed]) -> None:
        """`shared` has the sizes of the file's globals, functions and, as `.name`, attributes."""
        self.names, self._shared = set(names), shared
        self._lines = {line for seed in seeds for line in seed.lines}
        self._reads = {line for seed in seeds if seed.names_a_file for line in seed.lines}
        self._own = sum(seed.size for seed in seeds)

    def size(self, nodes: list[ast.AST]) -> int:
        """Of all the text that is written or named here."""
        named = set()
        for node in nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                named.add(node.id)
            elif isinstance(node, ast.Attribute):
                named |= {node.attr, f".{node.attr}" * self._is_shared_attribute(node)}
        return self._own + sum(self._shared.get(name, 0) for name in named)

    def follow(self, nodes: list[ast.AST]) -> list[ast.expr]:
        """Everything that these statements assign such text to."""
        size = -1
        while size < (size := len(self.names)):
            found = [target for node in nodes for target in self._targets(node)]
            self.names.update(target.id for target in found if isinstance(target, ast.Name))
        return found

    def _targets(self, node: ast.AST) -> Iterator[ast.expr]:
        match node:
            case ast.Assign(targets=targets, value=value):
                pass
            case (
                ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.AugAssign(target=target, value=value)
                | ast.For(target=target, iter=value)
                | ast.comprehension(target=target, iter=value)
                | ast.withitem(optional_vars=ast.expr() as target, context_expr=value)
            ):
                targets = [target]
            case ast.Call(func=ast.Attribute(value=target, attr=name), args=[*_, value]):
                targets = [target] * (name in MUTATORS)
            case _:
                return
        if targets and self.hold(value):
            for each in (one for target in targets for one in getattr(target, "elts", [target])):
                yield each.value if isinstance(each, ast.Subscript) else each

    def hold(self, node: ast.AST) -> bool:
        pending = [node]
        while pending:
            found = False
            match node := pending.pop():
                case ast.Constant():
                    found = isinstance(node.value, str) and node.lineno in self._lines
                case ast.Name():
                    found = node.id in self.names or node.id in self._shared
                case ast.Attribute():
                    found = node.attr in self._shared or self._is_shared_attribute(node)
                    pending += [node.value] * _keeps_text(node.attr)
                case ast.Call():
                    pending.append(node.func)
                    if _keeps_text(last_name(node.func)) or node.lineno in self._reads:
                        pending += *node.args, *(k for k in node.keywords if k.arg not in ABOUT)
                case ast.Subscript():
                    pending.append(node.value)
                case ast.IfExp():
                    pending += node.body, node.orelse
                case ast.Compare() | ast.Lambda():
                    pass
                case _:
                    pending += ast.iter_child_nodes(node)
            if found:
                return True
        return False

    def _is_shared_attribute(self, node: ast.Attribute) -> bool:
        own = last_name(node.value) in ("self", "cls") or node.attr.isupper()
        return f".{node.attr}" in self._shared and (own or bool(TELLING.search(node.attr)))


def _keeps_text(name: str) -> bool:
    return bool(_KEEPS_TEXT.fullmatch(name) or TELLING.search(name))
