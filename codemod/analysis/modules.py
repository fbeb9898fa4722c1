"""One Python file, indexed only where somebody looks."""

import ast
import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from codemod.analysis.sites import Place
from codemod.source import search
from codemod.source.deferred import Deferred
from codemod.source.file import SourceFile
from codemod.source.nodes import children, descendants
from codemod.source.search import Written

Def = ast.FunctionDef | ast.AsyncFunctionDef
ScopeNode = ast.Module | ast.ClassDef | ast.Lambda | Def
ForLoop = ast.For | ast.AsyncFor | ast.comprehension
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_Assignment = ast.Assign | ast.AugAssign | ast.AnnAssign
_NOTABLE = frozenset(
    {ast.Attribute, ast.Subscript, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr}
    | {ast.ImportFrom, ast.alias, ast.Global, ast.Nonlocal, ast.Return, ast.Yield}
)
MUTATORS = frozenset(
    {"append", "appendleft", "extend", "insert", "update", "setdefault", "write", "add"}
)
_MARK_WORDS = (b"_layout", b"static_", b"all_static", b"per_request", b"move_last", b"keep_whole")
_GLOBAL = re.compile(rb"global\b((?:\\\r?\n|[^\n])*)")
_HINT = re.compile(r"#\s*codemod:\s*(ignore|static|variable)\b(?!\s*\[)", re.IGNORECASE)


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


