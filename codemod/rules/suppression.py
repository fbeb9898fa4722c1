"""`# codemod: ignore` and `# codemod: ignore[PC105]` in source."""

import ast
import re
from collections.abc import Iterator

from codemod.analysis.modules import Def
from codemod.analysis.sites import Place
from codemod.rules.rule import Finding
from codemod.rules.selection import prefixes
from codemod.source.file import SourceFile
from codemod.source.tree import Tree

_HINT = re.compile(r"#\s*codemod:\s*ignore\b(?:\s*\[([^\]]*)\]|(?!\s*\[))", re.IGNORECASE)


def is_suppressed(finding: Finding, tree: Tree) -> bool:
    """By a hint where it is reported, where its text is written, or at all of its sends."""

    def covered(place: Place) -> bool:
        data = tree.read(place.path) if place.path.endswith(".py") else None
        file = tree.parse(place.path) if data and b"codemod" in data.lower() else None
        hints = _hints(file, place.line) if file else ()
        return any(finding.rule.code.startswith(prefix) for prefix in hints)

    problem = finding.problem
    site = problem.site
    sends = site.sends if site else [problem.send] if problem.send else []
    places = (problem.place, *(site.origins if site else ()))
    return any(map(covered, places)) or (bool(sends) and all(covered(s.place) for s in sends))


def _hints(file: SourceFile, line: int) -> Iterator[str]:
    """The prefixes that are ignored at `line`."""
    covering = set(_covering(file.tree, line))
    for number, text in file.comments:
        if number in covering and (hint := _HINT.search(text)):
            yield from [""] if hint[1] is None else prefixes([hint[1]])


def _covering(around: ast.AST, line: int) -> Iterator[int]:
    """The lines of the statement at `line`, and the first of each `def` and `class` around it."""
    for node in ast.iter_child_nodes(around):
        if isinstance(node, ast.match_case):
            yield from _covering(node, line)
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            body = getattr(node, "body", None) or [c.pattern for c in getattr(node, "cases", ())]
            end = node.end_lineno or node.lineno
            head = range(node.lineno, max(body[0].lineno - 1, node.lineno) + 1 if body else end + 1)
            if line in head:
                yield from head
            elif node.lineno <= line <= end:
                yield from [node.lineno] if isinstance(node, Def | ast.ClassDef) else []
                yield from _covering(node, line)
