"""Paths that the program computes, and the files of the project that they name."""

from __future__ import annotations

import io
import json
import posixpath
import tomllib
from collections.abc import Callable
from fnmatch import fnmatchcase
from glob import escape
from typing import TYPE_CHECKING

from codemod.analysis.modules import Module
from codemod.analysis.sites import Place, Verdict
from codemod.analysis.template import NOWHERE, Hole, Literal, Text, Weight, holes, spellings, worst
from codemod.analysis.trace import containers, verdicts
from codemod.analysis.trace.values import Items, Value, each, one_of

if TYPE_CHECKING:
    from codemod.analysis.trace.tracer import Tracer

ROOT = "/<root>/"  # stands for the tree's root
MAX_BYTES = 2_000_000
_MAX_MATCHES = 24
_ANY = "\0"


def path_member(path: Text, name: str) -> Value | None:
    if name == "parent":
        return parent(path)
    if name != "parents":
        return None
    found = [parent(path)]
    for _ in range(7):
        found.append(parent(found[-1]))
    return Items(tuple(found))


def parent(path: Text) -> Text:
    known = path.exact
    if known is None:
        return Text([verdicts.computed("a folder", [path])])
    return Text([Literal(posixpath.dirname(known), NOWHERE)])


def joined(parts: list[Text]) -> Text:
    slash = Literal("/", NOWHERE)
    return Text([item for part in parts for item in (slash, *part.bare.parts)][1:])


def read(t: Tracer, path: Text, reader: Module, name: str, encoding: str | None) -> Value:
    """The text of the file at `path`, or of each file that it can be."""
    found = [text for match in find(t, path, reader) if (text := _text(t, match, encoding))]
    if found:
        return one_of(found)
    hole = worst(holes(path))
    if hole and hole.verdict is Verdict.PER_REQUEST:
        return verdicts.fetched(name, [path])
    return Hole(name, Verdict.CONSTANT, "is read from a file", Weight.DERIVED, unsized=True)


def find(t: Tracer, path: Text, reader: Module) -> list[str]:
    found: list[str] = []
    for spelled in spellings(path, _ANY) or ():
        parts = [part for part in posixpath.normpath(spelled).split("/") if part not in ("", "..")]
        # The working folder is not known, so let ever shorter endings of the path do.
        for start in range(len(parts)):
            ending = "/".join(parts[start:])
            if ending.startswith(_ANY) and "/" in ending:
                continue
            if matches := _ending_in(t, ending, whole=start == 0):
                found += matches if _ANY in ending else [_nearest(matches, reader.path)]
                break
    return list(dict.fromkeys(found))[:_MAX_MATCHES]


def _ending_in(t: Tracer, ending: str, whole: bool) -> list[str]:
    files = t.project.tree.files
    if _ANY not in ending:
        exact = ending.removeprefix(ROOT[1:])
        if exact != ending:
            return [exact] if exact in files else []
        return [path for path in files if path == ending or path.endswith(f"/{ending}")]
    if "/" not in ending and (not whole or ending.startswith(_ANY)):
        return []  # a bare `*.txt` could be any file
    pattern = "*/" + escape(ending).replace(_ANY, "*")
    return [p for p in files if fnmatchcase(ROOT + p, pattern) and not p.endswith((".py", ".pyc"))]


def _nearest(paths: list[str], reader: str) -> str:
    return max(paths, key=lambda path: (len(posixpath.commonpath([path, reader])), -len(path)))


def _text(t: Tracer, path: str, encoding: str | None) -> Text | None:
    data = t.project.tree.read(path)
    if data is None or len(data) > MAX_BYTES:
        return None
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8", errors="replace").read()
    except (LookupError, ValueError):  # the program names no text encoding, or the wrong one
        return None
    return Text([Literal(text.removeprefix("\ufeff"), Place(path, 1))])


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except Exception as error:  # a value that does not fit its tag can raise anything
        raise ValueError from error


PARSERS: dict[str, Callable[[str], object]] = {
    "json": json.loads,
    "toml": tomllib.loads,
    "yaml": _yaml,
    "yml": _yaml,
}


def parsed(source: Value, syntax: str, name: str) -> Value:
    """`json.load(source)` and the like."""

    def parse(option: Value) -> Value:
        literals = [p for p in getattr(option, "parts", ()) if isinstance(p, Literal)]
        if not (isinstance(option, Text) and literals and (text := option.exact)):
            return verdicts.computed(name, [option])
        try:
            return containers.from_data(PARSERS[syntax](text), literals[0].place)
        except (ValueError, RecursionError):
            return Hole(
                name, evidence=f"comes from {literals[0].place.path}, which is not {syntax}"
            )

    return each(source, parse)
