import pytest

from tests.support.checking import prompting, sending

UNWRAP = ("cache_layout(client.chat.completions.create)", "client.chat.completions.create")


@pytest.mark.parametrize(("role", "flags"), [("system", []), ("user", ["--breakpoints"])])
def test_a_wrapper_that_was_removed(project, role, flags):
    project.save(prompting('RULES + "\\nSo far: " + history', "history", role)).migrate(*flags)
    assert project.edit("app.py", *UNWRAP).codes() == ["PC117"]
    assert project.migrate().codes() == []


def test_a_second_send_of_a_marked_prompt(project):
    setup = 'messages = [{"role": "system", "content": RULES + question}]'
    project.save(sending("messages=messages", setup)).migrate()
    retry = "client.chat.completions.create(model=MODEL, messages=messages)"
    assert project.edit("app.py", "return ", f"{retry}\n    return ").codes() == ["PC117"]


def test_nothing_before_the_migration(project):
    assert project.save(prompting("RULES + question")).codes("--select", "PC117") == []


def test_nothing_for_a_send_that_no_marked_prompt_reaches(project):
    project.save(prompting("RULES + question")).migrate()
    assert project.save({"other.py": prompting('"Be brief."')}).codes() == []
