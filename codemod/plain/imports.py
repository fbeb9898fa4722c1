"""Imports the class for a user's message beside the one for the system's."""

import ast

import libcst as cst

from codemod.analysis.syntax import last_name
from codemod.plain.changes import FileEditor
from codemod.rewrite.brackets import line_break
from codemod.rewrite.long_lines import count_too_long
from codemod.rewrite.splice import Refused
from codemod.rewrite.writer import free_name

_LIBRARIES = ("langchain", "azure")


def imported_beside(editor: FileEditor, sibling: ast.expr, name: str) -> str:
    """The file's name for the class `name`, which comes from the same module as `sibling`."""
    home = None
    for node in _library_imports(editor, sibling):
        for alias in node.names:
            if alias.name == name:
                return alias.asname or name
            if (alias.asname or alias.name) == last_name(sibling):
                home = node
    if home is None:
        raise Refused(f"import `{name}` in this file, and run again")
    local = free_name(name, editor.outline.names)
    old = editor.statement(home)
    new = old.with_text(old.module.visit(_AddImportName(name, local)).code)
    if count_too_long(new, editor.limit) > count_too_long(old, editor.limit):
        one_to_a_line = _BreakImport(old.indent(0), editor.unit)
        new = new.with_text(new.module.visit(one_to_a_line).code)
    editor.replace_once(old.splice(new))
    return local


def _library_imports(editor: FileEditor, use: ast.expr) -> list[ast.ImportFrom]:
    """Those that have run whenever `use` does: in a block around it, and above it."""
    found = []
    node: ast.AST = use
    while node in editor.outline.parents:
        inner, node = node, editor.outline.parents[node]
        for _, block in ast.iter_fields(node):
            if isinstance(block, list) and inner in block:
                found += block[: block.index(inner)]
    imports = []
    for each in reversed(found):
        if isinstance(each, ast.ImportFrom) and (each.module or "").startswith(_LIBRARIES):
            imports.append(each)
    return imports


class _AddImportName(cst.CSTTransformer):
    """Puts a name into `from ... import`, in front of the first that sorts behind it."""

    def __init__(self, name: str, local: str) -> None:
        self.name, self.local = name, local

    def leave_ImportFrom(
        self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom
    ) -> cst.ImportFrom:
        assert not isinstance(updated_node.names, cst.ImportStar)
        names = list(updated_node.names)
        index = 0
        while index < len(names) - 1 and names[index].evaluated_name < self.name:
            index += 1
        before = updated_node.lpar and updated_node.lpar.whitespace_after
        if index:
            before = cst.ensure_type(names[index - 1].comma, cst.Comma).whitespace_after
        comma = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
        if isinstance(before, cst.ParenthesizedWhitespace):
            comma = cst.Comma(whitespace_after=line_break(before.last_line.value))
        alias = None
        if self.local != self.name:
            alias = cst.AsName(cst.Name(self.local))
        new = cst.ImportAlias(cst.Name(self.name), alias, comma)
        if names[index].evaluated_name < self.name:  # it goes last
            new = new.with_changes(comma=names[index].comma)
            names[index] = names[index].with_changes(comma=comma)
            index += 1
        names.insert(index, new)
        return updated_node.with_changes(names=names)


class _BreakImport(cst.CSTTransformer):
    def __init__(self, indent: str, unit: str) -> None:
        self.outer, self.inner = line_break(indent), line_break(indent + unit)

    def leave_ImportFrom(
        self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom
    ) -> cst.ImportFrom:
        if updated_node.lpar or isinstance(updated_node.names, cst.ImportStar):
            return updated_node
        names = []
        for name in updated_node.names:
            names.append(name.with_changes(comma=cst.Comma(whitespace_after=self.inner)))
        names[-1] = names[-1].with_changes(comma=cst.Comma())
        lpar, rpar = cst.LeftParen(self.inner), cst.RightParen(self.outer)
        return updated_node.with_changes(lpar=lpar, names=names, rpar=rpar)
