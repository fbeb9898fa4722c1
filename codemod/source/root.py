"""Which folder is the project that some paths belong to."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

_SIGNS = ("requirements*.txt", "setup.cfg", "Pipfile", "Dockerfile", ".gitignore", "*.py")


def find_root(paths: Sequence[Path]) -> Path:
    """`paths` exist, and are resolved."""
    cwd = Path.cwd()
    folders = [path if path.is_dir() else path.parent for path in paths] or [cwd]
    common = Path(os.path.commonpath(folders))
    if marked := project_of(common):
        return marked
    if cwd in _upwards(common) and any(any(cwd.glob(sign)) for sign in _SIGNS):
        common = cwd
    # Imports name a package from the folder above it.
    outside = (folder for folder in _upwards(common) if not (folder / "__init__.py").exists())
    return next(outside, common)


def project_of(folder: Path) -> Path | None:
    """The git top level, else the nearest folder with a pyproject.toml."""
    for name in (".git", "pyproject.toml"):
        for above in _upwards(folder):
            if os.path.exists(above / name):
                return above
    return None


def git_top(folder: Path) -> Path | None:
    return next((p for p in (folder, *folder.parents) if os.path.exists(p / ".git")), None)


def _upwards(folder: Path) -> Iterator[Path]:
    """`folder` and its parents, short of those that hold everything and are no project."""
    shared = {os.path.realpath(p) for p in (os.path.expanduser("~"), tempfile.gettempdir())}
    for above in (folder, *folder.parents):
        if str(above) in shared or above == above.parent:
            return
        yield above
