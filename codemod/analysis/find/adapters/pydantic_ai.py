"""pydantic-ai. It sends the strings that an agent is given, and then what its functions return."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import (
    Adapter,
    Client,
    address_in,
    model_given,
    only,
    other_vendors_model,
    with_model,
)
from codemod.analysis.find.callee import (
    Built,
    Callee,
    built,
    fields,
    if_true,
    is_from,
    may_be_true,
    objects_in,
    value_of,
    written,
)
from codemod.analysis.find.composition import added, joined, listed, returned_by
from codemod.analysis.find.found import Found, FoundMessage
from codemod.analysis.modules import Module
from codemod.analysis.sites import Transport
from codemod.analysis.syntax import Def
from codemod.analysis.template import Text, concat, varies
from codemod.analysis.trace import containers, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Frame, Function, Lazy, can_be, one_of, options, ready

_PROMPTS = ("system_prompt", "instructions")
_TOOLS = ("tool", "tool_plain")
_FOR_ONE_RUN = ("instructions", "model_settings")
_RUNS = ("run", "run_sync", "run_stream", "run_stream_sync", "run_stream_events", "iter")
_MODELS = {
    "OpenAIChatModel": "chat",
    "OpenAIModel": "chat",
    "OpenRouterModel": "chat",
    "OpenAIResponsesModel": "responses",
}
_OTHER_MODELS = ("AnthropicModel", "GoogleModel", "GeminiModel", "GroqModel", "MistralModel")
_ON_CHAT = ("openai-chat", "azure", "openrouter", "litellm")
# It drops sampling parameters while a model reasons, and renames `max_tokens`.
_SETTINGS = {
    "openai_reasoning_effort": "reasoning_effort",
    "openai_prompt_cache_key": "prompt_cache_key",
    "openai_prompt_cache_options": "prompt_cache_options",
    "openai_prompt_cache_retention": "prompt_cache_retention",
    "openai_previous_response_id": "previous_response_id",
    "openai_conversation_id": "conversation",
    "stop_sequences": "stop",
    "extra_body": "extra_body",
}
_SWITCH = (
    "pydantic-ai's own `cache=True` setting does the same, where the fixed text is given as "
    "`instructions=` and a function adds the rest"
)
_SWITCH_IS_ON = "give all the fixed text, and nothing else, as the `instructions=` string"


def _client(callee: Callee) -> Client | None:
    t, made = callee.t, callee.builds("pydantic_ai")
    if made is None:
        return None
    agent = _agent(callee)
    if agent is None:
        return _model(t, made)
    given = agent.arguments
    name = made.arguments.at(None, "model") or given.at(0, "model")
    model = model_given(t, name, _model, _named, Client("responses"))
    tools = if_true(given.at(None, "tools", "toolsets"))
    if tools is None and model.api == "chat":  # only there are they rejected
        tools = _a_decorated_tool(t, agent)
    settings = fields(t, given.at(None, "model_settings"))
    if made.kind in _RUNS:
        settings |= fields(t, made.arguments.at(None, "model_settings"))
    client = _with_settings(model.used_with({"tools": tools}), settings)
    capabilities = given.at(None, "capabilities")
    if capabilities:
        for capability in objects_in(t, containers.element(capabilities.get())):
            if capability.kind == "Caching":
                client = replace(client, switch="Caching()")
    output = built(t, value_of(given.at(None, "output_type")))
    if output and output.kind == "PromptedOutput":
        client = replace(client, adds_rules=True)  # the schema, and that it must be followed
    return client


def _agent(callee: Callee) -> Built | None:
    """The agent that this call makes, or that it runs with more instructions or settings."""
    made = callee.builds("pydantic_ai")
    if made and made.kind in _RUNS and made.arguments.at(None, *_FOR_ONE_RUN):
        made = callee.owner
    if made and made.kind == "Agent":
        return made
    return None


def _a_decorated_tool(t: Tracer, agent: Built) -> Lazy | None:
    for module in t.project.modules_naming(*_TOOLS):
        for _, owner, function in _decorated(module, _TOOLS):
            if agent.node in _agents(t, module, owner, function):
                return ready(verdicts.constant(function.name, "is a tool"))
    return None


def _named(name: Lazy) -> Client:
    providers = set(map(vendors.provider_of, vendors.model_names(name.get())))
    api = "chat" if providers & {*_ON_CHAT} else "responses"
    return Client(api, {"model": name})


def _model(t: Tracer, made: Built) -> Client | None:
    if not is_from(made.path, "pydantic_ai"):
        return None
    name = made.arguments.at(0, "model_name")
    if made.kind == "FallbackModel":
        models = Lazy(lambda: one_of(each.get() for each in made.arguments.positional))
        return model_given(t, models, _model, _named, Client("responses"))
    if made.kind not in _MODELS:
        return other_vendors_model(made.path, name)
    host = address_in(made.arguments.keywords)
    client = Client(_MODELS[made.kind], with_model({}, name), host=host, is_model=True)
    return _with_settings(client, fields(t, made.arguments.at(None, "settings")))


def _with_settings(client: Client, settings: dict[str, Lazy]) -> Client:
    parameters = dict(client.parameters)
    for name, given in only(settings, *_SETTINGS).items():
        parameters[_SETTINGS[name]] = given
    if client.api == "responses":
        parameters.pop("stop", None)
    if "thinking" in settings:  # it picks an effort that the model takes
        parameters.pop("tools", None)
    client = replace(client, parameters=parameters)
    for name in ("cache", "openai_cache_instructions"):
        if may_be_true(settings.get(name)):
            client = replace(client, switch=f"{name}=True")
    if written(settings.get("openai_transport")) == "websocket":
        client = replace(client, transport=Transport.OWN)
    return client


def _prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    t, made = callee.t, _agent(callee)
    if made is None:
        return
    functions = _functions_of(t, made.node)
    for_one_run = None
    if callee.name in _RUNS:
        for_one_run = callee.arguments.at(None, "instructions")
        if for_one_run is None:
            return  # it has the agent's own prompt
    if not (functions or for_one_run or made.arguments.at(None, *_PROMPTS)):
        return
    separator = added("\n\n", callee.place)

    def pieces() -> list[Text]:
        order = ["system_prompt", "instructions"]
        if found.send.api == "responses":  # it has `instructions` before its input
            order.reverse()
        texts = []
        for name in order:
            strings, called = _given(t, made.arguments.at(None, name))
            called += [_result(t, frame) for kind, frame in functions if kind == name]
            if name == "instructions":
                more_strings, more_called = _given(t, for_one_run)
                strings += more_strings
                called += more_called
            texts += [*strings, *called]
        return joined(texts, separator)

    frame, node = callee.frame, found.send.call
    message = FoundMessage(frame, node, "system", node, ADAPTER.name, send=found, pieces=pieces)
    message = replace(message, conversation=True, advice=_SWITCH)
    if functions and not for_one_run:
        _, first = functions[0]
        if isinstance(first.node, Def):
            message = replace(message, frame=first, node=first.node, content=first.node)
    if found.send.switch:
        message = _under_switch(t, message, made, found.send.switch)
    yield message


def _under_switch(t: Tracer, message: FoundMessage, agent: Built, switch: str) -> FoundMessage:
    """It puts a breakpoint behind the strings, and the hook leaves a request that has one early."""
    strings, _ = _given(t, agent.arguments.at(None, "instructions"))
    cached = concat(strings).bare
    message = replace(message, advice=_SWITCH_IS_ON)
    if cached.blank:
        return message
    if not varies(cached):
        message = replace(message, blocked=f"`{switch}` stops the cache before the fixed text ends")
    return replace(message, until_breakpoint=cached)


def _given(t: Tracer, given: Lazy | None) -> tuple[list[Text], list[Text]]:
    """An argument's strings, and the results of its functions, which go behind them."""
    if given is None:
        return [], []
    items = [given]
    in_a_list = containers.plain_items(given.get())
    if in_a_list is not None:
        items = [ready(item) for item in in_a_list]
    strings: list[Text] = []
    called: list[Text] = []
    for item in items:
        if can_be(item.get(), Function):
            called += listed(t, item)
        else:
            strings += listed(t, item)
    return strings, called


