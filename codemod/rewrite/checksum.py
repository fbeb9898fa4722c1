"""A checksum of a module that line ends, formatters and import sorters do not change."""

import ast
import hashlib
import io
import tokenize
from collections.abc import Iterator

from codemod.source.file import SourceFile


def checksum(source: SourceFile, header: str) -> str:
    """Covers the code and the comments, but for the comment that starts with `header`."""
    lines = io.StringIO(source.text, newline=None).readline
    comments = [t.string for t in tokenize.generate_tokens(lines) if t.type == tokenize.COMMENT]
    words = [
        word for comment in comments if not comment.startswith(header) for word in comment.split()
    ]
    imports: list[str] = []
    code: list[str] = []
    for node in source.tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports += [f"{getattr(node, 'module', '')} {a.name} {a.asname}" for a in node.names]
        else:
            code += _words(node)
    return hashlib.sha256(repr([words, sorted(imports), code]).encode()).hexdigest()[:16]


def _words(value: object) -> Iterator[str]:
    """Unlike `ast.dump`, the same on every Python: fields that a version adds are empty."""
    match value:
        case ast.Expr(value=ast.Constant(value=str(docstring))):
            yield from docstring.split()
        case ast.AST():
            yield type(value).__name__
            for _, field in sorted(ast.iter_fields(value)):
                yield from _words(field)
            yield ")"
        case list():
            for item in value:
                yield from _words(item)
        case _ if value is not None:
            yield ascii(value)
