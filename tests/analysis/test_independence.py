"""The result depends on the program alone: not on its spacing, its order or the tree's size."""

import random
import re

import pytest

from codemod.analysis.again import analyse_again
from codemod.analysis.find import contents, messages
from codemod.analysis.plan.planner import Planner
from codemod.analysis.trace import memo
from tests.support.programs import HEAD, MIXED, RULES, Program, program, sending

LLM = f"""{HEAD}
def send(system):
    messages = [{{"role": "system", "content": system}}]
    return client.chat.completions.create(model="m", messages=messages)
"""
SHARED = """
from texts import RULES, STYLE

NOTES = {}
TOPICS = [TOPICS_HERE]

class Bot:
    def __init__(self):
        self.notes = ""
        self.log = ""

    def remember(self, turn):
        self.log = self.log + turn

    def opening(self):
        return RULES + "\\nNotes: " + self.notes

def note(key, value):
    NOTES[key] = value

def topics():
    text = ""
    for topic in TOPICS:
        text += topic
    return text
""".replace("TOPICS_HERE", ", ".join(f'"topic {number}"' for number in range(20)))
USES = [
    "bot = Bot()\n    bot.notes = question\n    say(bot.opening())",
    "bot = Bot()\n    bot.remember(question)\n    say(STYLE + '\\nSo far: ' + bot.log)",
    "note('last', question)\n    say(f'{RULES}\\nLast: {NOTES[\"last\"]}')",
    "say(f'{STYLE}\\n{topics()}\\nQuestion: {question}')",
    "for topic in TOPICS:\n        say(f'{RULES}\\nTopic: {topic}')",
    "send(f'Asked: {question}\\n{RULES}')",
    "send(topics())",
]


def application(names):
    """One file for each use, all of which lead into the same functions and classes."""
    files = {"llm.py": LLM, "shared.py": SHARED}
    for name, use in zip(names, USES, strict=True):
        own = use.replace("say(", "client.responses.create(model='m', instructions=")
        imports = "from llm import client, send\nfrom shared import *\n"
        files[f"{name}.py"] = f"{imports}\ndef answer(question):\n    {own}\n"
    return files


NAMES = [f"use{number}" for number in range(len(USES))]


def outcome(root, files, names=NAMES):
    found = []
    for site in Program(root, files).analyse().sites:
        stem = site.place.path.removesuffix(".py")
        pieces = [(piece.text, piece.verdict) for piece in site.template]
        where = str(names.index(stem)) if stem in names else stem
        found.append((where, site.status, site.static_tokens, pieces))
    return sorted(found)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    found = outcome(tmp_path_factory.mktemp("plain"), application(NAMES))
    assert [status for _, status, *_ in found[:5]] == ["fixable"] * 5
    return found


@pytest.mark.parametrize("seed", range(3))
def test_spacing_changes_nothing(tmp_path, expected, seed):
    def respaced(source):
        def gap():
            return " " * rng.choice([0, 1, 3])

        source = re.sub(r" (\+?=) ", lambda sign: gap() + sign[1] + gap(), source)
        source = re.sub(r"\b(def|class) ", lambda word: word[0] + gap(), source)
        return re.sub(r"(?<=\w)\(", lambda _: gap() + "(", source)

    rng = random.Random(seed)
    files = {path: respaced(source) for path, source in application(NAMES).items()}
    assert outcome(tmp_path, files) == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_files_changes_nothing(tmp_path, expected, seed):
    names = random.Random(seed).sample("abcnxyz", len(USES))
    names = [f"{letter}_use" for letter in names]
    assert outcome(tmp_path, application(names), names) == expected


def test_the_length_of_a_file_changes_nothing(tmp_path, expected):
    """A long one is parsed function by function."""
    files = {path: source + "\n" * 300 for path, source in application(NAMES).items()}
    assert outcome(tmp_path, files) == expected


def test_the_size_of_the_tree_changes_nothing(tmp_path, expected):
    filler = {f"other/part{n}.py": "count = 1  # some other code\n" * 150_000 for n in range(3)}
    assert outcome(tmp_path, application(NAMES) | filler) == expected


