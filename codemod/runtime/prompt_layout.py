"""Lays prompts out so that GPT-5.6 and later models can cache their static part.

Those models cache only up to the end of a message, or to a breakpoint. The marks
below return their text unchanged, and remember where its static part ends.
`cache_layout` cuts a copy of the request there, for the models that
PROMPT_SPLIT_MODELS names: comma-separated, with globs. Unset, it means GPT-5.6 and
later. Empty, it turns all of this off. PROMPT_BREAKPOINT_MODELS can keep
breakpoints from deployments that reject them.
"""

from __future__ import annotations

import contextlib
import fnmatch
import functools
import hashlib
import inspect
import json
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, cast

_T = TypeVar("_T")
_F = TypeVar("_F", bound=Callable[..., Any])
_Request = dict[str, Any]
_Pairs = tuple[tuple[str, str], ...]


class Layout(NamedTuple):
    breakpoints: bool = False
    keep_roles: bool = False
    cache_key: bool = False
    adapt_params: bool = False
    min_tokens: int = 1024
    markers: tuple[str, ...] = ()


LAYOUT = Layout()


class Cut(NamedTuple):
    message: int  # its index; Responses `instructions` count as the first
    static: str
    variable: str
    keep_role: bool = False


# Among marks of the same text, the more careful one wins.
_SPLIT, _KEEP_ROLE, _WHOLE = range(3)
_MAX_MARKS, _MAX_CHARACTERS = 1024, 16_000_000
_BYTES_PER_TOKEN = 3  # on the low side, so that no cacheable prompt seems too short
_VALUE = "{...}"  # ends a marker whose text comes before the cut, not after it
# Copies of this module, and this file imported under two names, share one table.
_state = vars(sys).setdefault("_prompt_layout_1", ({}, threading.RLock()))
_marks: dict[tuple[str, int, _Pairs], str] = _state[0]
_lock: contextlib.AbstractContextManager[Any] = _state[1]


def static_prefix(text: _T, *, keep_role: bool = False) -> _T:
    """Mark `text` as the part of a prompt that is the same for every request."""
    if isinstance(text, str) and text.strip():
        _remember(text, int(keep_role))
    return text


def static_until(text: _T, marker: str, *, keep_role: bool = False) -> _T:
    """Mark `text` as static up to the first `marker`."""
    if isinstance(text, str):
        static_prefix(text[: max(_find(text, marker), 0)], keep_role=keep_role)
    return text


def keep_whole(text: _T) -> _T:
    """Never cut `text`, although it begins like a prompt that is cut."""
    if isinstance(text, str) and text.strip():
        _remember(text, _WHOLE)
    return text


def per_request(text: _T, *, keep_role: bool = False) -> _T:
    """Mark a system message that changes, after others that do not."""
    if isinstance(text, str) and text.strip():
        _remember(text, int(keep_role), (("", ""),))
    return text


def move_last(text: _T, *sections: tuple[str, str], keep_role: bool = False) -> _T:
    """Mark (first words, words that follow) sections to go behind the static text."""
    if isinstance(text, str) and (start := _find(text, sections[0][0])) >= 0:
        _remember(text[:start], int(keep_role), sections)
    return text


def static_template(text: _T, *sections: tuple[str, str], keep_role: bool = False) -> _T:
    """Like `move_last`, for a template that a framework fills in later."""
    if isinstance(text, str):
        head = re.split("[{}]", text, maxsplit=1)[0]
        start = _find(head, sections[0][0])
        _remember(head if start < 0 else head[:start], int(keep_role), sections)
    return text


def cache_layout(send: _F, *, extra: str = "extra_body") -> _F:
    """Wrap an SDK's method. New fields go in its `extra` argument, if it has one."""

    def prepare(args: tuple[Any, ...], request: _Request) -> tuple[Any, _Request]:
        named = dict(zip(("model", "messages"), args))
        laid = _lay_out({**named, **request}, extra)
        return (*(laid.pop(name) for name in named), *args[len(named) :]), laid

    return _wrap(send, prepare)


