"""LlamaIndex. Its chat engines put what they retrieve in front of the system prompt."""

from collections.abc import Iterator
from dataclasses import replace

from codemod.analysis.find.adapter import (
    Adapter,
    Client,
    address_in,
    agent_prompt,
    model_given,
    other_vendors_model,
    with_model,
    without,
)
from codemod.analysis.find.callee import Built, Callee, callee_of, fields, if_true, is_from, written
from codemod.analysis.find.composition import added, text_or_result
from codemod.analysis.find.found import ROLES, Found, FoundMessage
from codemod.analysis.modules import Module
from codemod.analysis.sites import Cause
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Text
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.tracer import Tracer

_MODELS = {
    "OpenAI": "chat",
    "AzureOpenAI": "chat",
    "OpenAILike": "chat",
    "OpenRouter": "chat",
    "OpenAIResponses": "responses",
}
_OTHER_MODELS = (
    "Anthropic",
    "Bedrock",
    "BedrockConverse",
    "Gemini",
    "GoogleGenAI",
    "Groq",
    "Ollama",
)
_RETRIEVING = ("ContextChatEngine", "CondensePlusContextChatEngine")
_RETRIEVING_MODES = ("context", "condense_plus_context")
_ADVICE = (
    "the chat engine puts what it retrieves before `system_prompt`: give the fixed text as the "
    "start of `context_template` or `context_prompt` instead, with `{context_str}` last"
)


def _client(callee: Callee) -> Client | None:
    t, made = callee.t, callee.builds("llama_index")
    if made:
        model = _model(t, made)
        if model:
            return model
    is_engine = callee.called and callee.name == "as_chat_engine"
    given = callee.arguments
    if not (made or is_engine) or not given.at(None, "system_prompt"):
        return None
    model = model_given(t, given.at(None, "llm"), _model, lambda unseen: Client(), Client())
    is_react = made is not None and "ReAct" in made.path  # it describes its tools in the prompt
    if is_react:
        return replace(model.used_with({}), adds_rules=True)
    return model.used_with({"tools": if_true(given.at(None, "tools"))})


def _model(t: Tracer, made: Built) -> Client | None:
    if not is_from(made.path, "llama_index") or "llms" not in made.path.split("."):
        return None
    given = made.arguments
    name = given.at(0, "model")
    if made.kind not in _MODELS:
        return other_vendors_model(made.path, name)
    # For the reasoning models that it knows, it mends these two.
    parameters = without(given.keywords, "temperature", "max_tokens")
    parameters |= fields(t, given.at(None, "additional_kwargs"))
    if "reasoning_options" in given.keywords:
        parameters["reasoning"] = given.keywords["reasoning_options"]
    kept = if_true(given.at(None, "track_previous_responses"))
    if kept:
        parameters["previous_response_id"] = kept
    api, host = _MODELS[made.kind], address_in(given.keywords)
    return Client(api, with_model(parameters, name), given.rest, host, is_model=True)


def _prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    given = callee.arguments.at(None, "system_prompt")
    if given is None:
        return
    made = callee.builds("llama_index")
    path = made.path.split(".") if made else []
    in_front: list[Text] = []
    advice = ""
    if "ReActAgent" in path:
        in_front = [Text([verdicts.constant("the ReAct header", "is added by LlamaIndex")])]
    elif _retrieves(callee, path):
        context = verdicts.per_request("context_str", "is added by LlamaIndex", Cause.RETRIEVED)
        in_front, advice = [Text([context]), added("\n", callee.place)], _ADVICE
    # For a reasoning model, which GPT-5.6 is, a chat engine sends its prompt as a user message.
    is_engine = callee.name == "as_chat_engine" or any("ChatEngine" in part for part in path)
    yield replace(
        agent_prompt(callee, found, given),
        role="user" if is_engine else "system",
        pieces=lambda: [*in_front, text_or_result(callee.t, given)],
        conversation=not found.is_model,
        advice=advice,
    )


def _retrieves(callee: Callee, path: list[str]) -> bool:
    if any(part in _RETRIEVING for part in path):
        return True
    mode = callee.arguments.at(None, "chat_mode")
    if mode is None:
        return False
    if mode.node and last_name(mode.node).lower() in _RETRIEVING_MODES:  # `ChatMode.CONTEXT`
        return True
    return written(mode) in _RETRIEVING_MODES


def _from_strings(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`ChatMessage.from_str(text, role="system")`, whose role is the user's by default."""
    for call in module.calls_named("from_str"):
        callee = callee_of(t, module, call)
        content, role = callee.arguments.at(0, "content"), callee.arguments.at(1, "role")
        if not callee.comes_from("llama_index") or content is None or content.node is None:
            continue
        name = "user"
        if role and role.node:
            name = written(role) or last_name(role.node).lower()  # `MessageRole.SYSTEM`
        if name in ROLES:
            yield FoundMessage(callee.frame, call, ROLES[name], content.node, ADAPTER.name)


ADAPTER = Adapter(
    "llama-index",
    ("llama_index",),
    (*_MODELS, *_OTHER_MODELS, "system_prompt"),
    _client,
    needs=("llama_index",),
    beside=("llama_index", "as_chat_engine"),
    prompts=_prompts,
    messages=_from_strings,
    message_words=("from_str",),
)
