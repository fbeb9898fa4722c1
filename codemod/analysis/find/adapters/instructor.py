"""instructor, which passes its arguments on to another client and adds a schema to them."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace

from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import CACHE_LAYOUT, Adapter, Client, with_model
from codemod.analysis.find.adapters import litellm, sdk
from codemod.analysis.find.callee import (
    Built,
    Callee,
    built,
    calls_in_project,
    fields,
    is_from,
    value_of,
    written,
)
from codemod.analysis.find.composition import filled_in
from codemod.analysis.find.found import ROLES, Found, FoundMessage
from codemod.analysis.sites import Transport
from codemod.analysis.template import Text, sample
from codemod.analysis.trace import containers, filling, placeholders, verdicts
from codemod.analysis.trace.values import Lazy, Outside, Table, options
from codemod.source.search import Written

_METHODS = ("create", "create_partial", "create_iterable", "create_with_completion")
_FACTORIES = ("from_openai", "from_provider", "from_litellm", "patch")
_IN_THE_PROMPT = {"JSON", "MD_JSON"}  # modes that add the schema to the system message
_AS_A_TOOL = {"TOOLS", "TOOLS_STRICT", "PARALLEL_TOOLS", "FUNCTIONS"}


def _client(callee: Callee) -> Client | None:
    if callee.name not in _METHODS or not callee.called or callee.in_project:
        return None
    t, given = callee.t, callee.arguments
    if not given.at(None, "messages", "input"):
        return None
    made = None
    for option in options(t.value(callee.node, callee.frame)):
        if isinstance(option, Outside) and is_from(option.path, "instructor"):
            made = built(t, option)
    parameters = dict(given.keywords)
    if made and made.kind == "from_provider":
        parameters = with_model({}, made.arguments.at(0, "model")) | parameters
    api = sdk.api_of(callee) or "chat"
    modes = _modes(callee, made)
    if any(mode.startswith("RESPONSES") for mode in modes):
        api = "responses"
    elif "response_model" in parameters and set(modes) <= _AS_A_TOOL:
        parameters["tools"] = parameters["response_model"]
    transport = Transport.SDK
    if made and made.kind == "from_litellm":
        transport = litellm.transport_for(value_of(parameters.get("model")))
        if "tools" in parameters:
            api, transport = "responses", Transport.EITHER
    # A wrapper takes the gate from the call's own `model`.
    wrapper = CACHE_LAYOUT if "model" in given.keywords else None
    client = Client(api, parameters, given.rest, lambda: _host(callee, made), transport, wrapper)
    return replace(client, adds_rules=not _IN_THE_PROMPT.isdisjoint(modes))


def _host(callee: Callee, made: Built | None) -> str | None:
    if made is None:
        return sdk.host_of(callee)
    return vendors.named_in(made.kind) or vendors.of_arguments(made.arguments.keywords)


def _modes(callee: Callee, made: Built | None) -> list[str]:
    """The client's mode, or where it is out of sight, that of each in the project."""
    if made:
        return [_mode(made.arguments.at(None, "mode"))]
    found = []
    for name in _FACTORIES:
        for factory in calls_in_project(callee.t, name, "instructor"):
            if factory.builds("instructor"):
                found.append(_mode(factory.arguments.at(None, "mode")))
    return found or [""]


def _mode(given: Lazy | None) -> str:
    if given is None:
        return "TOOLS"
    value = given.get()
    if isinstance(value, Outside):
        return value.path.rpartition(".")[2]
    return ""


def _prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    """With a `context`, instructor renders each message as a Jinja template, and dedents it."""
    yield from sdk.prompts(callee, found)
    t, context = callee.t, callee.arguments.at(None, "context")
    if context is None or found.messages is None:
        return
    values = fields(t, context)

    def field(name: str) -> Text:
        if name in values:
            return t.spell(verdicts.named(values[name].get(), (name,)), name)
        return placeholders.unfilled(name, filled_later=True)

    def rendered(template: Text) -> Text:
        return filling.in_syntax(template, "jinja", field, t.project.tree)

    for message in options(containers.element(found.messages.get())):
        if not isinstance(message, Table) or message.node is None:
            continue
        role, content = written(message.entries.get("role")), message.entries.get("content")
        if role not in ROLES or content is None or not (content.node and content.frame):
            continue
        template = t.text(content.node, content.frame)
        words, blocked = sample(template), ""
        if textwrap.dedent(words) != words:
            blocked = "instructor takes its indentation away, so that no mark would fit it"
        text = filled_in(template, rendered)
        yield FoundMessage(
            content.frame, message.node, ROLES[role], content.node, text=text, blocked=blocked
        )


ADAPTER = Adapter(
    "instructor",
    (),
    ("response_model",),
    _client,
    needs=("instructor",),
    beside=_METHODS,
    written={"response_model": Written.KEYWORD},
    prompts=_prompts,
)
