"""A body that is posted with requests, httpx, aiohttp or urllib."""

import ast

from codemod.analysis.edits import Helper
from codemod.analysis.find import vendors
from codemod.analysis.find.adapter import Adapter, Client
from codemod.analysis.find.adapters import sdk
from codemod.analysis.find.callee import Callee, fields
from codemod.analysis.sites import Transport
from codemod.analysis.syntax import keyword
from codemod.analysis.template import sample
from codemod.analysis.trace.values import Lazy
from codemod.runtime.prompt_layout import is_signed
from codemod.source.search import Written

_URL_AT = {"post": 0, "Request": 0, "stream": 1, "request": 1}
_BODIES = ("json", "data", "content")


def _client(callee: Callee) -> Client | None:
    if callee.name not in _URL_AT or not callee.called or callee.call is None:
        return None
    if keyword(callee.call, *_BODIES) is None or callee.in_project:
        return None
    t, given = callee.t, callee.arguments
    body, url = given.at(None, *_BODIES), given.at(_URL_AT[callee.name], "url")
    if body is None or url is None:
        return None
    parameters = fields(t, _undumped(callee, body))
    address = sample(t.spell(url.get(), "url"))
    if "chat/completions" in address or {"model", "messages"} <= parameters.keys():
        api = "chat"
    elif address.endswith("/responses") and "model" in parameters:
        api = "responses"
    else:
        return None

    def host() -> str | None:
        if "/api/chat" in address:
            return "ollama"
        return vendors.of_address(url.get())

    return Client(
        api,
        parameters,
        host=host,
        transport=Transport.OWN,
        wrapper=Helper("http_layout"),
        signed=is_signed(_headers(callee)),
    )


def _headers(callee: Callee) -> dict[str, str]:
    """Their names, with as much of the Authorization header's scheme as source shows."""
    headers = {}
    for name, given in fields(callee.t, callee.arguments.at(None, "headers")).items():
        headers[name] = ""
        if name.lower() == "authorization":
            headers[name] = sample(callee.t.spell(given.get(), name))
    return headers


def _undumped(callee: Callee, body: Lazy) -> Lazy:
    """`payload`, from `json.dumps(payload).encode()`, also by way of a variable."""
    node, frame = body.node, body.frame
    if node is None or frame is None:
        return body
    if isinstance(node, ast.Name):
        touching = frame.scope.touches.get(node.id, ())
        assigned = [each for each in touching if isinstance(each, ast.Assign)]
        if len(assigned) == 1:
            node = assigned[0].value
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        if node.func.attr == "dumps" and node.args:
            return callee.t.lazy(node.args[0], frame)
        node = node.func.value
    return body


ADAPTER = Adapter(
    "http",
    (),
    tuple(_URL_AT),
    _client,
    beside=("messages", "completions", "responses"),
    written=dict.fromkeys(_URL_AT, Written.CALLED),
    prompts=sdk.prompts,
)
