"""Models of the provider's two caches. Requests must come in the order of their times."""

from collections.abc import Iterable
from typing import NamedTuple

from codemod.provider.models import family, has_no_cache, stops_at_boundaries
from codemod.provider.shape import MINIMUM, Shape, Stop
from codemod.provider.stream import PAGE

_MINUTE, _HOUR = 60, 3600


class Outcome(NamedTuple):
    cached: int = 0
    written: int = 0
    disputed: int = 0  # of the cached, those that rest on the end of the opening being written


class _Entries:
    """Digests that expire when they have been idle for their lifetime."""

    def __init__(self) -> None:
        self._entries: dict[str, dict[bytes, tuple[float, float]]] = {}  # expiry and lifetime
        self._longest_life = 0.0
        self._writes, self._next_sweep = 0, 1024

    def longest(self, scope: str, stops: Iterable[Stop], now: float) -> int:
        """The tokens up to the furthest stop that is alive. Reading it starts its life again."""
        entries = self._entries.get(scope, {})
        for tokens, digest in stops:
            expiry, lifetime = entries.get(digest, (now - 1, 0))
            if now <= expiry:
                entries[digest] = (now + lifetime, lifetime)
                return tokens
        return 0

    def write(self, scope: str, digests: Iterable[bytes], now: float, lifetime: float) -> None:
        entries = self._entries.setdefault(scope, {})
        fresh = (now + lifetime, lifetime)
        self._longest_life = max(self._longest_life, lifetime)
        if lifetime < self._longest_life:  # a write never shortens an entry's life
            digests = [digest for digest in digests if entries.get(digest, fresh) <= fresh]
        entries.update(dict.fromkeys(digests, fresh))
        self._writes += 1
        if self._writes >= self._next_sweep:
            self._sweep(now)

    def _sweep(self, now: float) -> None:
        alive = {
            scope: {digest: entry for digest, entry in entries.items() if entry[0] >= now}
            for scope, entries in self._entries.items()
        }
        self._entries = {scope: entries for scope, entries in alive.items() if entries}
        self._next_sweep += 1024 + sum(map(len, alive.values()))


class BoundaryCache:
    """GPT-5.6 and later: it stops only where a message ends, or at a breakpoint."""

    def __init__(self) -> None:
        self._written = _Entries()
        # The provider's guide says that these are looked up but not written. Traces show hits.
        self._openings = _Entries()

    def send(self, shape: Shape, now: float) -> Outcome:
        marks = shape.breakpoints
        reads, writes, opening = [*marks[:2], *marks[-50:]], [*marks[-4:]], []
        if not shape.explicit:
            opening = _long_enough([shape.opening] if shape.opening else [])
            reads += [*shape.endings[-21:], *opening]
            writes = [*marks[-3:], *shape.endings[-1:]]
        reads, writes = _long_enough(reads), _long_enough(writes)
        certain = self._written.longest(shape.scope, reads, now)
        cached = max(certain, self._openings.longest(shape.scope, reads, now))
        lifetime = 12 * _HOUR if shape.long_lived else 30 * _MINUTE
        self._written.write(shape.scope, [stop.digest for stop in writes], now, lifetime)
        self._openings.write(shape.scope, [stop.digest for stop in opening], now, lifetime)
        furthest = writes[0].tokens if writes else 0
        return Outcome(cached, max(furthest - cached, 0), cached - certain)


def _long_enough(stops: Iterable[Stop]) -> list[Stop]:
    return sorted([stop for stop in stops if stop.tokens >= MINIMUM], reverse=True)


class PrefixCache:
    """Earlier models: the longest common prefix, in steps, wherever messages end."""

    def __init__(self, model: str) -> None:
        self._entries = _Entries()
        self._off = has_no_cache(model)
        # GPT-5.5 has coarser steps, and no retention but 24 hours.
        self._always_retains = family(model) == (5, 5)
        self._step = 2048 if self._always_retains else PAGE

    def send(self, shape: Shape, now: float) -> Outcome:
        if self._off:
            return Outcome()
        first = max(MINIMUM, self._step)
        digests = shape.pages[first // PAGE - 1 :: self._step // PAGE]
        stops = (Stop(first + n * self._step, digests[n]) for n in reversed(range(len(digests))))
        cached = self._entries.longest(shape.scope, stops, now)
        lifetime = 24 * _HOUR if shape.retained or self._always_retains else 5 * _MINUTE
        self._entries.write(shape.scope, digests, now, lifetime)
        return Outcome(cached)


def cache_for(model: str) -> BoundaryCache | PrefixCache:
    """A name that tells nothing is taken for an earlier model."""
    return BoundaryCache() if stops_at_boundaries(model) else PrefixCache(model)
