"""litellm. It takes a Chat request for OpenAI or Azure through the SDK, and sends others itself."""

import ast
from collections.abc import Iterator

from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import CACHE_LAYOUT, Adapter, Client, address_in, without
from codemod.analysis.find.adapters import sdk
from codemod.analysis.find.callee import Callee, fields, is_from, may_be_true, value_of, written
from codemod.analysis.sites import Transport
from codemod.analysis.trace import containers
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Lazy, Value, one_of, options, ready
from codemod.provider.models import family
from codemod.source.search import Written

_APIS = {
    "completion": "chat",
    "acompletion": "chat",
    "completion_with_retries": "chat",
    "acompletion_with_retries": "chat",
    "responses": "responses",
    "aresponses": "responses",
}
_DROPPED = (  # with `drop_params`, where the model does not take them
    *("temperature", "top_p", "logprobs", "stop", "n"),
    *("frequency_penalty", "presence_penalty", "logit_bias"),
)
_THROUGH_THE_SDK = ("openai", "azure")


def _client(callee: Callee) -> Client | None:
    for library in callee.libraries:
        api = _APIS.get(library.path.rpartition(".")[2])
        if api and is_from(library.path, "litellm"):
            router = library.arguments.keywords if library.arguments else {}
            break
    else:
        return None
    given = callee.arguments
    parameters = without(given.keywords, "max_tokens")  # litellm renames it
    if api == "chat":
        parameters = dict(zip(("model", "messages"), given.positional, strict=False)) | parameters
    if may_be_true(parameters.get("drop_params")) or _drops_everywhere(callee.t):
        parameters = without(parameters, *_DROPPED)
    if "fallbacks" in router:
        parameters.setdefault("fallbacks", router["fallbacks"])
    if api == "responses":
        transport = Transport.OWN
    elif library.arguments:
        # The name that a router is given is only an alias, so a wrapper could not tell the model.
        deployments = list(_deployments(callee.t, library.arguments.at(0, "model_list")))
        transport = transport_for(one_of(deployments), unknown=Transport.SDK)
    else:
        transport = transport_for(value_of(parameters.get("model")))
    if api == "chat" and transport is not Transport.OWN and _moves_to_responses(parameters):
        api, transport = "responses", Transport.EITHER
    return Client(api, parameters, given.rest, address_in(parameters), transport, CACHE_LAYOUT)


def _drops_everywhere(t: Tracer) -> bool:
    """`litellm.drop_params = True`"""
    for module in t.project.modules(t.project.paths_that_may_store("drop_params")):
        for _, value in module.stores("drop_params"):
            if not (isinstance(value, ast.Constant) and value.value is False):
                return True
    return False


def _moves_to_responses(parameters: dict[str, Lazy]) -> bool:
    """GPT-5.6 takes no tools on Chat while it reasons, and litellm knows that."""
    reasons = written(parameters.get("reasoning_effort")) != "none"
    return reasons and may_be_true(parameters.get("tools"))


def _deployments(t: Tracer, model_list: Lazy | None) -> Iterator[Value]:
    if model_list is None:
        return
    entry = containers.element(model_list.get())
    model = fields(t, fields(t, ready(entry)).get("litellm_params")).get("model")
    if model:
        yield model.get()


def transport_for(model: Value, unknown: Transport = Transport.EITHER) -> Transport:
    """By the provider that each name begins with. A setting's default tells nothing."""
    found = set()
    for option in options(model):
        names = vendors.model_names(option, defaults=False)
        if not names:
            found.add(unknown)
        for name in names:
            provider = vendors.provider_of(name)
            if "responses/" in name:
                found.add(Transport.OWN)
            elif provider in _THROUGH_THE_SDK or (not provider and family(name)):
                found.add(Transport.SDK)
            elif provider:
                found.add(Transport.OWN)
            else:
                found.add(unknown)
    if len(found) > 1:
        return Transport.EITHER
    if found:
        return found.pop()
    return unknown


ADAPTER = Adapter(
    "litellm",
    (),
    tuple(_APIS),
    _client,
    needs=("litellm",),
    written=dict.fromkeys(_APIS, Written.WHOLE_VALUE),
    prompts=sdk.prompts,
)
