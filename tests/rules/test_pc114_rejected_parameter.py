import pytest

from tests.support.checking import sending

MIXED = 'messages=[{"role": "system", "content": RULES + question}]'


@pytest.mark.parametrize(
    "argument",
    [
        "max_tokens=50",
        "temperature=0",
        'stop=["END"]',
        'tools=[{"type": "function"}]',
        'reasoning_effort="minimal"',
    ],
)
def test_on_a_new_model(project, argument):
    project.save(sending(f'model="gpt-5.6-terra", {argument}'))
    assert project.codes() == ["PC114"]
    assert f"`{argument.partition('=')[0]}`" in project.only("PC114")["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        "max_tokens=50, temperature=0",
        'model=os.getenv("MODEL", "gpt-4o"), max_tokens=50',
        'model="gpt-5.6", frequency_penalty=0.5',
    ],
)
def test_a_doubt_about_the_model_or_the_rejection_makes_a_warning(project, arguments):
    assert project.save(sending(arguments)).codes() == ["PC114?"]


def test_warns_on_an_older_model_whose_prompt_is_migrated(project):
    project.save(sending(f'model="gpt-4o", max_tokens=50, {MIXED}'))
    assert project.codes() == ["PC101", "PC114?"]
    assert project.migrate().codes() == ["PC114?"]


def test_adapting_leaves_only_what_it_cannot_repair(project):
    project.save(sending(f'model="gpt-5.6", max_tokens=50, stop=["END"], {MIXED}'))
    assert project.migrate("--adapt-params").only("PC114")["message"] == "gpt-5.6 rejects `stop`"


@pytest.mark.parametrize(
    "arguments",
    [
        'model="gpt-4o", max_tokens=50',
        'model="gpt-5.6", max_completion_tokens=50',
        'model="gpt-5.6", temperature=0, reasoning_effort="none"',
        'model="llama-3", max_tokens=50',
        'model=os.getenv("MODEL", "llama-3"), max_tokens=50',
        "frequency_penalty=0.5",
    ],
)
def test_nothing_where_it_is_accepted(project, arguments):
    assert project.save(sending(arguments)).codes() == []


@pytest.mark.parametrize(
    "setup",
    [
        'more = {}\nif not is_reasoning_model(MODEL):\n    more["temperature"] = 0',
        'value = None if supports_reasoning(MODEL) else 0\nmore = {"temperature": value}',
        'more = {"temperature": 0}\nif MODEL > "gpt-5":\n    more.pop("temperature")',
    ],
)
def test_nothing_where_the_program_takes_care(project, setup):
    assert project.save(sending("**more", setup)).codes() == []


@pytest.mark.parametrize(
    "source",
    [
        'import litellm\nlitellm.completion("gpt-5.6", [], max_tokens=50)',
        'import litellm\nlitellm.completion("gpt-5.6", [], temperature=0, drop_params=True)',
        'from langchain_openai import ChatOpenAI\nChatOpenAI(model="gpt-5.6", temperature=0)',
    ],
)
def test_nothing_where_the_client_takes_care(project, source):
    assert project.save(source).codes() == []


def test_nothing_in_a_file_that_is_named_for_another_server(project):
    assert project.save({"vllm_chat.py": sending("max_tokens=50")}).codes() == []


@pytest.mark.parametrize(("setting", "codes"), [("OPENAI_URL", ["PC114?"]), ("SERVER", [])])
def test_plain_http_needs_a_sign_of_openai(project, setting, codes):
    source = f"""
import os, requests
def answer(model, messages):
    body = {{"model": model, "messages": messages, "max_tokens": 50}}
    return requests.post(os.environ["{setting}"] + "/chat/completions", json=body)
"""
    assert project.save(source).codes() == codes
