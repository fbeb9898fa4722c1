"""An object that collects a prompt's parts gives them in the order of the calls."""

import pytest

from tests.support.programs import RULES, sending

BUILDER = r"""
class Builder:
    def __init__(self):
        self._parts = []

    def add(self, text):
        self._parts.append(text)
        return self

    def section(self, title, body):
        return self.add(f"{self._heading(title)}\n{body}")

    def _heading(self, title):
        return f"## {title}"

    def build(self):
        return "\n\n".join(self._parts)

class Notes:
    def __init__(self):
        self.text = ""

    def line(self, words):
        self.text += words + "\n"

    def render(self):
        return self.text

def started():
    builder = Builder()
    builder.add(RULES)
    return builder

def unrelated(question):
    return Builder().add(question).add(STYLE).build()
"""
ASKED = 'section("Question", question)'


@pytest.mark.parametrize(
    ("inside", "content"),
    [
        ("", f"Builder().add(RULES).{ASKED}.build()"),
        (f"b = Builder()\nb.add(RULES)\nb.{ASKED}", "b.build()"),
        (f"b = Builder().add(RULES)\nif question:\n    b.{ASKED}", "b.build()"),
        (f"b = started()\nb.{ASKED}\ntext = b.build()\nb.add(STYLE)", "text"),
        (f"b = started()\nfor _ in range(2):\n    b.{ASKED}", "b.build()"),
        ('n = Notes()\nn.line(RULES)\nn.line("Question: " + question)', "n.render()"),
    ],
)
def test_it_is_cut_behind_the_fixed_parts(saved, inside, content):
    app = saved(sending(content, BUILDER, inside))
    assert app.cached() == RULES
    assert BUILDER in app.text()


def test_a_value_that_is_added_first_stays_first(saved):
    app = saved(sending(f"Builder().{ASKED}.add(RULES).build()", BUILDER))
    assert app.site().status == "reorder"


def test_what_goes_into_another_builder_is_not_in_this_one(saved):
    app = saved(sending("Builder().add(RULES).build()", BUILDER))
    assert app.left_alone() == ["ok"]


def test_a_branch_that_leaves_adds_nothing(saved):
    inside = "b = started()\nif not model:\n    b.add(question)\n    return None"
    assert saved(sending("b.build()", BUILDER, inside)).left_alone() == ["ok"]


@pytest.mark.parametrize(
    "inside",
    [
        "b = started()\nfill(b, question)",
        "b = started()\nother = b\nother.add(question)",
        "b = started()\ndef more():\n    b.add(question)\nmore()",
        "b = started()\nfor turn in question:\n    text = b.build()\n    b.add(turn)",
    ],
)
def test_a_builder_that_other_code_can_fill_is_not_called_static(saved, inside):
    above = f"{BUILDER}\ndef fill(builder, question):\n    builder.add(question)\n"
    content = "text" if "text =" in inside else "b.build()"
    assert saved(sending(content, above, inside)).statuses() != ["ok"]