def http_layout(post: _F) -> _F:
    """Wrap a function that posts a request's body as `json`, `data` or `content`."""

    def prepare(args: tuple[Any, ...], options: _Request) -> tuple[Any, _Request]:
        name = next(key for key in ("json", "data", "content") if options.get(key))
        given = options[name]
        body = given if name == "json" else json.loads(given)
        url = re.search(r"/deployments/([^/]+)/", f"{args}{options.get('url')}")
        laid = _lay_out(body, "", url and url[1])
        if laid is body or name == "json":
            return args, options if laid is body else {**options, name: laid}
        text = json.dumps(laid)
        return args, {**options, name: text if isinstance(given, str) else text.encode()}

    return _wrap(post, prepare)


def langchain_layout(chat_model: _F) -> _F:
    """Wrap a LangChain chat model class, at its last step before the SDK."""
    known = isinstance(chat_model, type) and hasattr(chat_model, "_get_request_payload")
    return cast(_F, _subclass(chat_model)) if known else chat_model


@functools.cache
def _subclass(base: Any) -> Any:
    def payload(self: Any, *args: Any, **kwargs: Any) -> Any:
        request = base._get_request_payload(self, *args, **kwargs)
        with contextlib.suppress(Exception):
            deployment = getattr(self, "deployment_name", None)
            return _lay_out(request, "extra_body", deployment)
        return request

    members = {"_get_request_payload": payload, "__module__": base.__module__}
    return type(base)(base.__name__, (base,), members)


