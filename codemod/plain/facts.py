"""What `--plain` asks of the analysis about single expressions."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from codemod.analysis.analyse import ProjectAnalysis
from codemod.analysis.modules import Module
from codemod.analysis.sites import Piece, Send
from codemod.analysis.syntax import Def, keyword
from codemod.analysis.template import Text, sample, spellings, varies
from codemod.analysis.trace.values import Frame, Function, Outside, Value, options
from codemod.analysis.trace.verdicts import leaves
from codemod.rewrite.outline import Outline

Scope = ast.Module | ast.ClassDef | ast.Lambda | Def


@dataclass(frozen=True)
class Facts:
    analysis: ProjectAnalysis
    _outlines: dict[str, Outline] = field(default_factory=dict)

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self._outlines[path] = Outline(self._module(path).file)
        return self._outlines[path]

    def where(self, path: str, node: ast.AST) -> str:
        return f"{self.analysis.tracer.project.tree.show(path)}:{getattr(node, 'lineno', 1)}"

    def values(self, path: str, node: ast.expr) -> list[Value]:
        """Everything that `node` can stand for."""
        tracer = self.analysis.tracer
        tracer.restart()
        return list(options(tracer.value(node, self._frame(path, node))))

    def ends_with(self, path: str, node: ast.expr, words: str) -> bool:
        """Is it a text that has these words at its end, and nowhere before?"""
        match self.values(path, node):
            case [Text() as text]:
                _, found, rest = sample(text).partition(words)
                return bool(found) and not rest.strip() and not varies(text)
        return False

    def is_text(self, path: str, node: ast.expr) -> bool:
        """Is it shown to be a `str`, by tracing or by its annotation?"""
        match node:
            case ast.JoinedStr() | ast.Call(func=ast.Name(id="str")):
                return True
            case ast.Call(func=ast.Attribute(attr="join" | "format" | "strip" | "dumps")):
                return True
        values = self.values(path, node)
        if values and all(isinstance(value, Text) for value in values):
            return True
        parameter = self.parameter(path, node)
        if parameter is None or parameter.annotation is None:
            return False
        return ast.unparse(parameter.annotation) == "str"

    def parameter(self, path: str, node: ast.expr) -> ast.arg | None:
        """The parameter that `node` reads, if its function never assigns that name."""
        scope = self.scope(path, node)
        if not (isinstance(node, ast.Name) and isinstance(scope, Def)):
            return None
        if self.names(scope, node.id, ast.Store):
            return None
        for parameter in (*scope.args.posonlyargs, *scope.args.args, *scope.args.kwonlyargs):
            if parameter.arg == node.id:
                return parameter
        return None

    def scope(self, path: str, node: ast.AST) -> Scope:
        parents = self.outline(path).parents
        node = parents[node]
        while not isinstance(node, Scope):
            node = parents[node]
        return node

    def names(self, scope: Scope, name: str, context: type[ast.expr_context]) -> list[ast.Name]:
        """The reads or writes of a variable, also in inner functions that do not have their own."""
        found = []
        pending = list(ast.iter_child_nodes(scope))
        for node in pending:
            if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, context):
                found.append(node)
            if not (isinstance(node, Def) and _has_own(node, name)):
                pending += ast.iter_child_nodes(node)
        return found

    def reads_elsewhere(self, path: str, name: str) -> list[tuple[str, ast.expr]]:
        """Where other files read a variable that the module at `path` defines."""
        project = self.analysis.tracer.project
        stem = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        found: list[tuple[str, ast.expr]] = []
        for module in project.modules_naming(name):
            if module.path == path:
                continue
            for node in self.outline(module.path).parents:
                match node:
                    case ast.Attribute(value=ast.Name(id=owner) | ast.Attribute(attr=owner)):
                        if (owner, node.attr) == (stem, name):
                            found.append((module.path, node))
                    case ast.alias() if node.name == name:
                        reads = self.names(module.file.tree, node.asname or name, ast.Load)
                        for read in reads:
                            found.append((module.path, read))
        return found

    def texts_of(self, message: ast.AST | None) -> list[str]:
        """Every text that a message can have, also overrides that are no site of their own."""
        texts = []
        for found, drafts in self.analysis.drafts.items():
            if found.node is message:
                texts += [draft.variant.flat for draft in drafts]
        return texts

    def send_at(self, path: str, call: ast.Call) -> Send | None:
        for found in self.analysis.send_finder.within(self._module(path)):
            if found.send.call is call:
                return found.send
        return None

    def models_of(self, send: Send) -> list[str]:
        """Each that source names: also a setting's default, and litellm's fallbacks and routes."""
        path, settings = send.place.path, []
        fallbacks = keyword(send.call, "fallbacks")
        if fallbacks:
            settings += self.values(path, fallbacks)
        for router in self.values(path, send.call.func):
            if send.client == "litellm" and isinstance(router, Outside) and router.arguments:
                deployments = router.arguments.at(0, "model_list")
                if deployments:
                    settings.append(deployments.get())
        models = list(send.models)
        for leaf in leaves(settings):
            if isinstance(leaf, Text):
                models += spellings(leaf) or []
        return models

    def sends_in(self, path: str) -> list[Send]:
        return [found.send for found in self.analysis.send_finder.within(self._module(path))]

    def functions(self, path: str, callee: ast.expr) -> list[Function]:
        """The project's functions that a call can run. Without a known receiver, by their name."""
        values = self.values(path, callee)
        found = [value for value in values if isinstance(value, Function)]
        if not found and isinstance(callee, ast.Attribute):
            return self.analysis.tracer.callers.definitions(callee.attr)
        return found

    def calls_of(self, path: str, function: Def) -> list[tuple[str, ast.Call]] | None:
        """None if the function is also handed to code that calls it out of sight."""
        tracer, module = self.analysis.tracer, self._module(path)
        module.nodes_on([function.lineno])
        frame = tracer.frame(module, function)
        tracer.restart()
        if tracer.callers.is_passed_around(frame):
            return None
        return [(each.frame.module.path, each.call) for each in tracer.callers.of(frame)]

    def _module(self, path: str) -> Module:
        module = self.analysis.tracer.project.module(path)
        assert module
        return module

    def _frame(self, path: str, node: ast.expr) -> Frame:
        module = self._module(path)
        module.nodes_on([node.lineno])  # a module knows the parents of the nodes that it has found
        return self.analysis.tracer.frame_around(module, node)


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def has_parameter(function: Def, name: str) -> bool:
    return any(isinstance(node, ast.arg) and node.arg == name for node in ast.walk(function.args))


def _has_own(function: Def, name: str) -> bool:
    is_bound = False
    for node in ast.walk(function):
        if isinstance(node, ast.Global | ast.Nonlocal) and name in node.names:
            return False
        if isinstance(node, ast.arg) and node.arg == name:
            is_bound = True
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
            is_bound = True
    return is_bound
