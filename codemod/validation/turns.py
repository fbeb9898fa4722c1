"""Tells first turns from later ones, also where the history is pasted into a prompt."""

import re
from functools import lru_cache
from typing import Any

from codemod.provider.prompt import Prompt

ONE_TURN = 2
_CHUNK = 4096  # characters; static text is searched once
_ANSWERS = ("assistant", "agent", "bot", "ai", "model", "a", "answer")
_QUESTIONS = ("user", "customer", "human", "q")
_SPEAKER = re.compile(
    rf"\n[-*\[<# \t]{{0,6}}(?i:({'|'.join(_ANSWERS)})|{'|'.join(_QUESTIONS)})[*\]]{{0,2}}[:>]"
)
_DUMPED = re.compile(r"""assistant['"]""")  # a list of messages, as JSON or as Python prints it


def depth(body: dict[str, Any], prompt: Prompt) -> int:
    """Grows with the history. Examples in a prompt count too, so compare within a route."""
    total = ONE_TURN * sum(message.role == "assistant" for message in prompt.messages)
    total += ONE_TURN * bool(body.get("previous_response_id"))
    for message in prompt.opening:
        text, start = message.text, 0
        while (end := text.find("\n", start + _CHUNK)) > 0:
            count = _spoken_known if end - start < 2 * _CHUNK else _spoken
            total += count(text[start : (start := end)])
        total += _spoken(text[start:])
    return total


def _spoken(text: str) -> int:
    lines = sum(ONE_TURN if answer else 1 for answer in _SPEAKER.findall(text))
    return lines + ONE_TURN * len(_DUMPED.findall(text))


_spoken_known = lru_cache(maxsize=512)(_spoken)
