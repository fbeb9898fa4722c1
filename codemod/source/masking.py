"""Hides the syntax of Python 3.12 to 3.14 behind older syntax of the same extent."""

import keyword
import re
from dataclasses import dataclass, field

from codemod.source.literals import OPENING, Literal, outer_tokens, read_literal

_GAP = rb"(?:[ \t\f]|\\\n)"
_NAME = rb"[\w\x80-\xff]+"
_NOTABLE = re.compile(
    rb"#[^\n]*|(?P<string>%(string)s)|(?<![\w.\x80-\xff])(?:"
    rb"(?P<generic>def|class)%(gap)s+%(name)s%(gap)s*(?=\[)"
    rb"|type%(gap)s+(?P<alias>%(name)s)%(gap)s*(?=[=\[])"
    rb"|(?P<handler>except)(?!%(name)s)%(gap)s*\*?%(gap)s*)"
    % {b"string": OPENING, b"gap": _GAP, b"name": _NAME}
)


@dataclass(frozen=True)
class Masked:
    """Offsets are those of the original."""

    pieces: list[bytes] = field(default_factory=list)
    literals: list[Literal] = field(default_factory=list)
    aliases: dict[int, tuple[int, int]] = field(default_factory=dict)  # `type` -> its name
    exceptions: dict[int, int] = field(default_factory=dict)  # the A, B of `except A, B:`


def mask(source: bytes) -> Masked:
    masked, at, copied = Masked(), 0, 0

    def hide(start: int, end: int, opening: bytes = b"", closing: bytes = b"") -> int:
        nonlocal copied
        blank = _blank(source[start:end], opening, closing)
        masked.pieces.extend((source[copied:start], blank))
        copied = end
        return end

    while found := _NOTABLE.search(source, at):
        start, at = found.span()
        if found["string"]:
            literal = read_literal(source, found)
            masked.literals.append(literal)
            at, quote = literal.end, found[0][-1:]
            if literal.parts is not None:
                hide(start, at, b"r" + quote, quote)
        elif found["generic"]:
            at = hide(at, _after_brackets(source, at))
        elif found["alias"] and not keyword.iskeyword(found["alias"].decode()):
            masked.aliases[start] = found.span("alias")
            hide(start, start + len(b"type"), b"t.")  # an assignment to an attribute
            if source.startswith(b"[", at):
                at = hide(at, _after_brackets(source, at))
        elif found["handler"] and (end := _end_of_bare_tuple(source, at)):
            masked.exceptions[at] = end
            at = hide(at, end, b"(", b")")
    masked.pieces.append(source[copied:])
    return masked


def _blank(code: bytes, opening: bytes, closing: bytes) -> bytes:
    """Something that starts and ends on the same lines and columns as `code`."""
    *above, last = code.split(b"\n")
    width = len(last) if above else len(last) - len(opening)
    return opening + b"\\\n" * len(above) + closing.rjust(width)


def _after_brackets(source: bytes, at: int) -> int:
    return next(token.end() for token in outer_tokens(source, at + 1) if token[0] == b"]")


def _end_of_bare_tuple(source: bytes, at: int) -> int | None:
    comma = None
    for token in outer_tokens(source, at):
        if token[0] == b":":
            break
        if token[0] == b",":
            comma = token
    return comma and at + len(source[at : token.start()].rstrip(b" \t\f\\\n"))
