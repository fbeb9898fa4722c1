"""Lays prompts out so that GPT-5.6 and later models can cache their static part.

Those models cache only up to the end of a message, or to a breakpoint. A mark returns
its text unchanged, and remembers where the static part ends. A wrapper cuts a copy of
the request there, for the models in PROMPT_SPLIT_MODELS: comma-separated, with globs.
Unset, it means GPT-5.6 and later. Empty, it turns all of this off.
PROMPT_BREAKPOINT_MODELS can keep breakpoints from deployments that reject them.
"""

from __future__ import annotations

import contextlib
import fnmatch
import functools
import hashlib
import inspect
import itertools
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, cast

_T = TypeVar("_T")
_F = TypeVar("_F", bound=Callable[..., Any])
_Dict = dict[str, Any]
_Parts = tuple[str, str]  # static, variable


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


class _Mark(NamedTuple):
    head: str  # what a prompt must begin with, but for white space
    divide: Callable[[str, _Mark], _Parts | None]
    detail: Any
    care: int  # of two marks with one head, the more careful wins


_SPLIT, _KEEP_ROLE, _WHOLE = range(3)
_MAX_MARKS, _MAX_CHARACTERS = 2048, 16_000_000
_BYTES_PER_TOKEN = 3  # on the low side, so that no cacheable prompt seems too short
_VALUE = "{...}"  # ends a marker whose text comes before the cut, not after it
_OPENING_ROLES = ("system", "developer", "user")
# Marks and their last use. Copies of this module share them. Marks of per-request text
# have a table of their own, so that they cannot crowd out the others.
_lasting, _passing, _clock = vars(sys).setdefault(
    "_prompt_layout_1", ({}, {}, itertools.count())
)


def static_prefix(text: _T, *, keep_role: bool = False) -> _T:
    """Mark `text` as the part of a prompt that is the same for every request."""
    shown = str(text) if type(text) in (dict, list, tuple) else text  # in an f-string
    if isinstance(shown, str) and (head := shown.strip()):
        gap = shown[len(shown.rstrip()) :]
        _remember(_lasting, _Mark(head, _after_head, gap, int(keep_role)))
    return text


def static_until(text: _T, *markers: str, keep_role: bool = False) -> _T:
    """Mark `text` as static up to the first of the `markers` in it."""
    if isinstance(text, str) and (parts := _divide_at(text, markers)):
        static_prefix(parts[0], keep_role=keep_role)
    return text


def keep_whole(text: _T) -> _T:
    """Never cut `text`, although it begins like a prompt that is cut."""
    if isinstance(text, str) and (head := text.strip()):
        _remember(_passing, _Mark(head, _after_head, "", _WHOLE))
    return text


def per_request(text: _T, *, keep_role: bool = False) -> _T:
    """Mark a system message that changes, after others that do not."""
    if isinstance(text, str) and (head := text.strip()):
        _remember(_passing, _Mark(head, _all_variable, None, int(keep_role)))
    return text


def move_last(text: _T, *sections: tuple[str, str], keep_role: bool = False) -> _T:
    """Mark (first words, words that follow) sections to go behind the static text."""
    if isinstance(text, str) and (head := _through(text, sections[0][0])) is not None:
        _remember(_lasting, _Mark(head.strip(), _separate, sections, int(keep_role)))
    return text


def static_template(
    text: _T, *cuts: str | tuple[str, str], keep_role: bool = False
) -> _T:
    """Like `static_until` or `move_last`, for a template that is filled in later."""
    if isinstance(text, str) and cuts:
        sections = tuple((cut, "") if isinstance(cut, str) else cut for cut in cuts)
        head = re.split(r"[{}]", text, maxsplit=1)[0]
        head = _through(head, sections[0][0]) or head
        _remember(_lasting, _Mark(head.strip(), _separate, sections, int(keep_role)))
    return text


def cache_layout(send: _F, *, extra: str = "extra_body") -> _F:
    """Wrap an SDK's method. New fields go in its `extra` argument, if it has one."""
    return _wrap(send, functools.partial(_prepare_call, send, extra))


def http_layout(post: _F) -> _F:
    """Wrap a function that posts a request's body as `json`, `data` or `content`."""
    return _wrap(post, _prepare_post)


