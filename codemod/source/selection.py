"""From the paths that the user named to the files that may be read and edited."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from codemod.errors import FileError
from codemod.source.ignore import Patterns
from codemod.source.root import find_root, project_of
from codemod.source.walk import Listing, walk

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
    listing = walk(root, Patterns(exclude))
    named = {_relative(place, root) for place in present}
    folders = tuple("" if name == "." else name + "/" for name in named)

    def chosen(found: Sequence[str]) -> list[str]:
        return [path for path in found if path in named or path.startswith(folders)]

    errors += [
        FileError(path or ".", f"cannot be listed: {listing.unlisted[path]}")
        for path in chosen([*listing.unlisted])
    ]
    skipped = [FileError(path, why) for path in named if (why := _why_not(path, root, listing))]
    skipped += [
        FileError(path, "a link: name the place that it leads to")
        for path in chosen(listing.links)
        if path.endswith(".py") or os.path.isdir(root / path)
    ]
    mine = chosen(listing.files)
    skipped += [
        FileError(path, "a notebook that mentions a model: notebooks are not migrated")
        for path in mine
        if path.endswith(".ipynb") and _mentions_model(root / path)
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


def _why_not(path: str, root: Path, listing: Listing) -> str | None:
    for part in (path, *map(str, PurePosixPath(path).parents)):
        if part in listing.left_out:
            return listing.left_out[part]
    known = path.endswith((".py", ".ipynb")) or os.path.isdir(root / path)
    return None if known else "not a .py file"


def _leads_to_own_file(link: Path, root: Path) -> bool:
    return os.path.isfile(link) and link.resolve().is_relative_to(root)


def _mentions_model(notebook: Path) -> bool:
    try:
        with notebook.open("rb") as file:
            return any(word in line for line in file for word in _MODEL_WORDS)
    except OSError:
        return True
