"""Each way to build a string is cut where its static text ends, and its static twin is left."""

import pytest

from tests.support.programs import RULES, STYLE, sending

# Statements that leave in `prompt` the rules, and then "Question: " and `question`.
BUILT = {
    "f-string": r'prompt = f"{RULES}\n\nQuestion: {question}"',
    "f-string with the text in it": 'prompt = f"""«RULES»\n\nQuestion: {question}"""',
    "f-string with conversions": r'prompt = f"{RULES}\nQuestion: {question!r:>40} {question=}"',
    "f-string with a nested spec": r'prompt = f"{RULES}\nQuestion: {question:>{len(RULES) % 7}}"',
    "f-string with doubled braces": r'prompt = f"{RULES}\nQuestion: {{{question}}}"',
    "adjacent literals": r'prompt = (f"{RULES}\n" "\n" f"Question: {question}" ".")',
    "plus": r'prompt = RULES + "\n\nQuestion: " + question',
    "plus in brackets": r'prompt = RULES + ("\n\nQuestion: " + (question + "."))',
    "plus and str": r'prompt = str(RULES) + "\nQuestion: " + str(question)',
    "plus-equals": 'prompt = RULES\nprompt += "\\n\\n"\nprompt += f"Question: {question}"',
    "reassignment": 'prompt = RULES\nprompt = prompt + "\\nQuestion: " + question',
    "reassignment in an f-string": 'prompt = RULES\nprompt = f"{prompt}\\nQuestion: {question}"',
    "annotated": r'prompt: str = f"{RULES}\nQuestion: {question}"',
    "walrus": r'len(prompt := f"{RULES}\nQuestion: {question}")',
    "unpacking": r'prompt, _ = f"{RULES}\nQuestion: {question}", 1',
    "join of a list": r'prompt = "\n".join([RULES, "", f"Question: {question}"])',
    "join of a tuple": r'prompt = "\n".join((RULES, "Question:", question))',
    "join of a named list": 'parts = [RULES, "Question: " + question]\nprompt = "\\n".join(parts)',
    "append": 'parts = [RULES]\nparts.append(f"Question: {question}")\nprompt = "\\n".join(parts)',
    "extend": 'parts = [RULES]\nparts.extend(["Question:", question])\nprompt = "\\n".join(parts)',
    "list +=": 'parts = [RULES]\nparts += ["Question:", question]\nprompt = "\\n".join(parts)',
    "insert": 'p = ["Question: " + question]\np.insert(0, RULES)\nprompt = "\\n".join(p)',
    "starred": r'prompt = "\n".join([*[RULES], "Question:", question])',
    "filter": r'prompt = "\n".join(filter(None, [RULES, "", f"Question: {question}"]))',
    "filtering generator": r'prompt = "\n".join(p for p in (RULES, "Question: " + question) if p)',
    "format by name": r'prompt = (RULES + "\nQuestion: {q}").format(q=question)',
    "format by position": r'prompt = "{}\nQuestion: {}".format(RULES, question)',
    "format by number": r'prompt = "{1}\nQuestion: {0}".format(question, RULES)',
    "format an item": r'prompt = "{0[a]}\nQuestion: {0[b]}".format({"a": RULES, "b": question})',
    "format with stars": r'prompt = "{a}\nQuestion: {b}".format(**{"a": RULES, "b": question})',
    "format_map": r'prompt = "{a}\nQuestion: {b}".format_map(dict(a=RULES, b=question))',
    "locals": 'q = question\nprompt = (RULES + "\\nQuestion: {q}").format(**locals())',
    "re.sub": r'prompt = re.sub("ASKED", question, RULES + "\nQuestion: ASKED")',
    "item assignment": 'p = [RULES, ""]\np[1] = "Question: " + question\nprompt = "\\n".join(p)',
    "entry +=": 'd = {"a": RULES}\nd["a"] += "\\nQuestion: " + question\nprompt = d["a"]',
    "percent": r'prompt = (RULES + "\nQuestion: %s") % question',
    "percent with a tuple": r'prompt = "%s\nQuestion: %-9s 100%%" % (RULES, question)',
    "percent with a dict": r'prompt = "%(a)s\nQuestion: %(b)r" % {"a": RULES, "b": question}',
    "substitute": r'prompt = Template(RULES + "\nQuestion: $q for $$5").substitute(q=question)',
    "safe": r'prompt = Template(RULES + "\nQuestion: ${q}").safe_substitute({"q": question})',
    "replace": r'prompt = (RULES + "\nQuestion: <Q>").replace("<Q>", question)',
    "replaces": r'prompt = "[R]\nQuestion: [Q]".replace("[R]", RULES).replace("[Q]", question)',
    "replace in a loop": """
        prompt = RULES + "\\nQuestion: {question}"
        for key, value in {"question": question}.items():
            prompt = prompt.replace("{" + key + "}", value)
    """,
    "jinja": r'prompt = jinja2.Template(RULES + "\nQuestion: {{ q | trim }}").render(q=question)',
    "strip": r'prompt = f"\n  {RULES}\nQuestion: {question}\n".strip()',
    "lstrip": r'prompt = ("\n\n" + RULES + "\nQuestion: " + question).lstrip()',
    "dedent": r'prompt = textwrap.dedent(f"{RULES}\nQuestion: {question}")',
    "cleandoc": r'prompt = inspect.cleandoc(f"{RULES}\nQuestion: {question}")',
    "StringIO": """
        out = io.StringIO()
        out.write(RULES)
        out.write("\\nQuestion: " + question)
        prompt = out.getvalue()
    """,
    "optional tail": 'prompt = RULES\nif question:\n    prompt += f"\\nQuestion: {question}"',
    "conditional tail": r'prompt = RULES + (f"\nQuestion: {question}" if question else "")',
    "two tails": """
        if "parcel" in question:
            prompt = f"{RULES}\\nQuestion about a parcel: {question}"
        else:
            prompt = RULES + "\\nQuestion: " + question
    """,
    "try": """
        try:
            prompt = f"{RULES}\\nQuestion: {question}"
        except ValueError:
            prompt = "Say sorry."
    """,
    "match": """
        match len(question):
            case 0:
                prompt = "Say hello."
            case _:
                prompt = f"{RULES}\\nQuestion: {question}"
    """,
    "loop": 'prompt = RULES\nfor word in question.split():\n    prompt += f"\\nWord: {word}"',
    "comprehension": r'prompt = RULES + "".join(f"\n- {word}" for word in question.split())',
    "json": r'prompt = RULES + "\nQuestion: " + json.dumps({"text": question})',
    "lambda": r'prompt = (lambda text: f"{RULES}\nQuestion: {text}")(question)',
    "dict entry": r'prompt = {"system": f"{RULES}\nQuestion: {question}"}["system"]',
}
IMPORTS = "import inspect, io, json, re, textwrap\nfrom string import Template\nimport jinja2\n"
ways = pytest.mark.parametrize("inside", BUILT.values(), ids=BUILT)


