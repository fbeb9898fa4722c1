"""A very large tree is screened and parsed lazily, and must give the same migration."""

import pytest

from codemod.analysis import project
from codemod.analysis.screen import focus
from tests.support.programs import RULES, Program

LLM = """
from openai import OpenAI

def ask(messages):
    return OpenAI().chat.completions.create(model="gpt-4o", messages=messages)

def ask_with(system, question):
    return ask([{"role": "system", "content": system}, {"role": "user", "content": question}])
"""
TRIPLE = 'SHOP_RULES = """«RULES»"""\n'
SHAPES = {
    "a constant, passed to a wrapper": {
        "shop/rules.py": TRIPLE,
        "shop/chat.py": """
            from shop.llm import ask_with
            from shop.rules import SHOP_RULES as FIXED

            def answer(history, question):
                return ask_with(FIXED + history, question)
            """,
    },
    "a builder's result": {
        "shop/rules.py": TRIPLE + "def build(history):\n    return f'{SHOP_RULES}\\n{history}'\n",
        "shop/chat.py": """
            from shop import llm, rules

            def answer(history):
                return llm.ask([{"role": "system", "content": rules.build(history)}])
            """,
    },
    "a file, kept in an attribute": {
        "shop/policy.md": RULES,
        "shop/chat.py": """
            from pathlib import Path
            from shop.llm import ask

            class Bot:
                def __init__(self):
                    self.text = (Path(__file__).parent / "policy.md").read_text()

                def answer(self, history):
                    return ask([{"role": "system", "content": self.text + history}])
            """,
    },
    "short lines in a row": {
        "shop/chat.py": "from shop.llm import ask_with\n\ndef answer(history):\n    text = (\n"
        + "".join(f"        {line + '. '!r}\n" for line in RULES.splitlines())
        + "    )\n    return ask_with(text + history, 'Hello')\n",
    },
}
SHORT = """
from shop.llm import ask

def greet(name):
    return ask([{"role": "system", "content": f"Greet {name}."}])
"""


def screen(monkeypatch):
    monkeypatch.setattr(project, "LARGE_BYTES", 0)
    monkeypatch.setattr(focus, "SCREENED_BYTES", 0)


def shop(tmp_path, files):
    return Program(tmp_path, {"shop/__init__.py": "", "shop/llm.py": LLM, **files})


@pytest.mark.parametrize("files", SHAPES.values(), ids=SHAPES)
def test_screening_gives_the_same_files(tmp_path, monkeypatch, files):
    program = shop(tmp_path, files)
    whole = program.plan().files
    screen(monkeypatch)
    assert b"cache_layout" in whole["shop/llm.py"]
    assert program.plan().files == whole


def test_a_message_that_no_long_text_reaches_is_not_traced(tmp_path, monkeypatch):
    program = shop(tmp_path, {"shop/greeting.py": SHORT})
    assert "shop/greeting.py" in {site.place.path for site in program.analyse().sites}
    screen(monkeypatch)
    assert not program.analyse().sites


def test_a_folder_of_a_large_project_is_traced_in_full(tmp_path, monkeypatch):
    program = shop(tmp_path, {"shop/greeting.py": SHORT})
    whole = program.statuses()
    monkeypatch.setattr(project, "LARGE_BYTES", 0)
    assert program.statuses() == whole
