"""Which models a send can reach, and whether the program looks at the model first."""

import ast
from dataclasses import dataclass
from pathlib import PurePosixPath

from codemod.analysis.find import vendors
from codemod.analysis.modules import Module
from codemod.analysis.sites import Send
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Text, spellings
from codemod.analysis.trace.names import words
from codemod.analysis.trace.values import NONE, Lazy, options
from codemod.analysis.trace.verdicts import leaves
from codemod.provider.models import family, stops_at_boundaries
from codemod.rules import origins
from codemod.rules.conditions import asks_what_the_model_takes, conditions, names_a_model, words_in
from codemod.rules.program import Program

_ABOUT_CACHING = frozenset({"cache", "caching", "breakpoint"})


@dataclass(frozen=True)
class Models:
    older: tuple[str, ...]  # written out, or the default of a setting
    newer: tuple[str, ...]
    may_switch: bool  # it can be set to another model, and nothing points to another vendor


def models_of(program: Program, send: Send) -> Models:
    older, newer = [], []
    is_open = not _is_written_out(program, send)
    for name in dict.fromkeys([*send.models, *_fallbacks(program, send)]):
        if stops_at_boundaries(name):
            newer.append(name)
        elif family(name):
            older.append(name)
        elif program.mentions("AzureOpenAI", "AzureChatOpenAI", "azure/", "openai.azure.com"):
            is_open = True  # a deployment, behind which the model can change
    may_switch = is_open and not _looks_foreign(program, send, names_ours=bool(older or newer))
    return Models(tuple(older), tuple(newer), may_switch)


def _is_written_out(program: Program, send: Send) -> bool:
    model = program.argument(send, "model")
    if model is None:
        return False
    for option in options(program.value(model)):
        if option != NONE and not (isinstance(option, Text) and spellings(option)):
            return False
    return True


def _fallbacks(program: Program, send: Send) -> list[str]:
    names = []
    if fallbacks := program.argument(send, "fallbacks"):
        for leaf in leaves([program.value(fallbacks)]):
            if isinstance(leaf, Text):
                names += spellings(leaf) or []
    return names


def _looks_foreign(program: Program, send: Send, names_ours: bool) -> bool:
    """Many servers copy OpenAI's API. This is too weak to skip a rewrite, but not a warning."""
    if vendors.named_in(PurePosixPath(send.place.path).stem):
        return True
    if names_ours:
        return False
    return send.client == "http" and not _names_openai(program.module_of(send))


def _names_openai(module: Module) -> bool:
    """In a name, a setting or an address. Prose such as "OpenAI-compatible server" is no sign."""
    for node in module.nodes_near_word("openai", "OPENAI"):
        text = last_name(node)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " not in node.value:
            text = node.value
        if "openai" in words(text):
            return True
    return False


def reaches_any_model(program: Program, send: Send, name: str, lazy: Lazy | None = None) -> bool:
    """False if the field hangs on a test that can be about the model, or is taken out again."""
    lazy = lazy or program.argument(send, name)
    expressions: list[tuple[ast.AST, Module]] = [(send.call, program.module_of(send))]
    if lazy and lazy.node and lazy.frame:
        expressions.append((lazy.node, lazy.frame.module))
    modules = {module for _, module in expressions}
    if lazy:
        for origin in origins.walk(origins.trace(program.tracer, lazy)):
            expressions.append((origin.node, origin.module))

    sources = {node for node, _ in expressions}
    if any(_removes(module, name, sources) for module in modules):
        return False
    for node, module in expressions:
        for test in conditions(node, module):
            if asks_what_the_model_takes(test):
                return False
            if name.startswith("prompt_cache") and words_in(test) & _ABOUT_CACHING:
                return False
    return not (lazy and _hangs_on_an_answer_about_the_model(program, lazy))


def _hangs_on_an_answer_about_the_model(program: Program, lazy: Lazy) -> bool:
    """`if is_new(name):`, where that function returns `name.startswith("gpt-5")`."""
    if lazy.node is None or lazy.frame is None:
        return False
    for test in conditions(lazy.node, lazy.frame.module):
        if isinstance(test, ast.UnaryOp):
            test = test.operand
        roots = origins.trace(program.tracer, program.tracer.lazy(test, lazy.frame))
        for origin in origins.walk(roots):
            match origin.node:
                case ast.Compare() | ast.Call(func=ast.Attribute(attr="startswith")):
                    if names_a_model(origin.node):
                        return True
    return False


def _removes(module: Module, name: str, sources: set[ast.AST]) -> bool:
    """`temperature=options.pop("temperature")` is where the value comes from, and no removal."""
    for node in module.nodes_near_word(name):
        match node:
            case ast.Call(func=ast.Attribute(attr="pop"), args=[ast.Constant(value=key), *_]):
                if key == name and node not in sources:
                    return True
            case ast.Subscript(slice=ast.Constant(value=key), ctx=ast.Del()):
                if key == name:
                    return True
    return False
