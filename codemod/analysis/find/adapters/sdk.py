"""The `openai` package from 1.0 on: Chat Completions and Responses."""

from collections.abc import Iterator

from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import CACHE_LAYOUT, Adapter, Client
from codemod.analysis.find.callee import Callee, may_be_text
from codemod.analysis.find.found import Found, FoundMessage
from codemod.analysis.syntax import dotted
from codemod.analysis.trace.values import Outside, options
from codemod.source.search import Written

_APIS = {"completions": "chat", "responses": "responses"}
_METHODS = ("create", "parse", "stream")
_RAW = ("with_raw_response", "with_streaming_response")


def api_of(callee: Callee) -> str | None:
    """By the way the callee is spelled, as the client itself is often out of sight."""
    parts = [part for part in dotted(callee.node).split(".") if part not in _RAW]
    if len(parts) < 2 or parts[-1] not in _METHODS:
        return None
    return _APIS.get(parts[-2])


def client(callee: Callee) -> Client | None:
    api = api_of(callee)
    if api is None or callee.in_project or not _takes_messages(callee, api):
        return None
    given = callee.arguments
    return Client(api, given.keywords, given.rest, lambda: host_of(callee), wrapper=CACHE_LAYOUT)


def _takes_messages(callee: Callee, api: str) -> bool:
    """Not the older API, which takes one string, and not a survey's `responses`."""
    given = callee.arguments
    if api == "responses":
        is_known = {"model", "input", "instructions"} & given.keywords.keys()
        return bool(is_known or given.rest or not given.keywords)
    if "messages" in given.keywords or "chat" in dotted(callee.node).split("."):
        return True
    return any("chat" in library.path.split(".") for library in callee.libraries)


def host_of(callee: Callee) -> str | None:
    values = options(callee.t.value(callee.node, callee.frame))
    found = [vendors.of_client(value) for value in values if isinstance(value, Outside)]
    if found:
        return vendors.agreed(found)
    by_name = vendors.named_in(dotted(callee.node))  # `self.groq.chat.completions.create`
    if by_name:
        return by_name
    imports = callee.frame.module.imports
    if any("openai" in package for package in imports):
        return None
    return vendors.named_in(" ".join(sorted(imports)))


def prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    """The Responses API's `instructions`, and its `input` where that is a string."""
    if found.send.api != "responses":
        return
    given = found.arguments.at(None, "instructions")
    if given and given.node and given.frame:
        yield FoundMessage(
            given.frame, given.node, "system", given.node, send=found, instructions=True
        )
    given = found.arguments.at(None, "input")
    if given and given.node and given.frame and may_be_text(given.get()):
        yield FoundMessage(given.frame, given.node, "user", given.node, send=found)


ADAPTER = Adapter(
    "openai",
    (),
    tuple(_APIS),
    client,
    beside=_METHODS,
    written=dict.fromkeys(_APIS, Written.OWNER),
    prompts=prompts,
)
