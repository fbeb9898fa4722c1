"""The clients that we know. To add one, write a function and list it in `CLIENTS`."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from codemod.analysis.edits import Helper
from codemod.analysis.find import vendors
from codemod.analysis.modules import dotted, last_name
from codemod.analysis.template import sample
from codemod.analysis.trace import containers, objects
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import (
    NONE,
    Arguments,
    Class,
    Frame,
    Function,
    Lazy,
    Outside,
    Value,
    options,
)

_CHAT_MODEL = re.compile(r"Chat(?!Completion|Message|Prompt|Response|Generation|Result)[A-Z]\w*")
RESPONSES = (
    re.compile(r"responses[\s\\]*\.[\s\\]*(create|parse|stream|with_)"),
    re.compile(r"responses(?<!_responses)(?<!_aresponses)[()]"),
)
RESPONSES_PATH = re.compile("""/responses["']""")
CHAT_MODELS = re.compile(_CHAT_MODEL.pattern + "[()]"), re.compile("init_chat_model[()]")
_OTHERS = (
    r"completions[\s\\]*\.[\s\\]*(create|parse|stream|with_)",
    r"ChatCompletion\.a?create",
    r"completion(?<!def completion)(?<!def acompletion)(?<!_completion)(?<!_acompletion)"
    r"(_with_retries)?([(),\r\n]| as )",
    r"\.(post|stream|request|complete)[(),]",
    r"Request(?<!\wRequest)[()]",
    r"messages\.(create|stream)\(",
    r"ollama\.\w+\(",
    r"generate_content\(",
)
# Every callee that a function below can accept is on a line with one of these.
WORDS = (*RESPONSES, *CHAT_MODELS, *map(re.compile, _OTHERS))
_SDK = re.compile(r"\.(completions|responses)(\.with_\w+_response)?\.(create|parse|stream)$")
_LITELLM = frozenset({"completion", "acompletion", "responses", "aresponses"})
_KEYS = re.compile(r"""model(["']\]?\s*[:=]|=)"""), re.compile(r"""messages["'=]""")
_CACHE_LAYOUT = Helper("cache_layout")


@dataclass(frozen=True)
class Callee:
    """Something that may be a send, and the arguments that it is given."""

    t: Tracer
    node: ast.expr
    frame: Frame
    given: Callable[[], Arguments]
    called: bool

    @cached_property
    def values(self) -> list[Value]:
        """As far as its own function and class show."""
        return list(options(self.t.glance(self.t.lazy(self.node, self.frame).get, hop=False)))

    @property
    def libraries(self) -> list[Outside]:
        return [value for value in self.values if isinstance(value, Outside)]

    @property
    def in_project(self) -> bool:
        return bool(self.values) and all(isinstance(v, Function | Class) for v in self.values)


@dataclass(frozen=True)
class Client:
    name: str
    api: str
    arguments: Arguments  # by the API's own names
    helper: Helper | None
    vendor: Callable[[], str | None] = lambda: None


def _value(arguments: Arguments | None, *names: str) -> Value | None:
    lazy = arguments.at(None, *names) if arguments else None
    return lazy.get() if lazy else None


def _address(arguments: Arguments | None) -> str | None:
    names = ("base_url", "api_base", "openai_api_base", "endpoint")
    return vendors.of_address(_value(arguments, *names))


def _openai(callee: Callee) -> Client | None:
    match = _SDK.search(f".{dotted(callee.node)}")
    if not match or callee.in_project:
        return None
    given, api = callee.given(), "chat" if match[1] == "completions" else "responses"
    spelled = " ".join([dotted(callee.node), *(library.path for library in callee.libraries)])
    if api == "chat" and "chat." not in spelled and "messages" not in given.keywords:
        return None  # the older API, which takes one string
    known = {"model", "input", "instructions"} & given.keywords.keys()
    if api == "responses" and given.keywords and not (known or given.rest):
        return None
    return Client("openai", api, given, _CACHE_LAYOUT, lambda: _behind_openai(callee))


def _behind_openai(callee: Callee) -> str | None:
    """Others copy OpenAI's client, or are reached through it."""
    clients = (o for o in options(callee.t.value(callee.node, callee.frame)) if type(o) is Outside)
    found = [
        vendors.named_in(client.path.partition("(")[0]) or _address(client.arguments)
        for client in clients
    ] or [vendors.named_in(dotted(callee.node)) or _only_import(callee.frame)]
    return found[0] if all(found) else None


def _only_import(frame: Frame) -> str | None:
    imports = " ".join(re.findall(r"^(?:from|import) (\w+)", frame.module.file.text, re.MULTILINE))
    return None if "openai" in imports else vendors.named_in(imports)


def _openai_0(callee: Callee) -> Client | None:
    if not dotted(callee.node).endswith(("ChatCompletion.create", "ChatCompletion.acreate")):
        return None
    if callee.in_project:
        return None
    helper = Helper("cache_layout", keywords=(("extra", ""),))
    return Client("openai-0", "chat", callee.given(), helper, lambda: _address(callee.given()))


