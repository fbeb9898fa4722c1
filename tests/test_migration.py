"""Programs run before and after migration, through the real clients, against a local server."""

import pytest

from codemod.analysis.trace import helpers
from codemod.migration import plan_migration
from codemod.runtime.prompt_layout import messages_of
from codemod.workspace import open_workspace
from tests.support.programs import (
    MIXED,
    QUESTIONS,
    RULES,
    Program,
    prefix,
    program,
    sending,
    whole_text,
)
from tests.support.provider import serve
from tests.support.runtime import NEW, OLD

CHAT = sending(MIXED)
LANGCHAIN = """
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI

from texts import RULES
"""
PROGRAMS = {
    "chat": CHAT,
    "async stream": f"""
        import asyncio
        from openai import AsyncOpenAI
        from texts import RULES

        async def ask(model, question):
            messages = [{{"role": "system", "content": {MIXED}}}]
            async with AsyncOpenAI() as client:
                send = client.chat.completions.create
                return [x async for x in await send(model=model, messages=messages, stream=True)]

        def answer(model, question):
            return asyncio.run(ask(model, question))
    """,
    "responses": program(f"""
        def answer(model, question):
            client.responses.create(model=model, instructions={MIXED}, input="Go on.")
    """),
    "requests": f"""
        import os, requests
        from texts import RULES

        def answer(model, question):
            body = {{"model": model, "messages": [{{"role": "system", "content": {MIXED}}}]}}
            requests.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body)
    """,
    "langchain messages": f"""{LANGCHAIN}
def answer(model, question):
    ChatOpenAI(model=model).invoke([SystemMessage({MIXED}), HumanMessage("Go on.")])
""",
    "langchain chain": LANGCHAIN
    + r"""
PROMPT = ChatPromptTemplate.from_messages(
    [("system", RULES + "\n\nQuestion: {question}"), ("human", "Go on.")]
)

def answer(model, question):
    (PROMPT | ChatOpenAI(model=model)).invoke({"question": question})
""",
}


@pytest.fixture(scope="module")
def provider():
    with serve() as server:
        yield server


@pytest.fixture
def run(provider):
    def run(app, *models, **environment):
        """For each model, the bytes that reached the provider."""
        sent = []
        with app.running(
            OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="none", **environment
        ) as main:
            for model in models:
                provider.raw.clear()
                for question in QUESTIONS:
                    main.answer(model, question)
                sent.append(list(provider.raw))
        return sent

    return run


@pytest.fixture
def migrated(tmp_path, provider, run):
    def migrated(source, **flags):
        """What the old model got before, and what the new one gets now."""
        app = Program(tmp_path, source)
        (raw,) = run(app, OLD)
        before = provider.bodies
        app.migrate(**flags)
        assert run(app, OLD, NEW)[0] == raw
        assert app.left_alone(**flags)
        return before, provider.bodies

    return migrated