def _result(t: Tracer, function: Frame) -> Text:
    return t.spell(returned_by(t, function), getattr(function.node, "name", "the prompt"))


def _functions_of(t: Tracer, agent: ast.expr | None) -> list[tuple[str, Frame]]:
    """The functions that add to the prompt of the agent which this call makes."""
    found = []
    for module in t.project.modules_naming(*_PROMPTS):
        for kind, owner, function in _decorated(module):
            if agent in _agents(t, module, owner, function):
                found.append((kind, t.frame(module, function)))
        for kind, owner, call in _registrations(module):
            if agent not in _agents(t, module, owner, call):
                continue
            for option in options(t.value(call.args[0], t.frame_around(module, call))):
                if isinstance(option, Function):
                    found.append((kind, t.frame(option.closure.module, option.node)))
    return found


def _registrations(module: Module) -> Iterator[tuple[str, ast.expr, ast.Call]]:
    """Each `owner.instructions(function)`: the decorator, called by hand."""
    for kind in _PROMPTS:
        for call in module.calls_named(kind):
            if isinstance(call.func, ast.Attribute) and len(call.args) == 1:
                yield kind, call.func.value, call


def _decorated(
    module: Module, kinds: Sequence[str] = _PROMPTS
) -> Iterator[tuple[str, ast.expr, Def]]:
    """Each `@owner.instructions` or `@owner.system_prompt(...)`, with its function."""
    for kind in kinds:
        for node in module.named(kind):
            decorator, function = node, module.parents.get(node)
            if isinstance(function, ast.Call) and function.func is node:
                decorator, function = function, module.parents.get(function)
            is_decorator = isinstance(function, Def) and decorator in function.decorator_list
            if is_decorator and isinstance(node, ast.Attribute) and isinstance(function, Def):
                yield kind, node.value, function


def _agents(t: Tracer, module: Module, owner: ast.expr, use: ast.AST) -> list[ast.expr]:
    """The calls that may have made `owner`."""
    found = []
    for made in objects_in(t, t.value(owner, t.frame_around(module, use))):
        if made.node and is_from(made.path, "pydantic_ai"):
            found.append(made.node)
    return found


def _of_unseen_agents(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    for _, owner, function in _decorated(module):
        if not _agents(t, module, owner, function):
            frame = t.frame(module, function)
            yield FoundMessage(frame, function, "system", function, ADAPTER.name, conversation=True)


ADAPTER = Adapter(
    "pydantic-ai",
    ("pydantic_ai",),
    ("Agent", *_FOR_ONE_RUN, *_MODELS, *_OTHER_MODELS),
    _client,
    needs=("pydantic_ai",),
    prompts=_prompts,
    messages=_of_unseen_agents,
    message_words=_PROMPTS,
)
