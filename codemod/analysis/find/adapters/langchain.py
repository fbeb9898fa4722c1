"""LangChain and LangGraph. A model is made in one place, and given its messages in another."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace

from codemod.analysis.edits import Helper
from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import (
    Adapter,
    Client,
    address_in,
    agent_prompt,
    elsewhere,
    model_given,
    with_model,
    without,
)
from codemod.analysis.find.adapters import langchain_prompts, litellm
from codemod.analysis.find.adapters.langchain_prompts import INVOKES, NAME, PACKAGES
from codemod.analysis.find.callee import (
    Built,
    Callee,
    fields,
    if_true,
    is_from,
    may_be_true,
    objects_in,
    switched_on,
    value_of,
    written,
)
from codemod.analysis.find.found import Found, FoundMessage
from codemod.analysis.template import Hole, Text
from codemod.analysis.trace import containers
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Arguments, Const, Lazy, can_be
from codemod.source.search import Written

_OPENAI = ("ChatOpenAI", "AzureChatOpenAI", "BaseChatOpenAI")
_LITELLM = ("ChatLiteLLM", "ChatLiteLLMRouter")
_OTHER_MODELS = (
    *("ChatAnthropic", "ChatBedrock", "ChatBedrockConverse", "ChatCerebras", "ChatCohere"),
    *("ChatDeepSeek", "ChatFireworks", "ChatGoogleGenerativeAI", "ChatGroq", "ChatHuggingFace"),
    *("ChatMistralAI", "ChatNVIDIA", "ChatOllama", "ChatOpenRouter", "ChatPerplexity"),
    *("ChatTogether", "ChatTongyi", "ChatVertexAI", "ChatXAI", "ChatZhipuAI"),
)
_AGENTS = ("create_agent", "create_react_agent", "create_deep_agent")
# Middleware that tells the model how to use its tools, at the end of the system message.
_EXPLAINING = (
    "TodoListMiddleware",
    "FilesystemMiddleware",
    "SubAgentMiddleware",
    "SkillsMiddleware",
)
_BINDINGS = ("bind", "bind_tools")
# Keywords that `invoke` passes on to the API, and that bear on the cache or can be rejected.
_PASSED_ON = ("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "stop")
_ONLY_ON_RESPONSES = ("reasoning", "include", "truncation", "use_previous_response_id")


def _client(callee: Callee) -> Client | None:
    if callee.name in (*_BINDINGS, *INVOKES):
        return _binding(callee)
    made = callee.builds(*PACKAGES)
    if made is None:
        return None
    if made.kind not in _AGENTS:
        return model_of(callee.t, made)
    given = made.arguments
    model = model_given(callee.t, given.at(0, "model", "llm"), model_of, _named, Client())
    client = _used_with(model, {"tools": if_true(given.at(1, "tools"))})
    adds_rules = made.kind == "create_deep_agent" or _has_explaining_middleware(callee.t, given)
    return replace(client, adds_rules=adds_rules)


def _has_explaining_middleware(t: Tracer, given: Arguments) -> bool:
    listed = given.at(None, "middleware")
    if listed is None:
        return False
    middleware = objects_in(t, containers.element(listed.get()))
    return any(made.kind in _EXPLAINING for made in middleware)


def _named(name: Lazy) -> Client:
    return _on_openai({"model": name})


def model_of(t: Tracer, made: Built) -> Client | None:
    given = made.arguments
    if not is_from(made.path, *PACKAGES):
        return None
    name = given.at(0, "model", "model_name", "model_id")
    parameters = with_model(fields(t, given.at(None, "model_kwargs")) | {**given.keywords}, name)
    if made.kind in _OPENAI:
        client = replace(_on_openai(parameters), wrapper=Helper("langchain_layout"))
    elif made.kind == "init_chat_model":
        client = _on_openai(parameters)
        vendor = _vendor_of_provider(given)
        if vendor:
            client = elsewhere(vendor, name)
    elif made.kind in _LITELLM:
        transport = litellm.transport_for(value_of(name))
        client = Client("chat", with_model({}, name), transport=transport)
    elif made.kind.startswith("Chat") and not made.kind.endswith(("Template", "Message")):
        vendor = vendors.named_in(made.path) or made.kind.removeprefix("Chat").lower()
        client = elsewhere(vendor, name)
    else:
        return None
    return replace(client, rest=given.rest, is_model=True)


def _vendor_of_provider(given: Arguments) -> str | None:
    provider = written(given.at(None, "model_provider"))
    if not provider or "openai" in provider:
        return None
    return vendors.named_in(provider) or provider


def _on_openai(parameters: dict[str, Lazy]) -> Client:
    # It renames `max_tokens`, and drops the temperature for any model whose name starts with gpt-5.
    sent = without(parameters, "max_tokens")
    if not _names_start_with(parameters, "gpt-6"):
        sent = without(sent, "temperature")
    kept = if_true(parameters.get("use_previous_response_id"))
    if kept:
        sent["previous_response_id"] = kept
    api = "responses" if _uses_responses(parameters) else "chat"
    return Client(api, sent, host=address_in(parameters))


def _uses_responses(parameters: Mapping[str, Lazy]) -> bool:
    chosen = parameters.get("use_responses_api")
    if may_be_true(chosen):
        return True
    if chosen and isinstance(chosen.get(), Const):
        return False
    if written(parameters.get("output_version")) == "responses/v1":
        return True
    if switched_on(Arguments((), parameters), *_ONLY_ON_RESPONSES):
        return True
    return _names_start_with(parameters, "gpt-5.6-sol")


def _names_start_with(parameters: Mapping[str, Lazy], start: str) -> bool:
    if "model" not in parameters:
        return False
    names = vendors.model_names(parameters["model"].get())
    return bool(names) and all(vendors.bare_name(name).startswith(start) for name in names)


def _used_with(model: Client, parameters: Mapping[str, Lazy | None]) -> Client:
    """With tools, GPT-6 goes through Responses, unless the program has chosen the API."""
    client = model.used_with(parameters)
    is_free = "use_responses_api" not in model.parameters
    if is_free and "tools" in client.parameters and _names_start_with(client.parameters, "gpt-6"):
        return replace(client, api="responses")
    return client


def _binding(callee: Callee) -> Client | None:
    """`model.bind(...)`, `model.bind_tools(...)`, or `model.invoke(...)` with parameters."""
    t, node = callee.t, callee.node
    if not callee.called or not isinstance(node, ast.Attribute) or callee.in_project:
        return None
    owner = t.lazy(node.value, callee.frame)
    is_model = any(model_of(t, made) for made in objects_in(t, owner.get()))
    if not is_model and callee.name != "bind_tools":
        return None  # a logger or a socket
    model = model_given(t, owner, model_of, lambda unseen: Client(), Client())
    parameters = without(callee.arguments.keywords, "max_tokens", "input")
    if callee.name == "bind_tools":
        tools = if_true(callee.arguments.at(0, "tools"))
        if tools:
            parameters["tools"] = tools
    return _used_with(model, parameters)


def _prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    """An agent's prompt, where it is a string. A message is found where it is made."""
    made = callee.builds(*PACKAGES)
    if made is None or made.kind not in _AGENTS:
        return
    given = made.arguments.at(None, "system_prompt", "prompt", "state_modifier", "instructions")
    if given is None or not can_be(given.get(), Text, Hole):
        return
    yield agent_prompt(callee, found, given)


ADAPTER = Adapter(
    NAME,
    PACKAGES,
    (*_OPENAI, *_LITELLM, *_OTHER_MODELS, "init_chat_model", *_AGENTS, *_BINDINGS, *_PASSED_ON),
    _client,
    needs=(
        *("langchain", "langchain_core", "langchain_openai", "langchain_community", "langgraph"),
        *("deepagents", *_OPENAI, *_LITELLM, *_OTHER_MODELS),
    ),
    written=dict.fromkeys(_BINDINGS, Written.CALLED) | dict.fromkeys(_PASSED_ON, Written.KEYWORD),
    prompts=_prompts,
    messages=langchain_prompts.messages,
    message_words=langchain_prompts.WORDS,
)
