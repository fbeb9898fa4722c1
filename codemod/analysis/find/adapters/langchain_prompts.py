"""The ways in which LangChain lets a program write a message."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from codemod.analysis.find.callee import Callee, callee_of, calls_in_project, is_from, may_be_text
from codemod.analysis.find.composition import returned_by
from codemod.analysis.find.found import ROLES, FoundMessage
from codemod.analysis.modules import Module
from codemod.analysis.syntax import Def, dotted, keyword, last_name
from codemod.analysis.template import Hole, Part, Text, rebuild
from codemod.analysis.trace import containers, lookup
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Class, Frame, Function, Instance, Value, one_of, options
from codemod.source.search import Written

NAME = "langchain"
PACKAGES = ("langchain*", "langgraph", "deepagents")
INVOKES = ("invoke", "ainvoke", "stream", "astream")
_TEMPLATES = {
    "SystemMessagePromptTemplate": "system",
    "HumanMessagePromptTemplate": "user",
    "ChatPromptTemplate": "user",
    "PromptTemplate": "user",
}
_IMPORTED = ("langchain", "langchain_core", "langchain_openai", "langchain_community", "langgraph")
WORDS = (*_IMPORTED, *_TEMPLATES, *INVOKES)
_INHERITED = ("system_prompt", "system_message")
_HOPS = 2  # to tell whether something is a message


def messages(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    yield from _pairs(t, module)
    yield from _templates(t, module)
    yield from _middleware(t, module)
    yield from _invoked_strings(t, module)


def _pairs(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`("system", text)`"""
    lines = []
    for role in ROLES:
        lines += module.lines_with(role, Written.LISTED)
    for node in module.nodes_on(lines):
        match node:
            case ast.Tuple(elts=[ast.Constant(value=str(role)), content]) if role in ROLES:
                around = module.parents[node]
                is_listed = isinstance(around, ast.List) or _is_added(around)
                if not _is_role_name(content) and (is_listed or _imports_it(module)):
                    frame = t.frame_around(module, node)
                    unfilled = _is_in_template(node, frame)
                    syntax = _syntax(module.receiver(around))
                    yield FoundMessage(frame, node, ROLES[role], content, NAME, unfilled, syntax)


def _imports_it(module: Module) -> bool:
    return any(is_from(package, *PACKAGES) for package in module.imports)


def _syntax(call: ast.AST | None) -> str:
    """Mustache spells a plain value as Jinja does."""
    if isinstance(call, ast.Call):
        match keyword(call, "template_format"):
            case ast.Constant(value="jinja2" | "mustache"):
                return "jinja"
    return "braces"


def _is_added(around: ast.AST) -> bool:
    return isinstance(around, ast.Call) and last_name(around.func) in ("append", "insert")


def _is_role_name(node: ast.expr) -> bool:
    """As in `role in ("user", "assistant")`."""
    return isinstance(node, ast.Constant) and node.value in (*ROLES, "assistant", "ai", "tool")


def _is_in_template(pair: ast.Tuple, frame: Frame) -> bool:
    """Does its list go into a prompt template, which fills its placeholders in?"""
    module = frame.module
    around = module.receiver(module.parents[pair])
    while isinstance(around, ast.BinOp):
        around = module.receiver(around)
    if isinstance(around, ast.Call):
        return _makes_a_template(around)
    if module.calls_named("ChatPromptTemplate"):
        return True
    return any(_makes_a_template(call) for call in module.calls_named("from_messages"))


def _makes_a_template(call: ast.Call) -> bool:
    return "ChatPromptTemplate" in dotted(call.func).split(".")