def langchain_layout(chat_model: _F) -> _F:
    """Wrap a LangChain chat model class, at its last step before the SDK."""
    if isinstance(chat_model, type) and hasattr(chat_model, "_get_request_payload"):
        with contextlib.suppress(Exception):
            return cast("_F", _subclass(chat_model))
    return chat_model


def _wrap(send: _F, prepare: Any) -> _F:
    if not callable(send):
        return send
    call = _call_async if inspect.iscoroutinefunction(send) else _call
    wrapper = functools.partial(call, send, prepare)  # unlike a closure, it pickles
    return cast("_F", functools.update_wrapper(wrapper, send, updated=()))


def _call(send: Any, prepare: Any, /, *args: Any, **kwargs: Any) -> Any:
    with contextlib.suppress(Exception):  # a shape that we do not know goes as it is
        args, kwargs = prepare(args, kwargs)
    return send(*args, **kwargs)


async def _call_async(*args: Any, **kwargs: Any) -> Any:
    return await _call(*args, **kwargs)


def _prepare_call(send: Any, extra: str, args: Any, kwargs: _Dict) -> tuple[Any, _Dict]:
    if str(getattr(send, "__module__", "")).startswith("litellm"):  # for litellm
        return _prepare_litellm(send, args, kwargs)
    if extra == "model_extras":  # for azure.ai.inference
        return args, _prepare_inference(send.__self__, kwargs)
    return args, _lay_out(kwargs, extra)


def _prepare_litellm(send: Any, args: Any, kwargs: _Dict) -> tuple[Any, _Dict]:
    """A fallback gets the same request, so each of them must be gated too."""
    router = getattr(send, "__self__", None)
    for each in kwargs.get("fallbacks") or getattr(router, "fallbacks", None) or ():
        models = itertools.chain(*each.values()) if isinstance(each, dict) else [each]
        if not all(map(gated, models)):
            return args, kwargs
    names = ("model", "messages")[: len(args)]
    request = {**{name: args[at] for at, name in enumerate(names)}, **kwargs}
    laid = _lay_out(request, "extra_body")
    added = {*(laid.get("extra_body") or ())} - {*(kwargs.get("extra_body") or ())}
    for name in sorted(added - {"prompt_cache_options", "prompt_cache_key"}):
        laid[name] = laid["extra_body"].pop(name)  # or litellm's own checks miss it
    return (*[laid.pop(name) for name in names], *args[len(names) :]), laid


def _prepare_inference(client: Any, kwargs: _Dict) -> _Dict:
    """The client can hold the model, and extras that ours would replace."""
    model = _deployment(client._config.endpoint) or kwargs.get("model") or client._model
    extras = kwargs.get("model_extras") or client._model_extras
    request = {**kwargs, "model_extras": extras}
    laid = _lay_out(request, "model_extras", model)
    return kwargs if laid is request else laid


def _deployment(url: str) -> str | None:
    found = re.search(r"/deployments/([^/]+)", url)
    return found[1] if found else None


def _prepare_post(args: Any, options: _Dict) -> tuple[Any, _Dict]:
    name = next(key for key in ("json", "data", "content") if options.get(key))
    given = options[name]
    body = given if name == "json" else json.loads(given)
    laid: Any = _lay_out(body, "", _deployment(f"{args[:2]}{options.get('url')}"))
    if laid is body or "content-length" in map(str.lower, options.get("headers") or ()):
        return args, options
    if name != "json":
        laid = json.dumps(laid) if isinstance(given, str) else json.dumps(laid).encode()
    return args, {**options, name: laid}


@functools.cache
def _subclass(base: Any) -> Any:
    def payload(self: Any, *args: Any, **kwargs: Any) -> Any:
        request = base._get_request_payload(self, *args, **kwargs)
        with contextlib.suppress(Exception):
            deployment = getattr(self, "deployment_name", None)
            request = _lay_out(request, "extra_body", deployment)
        return request

    members = {"_get_request_payload": payload, "__module__": base.__module__}
    return type(base)(base.__name__, (base,), members)


