"""What a name means: a local, a parameter, a closure's variable, a global or an import."""

from __future__ import annotations

import ast
import posixpath
from functools import partial

from codemod.analysis.modules import Module
from codemod.analysis.project import SHADOWED
from codemod.analysis.syntax import MUTATORS, Def, last_name, variable_of
from codemod.analysis.template import Hole, Literal, Text
from codemod.analysis.trace import caches, containers, helpers, verdicts
from codemod.analysis.trace.files import ROOT
from codemod.analysis.trace.flow import Variable
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NONE,
    NOTHING,
    Frame,
    Items,
    Outside,
    Package,
    Spread,
    Table,
    Value,
    can_be,
    each,
    one_of,
    options,
    ready,
)
from codemod.source.search import Written

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def name(t: Tracing, node: ast.Name, frame: Frame) -> Value:
    if node.id in frame.loop:
        return frame.loop[node.id]
    inner: ast.AST = node
    for around in frame.module.ancestors(node):
        if around is frame.node:
            break
        if isinstance(around, ast.stmt):
            return _variable(t, frame, node.id).before(around)
        if isinstance(around, _Comprehension) and inner is not around.generators[0]:
            for loop in around.generators:
                if inner is not loop and containers.unpacked(loop.target, NOTHING, node.id):
                    item = t.turn_of(loop, frame, node.id)
                    return containers.unpacked(loop.target, item, node.id) or NOTHING
        inner = around
    return _on_entry(t, frame, node.id)


def attribute(t: Tracing, node: ast.Attribute, frame: Frame) -> Value:
    def inherited() -> Value:
        return t.member(t.value(node.value, frame), node.attr)

    variable, statement = variable_of(node), frame.module.statement(node)
    if variable in frame.scope.touches and variable and statement and not frame.loop:
        entry = partial(caches.on_entry, frame, variable, inherited)
        return Variable(t, frame, variable, entry).before(statement)
    return inherited()


def local(t: Tracing, frame: Frame, variable: str, statement: ast.stmt) -> Value:
    return _variable(t, frame, variable).before(statement)


def _variable(t: Tracing, frame: Frame, variable: str) -> Variable:
    return Variable(t, frame, variable, partial(_on_entry, t, frame, variable))


def parameters(node: ast.AST) -> list[ast.arg]:
    if not isinstance(node, Def | ast.Lambda):
        return []
    spec = node.args
    found = spec.posonlyargs + spec.args + spec.kwonlyargs
    if spec.vararg:
        found.append(spec.vararg)
    if spec.kwarg:
        found.append(spec.kwarg)
    return found


def _on_entry(t: Tracing, frame: Frame, variable: str) -> Value:
    for parameter in parameters(frame.node):
        if parameter.arg == variable:
            if frame.bindings is None:
                value = t.callers.parameter(frame, parameter)
            else:
                value = frame.bindings[variable].get()
            if parameter.lineno == getattr(frame.node, "lineno", 0):
                return value  # a hint on the line of the `def` is not about one parameter
            return t.hinted(value, variable, frame.module, parameter.lineno)
    if isinstance(frame.node, ast.Module):
        return _unassigned(t, frame, variable)
    if variable in frame.scope.bound and not isinstance(frame.node, ast.ClassDef):
        return NOTHING
    outer = frame.parent
    while outer and isinstance(outer.node, ast.ClassDef):
        outer = outer.parent
    if outer is None or outer.parent is None:
        return caches.on_entry(frame, variable, partial(module_variable, t, frame.module, variable))
    return t.once(outer, (variable, "end"), _variable(t, outer, variable).at_end)


def _unassigned(t: Tracing, frame: Frame, variable: str) -> Value:
    module = frame.module
    if variable == "__file__":
        return Text([Literal(ROOT + module.path, module.place(frame.node))])
    for star in frame.scope.stars:
        stem = t.project.resolve(module.path, star.module or "", star.level)
        if stem is not None:
            found = _defined_in(t, stem, variable)
            if found is not NOTHING:
                return found
    if variable in frame.scope.bound:
        return NOTHING
    return Outside(f"builtins.{variable}")


def _defined_in(t: Tracing, stem: str, variable: str) -> Value:
    """NOTHING if that module has no such global."""
    module = t.project.module_at(stem)
    if module is None:
        return NOTHING
    value = module_variable(t, module, variable)
    if isinstance(value, Outside) and value.path.startswith("builtins."):
        return NOTHING
    return value