def _wrap(send: _F, prepare: Callable[[Any, _Request], tuple[Any, _Request]]) -> _F:
    def call(*args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(Exception):  # a shape that we do not know goes as it is
            args, kwargs = prepare(args, kwargs)
        return send(*args, **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    wrapper = call_async if inspect.iscoroutinefunction(send) else call
    return cast(_F, functools.wraps(send, updated=())(wrapper))


def gated(model: object, variable: str = "PROMPT_SPLIT_MODELS") -> bool:
    """Is this model or deployment in the variable's list?"""
    name = model.strip().lower() if isinstance(model, str) else ""
    setting = os.environ.get(variable)
    if setting is None:  # a one-digit family, as gpt-35-turbo is not later than gpt-5
        found = re.search(r"(?<![a-z0-9])gpt-?(\d|[12]\d)(?:\.(\d+))?(?!\d)", name)
        return found is not None and (int(found[1]), int(found[2] or 0)) >= (5, 6)
    globs = [glob.strip() for glob in setting.lower().split(",") if glob.strip()]
    names = (name, name.rpartition("/")[2])
    return any(fnmatch.fnmatchcase(n, glob) for n in names for glob in globs)


def _lay_out(request: _Request, extra: str, model: object = None) -> _Request:
    for name in ("deployment_id", "engine", "model"):
        model = model or request.get(name)
    if trace := os.environ.get("PROMPT_LAYOUT_TRACE"):  # set by `codemod record`
        cut = find_cut(request, LAYOUT)
        text = cut and _text(messages_of(request)[cut.message])
        with open(trace, "a", encoding="utf-8") as file:
            file.write(json.dumps({"version": 1, "text": text, "cut": cut}) + "\n")
        return request
    if not gated(model):
        return request
    layout, limit = LAYOUT, "PROMPT_BREAKPOINT_MODELS"
    if limit in os.environ and not gated(model, limit):
        layout = layout._replace(breakpoints=False)
    if layout.adapt_params:
        request = adapt(request)
    if cut := find_cut(request, layout):
        return arrange(request, cut, layout, extra)
    if len(_text(messages_of(request)[0])) > 4 * layout.min_tokens:
        _note_uncut()
    return request


@functools.cache
def _note_uncut() -> None:
    note = "A long prompt was sent uncut. If it varies, `codemod check` says why."
    logging.getLogger(__name__).info(note)


def _remember(text: str, action: int, sections: _Pairs = ()) -> None:
    key = (text.lstrip(), action, sections)
    with _lock:
        known = _marks.pop(key, None)
        _marks[key] = key[0].rstrip() if known is None else known
        size = sum(map(len, _marks.values())) if known is None else 0
        while len(_marks) > _MAX_MARKS or size > _MAX_CHARACTERS:
            size -= len(_marks.pop(next(iter(_marks))))


def _find(text: str, marker: str, start: int = 0) -> int:
    words = marker.removesuffix(_VALUE)
    at = text.find(words, start)
    return at + len(words) if at >= 0 and words != marker else at


def _separate(text: str, sections: _Pairs) -> tuple[str, str] | None:
    """(static, variable). A value that imitates the closing words stays variable."""
    ends: list[int] = []
    limit = len(text)
    for first, following in reversed(sections):
        ends.insert(0, text.rfind(following, 0, limit))
        limit = text.rfind(first.removesuffix(_VALUE), 0, max(ends[0], 0))
        limit += len(first.removesuffix(_VALUE)) * first.endswith(_VALUE)
    static, variable, at = "", "", 0
    for index, end in enumerate(ends):
        start = _find(text, sections[index][0], at)
        if not 0 <= start <= end:
            return None
        static, variable, at = static + text[at:start], variable + text[start:end], end
    if at < len(text):  # keep a space between the last static word and the moved ones
        variable = variable[len(variable.rstrip()) :] + variable.rstrip()
    return static + text[at:], variable


def _match(text: str, layout: Layout) -> tuple[str, str, int] | None:
    """(static, variable, action), by the longest mark that `text` begins with."""
    body = text.lstrip()
    with _lock:
        keys = [key for key, words in _marks.items() if body.startswith(words)]
    for key in sorted(keys, key=lambda k: (len(k[0].rstrip()), k[1:]), reverse=True):
        head, action, sections = key
        at = len(text) - len(body) + len(head if body.startswith(head) else head.rstrip())
        parts = _separate(text, sections) if sections else (text[:at], text[at:])
        if parts and not (sections == (("", ""),) and text[at:].strip()):
            _remember(*key)
            return (*parts, action)
    found = [at for marker in layout.markers if (at := _find(text, marker)) >= 0]
    return (text[: min(found)], text[min(found) :], _SPLIT) if found else None


def messages_of(request: _Request) -> list[Any]:
    """A new list of the request's messages, whichever API it is for."""
    if "messages" in request:
        return [*request["messages"][:]]  # slicing refuses an iterator, unconsumed
    items, instructions = request.get("input") or [], request.get("instructions")
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items[:]
    system = [{"role": "system", "content": instructions}] if instructions else []
    return [*system, *items]


def _text(message: Any) -> str:
    content = message.get("content") if isinstance(message, Mapping) else None
    if isinstance(content, list) and content and isinstance(content[0], Mapping):
        content = content[0].get("text")
    return content if isinstance(content, str) else ""


def find_cut(request: _Request, layout: Layout) -> Cut | None:
    """Where the static text ends: in the system messages or the first user message."""
    if "previous_response_id" in request or request.get("conversation"):
        return None  # the server keeps input items, so moved text would pile up
    fixed = [request.get(name) or "" for name in ("tools", "response_format", "text")]
    size = sum(_size(value) for value in fixed if value)
    cut = None
    for index, message in enumerate(messages_of(request)):
        role = message.get("role") if isinstance(message, Mapping) else None
        if role not in ("system", "developer", "user"):
            break
        text = _text(message)
        static, variable, action = _match(text, layout) or (text, "", _WHOLE)
        long = size + len(static.encode(errors="replace"))
        if action != _WHOLE and long >= layout.min_tokens * _BYTES_PER_TOKEN:
            cut = Cut(index, static, variable, action == _KEEP_ROLE or role == "user")
        if variable.strip() or role == "user":
            break
        size = long
    return cut


def _size(value: Any) -> int:
    schema = getattr(value, "model_json_schema", None)
    return len(repr(schema() if schema else value))


def arrange(request: _Request, cut: Cut, layout: Layout, extra: str = "") -> _Request:
    """A copy of `request` with the cut made."""
    items = messages_of(request)
    chat, index, message = "messages" in request, cut.message, items[cut.message]
    in_place = layout.keep_roles or cut.keep_role
    contents = [item.get("content") for item in items if isinstance(item, Mapping)]
    blocks = [block for c in contents if isinstance(c, list) for block in c]
    own = any("prompt_cache_breakpoint" in block for block in blocks)
    if own or (in_place and not layout.breakpoints):
        return request
    kind, content = "text" if chat else "input_text", message["content"]
    plain = isinstance(content, str)
    first, *rest = [{"type": kind, "text": content}] if plain else content
    static, variable = cut.static, cut.variable
    if not variable.strip():
        static, variable = static + variable, ""
    if not static.strip():  # all of it varies, so the cache stops a message earlier
        static, variable = "", static + variable
    head = [{**first, "text": static}] if static else []
    tail = [{"type": kind, "text": variable}, *rest] if variable else rest
    if layout.breakpoints and not head:
        was = items[index - 1]["content"]
        was = [{"type": kind, "text": was}] if isinstance(was, str) else was
        items[index - 1] = {**items[index - 1], "content": _with_breakpoint(was)}
    elif layout.breakpoints:
        head = _with_breakpoint(head)
    if in_place:
        items[index] = {**message, "content": head + tail}
    else:
        bare = plain and not layout.breakpoints
        kept = [{**message, "content": static if bare else head}] if head else []
        moved = [{"role": "user", "content": variable if plain else tail}] if tail else []
        items[index : index + 1] = kept + moved

    laid = {**request, "messages" if chat else "input": items}
    if not chat and request.get("instructions"):
        laid["instructions"] = items[0]["content"]
        if isinstance(laid["instructions"], str):
            del items[0]
        else:  # `instructions` takes no breakpoint
            del laid["instructions"]
            items[0]["role"] = "developer"
    fields: _Request = {}
    if layout.breakpoints:
        roles = {item.get("role") if isinstance(item, Mapping) else "" for item in items}
        grows = request.get("tools") or roles - {"system", "developer", "user"}
        fields["prompt_cache_options"] = {"mode": "implicit" if grows else "explicit"}
    if layout.cache_key:
        prefix = "".join(map(_text, messages_of(request)[:index])) + static
        digest = hashlib.sha256(prefix.encode(errors="replace")).hexdigest()
        fields["prompt_cache_key"] = digest[:32]
    given = request.get(extra) or {}
    fields = {k: v for k, v in fields.items() if not (request.get(k) or k in given)}
    return {**laid, **({extra: {**given, **fields}} if extra and fields else fields)}


def _with_breakpoint(blocks: list[Any]) -> list[Any]:
    return [*blocks[:-1], {**blocks[-1], "prompt_cache_breakpoint": {"mode": "explicit"}}]


def adapt(request: _Request) -> _Request:
    """A copy of `request` with the parameters that a gated model rejects repaired."""
    new, chat = dict(request), "messages" in request
    if chat and isinstance(new.get("max_tokens"), int):
        limit = new.pop("max_tokens")
        new["max_completion_tokens"] = new.get("max_completion_tokens") or limit
    sampling = [new.get(name) for name in ("temperature", "top_p", "logprobs")]
    samples = any(isinstance(v, (int, float)) and v is not False for v in sampling)
    chosen = {**new, **(new.get("extra_body") or {})}
    if not (chosen.get("reasoning_effort") or chosen.get("reasoning")):
        if chat and (samples or new.get("tools") or new.get("functions")):
            new["reasoning_effort"] = "none"
        elif samples:
            new["reasoning"] = {"effort": "none"}
    return new
