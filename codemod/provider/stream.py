"""Follows a prompt's tokens without keeping them, and tokenizes a shared prefix only once.

A text is taken in chunks that end where the tokenizer always starts a new token, so their counts
add up exactly. What one chunk does to a stream depends only on the two, and is remembered.
"""

import hashlib
import re
from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from codemod.provider.tokens import encode

PAGE = 128  # tokens
_CHUNK = 768  # characters
_DIGEST, _WIDTH = 16, array("I").itemsize
_NEW_TOKEN = re.compile(r"(?<=\S)(?= )|(?<=\n)(?=\w)")


class _Step(NamedTuple):
    state: bytes  # the digest of all full pages, then the tokens since
    tokens: int
    pages: tuple[bytes, ...]


class Stream:
    def __init__(self) -> None:
        self.tokens = 0
        self.pages: list[bytes] = []  # a digest of everything up to each 128th token
        self._state = bytes(_DIGEST)

    @property
    def digest(self) -> bytes:
        """Equal for two streams if they hold the same tokens."""
        return _digest(self._state)

    def add_text(self, text: str) -> None:
        follow = _follow_text if len(text) > _CHUNK else _follow_chunk
        self._take(follow(self._state, text))

    def add_tokens(self, tokens: Sequence[int]) -> None:
        self._take(_follow(self._state, tokens))

    def _take(self, step: _Step) -> None:
        self._state = step.state
        self.tokens += step.tokens
        self.pages += step.pages


def chunks(text: str) -> Iterator[str]:
    start = 0
    while found := _NEW_TOKEN.search(text, start + _CHUNK):
        yield text[start : (start := found.start())]
    yield text[start:]


@lru_cache(maxsize=32)
def _follow_text(state: bytes, text: str) -> _Step:
    total = 0
    pages: list[bytes] = []
    for chunk in chunks(text):
        if len(chunk) < 8 * _CHUNK:
            state, tokens, new = _follow_chunk(state, chunk)
        else:  # too big to remember
            state, tokens, new = _follow(state, encode(chunk))
        total += tokens
        pages += new
    return _Step(state, total, tuple(pages))


@lru_cache(maxsize=8192)
def _follow_chunk(state: bytes, chunk: str) -> _Step:
    return _follow(state, encode(chunk))


def _follow(state: bytes, tokens: Sequence[int]) -> _Step:
    digest, data = state[:_DIGEST], state[_DIGEST:] + array("I", tokens).tobytes()
    size = PAGE * _WIDTH
    pages = []
    for end in range(size, len(data) + 1, size):
        digest = _digest(digest + data[end - size : end])
        pages.append(digest)
    return _Step(digest + data[len(pages) * size :], len(tokens), tuple(pages))


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_DIGEST).digest()
