"""Groups requests that come from the same prompt, where the log does not say which do."""

from collections import Counter

from codemod.provider.prompt import Prompt
from codemod.traffic.row import Row

MAX_ROUTES = 100
_OVERFLOW, _SHORT = "other routes", "short user prompts"
_END = 2000  # characters that are compared, at each end of a prompt
_LIKENESS = 0.3  # the share of its phrases that a prompt must have in common with a route


class Router:
    def __init__(self) -> None:
        self._names: set[str] = set()
        self._by_head: dict[int, str] = {}
        self._phrases: dict[str, set[int]] = {}

    def route(self, row: Row, prompt: Prompt) -> str:
        name = row.route or self._guess(prompt)
        if len(self._names) < MAX_ROUTES:
            self._names.add(name)
        return name if name in self._names else _OVERFLOW

    def made_up(self, name: str) -> bool:
        return name in self._phrases

    def _guess(self, prompt: Prompt) -> str:
        text = "".join(message.text for message in prompt.system or prompt.opening)
        if not prompt.system and len(text) < _END:
            return _SHORT
        head = hash(text[:_END])
        if head not in self._by_head:
            if len(self._by_head) > 10_000:
                self._by_head.clear()
            self._by_head[head] = self._nearest(_phrases(text))
        return self._by_head[head]

    def _nearest(self, phrases: set[int]) -> str:
        shared = Counter({name: len(phrases & known) for name, known in self._phrases.items()})
        for name, count in shared.most_common(1):
            if count >= _LIKENESS * max(len(phrases), len(self._phrases[name])):
                return name
        if len(self._phrases) == MAX_ROUTES:
            return _OVERFLOW
        name = f"prompt {len(self._phrases) + 1}"
        self._phrases[name] = phrases
        return name


def _phrases(text: str) -> set[int]:
    ends = f"{text[:_END]} {text[_END:][-_END:]}"
    words = ends.split()
    if len(ends) > 20 * len(words):  # a script without spaces
        words = list(ends)
    return set(map(hash, zip(words, words[1:], words[2:], words[3:], strict=False))) or {hash(ends)}
