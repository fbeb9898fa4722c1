"""The program as rules see it: its sites and sends, and more on demand."""

import ast
from collections.abc import Callable, Iterator

from codemod.analysis.find.sends import find_sends
from codemod.analysis.modules import Module, last_name
from codemod.analysis.project import Project
from codemod.analysis.sites import Analysis, Place, Send
from codemod.analysis.template import Hole, Text, holes
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.containers import as_table
from codemod.analysis.trace.helpers import is_generated
from codemod.analysis.trace.values import Arguments, Lazy
from codemod.rules.origins import OriginTracer
from codemod.settings import Settings
from codemod.source.tree import Tree


class Program:
    def __init__(self, tree: Tree, settings: Settings, analysis: Analysis) -> None:
        self.settings, self.sites = settings, analysis.sites
        self.sends = [send for send in analysis.sends if not send.vendor]
        self.project = Project(tree)
        self.tracer = OriginTracer(self.project, settings)
        self._arguments: dict[str, dict[object, Arguments]] = {}

    def sends_with(self, *names: str) -> list[Send]:
        return [send for send in self.sends if any(map(send.parameter, names))]

    def arguments(self, send: Send) -> Arguments:
        """Its file is traced anew, so ask only where it can matter."""
        path = send.place.path
        if path not in self._arguments and (module := self.project.module(path)):
            found = find_sends(self.tracer, module)
            self._arguments[path] = {_position(each.send): each.arguments for each in found}
        self.tracer.restart()
        return self._arguments[path].get(_position(send), Arguments())

    def argument(self, send: Send, name: str) -> Lazy | None:
        """By the API's name for it, in `extra_body` too."""
        arguments = self.arguments(send)
        if (given := arguments.at(None, name)) or not (body := arguments.at(None, "extra_body")):
            return given
        return as_table(body.get()).entries.get(name)

    def messages(self, send: Send) -> Lazy | None:
        return self.arguments(send).at(None, "messages", "input")

    def holes(self, lazy: Lazy) -> Iterator[Hole]:
        self.tracer.restart()
        for leaf in verdicts.leaves([lazy.get()]):
            yield from holes(leaf) if isinstance(leaf, Text) else [leaf]

    def mentions(self, word: str) -> list[str]:
        """The program's own files that hold `word`. None of them is parsed."""
        return [p for p in self.project.paths_with(word) if not is_generated(self.project, p)]

    def targets_with(self, word: str, wanted: Callable[[bytes], bool] = bool) -> Iterator[Module]:
        """Only a file that holds `word`, and whose bytes are `wanted`, is parsed."""
        for path in self.mentions(word):
            chosen = path in self.project.tree.targets and wanted(self.project.sources[path])
            if chosen and (module := self.project.module(path)):
                yield module

    def given_to_langchain(self, *methods: str) -> Iterator[Lazy]:
        """LangChain's models take messages and tools later, as a method's first argument."""
        if not any(send.client == "langchain" for send in self.sends):
            return
        for method in methods:
            for module in self.targets_with(f".{method}("):
                for node in module.nodes_near_word(f".{method}("):
                    if isinstance(node, ast.Call) and node.args and last_name(node.func) == method:
                        yield self.tracer.lazy(node.args[0], self.tracer.frame_around(module, node))

    def reported_at(self, cause: Place, otherwise: Place) -> Place:
        """Only the files that the user named are reported on."""
        return cause if cause.path in self.project.tree.targets else otherwise


def _position(send: Send) -> tuple[int, int, int]:
    return send.place.line, send.call.lineno, send.call.col_offset
