"""Other vendors' own clients. They are found so that their prompts are left alone."""

from collections.abc import Iterator

from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import Adapter, Client
from codemod.analysis.find.callee import Callee
from codemod.analysis.find.found import Found, FoundMessage
from codemod.analysis.sites import Transport
from codemod.analysis.syntax import dotted
from codemod.source.search import Written

_GOOGLE = ("generate_content", "generate_content_async", "generate_content_stream")


def _client(callee: Callee) -> Client | None:
    spelled = dotted(callee.node).split(".")
    is_messages = spelled[-2:] in (["messages", "create"], ["messages", "stream"])
    if not callee.called or not (is_messages or "ollama" in spelled or callee.name in _GOOGLE):
        return None
    found = [vendors.named_in(library.path) for library in callee.libraries]
    given = callee.arguments
    if is_messages and not callee.in_project and {"model", "messages"} <= given.keywords.keys():
        found.append("anthropic")
    vendor = next(filter(None, found), None)
    if vendor is None:
        return None
    return Client("chat", given.keywords, given.rest, lambda: vendor, Transport.OWN)


def _prompts(callee: Callee, found: Found) -> Iterator[FoundMessage]:
    given = found.arguments.at(None, "system")
    if given and given.node and given.frame:
        yield FoundMessage(given.frame, given.node, "system", given.node, send=found)


ADAPTER = Adapter(
    "other-vendor",
    (),
    ("create", "stream", "ollama", *_GOOGLE),
    _client,
    needs=("anthropic", "Anthropic", "ollama", *_GOOGLE),
    beside=("messages", "ollama", *_GOOGLE),
    written=dict.fromkeys(("create", "stream", *_GOOGLE), Written.CALLED),
    prompts=_prompts,
)
