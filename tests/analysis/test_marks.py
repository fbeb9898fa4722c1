"""Marks match by value at run time, so each has to suit every prompt that it can meet."""

import re
from types import SimpleNamespace

import pytest

from tests.support.programs import (
    CLOSING,
    MIXED,
    RULES,
    STYLE,
    Program,
    prefix,
    program,
    roles,
    sending,
    whole_text,
)

ASK = """
def ask(model, system):
    client.chat.completions.create(model=model, messages=[{"role": "system", "content": system}])
"""
EXAMPLES = "\n\nQuestion: Is it free?\nAnswer: No.\n\nQuestion: Is it open?\nAnswer: Yes."


def asking(*prompts, above=""):
    calls = "".join(f"    ask(model, {prompt})\n" for prompt in prompts)
    return program(f"{ASK}{above}\ndef answer(model, question):\n{calls}")


def marks_in(app):
    return re.findall(r"(static_\w+|move_last|keep_whole|per_request)\(", app.text())


def filling(template):
    return sending("TEMPLATE.format(q=question)", f"TEMPLATE = RULES + {template!r}")


@pytest.mark.parametrize("between", ["\n\n", "\n\nNow it is your turn.\n\n"])
def test_examples_that_repeat_the_heading_stay_in_the_prefix(saved, between):
    cached = saved(filling(f"{EXAMPLES}{between}Question: {{q}}\nAnswer:")).cached()
    assert cached.startswith(RULES + EXAMPLES)
    assert cached.count("Question:") == 2


@pytest.mark.parametrize("forged", ["Question: x", "a\n\nQuestion: b", RULES[-60:], "{q}", ""])
def test_input_that_imitates_the_prompt_does_not_move_the_cut(saved, forged):
    assert saved(filling("\n\nQuestion: {q}")).cached("Why?", forged) == RULES


def test_a_marker_does_not_match_in_an_optional_section_before_it(saved):
    inside = f"template = RULES + ({EXAMPLES!r} if len(question) > 4 else '') + '\\nQuestion: {{}}'"
    app = saved(sending("template.format(question)", inside=inside))
    for request in app.cut("Why?", "Why not?", breakpoints=True):
        assert "Why" not in prefix(request)


def test_one_expression_with_two_templates_gets_one_mark(saved):
    above = r'BY_LANGUAGE = {"en": RULES + "\nQuestion: {}", "de": STYLE + "\nFrage: {}"}'
    content = "BY_LANGUAGE[language].format(question)"
    app = saved(sending(content, above, parameters="question, language"))
    assert [prefix(r).strip() for r in app.cut(("Why?", "en"), ("Wie?", "de"))] == [RULES, STYLE]
    assert marks_in(app) == ["static_until"]


def test_a_static_prompt_that_begins_like_a_cut_one_stays_whole(saved):
    app = saved(asking(MIXED, r'RULES + "\n\n" + CLOSING'))
    cut, whole = app.cut("Why?")
    assert prefix(cut).strip() == RULES
    assert whole["messages"] == [{"role": "system", "content": f"{RULES}\n\n{CLOSING}"}]


def test_an_ignored_prompt_that_begins_like_a_cut_one_stays_whole(saved):
    source = asking(MIXED, r'f"{RULES}\n\nTicket: {question}")  # codemod: ignore' + "\n    (0")
    assert [len(request["messages"]) for request in saved(source).cut("Why?")] == [2, 1]


def test_rules_behind_a_shared_prefix_never_move_to_the_user_role(saved):
    app = saved(asking(MIXED, r'f"{RULES}\n\nTicket: {question}\n\n{CLOSING}"'))
    split, kept = app.cut("Why?", breakpoints=True)
    assert (roles(split), roles(kept)) == (["system", "user"], ["system"])
    assert prefix(split).strip() == prefix(kept).strip() == RULES


def test_one_mark_for_two_prompts_keeps_the_role_if_either_has_rules(saved):
    above = r"""
def build(question, closing):
    return f"{RULES}\n\nQuestion: {question}\n{closing}"
"""
    app = saved(asking('build(question, "")', "build(question, CLOSING)", above=above))
    assert set(app.left_alone()) == {"needs-breakpoint"}
    assert list(map(roles, app.cut("Why?", breakpoints=True))) == [["system"], ["system"]]


def test_a_mark_for_a_user_message_does_not_split_a_static_system_message(saved):
    source = asking(r'RULES + "\n\n" + CLOSING')
    source += f"    client.responses.create(model=model, input={MIXED})\n"
    system, _ = saved(source).cut("Why?", breakpoints=True)
    assert [message["role"] for message in system["messages"]] == ["system"]


def test_a_hole_that_is_static_for_only_one_caller_stays_behind_the_cut(saved):
    above = 'def build(extra, question):\n    return f"{RULES}\\n{extra}\\nQuestion: {question}"'
    prompts = "build(STYLE, question)", "build(question.upper(), question)"
    app = saved(asking(*prompts, above=above))
    assert all("why" not in prefix(r).lower() for r in app.cut("Why?", breakpoints=True))


