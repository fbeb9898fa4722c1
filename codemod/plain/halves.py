"""The two expressions that take the place of a message's content."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace

import libcst as cst

from codemod.analysis.plan.markers import VALUE
from codemod.analysis.sites import Site
from codemod.analysis.syntax import Def
from codemod.analysis.template import Hole, Text
from codemod.analysis.trace.values import Const
from codemod.plain.changes import FileEditor
from codemod.plain.facts import has_parameter, text_of
from codemod.plain.lift import find_joint, has_own_text, lift
from codemod.plain.order import can_assign_inside, can_go_above
from codemod.rewrite.precedence import needs_parentheses
from codemod.rewrite.snippets import bare, fill, indented, parenthesised
from codemod.rewrite.splice import Refused
from codemod.rewrite.statement import ReplaceWith

_MAX_MARKERS = 3


@dataclass(frozen=True)
class Halves:
    static: cst.BaseExpression
    variable: cst.BaseExpression
    condition: cst.BaseExpression | None = None  # false when there is no variable text
    is_pure: bool = False  # both only read variables, so they may be evaluated anywhere


def halves_of(
    editor: FileEditor, content: ast.expr, sites: Sequence[Site], others: Sequence[Site]
) -> Halves:
    """`sites` are the message's prompts that get the cut, and `others` those that do not."""
    lifted = _lifted(editor, content, sites)
    if lifted:
        return _with_condition(editor, content, *lifted, _tail_is_optional(sites))
    if not others:
        halves = _lifted_from_variable(editor, content, sites)
        if halves:
            return halves
    return _partitioned(editor, content, sites, others)


def _lifted(
    editor: FileEditor, value: ast.expr, sites: Sequence[Site]
) -> tuple[cst.BaseExpression, cst.BaseExpression] | None:
    """None unless all the prompts have their cut at one place in the source of `value`."""
    joints = {find_joint(editor, value, site.finders()) for site in sites}
    joint = joints.pop()
    if joints or joint is None:
        return None
    return lift(editor, value, joint)


def _tail_is_optional(sites: Sequence[Site]) -> bool:
    return any(site.finders().tail_optional for site in sites)


def _with_condition(
    editor: FileEditor,
    content: ast.expr,
    static: cst.BaseExpression,
    variable: cst.BaseExpression,
    optional: bool,
) -> Halves:
    """No message may be empty, so one that can be is sent only if it is not."""
    if not optional or has_own_text(variable):
        return Halves(static, variable)
    if isinstance(variable, cst.Name):
        return Halves(static, variable, variable)
    if not can_assign_inside(editor.facts, editor.path, content):
        raise Refused("the text behind the cut can be empty; give it a name of its own")
    name = editor.new_name(content, "rest")
    return Halves(static, fill(name), fill(f"({name} := __value__)", value=variable))


def _lifted_from_variable(
    editor: FileEditor, content: ast.expr, sites: Sequence[Site]
) -> Halves | None:
    """`prompt = RULES + history` becomes two assignments, if only the message reads `prompt`."""
    if not isinstance(content, ast.Name):
        return None
    value = _only_value(editor, content)
    if value is None:
        return None
    lifted = _lifted(editor, value, sites)
    if not lifted:
        return None
    static, variable = lifted
    name = editor.new_name(content, f"{content.id}_tail")
    editor.edit(value, ReplaceWith(editor.find(value), static))
    editor.add_below(value, f"{name} = {editor.statement(value).code(variable)}")
    condition = None
    if _tail_is_optional(sites) and not has_own_text(variable):
        condition = fill(name)
    return Halves(editor.find(content), fill(name), condition, is_pure=True)


def _only_value(editor: FileEditor, read: ast.Name) -> ast.expr | None:
    """That of a local variable which is assigned once, on a line of its own, and read only here."""
    facts, outline = editor.facts, editor.outline
    scope = facts.scope(editor.path, read)
    if not isinstance(scope, Def) or has_parameter(scope, read.id):
        return None
    stores = facts.names(scope, read.id, ast.Store)
    if len(stores) != 1 or facts.names(scope, read.id, ast.Load) != [read]:
        return None
    if any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(scope)):
        return None
    match outline.parents[stores[0]]:
        case ast.Assign(targets=[_]) | ast.AnnAssign() as assignment:
            if outline.has_own_line(assignment) and outline.ends_line(outline.span(assignment)[1]):
                return assignment.value
    return None


