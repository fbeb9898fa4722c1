"""Puts a call's value on lines of its own, as formatters do, and draws it back in."""

import ast
import re
from collections.abc import Iterator, Sequence

from codemod.rewrite.literals import is_string, literals
from codemod.rewrite.long_lines import width
from codemod.rewrite.outline import Outline
from codemod.rewrite.splice import Span, Splice, replace, surround

_MAX_INDENTED = 8  # lines; past that, a tidy call is not worth the larger diff
_LINE_START = re.compile(r"(?:\r\n|\r|\n)(?=[ \t]*\S)")


def should_spread(outline: Outline, value: ast.expr, has_arguments: bool) -> bool:
    """Is it a value of several lines that a formatter would not leave on its call's line?"""
    span = outline.span(value)
    if value.lineno == value.end_lineno or len(_line_starts(outline, span)) > _MAX_INDENTED:
        return False
    if outline.breaks_at_top(span):
        return has_arguments and outline.starts_line(span[0])
    return has_arguments or not is_string(value)


def spread(
    outline: Outline, value: ast.expr, function: str, arguments: Sequence[str], depth: int
) -> Iterator[list[Splice]]:
    """The call with all of its arguments on one line, if they can be; then one to a line."""
    span = outline.span(value)
    outer = outline.newline(span[0]) + outline.indent(span[0])
    inner = outer + outline.unit
    indents = [replace(at, at, outline.unit) for at in _line_starts(outline, span)]
    endings = ["".join(f",{inner}{argument}" for argument in arguments) + "," * bool(arguments)]
    if arguments and value.lineno == value.end_lineno:
        endings.insert(0, "".join(f", {argument}" for argument in arguments))
    for ending in endings:
        yield indents + surround(span, f"{function}({inner}", f"{ending}{outer})", depth)


def draw_in(outline: Outline, call: ast.Call, limit: int) -> list[Splice]:
    """Leaves just the value of a call that `spread` could have written."""
    text, value = outline.text, call.args[0]
    (start, end), span = outline.span(call), outline.span(value)
    if not (outline.starts_line(span[0]) and outline.starts_line(end - 1)):
        return []
    if outline.parentheses(value) or outline.has_comment((start, span[0])):
        return []
    if outline.has_comment((span[1], end)):
        return []
    if value.lineno == value.end_lineno:
        before, after = (
            text[outline.line_start(start) : start],
            text[end : outline.line_end(end)[0]],
        )
        if width(before + text[slice(*span)] + after) > limit:
            return []
    elif outline.breaks_at_top(span):
        has_arguments = len(call.args) > 1 or call.keywords
        loose = outline.needs_brackets(span, outline.statement(call), (start, end))
        if loose or not (has_arguments and outline.starts_line(start)):
            return []
    indented = (at for at in _line_starts(outline, span) if text.startswith(outline.unit, at))
    outdents = [replace(at, at + len(outline.unit)) for at in indented]
    return [replace(start, span[0]), *outdents, replace(span[1], end)]


def _line_starts(outline: Outline, span: Span) -> list[int]:
    """Those that lie in no string, where indenting changes nothing."""
    strings = literals(outline.text, *span)
    gaps = zip(
        [span[0], *(s.end for s in strings)],
        [*(s.start + 1 for s in strings), span[1]],
        strict=True,
    )
    return [found.end() for gap in gaps for found in _LINE_START.finditer(outline.text, *gap)]
