"""Asks for edits by the source text of their nodes, and applies them to a project on disk."""

import ast

from codemod.analysis.edits import GroupItems, Helper, MarkBefore, SplitString, Wrap
from codemod.rewrite.plan import rewrite
from codemod.rewrite.revert import revert
from codemod.settings import Settings
from codemod.source.tree import Tree

PREFIX = Helper("static_prefix")
KEEP_ROLE = Helper("static_prefix", keywords=(("keep_role", True),))
SEND = Helper("cache_layout")


class Project:
    def __init__(self, root, files):
        self.root = root.resolve()
        self.save(files)

    def save(self, files):
        for name, data in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                path.unlink()
            else:
                path.write_bytes(data.encode() if isinstance(data, str) else data)
        names = [*self.files]
        self.tree = Tree(self.root, names, [name for name in names if name.endswith(".py")])

    @property
    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def text(self, path="app.py"):
        return self.tree.parse(path).text

    def node(self, code, path="app.py", kind=ast.expr):
        """The outermost node that is written as `code`, or starts so if `code` ends in `...`."""
        source = self.tree.parse(path)
        for node in (node for node in ast.walk(source.tree) if isinstance(node, kind)):
            text = source.text[slice(*source.span(node))]
            if text == code or (code.endswith("...") and text.startswith(code[:-3])):
                return node
        raise LookupError(code)

    def wrap(self, code, helper=PREFIX, path="app.py"):
        return Wrap(path, self.node(code, path), helper)

    def mark(self, code, variable, separator=None, helper=PREFIX):
        return MarkBefore("app.py", self.node(code, kind=ast.stmt), variable, separator, helper)

    def group(self, count, separator="\n"):
        items = self.node("...", kind=(ast.List, ast.Tuple))
        return GroupItems("app.py", items, count, separator, PREFIX)

    def split(self, before, helper=PREFIX):
        """Cuts the first f-string before this text, or before the hole `{name}`."""
        string = self.node("...", kind=ast.JoinedStr)
        for index, value in enumerate(string.values):
            if isinstance(value, ast.Constant):
                if before in value.value:
                    return SplitString("app.py", string, index, value.value.index(before), helper)
            elif before == f"{{{ast.unparse(value.value)}}}":
                return SplitString("app.py", string, index, 0, helper)
        raise LookupError(before)

    def rewrite(self, *groups, **settings):
        groups = [group if isinstance(group, list) else [group] for group in groups]
        result = rewrite(self.tree, groups, Settings(**settings))
        self.save(result.files)
        return result

    def revert(self):
        result = revert(self.tree)
        self.save(result.files)
        return result
