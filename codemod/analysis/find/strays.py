"""Long prompts that were not traced to a message.

The hook cuts a marked prompt wherever it is sent, so the way to the send need not be in sight. This
starts from the text instead, and follows it forwards to where it is filled in.
"""

import ast
import posixpath
import re
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from codemod.analysis.edits import MARKS
from codemod.analysis.find import onward, templates, vendors
from codemod.analysis.find.messages import ROLES, STRAY, FoundMessage, entries_of
from codemod.analysis.find.templates import FileTemplate, LongString
from codemod.analysis.modules import Module
from codemod.analysis.sites import Place
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Literal, Marked, Text, sample, varies, walk
from codemod.analysis.trace import files, filling, names, placeholders, registry, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Items, Table, TemplateObject, Value, can_be, options

_CHARACTERS_PER_TOKEN = 3  # at the least
_MAX_STEPS = 60  # expressions that are looked at for one template
_MAX_BLIND_STEPS = 5  # in a row, through expressions that do not hold its text
_HOPS = 4  # the message that is found gets the full budget
_MAX_MENTIONS = 8
_KEEP_TEXT = MARKS | {"dedent", "cleandoc", "str", "format", "replace"}
_RESPELL = frozenset({"upper", "lower", "casefold", "title", "capitalize", "swapcase"})
_FILLS = frozenset({"format", "format_map", "substitute", "render"})
_ONLY_READS = frozenset({"hash", "digest", "sha", "md", "len", "print"})
_LOGS = frozenset({"log", "logger", "logging"})
_TEMPLATE_WORDS = frozenset({"template", "tpl", "loader", "jinja"})
_NAME_PARTS = re.compile(r"[/\\:.]")
_NAMED_FIELD = re.compile(r"(?<!\{)\{[A-Za-z_]")


def find_strays(
    t: Tracer, traced: Collection[Place], paths: Container[str] | None = None
) -> Iterator[FoundMessage]:
    """Those whose text is written in these files, or in all.

    `traced` has the places of the text that is known to reach a message.
    """
    for message in _all(t, set(traced), paths):
        if not _serves_another_vendor(message.frame.module):
            yield message


def _all(t: Tracer, seen: set[Place], paths: Container[str] | None) -> Iterator[FoundMessage]:
    least = t.settings.min_tokens * _CHARACTERS_PER_TOKEN
    for string in templates.long_strings(t.project, least, paths):
        if string.module.place(string.node) not in seen:
            yield from _from_source(t, string, seen, least)
    for template in templates.file_templates(t.project, least, paths):
        if template.literal.place not in seen:
            yield from _from_file(t, template, seen)


def _serves_another_vendor(module: Module) -> bool:
    """Does the file use another vendor's package or address, and nothing of OpenAI's?"""
    used = []
    for node in module.nodes_near_word("import ", "https://"):
        match node:
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                used.append(name.lower())
            case ast.Constant(value=str(address)) if address.startswith("https://"):
                used.append(address)
    if any("openai" in name or "litellm" in name for name in used):
        return False
    return any(map(vendors.named_in, used))


def _from_source(
    t: Tracer, string: LongString, seen: set[Place], least: int
) -> Iterator[FoundMessage]:
    module, node = string.module, string.node
    follower = _Follower(t, module.place(node))
    follower.follow(module, node, string.names)
    if follower.found:
        yield from follower.messages(seen)
    elif follower.is_filled_in:
        return
    elif isinstance(node, ast.Constant) and len(str(node.value)) >= least:
        yield from _never_filled(t, string, follower.meets_format)


def _never_filled(t: Tracer, string: LongString, meets_format: bool) -> Iterator[FoundMessage]:
    """A template whose values are out of sight can be marked where it is written."""
    module, node = string.module, string.node
    frame = t.frame_around(module, node)
    written = t.text(node, frame).bare
    syntax = placeholders.syntax_of(written)
    if syntax == "braces":
        is_a_template = meets_format or _has_named_fields(sample(written))
    else:  # instructions that explain `{{ name }}` or `$name` are more common than such templates
        is_a_template = any(names.words(name) & _TEMPLATE_WORDS for name in string.names)
    if syntax is None or not is_a_template:
        return
    text = _with_unknown_values(t, written, syntax)
    around = module.parents[node]
    mark = t.mark_of(around, frame) if isinstance(around, ast.Call) else None
    if mark:
        text = text.then(Marked(mark))
    anchor = t.anchor(node, frame)
    if anchor and syntax != "dollar":
        text = text.then(replace(anchor, unfilled=True))
    yield FoundMessage(frame, node, _role(string.names), node, STRAY, unfilled=True, text=text)


