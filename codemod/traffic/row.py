"""One request that a program sent, whichever log it was read from."""

import re
from dataclasses import dataclass
from typing import Any

from codemod.runtime.prompt_layout import Cut

_COUNT = re.compile(r"([0-9]{1,15})(?:\.0+)?")


@dataclass(frozen=True)
class Usage:
    """Tokens as the provider reported them. None is unknown, which is not zero."""

    input_tokens: int | None = None  # reads and writes included
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None


@dataclass(frozen=True)
class Row:
    body: dict[str, Any]
    source: str  # file:line
    time: float | None = None  # seconds since the epoch
    route: str | None = None
    usage: Usage | None = None
    expected: Any = None
    cut: Cut | None = None
    observed: bool = False  # migrated code was seen to make `cut`, or to make none


def read_usage(usage: object) -> Usage | None:
    """From the `usage` of a Chat or Responses reply, as JSON. None if it holds no count."""
    if not isinstance(usage, dict):
        return None
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    found = Usage(
        _count(usage, "prompt_tokens", "input_tokens"),
        _count(details, "cached_tokens"),
        _count(details, "cache_write_tokens"),
        _count(usage, "completion_tokens", "output_tokens"),
    )
    return None if found == Usage() else found


def read_count(value: object) -> int | None:
    """A data frame or a warehouse may have made 1700 into 1700.0 or "1700"."""
    found = _COUNT.fullmatch(str(value)) if isinstance(value, int | float | str) else None
    return int(found[1]) if found else None


def _count(fields: object, *names: str) -> int | None:
    counts = [read_count(fields.get(name)) for name in names] if isinstance(fields, dict) else []
    return next((count for count in counts if count is not None), None)
