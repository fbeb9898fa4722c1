import os
import random
from pathlib import Path

import pytest

from codemod.source import selection
from codemod.source.tree import MAX_FILE_BYTES, open_tree
from tests.support.folders import git, lay


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = lay(tmp_path / "my projé", {"pyproject.toml": "", "src/app/a.py": "x = 1\n", "b.py": ""})
    monkeypatch.chdir(root)
    return root


def opened(*paths, exclude=()):
    return open_tree([Path(path) for path in paths], exclude)


def notes(found):
    return {note.path: note.message for note in found}


def test_the_whole_project_is_read_and_named_paths_are_targets(project, monkeypatch):
    for cwd, path in [
        (project, "src"),
        (project / "src/app", "."),
        (project.parent, project / "src"),
    ]:
        monkeypatch.chdir(cwd)
        tree = opened(path)
        assert tree.root == project
        assert tree.files == ("b.py", "pyproject.toml", "src/app/a.py")
        assert tree.python == ("b.py", "src/app/a.py")
        assert tree.targets == {"src/app/a.py"}
        assert (cwd / tree.show("b.py")).samefile(project / "b.py")


def test_the_git_top_level_wins_over_a_nearer_pyproject(project):
    git(project.parent, "init")
    assert opened("src").root == project.parent


def test_a_target_in_another_project_gets_its_own_root(project):
    other = lay(project.parent / "other", {"requirements.txt": "", "src/c.py": ""})
    tree = opened(other / "src")
    assert (tree.root, tree.targets) == (other, {"src/c.py"})
    assert tree.show("src/c.py") == str(other / "src/c.py")


def test_a_bare_package_is_seen_from_the_folder_above(tmp_path):
    lay(tmp_path, {"pkg/__init__.py": "", "pkg/sub/__init__.py": "", "pkg/sub/a.py": ""})
    lay(tmp_path, {"pkg/sub/.gitignore": "*.log"})
    assert opened(tmp_path / "pkg/sub/a.py").targets == {"pkg/sub/a.py"}


def test_a_home_folder_is_not_walked(tmp_path, monkeypatch):
    names = ["bot.py", "prompt.txt", "lib/__init__.py", "photos/x.py", "code/one/a.py", ".git/HEAD"]
    lay(tmp_path, dict.fromkeys(names, ""))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert opened("bot.py").files == ("bot.py", "lib/__init__.py", "prompt.txt")
    assert opened("code/one").files == ("a.py",)
    assert len(opened(".").targets) == 4


def test_little_of_an_unmarked_folder_is_walked_beyond_the_named_paths(tmp_path, monkeypatch):
    lay(tmp_path, {"bot.py": "", **{f"{name}/deep/x.py": "" for name in "abcdef"}})
    monkeypatch.setattr(selection, "_MAX_UNRELATED_ENTRIES", 3)
    monkeypatch.chdir(tmp_path)
    assert opened("f").python == ("bot.py", "f/deep/x.py")


def test_ignored_paths_stay_out_even_when_named(project):
    left = ["src/gen/g.py", "src/old.py", "env/e.py", "node_modules/n.py", "x/site-packages/s.py"]
    lay(project, dict.fromkeys([*left, "old.py", "env/pyvenv.cfg"], ""))
    lay(project, {".gitignore": "\ufeffgen/\r\n", "src/.gitignore": "/old.py"})
    tree = opened(".", *left)
    assert tree.targets == {"b.py", "old.py", "src/app/a.py"}
    assert notes(tree.skipped).keys() == set(left)
    assert tree.errors == []


@pytest.mark.parametrize(
    "pattern", ["app", "app/", "a.py", "src/app", "app/a.py", "./app", "**/app/*.py", "{}/src/app"]
)
def test_exclude_is_read_from_the_root_and_from_here(project, monkeypatch, pattern):
    monkeypatch.chdir(project / "src")
    tree = opened("..", "app/a.py", exclude=[pattern.format(project)])
    assert tree.targets == {"b.py"}
    assert notes(tree.skipped) == {"src/app/a.py": "excluded"}


def test_exclude_is_read_from_a_pyproject_below_the_root(project, monkeypatch):
    git(project.parent, "init")
    monkeypatch.chdir(project.parent)
    assert opened(project, exclude=["src/app"]).targets == {"my projé/b.py"}


