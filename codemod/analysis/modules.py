"""One Python file, indexed only where somebody looks."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from codemod.analysis.scope import Scope
from codemod.analysis.sites import Place
from codemod.analysis.syntax import Def, ScopeNode, last_name, variable_of
from codemod.source import search
from codemod.source.deferred import Deferred
from codemod.source.file import SourceFile
from codemod.source.nodes import DEFINITIONS, children, descendants
from codemod.source.search import Written
from codemod.source.spans import children_near, lines_of, statements_on

_Assignment = ast.Assign | ast.AugAssign | ast.AnnAssign
_MARK_WORDS = (b"_layout", b"static_", b"all_static", b"per_request", b"move_last", b"keep_whole")
_GLOBAL = re.compile(rb"global\b((?:\\\r?\n|[^\n])*)")
_HINT = re.compile(r"#\s*codemod:\s*(ignore|static|variable)\b(?!\s*\[)", re.IGNORECASE)


def _has_name(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name
    if isinstance(node, ast.Attribute):
        return node.attr == name
    if isinstance(node, ast.keyword):
        return node.arg == name
    if isinstance(node, ast.alias):
        return name in (node.name, node.asname)
    return isinstance(node, DEFINITIONS) and node.name == name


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
            start, end = self.file.offsets_of_lines(*lines_of(cls))
            uses = search.uses_of(name.encode(), Written.ATTRIBUTE, self.file.utf8[start:end])
            lines = self.file.lines_at(start + offset for offset in uses)
            for method in statements_on(cls.body, lines):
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
            for child in reversed(children_near(parent, lines)):
                self.parents[child] = parent
                first, last = lines_of(child)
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