def _from_file(t: Tracer, template: FileTemplate, seen: set[Place]) -> Iterator[FoundMessage]:
    place = template.literal.place
    called = (files.stem_of(place.path), *template.keys)
    follower = _Follower(t, place)
    mentions = list(islice(_mentions(t, called), _MAX_MENTIONS))
    for module, node in mentions:
        follower.follow(module, node, called)
    if follower.found:
        yield from follower.messages(seen)
    if follower.found or follower.is_filled_in:
        return

    # No expression is known to hold it, so it is reported where source names it or its folder.
    written = Text([template.literal])
    syntax = placeholders.syntax_of(written)
    if syntax != "jinja" and not _has_named_fields(template.literal.text):
        return
    if not templates.reads_like_a_prompt(template.literal.text, (place.path, *template.keys)):
        return  # documentation has braces too
    folder = posixpath.basename(posixpath.dirname(place.path))
    if not mentions and _may_be_listed(place.path):
        mentions = list(islice(_mentions(t, (folder,)), 1))
    for module, node in mentions[:1]:
        text = _with_unknown_values(t, written, syntax or "braces")
        frame = t.frame_around(module, node)
        yield FoundMessage(frame, node, _role(called), node, STRAY, unfilled=True, text=text)


def _may_be_listed(path: str) -> bool:
    """A loader lists a folder such as `prompts/`, and not the `docs/` that hold a `prompt.md`."""
    folder = posixpath.dirname(path)
    return path.endswith(registry.TEMPLATE_FILES) or registry.is_kept_with_prompts(folder)


def _mentions(t: Tracer, called: tuple[str, ...]) -> Iterator[tuple[Module, ast.Constant]]:
    """The strings that name a file, or a key in it. The rarest of its names comes first."""

    def rarity(name: str) -> int:
        return len(t.project.paths_holding(name))

    for name in sorted(dict.fromkeys(called), key=rarity):
        for module, node in onward.strings_holding(t.project, name):
            if module.path in t.project.tree.targets and name in _NAME_PARTS.split(str(node.value)):
                yield module, node


def _has_named_fields(text: str) -> bool:
    """Is it a format string? Where nothing is seen to fill it, a `{}` is an empty JSON object."""
    return placeholders.is_format_string(text) and _NAMED_FIELD.search(text) is not None


def _with_unknown_values(t: Tracer, template: Text, syntax: str) -> Text:
    unknown = partial(placeholders.unfilled, filled_later=True)
    return filling.in_syntax(template, syntax, unknown, t.project.tree)


def _role(called: tuple[str, ...]) -> str:
    """By the last name that tells. A user message is the safe guess: no text changes its role."""
    for name in reversed(called):
        words = names.words(name)
        if words & {"system", "sys"} or name == "instructions":
            return "system"
        if words & {"user", "human"}:
            break
    return "user"


@dataclass(frozen=True)
class _Filled:
    module: Module
    node: ast.expr
    text: Text
    called: tuple[str, ...]  # the names that the text has had on its way


