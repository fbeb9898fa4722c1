"""Every site has a status and a reason, and only some statuses lead to an edit."""

import pytest

from codemod.provider.tokens import count
from tests.support.programs import (
    CLOSING,
    MIXED,
    RULES,
    SHOP,
    Program,
    lines,
    prefix,
    program,
    sending,
)

SANDWICH = r'f"{RULES}\n\nQuestion: {question}\n\n{CLOSING}"'
EARLY = r'f"You are a clerk.\nQuestion: {question}\n\n{RULES}"'
STATIC = '{"role": "system", "content": RULES}'
CHANGING = '{"role": "system", "content": f"Question: {question}"}'
ASKING = '{"role": "user", "content": question}'


def opening(statements):
    body = "\n    ".join(statements.split("\n"))
    send = "client.chat.completions.create(model=model, messages=messages)"
    return program(f"def answer(model, question, history=()):\n    {body}\n    {send}\n")


@pytest.mark.parametrize(
    ("source", "status", "says"),
    [
        (sending("RULES"), "ok", "nothing in it changes"),
        (sending("question", role="user"), "ok", "user message"),
        (sending('f"Be kind. Question: {question}"'), "too-short", "1,024"),
        (sending(SANDWICH), "needs-breakpoint", "--breakpoints"),
        (sending(MIXED, role="user"), "needs-breakpoint", "--breakpoints"),
        (sending(EARLY), "reorder", "--reorder"),
        (sending("hub.pull('shop').format(q=question)", "import hub"), "needs-marker", "--marker"),
        (sending("zork", parameters="zork"), "needs-marker", "--traffic"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_site_that_is_left_says_why_and_what_to_do(saved, source, status, says):
    app = saved(source)
    assert app.left_alone() == [status]
    assert says in f"{app.site().reason} {app.site().advice}"


def test_a_site_is_fixable_and_then_migrated(saved):
    app = saved(sending(MIXED))
    before = app.site()
    app.migrate()
    assert (before.status, app.site().status) == ("fixable", "migrated")
    assert before.static_tokens == app.site().static_tokens == count(f"{RULES}\n\n")


def test_the_least_prefix_is_counted_to_the_token(saved):
    app, size = saved(sending(MIXED)), count(f"{RULES}\n\n")
    assert app.statuses(min_tokens=size) == ["fixable"]
    assert app.left_alone(min_tokens=size + 1) == ["too-short"]


@pytest.mark.parametrize(("more", "status"), [("", "too-short"), (", tools=TOOLS", "fixable")])
def test_tools_count_towards_the_prefix(saved, more, status):
    above = f'HALF = {lines(60)!r}\nTOOLS = [{{"function": {{"description": HALF}}}}]'
    assert saved(sending(MIXED.replace("RULES", "HALF"), above, more=more)).statuses() == [status]


def test_rules_may_move_to_the_user_role_where_the_user_allows_it(saved):
    app = saved(sending(SANDWICH))
    assert app.statuses(max_moved_tokens=count(CLOSING) - 1) == ["needs-breakpoint"]
    assert app.cached(max_moved_tokens=400) == RULES


@pytest.mark.parametrize(("content", "role"), [(SANDWICH, "system"), (MIXED, "user")])
def test_a_breakpoint_fixes_a_message_in_place(saved, content, role):
    for request in saved(sending(content, role=role)).cut(breakpoints=True):
        assert [message["role"] for message in request["messages"]] == [role]
        assert prefix(request).strip() == RULES


def test_reorder_puts_the_changing_line_last(saved):
    assert saved(sending(EARLY)).cached(reorder=True) == f"You are a clerk.\n{RULES}"


@pytest.mark.parametrize(
    "statements",
    [
        f"messages = [{STATIC}, {CHANGING}]",
        f"messages = [{STATIC}]\nif question:\n    messages.append({CHANGING})",
        f"messages = [{STATIC}, *([{CHANGING}] if question else []), {ASKING}]",
        f"messages = [{STATIC}] + [{CHANGING}] + list(history)",
        f"extra = {CHANGING}\nmessages = [{STATIC}, extra]",
        f'messages = [{STATIC}]\nif history:\n    messages.append({{"role": "system", '
        f'"content": f"So far: {{history}}"}})\nmessages.append({CHANGING})',
        f'messages = [{STATIC}]\nmessages[0]["content"] += "\\nQuestion: " + question',
    ],
)
def test_the_opening_system_messages_are_one_block(saved, statements):
    calls = [("Why?", ["Hello."]), ("How?", [])] if "So far" in statements else []
    assert saved(opening(statements)).cached(*calls) == RULES


@pytest.mark.parametrize(
    "messages",
    [
        f"[{STATIC}, {ASKING}]",
        f"[{STATIC}, {STATIC}, *history, {ASKING}]",
        f"[{STATIC}, {ASKING}, {CHANGING}]",
        f"[{STATIC}, *history, {CHANGING}]",
        f'[{STATIC}, {{"role": "user", "content": "Question: " + question}}]',
        f'[{ASKING}, {{"role": "system", "content": {MIXED}}}]',
    ],
)
def test_an_opening_that_no_cut_can_help_is_left(saved, messages):
    assert set(saved(opening(f"messages = {messages}")).left_alone(breakpoints=True)) == {"ok"}


def test_static_text_behind_a_changing_message_is_reported(saved):
    app = saved(opening(f"messages = [{CHANGING}, {STATIC}]"))
    assert sorted(app.left_alone(reorder=True, breakpoints=True)) == ["reorder", "too-short"]


def test_a_given_marker_cuts_text_that_source_does_not_show(saved):
    app = saved(sending("zork", parameters="zork"))
    calls = [f"{RULES}\nQuestion: {text}" for text in ("Why?", "Question: how?")]
    assert app.cached(*calls, markers=[r"\nQuestion:"]) == RULES


STRAY = {"prompts.py": 'SYSTEM_PROMPT = """«RULES»\nQuestion: {question}"""'}


def test_a_long_template_that_reaches_no_message_is_reported(saved):
    app = saved(STRAY | {"app.py": sending("question", role="user")})
    assert app.statuses() == ["ok", "fixable"]
    assert "not in sight" in app.site().warnings[0]
    assert str(app.site().place) == "prompts.py:1"


@pytest.mark.parametrize(
    "files",
    [
        STRAY,
        {"app.py": sending("RULES"), "mail.py": 'LETTER = """«RULES»\nDear {user_name},"""'},
        {"app.py": sending("RULES"), "prompts.py": 'def f():\n    """«RULES»\n{question}"""'},
        {"app.py": sending("RULES"), "prompts.py": 'PROMPT = """«RULES»"""'},
    ],
    ids=["no send", "no prompt", "a docstring", "no hole"],
)
def test_other_long_strings_are_not(saved, files):
    assert set(saved(files).left_alone()) <= {"ok"}


def test_a_hint_inside_a_string_is_no_hint(tmp_path):
    source = sending('f"{RULES} # codemod: ignore\\nQuestion: {question}"')
    assert Program(tmp_path, source).statuses() == ["fixable"]


@pytest.mark.parametrize(
    "inside",
    [
        "parts = [RULES]\nadd = parts.append\nadd(question)\nprompt = ''.join(parts)",
        "out = io.StringIO()\nprint(RULES, question, file=out)\nprompt = out.getvalue()",
    ],
)
def test_parts_that_are_handed_on_are_not_taken_for_static(tmp_path, inside):
    above = "import io"
    assert Program(tmp_path, sending("prompt", above, inside)).statuses() == ["needs-marker"]


def test_printing_the_parts_adds_nothing(tmp_path):
    inside = "parts = [RULES]\nprint(parts)\nprompt = ''.join(parts)"
    assert Program(tmp_path, sending("prompt", inside=inside)).statuses() == ["ok"]


TOOLS = (
    "TOOLS = [{'type': 'function', 'function': {'name': 'look_up', 'description': STYLE}}]\n"
    "SHORT = 'You are a clerk who answers questions about parcels.'"
)


def test_tools_count_towards_the_minimum(tmp_path):
    source = sending("SHORT + '\\n\\nQuestion: ' + question", TOOLS, more=", tools=TOOLS")
    assert Program(tmp_path, source).statuses() == ["fixable"]


def test_tools_do_not_hide_static_text_behind_an_early_value(tmp_path):
    source = sending("SHORT + '\\nAsked: ' + question + '\\n' + RULES", TOOLS, more=", tools=TOOLS")
    assert Program(tmp_path, source).statuses() == ["reorder"]


def test_an_ignore_hint_on_the_constant_holds_for_its_prompts(tmp_path):
    above = f"OWN = {RULES!r}  # codemod: ignore"
    source = sending("OWN + '\\n\\nQuestion: ' + question", above)
    assert Program(tmp_path, source).left_alone() == ["ignored"]


@pytest.mark.parametrize(
    "content",
    ["'Question: ' + question", "'Asked in: S, S Q'.replace('S', SHOP).replace('Q', question)"],
)
def test_tools_alone_are_no_static_text_to_cut_behind(tmp_path, content):
    source = sending(content, SHOP + TOOLS, more=", tools=TOOLS")
    assert Program(tmp_path, source).left_alone(breakpoints=True, reorder=True) == ["too-short"]


def test_tools_count_towards_what_a_reordering_gains(tmp_path):
    source = sending("'Asked: ' + question + '\\n\\n' + CLOSING", TOOLS, more=", tools=TOOLS")
    app = Program(tmp_path, source)
    assert app.left_alone(breakpoints=True) == ["reorder"]
    assert app.cached(reorder=True) == CLOSING


@pytest.mark.parametrize(
    ("tail", "status"), [("", "ok"), (r" + '\nAsked: ' + question", "fixable")]
)
def test_a_site_says_what_it_assumes_from_a_name(saved, tail, status):
    site = saved(sending(f"RULES + tenant{tail}", parameters="tenant, question")).site()
    said = " ".join([site.reason, *site.warnings])
    assert (site.status, site.assumed) == (status, ("tenant",))
    assert "`tenant`" in said
    assert "nothing in it changes" not in said


@pytest.mark.parametrize(
    ("role", "behind", "status"),
    [
        ("user", "", "needs-breakpoint"),
        ("user", ASKING, "needs-marker"),
        ("system", "", "needs-marker"),
    ],
)
def test_something_changes_in_the_last_user_message(saved, role, behind, status):
    message = f'{{"role": "{role}", "content": RULES + "\\nThreats: " + listed()}}'
    source = opening(f"from store import listed\nmessages = [{message}, {behind}]")
    assert saved(source).statuses()[0] == status


def test_a_custom_prompt_that_can_stand_in_for_the_default_is_part_of_the_set_up(saved):
    content = "(custom_memory_prompt or RULES) + '\\nQuestion: ' + question"
    source = sending(content, parameters="question, custom_memory_prompt=None")
    sites = saved(source).analyse().sites
    assert [site.status for site in sites if site.static_tokens > 1000] == ["fixable"]
    assert all(site.template[0].verdict != "per-request" for site in sites)
