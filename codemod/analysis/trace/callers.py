"""From a parameter to the arguments of its function's callers, anywhere in the project."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from codemod.analysis.modules import Module
from codemod.analysis.syntax import Def, dotted, last_name
from codemod.analysis.template import Hole, gave_up
from codemod.analysis.trace import binding, classes, containers, parameters, uses, verdicts
from codemod.analysis.trace.names import label
from codemod.analysis.trace.tracing import Caller, Tracing
from codemod.analysis.trace.uses import CallSite, Passing
from codemod.analysis.trace.values import (
    NOTHING,
    Arguments,
    Class,
    Const,
    Frame,
    Function,
    Instance,
    Lazy,
    OneOf,
    Outside,
    Value,
    one_of,
    options,
    ready,
)
from codemod.source.nodes import descendants

MAX_CALLERS = 100
_MAX_NAMESAKES = 4
_Callable = Def | ast.ClassDef
# On a receiver that cannot be traced, these are far more likely a library's methods.
_COMMON = frozenset(
    {*dir(str), *dir(list), *dir(dict), *dir(set)}
    | {"run", "execute", "send", "read", "write", "load", "save", "create", "delete", "close"}
    | {"invoke", "ainvoke", "stream", "render", "search", "query", "post", "parse", "start"}
)


class Callers:
    def __init__(self, tracer: Tracing) -> None:
        self._t = tracer
        self._crowded: set[ast.AST] = set()  # functions and classes that too many files name
        self._callers: dict[ast.AST, list[Caller]] = {}
        self._passed_around: dict[ast.AST, bool] = {}
        self._instances: dict[ast.ClassDef, Instance] = {}
        self._definitions: dict[str, list[Function]] = {}
        self._subclasses: dict[ast.ClassDef, list[Class]] = {}

    def any_instance(self, cls: Class) -> Instance:
        if cls.node not in self._instances:
            self._instances[cls.node] = Instance(cls)
        return self._instances[cls.node]

    def owner(self, frame: Frame) -> Class | None:
        """The class of which `frame` runs a method."""
        outer = frame.parent
        if outer and outer.parent and isinstance(outer.node, ast.ClassDef):
            return Class(outer.node, outer.parent)
        return None

    def receiver(self, frame: Frame) -> Value | None:
        cls, marks = self.owner(frame), classes.decorators(frame.node)
        if cls is None or "staticmethod" in marks:
            return None
        if "classmethod" in marks:
            return cls
        return self.any_instance(cls)

    def parameter(self, frame: Frame, parameter: ast.arg) -> Value:
        return self._t.once(frame, parameter, partial(parameters.given, self._t, frame, parameter))

    def over(
        self, key: ast.AST, callers: list[Caller], pick: Callable[[Arguments], Value]
    ) -> Value:
        """What `pick` takes from each caller's arguments, labelled with that caller."""
        values: list[Value] = []
        labels: list[ast.AST] = []
        for caller in callers[:MAX_CALLERS]:
            value = pick(self.arguments(caller))
            if value is not NOTHING:
                values.append(value)
                labels.append(caller.call)
        if len(callers) > MAX_CALLERS or key in self._crowded:
            values.append(gave_up(getattr(key, "name", ""), "has too many callers"))
            labels.append(key)
        if len(values) < 2 or all(isinstance(value, Hole | Const) for value in values):
            return one_of(values)
        return OneOf(tuple(values), key, tuple(labels))

    def arguments(self, caller: Caller) -> Arguments:
        """What the function gets from this caller."""
        given = self._t.arguments(caller.call, caller.frame)
        passing, own = caller.site.passing, given.positional[caller.site.skip :]
        if passing is Passing.DIRECT:
            return Arguments(own, given.keywords, given.rest)
        if passing is Passing.EACH:
            return Arguments(tuple(map(_one_item, own)))
        # They come as one tuple: `Thread(target=f, args=(a, b))`, or `pool.starmap(f, pairs)`.
        packed = given.at(caller.site.skip, "args", "iterable")
        items: list[Value] | None = []
        if packed:
            if passing is Passing.EACH_TUPLE:
                packed = _one_item(packed)
            items = containers.plain_items(packed.get())
        named = given.at(None, "kwargs", "kwds")
        if items is None or named:
            return Arguments(tuple(map(ready, items or ())), rest=Hole("args"))
        return Arguments(tuple(map(ready, items)))

    def over_constructions(
        self, cls: Class, field: str, pick: Callable[[Arguments], Value]
    ) -> Value:
        return self._t.hop(field, lambda: self.over(cls.node, self._constructions(cls), pick))

    def annotated(self, annotation: ast.expr | None, frame: Frame) -> Value | None:
        """An instance of the project's class, or a client, that an annotation names."""
        match annotation:
            case ast.BinOp(left=inner) | ast.Subscript(value=ast.Name(id="Optional"), slice=inner):
                return self.annotated(inner, frame)
            case ast.Name() | ast.Attribute():
                for option in options(self._t.value(annotation, frame)):
                    if isinstance(option, Class) and not self._is_dict(option):
                        return self.any_instance(option)
        return None

    def _is_dict(self, cls: Class) -> bool:
        shapes = ("TypedDict", "Protocol", "MessagesState")
        return any(base.endswith(shapes) for base in classes.library_bases(self._t, cls))

    def of(self, frame: Frame) -> list[Caller]:
        node = frame.node
        if node not in self._callers and isinstance(node, Def):
            self._callers[node] = []
            cls = self.owner(frame)
            if cls and node.name == "__init__":
                self._callers[node] = self._constructions(cls) + self._super_calls(cls)
                if cls.node in self._crowded:
                    self._crowded.add(node)
            elif not node.name.startswith("__"):
                self._callers[node] = list(self._find(frame, node))
        return self._callers.get(node, [])

    def is_passed_around(self, frame: Frame) -> bool:
        """Is the function also used as a value, as in `add_node(f)` or `tools=[f]`?"""
        node = frame.node
        if not isinstance(node, Def):
            return True
        if node not in self._passed_around:
            self._passed_around[node] = False
            self._passed_around[node] = self._is_used_as_a_value(frame, node)
        return self._passed_around[node]

    def _is_used_as_a_value(self, frame: Frame, node: Def) -> bool:
        for module, reference in self._references(node, frame):
            use = module.parents[reference]
            if uses.call_site(module, reference) or isinstance(use, ast.Attribute):
                continue
            if isinstance(use, ast.Assign) and isinstance(use.targets[-1], ast.Name):
                continue  # an alias, whose calls are followed
            for option in self._callees(reference, self._t.frame_around(module, reference)):
                if isinstance(option, Function) and option.node is node:
                    return True
        return False

    def _find(self, frame: Frame, node: Def) -> Iterator[Caller]:
        cls, has_receiver = self.owner(frame), self.receiver(frame) is not None
        for module, site in self._call_sites(node, frame):
            is_method_call = isinstance(site.callee, ast.Attribute)
            if cls and not is_method_call and last_name(site.callee) == node.name:
                continue  # a function of the same name
            if site.callee is site.call.func and not binding.fits(node, site.call, has_receiver):
                continue
            around = self._t.frame_around(module, site.call)
            if self._may_run(site, around, node, cls):
                yield Caller(around, site)

    def _may_run(self, site: CallSite, frame: Frame, node: Def, cls: Class | None) -> bool:
        """Can this call, of something with the function's name, be a call of the function?"""
        match site.callee, self.owner(frame):
            case ast.Attribute(ast.Call(ast.Name("super")), name), Class() as caller:
                if self._inherits(caller, name):
                    return cls is not None and self._may_come_after(caller, cls)
        is_known = False
        for option in self._callees(site.callee, frame):
            if isinstance(option, Function) and self._same(option, node, cls):
                return True
            if isinstance(option, Function | Outside):
                is_known = True
        if is_known or not isinstance(site.callee, ast.Attribute):
            return False
        # Where the receiver is not known, only the name and the keywords speak for it.
        return node.name not in _COMMON or any(keyword.arg for keyword in site.call.keywords)

    def _inherits(self, cls: Class, name: str) -> bool:
        """From a base that is in sight. Otherwise it may be mixed in with any class."""
        bases = self._lineage(cls)[1:]
        return any(name in classes.body(self._t, base).scope.bound for base in bases)

    def _may_come_after(self, caller: Class, cls: Class) -> bool:
        """Can `super()` lead there? To a base, or to another base of one of its subclasses."""
        if _includes(self._lineage(cls), caller):
            return False
        if _includes(self._lineage(caller), cls):
            return True
        heirs = classes.heirs(self._t, caller)
        return any(_includes(self._lineage(heir), cls) for heir in heirs)

    def _callees(self, callee: ast.expr, frame: Frame) -> list[Value]:
        return list(options(self._t.apart(self._t.lazy(callee, frame).get)))

    def _lineage(self, cls: Class) -> list[Class]:
        return self._t.apart(partial(classes.lineage, self._t, cls))

    def _same(self, found: Function, node: Def, cls: Class | None) -> bool:
        """Is `found` this function, or a method that this one overrides?"""
        if found.node is node:
            return True
        if cls is None:
            return False
        return any(base.node is found.closure.node for base in self._lineage(cls))

    def _constructions(self, cls: Class) -> list[Caller]:
        if cls.node not in self._callers:
            self._callers[cls.node] = []
            found = list(self._calls_of_class(cls))
            for heir in self.subclasses(cls):
                if "__init__" not in classes.body(self._t, heir).scope.bound:
                    found += self._calls_of_class(heir)
            self._callers[cls.node] = found
        return self._callers[cls.node]

    def _calls_of_class(self, cls: Class) -> Iterator[Caller]:
        for module, site in self._call_sites(cls.node, classes.body(self._t, cls)):
            around = self._t.frame_around(module, site.call)
            if _includes(self._callees(site.callee, around), cls):
                yield Caller(around, site)

    def _super_calls(self, cls: Class) -> list[Caller]:
        """`super().__init__(...)`, in the constructors of its subclasses."""
        found = []
        for heir in self.subclasses(cls):
            classes.body(self._t, heir)
            for method in heir.node.body:
                if not (isinstance(method, Def) and method.name == "__init__"):
                    continue
                frame = self._t.frame(heir.closure.module, method)
                for node in descendants(method):
                    if isinstance(node, ast.Call) and dotted(node.func) == ".__init__":
                        found.append(Caller(frame, CallSite(node, node.func)))
        return found

    def subclasses(self, cls: Class) -> list[Class]:
        """Those that name it as a base."""
        if cls.node not in self._subclasses:
            self._subclasses[cls.node] = []
            self._subclasses[cls.node] = list(islice(self._heirs(cls), MAX_CALLERS))
        return self._subclasses[cls.node]

    def _heirs(self, cls: Class) -> Iterator[Class]:
        t, name = self._t, cls.node.name
        for module in t.project.modules(t.project.paths_that_may_extend(name)):
            for node in module.named(name):
                heir = module.statement(node)
                if not isinstance(heir, ast.ClassDef) or heir is node:
                    continue
                found = Class(heir, t.frame_around(module, heir))
                bases = t.apart(partial(classes.bases, t, found))
                if _includes(bases, cls):
                    yield found

    def definitions(self, name: str) -> list[Function]:
        """What `something.name(...)` can be when `something` is not known, if few things can."""
        if name not in self._definitions:
            self._definitions[name] = list(self._defined_as(name))
        return self._definitions[name]

    def _defined_as(self, name: str) -> Iterator[Function]:
        paths = self._t.project.paths_defining(name)
        if name in _COMMON or len(paths) > _MAX_NAMESAKES:
            return
        for module in self._t.project.modules(paths):
            for node in module.named(name):
                if isinstance(node, Def):
                    frame = self._t.frame(module, node)
                    if frame.parent:
                        yield Function(node, frame.parent, self.receiver(frame))

    def _call_sites(self, node: _Callable, frame: Frame) -> Iterator[tuple[Module, CallSite]]:
        for module, reference in self._references(node, frame):
            for site in uses.call_sites(module, reference):
                yield module, site

    def _references(self, node: _Callable, frame: Frame) -> Iterator[tuple[Module, ast.expr]]:
        """The reads of anything that is named like this function or class, whose frame it is."""
        project, home = self._t.project, frame.module.path
        paths: list[str] | None = [home]
        is_local = isinstance(node, Def) and frame.parent and isinstance(frame.parent.node, Def)
        if not is_local:
            cls = self.owner(frame)
            class_names = []
            if cls:
                class_names = [base.node.name for base in self._lineage(cls)]
            paths = project.users_of(node.name, home, class_names)
        if paths is None:
            self._crowded.add(node)
        for module in project.modules(paths or [home]):
            for reference in uses.references(module, node.name):
                yield module, reference


def _one_item(many: Lazy) -> Lazy:
    """What a pool gives to one call."""
    name = "an item"
    if many.node:
        name = label(many.node)

    def get() -> Value:
        return verdicts.per_turn(containers.element(many.get(), name), name)

    return Lazy(get)


def _includes(values: Sequence[Value], cls: Class) -> bool:
    return any(isinstance(value, Class) and value.node is cls.node for value in values)
