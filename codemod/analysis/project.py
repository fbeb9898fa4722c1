"""The project's modules: which one an import means, and which ones mention a name."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from codemod.analysis.modules import Module
from codemod.source.search import Written, code_of, is_used, stored_attributes
from codemod.source.tree import Tree

MAX_FILES = 100  # that are searched for the uses of one name
_FEW_FILES = 16
# Patterns only choose which files to parse, so each matches every way to write its construct.
_GAP = r"[\s\\]"  # between two tokens: white space, or a backslash that joins lines
_FUNCTION = re.compile(rf"def{_GAP}+([\w\x80-\xff]+){_GAP}*[(\[]".encode())
_CLASS = re.compile(rf"class{_GAP}+([\w\x80-\xff]+){_GAP}*[(:\[]".encode())
_BASES = re.compile(rf"class{_GAP}+[\w\x80-\xff]+{_GAP}*([(\[][^)]*)".encode())
_WORD = re.compile(rb"[\w\x80-\xff]+")
_ONLY_WORDS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))  # a table for `translate`
# A project file of the same name, such as `integrations/openai.py`, does not stand for these.
_LIBRARIES = sys.stdlib_module_names | {
    *("openai", "litellm", "anthropic", "groq", "ollama", "azure", "google", "requests", "httpx"),
    *("langchain", "langchain_core", "langchain_openai", "pydantic", "jinja2", "yaml", "redis"),
}
# Libraries whose names projects often give to a folder of their own, while they use both.
SHADOWED = frozenset({"agents"})
_TEST = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|tests\.py$|conftest\.py$)")


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


@dataclass(frozen=True)
class _Headers:
    """For each word in a `def` or `class` line, the files that have it there."""

    names: dict[bytes, list[str]]
    bases: dict[bytes, list[str]]


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._python = frozenset(tree.python)
        self._modules: dict[str, Module | None] = {}
        self._imports: dict[tuple[str, str], str | None] = {}
        self._before: Project | None = None  # the project that this one is an edit of
        self._edited: list[str] = []
        self._stores: dict[str, list[str]] = {}
        self._stored: dict[str, frozenset[bytes]] = {}
        self._mentions: dict[str, list[str]] = {}

    def changed(self, files: Mapping[str, bytes]) -> "Project":
        """As it would be with `files` written. The other modules are not indexed again."""
        project = Project(self.tree.changed(files))
        for path, module in self._modules.items():
            if module and path not in files:
                project._modules[path] = module
        project._before = self
        project._edited = sorted(files.keys() & project.sources.keys())
        project._stores = self._stores  # an edit stores to no attribute
        project._stored = self._stored
        return project

    def module(self, path: str) -> Module | None:
        if path not in self._modules:
            file = self.tree.skim(path) if path in self._python else None
            self._modules[path] = Module(file) if file else None
        return self._modules[path]

    def modules(self, paths: Iterable[str]) -> Iterator[Module]:
        """Those of the files that parse."""
        for path in paths:
            module = self.module(path)
            if module:
                yield module

    def module_at(self, stem: str) -> Module | None:
        return self.module(posixpath.join(stem, "__init__.py")) or self.module(f"{stem}.py")

    def has_module(self, stem: str) -> bool:
        return f"{stem}.py" in self._python or posixpath.join(stem, "__init__.py") in self._python

    def exists(self, stem: str) -> bool:
        return stem in self._stems.get(posixpath.basename(stem), ())

    @cached_property
    def _stems(self) -> dict[str, set[str]]:
        """Modules and folders of modules, without `.py`, by their last part."""
        stems: dict[str, set[str]] = defaultdict(set)
        for path in self._python:
            stem = path.removesuffix(".py")
            while stem and stem not in stems[posixpath.basename(stem)]:
                stems[posixpath.basename(stem)].add(stem)
                stem = posixpath.dirname(stem)
        return stems

    def resolve(self, importer: str, name: str, level: int = 0) -> str | None:
        """The stem of the module that `importer` means by `name`, if it is in the project."""
        folder, tail = posixpath.dirname(importer), name.replace(".", "/")
        if level:
            stem = posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1), tail))
            if stem == ".":
                return ""
            return stem if self.exists(stem) else None
        if name.partition(".")[0] in _LIBRARIES:
            return None
        if (folder, name) not in self._imports:
            self._imports[folder, name] = self._nearest(folder, tail)
        return self._imports[folder, name]

    def _nearest(self, folder: str, tail: str) -> str | None:
        """For `import shop.rules` in `a/bot`, `a/shop/rules` is nearer than `b/shop/rules`."""
        ranked = []
        for stem in self._stems.get(posixpath.basename(tail), ()):
            if not f"/{stem}".endswith(f"/{tail}"):
                continue
            root = stem.removesuffix(tail)  # which would have to be on `sys.path`
            is_above = f"{folder}/".startswith(root)
            in_package = f"{root}__init__.py" in self._python
            is_module = self.has_module(stem)
            if is_above or (is_module and not in_package):
                shared = len(posixpath.commonpath([root, folder]))
                ranked.append((not in_package, is_module, is_above, shared, stem))
        if ranked:
            return max(ranked)[-1]
        inner = tail.removeprefix(f"{self.tree.root.name}/")
        if inner != tail and self.exists(inner):  # the root is itself the package
            return inner
        return None

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """The program's files. Tests pass made-up values, so they are no evidence."""
        paths = (path for path in sorted(self._python) if not is_test(path))
        return {path: self.tree.read(path) or b"" for path in paths}

    def check_encodings(self) -> None:
        """A file in UTF-16 shows none of the words that we look for, so it has to be named."""
        for path in sorted(self.tree.targets & self.sources.keys()):
            self.tree.check_encoding(path)

    def is_generated(self, path: str) -> bool:
        return b"Generated by codemod" in (self.tree.read(path) or b"")[:400]

    def paths_with(self, words: str) -> list[str]:
        if words not in self._mentions:
            wanted = words.encode()
            self._mentions[words] = [path for path, data in self.sources.items() if wanted in data]
        return self._mentions[words]

    def paths_holding(self, word: str) -> list[str]:
        """The program's files with this whole word, be it in code, a string or a comment."""
        if self._before is None:
            return self._index.get(word.encode(), [])
        paths = set(self._before.paths_holding(word))
        for path in self._edited:
            if word.encode() in self.sources[path]:
                paths.add(path)
        return sorted(paths)

    def paths_with_use(self, word: str, written: Written) -> list[str]:
        """Those of them in which it may be written in this way."""
        wanted, paths = word.encode(), self.paths_holding(word)
        if written is Written.ANYHOW:
            return paths
        return [path for path in paths if is_used(wanted, written, self.sources[path])]

    def has_in_code(self, word: str) -> bool:
        """Does any file have this name outside its strings and comments?"""
        for path in self.paths_holding(word):
            code = code_of(self.sources[path])
            if is_used(word.encode(), Written.ANYHOW, code) and not self.is_generated(path):
                return True
        return False

    @cached_property
    def _index(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path, data in self.sources.items():
            for word in set(data.translate(_ONLY_WORDS).split()):
                index[word].append(path)
        return index

    def modules_naming(self, *words: str) -> Iterator[Module]:
        """The program's files with one of these whole words, less the generated module."""
        paths: set[str] = set()
        for word in words:
            paths.update(self.paths_holding(word))
        return self.modules(path for path in sorted(paths) if not self.is_generated(path))

    def paths_that_may_store(self, name: str) -> list[str]:
        """Those that may set an attribute of this name, on something other than `self`."""
        if name not in self._stores:
            word, paths = name.encode(), self.paths_holding(name)
            self._stores[name] = [path for path in paths if word in self._stored_in(path)]
        return self._stores[name]

    def _stored_in(self, path: str) -> frozenset[bytes]:
        if path not in self._stored:
            self._stored[path] = stored_attributes(self.sources[path])
        return self._stored[path]

    def paths_that_may_extend(self, name: str) -> list[str]:
        """`class Anything(name)`."""
        return self._headers.bases.get(name.encode(), [])

    def paths_defining(self, name: str) -> list[str]:
        """The files with a function or class of this name."""
        return self._headers.names.get(name.encode(), [])

    @cached_property
    def _headers(self) -> _Headers:
        if self._before:  # an edit defines nothing, and the generated module is no evidence
            return self._before._headers
        headers = _Headers(defaultdict(list), defaultdict(list))
        for path, data in self.sources.items():
            for name in {*_FUNCTION.findall(data), *_CLASS.findall(data)}:
                headers.names[name].append(path)
            for name in set(_WORD.findall(b" ".join(_BASES.findall(data)))):
                headers.bases[name].append(path)
        return headers

    def users_of(self, name: str, home: str, classes: Sequence[str] = ()) -> list[str] | None:
        """The files that can mean the `name` that `home` defines. None if there are too many."""
        paths = self.paths_holding(name)
        if len(paths) > _FEW_FILES and self.paths_defining(name) != [home]:
            # Many things have this name, so take the files that also name its class or module.
            module = posixpath.basename(home.removesuffix(".py").removesuffix("/__init__"))
            near = {home}.union(*map(self.paths_holding, classes or [module]))
            paths = [path for path in paths if path in near]
        if len(paths) > MAX_FILES:
            return None
        # A file that only defines another thing of this name need not be parsed.
        word = name.encode()
        return [path for path in paths if is_used(word, Written.READ, self.sources[path])]
