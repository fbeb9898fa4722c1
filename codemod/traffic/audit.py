"""How each route of production traffic uses the cache, and why."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

from codemod.provider.cache import BoundaryCache, PrefixCache, cache_for
from codemod.provider.prompt import Prompt, read_prompt
from codemod.provider.shape import MINIMUM, Shape, shape_of
from codemod.traffic.excerpt import Fork, first_words, fork_of
from codemod.traffic.faults import Faults
from codemod.traffic.learn import Learner
from codemod.traffic.masking import Public, Shared, is_sampled
from codemod.traffic.order import in_time_order
from codemod.traffic.read import Traffic
from codemod.traffic.routes import Router
from codemod.traffic.row import Row, Usage

HOT = 15  # requests a minute for one prefix and key, at about which Azure spills over


@dataclass
class Hits:
    requests: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int | None = None  # over the requests that report writes
    requests_with_writes_known: int = 0
    hits: int = 0
    eligible: int = 0  # long enough to be cached

    def add(self, usage: Usage) -> None:
        if usage.input_tokens is None or usage.cached_tokens is None:
            return
        self.requests += 1
        self.input_tokens += usage.input_tokens
        self.cached_tokens += usage.cached_tokens
        self.hits += usage.cached_tokens > 0
        self.eligible += usage.input_tokens >= MINIMUM or usage.cached_tokens > 0
        if usage.cache_write_tokens is not None:
            self.cache_write_tokens = (self.cache_write_tokens or 0) + usage.cache_write_tokens
            self.requests_with_writes_known += 1


@dataclass(frozen=True)
class HotPrefix:
    digest: str
    requests: int
    peak_per_minute: int


@dataclass(frozen=True)
class RouteAudit:
    name: str
    begins: str  # the prompt's first words
    requests: int
    models: tuple[str, ...]
    basis: str  # of `hits`: reported, or simulated where no row has usage
    hits: Hits
    cached_on_new_model: float  # the simulated share of input, if GPT-5.6 got these requests
    distinct_systems: int
    distinct_prefixes: int
    distinct_keys: int
    keyed_requests: int
    hot: tuple[HotPrefix, ...]
    fork: Fork | None  # the earliest place where a request differs from the first
    markers: tuple[str, ...]
    marked_role: str | None


@dataclass(frozen=True)
class Audit:
    routes: tuple[RouteAudit, ...]
    faults: Faults


class _Heat:
    """The busiest minute of each prefix and key."""

    def __init__(self) -> None:
        self._minute: deque[tuple[float, tuple[bytes, str]]] = deque()
        self._now: Counter[tuple[bytes, str]] = Counter()
        self.peaks: dict[tuple[bytes, str], int] = {}

    def add(self, key: tuple[bytes, str], time: float) -> None:
        self._minute.append((time, key))
        self._now[key] += 1
        while self._minute[0][0] <= time - 60:
            old = self._minute.popleft()[1]
            self._now[old] -= 1
            if not self._now[old]:
                del self._now[old]
        if self._now[key] > max(HOT, self.peaks.get(key, 0)):
            self.peaks[key] = self._now[key]


class _Route:
    def __init__(self) -> None:
        self.reported, self.simulated = Hits(), Hits()
        self.read_on_new_model = 0
        self.models: Counter[str] = Counter()
        self.systems: set[int] = set()
        self.prefixes: Counter[bytes] = Counter()
        self.keys: Counter[int] = Counter()
        self.heat, self.learner, self.shared = _Heat(), Learner(), Shared()
        self.first: Prompt | None = None
        self.other: Prompt | None = None
        self.common = ""

    def add(self, row: Row, prompt: Prompt, shape: Shape, simulated: Usage) -> None:
        self.reported.add(row.usage or Usage())
        self.simulated.add(simulated)
        self.models[row.body.get("model") or "unknown"] += 1
        self.systems.add(hash(prompt.system))
        self.prefixes[shape.prefix] += 1
        key = str(row.body.get("prompt_cache_key") or "")
        if key:
            self.keys[hash(key)] += 1
        if row.time is not None and shape.tokens >= MINIMUM:
            self.heat.add((shape.prefix, key), row.time)
        self.learner.add(prompt)
        if self._is_example(prompt) or is_sampled(self.simulated.requests):
            system = [message.text for message in prompt.system]
            self.shared.add(shape.digest, system, [m.text for m in prompt.opening if not system])

    def _is_example(self, prompt: Prompt) -> bool:
        """Is it the first request, or the one that parts from it soonest so far?"""
        parts = [f"\0{m.role}\0{block.text}" for m in prompt.messages for block in m.blocks]
        text = "".join([prompt.preamble, *parts, "\0\0"])
        if self.first is None:
            self.first, self.common = prompt, text
        elif text.startswith(self.common):
            return False
        else:
            self.other, self.common = prompt, commonprefix([self.common, text])  # noqa: RUF071
        return True

    def result(self, name: str, show_text: bool) -> RouteAudit:
        marked = next((found for found in self.learner.learned(name) if found.markers), None)
        markers = marked.markers if marked else ()
        public = Public(self.shared.heads | {m.strip() for m in markers}, everything=show_text)
        fork = fork_of(self.first, self.other, public) if self.first and self.other else None
        peaks = sorted(self.heat.peaks.items(), key=lambda item: -item[1])
        return RouteAudit(
            name=name,
            begins=first_words(self.first, public) if self.first else "",
            requests=self.simulated.requests,
            models=tuple(model for model, _ in self.models.most_common()),
            basis="reported" if self.reported.requests else "simulated",
            hits=self.reported if self.reported.requests else self.simulated,
            cached_on_new_model=self.read_on_new_model / self.simulated.input_tokens,
            distinct_systems=len(self.systems - {hash(())}),
            distinct_prefixes=len(self.prefixes),
            distinct_keys=len(self.keys),
            keyed_requests=self.keys.total(),
            hot=tuple(HotPrefix(p.hex()[:8], self.prefixes[p], peak) for (p, _), peak in peaks),
            fork=fork,
            markers=markers,
            marked_role=marked.role if marked else None,
        )


def audit(traffic: Traffic, *, show_text: bool = False) -> Audit:
    routes = in_time_order(traffic, lambda row: row.time, _gather)
    found = [route.result(name, show_text) for name, route in routes.items()]
    return Audit(tuple(sorted(found, key=lambda route: -route.requests)), traffic.faults)


def _gather(rows: Iterator[tuple[float, Row]]) -> dict[str, _Route]:
    router = Router()
    routes: defaultdict[str, _Route] = defaultdict(_Route)
    caches: dict[str, BoundaryCache | PrefixCache] = {}
    new_model = BoundaryCache()
    for now, row in rows:
        prompt = read_prompt(row.body)
        shape = shape_of(row.body, prompt)
        model = row.body.get("model") or ""
        if model not in caches:
            caches[model] = cache_for(model)
        outcome = caches[model].send(shape, now)
        usage = Usage(shape.tokens, outcome.cached, outcome.written)
        route = routes[router.route(row, prompt)]
        route.add(row, prompt, shape, usage)
        route.read_on_new_model += new_model.send(shape, now).cached
    return routes
