import random

import pytest

from codemod.traffic.learn import learn
from codemod.traffic.markers import best_markers, cut_at
from tests.support.traffic import RULES, chat, words, write


def values(count=20):
    return [random.Random(number).randbytes(6).hex() for number in range(count)]


@pytest.mark.parametrize(
    ("ending", "marker"),
    [
        ("\nUser input: {}", "\nUser input: "),
        ("\n\n# History\n{}", "\n# History"),
        ("\n# This conversation\nThe name is {}.", "\n# This conversation"),
        ("\n<context>\n{}\n</context>", "\n<context>"),
        (". You are talking to {}.", " You are talking to "),
    ],
)
def test_the_marker_is_what_introduces_the_value(ending, marker):
    assert best_markers([RULES + ending.format(value) for value in values()]) == (marker,)


def test_an_early_hole_with_few_values_stays_in_the_prefix():
    texts = [f"Hello.\nShop: {'AB'[n % 2]}\n{RULES}\nName: {v}" for n, v in enumerate(values())]
    assert best_markers(texts) == ("\nName: ",)


def test_an_optional_section_is_cut_off_too():
    notes = ["", "\nNotes: {0} {0}"]
    texts = [(RULES + notes[n % 2] + "\nName: {0}").format(v) for n, v in enumerate(values())]
    markers = best_markers(texts)
    assert {text[: cut_at(text, *markers)] for text in texts} == {RULES}


@pytest.mark.parametrize(
    ("system", "user"),
    [
        (RULES, "{}"),
        ("Short rules.\nName: {}", "Hello"),
        ("Now: {}\n" + RULES, "Hello"),
    ],
    ids=["static", "short", "early"],
)
def test_no_marker_is_suggested_where_none_would_help(tmp_path, system, user):
    bodies = [chat(system.format(value), user.format(value)) for value in values()]
    assert not any(found.markers for found in learn([write(tmp_path / "log", bodies)]))


def test_each_prompt_gets_its_own_marker_and_prefix(tmp_path):
    other = " ".join(f"Grade point {number}." for number in range(400)) + words(10)
    bodies = [chat(f"{RULES}\nName: {value}") for value in values()]
    bodies += [chat(f"{other}\nEssay: {value}") for value in values()]
    random.Random(0).shuffle(bodies)
    found = {each.markers: each.prefix for each in learn([write(tmp_path / "log", bodies)])}
    assert found == {("\nName: ",): f"{RULES}\nName: ", ("\nEssay: ",): f"{other}\nEssay: "}
