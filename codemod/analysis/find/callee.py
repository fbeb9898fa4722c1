"""A call that may be a send, and the library objects that it is made from or given."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from codemod.analysis.modules import Module
from codemod.analysis.project import Project
from codemod.analysis.sites import Place
from codemod.analysis.syntax import Def, last_name
from codemod.analysis.template import Hole, Text
from codemod.analysis.trace import binding, classes, containers
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import (
    NONE,
    Arguments,
    Class,
    Const,
    Frame,
    Function,
    Instance,
    Items,
    Lazy,
    Outside,
    Value,
    can_be,
    exact,
    options,
)


@dataclass(frozen=True)
class Built:
    """An object of a library's class, or of a project's class that derives from one."""

    path: str  # such as "langchain_openai.ChatOpenAI"
    arguments: Arguments  # of the library's constructor
    node: ast.expr | None = None  # the call that makes it

    @property
    def kind(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(frozen=True)
class Callee:
    t: Tracer
    node: ast.expr
    frame: Frame
    call: ast.Call | None  # that has its arguments
    called: bool  # False where `call` is given the callee, as `to_thread` is, or calls an alias

    @property
    def name(self) -> str:
        return last_name(self.node)

    @property
    def place(self) -> Place:
        return self.frame.module.place(self.node)

    @cached_property
    def values(self) -> list[Value]:
        """As far as its own function and class show."""
        if is_super_init(self.node):
            owner = self.t.callers.owner(self.frame)
            if owner is None:
                return []
            return classes.bases(self.t, owner)
        return list(options(self.t.shallow(self.t.lazy(self.node, self.frame).get, hop=False)))

    @property
    def libraries(self) -> list[Outside]:
        return [value for value in self.values if isinstance(value, Outside)]

    @property
    def in_project(self) -> bool:
        return bool(self.values) and all(isinstance(v, Function | Class) for v in self.values)

    @cached_property
    def arguments(self) -> Arguments:
        if self.call is None:
            return Arguments()
        given = self.t.arguments(self.call, self.frame)
        for argument in self.call.args:
            if argument is self.node or argument in self.frame.module.ancestors(self.node):
                return Arguments((), given.keywords, given.rest)  # the others are the runner's
        return given

    def builds(self, *packages: str) -> Built | None:
        """What the call makes, if that comes from one of these packages."""
        if not self.called:
            return None
        for value in self.values:
            if isinstance(value, Outside) and is_from(value.path, *packages):
                return Built(value.path, self.arguments, self.call)
            if isinstance(value, Class):
                for base in classes.library_bases(self.t, value):
                    if is_from(base, *packages):
                        instance = Instance(value, self.arguments, self.call)
                        return Built(base, _passed_up(self.t, instance), self.call)
        return None

    @property
    def owner(self) -> Built | None:
        """The library's object whose method this is."""
        for library in self.libraries:
            made = built(self.t, library)
            if made:
                return made
        return None

    @property
    def has_own_constructor(self) -> bool:
        """Then its prompts are found where that calls `super().__init__`."""
        for value in self.values:
            if isinstance(value, Class) and _constructor(self.t, value):
                return True
        return False

    @property
    def is_out_of_sight(self) -> bool:
        return bool(self.values) and all(isinstance(value, Hole) for value in self.values)

    def comes_from(self, *packages: str) -> bool:
        return any(is_from(library.path, *packages) for library in self.libraries)


def callee_of(t: Tracer, module: Module, call: ast.Call) -> Callee:
    return Callee(t, without_type_arguments(call.func), t.frame_around(module, call), call, True)


def calls_in_project(t: Tracer, name: str, *beside: str) -> Iterator[Callee]:
    """The calls of this name, in the files that also hold one of the words `beside`."""
    paths = set(t.project.paths_holding(name))
    if beside:
        paths &= paths_holding_any(t.project, beside)
    for module in t.project.modules(sorted(paths)):
        for call in module.calls_named(name):
            yield callee_of(t, module, call)


def paths_holding_any(project: Project, words: Sequence[str]) -> set[str]:
    paths: set[str] = set()
    for word in words:
        paths.update(project.paths_holding(word))
    return {path for path in paths if not project.is_generated(path)}


def without_type_arguments(node: ast.expr) -> ast.expr:
    """`Agent`, from `Agent[Context]`."""
    if isinstance(node, ast.Subscript):
        return node.value
    return node


def is_super_init(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr="__init__"):
            return True
    return False


def is_from(path: str, *packages: str) -> bool:
    """`langchain*` stands for `langchain_core`, `langchain_openai` and so on."""
    top = path.partition(".")[0]
    for package in packages:
        if top == package or (package.endswith("*") and top.startswith(package[:-1])):
            return True
    return False


def built(t: Tracer, value: Value) -> Built | None:
    if isinstance(value, Outside) and value.arguments is not None:
        return Built(value.path.partition("(")[0], value.arguments, value.node)
    if isinstance(value, Instance) and value.arguments is not None:
        for base in classes.library_bases(t, value.cls):
            if not is_from(base, "abc", "typing", "builtins"):
                return Built(base, _passed_up(t, value), value.node)
    return None


def _constructor(t: Tracer, cls: Class) -> Function | None:
    for owner in classes.lineage(t, cls):
        for node in owner.node.body:
            if isinstance(node, Def) and node.name == "__init__":
                return Function(node, classes.body(t, owner))
    return None


def _passed_up(t: Tracer, instance: Instance) -> Arguments:
    """What the class's constructor gives to `super().__init__`."""
    given = instance.arguments or Arguments()
    constructor = _constructor(t, instance.cls)
    if constructor is None:
        return given
    frame = binding.enter(t, Function(constructor.node, constructor.closure, instance), given, 1)
    for use in frame.scope.loads.get("super", ()):
        for around in frame.module.ancestors(use):
            if isinstance(around, ast.Call) and is_super_init(around.func):
                return t.arguments(around, frame)
    return given


def fields(t: Tracer, given: Lazy | None) -> dict[str, Lazy]:
    """The entries of a dict, or the keywords of an object such as `ModelSettings(...)`."""
    found: dict[str, Lazy] = {}
    if given is None:
        return found
    value = given.get()
    for key, entry in containers.as_table(value).entries.items():
        if isinstance(key, str):
            found[key] = entry
    for made in objects_in(t, value):
        found = {**made.arguments.keywords, **found}
    return found


def objects_in(t: Tracer, value: Value) -> Iterator[Built]:
    """The library objects that a value can be."""
    for option in options(value):
        made = built(t, option)
        if made:
            yield made


def value_of(given: Lazy | None) -> Value:
    """An argument that is left out counts as None."""
    if given is None:
        return NONE
    return given.get()


def written(given: Lazy | None) -> str:
    """The one string that an argument is, or else ""."""
    if given is None:
        return ""
    return exact(given.get()) or ""


def may_be_true(given: Lazy | None) -> bool:
    """False for an argument that is left out, or is always None, False or an empty list."""
    if given is None:
        return False
    for option in options(given.get()):
        if isinstance(option, Const):
            if option.value:
                return True
        elif not isinstance(option, Items) or option.items:
            return True
    return False


def switched_on(given: Arguments, *names: str) -> list[str]:
    """Those of these keywords that are given something that may be true."""
    return [name for name in names if may_be_true(given.at(None, name))]


def if_true(given: Lazy | None) -> Lazy | None:
    if may_be_true(given):
        return given
    return None


def may_be_text(value: Value) -> bool:
    return can_be(value, Text)
