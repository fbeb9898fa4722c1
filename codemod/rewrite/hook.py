"""The line `install()`: where it goes in a file, and how it is taken out again."""

import ast
import builtins
import sys
from collections.abc import Collection

from codemod.analysis.syntax import last_name
from codemod.rewrite.outline import DEFINITION, Outline
from codemod.rewrite.splice import Splice, replace

COMMENT = "  # has the openai client lay out prompts for the prompt cache"
_BLOCK = ast.If | ast.Try | ast.With
_CANNOT_SEND = {*sys.stdlib_module_names, "dotenv"}


def is_install_line(node: object, helpers: Collection[str]) -> bool:
    """`helpers` are the file's names for our functions. No other is called without arguments."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name), args=[], keywords=[])):
            return name in helpers
    return False


def first_that_may_send(tree: ast.Module) -> ast.stmt:
    """The top-level statement before which the hook must stand; else the last one."""
    harmless = _harmless_names(tree)
    for statement in tree.body:
        if not isinstance(statement, DEFINITION) and _may_send(statement, harmless):
            return statement
    return tree.body[-1]


def add_install(outline: Outline, our_import: ast.stmt, line: str) -> Splice:
    """Puts `line` below the imports that follow ours, so that none of them becomes late (E402).

    It also passes set-up such as `load_dotenv()`, as `openai` reads variables when it is imported.
    """
    body = outline.source.tree.body
    harmless = _harmless_names(outline.source.tree)
    last = our_import
    for statement in body[body.index(our_import) + 1 :]:
        if statement.lineno == last.end_lineno or _imports(statement) or _loads_dotenv(statement):
            last = statement
        elif isinstance(statement, DEFINITION) or _may_send(statement, harmless):
            break
    end = outline.line_end(outline.span(last)[1])[0]
    newline = outline.newline(end)
    return replace(end, end, newline + newline + line + COMMENT)


def remove_install(outline: Outline, statement: ast.stmt) -> Splice | None:
    """Undoes `add_install`. None if the line or its surroundings have changed since."""
    start, end = outline.span(statement)
    line_end = outline.line_end(end)[0]
    if statement not in outline.source.tree.body or start != outline.line_start(start):
        return None
    if outline.text[end:line_end] not in ("", COMMENT):
        return None
    above = outline.line_above(start)
    if not above or outline.text[above:start].strip():
        return replace(start, outline.line_end(end)[1])
    return replace(outline.line_end(outline.line_above(above))[0], line_end)


def _imports(statement: ast.stmt) -> bool:
    """Is it an import, or a block such as `try: import x` or `if TYPE_CHECKING:`?"""
    if isinstance(statement, _BLOCK):
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and node.value == "__main__":
                return False
        return all(_imports(inner) for inner in statement.body)
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _loads_dotenv(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=callee)):
            return last_name(callee) == "load_dotenv"
    return False


def _harmless_names(tree: ast.Module) -> set[str]:
    """Builtins, and what the file imports from libraries that send nothing to a model."""
    names = set(vars(builtins))
    for statement in tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        for alias in statement.names:
            module = getattr(statement, "module", None) or alias.name
            if module.partition(".")[0] in _CANNOT_SEND:
                names.add(alias.asname or alias.name.partition(".")[0])
    return names


def _may_send(statement: ast.stmt, harmless: Collection[str]) -> bool:
    for node in ast.walk(statement):
        if not isinstance(node, ast.Call):
            continue
        root = node.func
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if isinstance(root, ast.Name) and root.id not in harmless:
            return True
    return False
