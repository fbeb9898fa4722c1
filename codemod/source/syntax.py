"""Text to syntax tree, quietly and within limits."""

import ast
import itertools
import warnings

from codemod.source.nodes import children

MAX_DEPTH = 2000  # Python 3.11 itself stops compiling at about 3,000
_CHEAP_EMPTY_LINES = 500  # in front of a text, that cost as much as renumbering one of its lines


def parse(text: str, first_line: int = 1) -> ast.Module:
    """Raises SyntaxError, whatever is wrong."""
    if "\0" in text:
        raise SyntaxError("it has null bytes; if it is UTF-16, save it as UTF-8")
    if first_line > _CHEAP_EMPTY_LINES * (text.count("\n") + 1):
        return ast.increment_lineno(parse(text), first_line - 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = _parse("\n" * (first_line - 1) + text)
    except (RecursionError, MemoryError):  # the second is how the parser's stack overflows
        raise _too_deep(None) from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None
    if len(text) >= MAX_DEPTH:
        _check_depth(module, text, first_line)
    return module


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        from codemod.source.newer import parse_newer

        return parse_newer(text)


def _check_depth(module: ast.Module, text: str, first_line: int) -> None:
    # A level takes a character, so only nodes on enough text need a visit.
    ends = [0, *itertools.accumulate(map(len, text.encode().splitlines(keepends=True)))]
    pending: list[tuple[ast.AST, int]] = [(module, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, ast.stmt | ast.expr):
            if depth > MAX_DEPTH:
                raise _too_deep(node.lineno)
            last = node.end_lineno or node.lineno
            size = ends[last - first_line + 1] - ends[node.lineno - first_line]
            # In f-strings, Python 3.11 gives no line numbers to rely on.
            if depth + size < MAX_DEPTH or isinstance(node, ast.JoinedStr):
                continue
        for child in children(node):
            pending.append((child, depth + 1))


def _too_deep(line: int | None) -> SyntaxError:
    message = (
        f"it nests too deeply (the limit is {MAX_DEPTH:,} levels, and each `+` is one): "
        "split the expression, or exclude the file"
    )
    return SyntaxError(message, (None, line, None, None))