@dataclass
class _Follower:
    """Looks for the last expressions that hold the text at `place`, with something that changes."""

    t: Tracer
    place: Place
    found: list[_Filled] = field(default_factory=list)
    visited: dict[ast.expr, bool] = field(default_factory=dict)
    meets_format: bool = False  # as in `map(TEMPLATE.format, essays)`
    is_filled_in: bool = False  # its values are in sight, be they all fixed

    def follow(
        self,
        module: Module,
        node: ast.expr,
        called: tuple[str, ...],
        blind_steps: int = _MAX_BLIND_STEPS,
    ) -> bool:
        """True if `node`, or an expression that takes it up, is the filled-in prompt."""
        if node in self.visited or len(self.visited) >= _MAX_STEPS:
            return self.visited.get(node, False)
        self.visited[node] = False
        self.t.restart(_HOPS)
        frame = self.t.frame_around(module, node)
        value = self.t.value(node, frame)
        texts = self._texts(value)
        is_filled = any(map(varies, texts))
        if isinstance(node, ast.Attribute) and node.attr == "format":
            self.meets_format = True
        if texts and isinstance(node, ast.Call) and last_name(node.func) in _FILLS:
            self.is_filled_in = True
        if is_filled:
            steps_left = 0
        elif self.t.memo.is_spent and not (texts or can_be(value, Items)):
            return False  # whatever takes it up would run out of steps in the same place
        elif texts or self._is_a_holder(value):
            steps_left = _MAX_BLIND_STEPS
        elif verdicts.length(value) >= verdicts.LONG:
            return False  # it has arrived in another prompt
        elif blind_steps > 0 or _is_a_method(module, node):
            steps_left = blind_steps - 1
        else:
            return False

        called = (*called, *_names_of(module, node))
        for other, use in onward.uses_of(self.t.project, module, node):
            if is_filled and _cannot_be_cut_after(other, use):
                self.visited[node] = True
            elif is_filled and _consumes(use, node):
                continue
            elif self.follow(other, use, called, steps_left):
                self.visited[node] = True
        if is_filled and not self.visited[node] and module.path in self.t.project.tree.targets:
            self.visited[node] = True
            self.found.append(_Filled(module, node, max(texts, key=_length), called))
        return self.visited[node]

    def _texts(self, value: Value) -> list[Text]:
        texts = [option for option in options(value) if isinstance(option, Text)]
        return [text for text in texts if self.place in _places(text)]

    def _is_a_holder(self, value: Value) -> bool:
        return can_be(value, TemplateObject, Table)

    def messages(self, seen: set[Place]) -> Iterator[FoundMessage]:
        """One for each function: the others are the same text, on its way to a log or a length."""
        by_scope: dict[ast.AST, list[_Filled]] = {}
        for filled in self.found:
            by_scope.setdefault(filled.module.scope_around(filled.node), []).append(filled)
        for group in by_scope.values():
            longest = max(group, key=lambda filled: _length(filled.text))
            called = tuple(name for filled in group for name in filled.called)
            seen.update(_places(longest.text))
            frame = self.t.frame_around(longest.module, longest.node)
            yield FoundMessage(frame, longest.node, _role(called), longest.node, STRAY)


def _consumes(use: ast.expr, prompt: ast.expr) -> bool:
    """`ask(prompt)` gives an answer, which would be slow to trace. `dedent(prompt)` gives text."""
    if not isinstance(use, ast.Call):
        return isinstance(use, ast.Dict)
    given = [*use.args, *(keyword.value for keyword in use.keywords)]
    return prompt in given and last_name(use.func) not in _KEEP_TEXT


def _cannot_be_cut_after(module: Module, use: ast.AST) -> bool:
    """No mark matches `prompt.upper()`. A digest, a log line or a tool's result is never cut."""
    if isinstance(use, ast.Subscript):  # `prompt[:500]`
        return _cannot_be_cut_after(module, module.parents[use])
    if isinstance(use, ast.Call):
        return bool(names.words(last_name(use.func)) & _ONLY_READS) or _is_logging(use)
    if isinstance(use, ast.Attribute):
        return use.attr in _RESPELL
    if isinstance(use, ast.Dict):
        role = entries_of(use).get("role")
        return isinstance(role, ast.Constant) and role.value not in ROLES
    return False


def _is_logging(call: ast.Call) -> bool:
    """`logger.info(...)`, or `self.log.debug(...)`."""
    if not isinstance(call.func, ast.Attribute):
        return False
    return bool(names.words(last_name(call.func.value)) & _LOGS)


def _is_a_method(module: Module, node: ast.expr) -> bool:
    """`text.strip`, which holds nothing until it is called."""
    call = module.parents[node]
    return isinstance(node, ast.Attribute) and isinstance(call, ast.Call) and call.func is node


def _names_of(module: Module, node: ast.expr) -> tuple[str, ...]:
    """("text", "from_system", "content"), for `text` in `Message.from_system(content=text)`."""
    found = []
    if isinstance(node, ast.Name):
        found.append(node.id)
    parent, receiver = module.parents[node], module.receiver(node)
    if isinstance(receiver, ast.Call) and node is not receiver.func:
        if "system" in names.words(last_name(receiver.func)):
            found.append(last_name(receiver.func))
        match receiver.args:
            case [ast.Constant(value=str(role)), *_] if role in ROLES:  # `Message("system", text)`
                found.append(ROLES[role])
    if isinstance(parent, ast.keyword) and parent.arg:
        found.append(parent.arg)
    if isinstance(parent, ast.Dict):
        for key, value in entries_of(parent).items():
            if value is node:
                found.append(str(key))
    return tuple(found)


def _length(text: Text) -> int:
    return len(sample(text))


def _places(text: Text) -> set[Place]:
    return {part.place for part in walk(text) if isinstance(part, Literal)}
