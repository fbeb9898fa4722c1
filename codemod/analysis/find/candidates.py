"""The calls in a file that an adapter is asked about. Only a file with its words is parsed."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from codemod.analysis.edits import WRAPPERS
from codemod.analysis.find.adapter import Adapter
from codemod.analysis.find.callee import (
    Callee,
    is_super_init,
    paths_holding_any,
    without_type_arguments,
)
from codemod.analysis.modules import Module
from codemod.analysis.project import Project
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Frame
from codemod.source.search import Written


def is_used(project: Project, adapter: Adapter) -> bool:
    return not adapter.needs or any(map(project.has_in_code, adapter.needs))


class Candidates:
    def __init__(self, project: Project, adapters: Sequence[Adapter]) -> None:
        self._project = project
        self.adapters = [adapter for adapter in adapters if is_used(project, adapter)]

    @cached_property
    def _wanted(self) -> dict[str, list[tuple[Adapter, str]]]:
        """For each file, the adapters to ask and the names to ask them about."""
        wanted = defaultdict(list)
        for adapter in self.adapters:
            allowed = paths_holding_any(self._project, adapter.beside)
            names = [*adapter.names]
            for name in names:  # grows as subclasses are found
                written = adapter.written.get(name, Written.ANYHOW)
                for path in self._project.paths_with_use(name, written):
                    if adapter.beside and name in adapter.names and path not in allowed:
                        continue
                    if self._project.is_generated(path):
                        continue
                    wanted[path].append((adapter, name))
                    if name in adapter.written:
                        continue  # it counts under its own name only
                    for subclass in self._derived(path, name):
                        if subclass not in names:
                            names.append(subclass)
        return wanted

    def _derived(self, path: str, name: str) -> Iterator[str]:
        """`TracedChat`, from `class TracedChat(ChatOpenAI)`."""
        if not name[0].isupper() or b"class" not in self._project.sources[path]:
            return
        module = self._project.module(path)
        if module is None:
            return
        for node in _mentions(module, name, Written.ANYHOW):
            cls = _class_based_on(module, node)
            if cls:
                yield cls.name

    @property
    def paths(self) -> list[str]:
        return sorted(self._wanted)

    def within(self, module: Module) -> list[tuple[ast.expr, list[Adapter]]]:
        """Each callee in source order, with the adapters that may know it."""
        found: dict[ast.expr, list[Adapter]] = defaultdict(list)
        for adapter, name in self._wanted.get(module.path, ()):
            for mention in _mentions(module, name, adapter.written.get(name, Written.ANYHOW)):
                for node in _callees_at(module, mention):
                    if adapter not in found[node]:
                        found[node].append(adapter)
        return sorted(found.items(), key=lambda pair: (pair[0].lineno, pair[0].col_offset))


def _mentions(module: Module, name: str, written: Written) -> Iterator[ast.AST]:
    """Also under the name that an import gives it."""
    for node in module.named(name, written):
        if not isinstance(node, ast.alias):
            yield node
        elif node.asname and node.asname != name:
            yield from module.named(node.asname)


def _class_based_on(module: Module, node: ast.AST) -> ast.ClassDef | None:
    parent = module.parents.get(node)
    if isinstance(parent, ast.Subscript) and parent.value is node:
        node, parent = parent, module.parents.get(parent)
    if isinstance(parent, ast.ClassDef) and node in parent.bases:
        return parent
    return None


def _callees_at(module: Module, mention: ast.AST) -> list[ast.expr]:
    """`client.chat.completions.create`, from `completions` or from one of its keywords."""
    cls = _class_based_on(module, mention)
    if cls:
        return list(_super_inits(module, cls))
    parent = module.parents.get(mention)
    if isinstance(mention, ast.keyword) and isinstance(parent, ast.Call):
        module.nodes_on([parent.func.lineno])  # so that the callee's parents are known too
        return [without_type_arguments(parent.func)]
    if not isinstance(mention, ast.Name | ast.Attribute):
        return []
    while isinstance(parent, ast.Attribute):
        mention, parent = parent, module.parents.get(parent)
    if isinstance(mention.ctx, ast.Load):
        return [mention]
    return []


def _super_inits(module: Module, cls: ast.ClassDef) -> Iterator[ast.expr]:
    inside = range(cls.lineno, (cls.end_lineno or cls.lineno) + 1)
    for call in module.calls_named("__init__"):
        if call.lineno in inside and is_super_init(call.func):
            yield call.func


def uses_of(t: Tracer, node: ast.expr, frame: Frame) -> tuple[list[Callee], bool]:
    """One `Callee` for each call that gives it arguments, and whether it has a wrapper."""
    module, use, wrapped = frame.module, node, False
    parent = module.parents[node]
    if isinstance(parent, ast.Subscript) and parent.value is node:
        use = parent
    elif isinstance(parent, ast.Call) and node in parent.args:
        helper = t.mark_of(parent, frame)
        if helper and helper.function in WRAPPERS:
            use, wrapped = parent, True
    found = []
    for call in _calls_of(use, frame):
        found.append(Callee(t, node, frame, call, called=call.func is use))
    return found or [Callee(t, node, frame, None, called=False)], wrapped


def _calls_of(use: ast.expr, frame: Frame) -> list[ast.Call]:
    """The calls with the arguments: of the method, of what it is passed to, or of its alias."""
    parent = frame.module.receiver(use)
    match parent:
        case ast.Call():
            return [parent]
        case ast.Assign(targets=[ast.Name(id=alias), *_]):
            around = (frame.module.parents[load] for load in frame.scope.loads.get(alias, ()))
            return [call for call in around if isinstance(call, ast.Call)]
    return []