def _templates(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`PromptTemplate(template=text)` and `SystemMessagePromptTemplate.from_template(text)`."""
    calls = [*module.calls_named("from_template"), *module.calls_named("PromptTemplate")]
    for call in calls:
        kind = dotted(call.func).removesuffix(".from_template").rpartition(".")[2]
        content = keyword(call, "template") or next(iter(call.args), None)
        if kind not in _TEMPLATES or content is None:
            continue
        if isinstance(content, ast.Starred | ast.Tuple):
            continue
        t.restart(_HOPS)
        callee = callee_of(t, module, call)
        if callee.builds(*PACKAGES) and not (kind == "PromptTemplate" and _is_formatted(callee)):
            role, around = _TEMPLATES[kind], module.receiver(call)
            if isinstance(around, ast.Call):  # `SystemMessagePromptTemplate(prompt=...)`
                role = _TEMPLATES.get(last_name(around.func), role)
            yield FoundMessage(
                callee.frame, call, role, content, NAME, unfilled=True, syntax=_syntax(call)
            )


def _is_formatted(template: Callee) -> bool:
    """The program makes a string of it itself, so the text is found where that is sent."""
    module = template.frame.module
    uses: list[ast.AST] = [module.parents[template.node]]
    match module.parents[uses[0]]:
        case ast.Assign(targets=[target]):
            uses = list(module.named(last_name(target)))
    for use in uses:
        match list(module.ancestors(use))[:3]:
            case [ast.Attribute(attr="format"), *_]:
                return True
            case [ast.Attribute(), ast.Call(), ast.Attribute(attr="text" | "to_string")]:
                return True
    return False


def _middleware(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """A function under `@dynamic_prompt`, and `request.override(system_prompt=text)`."""
    for node in module.named("dynamic_prompt"):
        function = module.parents.get(node)
        if isinstance(function, Def) and node in function.decorator_list:
            frame = t.frame(module, function)
            yield _of_middleware(t, FoundMessage(frame, function, "system", function, NAME))
    for call in module.calls_named("override"):
        content = keyword(call, "system_prompt")
        if content:
            frame = t.frame_around(module, call)
            yield _of_middleware(t, FoundMessage(frame, call, "system", content, NAME))


def _of_middleware(t: Tracer, message: FoundMessage) -> FoundMessage:
    """In its text, `request.system_prompt` stands for the prompt of the agent that uses it."""
    frame, content = message.frame, message.content
    request = [parameter.arg for parameter in lookup.parameters(frame.node)]

    def spelled_out(part: Part) -> list[Part]:
        if isinstance(part, Hole):
            owner, _, rest = part.name.partition(".")
            if owner in request and rest.startswith(_INHERITED):
                prompts = _agents_prompts(t, frame)
                if prompts:
                    return list(t.spell(one_of(prompts), part.name).bare.parts)
        return [part]

    def pieces() -> list[Text]:
        if isinstance(content, Def):
            return [rebuild(t.spell(returned_by(t, frame), content.name), spelled_out)]
        return [rebuild(t.text(content, frame), spelled_out)]

    return replace(message, pieces=pieces, conversation=True)


def _agents_prompts(t: Tracer, middleware: Frame) -> list[Value]:
    """Of the agents that are given this function, or an object whose method it is."""
    definitions = {middleware.node, middleware.module.scope_around(middleware.node)}
    found = []
    for agent in calls_in_project(t, "create_agent"):
        listed = agent.arguments.at(None, "middleware")
        prompt = agent.arguments.at(None, "system_prompt")
        if listed is None or prompt is None:
            continue
        for item in options(containers.element(listed.get())):
            if isinstance(item, Instance):
                item = item.cls
            if isinstance(item, Function | Class) and item.node in definitions:
                found.append(prompt.get())
    return found


def _invoked_strings(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`model.invoke(text)`, which sends one user message."""
    for name in INVOKES:
        for call in module.calls_named(name):
            content = keyword(call, "input") or next(iter(call.args), None)
            if content is None or isinstance(content, ast.Starred | ast.Dict | ast.List):
                continue
            if last_name(content) in ("input", "input_", "inputs", "messages", "state"):
                continue  # passed on as it came
            t.restart(_HOPS)
            callee = callee_of(t, module, call)
            if not callee.comes_from(*PACKAGES) and not callee.is_out_of_sight:
                continue
            if may_be_text(t.value(content, callee.frame)):
                yield FoundMessage(callee.frame, call, "user", content, NAME)
