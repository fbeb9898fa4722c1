"""`codemod explain`: one prompt's template, its cut, and the verdict on each hole."""

import re

import pytest

from tests.support.folders import snapshot
from tests.support.programs import RULES, Program, sending
from tests.support.samples import missing_fields
from tests.support.traffic import codemod

FILES = {
    "app.py": sending("build(question)", "from prompts import build"),
    "prompts.py": r"""
        import os
        from datetime import date

        def build(question):
            template = open("shop.txt").read()
            return template.format(shop=os.getenv("SHOP"), day=date.today(), question=question)
    """,
    "shop.txt": "You work for {shop}. It is {day}.\n«RULES»\n\nQuestion: {question}",
}


def explain(folder, *arguments, files=FILES):
    return codemod(Program(folder, files).root, "explain", *arguments)


def test_it_shows_the_template_the_cut_and_each_verdict_in_order(tmp_path):
    before = snapshot(Program(tmp_path, FILES).root)
    ran = explain(tmp_path, "app.py:9")
    assert (ran.status, ran.err, snapshot(tmp_path)) == (0, "", before)
    expected = [
        r"app.py:9 fixable [\w ,]+ static tokens, then `question`",
        r"You work for \{shop\}. It is \{day\}.",
        "Rule 109",
        "─ cut",
        r"Question: \{question\}",
        "shop constant is a setting",
        "day variant changes once a day",
        "question per-request",
        "run `codemod migrate`",
    ]
    assert re.search(".*".join(expected), ran.prose)


def test_long_text_is_shortened_unless_it_is_asked_for(tmp_path):
    assert "Rule 50:" not in explain(tmp_path, "app.py:9").out
    assert "Rule 50:" in explain(tmp_path, "app.py:9", "--whole").out


@pytest.mark.parametrize(
    "place", ["app.py", "app.py:8", "prompts.py:7", "shop.txt:50", "./app.py:9"]
)
def test_a_prompt_is_found_by_any_of_its_places(tmp_path, place):
    assert explain(tmp_path, place).out == explain(tmp_path, "app.py:9").out


def test_the_json_rejoins_to_the_template_and_holds_version_1(tmp_path):
    report = explain(tmp_path, "app.py:9", "--format", "json").json
    assert not missing_fields("explain-v1.json", report)
    (site,) = report["sites"]
    sides = {"prefix": "", "rest": ""}
    for piece in site["template"]:
        sides[piece["in"]] += piece.get("text") or f"<{piece['hole']}>"
    assert sides == {
        "prefix": f"You work for <shop>. It is <day>.\n{RULES}\n\n",
        "rest": "Question: <question>",
    }


def test_lines_that_would_move_are_shown(tmp_path):
    files = FILES | {"shop.txt": "Be kind.\nQuestion: {question}\n«RULES»"}
    moved = re.findall("↓ (.*)", explain(tmp_path, "app.py:9", files=files).out)
    assert moved == ["Question: {question}"]


def test_a_prompt_cannot_become_markup_or_terminal_codes(tmp_path):
    files = FILES | {"shop.txt": "[red]row[key] \x1b[2J\n«RULES»\nQuestion: {question}"}
    out = explain(tmp_path, "app.py:9", files=files).out
    assert "[red]row[key]" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("place", "says"),
    [
        ("gone.py:3", "gone.py is not a file"),
        (".", "is not a file"),
        ("app.py:900", "no message is built"),
        ("texts.py:1", "no message is built"),
        ("broken.py:1", "broken.py"),
    ],
)
def test_a_place_without_a_prompt_exits_2(tmp_path, place, says):
    ran = explain(tmp_path, place, files=FILES | {"broken.py": "def (:\n"})
    assert (ran.status, ran.out) == (2, "")
    assert says in ran.err
