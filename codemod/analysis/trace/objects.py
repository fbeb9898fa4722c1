"""Attributes: of instances, classes, dataclasses, pydantic models and modules."""

import ast
import re
from dataclasses import replace
from functools import partial

from codemod.analysis.sites import Verdict
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Hole, Text, Weight
from codemod.analysis.trace import binding, clock, files, inputs, lookup, names, verdicts
from codemod.analysis.trace.classes import body, decorators, fields, heirs, library_bases, lineage
from codemod.analysis.trace.flow import Variable
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NONE,
    NOTHING,
    Arguments,
    Class,
    Const,
    Function,
    Instance,
    Items,
    OneOf,
    Outside,
    Package,
    Spread,
    Table,
    TemplateObject,
    Value,
    can_be,
    each,
    one_of,
    ready,
)

_COLUMN = re.compile(r"Column|mapped_column|relationship|ForeignKey|[A-Z]\w+Field")
_SET_UP = ("__init__", "__post_init__", "model_post_init")


def member(t: Tracing, owner: Value, name: str) -> Value:
    def look(option: Value) -> Value:
        match option:
            case Package():
                return lookup.package_member(t, option, name)
            case Outside() if inputs.is_proxy(f"{option.path}.{name}"):
                return inputs.from_request(name)
            case Outside():
                return replace(option, path=f"{option.path}.{name}")
            case Instance() | Class() if name in ("__name__", "__qualname__"):
                return verdicts.constant(name, "is a constant")
            case Instance() if name == "__class__":
                return option  # which has the attributes of its class
            case Instance():
                return _of_instance(t, option, name)
            case Class():
                return _of_class(t, option, name, option) or Hole(name)
            case Table() if name in option.entries:
                return option.entries[name].get()
            case Text() if name in files.PATH_MEMBERS:
                return files.path_member(option, name)
            case Text() if name == "value":  # of an enum's member
                return option.bare
            case TemplateObject() if name == "template":
                return option.text.bare
            case Const():
                return NOTHING
            case Function():
                return verdicts.constant(name, "is a constant")
        hole = verdicts.part_of(verdicts.computed(name, [option]), name)
        return clock.narrowed(hole, name)

    return each(owner, look)


def _of_class(t: Tracing, cls: Class, name: str, receiver: Value, skip: int = 0) -> Value | None:
    for owner in lineage(t, cls)[skip:]:
        frame = body(t, owner)
        if name not in frame.scope.bound:
            continue
        variable = Variable(t, frame, name, ready(NOTHING).get)
        value = t.once(frame, (name, "end"), variable.at_end)
        if isinstance(value, Function):
            return _method(t, value, cls, receiver)
        if value is not NOTHING:
            return verdicts.at_start(value)
    return None


def inherited(t: Tracing, cls: Class, name: str, receiver: Value) -> Value:
    """`super().name`"""
    return _of_class(t, cls, name, receiver, skip=1) or Hole(name)


def _method(t: Tracing, function: Function, cls: Class, receiver: Value) -> Value:
    marks = decorators(function.node)
    if "staticmethod" in marks:
        return function
    if "classmethod" in marks:
        return replace(function, receiver=cls)
    if isinstance(receiver, Class):
        return function
    bound = replace(function, receiver=receiver)
    if marks & {"property", "cached_property", "computed_field"}:
        return t.once(function.closure, (function.node, receiver), partial(_get, t, bound))
    return bound


def _get(t: Tracing, getter: Function) -> Value:
    return binding.result(t, getter, Arguments(), getter.closure.depth + 1)


def _of_instance(t: Tracing, instance: Instance, name: str) -> Value:
    """What the attribute starts as, and all that methods and other code later put there."""
    if name in instance.held:
        return instance.held[name]

    def compute() -> Value:
        first = _assigned(t, instance, name, NOTHING, set_up=True)
        if first is NOTHING:
            first = _declared(t, instance, name)
        if instance.arguments is None:
            first = one_of([first, *_set_up_by_heirs(t, instance.cls, name)])
        first = each(first, partial(_kept, name=name))
        values = [first, _assigned(t, instance, name, first, set_up=False)]
        if not can_be(first, Function):
            values += t.stored_in(instance, name)
        found = one_of(value for value in values if value != NONE)
        if found is NOTHING:
            return Hole(name)
        return found

    return t.once(body(t, instance.cls), (instance, name), compute)


def _set_up_by_heirs(t: Tracing, cls: Class, name: str) -> list[Value]:
    """What the constructors of subclasses put in `self.name`."""
    found = []
    for heir in heirs(t, cls):
        outer = body(t, heir)
        for method in outer.module.methods_that_change(heir.node, name):
            if method.name in _SET_UP:
                frame = t.frame(outer.module, method)
                found.append(Variable(t, frame, f"self.{name}", ready(NOTHING).get).at_end())
    return found


def _declared(t: Tracing, instance: Instance, name: str) -> Value:
    """An attribute that no constructor sets: a column, a field, or one of the class."""
    cls = instance.cls
    if _is_column(t, cls, name):
        column = Hole(name, evidence="comes from a database")
        if names.meaning_of((cls.node.name,)) is names.OWNER:
            return names.by_name(column, (cls.node.name,))
        return verdicts.of_kind(column, cls.node.name)
    declared = _of_class(t, cls, name, instance)
    if instance.arguments is None:
        declared = _with_overrides(t, cls, name, declared)
    if declared is NOTHING:
        declared = None
    if name in fields(t, cls):
        return _field(t, instance, name, declared)
    if declared:
        return declared
    if name == "value" and any(base.endswith("Enum") for base in library_bases(t, cls)):
        return Hole(cls.node.name, Verdict.VARIANT, "is a member of an enum", Weight.TRACED)
    given = instance.arguments and instance.arguments.at(None, name)
    if given:
        return given.get()
    return NOTHING


