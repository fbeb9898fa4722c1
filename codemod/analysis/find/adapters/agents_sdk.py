"""OpenAI's Agents SDK. It sends `instructions` as they are, by default through Responses."""

from collections.abc import Iterator
from dataclasses import replace

from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import (
    Adapter,
    Client,
    address_in,
    agent_prompt,
    model_given,
    with_model,
    without,
)
from codemod.analysis.find.adapters import litellm
from codemod.analysis.find.callee import (
    Built,
    Callee,
    built,
    calls_in_project,
    fields,
    if_true,
    is_from,
    may_be_true,
    objects_in,
    value_of,
    written,
)
from codemod.analysis.find.found import Found, FoundMessage
from codemod.analysis.modules import Module
from codemod.analysis.sites import Transport
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Lazy, options
from codemod.source.search import Written

_AGENTS = ("Agent", "clone")
_MODELS = {
    "OpenAIChatCompletionsModel": "chat",
    "OpenAIResponsesModel": "responses",
    "OpenAIResponsesWSModel": "responses",
    "LitellmModel": "chat",
}
_RUNS = ("run", "run_sync", "run_streamed")
_GROUPINGS = ("session", "group_id", "conversation_id")
_KEPT_BY_THE_SERVER = {
    "previous_response_id": "previous_response_id",
    "auto_previous_response_id": "previous_response_id",
    "conversation_id": "conversation",
}


def _client(callee: Callee) -> Client | None:
    t, made = callee.t, callee.builds("agents")
    if made is None:
        return None
    if made.kind == "set_default_openai_client":
        inner = made.arguments.at(0, "client")
        return Client(host=address_in({"client": inner} if inner else {}), is_model=True)
    if made.kind not in (*_AGENTS, "RunConfig"):
        return _model(t, made)
    given = made.arguments
    if callee.owner:  # `agent.clone(...)` keeps what it is not given
        given = replace(given, keywords={**callee.owner.arguments.keywords, **given.keywords})
    default = _default(t)
    model = model_given(
        t, given.at(None, "model"), _model, lambda name: _named(name, default), default
    )
    settings = _settings(t, given.at(None, "model_settings"), model.api)
    if made.kind == "RunConfig":
        is_model = "model" in given.keywords and not model.default_model
        return replace(model.used_with(settings), is_model=is_model)
    tools = if_true(given.at(None, "tools")) or if_true(given.at(None, "handoffs"))
    client = model.used_with({**settings, **_kept_by_the_server(t, made), "tools": tools})
    return replace(client, new_key_each_run=_makes_a_key_for_each_run(t, settings))


def _makes_a_key_for_each_run(t: Tracer, settings: dict[str, Lazy]) -> bool:
    """For api.openai.com, unless it is given a key, or something that groups runs."""
    if "prompt_cache_key" in settings | fields(t, settings.get("extra_body")):
        return False
    for name in (*_RUNS, "RunConfig"):
        for call in calls_in_project(t, name, *_GROUPINGS):
            if call.builds("agents") and call.arguments.at(None, *_GROUPINGS):
                return False
    return True


def _default(t: Tracer) -> Client:
    api, transport = "responses", Transport.SDK
    for setting in calls_in_project(t, "set_default_openai_api"):
        if written(setting.arguments.at(0, "api")) == "chat_completions":
            api = "chat"
    for setting in calls_in_project(t, "set_default_openai_responses_transport"):
        if written(setting.arguments.at(0, "transport")) == "websocket":
            transport = Transport.OWN
    return Client(api, transport=transport)


def _named(name: Lazy, default: Client) -> Client:
    providers = set(map(vendors.provider_of, vendors.model_names(name.get())))
    if "litellm" in providers:
        default = Client("chat", transport=Transport.EITHER)
    return replace(default, parameters={"model": name})


def _model(t: Tracer, made: Built) -> Client | None:
    if made.kind not in _MODELS:
        return None
    name = made.arguments.at(0, "model")
    keywords = dict(made.arguments.keywords)
    transport = Transport.SDK
    if made.kind == "LitellmModel":
        transport = litellm.transport_for(value_of(name))
    elif len(made.arguments.positional) > 1:
        keywords["openai_client"] = made.arguments.positional[1]
    if made.kind == "OpenAIResponsesWSModel":
        transport = Transport.OWN
    api, host = _MODELS[made.kind], address_in(keywords)
    return Client(api, with_model({}, name), host=host, transport=transport, is_model=True)


def _settings(t: Tracer, given: Lazy | None, api: str) -> dict[str, Lazy]:
    """A `ModelSettings`, under the API's names."""
    settings = fields(t, given)
    settings |= fields(t, settings.get("extra_args"))
    if api == "responses":
        return without(settings, "max_tokens", "frequency_penalty", "presence_penalty")
    effort = fields(t, settings.get("reasoning")).get("effort")
    if effort:
        settings["reasoning_effort"] = effort
    return without(settings, "reasoning")


def _kept_by_the_server(t: Tracer, agent: Built) -> dict[str, Lazy]:
    """What a run of this agent passes to continue a conversation that the server keeps."""
    found = {}
    for name in _RUNS:
        for run in calls_in_project(t, name, *_KEPT_BY_THE_SERVER):
            started = run.arguments.at(0, "starting_agent")
            if started is None or not _may_be(t, started, agent):
                continue
            for keyword, parameter in _KEPT_BY_THE_SERVER.items():
                if may_be_true(run.arguments.at(None, keyword)):
                    found[parameter] = run.arguments.keywords[keyword]
    return found


def _may_be(t: Tracer, given: Lazy, agent: Built) -> bool:
    for option in options(given.get()):
        made = built(t, option)
        if made is None or made.node is agent.node:
            return True
    return False


def _prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    made = callee.builds("agents")
    given = callee.arguments.at(None, "instructions")
    if made is None or made.kind not in _AGENTS or given is None:
        return
    yield replace(agent_prompt(callee, found, given), instructions=found.send.api == "responses")


def _replaced(t: Tracer, module: Module) -> Iterator[FoundMessage]:
    """`agent.instructions = text`"""
    for owner, text in module.stores("instructions"):
        frame = t.frame_around(module, text)
        for made in objects_in(t, t.value(owner, frame)):
            if made.kind in _AGENTS and is_from(made.path, "agents"):
                yield FoundMessage(frame, text, "system", text, ADAPTER.name, conversation=True)
                break


ADAPTER = Adapter(
    "agents",
    ("agents",),
    (*_AGENTS, *_MODELS, "RunConfig", "set_default_openai_client"),
    _client,
    needs=("agents",),
    written={"clone": Written.CALLED},
    prompts=_prompts,
    messages=_replaced,
    message_words=("instructions",),
)
