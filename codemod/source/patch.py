"""Changes as a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from codemod.source.git import git_top
from codemod.source.tree import Tree

_CONTEXT = 3
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def patch(tree: Tree, files: Mapping[str, bytes | None]) -> bytes:
    """A value of None deletes the file."""
    changed = sorted(path for path in files if files[path] != tree.read(path))
    cwd = Path.cwd()
    folder = cwd if all((tree.root / path).is_relative_to(cwd) for path in changed) else tree.root
    base = git_top(folder) or folder  # git reads a patch's paths from there
    parts: list[bytes] = []
    for path in changed:
        full, old, new = tree.root / path, tree.read(path), files[path]
        name = os.fsencode(full.relative_to(base).as_posix())
        parts += _header(name, full, old, new)
        parts += _hunks(_lines(old), _lines(new))
    return b"".join(parts)


def reaches_above(patch: bytes) -> bool:
    """Would `git apply`, run here, silently pass over some of its files?"""
    cwd = Path.cwd()
    top = git_top(cwd) or cwd
    return top != cwd and any(not (top / name).is_relative_to(cwd) for name, _, _ in stats(patch))


def stats(patch: bytes) -> list[tuple[str, int, int]]:
    """(path, lines added, lines removed) for each file."""
    from unidiff.patch import PatchSet

    files = PatchSet(io.StringIO(patch.decode("latin-1"), newline="\n"))
    return [(_unquote(file.path), file.added, file.removed) for file in files]


def _header(name: bytes, file: Path, old: bytes | None, new: bytes | None) -> Iterator[bytes]:
    before, after = _quote(b"a/" + name), _quote(b"b/" + name)
    yield b"diff --git %s %s\n" % (before, after)
    if old is None:
        yield b"new file mode 100644\n"
    elif new is None:
        yield b"deleted file mode %s\n" % (b"100755" if file.stat().st_mode & 0o100 else b"100644")
    if old or new:
        end = b"\t\n" if b" " in name else b"\n"
        yield b"--- " + (b"/dev/null\n" if old is None else before + end)
        yield b"+++ " + (b"/dev/null\n" if new is None else after + end)


def _quote(name: bytes) -> bytes:
    escaped = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped


def _unquote(name: str) -> str:
    if not name.startswith('"'):
        return name
    return os.fsdecode(name[1:-1].encode().decode("unicode_escape").encode("latin-1"))


def _lines(data: bytes | None) -> list[bytes]:
    return io.BytesIO(data or b"").readlines()  # git ends a line at \n alone


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    matcher = difflib.SequenceMatcher(
        None, old[head : len(old) - tail], new[head : len(new) - tail]
    )
    changes = [
        (head + a, head + b, head + c, head + d)
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal"
    ]
    groups: list[list[tuple[int, int, int, int]]] = []
    for change in changes:
        if not groups or change[0] - groups[-1][-1][1] > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(change)
    for group in groups:
        (old_start, _, new_start, _), (_, old_end, _, new_end) = group[0], group[-1]
        before, after = min(_CONTEXT, old_start), min(_CONTEXT, len(old) - old_end)
        yield b"@@ -%s +%s @@\n" % (
            _range(old_start - before, old_end + after),
            _range(new_start - before, new_end + after),
        )
        at = old_start - before
        for a, b, c, d in group:
            yield from _marked(b" ", old[at:a])
            yield from _marked(b"-", old[a:b])
            yield from _marked(b"+", new[c:d])
            at = b
        yield from _marked(b" ", old[at : old_end + after])


def _shared(old: list[bytes], new: list[bytes]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _marked(sign: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")
