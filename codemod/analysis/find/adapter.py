"""What an adapter tells about one client. Each file in `adapters/` defines an `ADAPTER`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from codemod.analysis.edits import Helper
from codemod.analysis.find import vendors
from codemod.analysis.find.callee import Built, Callee, built, value_of
from codemod.analysis.find.composition import text_or_result
from codemod.analysis.find.found import Found, FoundMessage
from codemod.analysis.modules import Module
from codemod.analysis.sites import Transport
from codemod.analysis.template import Hole
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import NONE, Lazy, Value, options
from codemod.source.search import Written

CACHE_LAYOUT = Helper("cache_layout")
# What an agent's own request needs from its model. The model's send answers for the rest.
_SHARED = ("model", "reasoning", "reasoning_effort", "previous_response_id", "conversation")


def _no_host() -> str | None:
    return None


def _no_prompts(callee: Callee, found: Found) -> Iterable[FoundMessage]:
    return ()


def _no_messages(t: Tracer, module: Module) -> Iterable[FoundMessage]:
    return ()


@dataclass(frozen=True)
class Client:
    """What one call sends, or has a framework send."""

    api: str = "chat"  # or responses
    parameters: Mapping[str, Lazy] = field(default_factory=dict)  # under the API's names
    rest: Hole | None = None  # more parameters, from a `**` that could not be seen into
    host: Callable[[], str | None] = _no_host  # another vendor, by its package or its address
    transport: Transport = Transport.SDK
    wrapper: Helper | None = None  # for a send that the hook does not reach
    signed: bool = False
    switch: str = ""  # the framework's own cache switch, where it is on
    new_key_each_run: bool = False  # the framework makes up a `prompt_cache_key`
    adds_rules: bool = False  # the framework puts instructions of its own behind the prompt
    is_model: bool = False  # the call makes a model object
    default_model: bool = False  # it names no model, so it may use any that the project makes

    def vendor(self) -> str | None:
        """None where it can reach one of OpenAI's models."""
        return vendors.of_request(self.host(), self.model(), self.transport)

    def model(self) -> Value:
        return value_of(self.parameters.get("model"))

    def used_with(self, parameters: Mapping[str, Lazy | None]) -> "Client":
        """This model, as an agent or a binding uses it that adds these parameters."""
        kept = dict(self.parameters)
        if self.is_model:
            kept = only(kept, *_SHARED)
        for name, given in parameters.items():
            if given is not None:
                kept[name] = given
        return replace(self, parameters=kept, wrapper=None, is_model=False)


@dataclass(frozen=True)
class Adapter:
    name: str
    packages: tuple[str, ...]  # a framework's; none for a client whose calls send at once
    names: tuple[str, ...]  # one of these is in each callee of interest, or is its keyword
    client: Callable[[Callee], Client | None]
    needs: tuple[str, ...] = ()  # a project that holds none of these words does not use it
    beside: tuple[str, ...] = ()  # and nor does a file that holds none of these
    written: Mapping[str, Written] = field(default_factory=dict)  # where only one use counts
    prompts: Callable[[Callee, Found], Iterable[FoundMessage]] = _no_prompts  # that a send is given
    messages: Callable[[Tracer, Module], Iterable[FoundMessage]] = _no_messages  # made elsewhere
    message_words: tuple[str, ...] = ()  # one of these is in each file with such messages


def only(parameters: Mapping[str, Lazy], *names: str) -> dict[str, Lazy]:
    return {name: given for name, given in parameters.items() if name in names}


def without(parameters: Mapping[str, Lazy], *names: str) -> dict[str, Lazy]:
    return {name: given for name, given in parameters.items() if name not in names}


def with_model(parameters: Mapping[str, Lazy], model: Lazy | None) -> dict[str, Lazy]:
    if model is None:
        return dict(parameters)
    return {**parameters, "model": model}


def address_in(parameters: Mapping[str, Lazy]) -> Callable[[], str | None]:
    """The vendor at the address that a client is given, itself or through an inner client."""
    return partial(vendors.of_arguments, parameters)


def elsewhere(vendor: str, model: Lazy | None = None) -> Client:
    """A model object of another vendor's, which does not use the `openai` client."""
    parameters = with_model({}, model)
    return Client("chat", parameters, host=lambda: vendor, transport=Transport.OWN, is_model=True)


def other_vendors_model(path: str, model: Lazy | None) -> Client | None:
    """By the path of its class, such as "agno.models.google.Gemini"."""
    vendor = vendors.named_in(path.replace("google", "gemini"))
    if vendor is None:
        return None
    return elsewhere(vendor, model)


def model_given(
    t: Tracer,
    given: Lazy | None,
    by_object: Callable[[Tracer, Built], Client | None],
    by_name: Callable[[Lazy], Client],
    default: Client,
) -> Client:
    """An agent's model. Where it can be several, it is the first that can reach OpenAI."""
    if given is None:
        return replace(default, default_model=True)
    found: list[Client] = []
    is_named = False
    for option in options(given.get()):
        made = built(t, option)
        client = None
        if made:
            client = by_object(t, made)
        if client:
            found.append(client)
        elif option != NONE:
            is_named = True
    if is_named:
        unseen = not vendors.model_names(given.get())
        found.append(replace(by_name(given), default_model=unseen and not found))
    for client in found:
        if not client.vendor():
            return client
    if found:
        return found[0]
    return replace(default, default_model=True)


def agent_prompt(callee: Callee, found: Found, given: Lazy) -> FoundMessage:
    """The system message of an agent that sends this argument, or its result, as it is."""
    call = found.send.call
    return FoundMessage(
        frame=callee.frame,
        node=call,
        role="system",
        content=given.node or call,
        family=found.send.client,
        send=found,
        pieces=lambda: [text_or_result(callee.t, given)],
        conversation=True,
    )
