"""What a class is made of: its bases, its subclasses, its body and its fields."""

import ast

from codemod.analysis.syntax import last_name
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    Class,
    Frame,
    Outside,
    Value,
    options,
)

_MAX_BASES = 12
_MAX_HEIRS = 100


def bases(t: Tracing, cls: Class) -> list[Value]:
    found: list[Value] = []
    module = cls.closure.module
    for base in cls.node.bases:
        if base not in module.parents:  # without them, a name is not found in its scope
            module.nodes_on([base.lineno])
        if isinstance(base, ast.Subscript):  # `Base[T]`
            base = base.value
        found += options(t.value(base, cls.closure))
    return found


def lineage(t: Tracing, cls: Class) -> list[Class]:
    """The class, then those of its bases that the project defines."""
    found = {cls.node: cls}
    pending = [cls]
    while pending and len(found) < _MAX_BASES:
        for base in bases(t, pending.pop(0)):
            if isinstance(base, Class) and base.node not in found:
                found[base.node] = base
                pending.append(base)
    return list(found.values())


def heirs(t: Tracing, cls: Class) -> list[Class]:
    """The project's classes below `cls`, at any depth."""
    found = {cls.node: cls}
    pending = [cls]
    while pending and len(found) < _MAX_HEIRS:
        for heir in t.callers.subclasses(pending.pop(0)):
            if heir.node not in found:
                found[heir.node] = heir
                pending.append(heir)
    return list(found.values())[1:]


def library_bases(t: Tracing, cls: Class) -> list[str]:
    """Such as "pydantic.BaseModel", also where it is the base of a base."""
    paths = []
    for owner in lineage(t, cls):
        for base in bases(t, owner):
            if isinstance(base, Outside):
                paths.append(base.path)
    return paths


def body(t: Tracing, cls: Class) -> Frame:
    return t.frame(cls.closure.module, cls.node)


def decorators(node: ast.AST) -> set[str]:
    found = set()
    for decorator in getattr(node, "decorator_list", []):
        if isinstance(decorator, ast.Call):
            decorator = decorator.func
        found.add(last_name(decorator))
    return found


def fields(t: Tracing, cls: Class) -> list[str]:
    """The annotated names, in the order in which a dataclass takes them."""
    found = []
    for owner in reversed(lineage(t, cls)):
        for node in owner.node.body:
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                found.append(node.target.id)
    return list(dict.fromkeys(found))
