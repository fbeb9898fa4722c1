"""What a parameter holds: whatever its callers pass, or a framework hands in."""

import ast
from functools import partial

from codemod.analysis.modules import Module
from codemod.analysis.sites import Verdict
from codemod.analysis.syntax import Def, last_name
from codemod.analysis.template import Hole, Text, sample
from codemod.analysis.trace import binding, classes, inputs, names, registry, verdicts
from codemod.analysis.trace.tracing import Tracing
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Class,
    Const,
    Frame,
    Function,
    Items,
    OneOf,
    Table,
    Value,
    each,
    one_of,
    options,
)

_MAX_SAMPLE = 200  # characters


def given(t: Tracing, frame: Frame, parameter: ast.arg) -> Value:
    """The value of `parameter` in any run of its function."""
    value = _passed_in(t, frame, parameter)
    if isinstance(value, Hole) and not value.verdict.static and _has_few_values(parameter):
        return verdicts.one_of_few(parameter.arg, "has a type with a few values")
    return value


def _has_few_values(parameter: ast.arg) -> bool:
    match parameter.annotation:
        case ast.Name(id="bool"):
            return True
        case ast.Subscript(value=kind):
            return last_name(kind) == "Literal"
    return False


def _passed_in(t: Tracing, frame: Frame, parameter: ast.arg) -> Value:
    node, outer, name = frame.node, frame.parent, parameter.arg
    if not isinstance(node, Def) or outer is None:
        return Hole(name)
    receiver = t.callers.receiver(frame)
    positional = [*node.args.posonlyargs, *node.args.args]
    if receiver and positional[:1] == [parameter]:
        return _with_heirs(t, receiver)

    default = binding.defaults(node).get(name)
    injected = _injected(t, parameter, default, outer)
    if injected is not None:
        return injected
    if classes.decorators(node) & inputs.HANDLERS or _carries_a_request(t, parameter, outer):
        return inputs.from_request(name)
    typed = t.callers.annotated(parameter.annotation, outer)
    if typed:
        return typed

    function = Function(node, outer, receiver)

    def passed(arguments: Arguments) -> Value:
        return (binding.enter(t, function, arguments, 0).bindings or {})[name].get()

    value = t.hop(name, lambda: t.callers.over(node, t.callers.of(frame), passed))
    if value is NOTHING:
        return _without_callers(t, node, name, outer)
    meaning = names.meaning_of((name,))
    if meaning and meaning.verdict is Verdict.PER_REQUEST and _only_samples(value):
        return Hole(name, evidence="is only given samples")
    if _only_samples(value) and t.callers.is_passed_around(frame):
        return one_of([value, Hole(name, evidence="may be given by code that is not in sight")])
    return value


def _with_heirs(t: Tracing, receiver: Value) -> Value:
    """In a class method, `cls` is the class or any class below it."""
    if not isinstance(receiver, Class):
        return receiver
    family = [receiver, *classes.heirs(t, receiver)]
    if len(family) == 1:
        return receiver
    return OneOf(tuple(family), receiver.node, tuple(cls.node for cls in family))


def _injected(
    t: Tracing, parameter: ast.arg, default: ast.expr | None, outer: Frame
) -> Value | None:
    """What FastAPI passes for `x = Depends(f)` or `x: Annotated[str, Depends(f)]`."""
    annotation, frame = _behind_alias(t, parameter.annotation, outer)
    candidates = [(default, outer)]
    match annotation:
        case ast.Subscript(value=head, slice=ast.Tuple(elts=[annotation, *extras])):
            if last_name(head) == "Annotated":
                for extra in extras:
                    candidates.append((extra, frame))
    for candidate, around in candidates:
        match candidate:
            case ast.Call(func=func, args=arguments) if last_name(func) in ("Depends", "Security"):
                typed = t.callers.annotated(annotation, frame)
                if typed:
                    return typed
                if not arguments:
                    return inputs.from_request(parameter.arg)
                dependency = t.value(arguments[0], around)
                return each(dependency, partial(_provided, t, name=parameter.arg))
    return None


def _behind_alias(
    t: Tracing, annotation: ast.expr | None, frame: Frame
) -> tuple[ast.expr | None, Frame]:
    """What the annotation `Prompt` stands for, after `Prompt = Annotated[...]`."""
    if not isinstance(annotation, ast.Name) or not t.project.paths_with("Depends("):
        return annotation, frame
    module, name = frame.module, annotation.id
    if name in module.imported_names:
        statement, alias = module.imported_names[name]
        stem = t.project.resolve(module.path, statement.module or "", statement.level)
        module, name = t.project.module_at(stem or "") or module, alias.name
    if name in module.type_aliases:
        return module.type_aliases[name], t.frame(module, module.file.tree)
    return annotation, frame


def _provided(t: Tracing, dependency: Value, name: str) -> Value:
    """The result of a dependency, whose own parameters are read from the request."""
    if isinstance(dependency, Class):
        return t.callers.any_instance(dependency)
    if not isinstance(dependency, Function) or not isinstance(dependency.node, Def):
        return inputs.from_request(name)
    frame = t.frame(dependency.closure.module, dependency.node)

    def returned() -> Value:
        return one_of(t.value(end.value, frame) for end in frame.scope.results if end.value)

    value = t.descend(name, returned)
    if value is NOTHING:
        return inputs.from_request(name)
    return value


def _carries_a_request(t: Tracing, parameter: ast.arg, outer: Frame) -> bool:
    annotation = parameter.annotation
    if isinstance(annotation, ast.Subscript):  # RunContext[Customer]
        annotation = annotation.value
    if annotation is None:
        return False
    kind = last_name(annotation)
    if kind.endswith("State") and t.project.paths_with("langgraph"):
        return True  # whatever it starts as, the graph's nodes write to it
    return kind in inputs.CARRIERS and not t.callers.annotated(annotation, outer)


def _without_callers(t: Tracing, node: Def, name: str, outer: Frame) -> Value:
    default = binding.defaults(node).get(name)
    if default:
        preset = verdicts.at_start(t.value(default, outer))
        if verdicts.length(preset) >= verdicts.LONG:
            return preset
    first = [parameter.arg for parameter in node.args.args if parameter.arg != "self"][:1]
    if first == ["request"]:  # a Django view, whose other arguments are parts of the address
        return inputs.from_request(name)
    if first == [name]:
        watched = _watched_file(t, node, outer.module)
        if watched is not NOTHING:
            return watched
    return Hole(name, evidence="has no caller in sight")


def _watched_file(t: Tracing, callback: Def, module: Module) -> Value:
    """After `watch("refund.md", on_change)`, the callback is given that file's text."""
    for reference in module.named(callback.name):
        call = module.receiver(reference)
        if not isinstance(call, ast.Call) or call.func is reference:
            continue
        for argument in call.args:
            match argument:
                case ast.Constant(value=str(path)) if path.endswith(registry.TEXT_FILES):
                    return registry.look_up(t.project.tree, path, module.path)
    return NOTHING


def _only_samples(value: Value) -> bool:
    """Short literals, such as a demo passes where a real caller passes a user's words."""
    for option in options(value):
        match option:
            case Const() | Items(items=()):
                continue
            case Table(rest=None) if not option.entries:
                continue
            case Text() if option.exact is not None and len(sample(option)) < _MAX_SAMPLE:
                continue
        return False
    return True
