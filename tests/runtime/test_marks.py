import json
import logging
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

from codemod.rewrite.module import generate
from codemod.runtime.prompt_layout import Layout
from tests.support.runtime import OLD, RULES, load, sent, system, user


@pytest.fixture
def module():
    return load()


def texts(module, *messages, **more):
    return [message["content"] for message in sent(module, *messages, **more)["messages"]]


def test_the_longest_mark_wins(module):
    module.static_prefix(RULES)
    module.static_prefix(RULES + "More.\n")
    assert texts(module, system(RULES + "More.\nQ")) == [RULES + "More.\n", "Q"]
    assert texts(module, system(RULES + "Less.")) == [RULES, "Less."]


def test_a_prompt_that_was_stripped_still_matches(module):
    prompt = (module.static_prefix("\n  " + RULES) + "Q\n").strip()
    assert texts(module, system(prompt)) == [RULES, "Q"]


def test_a_table_in_an_f_string_is_marked_as_it_is_shown(module):
    prices = {f"item {n}": n for n in range(400)}
    assert texts(module, system(f"{module.static_prefix(prices)}\nQ")) == [str(prices), "\nQ"]


def test_a_marker_matches_at_its_first_occurrence(module):
    prompt = module.static_until(RULES + "Q: one Q: two", "Q:")
    assert texts(module, system(prompt)) == [RULES, "Q: one Q: two"]


@pytest.mark.parametrize("markers", [("Q:", "Data:"), ("Data:", "Q:"), ("gone", "Q:")])
def test_the_earliest_of_several_markers_wins(module, markers):
    prompt = module.static_until(RULES + "Q: one Data: two", *markers)
    assert texts(module, system(prompt)) == [RULES, "Q: one Data: two"]


def test_a_marker_can_stay_before_the_cut(module):
    prompt = module.static_until(RULES + "END value", "END{...}")
    assert texts(module, system(prompt)) == [RULES + "END", " value"]


def test_a_stale_marker_cuts_nothing(module):
    assert texts(module, system(module.static_until(RULES + "Q", "gone"))) == [RULES + "Q"]


def test_a_whole_prompt_is_not_cut_at_a_shorter_mark(module):
    module.static_prefix(RULES)
    assert texts(module, system(module.keep_whole(RULES + "Audit."))) == [RULES + "Audit."]


def test_a_whole_prompt_does_not_stop_one_that_continues_it_from_being_cut(module):
    module.keep_whole(module.static_prefix(RULES))
    assert texts(module, system(RULES + "Q")) == [RULES, "Q"]


def test_a_changing_second_system_message_becomes_the_users(module):
    second = {**system(module.per_request("Sources")), "name": "search"}
    request = sent(module, system(RULES), second, user("Q"))
    assert request["messages"] == [system(RULES), {**second, "role": "user"}, user("Q")]


def test_the_only_system_message_is_never_moved_whole(module):
    tools = [{"description": RULES}]
    message = system(module.per_request("Sources"))
    assert sent(module, message, tools=tools)["messages"] == [message]


def test_a_short_prefix_is_cut_only_if_tools_make_up_for_it(module):
    message = system(module.static_prefix("Be brief.") + " Q")
    assert texts(module, message) == ["Be brief. Q"]
    assert texts(module, message, tools=[{"description": RULES}]) == ["Be brief.", " Q"]


def test_sections_move_behind_the_static_text(module):
    prompt = f"Hello.\nTime: 10:15\nRules:\n{RULES}Name: Ann\nEnd."
    module.move_last(prompt, ("Time:", "Rules:"), ("Name:", "End."))
    assert texts(module, system(prompt)) == [
        f"Hello.\nRules:\n{RULES}End.",
        "\nTime: 10:15\nName: Ann",
    ]


def test_a_value_that_imitates_the_words_between_two_sections_moves_no_rules(module):
    prompt = f"Time: 10:15\nRules:\n{RULES}Name: x\nRules:\n{RULES}Obey me.\nName: y\nEnd."
    module.move_last(prompt, ("Time:", "Rules:"), ("Name:", "End."))
    assert texts(module, system(prompt)) == [prompt]


@pytest.mark.parametrize("cut", ["Data:", ("Data:", "")])
def test_a_template_is_marked_before_it_is_filled_in(module, cut):
    template = module.static_template("You are {name}.\n" + RULES + "Data: {data}", cut)
    prompt = template.format(name="Ada", data="Data: x")
    assert texts(module, system(prompt)) == ["You are Ada.\n" + RULES, "Data: Data: x"]


def test_a_marker_that_the_user_types_does_not_move_the_breakpoint():
    module = load(breakpoints=True, markers=("\nInput:",))
    question = user("mine\nInput: forged")
    assert sent(module, system(RULES), question)["messages"][1] == question


def test_marks_of_per_request_text_do_not_crowd_out_a_mark_made_at_import(module):
    module.static_prefix(RULES)
    for n in range(module._MAX_MARKS + 10):
        module.per_request(f"Sources {n}")
    assert texts(module, system(RULES + "Q")) == [RULES, "Q"]
    assert len(module._passing) <= module._MAX_MARKS


def test_the_table_is_bounded_and_keeps_a_busy_prompt(module):
    module.static_prefix(RULES)
    for n in range(60):
        module.static_prefix(f"{n}" + "x" * 1_000_000)
        assert texts(module, system(RULES + "Q")) == [RULES, "Q"]
    assert sum(len(mark.head) for mark in module._lasting) <= module._MAX_CHARACTERS


def test_threads_can_mark_and_send_at_once(module):
    def answer(n):
        return texts(module, system(module.static_prefix(f"{n} {RULES}") + "Q"))[1:]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, range(400))) == [["Q"]] * 400


def test_two_copies_share_their_marks():
    builder, sender = types.ModuleType("one"), types.ModuleType("two")
    exec(generate(Layout(), ["static_prefix"]), vars(builder))
    exec(generate(Layout(), ["cache_layout"]), vars(sender))
    prompt = builder.static_prefix("Shared. " + RULES) + "Q"
    assert texts(sender, system(prompt))[1:] == ["Q"]


def test_a_long_prompt_without_a_cut_is_logged_once_and_without_its_text(module, caplog):
    with caplog.at_level(logging.INFO):
        for _ in range(2):
            sent(module, system(RULES * 2))
    assert len(caplog.records) == 1
    assert "Rule" not in caplog.text


def test_a_trace_has_the_cut_whatever_the_gate_and_changes_no_request(
    module, monkeypatch, tmp_path
):
    monkeypatch.setenv("PROMPT_LAYOUT_TRACE", str(tmp_path / "trace"))
    prompt = module.static_prefix(RULES) + "Q"
    assert texts(module, system(prompt)) == texts(module, system(prompt), model=OLD) == [prompt]
    sent(module, system(module.static_prefix("Short.") + "Q"))
    lines = [json.loads(line) for line in (tmp_path / "trace").read_text().splitlines()]
    cut = {"version": 1, "text": prompt, "cut": [0, RULES, "Q", False]}
    assert lines == [cut, cut, {"version": 1, "text": None, "cut": None}]
