"""Jinja templates, read with Jinja's own parser and never rendered."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import jinja2
from jinja2 import nodes

from codemod.analysis.sites import Place
from codemod.analysis.template import EMPTY, Either, Hole, Literal, Part, Text, concat, rebuild
from codemod.analysis.trace import clock, verdicts
from codemod.analysis.trace.containers import MANY
from codemod.analysis.trace.placeholders import Fill
from codemod.analysis.trace.values import Value, exact

_MAX_INCLUDES = 50
_PARSER = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])


def rendered(text: Text, fill: Fill, read: Callable[[Literal], Value]) -> Text:
    def change(part: Part) -> Iterable[Part]:
        if not isinstance(part, Literal):
            return [part]
        return _Template(fill, read, part.place).source(part.text).parts

    whole = text.exact
    first = next((part for part in text.parts if isinstance(part, Literal)), None)
    return rebuild(Text([Literal(whole, first.place)]) if whole and first else text.bare, change)


@dataclass
class _Template:
    fill: Fill
    read: Callable[[Literal], Value]
    place: Place
    local: Mapping[str, Text] = field(default_factory=dict)
    blocks: dict[str, nodes.Block] = field(default_factory=dict)
    included: list[str] = field(default_factory=list)

    def source(self, source: str) -> Text:
        try:
            tree = _PARSER.parse(source)
            for block in tree.find_all(nodes.Block):
                self.blocks.setdefault(block.name, block)
            parent = tree.find(nodes.Extends)
            return self.file(parent.template) if parent else self.body(tree.body)
        except (jinja2.TemplateError, RecursionError, ValueError):
            return Text([Hole("a template", evidence=f"in {self.place.path} is not valid Jinja")])

    def file(self, name: nodes.Expr) -> Text:
        if isinstance(name, nodes.Const) and len(self.included) < _MAX_INCLUDES:
            self.included.append(str(name.value))
            if (source := exact(self.read(Literal(str(name.value), self.place)))) is not None:
                return self.source(source)
        return Text([Hole("an included template")])

    def body(self, body: Iterable[nodes.Node]) -> Text:
        return concat([self.node(node) for node in body])

    def node(self, node: nodes.Node) -> Text:
        match node:
            case nodes.Output():
                return concat([self.expression(inner) for inner in node.nodes])
            case nodes.If():
                branches = [node.body, *(other.body for other in node.elif_), node.else_]
                return Text([Either(tuple(map(self.body, branches)))])
            case nodes.For():
                item = Text(
                    [verdicts.computed(_path(node.iter) or "a loop", [self.expression(node.iter)])]
                )
                variables = [
                    name.name
                    for name in (node.target, *node.target.find_all(nodes.Name))
                    if isinstance(name, nodes.Name)
                ]
                inner = replace(
                    self, local={**self.local, **dict.fromkeys([*variables, "loop"], item)}
                )
                return Text([Either((inner.body(node.body), self.body(node.else_)), times=MANY)])
            case nodes.Assign(target=nodes.Name(name=name)):
                self.local = {**self.local, name: self.expression(node.node)}
            case nodes.AssignBlock(target=nodes.Name(name=name)):
                self.local = {**self.local, name: self.body(node.body)}
            case nodes.Macro():
                self.local = {
                    **self.local,
                    node.name: Text([Hole(node.name, evidence="is a macro")]),
                }
            case nodes.Include():
                return self.file(node.template)
            case nodes.Block():
                return self.body(self.blocks.get(node.name, node).body)
            case nodes.With():
                given = zip(
                    map(_path, node.targets), map(self.expression, node.values), strict=True
                )
                return replace(self, local={**self.local, **dict(given)}).body(node.body)
            case nodes.FilterBlock() | nodes.Scope() | nodes.CallBlock():
                return self.body(node.body)
        return EMPTY

    def expression(self, node: nodes.Node) -> Text:
        match node:
            case nodes.TemplateData(data=text) | nodes.Const(value=text):
                return Text([Literal(str(text), self.place)])
            case nodes.Filter(name="safe" | "trim" | "indent", node=nodes.Node() as inner):
                return self.expression(inner)
            case nodes.Call(node=nodes.Name(name="now")):
                return Text([clock.now("now")])
        if path := _path(node):
            return self.local.get(path.partition(".")[0]) or self.fill(path)
        inner_texts = [self.expression(child) for child in node.iter_child_nodes()]
        name = next((found.name for found in node.find_all(nodes.Name)), "an expression")
        return Text([verdicts.computed(name, inner_texts)])


def _path(node: nodes.Node) -> str:
    if isinstance(node, nodes.Getattr) and (owner := _path(node.node)):
        return f"{owner}.{node.attr}"
    return node.name if isinstance(node, nodes.Name) else ""
