"""Follows long text forwards, by names alone: into variables, returns and arguments."""

import ast
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import TypeGuard

from codemod.analysis.modules import Def, Module, last_name
from codemod.analysis.project import Project
from codemod.analysis.screen.carriers import ABOUT, TELLING, Carriers
from codemod.analysis.screen.seeds import FILE, Seed, seeds

_MAX_MOVES = 10  # from one function or statement to the next
_MAX_NAMESAKES = 4
_FLOWS = (
    ast.Assign | ast.AnnAssign | ast.AugAssign | ast.For | ast.withitem | ast.comprehension
) | (ast.Return | ast.Call | ast.ImportFrom)
_PROMPTS = {"messages", "prompt", "system_prompt", "instructions", "input"}


def warm_lines(project: Project) -> dict[str, set[int]]:
    """By file, the lines of the functions and statements that long text can reach."""
    return _Spread(project).run()


class _Spread:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._seeds: dict[str, list[Seed]] = defaultdict(list)
        self._shared: dict[str, dict[str, int]] = defaultdict(dict)  # see `Carriers`
        self._local: dict[ast.stmt, set[str]] = defaultdict(set)
        self._pending: deque[tuple[Module, ast.stmt, int]] = deque()
        self._waiting: set[ast.stmt] = set()
        self._warm: dict[str, set[int]] = defaultdict(set)

    def run(self) -> dict[str, set[int]]:
        for seed in seeds(self._project):
            if module := self._project.module(seed.path):
                self._seeds[seed.path].append(seed)
                self._queue(module, _units(module.file.tree, [seed.lines[0]]), 0)
        while self._pending:
            module, unit, moves = self._pending.popleft()
            self._waiting.remove(unit)
            self._visit(module, unit, moves + 1)
        return self._warm

    def _queue(self, module: Module, units: Iterable[ast.stmt], moves: int) -> None:
        for unit in units if moves <= _MAX_MOVES else ():
            if unit not in self._waiting:
                self._waiting.add(unit)
                self._pending.append((module, unit, moves))

    def _visit(self, module: Module, unit: ast.stmt, moves: int) -> None:
        lines = range(unit.lineno, (unit.end_lineno or 0) + 1)
        own = [seed for seed in self._seeds[module.path] if seed.lines[0] in lines]
        every = list(ast.walk(unit))
        nodes: list[ast.AST] = [node for node in every if isinstance(node, _FLOWS)]
        cls = next((c.name for c in module.file.tree.body if _holds(c, unit)), None)
        shared, given = self._shared[module.path], self._local[unit]
        text = Carriers((), shared, own)
        size, targets = min(text.size(every), FILE), text.follow(nodes)
        for node in nodes:  # text that came as an argument goes back to that caller only
            if isinstance(node, ast.Return) and node.value and text.hold(node.value):
                self._share(module, getattr(unit, "name", ""), size, cls, moves)
            elif isinstance(node, ast.ImportFrom):
                for alias in (a for a in node.names if a.asname and a.name in shared):
                    self._share(module, alias.asname or "", shared[alias.name], cls, moves)
        if given:
            text.names |= given
            size, targets = FILE, text.follow(nodes)
        for target in targets:
            if isinstance(target, ast.Attribute) or not isinstance(unit, Def):
                dot = "." * (isinstance(target, ast.Attribute) or cls is not None)
                self._share(module, dot + last_name(target), size, cls, moves)
        if size == FILE:
            self._warm[module.path].update(lines)
            for call in (node for node in nodes if isinstance(node, ast.Call)):
                self._pass(module, call, text, moves)

    def _share(self, module: Module, name: str, size: int, cls: str | None, moves: int) -> None:
        word = name.removeprefix(".")
        if not word or size <= self._shared[module.path].get(name, 0):
            return
        users = self._project.users_of(word, module.path, [cls] if cls else [])
        if not (TELLING.search(word) or word.isupper()):
            # A plain name leaves its file only if it is the one function of that name.
            alone = name == word and self._project.paths_defining(word) == [module.path]
            users = users if alone and not hasattr(str, word) else None
        use = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})\b")
        for path in sorted({module.path, *(users or ())}):
            if size > self._shared[path].get(name, 0) and (user := self._project.module(path)):
                self._shared[path][name] = size
                self._queue(user, _units(user.file.tree, user.lines_with(use)), moves)

    def _pass(self, module: Module, call: ast.Call, text: Carriers, moves: int) -> None:
        places = [at for at, given in enumerate(call.args) if text.hold(given)]
        named = [k.arg for k in call.keywords if k.arg not in ABOUT and text.hold(k.value)]
        if not (places or named):
            return
        if last_name(call.func)[:1].isupper():  # a dataclass has no constructor to look into
            for field in (name for name in named if name and TELLING.search(name)):
                self._share(module, f".{field}", FILE, last_name(call.func), moves)
        for home, function in self._definitions(module, last_name(call.func)):
            spec = function.args
            names = [p.arg for p in (*spec.posonlyargs, *spec.args) if p.arg not in ("self", "cls")]
            known = {*names, *(parameter.arg for parameter in spec.kwonlyargs)}
            given = {names[at] for at in places if at < len(names)} | known.intersection(named)
            given |= known & _PROMPTS if None in named else set()
            given |= {spec.kwarg.arg} if spec.kwarg and set(named) - known else set()
            if not given <= self._local[function]:
                self._local[function] |= given
                self._queue(home, [function], moves)

    def _definitions(self, module: Module, name: str) -> Iterator[tuple[Module, Def]]:
        pattern = re.compile(rf"(def|class) {re.escape(name)}[(:]")
        paths = self._project.paths_defining(name)
        if module.path in paths or len(paths) > _MAX_NAMESAKES:
            paths = [path for path in paths if path == module.path]
        for home in filter(None, map(self._project.module, paths)):
            lines = home.lines_with(pattern)
            for made in home.file.tree.body:
                if isinstance(made, ast.ClassDef) and made.name == name:
                    lines += (m.lineno for m in made.body if getattr(m, "name", "") == "__init__")
            for unit in _units(home.file.tree, lines):
                if isinstance(unit, Def) and unit.name in (name, "__init__"):
                    yield home, unit


def _holds(cls: ast.stmt, unit: ast.stmt) -> TypeGuard[ast.ClassDef]:
    return isinstance(cls, ast.ClassDef) and cls.lineno <= unit.lineno <= (cls.end_lineno or 0)


def _units(node: ast.Module | ast.ClassDef, lines: list[int]) -> Iterator[ast.stmt]:
    """The functions, methods and other statements that these lines are in."""
    for statement in node.body:
        if inside := [n for n in lines if statement.lineno <= n <= (statement.end_lineno or 0)]:
            yield from _units(statement, inside) if type(statement) is ast.ClassDef else [statement]