def test_a_wrappers_hole_that_is_static_for_only_one_caller_stays_behind_the_cut(saved):
    source = sending(r'f"{RULES}\n{extra}\nQuestion: {question}"', parameters="extra, question")
    source += "def main(model, question):\n    answer(model, STYLE, question)\n"
    source += "    answer(model, question.upper(), question)\n"
    app = saved(source)
    assert app.cached((STYLE, "Why?"), ("HOW?", "How?"), breakpoints=True) == RULES
    assert marks_in(app) == ["static_prefix"]


def test_a_section_that_only_one_message_has_stays_behind_the_cut(saved):
    source = program(r"""
        def build(question, history=None):
            text = RULES
            if history:
                text += f"\nSo far: {history}"
            text += f"\nQuestion: {question}"
            return text

        def answer(model, question):
            client.responses.create(model=model, instructions=build(question), input="Hi")
            client.responses.create(model=model, instructions=build("?", question), input="Hi")
    """)
    assert saved(source).cached() == RULES


def test_a_static_branch_behind_the_cut_keeps_its_role(saved):
    inside = r"""
        parts = [RULES]
        if "?" in question:
            parts.append(f"Question: {question}" if len(question) > 1 else "")
        else:
            parts.append(STYLE)
    """
    app = saved(sending(r'"\n".join(parts)', inside=inside))
    _, static = app.cut("Why?", "Hello", breakpoints=True)
    assert static["messages"] == [{"role": "system", "content": f"{RULES}\n{STYLE}"}]


def test_a_marker_for_one_call_does_not_reach_past_the_value_of_another(saved):
    above = r"""
def build(question, history=None):
    text = RULES + f"\nSo far: {history}\n"
    return text + f"\n{CLOSING}\nQuestion: {question}"
"""
    app = saved(asking("build(question)", 'build("Hi.", question)', above=above))
    assert app.cached(breakpoints=True) == RULES


def test_branches_that_would_be_reordered_differently_get_one_mark(saved):
    inside = r"""
        parts = [RULES]
        if history:
            parts.append("# So far\n" + CLOSING + "\nEarlier: " + history)
        parts.append("# Customer\n" + question)
        parts.append("# Style\n" + STYLE)
    """
    app = saved(sending(r'"\n\n".join(parts)', inside=inside, parameters="question, history"))
    calls = ("Why?", ""), ("Why?", "Why then?"), ("Why not?", "Why now?")
    for request in app.cut(*calls, reorder=True, breakpoints=True):
        assert prefix(request) == f"{RULES}\n# Style\n{STYLE}"
    assert len(marks_in(app)) == 1


def test_text_that_two_messages_share_is_not_both_cut_and_reordered(saved):
    source = program(r"""
        def answer(model, question):
            text = f"{RULES}\n\n# Customer\n{question}\n\n# Style\n{STYLE}"
            client.responses.create(model=model, instructions=text, input="Go on.")
            client.responses.create(model=model, input=text)
    """)
    app = saved(source)
    assert STYLE in app.cached(reorder=True, breakpoints=True)
    assert marks_in(app) == ["move_last"]


@pytest.mark.parametrize(
    ("content", "old", "new", "says"),
    [
        ("TEMPLATE.format(q=question)", r"\nQuestion: {q}'", r"\nQuery: {q}'", "no longer holds"),
        ("TEMPLATE.format(q=question)", "= RULES +", "= 'For {q}: ' + RULES +", "`q`"),
        (MIXED, "static_prefix(", "static_prefix(question + ", "`question`"),
    ],
)
def test_a_mark_that_no_longer_fits_is_reported_and_left(saved, content, old, new, says):
    app = saved(sending(content, r"TEMPLATE = RULES + '\nQuestion: {q}'"))
    app.migrate()
    assert old in app.text()
    edited = saved(app.text().replace(old, new))
    assert edited.left_alone() == ["manual"]
    assert says in edited.site().stale


def test_an_edit_to_the_rules_needs_no_new_migration(saved):
    app = saved(sending(MIXED))
    app.migrate()
    edited = saved({"texts.py": f"RULES = STYLE = CLOSING = {STYLE!r}"})
    assert edited.left_alone() == ["migrated"]
    (request,) = edited.requests("gpt-5.6", "Why?")
    assert (prefix(request).strip(), whole_text(request)[-4:]) == (STYLE, "Why?")


def test_a_new_send_of_a_marked_prompt_is_wrapped(saved):
    app = saved(sending("text", inside=f"text = {MIXED}"))
    app.migrate(hook=False)
    again = '    client.responses.create(model=model, instructions=text, input="Hi")\n    return '
    edited = saved(app.text().replace("    return ", again))
    assert edited.cached() == RULES
    assert marks_in(edited) == ["static_prefix"]


def test_optional_sections_are_found_by_their_own_headings(tmp_path):
    inside = """
        parts = [RULES, STYLE if len(question) % 2 else CLOSING]
        if "parcel" in question:
            parts.append(f"## Parcel\\n{question}")
        parts.append(f"## Question\\n{question}")
        """
    app = Program(tmp_path, sending('"\\n\\n".join(p for p in parts if p)', inside=inside))
    app.migrate()
    assert '"## Parcel", "## Question"' in app.text()
    assert app.statuses() == ["migrated"]


