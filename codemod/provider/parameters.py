"""The parameters to which GPT-5.6 and later models answer with HTTP 400."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum


class _Unknown(Enum):
    UNKNOWN = "unknown"


UNKNOWN = _Unknown.UNKNOWN  # the value of a parameter that is passed, where source does not show it

# From litellm's model table. The SDK says only that not every model takes every effort.
_ALWAYS_REASONS = re.compile(r"gpt-6(\.\d+)?-(astra|rosalind)|gpt-6\.[12]-sol")
_SAMPLING = ("temperature", "top_p", "logprobs")
_MAX_KEY = 64


@dataclass(frozen=True)
class Rejection:
    name: str
    why: str
    cure: str
    repaired: bool = False  # by `--adapt-params`
    certain: bool = True  # False where it depends on the model, or on a value that is not known


@dataclass(frozen=True)
class _Request:
    values: Mapping[str, object]
    chat: bool
    model: str

    @property
    def effort(self) -> object:
        nested = self.values.get("reasoning")
        chosen = nested.get("effort") if isinstance(nested, Mapping) else nested
        return self.values.get("reasoning_effort", chosen)

    @property
    def effort_name(self) -> str:
        return "reasoning_effort" if self.chat else "reasoning"

    @property
    def can_stop_reasoning(self) -> bool:
        return not _ALWAYS_REASONS.search(self.model)


def rejected(
    parameters: Mapping[str, object], api: str, model: str | None = None
) -> list[Rejection]:
    """What a gated model would refuse. `api` is chat or responses; no `model` means GPT-5.6."""
    values = {name: value for name, value in parameters.items() if value is not None}
    request = _Request(values, api == "chat", (model or "").lower())
    return [rejection for rule in _RULES for rejection in rule(request)]


def _max_tokens(request: _Request) -> Iterator[Rejection]:
    if "max_tokens" in request.values:
        cure = "max_completion_tokens" if request.chat else "max_output_tokens"
        why = "GPT-5.6 and later reject it"
        yield Rejection("max_tokens", why, f"use {cure}", repaired=request.chat)


def _needs_no_reasoning(request: _Request) -> Iterator[Rejection]:
    if request.effort == "none":
        return
    free = not request.values.keys() & {"reasoning", "reasoning_effort"}
    possible = request.can_stop_reasoning
    setting = 'reasoning_effort="none"' if request.chat else 'reasoning={"effort": "none"}'
    other_cures = {n: "remove it" for n in _SAMPLING if request.values.get(n, False) is not False}
    if request.chat:
        tools = [name for name in ("tools", "functions") if request.values.get(name)]
        other_cures |= dict.fromkeys(tools, "move the call to the Responses API")
    for name, other in other_cures.items():
        # By litellm's account the default value passes.
        default = name in ("temperature", "top_p") and request.values[name] == 1
        yield Rejection(
            name,
            "rejected unless the reasoning effort is none, which "
            + ("is not the default" if possible else "this model does not offer"),
            f"pass {setting}, or {other}" if possible else other,
            repaired=free and possible,
            certain=request.effort is not UNKNOWN and not default,
        )


def _effort(request: _Request) -> Iterator[Rejection]:
    if request.effort == "minimal":
        cure = 'use "none" or "low"' if request.can_stop_reasoning else 'use "low"'
        yield Rejection(request.effort_name, 'GPT-5.6 and later have no effort "minimal"', cure)
    elif request.effort == "none" and not request.can_stop_reasoning:
        yield Rejection(request.effort_name, 'this model has no effort "none"', 'use "low"')


def _stop(request: _Request) -> Iterator[Rejection]:
    if request.values.get("stop"):
        why = "GPT-5.6 and most later models have no stop sequences"
        yield Rejection("stop", why, "remove it, and cut the answer in your own code")


def _penalties(request: _Request) -> Iterator[Rejection]:
    for name in ("frequency_penalty", "presence_penalty", "logit_bias"):
        if request.values.get(name):
            why = "litellm lists it as unsupported by reasoning models"
            yield Rejection(name, why, "remove it", certain=False)


def _choices(request: _Request) -> Iterator[Rejection]:
    if request.chat and "n" in request.values:
        why = "the SDK says that newer models reject it, even n=1"
        yield Rejection("n", why, "remove it, and send one request per answer", certain=False)


def _retention(request: _Request) -> Iterator[Rejection]:
    if "prompt_cache_retention" in request.values:
        why = "deprecated from GPT-5.6, where only 24h is supported"
        certain = request.values["prompt_cache_retention"] == "in_memory"
        yield Rejection("prompt_cache_retention", why, "remove it", certain=certain)


def _long_key(request: _Request) -> Iterator[Rejection]:
    key = request.values.get("prompt_cache_key")
    if isinstance(key, str) and len(key) > _MAX_KEY:
        yield Rejection("prompt_cache_key", f"longer than {_MAX_KEY} characters", "use a digest")


def _json_mode(request: _Request) -> Iterator[Rejection]:
    text, items = request.values.get("text"), request.values.get("input")
    form = text.get("format") if isinstance(text, Mapping) else None
    json_mode = isinstance(form, Mapping) and form.get("type") == "json_object"
    if json_mode and isinstance(items, str | list) and "json" not in str(items).lower():
        why = 'JSON mode needs the word "json" in `input`; `instructions` do not count'
        yield Rejection("text", why, "ask for JSON in an input message", certain=False)


_RULES: tuple[Callable[[_Request], Iterator[Rejection]], ...] = (
    _max_tokens,
    _needs_no_reasoning,
    _effort,
    _stop,
    _penalties,
    _choices,
    _retention,
    _long_key,
    _json_mode,
)
