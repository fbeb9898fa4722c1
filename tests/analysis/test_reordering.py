"""What `--reorder` moves still makes sense where it lands, and so does what it leaves."""

import itertools
import random
import textwrap

import pytest

from codemod.analysis.plan import reorder
from codemod.analysis.plan.variants import VARYING, Variant
from codemod.analysis.template import NOWHERE, Hole, Literal
from tests.support.programs import (
    CLOSING,
    HEAD,
    QUESTIONS,
    RULES,
    SHOP,
    STYLE,
    Program,
    prefix,
    sending,
    whole_text,
)

LONG_LABEL = "Use this only if asked. " * 8 + "The customer wrote:"


def reordered(root, template):
    """What stays, and what moves."""
    app = Program(root, sending(f"f{template!r}", SHOP))
    (request,) = app.cut(QUESTIONS[0], reorder=True, breakpoints=True)
    moved = whole_text(request).removeprefix(prefix(request))
    return prefix(request).strip(), moved.strip().replace(QUESTIONS[0], "Q")


@pytest.mark.parametrize("above", ["", "You are a clerk.\n\n"])
@pytest.mark.parametrize("values", ["{SHOP}, {question}", "{SHOP}, {SHOP} of {SHOP} {question}"])
def test_a_line_moves_whole_if_its_changing_value_has_no_label(tmp_path, above, values):
    system, user = reordered(tmp_path, f"{above}Asked in: {values}\n\n{{RULES}}")
    assert system == above + RULES
    assert user == "Asked in: " + values.format(SHOP="Leeds", question="Q")


@pytest.mark.parametrize(
    "section",
    [
        "<asked>\nNow: {question}\nAnswer it in the same language.\n</asked>",
        "<asked>\nIt came by mail. It may be rude.\n\n{question}\n</asked>",
        f"<asked>\n{LONG_LABEL}\n{{question}}\n</asked>",
        f"{LONG_LABEL}\n{{question}}",
    ],
    ids=["rule after", "remark before", "long label in tags", "long label"],
)
def test_a_value_takes_its_label_and_both_of_its_tags_along(tmp_path, section):
    system, user = reordered(tmp_path, f"You are a clerk.\n\n{section}\n\n{{RULES}}")
    assert system == f"You are a clerk.\n\n{RULES}"
    assert user == section.format(question="Q")


@pytest.mark.parametrize("inside", ["Now: {question}\n{CLOSING}", "{CLOSING}\nNow: {question}"])
def test_tags_around_much_static_text_both_stay(tmp_path, inside):
    template = f"You are a clerk.\n<job>\n{inside}\n</job>\n{{RULES}}"
    system, user = reordered(tmp_path, template)
    assert system == f"You are a clerk.\n<job>\n{CLOSING}\n</job>\n{RULES}"
    assert user == "Now: Q"


def planned(root, unit, above="You are a clerk.\n\n", below="\n\n# Policy\n{RULES}"):
    app = Program(root, sending(f"f{above + unit + below!r}"))
    return app, app.site(reorder=True, breakpoints=True)


