"""Where in a file the import goes. `@` stands for it, and `[...]` for lines that come with it."""

import re
import subprocess
import sys

import pytest

from tests.support.rewriting import SEND, Project

IMPORT = "from prompt_layout import static_prefix"


@pytest.mark.parametrize(
    "layout",
    [
        "[@\n\n]x = A\n",
        "[@\n\n\n]# why\n@cache\ndef f():\n    return A\n",
        '#!/usr/bin/env python\n"""About."""\n\n[@\n\n]x = A\n',
        "#!/usr/bin/env python\n[@\n\n]x = A\n",
        "from __future__ import annotations\n[\n@\n]\nx = A\n",
        "import os\n\nimport yaml\n[\n@\n]\n\ndef f():\n    return A\n",
        "import os\n\nimport zebra\nfrom apple import a\n[@\n]from zebra import z\n\nx = A\n",
        "# Licence.\n[@\n]from zebra import z\n\nx = A\n",
        "import os\n\n[@\n\n]# why\nfrom zebra import z\n\nx = A\n",
        "import sys\n\nsys.path.insert(0, '.')\n\nfrom apple import a\n[@\n]\nx = A\n",
        "import sys\n\nsys.path.insert(0, '.')\n\n[@\n\n]x = A\n",
        "import sys\n[\n@\n]\nx = A\nsys.path.insert(0, '.')\n",
        "import os\n[\n@\n]\nx = A\n\nfrom apple import a\n",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_import_is_sorted_and_reverted(tmp_path, layout, newline):
    before = re.sub(r"\[[^]]*\]", "", layout).replace("\n", newline)
    after = re.sub(r"[][]", "", layout).replace("@\n", IMPORT + "\n").replace("\n", newline)
    project = Project(tmp_path, {"app.py": before, "apple.py": "", "zebra.py": ""})

    project.rewrite(project.wrap("A"))

    assert project.text() == re.sub(r"\bA\b", "static_prefix(A)", after)
    sorter = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "I"]
    assert subprocess.run(sorter, cwd=tmp_path).returncode == 0
    project.revert()
    assert project.text() == before


def test_a_name_in_use_is_not_taken(tmp_path):
    project = Project(tmp_path, {"app.py": "def f(static_prefix):\n    return send(A)\n"})
    project.rewrite([project.wrap("A"), project.wrap("send", SEND)])
    assert project.text() == (
        "from prompt_layout import cache_layout\n"
        "from prompt_layout import static_prefix as static_prefix_\n\n\n"
        "def f(static_prefix):\n    return cache_layout(send)(static_prefix_(A))\n"
    )


def test_a_second_migration_extends_the_import(tmp_path):
    before = "import os\n\nsend(A)\n"
    project = Project(tmp_path, {"app.py": before})
    project.rewrite(project.wrap("A"))
    project.rewrite(project.wrap("send", SEND))
    assert "import cache_layout, static_prefix\n" in project.text()
    assert "def cache_layout(" in project.text("prompt_layout.py")
    project.revert()
    assert project.files == {"app.py": before.encode()}


def test_a_late_import_is_excused_as_its_neighbours_are(tmp_path):
    before = "setup()\nfrom apple import a  # noqa: E402\n\nx = A\n"
    project = Project(tmp_path, {"app.py": before, "apple.py": ""})
    project.rewrite(project.wrap("A"))
    assert f"{IMPORT}  # noqa: E402\n" in project.text()
    project.revert()
    assert project.text() == before


def test_an_import_that_a_path_edit_makes_late_is_excused(tmp_path):
    before = "import sys\n\nHERE = '.'\nsys.path.append(HERE)\n\nx = A\n"
    project = Project(tmp_path, {"app.py": before})
    project.rewrite(project.wrap("A"))
    assert f"(HERE)\n\n{IMPORT}  # noqa: E402\n" in project.text()
    project.revert()
    assert project.text() == before


def test_in_an_unsorted_block_it_goes_beside_its_like(tmp_path):
    project = Project(
        tmp_path, {"app.py": "from apple import a\nimport os\nx = A\n", "apple.py": ""}
    )
    project.rewrite(project.wrap("A"))
    assert project.text().startswith(f"from apple import a\n{IMPORT}\nimport os\n")


def test_a_packages_init_runs_no_earlier_than_it_did(tmp_path):
    before = (
        "import os\n\nos.environ['KEY'] = '1'\n\nfrom zebra import z\nfrom shop.a import a\n\nA\n"
    )
    files = {"tools/app.py": before + "x = [B]\n", "shop/__init__.py": "", "shop/a.py": ""}
    project = Project(tmp_path, files)
    project.rewrite(project.wrap("B", path="tools/app.py"))
    text = project.text("tools/app.py")
    assert text.index("from zebra") < text.index("from shop.prompt_layout")
