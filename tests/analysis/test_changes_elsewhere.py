"""Text that changes away from where it is written: in a helper, a subclass or a later statement."""

import pytest

from tests.support.programs import MIXED, RULES, Program, prefix, program, sending, text_of

BOT = """
    class Bot:
        def __init__(self):
            self.rules = RULES

        def opening(self, question):
            return self.rules

        def reply(self, model, question):
            prompt = self.opening(question) + "\\n\\nQuestion: " + question
            messages = [{"role": "system", "content": prompt}]
            return client.chat.completions.create(model=model, messages=messages)
"""


@pytest.mark.parametrize("call", ["extend(parts, question)", "extend(more=question, parts=parts)"])
def test_a_helper_appends_to_the_parts(tmp_path, call):
    above = "def extend(parts, more):\n    parts.append('\\nQuestion: ' + more)"
    inside = f"parts = [RULES]\n{call}\nprompt = ''.join(parts)"
    assert Program(tmp_path, sending("prompt", above, inside)).cached() == RULES


def test_a_helper_that_only_reads_the_parts_changes_nothing(tmp_path):
    above = "def show(parts, more):\n    print(parts, more)"
    inside = "parts = [RULES]\nshow(parts, question)\nprompt = ''.join(parts)"
    assert Program(tmp_path, sending("prompt", above, inside)).left_alone() == ["ok"]


HELPERS = """
import io
import logging
from vendor import enrich

def extend(parts, more):
    parts.append(more)

def write(out, more):
    out.write(more)

def relay(parts, more):
    extend(parts, more)

def export(parts, more):
    enrich(parts, more)

def show(parts, more):
    logging.debug("%s", parts)
    if more:
        show(parts, more[1:])
"""


@pytest.mark.parametrize(
    "inside",
    [
        "parts = [RULES]\nenrich(parts, question)\nprompt = ''.join(parts)",
        "parts = [RULES]\nenrich(into=parts, text=question)\nprompt = ''.join(parts)",
        "parts = [RULES]\nrelay(parts, question)\nprompt = ''.join(parts)",
        "parts = [RULES]\nexport(parts, question)\nprompt = ''.join(parts)",
        "parts = list([RULES])\nextend(parts, question)\nprompt = ''.join(parts)",
        "out = io.StringIO()\nout.write(RULES)\nwrite(out, question)\nprompt = out.getvalue()",
    ],
)
def test_parts_that_may_grow_out_of_sight_are_reported(tmp_path, inside):
    assert Program(tmp_path, sending("prompt", HELPERS, inside)).left_alone() == ["needs-marker"]


def test_parts_that_an_awaited_helper_may_grow_are_reported(tmp_path):
    source = program("""
    async def extend(parts, more):
        parts.append(more)

    async def answer(model, question):
        parts = [RULES]
        await extend(parts, question)
        messages = [{"role": "system", "content": "".join(parts)}]
        return client.chat.completions.create(model=model, messages=messages)
    """)
    assert Program(tmp_path, source).left_alone() == ["needs-marker"]


def test_a_recursive_helper_that_logs_the_parts_changes_nothing(tmp_path):
    inside = "parts = [RULES]\nshow(parts, question)\nprompt = ''.join(parts)"
    assert Program(tmp_path, sending("prompt", HELPERS, inside)).left_alone() == ["ok"]


def test_a_helper_replaces_an_entry(tmp_path):
    above = "def fill(values, question):\n    values['topic'] = question"
    inside = "values = {'topic': 'none'}\nfill(values, question)"
    source = sending("RULES + '\\n\\nTopic: ' + values['topic']", above, inside)
    assert Program(tmp_path, source).cached() == RULES


def test_an_attribute_set_from_outside_stays_out_of_the_prefix(tmp_path):
    source = program(f"""{BOT}
    def answer(model, question):
        bot = Bot()
        bot.rules = "Asked: " + question + "\\n" + RULES
        return bot.reply(model, question)
    """)
    assert "reorder" in Program(tmp_path, source).statuses()


def test_so_does_an_entry_of_a_loaded_global_that_a_function_sets(tmp_path):
    above = "from store import load\nSTATE = load()\n"
    above += "def note(question):\n    STATE['topic'] = question\n"
    source = sending("RULES + '\\nTopic: ' + STATE['topic']", above)
    assert Program(tmp_path, source).statuses() != ["ok"]


