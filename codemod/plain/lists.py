"""Where a message joins its list, and how a second message gets in behind it."""

import ast
from dataclasses import dataclass

import libcst as cst

from codemod.analysis.syntax import variable_of
from codemod.plain.changes import FileEditor
from codemod.plain.halves import Halves
from codemod.plain.messages import element
from codemod.plain.uses import Carrier, ListFollower
from codemod.rewrite.brackets import line_break, space_after, with_items
from codemod.rewrite.snippets import fill, indented
from codemod.rewrite.splice import Refused
from codemod.rewrite.statement import NodeEdit


@dataclass(frozen=True)
class ListEntry:
    """`item` is an item of a list display, or what a call of `append` or `insert` adds."""

    item: ast.expr
    owner: ast.List | ast.Tuple | ast.Call


def entries_of(editor: FileEditor, message: ast.expr) -> list[ListEntry]:
    """One for a message that is written in its list; one for each read of its variable."""
    facts, path = editor.facts, editor.path
    name = assigned_name(editor, message)
    if name is None:
        return [_entry(editor, message)]
    scope = facts.scope(path, message)
    if isinstance(scope, ast.ClassDef) or len(facts.names(scope, name, ast.Store)) > 1:
        raise Refused(f"`{name}` is not always this message")
    if isinstance(scope, ast.Module) and facts.reads_elsewhere(path, name):
        raise Refused(f"other files use `{name}`")
    return [_entry(editor, read) for read in facts.names(scope, name, ast.Load)]


def assigned_name(editor: FileEditor, message: ast.expr) -> str | None:
    match editor.outline.parents[message]:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _entry(editor: FileEditor, item: ast.expr) -> ListEntry:
    parent = editor.outline.parents[item]
    outer = editor.outline.parents.get(parent)
    match parent:
        case ast.List():
            return ListEntry(item, parent)
        case ast.Tuple() if not isinstance(outer, ast.Return):
            return ListEntry(item, parent)
        case ast.Call(func=ast.Attribute(attr="append"), args=[_]) if isinstance(outer, ast.Expr):
            return ListEntry(item, parent)
        case ast.Call(func=ast.Attribute(attr="insert"), args=[ast.Constant(value=0), _]):
            if isinstance(outer, ast.Expr):
                return ListEntry(item, parent)
    where = editor.facts.where(editor.path, item)
    raise Refused(f"{where} uses the message by itself, where there is no room for a second")


def follow(follower: ListFollower, path: str, entry: ListEntry) -> None:
    if isinstance(entry.owner, ast.Call):
        assert isinstance(entry.owner.func, ast.Attribute)
        follower.added_to(Carrier(path, entry.owner.func.value))
    else:
        follower.follow(Carrier(path, entry.owner))


def add_behind(
    editor: FileEditor, entry: ListEntry, new: cst.BaseExpression, halves: Halves
) -> None:
    """`new` has its later lines as if it started on the line on which the entry's item does."""
    owner = entry.owner
    if not isinstance(owner, ast.Call):
        index = owner.elts.index(entry.item)
        edit = InsertItem(editor.find(owner), index + 1, element(new, halves))
        editor.edit(owner, edit)
        return
    assert isinstance(owner.func, ast.Attribute)
    statement = editor.statement(owner)
    indent, condition = statement.indent(0), ""
    if halves.condition:
        indent += editor.unit
        condition = statement.code(halves.condition)
    new = indented(new, add=indent, remove=editor.indent(entry.item))
    call = "append(__new__)"
    if owner.func.attr == "insert":
        call = "insert(1, __new__)"
    code = statement.code(fill(f"{variable_of(owner.func.value)}.{call}", new=new))
    editor.add_below(owner, code, condition)


class InsertItem(NodeEdit):
    """Puts an item behind another, on a line of its own if that one has one."""

    def __init__(self, target: cst.BaseExpression, index: int, item: cst.BaseElement) -> None:
        super().__init__(target)
        self.index, self.item = index, item

    def change(self, node: cst.BaseExpression) -> cst.BaseExpression:
        assert isinstance(node, cst.List | cst.Tuple)
        if isinstance(node, cst.Tuple) and not node.lpar:
            node = cst.ensure_type(fill("(__items__)", items=node), cst.Tuple)
        items = list(node.elements)
        previous = items[self.index - 1]
        before, after = self._space_before(node), space_after(node, previous)
        closing = space_after(node, items[-1])
        is_last = self.index == len(items)
        # A comment at the end of the line stays there. Those on lines below are the next item's.
        between: cst.BaseParenthesizableWhitespace = cst.SimpleWhitespace(" ")
        if isinstance(before, cst.ParenthesizedWhitespace) and isinstance(
            after, cst.ParenthesizedWhitespace
        ):
            between = line_break(before.last_line.value).with_changes(first_line=after.first_line)
            after = after.with_changes(first_line=cst.TrailingWhitespace())
        items[self.index - 1] = previous.with_changes(comma=cst.Comma(whitespace_after=between))
        comma: cst.Comma | cst.MaybeSentinel = cst.Comma(whitespace_after=after)
        if is_last:
            closing, comma = after, cst.MaybeSentinel.DEFAULT
            if isinstance(previous.comma, cst.Comma):
                comma = cst.Comma()
        items.insert(self.index, self.item.with_changes(comma=comma))
        if is_last:
            return with_items(node, None, [*items], closing)
        return node.with_changes(elements=items)

    def _space_before(self, node: cst.List | cst.Tuple) -> cst.BaseParenthesizableWhitespace:
        """In front of the item that the new one follows."""
        if self.index > 1:
            return space_after(node, node.elements[self.index - 2])
        if isinstance(node, cst.List):
            return node.lbracket.whitespace_after
        return node.lpar[-1].whitespace_after
