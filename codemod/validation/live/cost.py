"""What a call can cost at worst, and what it did cost."""

import json
import re
from dataclasses import dataclass

from codemod.provider.prices import Price
from codemod.provider.tokens import encode
from codemod.traffic.row import Usage
from codemod.validation.live.request import IMAGES, OUTPUT_LIMITS, Body, parts

# The provider renders tools and schemas in its own way, and adds a preamble.
_MARGIN, _PREAMBLE = 1.25, 500
_IMAGE_TOKENS = 50_000
_INLINE_IMAGE = re.compile(r'"(?:url|image_url)": "data:[^"]*"')


@dataclass(frozen=True)
class Bound:
    """The most tokens that one call can be billed for."""

    input_tokens: int
    output_tokens: int
    long_lived: bool


def bound_of(body: Body) -> Bound:
    """For a body from `prepare`, which always has an output limit."""
    text = _INLINE_IMAGE.sub("", json.dumps(body, ensure_ascii=False))
    images = sum(part.get("type") in IMAGES for part in parts(body))
    tokens = round(len(encode(text)) * _MARGIN) + _PREAMBLE + images * _IMAGE_TOKENS
    output = max(0, *(body[name] for name in OUTPUT_LIMITS if type(body.get(name)) is int))
    if body.get("prediction"):  # predicted tokens are billed as output, also unused ones
        output += len(encode(json.dumps(body["prediction"], ensure_ascii=False)))
    choices = max(body["n"], 1) if type(body.get("n")) is int else 1
    caching = body.get("prompt_cache_options")
    long_lived = isinstance(caching, dict) and caching.get("ttl") == "12h"
    return Bound(tokens, output * choices, long_lived)


def at_most(price: Price, bound: Bound, usage: Usage | None = None) -> float:
    """USD, with the worst case in place of every count that is unknown."""
    usage = usage or Usage()
    tokens = bound.input_tokens if usage.input_tokens is None else usage.input_tokens
    output = bound.output_tokens if usage.output_tokens is None else usage.output_tokens
    cached = usage.cached_tokens or 0
    known = usage.cache_write_tokens
    writes = (0, max(tokens - cached, 0)) if known is None else (known,)
    return max(price.cost(tokens, cached, n, output, long_lived=bound.long_lived) for n in writes)


def reported(price: Price, bound: Bound, usage: Usage) -> float:
    """USD for the counts that are known."""
    counts = (usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens)
    tokens, cached, written = (count or 0 for count in counts)
    output = usage.output_tokens or 0
    return price.cost(tokens, cached, written, output, long_lived=bound.long_lived)