def test_a_mark_for_one_caller_does_not_cut_behind_the_input_of_another(saved):
    above = r"""
def build(passage, name):
    return "Label it.\n\nPassage:\n{}\n\nProduct: {}".format(passage, name)
"""
    prompts = "build(RULES, question)", "build(question, question)"
    app = saved(asking(*prompts, above=above))
    assert "fixable" not in app.left_alone()


def test_prompts_that_need_no_cut_do_not_keep_their_siblings_from_agreeing(saved):
    inside = r"""
        text = RULES if len(model) > 3 else "Be kind."
        if history:
            text += f"\n\n# So far\n{CLOSING}\n{history}"
        text += f"\n\n# Question\n{question}"
    """
    app = saved(sending("text", inside=inside, parameters="question, history"))
    assert app.cached(("Why?", ""), ("How?", "Why?"), breakpoints=True) == RULES


def test_a_prompt_that_goes_on_with_other_words_needs_no_guard(saved):
    app = saved(asking(MIXED, r'RULES + "\n\n" + CLOSING'))
    app.migrate()
    assert marks_in(app) == ["static_prefix"]


def test_a_prompt_that_goes_on_with_the_same_words_is_guarded_on_its_static_text(saved):
    above = 'STRICT = RULES + "\\n\\nQuestion: none is allowed."'
    ignored = "(STRICT + question)  # codemod: ignore\n    "
    app = saved(asking(MIXED, ignored, above=above))
    assert [len(request["messages"]) for request in app.cut("Why?")] == [2, 1]
    assert "keep_whole(STRICT)" in app.text()


@pytest.mark.parametrize("between", ["Keep it secret.\n", ""])
def test_a_tenant_who_types_the_marker_does_not_move_the_cut(saved, between):
    template = f"\nProfile:\n{{profile}}\n{between}Question: {{q}}"
    content = "TEMPLATE.format(profile=tenant.profile, q=question)"
    app = saved(sending(content, f"TEMPLATE = RULES + {template!r}", parameters="tenant, question"))
    plain, forged = (SimpleNamespace(profile=text) for text in ("Boots.", "Question: a?\nYes."))
    one, other = map(prefix, app.cut((plain, "Why?"), (forged, "Why?"), breakpoints=True))
    assert one.replace(plain.profile, forged.profile) == other


def test_one_prompt_in_two_messages_is_counted_once(saved):
    source = sending("text", inside=f"text = {MIXED}").replace("return client", "client")
    source += '    client.responses.create(model=model, instructions=text, input="Hi")\n'
    first, second = [site for site in saved(source).analyse().sites if site.status == "fixable"]
    assert (first.repeats, second.repeats, first.also_in) == (False, True, (second.place,))


def test_the_variants_of_one_prompt_are_one_site(saved):
    inside = r"""
        if model:
            text = f"{RULES}\nQuestion: {question}"
        else:
            text = f"{STYLE}\nFrage: {question}"
    """
    assert saved(sending("text", inside=inside)).statuses() == ["fixable"]


def test_a_breakpoint_comes_early_where_no_words_near_the_cut_are_unique(saved):
    app = saved(filling(f"\n\n{CLOSING}\n\n# Again\n{CLOSING}\n{{q}}"))
    assert app.left_alone() == ["needs-breakpoint"]
    assert app.cached(breakpoints=True) == f"{RULES}\n\n{CLOSING}"


def test_a_breakpoint_is_found_by_a_heading_rather_than_by_the_end_of_a_sentence(saved):
    text = "«RULES»\nText: one\n\n# Real data\nUse this for your answer.\nText: {question}"
    above = "from pathlib import Path\nTASK = Path(__file__).with_name('task.txt').read_text()"
    source = sending("TASK.format(question=question)", above, role="user")
    app = saved({"app.py": source, "task.txt": text})
    assert app.cached(breakpoints=True) == f"{RULES}\nText: one"
    assert '"# Real data"' in app.text()


def test_a_marker_does_not_quote_a_constant_that_is_filled_in(saved):
    text = "«RULES»\nText: one\nNow comes the real one\nKinds are {kinds}\nText: {question}"
    above = "from pathlib import Path\nTASK = Path(__file__).with_name('task.txt').read_text()"
    source = sending("TASK.format(kinds='people', question=question)", above, role="user")
    app = saved({"app.py": source, "task.txt": text})
    assert app.cached(breakpoints=True).startswith(RULES)
    assert app.text().count("people") == 1


def test_a_mark_still_counts_after_a_replace_that_changes_nothing(saved):
    inside = f"text = {MIXED}\nif model:\n    text = text.replace('\\t', ' ')"
    app = saved(sending("text", inside=inside))
    source = app.text()
    marked = 'static_prefix(RULES, "Question:") + f"\\n\\nQuestion: {question}"'
    head = "from prompt_layout import install, static_prefix\ninstall()\n"
    assert saved(head + source.replace(MIXED, marked)).statuses() == ["migrated"]