def module_variable(t: Tracing, module: Module, variable: str) -> Value:
    """A global, as functions see it once its module is imported."""
    frame = t.frame(module, module.file.tree)

    def compute() -> Value:
        value = verdicts.at_start(_variable(t, frame, variable).at_end())
        if variable not in frame.scope.bound:
            return value
        later = _changed_later(t, module, variable, value)
        later += _set_by_others(t, module, variable)
        if not later:
            return each(value, partial(_if_filled, variable=variable))
        found = []
        for assigned in (value, *later):
            for option in options(assigned):
                if option != NONE:  # `CLIENT = None`, until a function sets it
                    found.append(option)
        return one_of(found)

    return t.once(frame, (variable, "global"), compute)


def _changed_later(t: Tracing, module: Module, variable: str, start: Value) -> list[Value]:
    """What the module's functions make of a global."""
    if variable in module.declared_global:
        mentions = module.named(variable)
    elif can_be(start, Table, Items, Text, Hole):  # a StringIO is a text
        mentions = module.named(variable, Written.OWNER_OR_INDEXED)
    else:
        return []
    functions: dict[Def, None] = {}
    for node in mentions:
        if isinstance(node, ast.Name) and _is_changed(node, module):
            scope = module.scope_around(node)
            if isinstance(scope, Def):
                functions[scope] = None
    found = []
    for function in functions:
        frame = t.frame(module, function)
        if variable in frame.scope.touches and variable not in frame.scope.bound:
            found.append(Variable(t, frame, variable, ready(start).get).at_end())
    return found


def _set_by_others(t: Tracing, module: Module, variable: str) -> list[Value]:
    """The values in `state.CURRENT = ...`, where `state` is this module."""
    name = posixpath.basename(module.path.removesuffix(".py").removesuffix("/__init__"))
    spelled = f"{name}.{variable}".encode()
    paths = t.project.paths_that_may_store(variable)
    found = []
    for other in t.project.modules([path for path in paths if spelled in t.project.sources[path]]):
        for owner, stored in other.stores(variable):
            frame = t.frame_around(other, stored)
            if last_name(owner) != name or frame.parent is None:  # or else it runs at start-up
                continue
            package = t.value(owner, frame)
            if isinstance(package, Package) and t.project.module_at(package.stem) is module:
                found.append(t.hop(variable, t.lazy(stored, frame).get))
    return found


def _is_changed(node: ast.Name, module: Module) -> bool:
    """`name = ...`, `name[key] = ...` or `name.append(...)`."""
    use = module.parents[node]
    if isinstance(use, ast.Subscript) and use.value is node:
        return isinstance(use.ctx, ast.Store)
    if isinstance(use, ast.Attribute):
        return use.attr in MUTATORS
    return isinstance(node.ctx, ast.Store)


def _if_filled(value: Value, variable: str) -> Value:
    """An empty list that outlives a request is there to be filled."""
    if isinstance(value, Items) and not value.items:
        return Items((Spread(Hole(variable)),))
    return value


def imported(t: Tracing, module: Module, statement: ast.stmt, alias: ast.alias) -> Value:
    project = t.project
    if not isinstance(statement, ast.ImportFrom):
        return _imported_module(alias, project.resolve(module.path, alias.name))
    source = statement.module or ""
    stem = project.resolve(module.path, source, statement.level)
    if helpers.is_helper(project, source, stem, alias.name):
        return Outside(helpers.GENERATED + alias.name)
    if stem is None:
        return Outside(f"{source}.{alias.name}")
    if not statement.level and not _may_hold(t, Package(stem), alias.name):
        # A folder of the project's that is named like a library, such as `agents/`, is not it.
        return Outside(f"{source}.{alias.name}")
    return package_member(t, Package(stem), alias.name)


def _imported_module(alias: ast.alias, stem: str | None) -> Value:
    """`import a.b as c` binds `a.b`, and `import a.b` binds `a`."""
    if stem is None and alias.asname:
        return Outside(alias.name)
    if stem is None:
        return Outside(alias.name.partition(".")[0])
    if alias.asname:
        return Package(stem)
    return Package(stem.rsplit("/", alias.name.count("."))[0])


def _may_hold(t: Tracing, package: Package, member: str) -> bool:
    if t.project.exists(posixpath.join(package.stem, member)):
        return True
    module = t.project.module_at(package.stem)
    if module is None:
        return t.project.has_module(package.stem)  # then it does not parse
    scope = module.scope(module.file.tree)
    return bool(member in scope.bound or scope.stars or "__getattr__" in scope.bound)


def package_member(t: Tracing, package: Package, member: str) -> Value:
    value = _defined_in(t, package.stem, member)
    if value is not NOTHING:
        return value
    inner = posixpath.join(package.stem, member)
    if t.project.exists(inner):
        return Package(inner)
    library = posixpath.basename(package.stem)
    if library in SHADOWED and not _may_hold(t, package, member):
        return Outside(f"{library}.{member}")  # `import agents`, and then `agents.Agent`
    return Hole(member)