def gated(model: object, variable: str = "PROMPT_SPLIT_MODELS") -> bool:
    """Is this model or deployment in the variable's list?"""
    name = model.strip().lower() if isinstance(model, str) else ""
    if (setting := os.environ.get(variable)) is None:
        # In gpt-35-turbo and gpt-13b the number is no version.
        found = re.search(r"(?<![a-z\d])gpt-?(1?\d)(?:\.(\d+))?(?![\db]|\.\d)", name)
        return found is not None and (int(found[1]), int(found[2] or 0)) >= (5, 6)
    globs = [glob.strip() for glob in setting.lower().split(",") if glob.strip()]
    names = (name, name.rpartition("/")[2])
    return any(fnmatch.fnmatchcase(each, glob) for each in names for glob in globs)


def _lay_out(request: _Dict, extra: str, model: Any = None) -> _Dict:
    if trace := os.environ.get("PROMPT_LAYOUT_TRACE"):  # set by `codemod record`
        cut = find_cut(request, LAYOUT)
        text = cut and _text(messages_of(request)[cut.message])
        line = json.dumps({"version": 1, "text": text, "cut": cut}) + "\n"
        with open(trace, "ab", buffering=0) as file:  # one write, so no lines mix
            file.write(line.encode())
        return request
    model = model or request.get("deployment_id") or request.get("engine")
    if not gated(model := model or request.get("model")):
        return request
    layout = LAYOUT
    if layout.breakpoints:
        limit = "PROMPT_BREAKPOINT_MODELS"
        allowed = limit not in os.environ or gated(model, limit)
        layout = layout._replace(breakpoints=allowed)
    if layout.adapt_params:
        request = _adapt_call(request, extra, model)
    with contextlib.suppress(Exception):
        if cut := find_cut(request, layout):
            return arrange(request, cut, layout, extra)
        if len(_text(messages_of(request)[0])) > 4 * layout.min_tokens:
            _note_uncut()
    return request


@functools.cache
def _note_uncut() -> None:
    note = "A long prompt was sent uncut. If it varies, `codemod check` says why."
    logging.getLogger(__name__).info(note)