def test_ignoring_agrees_with_git(tmp_path):
    rng = random.Random(0)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/é x/"]
    names = ["x.py", "y.txt", "ab", "#c", "[d]", "e "]
    words = ["a", "b", "*", "**", "*.py", "?.txt", "[a-c]*", "[!x].*", "[]x].py", "[z-a]", "é x"]
    words += ["\\#c", "#c", "\\[d]", "[", "e\\ ", "ab ", "*?t*t", "*a*", "\\"]
    git(lay(tmp_path, {folder + name: "" for folder in folders for name in names}), "init")

    def line():
        glob = "/".join(rng.choices(words, k=rng.choice([1, 1, 2, 3])))
        return rng.choice(["", "", "!", "/", "!/"]) + glob + rng.choice(["", "", "/"])

    for _ in range(150):
        files = (".gitignore", "a/.gitignore", ".git/info/exclude")
        rules = {file: "\n".join(line() for _ in range(5)) for file in files}
        listed = git(lay(tmp_path, rules), "ls-files", "-z", "--others", "--exclude-standard")
        assert set(opened(tmp_path).files) == set(os.fsdecode(listed).split("\0")[:-1]), rules


def test_links_are_never_targets_and_never_lead_outside(project):
    outside = lay(project.parent / "outside", {"secret.py": "key = 1"})
    links = {"in.py": "b.py", "out.py": outside / "secret.py", "dir": outside, "loop.py": "loop.py"}
    for name, place in links.items():
        (project / name).symlink_to(place)
    for tree in (opened("."), opened(".", "out.py", "dir")):
        assert (tree.root, tree.targets) == (project, {"b.py", "src/app/a.py"})
        assert notes(tree.skipped).keys() == links.keys()
        assert tree.read("in.py") == b""
        for path in ("out.py", "dir/secret.py", "../outside/secret.py", "loop.py"):
            assert tree.read(path) is None


def test_a_named_link_to_a_project_is_followed(project):
    (project.parent / "short").symlink_to(project)
    assert opened("../short").root == project


def test_a_submodule_is_read_but_edited_only_if_named(project):
    git(project, "init")
    lay(project, {"vendor/.git": "gitdir: elsewhere", "vendor/v.py": ""})
    tree = opened(".")
    assert "vendor/v.py" in set(tree.python) - tree.targets
    assert "repository" in notes(tree.skipped)["vendor"]
    assert "vendor/v.py" in opened(".", "vendor").targets


def test_notebooks_and_other_named_files_are_noted(project):
    lay(project, {"chat.ipynb": '["import openai"]', "plot.ipynb": "[]"})
    assert notes(opened(".", "pyproject.toml").skipped).keys() == {"chat.ipynb", "pyproject.toml"}


def test_each_bad_target_is_named_once_and_others_go_through(project):
    lay(project, {"src/bad.py": "def", "src/big.py": b"#" * (MAX_FILE_BYTES + 1), "bad.py": "def"})
    os.mkfifo(project / "src/pipe.py")
    tree = opened("src", "gone", "gone")
    for path in [*tree.python, "src/pipe.py"] * 2:
        tree.parse(path)
    assert [error.path for error in tree.errors] == ["gone", "src/bad.py", "src/big.py"]
    assert "10 MB" in tree.errors[2].message
    assert tree.parse("src/app/a.py").text == "x = 1\n"


def test_a_missing_path_alone_selects_nothing(project):
    tree = opened("scr")
    assert (tree.targets, notes(tree.errors)) == (set(), {"scr": "no such file or folder"})


def test_an_overlay_shares_parses_and_leaves_its_base_alone(project):
    tree = opened("src")
    overlay = tree.changed({"src/app/a.py": b"def", "new.py": b"y = 2"})
    assert overlay.parse("b.py") is tree.parse("b.py")
    assert overlay.targets == {"src/app/a.py", "new.py"}
    assert overlay.parse("new.py").text == "y = 2"
    assert overlay.parse("src/app/a.py") is None
    assert (len(overlay.errors), tree.errors, tree.read("new.py")) == (1, [], None)
