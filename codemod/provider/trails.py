"""Works through long texts in chunks, and skips those that the last similar text had too.

Requests share tens of kilobytes. Comparing them is many times cheaper than hashing them.
"""

import re
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

CHUNK = 2048  # characters, at least
_HEAD, _TRAILS = 256, 32
_Result = TypeVar("_Result", bound=Hashable)


class Trails(Generic[_Result]):
    def __init__(self, end: re.Pattern[str], step: Callable[[_Result, str], _Result]) -> None:
        """`end` finds where a chunk may end, by the one character on either side."""
        self._end, self._step = end, step
        # Each chunk with the character that follows it, and its result.
        self._trails: dict[tuple[_Result, str], tuple[list[str], list[_Result]]] = {}

    def follow(self, first: _Result, text: str) -> list[_Result]:
        """What `step` makes of each chunk and of the result before it."""
        if len(text) <= CHUNK:
            return [self._step(first, text)]
        key = first, text[:_HEAD]
        chunks, results = self._trails[key] = self._trails.pop(key, ([], []))
        if len(self._trails) > _TRAILS:
            del self._trails[next(iter(self._trails))]
        start = 0
        for index, chunk in enumerate(chunks):
            if not text.startswith(chunk, start):
                del chunks[index:], results[index:]
                break
            start += len(chunk) - 1
        last = results[-1] if results else first
        while found := self._end.search(text, start + CHUNK):
            results.append(last := self._step(last, text[start : found.start()]))
            chunks.append(text[start : found.start() + 1])
            start = found.start()
        return [*results, self._step(last, text[start:])]