def test_a_value_that_was_cut_short_is_not_given_to_a_search_with_more_reach(tmp_path):
    """`f1` is near the send, and from `far` it is too many callers away to be followed."""
    count = memo.MAX_HOPS - 1
    source = sending("prompt", parameters="prompt").replace("def answer", "def far")
    source += "def f0(model, prompt):\n    far(model, prompt)\n"
    for number in range(1, count):
        source += f"def f{number}(model, prompt):\n    f{number - 1}(model, prompt)\n"
    near = sending("prompt", parameters="prompt").removeprefix(HEAD).replace("return ", "")
    source += f"{near}    f{count - 1}(model, prompt)\n"
    source += f"def main(question):\n    answer('m', {MIXED})\n"
    far, near = Program(tmp_path, source).analyse().sites
    assert "was not followed" in far.reason
    assert near.status == "fixable"

    # And the other way round: what the near one found is not lent to the far one.
    start = source.index("def answer")
    swapped = HEAD + source[start:] + source[len(HEAD) : start]
    near, far = Program(tmp_path, swapped).analyse().sites
    assert "was not followed" in far.reason
    assert near.status == "fixable"


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_tracing_changes_nothing(tmp_path, expected, seed, monkeypatch):
    def shuffled(*arguments):
        found = find_all(*arguments)
        return random.Random(seed).sample(found, len(found))

    find_all = messages.find_all
    monkeypatch.setattr(messages, "find_all", shuffled)
    assert outcome(tmp_path, application(NAMES)) == expected


def test_a_fault_in_tracing_one_message_costs_that_site(tmp_path, expected, monkeypatch):
    def faulty(t, message):
        if message.frame.module.path == "use3.py":
            t.once(message.frame, "a step", lambda: 1 / 0)
        return text_of(t, message)

    text_of = contents.text_of
    monkeypatch.setattr(contents, "text_of", faulty)
    found = outcome(tmp_path, application(NAMES))
    assert found[3][1] == "manual"
    assert found[:3] + found[4:] == expected[:3] + expected[4:]


def test_after_an_edit_only_what_it_touches_is_traced_again(tmp_path, monkeypatch):
    def counted(planner, message):
        traced.append(message.frame.node.name)
        return drafts(planner, message)

    static = sending("STYLE").removeprefix(HEAD).replace("def answer", "def greet")
    app = Program(tmp_path, sending(MIXED) + static)
    migration = app.plan()
    traced, drafts = [], Planner.drafts
    monkeypatch.setattr(Planner, "drafts", counted)
    again = analyse_again(migration.analysis, migration.files)
    assert traced == ["answer"]
    app.migrate()
    assert sorted(site.status for site in again.sites) == app.statuses() == ["migrated", "ok"]


def test_a_prompt_is_not_guarded_against_its_own_mark(saved):
    app = saved(
        program(f"""
        def answer(model, question, history=()):
            system = {MIXED}
            first = [{{"role": "system", "content": system}}]
            later = [{{"role": "user", "content": "Hi"}}, {{"role": "system", "content": system}}]
            client.chat.completions.create(model=model, messages=later if history else first)
        """)
    )
    assert app.cached() == RULES
    assert "keep_whole" not in app.text()


def test_a_prompt_whose_mark_waits_for_breakpoints_gets_no_guard(saved):
    app = saved(
        program(r"""
        def chat(model, question, history):
            system = {"role": "system", "content": RULES + "\n" + question}
            client.chat.completions.create(model=model, messages=[system, *history])

        def answer(model, question):
            text = RULES + "\nOrder: " + question + "\nNever name its price."
            messages = [{"role": "system", "content": text}]
            client.chat.completions.create(model=model, messages=messages)
        """)
    )
    app.migrate(reorder=True, breakpoints=True)
    sites = app.analyse(breakpoints=False).sites
    assert [(site.status, site.edits) for site in sites] == [
        ("migrated", ()),
        ("needs-breakpoint", ()),
    ]
