"""Reverting code that has changed since it was migrated, and the command."""

import subprocess
import sys

import pytest

from tests.support.rewriting import Project

IMPORT = "from prompt_layout import static_prefix\n\n"


@pytest.mark.parametrize(
    ("changed", "reverted"),
    [
        ("x = static_prefix(A + NEW) + q  # mine\n", "x = A + NEW + q  # mine\n"),
        ("x = static_prefix(A or B) + q\n", "x = (A or B) + q\n"),
        ("x = static_prefix(A +\n    B)\n", "x = (A +\n    B)\n"),
        (
            "x = static_prefix(\n    A,  # mine\n    keep_role=True,\n)\n",
            "x = (\n    A  # mine\n)\n",
        ),
        ('x = static_prefix("{a}") + f"{q}"\n', 'x = "{a}" + f"{q}"\n'),
        ('x = static_prefix("\\1") + f"1{q}"\n', 'x = "\\1" + f"1{q}"\n'),
        ("if a:\n    static_prefix(x)\n", "if a:\n    pass\n"),
        ("a()\nstatic_prefix(x)  # mine\n", "a()\n# mine\n"),
        ("x = map(static_prefix, static_prefix(A))\n", IMPORT + "x = map(static_prefix, A)\n"),
    ],
)
def test_later_changes_are_kept(tmp_path, changed, reverted):
    project = Project(tmp_path, {"app.py": IMPORT + changed})
    assert not project.revert().errors
    assert project.text() == reverted


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path, {"a.py": "x = A + q\n", "b.py": "x = B + q\n"})
    project.rewrite(project.wrap("A", path="a.py"), project.wrap("B", path="b.py"))
    return project


def test_the_module_stays_while_the_users_own_code_needs_it(project):
    project.save({"a.py": project.text("a.py").replace("import ", "import LAYOUT, ")})
    [kept] = project.revert().kept
    assert "still imported by" in kept.message
    assert project.text("a.py") == "from prompt_layout import LAYOUT\n\nx = A + q\n"


def codemod(project, *arguments):
    command = [sys.executable, "-m", "codemod", "revert", *arguments]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True)


def test_a_dry_run_prints_the_diff_and_writes_nothing(project):
    before = project.files
    done = codemod(project, "--dry-run")
    assert (done.returncode, project.files) == (0, before)
    assert "+x = A + q\n" in done.stdout
    assert "would delete prompt_layout.py" in done.stderr


def test_the_module_goes_with_its_last_importer(project):
    assert codemod(project, "a.py").returncode == 0
    assert "prompt_layout.py" in project.files
    assert codemod(project, "b.py").returncode == 0
    assert project.files == {"a.py": b"x = A + q\n", "b.py": b"x = B + q\n"}


def test_a_file_that_does_not_parse_is_named_and_keeps_its_module(project):
    project.save({"a.py": project.text("a.py") + "def ("})
    done = codemod(project)
    assert done.returncode == 2
    assert "a.py: does not parse" in done.stderr
    assert project.files["b.py"] == b"x = B + q\n"
    assert "prompt_layout.py" in project.files
