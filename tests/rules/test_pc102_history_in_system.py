import pytest

from tests.support.checking import prompting, sending


@pytest.mark.parametrize(
    "content",
    [
        'f"{RULES}\\nEarlier turns:{history}"',
        'f"{RULES}\\nCustomer: {user_name}\\nEarlier turns:{history}"',
        'f"Earlier turns:{history}\\n{RULES}"',
    ],
)
def test_history_anywhere_in_a_system_message(project, content):
    assert project.save(prompting(content, "history, user_name")).codes() == ["PC102"]
    assert project.only("PC102")["message"].count("`history`") == 1


def test_history_in_a_second_system_message(project):
    second = '{"role": "system", "content": f"So far: {history}"}'
    messages = f'[{{"role": "system", "content": RULES}}, {second}]'
    assert project.save(sending(f"messages={messages}", parameters="history")).codes() == ["PC102"]


def test_nothing_for_history_as_turns(project):
    source = sending('messages=[{"role": "system", "content": RULES}, *history]', "", "history")
    assert project.save(source).codes() == []


def test_nothing_for_a_user_message(project):
    source = prompting('f"{RULES}\\nEarlier turns:{history}"', "history", role="user")
    assert project.save(source).codes("--select", "PC102") == []


def test_nothing_once_it_is_migrated(project):
    assert (
        project.save(prompting('f"{RULES}\\nSo far:{history}"', "history")).migrate().codes() == []
    )