def _remember(table: dict[_Mark, int], mark: _Mark) -> None:
    """Each step is atomic. A lock could be left held in a forked process."""
    known, table[mark] = mark in table, next(_clock)
    if known:
        return
    uses = table.copy()
    if len(uses) > _MAX_MARKS or sum(len(m.head) for m in uses) > _MAX_CHARACTERS:
        for old in sorted(uses, key=uses.__getitem__)[: len(uses) // 2]:
            table.pop(old, None)


def _find(text: str, marker: str, start: int = 0) -> int:
    words = marker.removesuffix(_VALUE)
    at = text.find(words, start)
    return at + len(words) if at >= 0 and words != marker else at


def _divide_at(text: str, markers: tuple[str, ...]) -> _Parts | None:
    found = [at for marker in markers if (at := _find(text, marker)) >= 0]
    return (text[: min(found)], text[min(found) :]) if found else None


def _through(text: str, marker: str) -> str | None:
    """`text` up to the end of the marker's words."""
    at = _find(text, marker.removesuffix(_VALUE) + _VALUE)
    return text[:at] if at >= 0 else None


def _after_head(text: str, mark: _Mark) -> _Parts:
    at = len(text) - len(text.lstrip()) + len(mark.head)
    at += len(mark.detail) * text.startswith(mark.detail, at)
    return text[:at], text[at:]


def _all_variable(text: str, mark: _Mark) -> _Parts | None:
    return ("", text) if text.strip() == mark.head else None


def _separate(text: str, mark: _Mark) -> _Parts | None:
    """A section ends at the last of its closing words, so a value cannot end it."""
    ends: list[int] = []
    limit = len(text)
    for first, following in reversed(mark.detail):
        ends.insert(0, text.rfind(following, 0, limit))
        words = first.removesuffix(_VALUE)
        limit = text.rfind(words, 0, max(ends[0], 0)) + len(words) * (words != first)
    static, variable, at = "", "", 0
    for index, (first, following) in enumerate(mark.detail):
        start, end = _find(text, first, at), ends[index]
        # If the words between two sections are there twice, either may be the value.
        early = text.find(following, start, end) if following else -1
        later = mark.detail[index + 1 : index + 2] if early >= 0 else ()
        if not 0 <= start <= end or any(_through(text[early:end], s[0]) for s in later):
            return None
        if following and text.startswith("\n", start, end):  # keep static lines apart
            start += 1
        static, variable, at = static + text[at:start], variable + text[start:end], end
    if at < len(text):  # keep a space between the last static word and the moved ones
        variable = variable[len(variable.rstrip()) :] + variable.rstrip()
    return static + text[at:], variable


def _match(text: str, layout: Layout, anywhere: bool) -> tuple[str, str, int]:
    """(static, variable, care), by the longest mark that `text` begins with."""
    body, tables = text.strip(), (_lasting, _passing)
    marks = [(m, t) for t in tables for m in t.copy() if body.startswith(m.head)]

    def rank(mark: _Mark) -> tuple[int, int]:
        outgrown = mark.care == _WHOLE and len(body) > len(mark.head)
        return -len(mark.head), 1 if outgrown else -mark.care

    for mark, table in sorted(marks, key=lambda found: rank(found[0])):
        if (mark.head or anywhere) and (parts := mark.divide(text, mark)):
            _remember(table, mark)
            return (*parts, mark.care)
    if layout.markers:
        parts = _divide_at(text, layout.markers if anywhere else ())
        return (*parts, _SPLIT) if parts else (text, "", _WHOLE)
    return text, "", _WHOLE


def messages_of(request: _Dict) -> list[Any]:
    """A new list of the request's messages, whichever API it is for."""
    if "messages" in request:
        return [*request["messages"][:]]  # slicing refuses an iterator, unconsumed
    items, instructions = request.get("input") or [], request.get("instructions")
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items[:]
    system = [{"role": "system", "content": instructions}] if instructions else []
    return [*system, *items]


def _get(item: Any, key: str) -> Any:
    return item.get(key) if isinstance(item, Mapping) else None


def _text(message: Any) -> str:
    content = _get(message, "content")
    if isinstance(content, list) and content:
        content = _get(content[0], "text")
    return content if isinstance(content, str) else ""


def find_cut(request: _Dict, layout: Layout) -> Cut | None:
    """Where the static text ends: in the system messages or the first user message."""
    if "previous_response_id" in request or request.get("conversation"):
        return None  # the server keeps input items, so moved text would pile up
    cut, size, needed = None, 0, layout.min_tokens * _BYTES_PER_TOKEN
    for index, message in enumerate(messages_of(request)):
        if (role := _get(message, "role")) not in _OPENING_ROLES:
            break
        # Behind a prefix that caches, a marker that a user types must not move the cut.
        anywhere = not (role == "user" and index and size >= needed)
        static, variable, care = _match(_text(message), layout, anywhere)
        size += len(static.encode(errors="replace"))
        cuts = care != _WHOLE and (index or static.strip())
        if cuts and (size >= needed or size + _tools_size(request) >= needed):
            cut = Cut(index, static, variable, care == _KEEP_ROLE or role == "user")
        if variable.strip() or role == "user":
            break
    return cut


def _tools_size(request: _Dict) -> int:
    names = ("tools", "functions", "response_format", "text", "text_format")
    values = [request[name] for name in names if request.get(name)]
    return sum(len(str(getattr(v, "model_json_schema", str)() or v)) for v in values)


def arrange(request: _Dict, cut: Cut, layout: Layout, extra: str = "") -> _Dict:
    """A copy of `request` with the cut made."""
    items, chat = messages_of(request), "messages" in request
    contents = [c for item in items if isinstance(c := _get(item, "content"), list)]
    has_own = any(_get(b, "prompt_cache_breakpoint") for c in contents for b in c)
    if layout.keep_roles:
        cut = cut._replace(keep_role=True)
    if has_own or (cut.keep_role and not layout.breakpoints):
        return request
    kind = "text" if chat else "input_text"
    items[cut.message : cut.message + 1] = _cut_message(items[cut.message], cut, kind)
    if layout.breakpoints:
        _add_breakpoint(items, cut, kind)
        options = {"mode": _mode(request, items)}
        request = _add_fields(request, {"prompt_cache_options": options}, extra)
    if layout.cache_key:
        request = _add_fields(request, {"prompt_cache_key": _key(items, cut)}, extra)
    laid = {**request, "messages" if chat else "input": items}
    if not chat and request.get("instructions"):
        if isinstance(items[0]["content"], str):
            laid["instructions"] = items.pop(0)["content"]
        else:  # `instructions` takes no breakpoint
            del laid["instructions"]
            items[0]["role"] = "developer"
    return laid


def _blocks(message: Any, kind: str) -> list[Any]:
    content = message["content"]
    return [{"type": kind, "text": content}] if isinstance(content, str) else [*content]


def _cut_message(message: Any, cut: Cut, kind: str) -> list[Any]:
    if not cut.static.strip():
        return [message if cut.keep_role else {**message, "role": "user"}]
    first, *tail = _blocks(message, kind)
    head = [{**first, "text": cut.static}]
    if cut.variable.strip():
        tail.insert(0, {"type": kind, "text": cut.variable})
    else:  # no block may be empty
        head[0]["text"] += cut.variable
    if cut.keep_role:
        return [{**message, "content": head + tail}]
    plain = isinstance(message["content"], str)
    kept = {**message, "content": head[0]["text"] if plain else head}
    moved = {"role": "user", "content": cut.variable if plain else tail}
    return [kept, moved] if tail else [kept]


def _add_breakpoint(items: list[Any], cut: Cut, kind: str) -> None:
    """Where all of a message varies, the cache stops at the end of the one before."""
    at, block = (cut.message, 0) if cut.static.strip() else (cut.message - 1, -1)
    blocks = _blocks(items[at], kind)
    blocks[block] = {**blocks[block], "prompt_cache_breakpoint": {"mode": "explicit"}}
    items[at] = {**items[at], "content": blocks}


def _mode(request: _Dict, items: list[Any]) -> str:
    """Explicit mode would not cache a conversation as it grows."""
    turns = any(_get(item, "role") not in _OPENING_ROLES for item in items)
    grows = turns or request.get("tools") or request.get("functions")
    return "implicit" if grows else "explicit"


def _key(items: list[Any], cut: Cut) -> str:
    prefix = "".join(map(_text, items[: cut.message])) + cut.static
    return hashlib.sha256(prefix.strip().encode(errors="replace")).hexdigest()[:32]


def _add_fields(request: _Dict, fields: _Dict, extra: str) -> _Dict:
    """The caller's own fields win. Old SDKs take new ones only in `extra`."""
    given = request.get(extra) or {}
    fields = {k: v for k, v in fields.items() if not (request.get(k) or k in given)}
    return {**request, **({extra: {**given, **fields}} if extra and fields else fields)}


def adapt(request: _Dict, model: object = None) -> _Dict:
    """A copy of `request` with the parameters that a gated model rejects repaired."""
    new, chat = dict(request), "messages" in request
    if chat and isinstance(new.get("max_tokens"), int):
        limit = new.pop("max_tokens")
        new["max_completion_tokens"] = new.get("max_completion_tokens") or limit
    values = {**new, **(new.get("extra_body") or new.get("model_extras") or {})}
    sampling = [values.get("temperature"), values.get("top_p")]
    needs_none = (
        any(isinstance(value, (int, float)) and value != 1 for value in sampling)
        or values.get("logprobs")
        or (chat and (values.get("tools") or values.get("functions")))
    )
    chosen = values.get("reasoning_effort") or values.get("reasoning")
    if needs_none and not chosen and can_stop_reasoning(model or new.get("model")):
        new |= (
            {"reasoning_effort": "none"} if chat else {"reasoning": {"effort": "none"}}
        )
    return new


def can_stop_reasoning(model: object) -> bool:
    """Is it known to take the effort "none"? A mere deployment counts as GPT-5.6."""
    name = str(model).lower()
    known = re.search(r"gpt-?(5\.6(?!\d|-cyber)|6-(sol|luna)|6\.1-terra)", name)
    return known is not None or not re.search(r"gpt-?(\d|oss)|\bo\d\b", name)


def _adapt_call(request: _Dict, extra: str, model: object) -> _Dict:
    new = adapt(request, model)
    added = {k: v for k, v in new.items() if v is not request.get(k)}
    return _add_fields({k: v for k, v in new.items() if k not in added}, added, extra)
