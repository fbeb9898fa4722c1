"""All that a cache sees of a request: its size, and the places where a cache can stop."""

import zlib
from functools import lru_cache
from typing import Any, NamedTuple

from codemod.provider.prompt import Block, Prompt, field
from codemod.provider.stream import Stream

MINIMUM = 1024  # tokens up to a stop; below it nothing is cached
MEDIA_TOKENS = 765  # an estimate for each image, file or sound: a 1024 by 1024 image on GPT-4o
HEADER_TOKENS = 3  # before each message's text; one more closes the message before it
# Stand-ins for the tokens that frame a message, above every token of text.
_START, _TEXT, _END, _MEDIA = range(2**31, 2**31 + 4)


class Stop(NamedTuple):
    tokens: int
    digest: bytes


class Shape(NamedTuple):
    tokens: int
    digest: bytes
    scope: str  # the key and the settings that must match too
    opening: Stop | None  # the end of the opening system messages
    endings: tuple[Stop, ...]  # of those, of user messages and of runs of tool results
    breakpoints: tuple[Stop, ...]
    pages: tuple[bytes, ...]
    explicit: bool
    long_lived: bool  # a ttl of 12 hours
    retained: bool  # for 24 hours, on earlier models
    exact: bool  # no part of the count is an estimate

    @property
    def prefix(self) -> bytes:
        """The shortest prefix that GPT-5.6 could cache, or else the shortest of all."""
        stops = sorted(self.endings + self.breakpoints) or [Stop(0, b"")]
        return next((stop for stop in stops if stop.tokens >= MINIMUM), stops[0]).digest


def shape_of(body: dict[str, Any], prompt: Prompt) -> Shape:
    stream = Stream()
    if prompt.preamble:
        stream.add_text(prompt.preamble)
    roles = [message.role for message in prompt.messages] + [""]
    system = len(prompt.system)
    endings, breakpoints = [], []
    for index, message in enumerate(prompt.messages):
        header = (_END, _START, _role(message.role), _TEXT)
        stream.add_tokens(header if index else header[1:])
        for block in message.blocks:
            _add_block(stream, block)
            if block.breakpoint and message.role != "assistant":
                breakpoints.append(Stop(stream.tokens, stream.digest))
        ends_run = message.role == "tool" != roles[index + 1]
        if message.role == "user" or ends_run or index + 1 == system:
            endings.append(Stop(stream.tokens, stream.digest))
    stream.add_tokens((_END, _START, _role("assistant")))
    kinds = {block.kind for message in prompt.messages for block in message.blocks}
    return Shape(
        tokens=stream.tokens,
        digest=stream.digest,
        scope=_scope(body),
        opening=endings[0] if system else None,
        endings=tuple(endings),
        breakpoints=tuple(breakpoints),
        pages=tuple(stream.pages),
        explicit=field(body, "prompt_cache_options", "mode") == "explicit",
        long_lived=field(body, "prompt_cache_options", "ttl") == "12h",
        retained=body.get("prompt_cache_retention") == "24h",
        exact=not prompt.preamble and kinds <= {"text"},
    )


def _add_block(stream: Stream, block: Block) -> None:
    if block.kind == "media":
        identity = bytes.fromhex(block.text)
        stream.add_tokens((*identity, *[_MEDIA] * (MEDIA_TOKENS - len(identity))))
    else:
        stream.add_text(block.text)


@lru_cache(maxsize=64)
def _role(role: str) -> int:
    return zlib.crc32(ascii(role).encode()) | 2**31


def _scope(body: dict[str, Any]) -> str:
    effort = body.get("reasoning_effort") or field(body, "reasoning", "effort") or "medium"
    verbosity = body.get("verbosity") or field(body, "text", "verbosity") or "medium"
    tier = body.get("service_tier")
    tier = "default" if tier in (None, "auto") else tier
    return repr((body.get("prompt_cache_key") or "", effort, verbosity, tier))
