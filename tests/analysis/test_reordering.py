"""What `--reorder` moves still makes sense where it lands, and so does what it leaves."""

import pytest

from tests.support.programs import CLOSING, QUESTIONS, RULES, SHOP, Program, sending

LONG_LABEL = "Use this only if asked. " * 8 + "The customer wrote:"


def reordered(root, template):
    """The system message and the user message."""
    app = Program(root, sending(f"f{template!r}", SHOP))
    system, user = app.cut(reorder=True)[0]["messages"]
    return system["content"].strip(), user["content"].strip().replace(QUESTIONS[0], "Q")


@pytest.mark.parametrize("above", ["", "You are a clerk.\n\n"])
@pytest.mark.parametrize("values", ["{SHOP}, {question}", "{SHOP}, {SHOP} of {SHOP} {question}"])
def test_a_line_moves_whole_if_its_changing_value_has_no_label(tmp_path, above, values):
    system, user = reordered(tmp_path, f"{above}Asked in: {values}\n\n{{RULES}}")
    assert system == above + RULES
    assert user == "Asked in: " + values.format(SHOP="Leeds", question="Q")


@pytest.mark.parametrize(
    "section",
    [
        "<asked>\nNow: {question}\nAnswer it in the same language.\n</asked>",
        "<asked>\nIt came by mail. It may be rude.\n\n{question}\n</asked>",
        f"<asked>\n{LONG_LABEL}\n{{question}}\n</asked>",
        f"{LONG_LABEL}\n{{question}}",
    ],
    ids=["rule after", "remark before", "long label in tags", "long label"],
)
def test_a_value_takes_its_label_and_both_of_its_tags_along(tmp_path, section):
    system, user = reordered(tmp_path, f"You are a clerk.\n\n{section}\n\n{{RULES}}")
    assert system == f"You are a clerk.\n\n{RULES}"
    assert user == section.format(question="Q")


@pytest.mark.parametrize("inside", ["Now: {question}\n{CLOSING}", "{CLOSING}\nNow: {question}"])
def test_tags_around_much_static_text_both_stay(tmp_path, inside):
    template = f"You are a clerk.\n<job>\n{inside}\n</job>\n{{RULES}}"
    system, user = reordered(tmp_path, template)
    assert system == f"You are a clerk.\n<job>\n{CLOSING}\n</job>\n{RULES}"
    assert user == "Now: Q"
