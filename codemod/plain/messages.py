"""Writes a message as two, or as one with two blocks, in the form that the program uses."""

import ast
from dataclasses import dataclass

import libcst as cst

from codemod.analysis.syntax import dotted, keyword, last_name
from codemod.analysis.trace.values import Outside, exact
from codemod.plain.changes import FileEditor
from codemod.plain.halves import Halves
from codemod.plain.imports import imported_beside
from codemod.plain.order import can_swap, is_pure
from codemod.rewrite.brackets import Bracketed, one_to_a_line
from codemod.rewrite.snippets import fill, indented
from codemod.rewrite.splice import Refused
from codemod.rewrite.statement import ReplaceWith, Statement, lines_of

# A library's class for a system message -> its class for a user's.
_USER_CLASSES = {
    ("langchain", "SystemMessage"): "HumanMessage",
    ("langchain", "SystemMessagePromptTemplate"): "HumanMessagePromptTemplate",
    ("azure.ai.inference", "SystemMessage"): "UserMessage",
    ("azure.ai.inference", "DeveloperMessage"): "UserMessage",
}


def user_message_template(editor: FileEditor, message: ast.expr, content: ast.expr) -> str:
    """A user message like `message`, with `__text__` for its content."""
    quoted = editor.quoted
    as_dict = f"{{{quoted('role')}: {quoted('user')}, {quoted('content')}: __text__}}"
    _check_rest(editor, message, content)
    if isinstance(message, ast.Dict):
        _check_role(editor, _entry(message, "role"))
        return as_dict
    if isinstance(message, ast.Tuple):
        return f"({quoted(_user_role(editor))}, __text__)"
    assert isinstance(message, ast.Call)
    role = keyword(message, "role")
    if last_name(message.func).endswith("MessageParam"):  # the SDK's are typed dicts
        return as_dict
    if len(message.args) + len(message.keywords) > 1 + bool(role):
        raise Refused("its class is given more than a role and a text")
    argument = "__text__"
    for given in message.keywords:
        if given.value is content:
            argument = f"{given.arg}=__text__"
    if role:
        _check_role(editor, role)
        return f"{ast.unparse(message.func)}(role={quoted('user')}, {argument})"
    return f"{_user_class(editor, message.func)}({argument})"


def give_user_role(editor: FileEditor, message: ast.expr) -> None:
    """For a system message with no static text, which follows one that has it."""
    new = editor.quoted("user")
    if isinstance(message, ast.Dict):
        old = _entry(message, "role")
    elif isinstance(message, ast.Tuple):
        old, new = message.elts[0], editor.quoted(_user_role(editor))
    else:
        assert isinstance(message, ast.Call)
        if last_name(message.func).endswith("MessageParam"):
            raise Refused("all of it changes, and its type allows no other role")
        old = keyword(message, "role") or message.func
    if isinstance(message, ast.Call) and old is message.func:
        new = _user_class(editor, old)
    elif not isinstance(old, ast.Constant):
        raise Refused("all of it changes; give it the user's role")
    editor.edit(old, ReplaceWith(editor.find(old), fill(new)))


def _entry(message: ast.Dict, name: str) -> ast.expr:
    for key, value in zip(message.keys, message.values, strict=True):
        if isinstance(key, ast.Constant) and key.value == name:
            return value
    raise Refused(f"it has no `{name}`")


def _check_role(editor: FileEditor, role: ast.expr) -> None:
    for value in editor.facts.values(editor.path, role):
        is_named = isinstance(value, Outside) and value.path.lower().endswith("system")
        if not is_named and exact(value) not in ("system", "developer"):
            raise Refused("its role is not always the system's")


