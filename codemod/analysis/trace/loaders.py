"""Calls that load a prompt by its name, and may fill it in too."""

import ast
from collections.abc import Callable

from codemod.analysis.template import (
    Anchor,
    Either,
    Hole,
    Literal,
    Part,
    Text,
    is_blank,
    rebuild,
    spellings,
    walk,
)
from codemod.analysis.trace import files, filling, names, placeholders, registry, verdicts
from codemod.analysis.trace.call import Call
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Instance,
    Items,
    Lazy,
    OneOf,
    Outside,
    Table,
    TemplateObject,
    Value,
    can_be,
    each,
    exact,
    one_of,
    options,
)

_LOADING = registry.PROMPT_WORDS | {"render", "jinja"}
_FILES = (*registry.TEXT_FILES, *registry.DATA_FILES)
_NAMES = ("name", "template", "template_name", "prompt", "prompt_name", "key", "path", "filename")
_TEXT_KEYS = ("template", "prompt", "content", "text")  # of an entry that has a version too


def or_by_name(result: Value, call: Call) -> Value:
    """`result`, unless tracing found no prompt in a call that names one."""
    name = call.arguments.at(0, *_NAMES)
    if name is None or not (_may_name_a_prompt(name, call) or _fills_unseen_template(result)):
        return result
    if _holds_a_prompt(result):
        return each(_the_one_named(result, name, call), _marked_by_the_caller)
    if can_be(result, Instance, Outside, Items):
        return result
    loaded = _loaded(name, call)
    values = []
    for argument in call.arguments.positional[1:]:
        key = exact(call.t.shallow(argument.get))  # get_prompt("refund", "system")
        inner: Value = NOTHING
        if key:
            inner = registry.entry(loaded, key)
        if inner is NOTHING:
            values.append(argument)
        else:
            loaded = inner
    keywords = {key: lazy for key, lazy in call.arguments.keywords.items() if lazy is not name}
    found = _filled(loaded, Arguments(tuple(values), keywords, call.arguments.rest), call)
    if found is NOTHING:
        return result
    return found


def _the_one_named(result: Value, name: Lazy, call: Call) -> Value:
    """Tracing a loader that keeps its files in a dict can give them all. The name picks one."""
    match result:
        case OneOf(options=found, key=None):
            pass
        case Text(parts=[Either(options=found, key=None), *rest]) if all(map(is_blank, rest)):
            pass
        case _:
            return result
    wanted = files.stem_of(exact(call.t.shallow(name.get)) or "")
    named, kept = False, []
    for option in found:
        stems = _file_stems(option)
        named = named or wanted in stems
        if wanted in stems or not stems:
            kept.append(option)
    if not named:
        return result
    return one_of(_the_one_named(option, name, call) for option in kept)


def _file_stems(value: Value) -> set[str]:
    """Of the files whose text it holds."""
    if isinstance(value, TemplateObject):
        value = value.text
    stems = set()
    if isinstance(value, Text):
        for part in walk(value):
            if isinstance(part, Literal) and part.place.path.endswith(_FILES):
                stems.add(files.stem_of(part.place.path))
    return stems


def _marked_by_the_caller(value: Value) -> Value:
    """A loader serves every prompt, so no mark for one of them goes inside it."""

    def drop_anchor(part: Part) -> list[Part]:
        if isinstance(part, Anchor):
            return []
        return [part]

    if isinstance(value, Text) and _is_from_a_file(value):
        return rebuild(value, drop_anchor)
    return value


def or_by_owners_name(trace: Callable[[], Value], owner: Instance | Outside, call: Call) -> Value:
    """The same for `Prompt("refund.j2").render(...)`, where the object was given the name."""
    name = _name_given_to(owner)
    if name is None or not _is_filling(call):
        return trace()
    # A name such as "prompts:refund.system" says which entry it is. Tracing a loader that goes
    # through those keys in a loop would give every entry of the file.
    result = None
    if not registry.names_an_entry(_written(name)):
        result = trace()
        if _holds_a_prompt(result):
            return result
    found = _filled(_loaded(name, call), call.arguments, call)
    if found is NOTHING:
        return result or trace()
    return found


