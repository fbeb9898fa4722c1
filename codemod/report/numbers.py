"""How figures are written. None is unknown, and is never shown as zero."""

_UNKNOWN = "unknown"


def whole(number: float | None) -> str:
    return _UNKNOWN if number is None else f"{number:,.0f}"


def percent(share: float | None) -> str:
    return _UNKNOWN if share is None else f"{share:.1%}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return _UNKNOWN
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:,.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