def _partitioned(
    editor: FileEditor, content: ast.expr, sites: Sequence[Site], others: Sequence[Site]
) -> Halves:
    """Cuts the finished text. If the marker is reworded, all of it stays in the first half."""
    markers = _shared_markers(sites, others)
    _check_is_text(editor, content)
    if can_go_above(editor.facts, editor.path, content):
        halves = _partitioned_above(editor, content, markers)
    elif len(markers) == 1 and can_assign_inside(editor.facts, editor.path, content):
        halves = _partitioned_in_place(editor, content, markers[0])
    else:
        raise Refused("its text cannot be cut in place; give it a name on a line of its own")
    texts = editor.facts.texts_of(sites[0].node)
    if _tail_is_optional(sites) or not all(_holds_any(text, markers) for text in texts):
        return halves
    return replace(halves, condition=None)


def _partitioned_in_place(editor: FileEditor, content: ast.expr, marker: str) -> Halves:
    """`(parts := text.partition("# History"))[0]`, and `parts[1] + parts[2]`."""
    words, name = marker.removesuffix(VALUE), editor.new_name(content, "parts")
    parts = fill(f"({name} := __call__)", call=_partition(editor, editor.find(content), words))
    if words == marker:
        static = fill("__parts__[0]", parts=parts)
        return Halves(static, fill(f"{name}[1] + {name}[2]"), fill(f"{name}[1]"))
    static = fill(f"__parts__[0] + {name}[1]", parts=parts)
    return Halves(static, fill(f"{name}[2]"), fill(f"{name}[2]"))


def _partitioned_above(editor: FileEditor, content: ast.expr, markers: Sequence[str]) -> Halves:
    """With several markers, each cuts what the last one left, so the earliest in the text wins."""
    statement = editor.statement(content)
    # The content's later lines move out with it, to the statement's own depth.
    text = indented(editor.find(content), statement.indent(0), remove=editor.indent(content))
    static = editor.new_name(content, "static")
    if markers[0].endswith(VALUE):  # then it is the only one, and its words are static
        ending, rest = editor.new_name(content, "ending"), editor.new_name(content, "rest")
        call = _partition(editor, text, markers[0].removesuffix(VALUE))
        editor.add_above(content, f"{static}, {ending}, {rest} = {statement.code(call)}")
        return Halves(fill(f"{static} + {ending}"), fill(rest), fill(rest), is_pure=True)
    tail: list[str] = []
    headings = []
    for marker in reversed(markers):
        heading, rest = editor.new_name(content, "heading"), editor.new_name(content, "rest")
        call = _partition(editor, text, marker)
        editor.add_above(content, f"{static}, {heading}, {rest} = {statement.code(call)}")
        text, tail = fill(static), [heading, rest, *tail]
        headings.append(heading)
    return Halves(fill(static), fill(" + ".join(tail)), fill(" or ".join(headings)), is_pure=True)


def _partition(editor: FileEditor, text: cst.BaseExpression, words: str) -> cst.BaseExpression:
    receiver = cst.Attribute(bare(text), cst.Name("partition"))
    needs_them = needs_parentheses(text, receiver.value, receiver)
    if not text.lpar and (needs_them or isinstance(text, cst.ConcatenatedString)):
        text = parenthesised(text)
    return fill(f"__text__.partition({editor.quoted(words)})", text=text)


def _shared_markers(sites: Sequence[Site], others: Sequence[Site]) -> list[str]:
    markers: list[str] = []
    for site in sites:
        own = site.finders().markers
        if not own:
            raise Refused("no words mark the cut; put a heading in front of the text that changes")
        for marker in own:
            if marker not in markers:
                markers.append(marker)
    if len(markers) > 1:
        if len(markers) > _MAX_MARKERS or VALUE in "".join(markers):
            raise Refused("it is cut at too many different words; give them all one heading")
        for site in sites:
            if _holds_any(text_of(site.template[: site.cut]), markers):
                raise Refused("its prompts are cut at different words, and one holds another's")
    for other in others:
        can_hold_anything = not all(piece.verdict.static for piece in other.template)
        if can_hold_anything or _holds_any(text_of(other.template), markers):
            raise Refused("another prompt goes through this message, and could be cut by mistake")
    return markers


def _holds_any(text: str, markers: Sequence[str]) -> bool:
    return any(marker.removesuffix(VALUE) in text for marker in markers)


def _check_is_text(editor: FileEditor, content: ast.expr) -> None:
    """None is no message's content, so the program must rule it out before it gets here."""
    for value in editor.facts.values(editor.path, content):
        if not isinstance(value, Text | Hole | Const):
            raise Refused("its content is not always a string")
