"""Takes all of our calls out of a file."""

import ast
from collections.abc import Collection

from codemod.rewrite import long_lines
from codemod.rewrite.fingerprint import helper_call
from codemod.rewrite.outline import Outline
from codemod.rewrite.splice import Splice, apply, replace
from codemod.rewrite.unwrap import KEEP_ALL, KEEP_LINES, unwrap
from codemod.source.file import SourceFile

_KEEPS_LINES = (KEEP_ALL + ")", KEEP_LINES + ")")


def without_calls(source: SourceFile, helpers: Collection[str], line_length: int) -> SourceFile:
    outline = Outline(source)
    if splices := _join_lines(outline, helpers, line_length):
        outline = Outline(edited(source, splices))
    return _unwrap_all(outline, helpers, line_length)


def edited(source: SourceFile, splices: list[Splice]) -> SourceFile:
    return SourceFile(source.path, source.encode(apply(source.text, splices)))


def _unwrap_all(outline: Outline, helpers: Collection[str], limit: int) -> SourceFile:
    while calls := _next_calls(outline, helpers):
        splices = [splice for call in calls for splice in unwrap(outline, call, helpers, limit)]
        outline = Outline(edited(outline.source, splices))
    return outline.source


def _calls(outline: Outline, helpers: Collection[str]) -> dict[ast.stmt, list[ast.Call]]:
    """Each statement's calls, outermost first."""
    calls: dict[ast.stmt, list[ast.Call]] = {}
    for node in ast.walk(outline.source.tree):
        if call := helper_call(node, helpers):
            calls.setdefault(outline.statement(call), []).append(call)
    return calls


def _next_calls(outline: Outline, helpers: Collection[str]) -> list[ast.Call]:
    """One for each statement, as taking a call out changes what its neighbours need."""
    return [calls[0] for calls in _calls(outline, helpers).values()]


def _join_lines(outline: Outline, helpers: Collection[str], limit: int) -> list[Splice]:
    """Joins each statement that was broken only because of our calls."""
    splices = []
    for statement, calls in _calls(outline, helpers).items():
        start, end = outline.span(statement)
        indent = outline.indent(start)
        if any(outline.text.endswith(_KEEPS_LINES, *outline.span(call)) for call in calls):
            continue
        if line := long_lines.joined(outline.text[start:end], indent, limit):
            bare = _unwrap_all(Outline(SourceFile("", line.encode())), helpers, limit).text
            whole_line = outline.starts_line(start) and outline.line_end(end)[0] == end
            if whole_line and long_lines.width(indent + bare) <= limit:
                splices.append(replace(start, end, line))
    return splices