def _with_overrides(t: Tracing, cls: Class, name: str, own: Value | None) -> Value:
    """One option for each class, so that its attributes and methods stay together."""
    found = {cls.node: own}
    for heir in heirs(t, cls):
        if _is_placeholder(own) or name in body(t, heir).scope.bound:
            found[heir.node] = _of_class(t, heir, name, t.callers.any_instance(heir))
    real = {}
    for node, value in found.items():
        if value and not _is_placeholder(value):
            real[node] = value
    if len(real) < 2:
        return one_of(real.values())
    return OneOf(tuple(real.values()), cls.node, tuple(real))


def _is_column(t: Tracing, cls: Class, name: str) -> bool:
    """Declared by SQLAlchemy or Django, so each row has a value of its own."""
    for owner in lineage(t, cls):
        for node in owner.node.body:
            match node:
                case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target, _, value):
                    if last_name(target) == name and isinstance(value, ast.Call):
                        return _COLUMN.fullmatch(last_name(value.func)) is not None
    return False


def _has_own_init(t: Tracing, instance: Instance, base: Class) -> bool:
    """Does a class below `base` have a constructor, which may pass other arguments up?"""
    for cls in lineage(t, instance.cls):
        if cls.node is base.node:
            break
        if "__init__" in body(t, cls).scope.bound:
            return True
    return False


def _is_placeholder(value: Value | None) -> bool:
    """Missing, or a method that leaves the work to subclasses."""
    if not isinstance(value, Function) or isinstance(value.node, ast.Lambda):
        return value is None
    last = value.node.body[-1]
    empty = isinstance(last, ast.Expr) and isinstance(last.value, ast.Constant)
    return len(value.node.body) <= 2 and (empty or isinstance(last, ast.Pass | ast.Raise))


def _assigned(t: Tracing, instance: Instance, name: str, start: Value, set_up: bool) -> Value:
    """What the constructor, or else the other methods, leave in `self.name`."""
    found: list[Value] = []
    variable = f"self.{name}"
    for cls in lineage(t, instance.cls):
        outer = body(t, cls)
        for method in outer.module.methods_that_change(cls.node, name):
            if (method.name in _SET_UP) != set_up:
                continue
            frame = t.frame(outer.module, method)
            is_constructor = method.name == "__init__"
            if is_constructor and instance.arguments and not _has_own_init(t, instance, cls):
                if method not in instance.frames:
                    function = Function(method, outer, instance)
                    instance.frames[method] = binding.enter(t, function, instance.arguments, 1)
                frame = instance.frames[method]
            found.append(Variable(t, frame, variable, ready(start).get).at_end())
    return one_of(value for value in found if value != NONE)


def _kept(value: Value, name: str) -> Value:
    """What an object starts with is taken to last, unless something says that it does not."""
    if isinstance(value, Items) and not value.items:
        return Items((Spread(Hole(name)),))
    if isinstance(value, Hole) and value.weight is Weight.NONE and not names.meaning_of((name,)):
        return verdicts.assumed(name, "is set when its object is built")
    return value


def _field(t: Tracing, instance: Instance, name: str, default: Value | None) -> Value:
    """A field of a dataclass or a pydantic model."""
    cls, arguments = instance.cls, instance.arguments
    index = fields(t, cls).index(name)
    from_environment = any(base.endswith("BaseSettings") for base in library_bases(t, cls))
    named_like_settings = names.meaning_of((cls.node.name,)) is names.OWNER

    def given(arguments: Arguments) -> Value:
        lazy = arguments.at(index, name)
        if lazy:
            return lazy.get()
        if from_environment:
            return NOTHING
        if arguments.rest is None:
            return default or NOTHING
        unseen = verdicts.part_of(arguments.rest, name)
        if default and verdicts.length(default) >= verdicts.LONG:
            return default
        if unseen.weight is Weight.NONE and named_like_settings:
            return NOTHING
        return unseen

    value: Value = NOTHING
    if arguments is not None:
        value = given(arguments)
    elif not from_environment:
        value = t.callers.over_constructions(cls, name, given)
    is_unknown = isinstance(value, Hole) and value.weight < Weight.NAMED
    if is_unknown or value is NOTHING or value == NONE:
        typed = t.callers.annotated(_annotation(t, cls, name), body(t, cls))
        if typed:
            return typed
    if value is not NOTHING and value != NONE:
        return value

    if from_environment or named_like_settings:
        if default and not isinstance(default, Text | Const | Outside | Items | Table):
            return default
        setting = verdicts.setting(name, default)
        if isinstance(setting, Hole) and not from_environment:
            evidence = f"is a field of `{cls.node.name}`, which is named like settings"
            return replace(setting, evidence=evidence, weight=Weight.DERIVED, assumed=True)
        return setting
    if default and verdicts.length(default) >= verdicts.LONG:
        return default
    return Hole(name)


def _annotation(t: Tracing, cls: Class, name: str) -> ast.expr | None:
    for node in cls.node.body:
        if isinstance(node, ast.AnnAssign) and last_name(node.target) == name:
            return node.annotation
    return None
