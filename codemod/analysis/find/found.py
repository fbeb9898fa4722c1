"""What finding gives: sends and messages."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from codemod.analysis.find.composition import Composition, composed
from codemod.analysis.sites import Send
from codemod.analysis.syntax import Def
from codemod.analysis.template import Text
from codemod.analysis.trace.values import Arguments, Frame, Lazy

ROLES = {"system": "system", "developer": "developer", "user": "user", "human": "user"}
LOOSE = "loose"  # the family of text that is given to a function that we cannot see into
STRAY = "stray"  # and of text that was not seen to reach any message


@dataclass(frozen=True, eq=False)
class Found:
    """A send, with what tracing needs to ask more about it."""

    send: Send
    arguments: Arguments  # as they go on the wire, under the API's names
    frame: Frame
    ignored: bool
    is_model: bool = False  # it makes a model object, which is given its messages later
    takes_messages: bool = True  # False for a model object, an agent or a binding
    new_key_each_run: bool = False  # its framework makes up a `prompt_cache_key`
    adds_rules: bool = False  # its framework puts instructions behind the system prompt

    @property
    def messages(self) -> Lazy | None:
        return self.arguments.at(None, "messages", "input")


@dataclass(frozen=True, eq=False)
class FoundMessage:
    frame: Frame
    node: ast.AST
    role: str | ast.expr
    content: ast.expr | Def  # a function is one that a framework calls for the text
    family: str = ""  # the name of the adapter for its framework, if any
    unfilled: bool = False  # the content is a template that the framework fills in
    syntax: str = "braces"  # of such a template; or jinja
    was: ast.AST | None = None  # the message whose content it replaces
    send: Found | None = None  # where it is an argument of the send itself
    text: Text | None = None  # its text, where no expression holds it
    pieces: Callable[[], Sequence[Text]] | None = None  # the texts that a framework joins into it
    until_breakpoint: Text | None = None  # what a framework's cache switch covers
    instructions: bool = False  # it leaves as the Responses API's `instructions`
    conversation: bool = False  # it is an agent's, so turns or tool steps follow it
    advice: str = ""  # names the framework's cache switch, or the option that adds what changes
    blocked: str = ""  # why the hook cannot cut it

    @cached_property
    def composition(self) -> Composition | None:
        if self.pieces is None:
            return None
        return composed(self.pieces())

    @property
    def embedded(self) -> bool:
        """Does the framework put text in front of that which can be marked?"""
        return self.composition is not None and self.composition.embedded
