"""Finds a prompt by its name, where the loader that takes the name cannot be followed.

A loader may list a folder, keep a registry or sit in a library. What it returns for "refund" is
still the project's `prompts/refund.j2`, or the entry `refund` of its `prompts.yaml`.
"""

import posixpath
from functools import lru_cache

from codemod.analysis.trace import files, names
from codemod.analysis.trace.values import NOTHING, Table, Value, one_of, options
from codemod.source.tree import Tree

JINJA_FILES = (".j2", ".jinja", ".jinja2")
TEMPLATE_FILES = (*JINJA_FILES, ".prompt", ".prompty", ".tmpl", ".tpl", ".mustache", ".hbs")
TEXT_FILES = (*TEMPLATE_FILES, ".txt", ".md")
DATA_FILES = (".yaml", ".yml", ".toml", ".json")
PROMPT_WORDS = frozenset({"prompt", "instruction", "template", "tpl", "persona"})
ANY_KEY = "*"
_MAX_NAME = 200  # characters
_MAX_NAMESAKES = 8  # such as one file for each language


def is_kept_with_prompts(path: str) -> bool:
    return path.endswith(TEMPLATE_FILES) or bool(names.words(path) & PROMPT_WORDS)


def spells_out_a_file(name: str) -> bool:
    """True for "refund.j2" and for "shop.prompts:refund", which can mean nothing else."""
    return name.endswith(TEXT_FILES) or names_an_entry(name)


def names_an_entry(name: str) -> bool:
    address = name.rpartition("://")[2]
    return ":" in address and " " not in address


@lru_cache(maxsize=4096)
def look_up(tree: Tree, name: str, reader: str) -> Value:
    """The text or the data that `name` stands for, or NOTHING.

    It can be "refund", "shop/refund.j2", "shop.refund", "builtin://refund.j2", a file and a key as
    in ".prompts:refund.system", or a key alone as in "refund.system".
    """
    if len(name) > _MAX_NAME or "\n" in name:
        return NOTHING
    address, _, keys = name.rpartition("://")[2].partition(":")
    paths = _files_named(tree, address, reader, any_name=bool(keys))
    if paths:
        return one_of(entry(contents(tree, path), keys) for path in paths)
    if keys or not address:
        return NOTHING

    file, _, keys = address.partition(".")
    for path in _files_named(tree, file, reader):
        found = entry(contents(tree, path), keys)
        if found is not NOTHING:
            return found
    by_path = {}
    for path in _collections(tree):
        if file.encode() in (tree.read(path) or b""):
            data = contents(tree, path)
            found = one_of([entry(data, address), entry(data, f"prompts.{address}")])
            if found is not NOTHING:
                by_path[path] = found
    if not by_path:
        return NOTHING
    return by_path[files.nearest(list(by_path), reader)[0]]


def _files_named(tree: Tree, address: str, reader: str, any_name: bool = False) -> list[str]:
    """A bare word means a file only if that is named like prompts, or `any_name` will do."""
    has_suffix = address.lstrip(".").endswith((*TEXT_FILES, *DATA_FILES))  # not ".tpl"
    if not has_suffix and "/" not in address:
        address = address.replace(".", "/")
    ending = posixpath.normpath("/" + address.lstrip("./"))
    found = []
    for path in files.by_stem(tree).get(files.stem_of(ending), []):
        if has_suffix:
            matches = f"/{path}".endswith(ending)
        else:
            stem = posixpath.join("/", posixpath.dirname(path), files.stem_of(path))
            readable = path.endswith((*TEXT_FILES, *DATA_FILES))
            matches = (
                readable and stem.endswith(ending) and (any_name or is_kept_with_prompts(path))
            )
        if matches:
            found.append(path)
    return files.nearest(found, reader)[:_MAX_NAMESAKES]


@lru_cache(maxsize=2)
def _collections(tree: Tree) -> list[str]:
    """Files such as `prompts.yaml`."""
    found = []
    for path in tree.files:
        if path.endswith(DATA_FILES) and "prompt" in names.words(path):
            found.append(path)
    return found


def contents(tree: Tree, path: str) -> Value:
    text = files.text_in(tree, path)
    if text is None:
        return NOTHING
    if path.endswith(DATA_FILES):
        return files.parsed(text, path.rpartition(".")[2], path)
    return text


def entry(data: Value, keys: str) -> Value:
    """`data["a"]["b"]` for the keys "a.b", or NOTHING."""
    for key in filter(None, keys.split(".")):
        found = []
        for option in options(data):
            if isinstance(option, Table) and key in option.entries:
                found.append(option.entries[key].get())
            elif isinstance(option, Table) and key == ANY_KEY:
                found += [lazy.get() for lazy in option.entries.values()]
        data = one_of(found)
    return data
