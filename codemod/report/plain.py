"""Other people's text, made safe to show."""

import re

_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # control codes, but for tab and newline
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # these change the direction of text
    r"\u2028\u2029\ud800-\udfff]"
)


def printable(text: str) -> str:
    """`text` with whatever a terminal would obey spelled out as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
