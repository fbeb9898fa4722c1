import re
from pathlib import Path

import pytest

from codemod.analysis.project import LARGE_BYTES
from codemod.rules.catalog import OTHER_RULES, RULES
from tests.support.checking import program, prompting, static_text

ROOT = Path(__file__).parents[2]
PROMPTS = f"ROLE = {static_text(80)!r}\nEXAMPLES = {static_text(10)!r}\n"
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)


def page(rule):
    return (ROOT / f"docs/rules/{rule.code}-{rule.name}.md").read_text("utf-8")


def test_rules_files_tests_and_pages_go_together():
    def names(pattern):
        stems = (path.stem.removeprefix("test_") for path in ROOT.glob(pattern))
        return sorted(stem.lower().replace("_", "-") for stem in stems)

    listed = [f"{rule.code.lower()}-{rule.name}" for rule in RULES]
    assert names("codemod/rules/pc*.py") == listed
    assert names("tests/rules/test_pc*.py") == listed
    assert names("docs/rules/*.md") == listed


@each_rule
def test_the_page_has_its_parts_and_is_in_the_table(rule):
    assert page(rule).startswith(f"# {rule.code} {rule.name}\n{rule.summary}\n")
    assert re.findall("^## (.*)", page(rule), re.M) == ["What", "Why", "Example", "How to fix"]
    row = f"| [{rule.code}](rules/{rule.code}-{rule.name}.md) | {rule.name} | {rule.summary} |"
    assert row in (ROOT / "docs/check.md").read_text("utf-8")


@each_rule
def test_the_example_is_found_and_its_fix_is_clean(project, rule):
    example, fixed = re.findall("```python\n(.*?)```", page(rule), re.S)
    if "prompt_layout" in example:
        project.save(prompting("RULES + question")).migrate()
    project.save({"prompts.py": PROMPTS, "app.py": program(example)})
    assert project.codes("--select", "PC", "--strict") == [rule.code]
    assert project.save(program(fixed)).codes("--select", "PC") == []


def test_the_examples_are_found_in_a_large_project_too(project):
    examples = {
        f"{rule.code}.py": program(re.findall("```python\n(.*?)```", page(rule), re.S)[0])
        for rule in OTHER_RULES
    }
    project.save({**examples, "data.py": "#" * LARGE_BYTES})
    found = project.report("--strict")["findings"]
    assert [(each["path"], each["code"]) for each in found] == [
        (path, path.removesuffix(".py")) for path in examples
    ]