WHOLE = {
    "json": 'Reply with:\n{{\n  "ticket": {{\n\n    "text": "{question}"\n  }}\n}}',
    "code block": "Fill this in:\n```\nname: Ann\n\nasked: {question}\n```",
    "table": "| Field | Value |\n|---|---|\n| asked | {question} |\n| shop | Leeds |",
    "wrapped sentence": "Offer only what fits\nthe words {question}\nof this morning.",
    "numbered list": "House rules:\n1. Quote euros.\n\n2. Repeat {question}.\n\n3. Hand over.",
    "bullets": "Known so far:\n- Shop: Leeds\n- Asked: {question}\n- Tier: gold",
    "paragraph": "Asked: {question}\nTake it as the only source.",
    "short section": "# Visitor\nThey came by mail.\n\nAsked: {question}\n\nGreet them first.",
    "afterword": "Gefragt: {question}\n\nNur darauf antworten!",
    "parent title": "# Data\n\n## Asked\n{question}\n\n## Again\n{question}",
    "boxed title": "=====\nVISITOR\n=====\n{question}",
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_short_block_moves_whole(tmp_path, name):
    app, site = planned(tmp_path, WHOLE[name])
    assert site.moved_text == (WHOLE[name].format(question="{question}"),)
    staying = f"You are a clerk. # Policy {RULES}"
    assert app.cached(reorder=True, breakpoints=True).split() == staying.split()


MANY = range(1, 40)
STUCK = {
    "a JSON example": "{{\n"
    + "".join(f'  "field_{n}": "a text that says what it is",\n' for n in MANY)
    + '  "asked": "{question}"\n}}',
    "a numbered list": "".join(f"{n}. Check the order once more, and say so.\n" for n in MANY)
    + "40. Asked: {question}",
    "a list": "".join(f"- Check order {n} once more, and say so.\n" for n in MANY)
    + "- Never repeat {question} to anybody.",
    "a long paragraph": "Choose the way that suits what was asked:\n{question}\n{CLOSING}",
}


@pytest.mark.parametrize("structure", STUCK)
def test_a_value_in_a_long_block_is_left_with_the_edit_to_make(tmp_path, structure):
    app, site = planned(tmp_path, STUCK[structure])
    assert app.left_alone(reorder=True, breakpoints=True) == ["reorder"]
    assert f"`question` is inside {structure}," in site.advice


def test_a_bullet_of_data_may_leave_a_long_list(tmp_path):
    unit = STUCK["a list"].replace("Never repeat {question} to anybody.", "Asked: {question}")
    assert planned(tmp_path, unit)[1].moved_text == ("- Asked: {question}",)


def test_a_title_stays_with_the_static_text_below_it(tmp_path):
    unit = "Asked: {question}\n\n# Limits\nAgain: {question}\n{CLOSING}"
    assert planned(tmp_path, unit)[1].moved_text == ("Asked: {question}", "Again: {question}")


def test_one_sentence_leaves_a_paragraph_that_is_one_long_line(tmp_path):
    line = CLOSING.replace("\n", " ")
    _, site = planned(tmp_path, f"{line} They asked {{question}} today. {STYLE[:50]}")
    assert site.moved_text == ("They asked {question} today.",)


def test_the_cue_for_the_answer_stays_last(tmp_path):
    app, _ = planned(tmp_path, "Asked: {question}", below="\n\n{RULES}\n\nAnswer:")
    request = app.cut("Why?", reorder=True, breakpoints=True)[0]
    assert whole_text(request).split()[-3:] == ["Asked:", "Why?", "Answer:"]


def test_a_marker_is_a_few_of_the_templates_own_words(tmp_path):
    above = 'NAME = "Eva of Leeds"'
    content = r'f"Be kind.\n\nAsked: {question}\n\nYou are {NAME} and you sell boots.\n{RULES}"'
    app = Program(tmp_path, sending(content, above))
    (mark,) = [e.helper for e in app.site(reorder=True).edits if e.helper.arguments]
    assert mark.arguments == (("Asked:", "You are"),)


def test_a_static_prompt_that_differs_only_in_the_moved_words_is_left(tmp_path):
    source = sending(r'f"You are {question}.\n{RULES}"').replace("return client", "client")
    source += '    grader = {"role": "system", "content": "You are a grader.\\n" + RULES}\n'
    source += "    client.chat.completions.create(model=model, messages=[grader])\n"
    moved, static = Program(tmp_path, source).cut("Ann", reorder=True)
    assert prefix(moved).strip() == RULES
    assert static["messages"] == [{"role": "system", "content": f"You are a grader.\n{RULES}"}]


@pytest.mark.parametrize(
    ("unit", "pointer"),
    [
        ("Sources: {question}\n\n# Task\n{CLOSING}\n\nStick to the sources above.", "above"),
        ("Sources: {question}\n\n# Task\nAnswer from the text above.\n{CLOSING}", "above"),
        ("# Task\n{CLOSING}\n\nRead the following text. It is short.\n\n{question}", "following"),
    ],
    ids=["far, by name", "near", "just before"],
)
def test_words_that_point_to_a_passage_move_with_it(tmp_path, unit, pointer):
    app, site = planned(tmp_path, unit)
    assert pointer in "".join(site.moved_text)
    assert pointer not in app.cached(reorder=True, breakpoints=True)


def test_a_pointer_to_something_else_stays(tmp_path):
    unit = "Sources: {question}\n\n# Task\n{CLOSING}\n\nKeep to the limits above."
    assert planned(tmp_path, unit)[1].moved_text == ("Sources: {question}",)


@pytest.mark.parametrize(
    ("unit", "quoted"),
    [
        ("Asked: {question}\nAnswer it by the policy below.", "it by the policy below."),
        (
            "Asked: {question}\n\n1. Use the words above.\n" + STUCK["a numbered list"][:-22],
            "above",
        ),
    ],
    ids=["from the passage", "from a long list"],
)
def test_a_pointer_that_cannot_stay_true_is_named(tmp_path, unit, quoted):
    app, site = planned(tmp_path, unit)
    assert app.left_alone(reorder=True, breakpoints=True) == ["reorder"]
    assert quoted in site.advice


def test_an_example_just_above_a_value_stays(tmp_path):
    unit = "Like this:\n```\nHello.\n```\nAsked: {question}"
    assert planned(tmp_path, unit)[1].moved_text == ("Asked: {question}",)


def test_a_closing_tag_in_capitals_is_no_title(tmp_path):
    unit = "<TONE>\n{CLOSING}\n</TONE>\n\n<ASKED>\n{question}\n</ASKED>"
    assert planned(tmp_path, unit)[1].moved_text == ("<ASKED>\n{question}\n</ASKED>",)


def reordering(template):
    """The plan for a template with `$` for each value, and the passages that it moves."""
    first, *rest = template.split("$")
    parts = [Literal(first, NOWHERE)]
    for text in rest:
        parts += [Hole("value"), Literal(text, NOWHERE)]
    variant = Variant(tuple(parts), {})
    plan = reorder.plan(variant)
    moved = [variant.flat[start:end].strip().replace(VARYING, "$") for start, end in plan.spans]
    return plan, moved


def at_the_desk(unit):
    return reordering(f"You run the desk.\n\n{unit}\n\n# Policy\n{RULES}")


BULLETS = "\n".join(f"- Check order {n} once more, and say so." for n in MANY)
TURNS = "User: where is my parcel now?\nAssistant: It is on its way to you.\n"
KEYS = "".join(f"  field_{n}: some text about it\n" for n in MANY)
ELEMENTS = "".join(f"  <f{n}>a text</f{n}>\n" for n in MANY)


@pytest.mark.parametrize(
    "unit",
    [
        "Rules:\n1 - Quote euros.\n\n2 - Book only for $.\n\n3 - Hand over.",
        "Rule 1: Quote euros.\n\nRule 2: Book only for $.\n\nRule 3: Hand over.",
        "A. Quote euros.\n\nB. Book only for $.\n\nC. Hand over.",
        "I. Quote euros.\n\nII. Book only for $.\n\nIII. Hand over.",
        "规则：\n一、用欧元报价。\n\n二、只为$预订。\n\n三、按要求转人工。",
        "1️⃣ Quote euros.\n\n2️⃣ Book only for $.\n\n3️⃣ Hand over.",
        "Name | Value\n---|---\nowner | $\nshop | Leeds",
        "Visitor\n=======\nName: $",
        "Fill this in:\n~~~\nname: Ann\n\nasked: $\n~~~",
        f"Reply in YAML:\nticket:\n{KEYS[:600]}\n  owner: $",
        f"Reply like this:\n<ticket>\n{ELEMENTS}  <owner>$</owner>\n</ticket>",
        f"Example:\n{TURNS * 8}User: who am I?\nAssistant: You are $.",
        "Use the context below.\n$",
        "[USER]\nname=$\n[/USER]",
        "=== CONTEXT ===\nUser: $\n=== END CONTEXT ===",
        "--- Start of notes ---\n$\n--- End of notes ---",
        "BEGIN_PAGE_DATA\n$\nEND_PAGE_DATA",
        "Posts of today:\n<start_of_posts>\n$\n<end_of_posts>",
        "Context:\n---\n$\n---",
        "Context:\n---\n$",
        "-----\nName: $\n-----",
        "=====\nVISITOR\n=====\n$\n=====",
    ],
    ids=lambda unit: ascii(unit[:16]),
)
def test_lists_tables_and_examples_of_any_style_move_whole(unit):
    assert at_the_desk(unit)[1] == [unit]
    assert reordering(f"You run the desk.\n\n{unit}\n\n{RULES}")[1] == [unit]


@pytest.mark.parametrize(
    ("unit", "advice"),
    [
        (f"Rules for $:\n{BULLETS}", "inside the words that announce a long block"),
        ("## Step 1\nGreet.\n\n## Step 2: Check\nLook up $.", "several numbered sections"),
        ("### 1. Check\nLook up $.\n\n### 2. Close\nSay bye.", "several numbered sections"),
        (f"1. Find $.\n\n{CLOSING.replace(':', '')}\n\n2. Report it.", "inside a numbered list"),
        (f"1. Find it.\n\nIt is about $.\n\n{'Look hard. ' * 30}\n\n2. Report.", "a numbered list"),
        (f"ticket:\n{KEYS}  owner: $", "inside a YAML example"),
        (f"<ticket>\n{ELEMENTS * 2}  <owner>$</owner>\n</ticket>", "inside an XML example"),
        (f"{TURNS * 20}Assistant: You are $.", "inside an example dialogue"),
        ("Apply the policy below to the order of $.", '"Apply the policy below"'),
        ("The visitor is $. Obey the following policy.", "Obey the following"),
        (
            f"Tip: $\n\nHint: $\n\n# Task\n{BULLETS}\n\nThe hint above can be old.\n\n{CLOSING}",
            '"The hint above"',
        ),
    ],
    ids=lambda text: text[:16],
)
def test_what_cannot_leave_is_named(unit, advice):
    plan, moved = at_the_desk(unit)
    assert moved == []
    assert advice in plan.by_hand


@pytest.mark.parametrize(
    ("unit", "moved"),
    [
        (f"You help $. Follow these rules:\n{BULLETS}", ["You help $."]),
        (
            "Be kind to all who come. " * 20 + "Ask Dr. $ about it, e.g. by mail. Stay brief.",
            ["Ask Dr. $ about it, e.g. by mail."],
        ),
        (
            f"Name: $\n\n# Task\n{BULLETS}\n\nUse the name above.",
            ["Name: $", "Use the name above."],
        ),
        (
            f"Datos: $\n\n# Tarea\n{BULLETS}\n\nUsa los datos anteriores.",
            ["Datos: $", "Usa los datos anteriores."],
        ),
        (
            f"Health check: $\n\n# Task\n{BULLETS}\n\nCheck the list of tools above.",
            ["Health check: $"],
        ),
        (
            f"Help $ with the order below.\n\n# Task\n{BULLETS}\n\n# Order\n$",
            ["Help $ with the order below.", "# Order\n$"],
        ),
    ],
    ids=["announcer", "abbreviation", "short name", "earlier", "another thing", "moves too"],
)
def test_only_what_belongs_to_a_value_goes_along(unit, moved):
    assert at_the_desk(unit)[1] == moved


def test_a_bare_value_is_found_by_the_line_above_it(tmp_path):
    template = "You are a clerk.\n\nShop: {SHOP}\n\n{question}\n\n# Policy\n{CLOSING}\n{RULES}"
    system, moved = reordered(tmp_path, template)
    assert system == f"You are a clerk.\n\n# Policy\n{CLOSING}\n{RULES}"
    assert moved == "Shop: Leeds\n\nQ"


def test_an_optional_item_does_not_end_its_list(tmp_path):
    steps = "".join(f"{n}. Check the order once more, and say so.\n" for n in MANY)
    inside = r'extra = "\n39b. Ask twice." if SHOP else ""'
    template = (
        f"Be kind.\n\n{steps.strip()}{{extra}}\n40. Repeat {{question}}.\n\n# Policy\n{{RULES}}"
    )
    site = Program(tmp_path, sending(f"f{template!r}", SHOP, inside)).site(reorder=True)
    assert "`question` is inside a numbered list" in site.advice


def test_a_move_that_leaves_too_little_says_so(tmp_path):
    lines = RULES.splitlines()
    unit = "Asked: {question}\n" + "And a remark on it. " * 18
    sections = [f"# Part {name}\n{unit}\n\n# Fixed {name}\n{lines[0]}" for name in "ABCD"]
    template = "\n\n".join([*sections, "\n".join(lines[1:65])])
    site = Program(tmp_path, sending(f"f{template!r}")).site(reorder=True)
    assert "leave too few; by hand, give `question` at the end" in site.advice


UNITS = [
    'Form N:\n{\n  "n": N,\n\n  "text": "VALUE"\n}',
    "Sample N:\n```\nid: N\n\nasked: VALUE\n```",
    "Steps N:\n1. Greet visitor N.\n2. Repeat VALUE once.\n3. Close case N.",
    "In case N, offer only what fits\nthe words VALUE\nof that morning.",
    "<partN>\nNote N: VALUE\n</partN>",
    "# Part N\nField N: VALUE",
]


@pytest.mark.parametrize("seed", range(60))
def test_no_block_is_ever_parted_and_no_value_stays(seed):
    rng = random.Random(seed)
    blocks = []
    for number in range(6):
        unit = rng.choice(UNITS).replace("N", "N" + str(number) * 2)
        blocks.append(unit.replace("VALUE", VARYING if rng.random() < 0.4 else "fixed words"))
    blocks.insert(rng.randrange(1, 7), RULES)
    first, *rest = "\n\n".join([*blocks, f"Last: {VARYING}"]).split(VARYING)
    parts = [Literal(first, NOWHERE)]
    for text in rest:
        parts += [Hole("value"), Literal(text, NOWHERE)]
    variant = Variant(tuple(parts), {})
    plan = reorder.plan(variant)
    assert not plan.by_hand
    edges = [0, *(edge for span in plan.spans for edge in span), len(variant.flat)]
    stretches = [variant.flat[start:end] for start, end in itertools.pairwise(edges)]
    assert VARYING not in "".join(stretches[::2])
    assert RULES in "".join(stretches[::2])
    for block in blocks:
        assert any(block in stretch for stretch in stretches)


def test_a_prompt_follows_only_a_mark_that_it_passes(tmp_path):
    source = HEAD + textwrap.dedent(r"""
        def answer(model, question):
            system = f"Asked: {question}\n\n# Policy\n{RULES}"
            longer = {"role": "user", "content": f"{system}\n\n{CLOSING}"}
            client.chat.completions.create(model=model, messages=[longer])
            shorter = {"role": "user", "content": system}
            client.chat.completions.create(model=model, messages=[shorter])
        """)
    requests = Program(tmp_path, source).cut(reorder=True, breakpoints=True)
    for request in requests:
        assert RULES in prefix(request)
        assert not any(question in prefix(request) for question in QUESTIONS)


def test_one_string_in_a_system_and_a_user_message_is_split_at_one_place(saved):
    source = """
    def build(question):
        return f'''{RULES}

    The order is as follows.
    It came by post. Its number is {question}, says the customer.'''

    def answer(model, question, history=()):
        messages = [{"role": "system", "content": build(question)}, *history]
        return client.chat.completions.create(model=model, messages=messages)

    def ask(model, question):
        messages = [{"role": "user", "content": build(question)}]
        return client.chat.completions.create(model=model, messages=messages)
    """
    app = saved(HEAD + textwrap.dedent(source))
    sites = app.migrate(breakpoints=True, reorder=True).analysis.sites
    assert "manual" not in [site.status for site in sites]
    assert app.statuses(breakpoints=True, reorder=True) == ["migrated", "migrated"]
