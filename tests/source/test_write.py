import errno
import itertools
import os
import signal

import pytest

from codemod.errors import UserError
from codemod.source.tree import open_tree
from codemod.source.write import uncommitted, write
from tests.support.folders import git, lay, snapshot

CHANGES = {"a.py": b"new a", "b.py": b"new b", "old.py": None, "made/new.py": b"new"}


@pytest.fixture
def tree(tmp_path):
    root = lay(tmp_path / "project", {"a.py": "a", "b.py": "b", "old.py": "old"})
    (root / "a.py").chmod(0o750)
    tree = open_tree([root])
    for path in CHANGES:
        tree.read(path)
    return tree


def refused(tree, message, files=CHANGES):
    before, names = snapshot(tree.root.parent), sorted(tree.root.rglob("*"))
    with pytest.raises(UserError, match=f"{message}.*Nothing was changed"):
        write(tree, files)
    assert snapshot(tree.root.parent) == before
    assert sorted(tree.root.rglob("*")) == names


def before_call(monkeypatch, name, number, action):
    real, calls = getattr(os, name), itertools.count()

    def call(*arguments):
        if next(calls) == number:
            action()
        return real(*arguments)

    monkeypatch.setattr(os, name, call)


def disk_is_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_all_changes_land_with_their_modes_and_a_new_time(tree):
    os.utime(tree.root / "a.py", (0, 0))
    write(tree, CHANGES)
    after = snapshot(tree.root)
    assert {path: data for path, (data, _) in after.items()} | {"old.py": None} == CHANGES
    assert "old.py" not in after
    assert after["a.py"][1] & 0o777 == 0o750
    assert (tree.root / "a.py").stat().st_mtime > 0


@pytest.mark.parametrize(
    ("step", "number"), [*(("fsync", n) for n in range(6)), *(("replace", n) for n in range(3))]
)
def test_a_full_disk_at_any_step_changes_nothing(tree, monkeypatch, step, number):
    before_call(monkeypatch, step, number, disk_is_full)
    refused(tree, "No space left")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("step", "number"), [("fsync", 0), ("replace", 0), ("replace", 2)])
def test_an_interruption_changes_nothing(tree, monkeypatch, stop, step, number):
    handler = signal.signal(stop, signal.default_int_handler)
    before_call(monkeypatch, step, number, lambda: signal.raise_signal(stop))
    refused(tree, "interrupted")
    assert signal.signal(stop, handler) is signal.default_int_handler


def test_a_read_only_file_changes_nothing(tree):
    (tree.root / "b.py").chmod(0o444)
    refused(tree, r"b\.py: it is read-only")


@pytest.mark.parametrize("path", CHANGES)
def test_a_file_saved_since_it_was_read_is_kept(tree, path):
    lay(tree.root, {path: "the user's edit"})
    refused(tree, "changed after it was read")


def test_a_file_saved_while_we_write_is_kept(tree, monkeypatch):
    before_call(monkeypatch, "replace", 1, lambda: lay(tree.root, {"b.py": "edit"}))
    with pytest.raises(UserError, match="changed after it was read"):
        write(tree, CHANGES)
    assert [data for _, (data, _) in sorted(snapshot(tree.root).items())] == [b"a", b"edit", b"old"]


def test_a_failed_undo_keeps_the_new_module_and_says_so(tree, monkeypatch):
    before_call(monkeypatch, "replace", 2, disk_is_full)
    before_call(monkeypatch, "replace", 3, disk_is_full)
    with pytest.raises(UserError, match=r"could not be put back: .*new\.py, .*a\.py"):
        write(tree, CHANGES)
    assert (tree.root / "made/new.py").exists()


@pytest.mark.parametrize("path", ["link.py", "up/x.py", "../x.py"])
def test_nothing_is_written_through_a_link_or_outside(tree, path):
    (tree.root / "link.py").symlink_to("a.py")
    (tree.root / "up").symlink_to(lay(tree.root.parent / "other", {"y": ""}))
    refused(tree, "a link, or outside", {**CHANGES, path: b"x"})


def test_uncommitted_names_what_git_could_not_give_back(tree):
    paths = ["a.py", "b.py", "old.py", "é dir/c.py", "absent.py"]
    assert uncommitted(tree, paths) == []
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        git(tree.root, *command)
    lay(tree.root, {"a.py": "edited", "b.py": "staged", "é dir/c.py": "", "other.py": ""})
    git(tree.root, "add", "b.py")
    assert uncommitted(tree, paths) == ["a.py", "b.py", "é dir/c.py"]
