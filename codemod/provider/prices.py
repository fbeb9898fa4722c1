"""What tokens cost: today's list prices from genai-prices, or the user's own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

from codemod.errors import UserError

_LONG_WRITE = 2.5  # times the input rate, for an entry that lives 12 hours


@dataclass(frozen=True)
class Rates:
    """USD per million tokens."""

    input: float
    read: float
    write: float
    output: float


@dataclass(frozen=True)
class Price:
    rates: Rates
    source: str
    tiers: tuple[tuple[int, Rates], ...] = ()  # above so many input tokens, in rising order
    model: str | None = None  # the listed model that these are the prices of

    def cost(
        self,
        input_tokens: int,
        cached: int = 0,
        written: int = 0,
        output: int = 0,
        *,
        long_lived: bool = False,
    ) -> float:
        """USD for one request. `input_tokens` includes reads and writes, as usage does."""
        rates = next((r for start, r in reversed(self.tiers) if input_tokens > start), self.rates)
        write = rates.input * _LONG_WRITE if long_lived else rates.write
        plain = max(input_tokens - cached - written, 0)
        total = plain * rates.input + cached * rates.read + written * write
        return (total + output * rates.output) / 1e6


def price_of(model: str, overrides: Sequence[str] = ()) -> Price | None:
    """None if the model is not listed and no override is for it.

    An override is `NAME=LISTED-MODEL`, or `NAME=INPUT,READ,WRITE,OUTPUT` in USD per million.
    """
    found = None
    for override in overrides:
        name, price = _parse(override)
        if name.lower() == model.strip().lower():
            found = price
    return found or _listed(model)


def _parse(override: str) -> tuple[str, Price]:
    name, _, value = (part.strip() for part in override.rpartition("="))
    try:
        numbers = [float(part) for part in value.split(",")]
    except ValueError:
        numbers = []
    if name and not numbers and (listed := _listed(value)):
        return name, replace(listed, source=f"{listed.source}, as {value}")
    if not (name and len(numbers) == 4 and all(0 <= n < math.inf for n in numbers)):
        raise UserError(
            f"--price {override!r}: write NAME=MODEL with a model that genai-prices lists, "
            "or NAME=INPUT,READ,WRITE,OUTPUT in USD per million tokens"
        )
    return name, Price(Rates(*numbers), "--price")


@cache
def _listed(model: str) -> Price | None:
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    name = model.strip().lower().rpartition("/")[2]
    try:
        _, info = get_snapshot().find_provider_model(name, None, "openai", None)
    except LookupError:
        return None
    listed = info.get_prices(datetime.now(UTC))
    if listed.input_mtok is None:
        return None
    # A model without a rate for reads or writes bills them as plain input.
    columns = [
        listed.input_mtok if rate is None else rate
        for rate in (listed.input_mtok, listed.cache_read_mtok, listed.cache_write_mtok)
    ] + [listed.output_mtok or 0]
    starts = sorted({tier.start for rate in columns for tier in getattr(rate, "tiers", ())})
    base, *tiers = [Rates(*(_rate(c, start) for c in columns)) for start in (-1, *starts)]
    source = f"genai-prices {genai_prices.__version__}"
    return Price(base, source, tuple(zip(starts, tiers, strict=True)), info.id)


def _rate(listed: Any, start: int) -> float:
    passed = [tier.price for tier in getattr(listed, "tiers", ()) if tier.start <= start]
    return float(passed[-1] if passed else getattr(listed, "base", listed))
