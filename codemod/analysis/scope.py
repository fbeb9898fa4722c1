"""The variables of one function, class or module."""

import ast
from collections import defaultdict
from typing import TYPE_CHECKING

from codemod.analysis.syntax import MUTATORS, ScopeNode, variable_of
from codemod.source.nodes import DEFINITIONS, children

if TYPE_CHECKING:
    from codemod.analysis.modules import Module

_NOTABLE = frozenset(
    {ast.Attribute, ast.Subscript, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr}
    | {ast.ImportFrom, ast.alias, ast.Global, ast.Nonlocal, ast.Return, ast.Yield}
)


class Scope:
    """Which statements of a function, class or module change each variable."""

    def __init__(self, module: "Module", node: ScopeNode) -> None:
        self.touches: dict[str, set[ast.AST]] = defaultdict(set)  # with the statements around them
        # Those of them that add to the old value, as `x += y` and `x.append(y)` do.
        self.additions: dict[str, set[ast.AST]] = defaultdict(set)
        self.bound: set[str] = set()
        self.shared: set[str] = set()  # global or nonlocal
        self.stars: list[ast.ImportFrom] = []
        self.results: list[ast.Return | ast.Yield] = []  # by their lines
        self.loads: dict[str, list[ast.Name]] = defaultdict(list)
        self._module, self._node = module, node
        self._collections: set[str] = set()  # the variables that start as a list or a dict
        self._read_body()
        self.results.sort(key=lambda result: result.lineno)
        self.bound -= self.shared
        for name in self._collections:
            self._note_helpers_that_fill(name)

    def _read_body(self) -> None:
        parents = self._module.parents
        pending: list[ast.AST] = [self._node]
        while pending:
            parent = pending.pop()
            for child in children(parent):
                parents[child] = parent
                if type(child) is ast.Name:
                    self._note_name(child)
                elif type(child) in _NOTABLE:
                    self._note(child)
                    pending.append(child)
                elif isinstance(child, DEFINITIONS):
                    self._bind(child.name, child)
                elif type(child) not in (ast.Constant, ast.Lambda):
                    pending.append(child)

    def _note_name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Load:
            self.loads[node.id].append(node)
        elif type(node.ctx) is ast.Store:
            self._bind(node.id, node)

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Attribute):
            if type(node.ctx) is ast.Store:
                self._touch(variable_of(node), node)
        elif isinstance(node, ast.Subscript):
            if type(node.ctx) is ast.Store:
                self._touch(variable_of(node.value), node)
        elif isinstance(node, ast.Assign):
            if len(node.targets) == 1:
                self._note_assignment(node.targets[0], node.value)
        elif isinstance(node, ast.AnnAssign):
            self._note_assignment(node.target, node.value)
        elif isinstance(node, ast.AugAssign):
            target = node.target.value if isinstance(node.target, ast.Subscript) else node.target
            self._record(self.additions, variable_of(target), node)
        elif isinstance(node, ast.Expr):
            if isinstance(node.value, ast.Call):
                self._note_call(node.value, node)
        elif isinstance(node, ast.ImportFrom):
            if node.names[0].name == "*":
                self.stars.append(node)
        elif isinstance(node, ast.alias):
            self._bind(node.asname or node.name.partition(".")[0], node)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            self.shared.update(node.names)
        elif isinstance(node, ast.Return | ast.Yield):
            self.results.append(node)

    def _note_assignment(self, target: ast.expr, value: ast.expr | None) -> None:
        if isinstance(target, ast.Name) and isinstance(value, ast.List | ast.Dict):
            self._collections.add(target.id)

    def _note_call(self, call: ast.Call, statement: ast.Expr) -> None:
        if isinstance(call.func, ast.Attribute) and call.func.attr in MUTATORS:
            self._touch(variable_of(call.func.value), statement)
            self._record(self.additions, variable_of(call.func.value), statement)
        elif self._may_be_a_mark(call):
            marked = call.args[0]
            if isinstance(marked, ast.Call) and marked.args:
                marked = marked.args[0]
            self._touch(variable_of(marked), statement)

    def _may_be_a_mark(self, call: ast.Call) -> bool:
        """`static_prefix(text)` or `static_prefix("".join(parts))`."""
        if not (self._module.has_marks and call.args):
            return False
        return isinstance(call.func, ast.Name) and call.func.id in self._module.imported_names

    def _note_helpers_that_fill(self, name: str) -> None:
        """`add_context(parts)`, as a statement of its own."""
        for load in self.loads.get(name, ()):
            call = self._module.receiver(load)
            statement = self._module.parents.get(call)
            if isinstance(call, ast.Call) and isinstance(statement, ast.Expr):
                self._touch(name, statement)
                if isinstance(call.func, ast.Attribute):
                    self._record(self.additions, name, statement)

    def _bind(self, name: str, node: ast.AST) -> None:
        around = self._module.parents[node]
        while not isinstance(around, (ast.stmt, ast.Module)):
            if type(around) is ast.comprehension:
                return
            around = self._module.parents[around]
        self.bound.add(name)
        self._touch(name, node)

    def _touch(self, name: str | None, node: ast.AST) -> None:
        self._record(self.touches, name, node)

    def _record(self, table: dict[str, set[ast.AST]], name: str | None, node: ast.AST) -> None:
        if name is None:
            return
        nodes = table[name]
        while node is not self._node and node not in nodes:
            nodes.add(node)
            node = self._module.parents[node]