@pytest.mark.parametrize("flag", ["none", "breakpoints", "keep_roles", "cache_key"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_each_layout_reaches_the_provider(migrated, name, flag):
    before, after = migrated(PROGRAMS[name], **{flag: True} if flag != "none" else {})
    assert list(map(whole_text, after)) == list(map(whole_text, before))
    assert {prefix(request).strip() for request in after} == {RULES}
    for old, new in zip(before, after, strict=True):
        added = {"none": set(), "cache_key": {"prompt_cache_key"}}
        assert new.keys() - old.keys() == added.get(flag, {"prompt_cache_options"})
        assert len(messages_of(new)) - len(messages_of(old)) == (flag != "keep_roles")
        assert ("prompt_cache_breakpoint" in str(new)) == (flag not in added)
    assert len({request.get("prompt_cache_key") for request in after}) == 1


@pytest.mark.parametrize("name", ["chat", "langchain chain"])
def test_reorder_moves_a_line_and_adds_or_drops_nothing(migrated, name):
    source = PROGRAMS[name].replace(MIXED, r'f"Be kind.\nQuestion: {question}\n{RULES}"')
    source = source.replace(
        r'RULES + "\n\nQuestion: {question}"', r'"Be kind.\nQuestion: {question}\n" + RULES'
    )
    before, after = migrated(source, reorder=True)
    assert {prefix(request).strip() for request in after} == {f"Be kind.\n{RULES}"}
    assert [sorted(whole_text(r)) for r in after] == [sorted(whole_text(r)) for r in before]


@pytest.mark.parametrize("content", [MIXED, "RULES"], ids=["cut", "static"])
def test_adapt_params_repairs_only_for_the_new_model(migrated, content):
    _, after = migrated(sending(content, more=", max_tokens=9, temperature=0"), adapt_params=True)
    for request in after:
        del request["messages"], request["model"]
        assert request == {"max_completion_tokens": 9, "temperature": 0, "reasoning_effort": "none"}


def test_the_gate_can_be_closed_or_name_a_deployment(tmp_path, run):
    app = Program(tmp_path, CHAT)
    before = run(app, NEW, "shop-eu")
    app.migrate()
    assert run(app, NEW, "shop-eu", PROMPT_SPLIT_MODELS="") == before
    new, deployment = run(app, NEW, "shop-eu", PROMPT_SPLIT_MODELS="Shop-*")
    assert (new == before[0], deployment == before[1]) == (True, False)


def test_the_programs_own_messages_stay_as_they_were(tmp_path, provider):
    source = program(f"""
        def answer(model, question):
            messages = [{{"role": "system", "content": {MIXED}}}]
            client.chat.completions.create(model=model, messages=messages)
            return messages
    """)
    app = Program(tmp_path, source)
    app.migrate(breakpoints=True)
    with app.running(OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="none") as main:
        (message,) = main.answer(NEW, "Why?")
    assert message == {"role": "system", "content": f"{RULES}\n\nQuestion: Why?"}
    assert type(message["content"]) is str
    assert len(provider.last["messages"]) == 2


def test_other_flags_update_only_the_generated_module(tmp_path):
    app = Program(tmp_path, CHAT)
    app.migrate()
    assert [*app.migrate(breakpoints=True).files] == ["prompt_layout.py"]
    assert app.left_alone() == ["migrated"]  # the layout is remembered
    assert "prompt_cache_options" in app.requests(NEW)[0]


def test_an_edit_that_a_second_run_would_repeat_is_not_made(tmp_path, monkeypatch):
    monkeypatch.setattr(helpers, "installs_hook", lambda *_: False)  # so it is never finished
    app = Program(tmp_path, CHAT)
    migration = app.plan()
    (site,) = migration.analysis.sites
    assert (migration.files, site.status) == ({}, "manual")
    assert "a second run" in site.reason


def test_an_edit_that_waits_for_a_flag_is_tried_once_the_flag_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr(helpers, "installs_hook", lambda *_: False)  # so it is never finished
    app = Program(tmp_path, sending(MIXED, role="user"))
    assert [site.status for site in app.plan().analysis.sites] == ["needs-breakpoint"]
    migration = app.plan(breakpoints=True)
    assert [site.status for site in migration.analysis.sites] == ["manual"]
    assert migration.files == {}


LONG_FILE = "\n" * 200
PYTHON_2 = "\ndef old():\n    print 'hello'\n" + LONG_FILE
RELAY = program("""
    def relay(system):
        return client.responses.create(model="m", instructions=system)
""")
ASKING = program(f"from llm import relay\ndef answer(question):\n    return relay({MIXED})\n")
LEFT_OPEN = (
    '\ndef old():\n    """Why.\n\ndef new():\n    SystemMessage(x)\n    """Why."""' + LONG_FILE
)


@pytest.mark.parametrize(
    ("broken", "fault"),
    [("app.py", PYTHON_2), ("llm.py", PYTHON_2), ("llm.py", LEFT_OPEN)],
    ids=["the prompt's", "the send's", "an open string"],
)
def test_no_edit_rests_on_a_long_file_with_a_fault_elsewhere(tmp_path, broken, fault):
    files = {"app.py": ASKING, "llm.py": RELAY}
    files[broken] += fault
    migration = plan_migration(*open_workspace([Program(tmp_path, files).root]))
    assert migration.files == {}
    assert [error.path for error in migration.errors] == [broken]
    assert "manual" not in [site.status for site in migration.analysis.sites]
