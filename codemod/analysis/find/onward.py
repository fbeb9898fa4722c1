"""Follows a value forwards, from one expression to those that take it up."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from codemod.analysis.modules import Module
from codemod.analysis.project import Project
from codemod.analysis.syntax import MUTATORS, Def, last_name, variable_of
from codemod.source.search import Written

Use = tuple[Module, ast.expr]
_MAX_USES = 12
_DEAD_ENDS = (ast.Compare, ast.UnaryOp, ast.Lambda, ast.Slice)


def uses_of(project: Project, module: Module, node: ast.expr) -> list[Use]:
    """The expression around `node`, the reads of what it is stored in, or calls that return it.

    They are matched by name. Tracing back from each shows whether it really holds the value.
    """
    return list(islice(_uses(project, module, node), _MAX_USES))


def _uses(project: Project, module: Module, node: ast.expr) -> Iterator[Use]:
    parent = module.receiver(node)
    match parent:
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
            if node is parent.value:
                yield from _reads(project, module, target)
        case ast.withitem(optional_vars=ast.expr() as target):
            yield from _reads(project, module, target)
        case ast.Call(func=ast.Attribute(owner, method)) if method in MUTATORS:
            if node is not parent.func:
                yield from _reads(project, module, owner)
        case ast.Return():
            yield from _calls(project, module, module.scope_around(parent))
        case ast.arguments():
            yield from _reads_of_default(module, parent, node)
        case ast.FormattedValue():
            yield from _uses(project, module, parent)
        case ast.expr() if not isinstance(parent, _DEAD_ENDS):
            yield module, parent


def _reads(project: Project, module: Module, target: ast.expr) -> Iterator[Use]:
    if isinstance(target, ast.Subscript):  # PROMPTS["refund"] = ...
        if isinstance(target.slice, ast.Constant) and isinstance(target.slice.value, str):
            for other, key in strings_holding(project, target.slice.value):
                lookup = other.parents[key]
                if key is not target.slice and isinstance(lookup, ast.Subscript | ast.Call):
                    yield other, lookup
        return
    scope = module.scope_around(target)
    name = last_name(target)
    is_local = isinstance(scope, Def) and name in module.scope(scope).bound
    if is_local and isinstance(target, ast.Name):
        for load in _loads_below(module, target, scope):
            yield module, load
    elif variable_of(target):
        for other, read in _loads(project, module, name):
            if isinstance(read, ast.Attribute) or isinstance(target, ast.Name):
                yield other, read


def _loads_below(module: Module, target: ast.Name, function: ast.AST) -> list[ast.Name]:
    """In the function and in those that it defines, from the last one up."""
    found = []
    for node in module.named(target.id):
        if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
            continue
        if node.lineno > target.lineno and function in module.ancestors(node):
            found.append(node)
    return sorted(found, key=lambda load: -load.lineno)


def _loads(project: Project, home: Module, name: str) -> Iterator[Use]:
    """In the files that can mean the `name` of `home`, and first in `home` itself."""
    paths = project.users_of(name, home.path) or []
    for module in project.modules(dict.fromkeys([home.path, *paths])):
        for node in module.named(name, Written.READ):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                yield module, node


def _calls(project: Project, home: Module, function: ast.AST) -> Iterator[Use]:
    if isinstance(function, Def):
        for module, load in _loads(project, home, function.name):
            parent = module.parents[load]
            if isinstance(parent, ast.Call) and parent.func is load:
                yield module, parent
            elif isinstance(load, ast.Attribute):  # a property
                yield module, load


def _reads_of_default(module: Module, spec: ast.arguments, default: ast.expr) -> Iterator[Use]:
    function = module.parents[spec]
    pairs = [
        *zip(spec.args[::-1], spec.defaults[::-1], strict=False),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    for parameter, value in pairs:
        if value is default and isinstance(function, Def):
            for load in module.scope(function).loads.get(parameter.arg, ()):
                yield module, load


def strings_holding(project: Project, words: str) -> Iterator[tuple[Module, ast.Constant]]:
    """The one-line strings in which `words` stand, such as "prompts/refund.j2" for "refund"."""
    identifiers = re.findall(r"\w+", words)
    if not identifiers:
        return
    for path in min(map(project.paths_holding, identifiers), key=len):
        if words.encode() not in project.sources[path]:
            continue
        module = project.module(path)
        if module is None:
            continue
        for node in module.nodes_near_word(words):
            match node:
                case ast.Constant(value=str(text)) if words in text and " " not in text:
                    yield module, node
