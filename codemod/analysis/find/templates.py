"""The long texts of a project that read like prompts: in its source, and in its prompt files."""

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from codemod.analysis.modules import Module
from codemod.analysis.project import Project, is_test
from codemod.analysis.sites import Place
from codemod.analysis.syntax import Def, last_name
from codemod.analysis.template import Literal, Text
from codemod.analysis.trace import files, names, placeholders, registry
from codemod.source.deferred import Deferred
from codemod.source.nodes import children
from codemod.source.search import may_hold_a_string_of

_NAMED_LIKE_A_PROMPT = frozenset({"prompt", "instruction", "system", "persona", "rubric", "llm"})
_OPENING = 600  # characters
_SPEAKS_TO_A_MODEL = re.compile(
    r"\b(you are (an?|the)|you're an?|you will be (given|provided)|your (task|job|role|goal) is"
    r"|act as|eres una?|você é)\b|你是",
    re.IGNORECASE,
)
_OPENS_OTHER_TEXT = re.compile(
    r"(?i:<(!doctype|html|body|div|table|script|svg|\?xml)\b)|(SELECT|WITH|CREATE|INSERT|Dear) "
)
_NAMED_LIKE_OTHER_TEXT = frozenset(
    {
        "html",
        "sql",
        "email",
        "mail",
        "letter",
        "help",
        "usage",
        "epilog",
        "readme",
        "license",
        "terms",
    }
    | {"print", "echo", "write", "markdown", "doc", "example", "sample", "demo"}
)
_MAX_SIGNS = 0.015  # for each character; code has several times as many
_MAX_DATA_BYTES = 300_000
_MAX_DEPTH = 5


@dataclass(frozen=True)
class LongString:
    module: Module
    node: ast.Constant | ast.JoinedStr
    names: tuple[str, ...]  # of what it is assigned to, and of the function around it


@dataclass(frozen=True)
class FileTemplate:
    literal: Literal
    keys: tuple[str, ...] = ()  # that lead to it, in a YAML, TOML or JSON file


def long_strings(
    project: Project, least: int, paths: Container[str] | None
) -> Iterator[LongString]:
    """Those of `least` characters or more.

    A prompt can be put together from several strings, so half as many do for one that is clearly
    part of a prompt.
    """
    for path, data in project.sources.items():
        if paths is not None and path not in paths:
            continue
        if path not in project.tree.targets or not may_hold_a_string_of(least // 2, data):
            continue
        module = project.module(path)
        if module is None or project.is_generated(path):
            continue
        for node in _long_nodes(module, least // 2):
            text, around = _written(node), _names_around(module, node)
            is_long_prose = len(text) >= least and _is_plain_prose(text, around)
            if is_long_prose or reads_like_a_prompt(text, (*around, path)):
                yield LongString(module, node, around)


def _long_nodes(module: Module, least: int) -> Iterator[ast.Constant | ast.JoinedStr]:
    """Goes only into the nodes that are long enough to hold one."""
    pending: list[ast.AST] = [module.file.tree]
    while pending:
        parent = pending.pop()
        for node in reversed(children(parent)):
            module.parents[node] = parent
            if isinstance(node, ast.Constant | ast.JoinedStr):
                if len(_written(node)) >= least and not isinstance(parent, ast.Expr):
                    yield node
            elif _may_hold_one(module, node, least):
                pending.append(node)


def _may_hold_one(module: Module, node: ast.AST, least: int) -> bool:
    if isinstance(node, Deferred):
        return may_hold_a_string_of(least, node.source)
    if isinstance(node, ast.stmt):
        start, end = module.file.offsets_of_lines(node.lineno, node.end_lineno or node.lineno)
        return end - start >= least
    return True


def _written(node: ast.expr) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_written, node.values))
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return ""


def _names_around(module: Module, node: ast.AST) -> tuple[str, ...]:
    found = []
    for around in module.ancestors(node):
        match around:
            case ast.keyword(arg=str(name)):
                found.append(name)
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
                found += names.segments(target)
            case ast.arguments():  # it is a default
                found += [parameter.arg for parameter in (*around.args, *around.kwonlyargs)]
            case ast.Call():
                found.append(last_name(around.func))
        if isinstance(around, Def | ast.ClassDef):
            found.append(around.name)
            break
    return tuple(reversed(found))


def reads_like_a_prompt(text: str, around: tuple[str, ...]) -> bool:
    """By a name around it, or by its first words."""
    opening = text.lstrip()[:_OPENING]
    if _OPENS_OTHER_TEXT.match(opening):
        return False
    if any(names.words(name) & _NAMED_LIKE_A_PROMPT for name in around):
        return True
    return _SPEAKS_TO_A_MODEL.search(opening) is not None


def _is_plain_prose(text: str, around: tuple[str, ...]) -> bool:
    """Not markup, a query or code, and not named like something that is written for people."""
    if _OPENS_OTHER_TEXT.match(text.lstrip()):
        return False
    if any(names.words(name) & _NAMED_LIKE_OTHER_TEXT for name in around):
        return False
    signs = sum(map(text.count, "<>=;()[]_"))
    return signs <= len(text) * _MAX_SIGNS


def file_templates(
    project: Project, least: int, paths: Container[str] | None
) -> Iterator[FileTemplate]:
    """Those of `least` characters or more, that have placeholders."""
    tree = project.tree
    for path in tree.files:
        if paths is not None and path not in paths:
            continue
        if not path.endswith((*registry.TEXT_FILES, *registry.DATA_FILES)) or is_test(path):
            continue
        if not registry.is_kept_with_prompts(path) and not _is_named_in_source(project, path):
            continue
        data = tree.read(path) or b""
        if len(data) < least or (b"{" not in data and b"$" not in data):
            continue
        text = files.text_in(tree, path)
        source = (text.exact if text else None) or ""
        for keys, string in _strings_in(source, path):
            called = (path, *keys)
            if len(string) < least:
                continue
            if reads_like_a_prompt(string, called) or _is_plain_prose(string, called):
                place = files.place_of(string, source, Place(path, 1)) if keys else Place(path, 1)
                literal = Literal(string, place)
                if placeholders.syntax_of(Text([literal])):
                    yield FileTemplate(literal, keys)


def _is_named_in_source(project: Project, path: str) -> bool:
    name = path.rpartition("/")[2].encode()
    holders = project.paths_holding(files.stem_of(path).rpartition("-")[2])
    return not path.endswith(".json") and any(name in project.sources[p] for p in holders)


def _strings_in(source: str, path: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each with the keys that lead to it."""
    if not path.endswith(registry.DATA_FILES):
        yield (), source
        return
    if len(source) > _MAX_DATA_BYTES:
        return
    try:
        data = files.data_in(source, path.rpartition(".")[2])
    except ValueError:
        return
    pending: list[tuple[tuple[str, ...], object]] = [((), data)]
    seen = set()  # YAML can refer to one value many times
    while pending:
        keys, value = pending.pop()
        if isinstance(value, str):
            yield keys, value
        elif isinstance(value, dict | list) and id(value) not in seen and len(keys) < _MAX_DEPTH:
            seen.add(id(value))
            entries = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([((*keys, str(key)), item) for key, item in entries])