def _check_rest(editor: FileEditor, message: ast.expr, content: ast.expr) -> None:
    """The variable text will be evaluated after whatever follows it in the message."""
    facts, path, span = editor.facts, editor.path, editor.outline.span
    for child in ast.iter_child_nodes(message):
        is_later = hasattr(child, "lineno") and span(child) > span(content)
        if not is_later:
            continue
        if not (is_pure(facts, path, child) and can_swap(facts, path, child, content)):
            raise Refused("the order in which its fields are evaluated would change")
    if isinstance(message, ast.Dict) and None in message.keys:
        raise Refused("`**` may give it another role or content")


def _user_role(editor: FileEditor) -> str:
    """LangChain takes both words, so this is the one that the file uses."""
    for node in editor.outline.parents:
        match node:
            case ast.Tuple(elts=[ast.Constant(value="user"), _]):
                return "user"
    return "human"


def _user_class(editor: FileEditor, callee: ast.expr) -> str:
    """`SystemMessage` -> `HumanMessage`, which gets imported if it is not."""
    method = ""
    if isinstance(callee, ast.Attribute) and callee.attr == "from_template":
        method, callee = ".from_template", callee.value
    wanted = set()
    for value in editor.facts.values(editor.path, callee):
        wanted.add(_counterpart(getattr(value, "path", "")))
    if len(wanted) != 1 or "" in wanted:
        raise Refused(f"it is unclear which class goes with `{dotted(callee)}` for a user message")
    name = wanted.pop()
    if isinstance(callee, ast.Attribute):
        return f"{ast.unparse(callee.value)}.{name}{method}"
    return imported_beside(editor, callee, name) + method


def _counterpart(path: str) -> str:
    """`langchain_core.messages.SystemMessage` -> `HumanMessage`. Empty for an unknown class."""
    module, _, name = path.rpartition(".")
    for (library, system_class), user_class in _USER_CLASSES.items():
        if module.startswith(library) and name == system_class:
            return user_class
    return ""


@dataclass(frozen=True)
class Builder:
    """Makes new messages and blocks that start on a line with this indentation."""

    editor: FileEditor
    statement: Statement
    indent: str

    def around(self, template: str, text: cst.BaseExpression) -> cst.BaseExpression:
        """`text` has its later lines as if it started on that line too."""
        node = fill(template, text=text)
        if isinstance(node, Bracketed) and self._spans_lines(text):
            return one_to_a_line(node, self.indent, self.editor.unit)
        return node

    def message(self, role: str, content: cst.BaseExpression) -> cst.BaseExpression:
        quoted = self.editor.quoted
        template = f"{{{quoted('role')}: {quoted(role)}, {quoted('content')}: __text__}}"
        return self.around(template, content)

    def blocks(self, kind: str, halves: Halves, with_variable: bool) -> cst.List:
        """The static text with a breakpoint behind it, and perhaps the variable text."""
        quoted = self.editor.quoted
        fields = f"{quoted('type')}: {quoted(kind)}, {quoted('text')}: __text__"
        mode = f"{{{quoted('mode')}: {quoted('explicit')}}}"
        first = f"{{{fields}, {quoted('prompt_cache_breakpoint')}: {mode}}}"
        elements: list[cst.BaseElement] = [cst.Element(self.around(first, halves.static))]
        if with_variable:
            elements.append(element(self.around(f"{{{fields}}}", halves.variable), halves))
        return self.list_of(elements)

    def list_of(self, elements: list[cst.BaseElement]) -> cst.List:
        node = cst.List(elements)
        if self._spans_lines(node):
            return cst.ensure_type(one_to_a_line(node, self.indent, self.editor.unit), cst.List)
        return node

    def _spans_lines(self, node: cst.BaseExpression) -> bool:
        """Outside of its strings."""
        code = self.statement.code
        return lines_of(code(node)) != lines_of(code(indented(node, add=" ")))


def element(value: cst.BaseExpression, halves: Halves) -> cst.BaseElement:
    """A list's item for the variable text, which is left out where there is none."""
    if halves.condition is None:
        return cst.Element(value)
    optional = fill("([__value__] if __test__ else [])", value=value, test=halves.condition)
    return cst.StarredElement(optional)
