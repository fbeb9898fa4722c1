"""The example applications pass their own linter and type checker after migration."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.folders import snapshot
from tests.support.traffic import codemod

ROOT = Path(__file__).parents[2]
FLAGS = ["--breakpoints", "--reorder", "--cache-key", "--adapt-params"]


@pytest.mark.parametrize("name", ["support_bot", "docs_search", "clinic_agent"])
def test_a_migrated_fixture_passes_ruff_and_mypy_and_can_be_reverted(tmp_path, cache, name):
    shutil.copytree(
        ROOT / "fixtures" / name,
        tmp_path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns(".*", "__pycache__"),
    )
    before = snapshot(tmp_path)
    assert codemod(tmp_path, "migrate", *FLAGS).status == 0
    assert snapshot(tmp_path) != before
    # Reading openai's types from scratch takes mypy half a minute.
    mypy = ["mypy", "--strict", "--cache-dir", cache.mkdir("mypy"), "."]
    for command in (["ruff", "check", "--no-cache"], mypy):
        command = [sys.executable, "-m", *command]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    assert codemod(tmp_path, "revert").status == 0
    assert snapshot(tmp_path) == before