def _has_name(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name
    if isinstance(node, ast.Attribute):
        return node.attr == name
    if isinstance(node, ast.keyword):
        return node.arg == name
    if isinstance(node, ast.alias):
        return name in (node.name, node.asname)
    return isinstance(node, _DEFINITIONS) and node.name == name


def _lines_of(node: ast.AST) -> tuple[int, int]:
    """With its decorators. A node that has no position, such as `arguments`, may be anywhere."""
    if isinstance(node, _DEFINITIONS):
        if isinstance(node, Deferred):
            return node.definition.first_line, node.definition.last_line
        if node.decorator_list:
            return node.decorator_list[0].lineno, node.end_lineno or 0
    return getattr(node, "lineno", 0), getattr(node, "end_lineno", sys.maxsize)


def _children_near(parent: ast.AST, lines: list[int]) -> Sequence[ast.AST]:
    """At least those on these lines. A module or a class can have thousands."""
    if isinstance(parent, ast.Module):
        return _statements_on(parent.body, lines)
    if isinstance(parent, ast.ClassDef):
        members = _statements_on(parent.body, lines)
        return [*parent.bases, *parent.keywords, *members, *parent.decorator_list]
    return children(parent)


def _statements_on(body: list[ast.stmt], lines: list[int]) -> list[ast.stmt]:
    found, index = [], 0
    for line in lines:
        index = bisect_left(body, line, index, key=attrgetter("end_lineno"))
        while index < len(body) and _lines_of(body[index])[0] <= line:
            found.append(body[index])
            index += 1
    return found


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
                elif isinstance(child, _DEFINITIONS):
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


class Module:
    """Words in the text only say where to look. What a line means is read from its nodes."""

    def __init__(self, file: SourceFile) -> None:
        self.file, self.path = file, file.path
        self.parents: dict[ast.AST, ast.AST] = {}
        self.has_marks = any(word in file.utf8 for word in _MARK_WORDS)
        self._scopes: dict[ScopeNode, Scope] = {}
        self._near: dict[tuple[str, ...], list[ast.AST]] = {}
        self._changers: dict[tuple[ast.ClassDef, str], list[Def]] = {}
        self._places: dict[int, Place] = {}
        self._named: dict[tuple[str, Written], list[ast.AST]] = {}
        self._stores: dict[str, list[tuple[ast.expr, ast.expr]]] = {}

    def place(self, node: ast.AST) -> Place:
        line = getattr(node, "lineno", 1)
        if line not in self._places:
            self._places[line] = Place(self.path, line)
        return self._places[line]

    def scope(self, node: ScopeNode) -> Scope:
        if node not in self._scopes:
            self._scopes[node] = Scope(self, node)
        return self._scopes[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        parent = self.parents.get(node)
        while parent is not None:
            yield parent
            parent = self.parents.get(parent)

    def receiver(self, node: ast.AST) -> ast.AST:
        """The parent, which for a keyword argument is the call."""
        parent = self.parents[node]
        if isinstance(parent, ast.keyword):
            return self.parents[parent]
        return parent

    def statement(self, node: ast.AST) -> ast.stmt | None:
        around: ast.AST | None = node
        while around is not None and not isinstance(around, ast.stmt):
            around = self.parents.get(around)
        return around

    def scope_around(self, node: ast.AST) -> ScopeNode:
        for around in self.ancestors(node):
            if isinstance(around, ScopeNode):
                return around
        return self.file.tree

    def loops_around(self, node: ast.AST) -> frozenset[ast.AST]:
        loops: set[ast.AST] = set()
        for around in self.ancestors(node):
            if isinstance(around, ast.For | ast.AsyncFor):
                loops.add(around)
            elif node not in getattr(around, "generators", ()):
                loops.update(getattr(around, "generators", ()))
        return frozenset(loops)

    def methods_that_change(self, cls: ast.ClassDef, name: str) -> list[Def]:
        """Those that assign `self.name`, or add to it."""
        if (cls, name) not in self._changers:
            found = self._changers[cls, name] = []
            start, end = self.file.offsets_of_lines(*_lines_of(cls))
            uses = search.uses_of(name.encode(), Written.ATTRIBUTE, self.file.utf8[start:end])
            lines = self.file.lines_at(start + offset for offset in uses)
            for method in _statements_on(cls.body, lines):
                if isinstance(method, Def) and f"self.{name}" in self.scope(method).touches:
                    found.append(method)
        return self._changers[cls, name]

    def in_string(self, node: ast.AST) -> bool:
        around = self.parents.get(node)
        while around is not None and not isinstance(around, ast.stmt):
            if type(around) is ast.JoinedStr:
                return True
            around = self.parents.get(around)
        return False

    @cached_property
    def imported_names(self) -> dict[str, tuple[ast.ImportFrom, ast.alias]]:
        """Those that `from ... import` binds at the top level."""
        names = {}
        for statement in self.file.tree.body:
            if isinstance(statement, ast.ImportFrom):
                for alias in statement.names:
                    names[alias.asname or alias.name] = statement, alias
        return names

    @cached_property
    def type_aliases(self) -> dict[str, ast.Subscript]:
        """Such as `Prompt = Annotated[str, ...]`, at the top level."""
        aliases: dict[str, ast.Subscript] = {}
        for statement in self.file.tree.body:
            match statement:
                case ast.Assign([target], ast.Subscript() as value):
                    aliases.setdefault(last_name(target), value)
        return aliases

    @cached_property
    def imports(self) -> frozenset[str]:
        """The top-level packages that the file imports, anywhere in it."""
        packages = set()
        for node in self._in_code("import", Written.ANYHOW):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    packages.add(alias.name.partition(".")[0])
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                packages.add(node.module.partition(".")[0])
        return frozenset(packages)

    @cached_property
    def declared_global(self) -> frozenset[str]:
        """At least the names in its `global` statements."""
        found = b" ".join(_GLOBAL.findall(self.file.utf8))
        return frozenset(re.findall(r"\w+", found.decode()))

    def named(self, name: str, written: Written = Written.ANYHOW) -> list[ast.AST]:
        """The names, attributes, keyword arguments, imports and definitions that are `name`.

        Those that are not `written` in this way may be left out, which spares parsing them.
        """
        if (name, written) not in self._named:
            nodes = self._in_code(name, written)
            self._named[name, written] = [node for node in nodes if _has_name(node, name)]
        return self._named[name, written]

    def _in_code(self, name: str, written: Written) -> list[ast.AST]:
        word = name.encode()

        def is_worth_parsing(node: Deferred) -> bool:
            return search.is_used(word, written, node.code)

        return self.nodes_on(self.lines_with(name, written), is_worth_parsing)

    def lines_with(self, word: str, written: Written = Written.ANYHOW) -> list[int]:
        """The lines on which it stands whole, be it in code, a string or a comment."""
        return self.file.lines_at(search.uses_of(word.encode(), written, self.file.utf8))

    def calls_named(self, name: str) -> list[ast.Call]:
        """`name(...)` and `anything.name(...)`."""
        calls = []
        for node in self.named(name, Written.CALLED):
            parent = self.parents[node]
            if isinstance(parent, ast.Call) and parent.func is node:
                calls.append(parent)
        return calls

    def stores(self, name: str) -> list[tuple[ast.expr, ast.expr]]:
        """The owner and the value of each `owner.name = value`, where the owner is not `self`."""
        if name not in self._stores:
            found = self._stores[name] = []
            lines = self.file.lines_at(search.stores_of(name.encode(), self.file.utf8))
            for node in self.nodes_on(lines):
                if not (isinstance(node, ast.Attribute) and node.attr == name):
                    continue
                if not isinstance(node.ctx, ast.Store):
                    continue
                statement = self.parents[node]
                if variable_of(node.value) == "self" or not isinstance(statement, _Assignment):
                    continue
                if statement.value:
                    found.append((node.value, statement.value))
        return self._stores[name]

    def nodes_near_word(self, *words: str) -> list[ast.AST]:
        """Every node that spans a line that holds one of `words`."""
        if words not in self._near:
            lines: list[int] = []
            for word in words:
                lines += self.file.lines_at(search.offsets_of(word.encode(), self.file.utf8))
            self._near[words] = self.nodes_on(lines)
        return self._near[words]

    def nodes_on(
        self,
        wanted: Iterable[int],
        is_worth_parsing: Callable[[Deferred], bool] = lambda definition: True,
    ) -> list[ast.AST]:
        """Every node that spans one of these lines, each before its children."""
        found: list[ast.AST] = []
        pending: list[tuple[ast.AST, list[int]]] = [(self.file.tree, sorted(wanted))]
        while pending:
            parent, lines = pending.pop()
            found.append(parent)
            if not lines or (isinstance(parent, Deferred) and not is_worth_parsing(parent)):
                continue
            # Python 3.11 misplaces the nodes inside an f-string, so all of them are taken.
            if type(parent) is ast.JoinedStr:
                found += self._all_inside(parent)
                continue
            lowest, highest = lines[0], lines[-1]
            for child in reversed(_children_near(parent, lines)):
                self.parents[child] = parent
                first, last = _lines_of(child)
                if first <= highest and last >= lowest:
                    inside = lines[bisect_left(lines, first) : bisect_right(lines, last)]
                    if inside:
                        pending.append((child, inside))
        return found

    def _all_inside(self, string: ast.JoinedStr) -> list[ast.AST]:
        nodes = list(descendants(string))
        for node in nodes:
            for child in children(node):
                self.parents[child] = node
        return nodes[1:]

    @cached_property
    def hints(self) -> dict[int, str]:
        """By the line that each is for."""
        if b"codemod" not in self.file.utf8.lower() or not _HINT.search(self.file.text):
            return {}
        hints = {}
        for line, comment in self.file.comments:
            hint = _HINT.search(comment)
            if hint:
                hints[line] = hint[1].lower()
        return hints

    def ignores(self, node: ast.AST) -> bool:
        """Is there an ignore hint in the statement, or on a `def` or `class` around it?"""
        if not self.hints:
            return False
        statement = self.statement(node)
        whole: ast.AST | None = statement
        if hasattr(statement, "body"):  # a hint in the body of an `if` is not about its test
            whole = node
        first = last = getattr(whole, "lineno", 0)
        if not hasattr(whole, "body"):
            last = getattr(whole, "end_lineno", first)
        lines = list(range(first, last + 1))
        for around in self.ancestors(node):
            if isinstance(around, Def | ast.ClassDef):
                lines.append(around.lineno)
        return any(self.hints.get(line) == "ignore" for line in lines)
