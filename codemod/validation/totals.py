"""Sums of tokens and cost. A sum with an unknown part is unknown."""

from dataclasses import dataclass
from typing import Literal, TypeVar

from codemod.provider.models import reads_use_capacity
from codemod.provider.prices import Price
from codemod.traffic.row import Usage

# Today's model; the new one, unmigrated and migrated; and migrated with --breakpoints as well.
Arm = Literal["today", "before", "after", "breakpoints"]
_Number = TypeVar("_Number", int, float)


@dataclass(frozen=True, slots=True)
class Totals:
    requests: int = 0
    input_tokens: int | None = 0
    cached_tokens: int | None = 0
    cache_write_tokens: int | None = 0
    capacity_tokens: int | None = 0  # those that count against provisioned throughput
    # The two differ where the provider did not say how much it wrote.
    least_cost: float | None = 0.0
    most_cost: float | None = 0.0
    disputed_tokens: int = 0  # cached only if the end of the opening block is written

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            self.requests + other.requests,
            _add(self.input_tokens, other.input_tokens),
            _add(self.cached_tokens, other.cached_tokens),
            _add(self.cache_write_tokens, other.cache_write_tokens),
            _add(self.capacity_tokens, other.capacity_tokens),
            _add(self.least_cost, other.least_cost),
            _add(self.most_cost, other.most_cost),
            self.disputed_tokens + other.disputed_tokens,
        )

    @property
    def plain_tokens(self) -> int | None:
        used = _add(self.cached_tokens, self.cache_write_tokens)
        return None if used is None or self.input_tokens is None else self.input_tokens - used

    @property
    def cached_share(self) -> float | None:
        return self.share(self.cached_tokens)

    @property
    def is_bound(self) -> bool:
        """Is only an upper bound of the cost known?"""
        return self.least_cost != self.most_cost

    @property
    def cost_per_1000(self) -> float | None:
        """At most."""
        if not self.requests or self.most_cost is None:
            return None
        return 1000 * self.most_cost / self.requests

    def share(self, tokens: int | None) -> float | None:
        return tokens / self.input_tokens if self.input_tokens and tokens is not None else None


def totals_of(
    usage: Usage, model: str, price: Price | None, *, long_lived: bool = False, disputed: int = 0
) -> Totals:
    """Of one request."""
    total, cached, written = usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens
    capacity = least = most = None
    if total is not None and cached is not None:
        capacity = total if reads_use_capacity(model) else total - cached
        if price:
            least = most = price.cost(total, cached, written or 0, long_lived=long_lived)
            if written is None:
                other = price.cost(total, cached, max(total - cached, 0), long_lived=long_lived)
                least, most = sorted((least, other))
    return Totals(1, total, cached, written, capacity, least, most, disputed)


def saving(before: Totals, after: Totals) -> float | None:
    """The share of the cost that `after` saves; at least, where a cost is only a bound."""
    if not before.least_cost or after.most_cost is None:
        return None
    return 1 - after.most_cost / before.least_cost


def _add(one: _Number | None, other: _Number | None) -> _Number | None:
    return None if one is None or other is None else one + other
