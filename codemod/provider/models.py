"""What a model's name says about its cache."""

import re
from functools import lru_cache

DEFAULT_MODEL = "gpt-5.6-terra"
_GPT = re.compile(r"(?<![a-z0-9])(?:chat)?gpt-?(?:(3)5|(\d|[12]\d)(?:[.-](\d)(?!\d))?(?!\d))")
_O_SERIES = re.compile(r"(?<![a-z0-9])o[134](?![a-z0-9])")
_UNCACHED = re.compile(r"gpt-?(3|4(?![o.]|-[15](?!\d)))")


@lru_cache(maxsize=256)
def family(model: str) -> tuple[int, int] | None:
    """(5, 6) for gpt-5.6-terra. None for a deployment whose name does not tell."""
    if found := _GPT.search(model.lower()):
        return int(found[1] or found[2]), int(found[3] or 0)
    return (4, 0) if _O_SERIES.search(model.lower()) else None


def stops_at_boundaries(model: str) -> bool:
    """Is it known to cache as GPT-5.6 does?"""
    return (family(model) or (0, 0)) >= (5, 6)


def has_no_cache(model: str) -> bool:
    return _UNCACHED.search(model.lower()) is not None


def reads_use_capacity(model: str) -> bool:
    """Do cached tokens count against Azure's provisioned throughput?"""
    return (family(model) or (0, 0)) >= (6, 0)
