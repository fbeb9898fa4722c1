"""The program as rules see it: its sites, and on demand its sends and other code."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from codemod.analysis.find import clients
from codemod.analysis.find.sends import Sends
from codemod.analysis.modules import Module, last_name
from codemod.analysis.project import LARGE_BYTES, Project
from codemod.analysis.sites import Place, Send, Site
from codemod.analysis.template import Hole, Text, holes
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.containers import as_table
from codemod.analysis.trace.tracer import MAX_HOPS
from codemod.analysis.trace.values import Arguments, Lazy
from codemod.rules.origins import OriginTracer
from codemod.settings import Settings
from codemod.source.tree import Tree

_HOPS_IF_LARGE = 1
# Analysis also looks at every `.post(` and `completion(`, which takes long in a large project.
_PLAIN_SENDS = (
    *("completions.", "responses.create", "responses.parse", "responses.stream", "responses.with_"),
    *("ChatCompletion.", "ChatOpenAI", "init_chat_model", "azure.ai.inference", "api.openai.com"),
    *("litellm.completion", "litellm.acompletion", "import completion", "import acompletion"),
    *("openai.azure.com", "_layout("),
)


class Program:
    def __init__(self, tree: Tree, settings: Settings, sites: tuple[Site, ...]) -> None:
        self.settings, self.sites = settings, sites
        self.project = Project(tree)
        self._is_large = sum(map(len, self.project.sources.values())) > LARGE_BYTES
        hops = _HOPS_IF_LARGE if self._is_large else MAX_HOPS
        self.tracer = OriginTracer(self.project, settings, hops)
        self._sends = Sends(self.tracer)
        self._arguments: dict[Send, Arguments] = {}

    def mentions(self, *words: str) -> set[str]:
        """The program's own files that hold one of `words`. None of them is parsed."""
        paths = {path for word in words for path in self.project.paths_with(word)}
        return {path for path in paths if not self.project.is_generated(path)}

    def targets_with(self, word: str, wanted: Callable[[bytes], bool] = bool) -> Iterator[Module]:
        """Only a file that holds `word`, and whose bytes are `wanted`, is parsed."""
        for path in sorted(self.mentions(word) & self.project.tree.targets):
            if wanted(self.project.sources[path]) and (module := self.project.module(path)):
                yield module

    @cached_property
    def _senders(self) -> frozenset[str]:
        if self._is_large:
            return self.project.tree.targets & self.mentions(*_PLAIN_SENDS)
        modules = self.project.modules_matching(clients.WORDS)
        return self.project.tree.targets & {module.path for module in modules}

    def sends_near(self, paths: set[str]) -> Iterator[Send]:
        """The sends that code in `paths` can affect. In a large project, those in `paths`."""
        if not paths:
            return
        among = self._senders & paths if self._is_large else self._senders
        for module in filter(None, map(self.project.module, sorted(among))):
            for found in self._sends.within(module):
                self._arguments[found.send] = found.arguments
                yield from () if found.ignored else [found.send]

    def sends_with(self, *names: str) -> Iterator[Send]:
        """The sends to OpenAI or Azure that are given one of these arguments."""
        spellings = (form.format(name) for name in names for form in ("{}=", '"{}"', "'{}'"))
        for send in self.sends_near(self.mentions(*(spellings if self._is_large else names))):
            if any(self.argument(send, name) for name in names) and not send.vendor:
                yield send

    def argument(self, send: Send, name: str) -> Lazy | None:
        """By the API's name for it, in `extra_body` too."""
        self.tracer.restart()
        arguments = self._arguments[send]
        if (given := arguments.at(None, name)) or not (body := arguments.at(None, "extra_body")):
            return given
        return as_table(body.get()).entries.get(name)

    def messages(self, send: Send) -> Lazy | None:
        return self.argument(send, "messages") or self.argument(send, "input")

    def given_to_langchain(self, *methods: str) -> Iterator[Lazy]:
        """LangChain's models take messages and tools later, as a method's first argument."""
        models = self.sends_near(self.mentions("ChatOpenAI", "init_chat_model"))
        if not any(send.client == "langchain" and not send.vendor for send in models):
            return
        for method in methods:
            for module in self.targets_with(f".{method}("):
                for node in module.nodes_near_word(f".{method}("):
                    if isinstance(node, ast.Call) and node.args and last_name(node.func) == method:
                        yield self.tracer.lazy(node.args[0], self.tracer.frame_around(module, node))

    def holes(self, lazy: Lazy) -> Iterator[Hole]:
        self.tracer.restart()
        for leaf in verdicts.leaves([lazy.get()]):
            yield from holes(leaf) if isinstance(leaf, Text) else [leaf]

    def reported_at(self, cause: Place, otherwise: Place) -> Place:
        """Only the files that the user named are reported on."""
        return cause if cause.path in self.project.tree.targets else otherwise


def carries(send: Send, sites: Iterable[Site]) -> bool:
    """Rules trace sends anew, so a site's own are other objects for the same places."""
    return any(send.place == other.place for site in sites for other in site.sends)
