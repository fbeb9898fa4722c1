"""What traffic shows about each prompt: how much of it never changes, and where to cut it."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path

from codemod.provider.prompt import Prompt, read_prompt
from codemod.provider.shape import MINIMUM
from codemod.provider.tokens import encode
from codemod.traffic.markers import best_markers, cut_at
from codemod.traffic.read import Traffic
from codemod.traffic.routes import Router

_SAMPLE = 48


@dataclass(frozen=True)
class Learned:
    """One of a route's opening messages."""

    route: str
    message: int  # its index; Responses `instructions` count as the first
    role: str
    requests: int
    prefix: str  # the text that it begins with in every request
    markers: tuple[str, ...]  # at most one message of a route has any
    varies: bool


@dataclass
class _Seen:
    prefix: str
    requests: int = 0
    varies: bool = False


class Learner:
    """Takes the requests of one route. Markers come from an even sample of them."""

    def __init__(self) -> None:
        self._seen: dict[tuple[int, str], _Seen] = {}
        self._sample: list[Prompt] = []
        self._requests = 0
        self._random = random.Random(0)

    def add(self, prompt: Prompt) -> None:
        opening = prompt.opening
        for index, message in enumerate(opening):
            text = message.text
            seen = self._seen.setdefault((index, message.role), _Seen(text))
            seen.requests += 1
            seen.varies = seen.varies or text != seen.prefix
            if not text.startswith(seen.prefix):
                seen.prefix = commonprefix([seen.prefix, text])  # noqa: RUF071
        self._requests += 1
        if len(self._sample) < _SAMPLE:
            self._sample.append(Prompt(prompt.preamble, opening))
        elif (slot := self._random.randrange(self._requests)) < _SAMPLE:
            self._sample[slot] = Prompt(prompt.preamble, opening)

    def learned(self, route: str) -> list[Learned]:
        found: list[Learned] = []
        for (index, role), seen in sorted(self._seen.items()):
            wanted = seen.varies and not any(earlier.markers for earlier in found)
            markers = self._markers(index, role) if wanted else ()
            found.append(
                Learned(route, index, role, seen.requests, seen.prefix, markers, seen.varies)
            )
        return found

    def _markers(self, index: int, role: str) -> tuple[str, ...]:
        prompts = [p for p in self._sample if any(m.role == role for m in p.messages[index:][:1])]
        # A marker is of no use behind a message that is new in every request.
        leads = [p.preamble + "".join(m.text for m in p.messages[:index]) for p in prompts]
        if 2 * len(set(leads)) > len(leads):
            return ()
        texts = [prompt.messages[index].text for prompt in prompts]
        markers = best_markers(texts)
        own = max((text[: cut_at(text, *markers)] for text in texts), key=len)
        # Right behind a long system message the cache stops anyway.
        least = MINIMUM / 8 if role == "user" else 0
        size = len(encode(own)) if markers else 0
        return markers if size >= least and len(encode(leads[0])) + size >= MINIMUM else ()


def learn(paths: Sequence[Path] | Traffic) -> list[Learned]:
    """Pass a `Traffic` to see afterwards, in its `faults`, which rows were left out."""
    router = Router()
    learners: defaultdict[str, Learner] = defaultdict(Learner)
    for row in paths if isinstance(paths, Traffic) else Traffic(paths):
        prompt = read_prompt(row.body)
        learners[router.route(row, prompt)].add(prompt)
    return [found for route, learner in learners.items() for found in learner.learned(route)]