def _name_given_to(owner: Instance | Outside) -> Lazy | None:
    if owner.arguments is None or owner.node is None:
        return None
    name = owner.arguments.at(0, *_NAMES)
    if name is None or not isinstance(name.node, ast.Constant | ast.JoinedStr):
        return None
    if _says_so(names.segments(owner.node)) or registry.spells_out_a_file(_written(name)):
        return name
    return None


def _written(name: Lazy) -> str:
    """The literal part of "prompts:refund.system" or of f"prompts:{topic}.system"."""
    parts = name.node.values if isinstance(name.node, ast.JoinedStr) else [name.node]
    return "".join(str(part.value) for part in parts if isinstance(part, ast.Constant))


def _is_filling(call: Call) -> bool:
    """Anything but `agent.run(question)`, which returns a model's answer."""
    return not (call.arguments.positional and "run" in names.words(call.name))


def _may_name_a_prompt(name: Lazy, call: Call) -> bool:
    if isinstance(name.node, ast.Constant):
        if not isinstance(name.node.value, str):
            return False
        if registry.spells_out_a_file(name.node.value):
            return not call.name.endswith(("Path", "join", "joinpath", "with_name"))
    called = names.segments(call.node.func)
    if called[-1:] in (("get",), ("pop",)):
        return "prompt" in names.words(" ".join(called[-2:]))
    return _says_so(called[-2:]) and not hasattr(str, called[-1])


def _fills_unseen_template(result: Value) -> bool:
    """Whatever such a function is called, it is a loader."""
    match result:
        case Text(worst=Hole(unseen_template=True)):
            return len(result.bare.parts) == 1
    return False


def _says_so(called: tuple[str, ...]) -> bool:
    return any(names.words(name) & _LOADING for name in called)


def _holds_a_prompt(value: Value) -> bool:
    for option in options(value):
        match option:
            case Table() if option.entries:
                return True
            case TemplateObject(text=text) | (Text() as text):
                if verdicts.length(text) >= verdicts.LONG or _is_from_a_file(text):
                    return True
    return False


def _is_from_a_file(text: Text) -> bool:
    for part in walk(text):
        if isinstance(part, Literal) and part.place.path.endswith(_FILES):
            return True
    return False


def _takes_a_template(call: Call) -> bool:
    """As `render_template_string(TEMPLATE, q=question)` does, in place of a name."""
    called = names.segments(call.node.func)[-1:]
    has_values = len(call.arguments.all()) > 1 or call.arguments.rest is not None
    return has_values and bool(names.words(" ".join(called)) & {"render", "format", "fill"})


def _loaded(name: Lazy, call: Call) -> Value:
    reader = (name.frame or call.frame).module.path
    found: list[Value] = []
    for option in options(name.get()):
        if isinstance(option, Text) and verdicts.length(option) >= verdicts.LONG:
            if _takes_a_template(call):
                found.append(option)
        elif isinstance(option, Text):
            for spelled in spellings(option) or _with_any_key(option):
                found.append(registry.look_up(call.t.project.tree, spelled, reader))
    return one_of(found)


def _with_any_key(name: Text) -> list[str]:
    """`prompts:*.system`, for `f"prompts:{version}.system"`."""
    found = spellings(name, registry.ANY_KEY) or []
    return [spelled for spelled in found if registry.ANY_KEY not in spelled.partition(":")[0]]


def _filled(loaded: Value, values: Arguments, call: Call) -> Value:
    def fill(option: Value) -> Value:
        if isinstance(option, Table):
            key = next((key for key in _TEXT_KEYS if key in option.entries), None)
            if key is None or not (values.all() or values.rest):
                return option
            option = option.entries[key].get()
        if not isinstance(option, Text):
            return NOTHING
        syntax = placeholders.syntax_of(option)
        if syntax is None or not (values.all() or values.rest):
            return option
        return filling.filled(
            TemplateObject(syntax, option), filling.by_keyword(values, call), call
        )

    return each(loaded, fill)
