"""The program as rules see it: its sites and sends, and more on demand."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from codemod.analysis.find.sends import Found, find_sends
from codemod.analysis.modules import Module, last_name
from codemod.analysis.project import Project
from codemod.analysis.sites import Analysis, Place, Send, Site, Status
from codemod.analysis.trace.containers import as_table
from codemod.analysis.trace.helpers import is_generated
from codemod.analysis.trace.values import Lazy
from codemod.rules.origins import OriginTracer
from codemod.settings import Settings
from codemod.source.tree import Tree

_MISSES = (Status.FIXABLE, Status.NEEDS_BREAKPOINT, Status.REORDER, Status.MANUAL)


class Program:
    def __init__(self, tree: Tree, settings: Settings, analysis: Analysis) -> None:
        self.settings, self.sites = settings, analysis.sites
        self.sends = [send for send in analysis.sends if not send.vendor]
        self.project = Project(tree)
        self.tracer = OriginTracer(self.project, settings)
        self._found: dict[str, list[Found]] = {}

    @cached_property
    def misses(self) -> list[Site]:
        """The sites that are known to miss the cache."""
        return [site for site in self.sites if site.status in _MISSES]

    def sends_with(self, *names: str) -> list[Send]:
        return [send for send in self.sends if any(map(send.parameter, names))]

    def traced(self, send: Send) -> Found:
        """`send` with its arguments. Its file is traced anew, so ask only where it can matter."""
        path = send.place.path
        if path not in self._found:
            module = self.project.module(path)
            self._found[path] = list(find_sends(self.tracer, module)) if module else []
        self.tracer.restart()
        return next(f for f in self._found[path] if _position(f.send) == _position(send))

    def argument(self, send: Send, name: str) -> Lazy | None:
        """By the API's name for it, in `extra_body` too."""
        arguments = self.traced(send).arguments
        body = arguments.at(None, "extra_body")
        return arguments.at(None, name) or (body and as_table(body.get()).entries.get(name))

    def mentions(self, word: str) -> list[str]:
        """The program's own files that hold `word`. None of them is parsed."""
        return [p for p in self.project.paths_with(word) if not is_generated(self.project, p)]

    def targets_with(self, word: str, pattern: re.Pattern[str]) -> Iterator[Module]:
        raw = re.compile(pattern.pattern.encode(), pattern.flags & re.IGNORECASE)
        for path in self.mentions(word):
            wanted = path in self.project.tree.targets and raw.search(self.project.sources[path])
            if wanted and (module := self.project.module(path)):
                yield module

    def given_to_langchain(self, *methods: str) -> Iterator[Lazy]:
        """LangChain's models take messages and tools later, as a method's first argument."""
        if not any(send.client == "langchain" for send in self.sends):
            return
        for method in methods:
            pattern = re.compile(rf"\.{method}\(")
            for module in self.targets_with(f".{method}(", pattern):
                for node in list(module.nodes_near(pattern)):
                    if isinstance(node, ast.Call) and node.args and last_name(node.func) == method:
                        yield self.tracer.lazy(node.args[0], self.tracer.frame_around(module, node))

    def reported_at(self, cause: Place, otherwise: Place) -> Place:
        """Only the files that the user named are reported on."""
        return cause if cause.path in self.project.tree.targets else otherwise


def _position(send: Send) -> tuple[int, int, int]:
    return send.place.line, send.call.lineno, send.call.col_offset
