import random
import shutil

import pytest

from codemod.source.patch import patch, stats
from codemod.source.tree import open_tree
from codemod.source.write import write
from tests.support.folders import git, lay, snapshot

NAMES = ["a.py", "with space.py", "é ñ.py", 'quo"te\\.py', "tab\t.py", "new folder/b.py"]
LINES = [
    b"a\n",
    b"b\r\n",
    b"c\rd\n",
    b"\n",
    b"\f\n",
    b"\xe9\x85\n",
    b"-- x\n",
    b"++ y\n",
    b"@@ z\n",
]


def content(rng, old):
    lines = (old or b"").splitlines(keepends=True) or rng.choices(LINES, k=rng.choice([0, 2, 40]))
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(lines) + 1)
        lines[at : at + rng.randrange(3)] = rng.choices(LINES, k=rng.randrange(3))
    return None if rng.random() < 0.2 else b"".join(lines) + rng.choice([b"", b"", b"end"])


@pytest.mark.parametrize("repository", [True, False])
@pytest.mark.parametrize("cwd", ["project", "project/sub", "."])
def test_applying_the_patch_equals_writing(tmp_path, monkeypatch, repository, cwd):
    rng = random.Random(f"{repository}{cwd}")
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    lay(ours / "project", {"pyproject.toml": "", "sub/keep": "", "sub/a.py": "x\n"})
    (ours / "project/sub/a.py").chmod(0o755)
    if repository:
        git(ours / "project", "init")
    shutil.copytree(ours, theirs)
    monkeypatch.chdir(ours / cwd)
    for _ in range(15):
        tree = open_tree([ours / "project/sub"])
        files = {f"sub/{name}": content(rng, tree.read(f"sub/{name}")) for name in NAMES}
        data = patch(tree, files)
        counts = git(theirs / cwd, "apply", "--numstat", "-z", feed=data).decode().split("\0")[:-1]
        assert [f"{added}\t{removed}\t{path}" for path, added, removed in stats(data)] == counts
        git(theirs / cwd, "apply", "--whitespace=nowarn", feed=data)
        write(tree, files)
        assert snapshot(theirs) == snapshot(ours)


def test_a_patch_that_reaches_above_the_current_folder_is_for_the_root(tmp_path, monkeypatch):
    lay(tmp_path, {"pyproject.toml": "", "sub/a.py": "a\n"})
    monkeypatch.chdir(tmp_path / "sub")
    tree, files = open_tree([]), {"sub/a.py": b"b\n", "top.py": b"c\n"}
    assert stats(patch(tree, files)) == [("sub/a.py", 1, 1), ("top.py", 1, 0)]


def test_distant_edits_make_small_hunks(tmp_path):
    lines = [b"def f%d():\n    pass\n\n" % n for n in range(3000)]
    tree = open_tree([lay(tmp_path, {"a.py": b"".join(lines)})])
    new = b"".join([b"import x\n", *lines[:1500], b"y\n", *lines[1500:], b"z\n"])
    data = patch(tree, {"a.py": new})
    assert stats(data) == [("a.py", 3, 0)]
    assert data.count(b"\n@@") == 3


def test_no_change_is_no_patch(tmp_path):
    tree = open_tree([lay(tmp_path, {"a.py": "a\n"})])
    assert patch(tree, {"a.py": b"a\n", "gone.py": None}) == b""
    assert stats(b"") == []