@ways
def test_it_is_cut_before_the_question(saved, inside):
    assert saved(sending("prompt", IMPORTS, inside)).cached() == RULES


@ways
def test_it_is_left_where_nothing_varies(saved, inside):
    source = sending("prompt", IMPORTS + 'question = "What is new?"', inside, parameters="")
    assert saved(source).left_alone() == ["ok"]


@ways
def test_it_is_left_where_the_static_text_is_short(saved, inside):
    inside = inside.replace("«RULES»", "Be kind.").replace("RULES", "BRIEF")
    source = sending("prompt", IMPORTS + 'BRIEF = "Be kind, and keep it short."', inside)
    assert set(saved(source).left_alone()) - {"ok"} == {"too-short"}


@pytest.mark.parametrize(
    "content",
    [
        r'RULES + "\n" + STYLE + "\nQuestion: " + question',
        r'f"{RULES}\n{STYLE}\nQuestion: {question}"',
        r'"\n".join([RULES, STYLE, "Question: " + question])',
        r'"%s\n%s\nQuestion: %s" % (RULES, STYLE, question)',
    ],
)
def test_every_static_fragment_is_in_the_prefix(saved, content):
    assert saved(sending(content)).cached() == f"{RULES}\n{STYLE}"


@pytest.mark.parametrize(
    "inside",
    [
        r'prompt = f"{RULES}\nQuestion: {question}".upper()',
        r'prompt = string.Formatter().format(RULES + "\nQuestion: {}", question)',
        'prompt = json.dumps({"rules": RULES, "question": question})',
        'p = [RULES]\ndef add(text):\n    p.append(text)\nadd(question)\nprompt = "".join(p)',
        "prompt = RULES\ndef add():\n    nonlocal prompt\n    prompt += question\nadd()",
        'env = jinja2.Environment(variable_start_string="[[", variable_end_string="]]")\n'
        'prompt = env.from_string(RULES + "[[ q ]]").render(q=question)',
    ],
)
def test_a_way_that_cannot_be_followed_is_reported(saved, inside):
    source = sending("prompt", f"{IMPORTS}import string", inside)
    assert saved(source).left_alone() == ["needs-marker"]


def test_an_indented_prompt_is_marked_after_its_dedent(saved):
    indented = "\n".join(f"        {line}" for line in [*RULES.split("\n"), "Question: {question}"])
    source = sending("PROMPT", "import textwrap")
    source = source.replace("PROMPT", f'textwrap.dedent(f"""\n{indented}\n    """).strip()')
    assert saved(source).cached() == RULES


@pytest.mark.parametrize(
    "tail",
    [
        r"\n\n## Customer question\n{question}",
        r"\n\nThe customer asks:\n{question}",
        r"\n<question>\n{question}\n</question>",
        r"\n--- Question ---\nText: {question}",
        r"\n\nQUESTION\n```\n{question}\n```",
        r" The customer wrote {question}",
    ],
)
@pytest.mark.parametrize("form", ['f"{RULES}TAIL"', '(RULES + "TAIL").format(question=question)'])
def test_a_heading_goes_with_its_value(saved, form, tail):
    assert saved(sending(form.replace("TAIL", tail))).cached() == RULES


def test_the_prompt_is_not_reprinted(saved):
    app = saved(sending("prompt", inside=BUILT["f-string with the text in it"]))
    before = app.text().splitlines()
    app.migrate()
    assert len([line for line in app.text().splitlines() if line not in before]) <= 5


def test_a_slice_of_no_text_is_no_long_text(saved):
    inside = 'rules = ""[: len(question)]'
    app = saved(sending(r'f"Be brief. {rules}\nQuestion: {question}"', inside=inside, role="user"))
    assert app.left_alone(breakpoints=True) == ["ok"]
