"""From the paths that the user named to the files that may be read and edited."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from codemod.errors import FileError
from codemod.source.ignore import Patterns
from codemod.source.root import find_root, holds_everything, is_package, project_of
from codemod.source.walk import Listing, walk

_MAX_UNRELATED_ENTRIES = 20_000
_MODEL_WORDS = (b"openai", b"OpenAI", b"litellm", b"chat.completions", b"chat/completions")


@dataclass(frozen=True)
class Selection:
    root: Path
    files: list[str]
    targets: list[str]
    errors: list[FileError]
    skipped: list[FileError]


def select(paths: Sequence[Path], exclude: Sequence[str]) -> Selection:
    places = dict.fromkeys(map(_locate, paths))
    present = [place for place in places if os.path.lexists(place)]
    root = find_root([place.parent if place.is_symlink() else place for place in present])
    errors = [
        FileError(_relative(place, root), "no such file or folder")
        for place in places
        if not os.path.lexists(place)
    ]
    if not present:
        return Selection(root, [], [], errors, [])
    named = {_relative(place, root) for place in present}
    listing = _list(root, named, exclude)
    errors += [
        FileError(path, f"cannot be listed: {listing.unlisted[path]}")
        for path in _under(named, listing.unlisted)
    ]
    # A commit in this repository would not hold an edit to a submodule or another work tree.
    nested = _under(named, listing.repositories) if os.path.exists(root / ".git") else []
    foreign = {path for path in nested if not _under({path}, named)}
    mine = set(_under(named, listing.files)).difference(_under(foreign, listing.files))
    skipped = [
        *(FileError(path, "a repository of its own: name it to include it") for path in foreign),
        *_skipped(root, named, mine, listing),
    ]
    linked = [path for path in listing.links if _leads_to_own_file(root / path, root)]
    targets = [path for path in mine if path.endswith(".py")]
    return Selection(root, listing.files + linked, targets, sorted(errors), sorted(skipped))


def _locate(path: Path) -> Path:
    """Resolve `path`, unless it is a link that leads out of its project."""
    real = Path(os.path.realpath(path))
    if not os.path.islink(path):
        return real
    folder = Path(os.path.realpath(path.parent))
    project = project_of(folder) or (None if os.path.isdir(real) else folder)
    return real if project is None or real.is_relative_to(project) else folder / path.name


def _relative(place: Path, root: Path) -> str:
    return (place.relative_to(root) if place.is_relative_to(root) else place).as_posix()


def _under(named: set[str], paths: Iterable[str]) -> list[str]:
    folders = tuple("" if name == "." else name + "/" for name in named)
    return [path for path in paths if path in named or path.startswith(folders)]


def _list(root: Path, named: set[str], exclude: Sequence[str]) -> Listing:
    folders = tuple("" if name == "." else name + "/" for name in named)
    on_the_way = {f"{above}/" for name in named for above in PurePosixPath(name).parents}
    is_project = project_of(root) == root

    def needed(folder: str) -> bool:
        wanted = is_project or folder in on_the_way or folder.startswith(folders)
        return wanted or is_package(root / folder.partition("/")[0])

    # A pattern with a slash may be meant from the root, from here, or from its pyproject.toml.
    nearby = [root / folder for folder in {*on_the_way, *named}]
    homes = {root, Path.cwd(), *(f for f in nearby if os.path.exists(f / "pyproject.toml"))}
    start = re.compile(rf"^(!?)(?:\.|{re.escape(root.as_posix())})/")
    lines = [start.sub(r"\1/", line) for line in exclude]
    patterns = [Patterns(lines, home.as_posix().rstrip("/") + "/") for home in sorted(homes)]
    spare = 0 if holds_everything(root) else _MAX_UNRELATED_ENTRIES
    return walk(root, patterns if lines else [], needed, spare)


def _skipped(root: Path, named: set[str], mine: set[str], listing: Listing) -> Iterator[FileError]:
    for path in named:
        parts = (path, *map(str, PurePosixPath(path).parents))
        if why := next(filter(None, map(listing.left_out.get, parts)), None):
            yield FileError(path, why)
        elif not (path.endswith((".py", ".ipynb")) or os.path.isdir(root / path)):
            yield FileError(path, "not a .py file")
    for path in _under(named, listing.links):
        if path.endswith(".py") or os.path.isdir(root / path):
            yield FileError(path, "a link: name the place that it leads to")
    for path in mine:
        if path.endswith(".ipynb") and _mentions_model(root / path):
            yield FileError(path, "a notebook that mentions a model: notebooks are not migrated")


def _leads_to_own_file(link: Path, root: Path) -> bool:
    return os.path.isfile(link) and link.resolve().is_relative_to(root)


def _mentions_model(notebook: Path) -> bool:
    try:
        with notebook.open("rb") as file:
            return any(word in line for line in file for word in _MODEL_WORDS)
    except OSError:
        return True
