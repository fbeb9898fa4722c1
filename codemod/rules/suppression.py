"""`# codemod: ignore` and `# codemod: ignore[PC105]` in source."""

import ast
import re
from collections.abc import Iterator

from codemod.analysis.sites import Place, Send
from codemod.analysis.syntax import Def
from codemod.rules.rule import Finding
from codemod.rules.selection import prefixes
from codemod.source.tree import Tree

_HINT = re.compile(r"#\s*codemod:\s*ignore\b(?:\s*\[(?P<codes>[^\]]*)\]|(?!\s*\[))", re.IGNORECASE)


def is_suppressed(finding: Finding, tree: Tree) -> bool:
    """By a hint where it is reported, where its text is written, or at all of its sends."""
    problem, code = finding.problem, finding.rule.code
    places = [problem.place]
    sends: list[Send] = []
    if problem.site:
        places += [problem.site.place, *problem.site.origins]
        sends += problem.site.sends
    if problem.send:
        sends.append(problem.send)
    if any(_is_ignored(code, place, tree) for place in places):
        return True
    return bool(sends) and all(_is_ignored(code, send.place, tree) for send in sends)


def _is_ignored(code: str, place: Place, tree: Tree) -> bool:
    if not place.path.endswith(".py") or b"codemod" not in (tree.read(place.path) or b"").lower():
        return False
    file = tree.parse(place.path)
    if file is None:
        return False
    covering = set(_lines_that_cover(place.line, file.tree))
    for line, comment in file.comments:
        hint = _HINT.search(comment)
        if hint and line in covering:
            codes = hint["codes"]
            if codes is None or code.startswith(tuple(prefixes([codes]))):
                return True
    return False


def _lines_that_cover(line: int, around: ast.AST) -> Iterator[int]:
    """The lines of the statement at `line`, and the first of each `def` and `class` around it."""
    for node in ast.iter_child_nodes(around):
        if isinstance(node, ast.match_case):
            yield from _lines_that_cover(line, node)
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            if line in _head(node):
                yield from _head(node)
            elif node.lineno <= line <= (node.end_lineno or node.lineno):
                if isinstance(node, Def | ast.ClassDef):
                    yield node.lineno
                yield from _lines_that_cover(line, node)


def _head(node: ast.stmt | ast.ExceptHandler) -> range:
    """All the lines of a simple statement; of an `if` or a `def`, those before its body."""
    if isinstance(node, ast.Match):
        last = node.cases[0].pattern.lineno - 1
    elif body := getattr(node, "body", None):
        last = body[0].lineno - 1
    else:
        last = node.end_lineno or node.lineno
    return range(node.lineno, max(last, node.lineno) + 1)