def _litellm(callee: Callee) -> Client | None:
    name = last_name(callee.node).removesuffix("_with_retries")
    if "litellm" not in callee.frame.module.file.text or not (callee.called or name in _LITELLM):
        return None
    if name not in _LITELLM and f"completion as {name}" not in callee.frame.module.file.text:
        return None
    paths = [library.path for library in callee.libraries if library.path.startswith("litellm.")]
    real = paths[0].rpartition(".")[2].removesuffix("_with_retries") if paths else ""
    if real not in _LITELLM:
        return None
    given, api = callee.given(), "chat" if "completion" in real else "responses"
    named = (
        dict(zip(("model", "messages"), given.positional, strict=False)) if api == "chat" else {}
    )
    routers = (library.arguments.keywords for library in callee.libraries if library.arguments)
    named |= {key: made[key] for made in routers for key in made.keys() & {"fallbacks"}}
    return Client(
        "litellm", api, replace(given, keywords=named | {**given.keywords}), _CACHE_LAYOUT
    )


def _azure_inference(callee: Callee) -> Client | None:
    if last_name(callee.node) != "complete":
        return None
    known = any(library.path.startswith("azure.ai") for library in callee.libraries)
    likely = "azure.ai.inference" in callee.frame.module.file.text and not callee.in_project
    if not known and not (likely and "messages" in callee.given().keywords):
        return None
    helper = Helper("cache_layout", keywords=(("extra", "model_extras"),))
    return Client("azure-inference", "chat", callee.given(), helper)


def _http(callee: Callee) -> Client | None:
    name = last_name(callee.node)
    if name not in ("post", "stream", "request", "Request") or not callee.called:
        return None
    text = callee.frame.module.file.text
    if not ("/completions" in text or "/responses" in text or all(k.search(text) for k in _KEYS)):
        return None
    call = callee.frame.module.statement(callee.node)
    written = {k.arg for k in ast.walk(call or callee.node) if isinstance(k, ast.keyword)}
    if not written & {"json", "data", "content"} or callee.in_project:
        return None
    given = callee.given()
    body = given.at(None, "json", "data", "content")
    url = given.at(int(name in ("stream", "request")), "url")
    if body is None or url is None:
        return None
    table = containers.as_table(_undumped(callee.t, body))
    address = sample(callee.t.spell(url.get(), "url"))
    chat = "chat/completions" in address or {"model", "messages"} <= table.entries.keys()
    if not chat and not (address.endswith("/responses") and "model" in table.entries):
        return None

    def vendor() -> str | None:
        return vendors.of_address(url.get()) or ("ollama" if "/api/chat" in address else None)

    keywords = {key: lazy for key, lazy in table.entries.items() if isinstance(key, str)}
    arguments = Arguments((), keywords)
    return Client("http", "chat" if chat else "responses", arguments, Helper("http_layout"), vendor)


def _undumped(t: Tracer, body: Lazy) -> Value:
    """`payload`, from `json.dumps(payload).encode()`."""
    node = body.node
    while isinstance(node, ast.Call) and body.frame and isinstance(node.func, ast.Attribute):
        if node.func.attr == "dumps" and node.args:
            return t.value(node.args[0], body.frame)
        node = node.func.value
    return body.get()


def _langchain(callee: Callee) -> Client | None:
    name = last_name(callee.node)
    if not callee.called or not (_CHAT_MODEL.search(name) or name == "init_chat_model"):
        return None
    paths = [library.path for library in callee.libraries]
    for value in callee.values:
        paths += objects.library_bases(callee.t, value) if isinstance(value, Class) else []
    path = next((path for path in paths if path.startswith("langchain")), "")
    kind = path.rpartition(".")[2]
    if not path or "Prompt" in kind or "Message" in kind or not re.search("Chat|_chat_", kind):
        return None
    given = callee.given()
    more = containers.as_table(_value(given, "model_kwargs") or NONE).entries
    keywords = {str(key): lazy for key, lazy in more.items()} | {**given.keywords}
    if model := given.at(0, "model", "model_name"):
        keywords["model"] = model
    keywords.pop("max_tokens", None)  # LangChain renames it
    arguments = replace(given, keywords=keywords)
    if kind in ("ChatOpenAI", "AzureChatOpenAI"):
        return Client(
            "langchain", "chat", arguments, Helper("langchain_layout"), lambda: _address(given)
        )
    open_ended = kind == "init_chat_model" or "LiteLLM" in kind
    vendor = None if open_ended else vendors.named_in(path) or kind.removeprefix("Chat").lower()
    return Client("langchain", "chat", arguments, None, lambda: vendor)


def _other_vendor(callee: Callee) -> Client | None:
    name = dotted(callee.node)
    if not callee.called or not re.search(r"messages\.(create|stream)$|ollama\.|_content$", name):
        return None
    found = (vendors.named_in(library.path) for library in callee.libraries)
    vendor = next(filter(None, found), None)
    if vendor is None and {"model", "messages"} <= callee.given().keywords.keys():
        vendor = "anthropic" if "messages." in name and not callee.in_project else None
    return Client(vendor, "chat", callee.given(), None, lambda: vendor) if vendor else None


CLIENTS = (_openai, _openai_0, _litellm, _azure_inference, _http, _langchain, _other_vendor)