def test_so_does_a_global_buffer_that_a_function_writes_to(tmp_path):
    above = "import io\nLOG = io.StringIO()\ndef note(question):\n    LOG.write(question)\n"
    source = sending("RULES + '\\nSo far: ' + LOG.getvalue()", above)
    assert "fixable" in Program(tmp_path, source).statuses()


def test_so_does_a_global_that_another_module_sets(tmp_path):
    source = program("""
    import state

    def answer(model, question):
        state.TOPIC = question
        return reply(model, question)

    def reply(model, question):
        system = "On: " + state.TOPIC + "\\n" + RULES + "\\nQuestion: " + question
        return OpenAI().responses.create(model=model, instructions=system, input="Go.")
    """)
    assert (
        Program(tmp_path, {"app.py": source, "state.py": 'TOPIC = ""'}).statuses()[0] == "reorder"
    )


def with_bystanders(count, text):
    files = {f"a{number}.py": text for number in range(count)}
    files["app.py"] = program(BOT)
    files["views.py"] = """
        from app import RULES, Bot

        def answer(model, question):
            bot = Bot()
            bot.rules = "Asked: " + question + "\\n" + RULES
            return bot.reply(model, question)
    """
    return files


@pytest.mark.parametrize(("count", "text"), [(250, "rules = 1"), (40, "game.rules = 1")])
def test_an_outside_store_is_found_among_many_files_with_the_name(tmp_path, count, text):
    assert "reorder" in Program(tmp_path, with_bystanders(count, text)).statuses()


def test_a_site_says_when_too_many_files_set_the_attribute(tmp_path):
    sites = Program(tmp_path, with_bystanders(120, "game.rules = 1")).analyse().sites
    assert any("is set in too many files" in site.reason for site in sites)


def test_an_override_is_a_prompt_of_its_own(tmp_path):
    source = program(f"""{BOT}
    class Personal(Bot):
        def opening(self, question):
            return "Asked: " + question + "\\n" + STYLE
    """)
    assert sorted(Program(tmp_path, source).statuses()) == ["fixable", "reorder"]


@pytest.mark.parametrize(
    "change",
    [f'messages[0]["content"] = {MIXED}', 'messages[0]["content"] += "\\n\\nAsked: " + question'],
)
def test_the_opening_message_is_changed_after_it_was_built(tmp_path, change):
    source = program(f"""
    def start():
        return [{{"role": "system", "content": RULES}}]

    def answer(model, question):
        messages = start()
        {change}
        return client.chat.completions.create(model=model, messages=messages)
    """)
    assert Program(tmp_path, source).cached() == RULES


def test_a_later_content_block_changes(tmp_path):
    blocks = '[{"type": "text", "text": RULES}, {"type": "text", "text": question}]'
    assert Program(tmp_path, sending(blocks)).statuses() == ["fixable"]


def test_a_generator_that_yields_once_is_no_loop(tmp_path):
    above = "def parts(question):\n    yield RULES\n    yield 'Question: ' + question"
    assert Program(tmp_path, sending("'\\n'.join(parts(question))", above)).cached() == RULES


def test_messages_from_a_helper_keep_their_order(tmp_path):
    source = program("""
    def system(text):
        return {"role": "system", "content": text}

    def answer(model, question):
        messages = [system(RULES), system("Question: " + question)]
        return client.chat.completions.create(model=model, messages=messages)
    """)
    assert Program(tmp_path, source).cached() == RULES


def test_an_optional_section_moves_without_the_rule_after_it(tmp_path):
    inside = """
        prompt = "You are a clerk.\\n\\n"
        if history:
            prompt += f"History: {history}\\n\\n"
        prompt += RULES
    """
    app = Program(tmp_path, sending("prompt", inside=inside, parameters="history"))
    one, two, without = app.cut("one", "two", "", reorder=True)
    assert prefix(one) == prefix(two) == f"You are a clerk.\n{RULES}"
    assert text_of(one["messages"][1]).strip() == "History: one"
    assert text_of(without["messages"][0]) == f"You are a clerk.\n\n{RULES}"
