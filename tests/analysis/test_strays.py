"""A long template is a site, and gets its mark, also where its way to a send is out of sight."""

import json
import textwrap

import pytest

from tests.support.programs import RULES, program, sending

# Text goes in at `post` and comes out at `answer`, by a way that source does not show.
QUEUE = """
import queue
box = queue.SimpleQueue()
post = box.put

def answer(model, question):
    prepare(question)
    messages = [{"role": "user", "content": box.get()}]
    client.chat.completions.create(model=model, messages=messages)
"""
TEMPLATE = '"""«RULES»\nQuestion: {q}"""'
IN_LINES = "(\n" + "".join(f'    "{line}\\n"\n' for line in RULES.splitlines()) + '"Question: {q}")'
YAML = "refund:\n  text: |\n" + textwrap.indent(f"{RULES}\nQuestion: {{q}}", "    ")
WRITTEN = {
    "an f-string": (
        'def prepare(question):\n    prompt = f"""«RULES»\nAsk: {question}"""\n    post(prompt)'
    ),
    "format": f"PROMPT = {TEMPLATE}\ndef prepare(question): post(PROMPT.format(q=question))",
    "single quotes": (
        "PROMPT = '''«RULES»\nQuestion: '''\ndef prepare(question): post(PROMPT + question)"
    ),
    "joined lines": f"PROMPT = {IN_LINES}\ndef prepare(question): post(PROMPT.format(q=question))",
    "a dict": (
        f'PROMPTS = {{}}\nPROMPTS["ask"] = {TEMPLATE}\n'
        'def prepare(question): post(PROMPTS["ask"].replace("{q}", question))'
    ),
    "a function's result": (
        f"def ask_prompt():\n    return {TEMPLATE}\n"
        "def prepare(question): post(ask_prompt().format(q=question))"
    ),
    "a name that says nothing": (
        f"GRADING = {TEMPLATE}\ndef prepare(question): post(GRADING.format(q=question))"
    ),
    "imported rules": 'def prepare(question): post(f"{RULES}\\nQuestion: {question}")',
    "a registry of functions": (
        "STEPS = {}\ndef step(function): STEPS[function.__name__] = function\n"
        '@step\ndef refund(question): return f"""«RULES»\nAsk: {question}"""\n'
        'def prepare(question): post(STEPS["refund"](question))'
    ),
    "a closure": (
        f"PROMPT = {TEMPLATE}\ndef prepare(question):\n    text = PROMPT\n"
        '    overhead = len(text.format(q=""))\n'
        "    def one(query): post(text.format(q=query))\n    one(question)"
    ),
    "a default": f"def prepare(question, prompt={TEMPLATE}): post(prompt.format(q=question))",
    "a list of parts": (
        'def prepare(question):\n    prompt = ["""«RULES»"""]\n'
        '    prompt.append(f"Question: {question}")\n    post("\\n".join(prompt))'
    ),
    "filled in out of sight": (
        f"PROMPT = {TEMPLATE}\nimport operator\n"
        'def prepare(question): post(operator.methodcaller("format", q=question)(PROMPT))'
    ),
    "a file": (
        "def prepare(question):\n    with open('prompts/refund.txt') as file:\n"
        "        text = file.read()\n    post(text.format(q=question))"
    ),
    "a key in a file": (
        "import yaml\nALL = yaml.safe_load(open('prompts.yaml'))\n"
        "def prepare(question): post(ALL['refund']['text'].format(q=question))"
    ),
}
FILES = {
    "a file": {"prompts/refund.txt": "«RULES»\nQuestion: {q}"},
    "a key in a file": {"prompts.yaml": YAML},
}


def app(source):
    return program("") + source + "\n" + QUEUE


def loud(made):
    sites = made.analyse().sites
    return [site for site in sites if site.status not in ("ok", "too-short") and site.static_tokens]


@pytest.mark.parametrize("name", WRITTEN)
def test_it_is_cut_on_the_wire(saved, name):
    made = saved({"app.py": app(WRITTEN[name]), **FILES.get(name, {})})
    assert made.cached(breakpoints=True) == RULES
    assert [site.status for site in loud(made)] == ["migrated"]


def test_a_text_that_speaks_to_a_model_is_a_prompt_whatever_its_name(saved):
    source = 'def write_email(question): post(f"""You are a clerk.\n«RULES»\nAsk: {question}""")'
    assert [site.status for site in loud(saved(app(source)))] == ["needs-breakpoint"]


def test_a_name_can_show_it_to_be_a_system_prompt(saved):
    source = f"PROMPT = {TEMPLATE}\ndef prepare(question): post(system=PROMPT.format(q=question))"
    assert [(site.role, site.status) for site in loud(saved(app(source)))] == [
        ("system", "fixable")
    ]


def test_a_key_that_has_loaded_another_prompt_is_followed_no_further(saved):
    def evaluations(width):
        steps = "".join(f"    v{n + 1} = v{n} + '.'\n" for n in range(width))
        source = (
            f"def reply(v0):\n{steps}    return v{width}\n"
            "def prepare(): post(reply(load_prompt('greet:system')))"
        )
        files = {
            "prompts/greet.yaml": f"system: {RULES!r}",
            "prompts/refund.yaml": "system: " + repr(RULES + " Question: {q}"),
        }
        return saved({"app.py": app(source), **files}).analyse().tracer.memo.evaluations

    assert evaluations(100) == evaluations(1)


def test_a_way_that_ran_out_of_steps_without_the_text_is_followed_no_further(saved):
    def evaluations(reads):
        calls = " + ".join(f"step({number}, name)" for number in range(300))
        source = (
            "def step(number, name): return len([number, name])\n"
            f"def ask(name): return {calls}\n"
            "def prepare():\n    answer = ask('refund')\n" + "    post(answer)\n" * reads
        )
        files = {"app.py": app(source), "prompts/refund.md": RULES + " Question: {q}"}
        return saved(files).analyse().tracer.memo.evaluations

    assert evaluations(8) == evaluations(1)


PLAIN_LINES = "(" + "".join(f'\n"{line} "' for line in RULES.splitlines()) + '"Question: {q}")'


@pytest.mark.parametrize("padding", ["", "\n" * 200], ids=["a short file", "a long file"])
@pytest.mark.parametrize(
    "text",
    [f'{{"ask": {TEMPLATE}}}["ask"]', PLAIN_LINES, PLAIN_LINES.replace('"\n"', "\\\n")],
    ids=["under a key", "with no line breaks", "continued"],
)
def test_each_way_to_write_a_long_string_is_found(saved, text, padding):
    source = f"def prepare(question):\n    prompt = {text}\n    box.put(prompt.format(q=question))"
    assert [site.status for site in loud(saved(app(source + padding)))] == ["needs-breakpoint"]


def test_a_list_of_parts_is_followed_although_the_other_parts_use_up_the_steps(saved):
    calls = " + ".join(f"step({number}, question)" for number in range(300))
    source = (
        "def step(number, name): return len([number, name])\n"
        f'PROMPT = """«RULES»"""\ndef prepare(question):\n    parts = [PROMPT]\n'
        f"    parts += ['Question: ' + question, {calls}]\n    post('\\n'.join(parts))"
    )
    assert [site.status for site in loud(saved(app(source)))] == ["needs-breakpoint"]


def test_a_section_that_lands_behind_a_value_is_judged_there(saved):
    source = (
        'def section(question):\n    prompt = f"""«RULES»\nAsk: {question}"""\n    return prompt\n'
        'def prepare(question): post(f"Question: {question}\\n\\n" + section(question))'
    )
    assert [site.status for site in loud(saved(app(source)))] == ["reorder"]


@pytest.mark.parametrize(
    "source",
    [
        'def prepare(question): post(f"""Dear customer,\n«RULES»\nYou wrote: {question}""")',
        'def prepare(question):\n    prompt_page = f"""<html>«RULES»\n<p>{question}"""',
        'def prepare(question):\n    email_body = f"""«RULES»\nYou wrote: {question}"""',
        'def prepare(question): post(f"""' + "total = (a + b);\n" * 300 + 'ask({question})""")',
        'def prompt(question):\n    """«RULES»\nQuestion: {question}"""',
        'PROMPT = """«RULES»\nAnswer as {"text": "{answer}"}"""',
        'PROMPT = """«RULES»"""\ndef prepare(question): post(PROMPT)',
        'PROMPT = """«RULES»\nWrite a parameter as {{ name }}."""',
    ],
    ids=[
        "a letter",
        "a web page",
        "an email",
        "code",
        "a docstring",
        "an example",
        "static",
        "about templates",
    ],
)
def test_other_long_text_is_left_alone(saved, source):
    assert loud(saved(app(source))) == []


def test_a_file_that_no_expression_is_known_to_hold_is_reported(saved):
    source = "import shop_library\nprepare = shop_library.serve('prompts')"
    files = {"prompts/refund.j2": "«RULES»\nQuestion: {{ q }}", "docs/guide.md": "«RULES» {name}"}
    [site] = loud(saved({"app.py": app(source), **files}))
    assert "prompts/refund.j2:1" in map(str, site.origins)


def test_data_that_refers_to_itself_ends(saved):
    files = {"prompts.yaml": "a: &a [*a, *a, *a]\nb: " + json.dumps(RULES + "{")}
    assert loud(saved({"app.py": app("prepare = post"), **files})) == []


def test_a_file_outside_any_prompt_folder_is_found_if_source_names_it(saved):
    source = "def prepare(question): post(open('desk.txt').read().format(q=question))"
    made = saved({"app.py": app(source), "desk.txt": "You are a clerk.\n«RULES»\nQuestion: {q}"})
    assert [site.status for site in loud(made)] == ["needs-breakpoint"]


@pytest.mark.parametrize(
    ("above", "statuses"),
    [
        ('URL = "https://generativelanguage.googleapis.com/v1beta"', []),
        ("from google import genai", []),
        ("import anthropic, openai", ["needs-breakpoint"]),
    ],
)
def test_a_file_that_only_serves_another_vendor_gets_no_mark(saved, above, statuses):
    other = f"{above}\nPROMPT = {TEMPLATE}\ndef ask(question): post(PROMPT.format(q=question))"
    made = saved({"app.py": app("prepare = post"), "other.py": other})
    assert [site.status for site in loud(made)] == statuses


def test_empty_braces_alone_make_no_template(saved):
    assert loud(saved(app('PROMPT = """«RULES»\nWith no arguments, write {}."""'))) == []


def test_documentation_that_source_names_is_no_template(saved):
    source = "COPIED = ['GUIDE.md']\nprepare = post"
    assert loud(saved({"app.py": app(source), "GUIDE.md": "«RULES»\nSee page {n}."})) == []


def test_a_template_that_is_filled_with_fixed_values_is_no_site(saved):
    source = f'PROMPT = {TEMPLATE}\ndef prepare(question): post(PROMPT.format(q="Any news?"))'
    assert loud(saved(app(source))) == []


def test_empty_braces_make_a_template_of_text_that_is_formatted(saved):
    source = 'PROMPT = """«RULES»\nQuestion: {}"""\nimport pool\n'
    source += "def prepare(question): pool.run(post, PROMPT.format, question)"
    assert [site.status for site in loud(saved(app(source)))] == ["needs-breakpoint"]


@pytest.mark.parametrize("use", ["print(TEXT)", "logger.info(TEXT)", "hashlib.sha256(TEXT[:90])"])
def test_text_that_is_only_shown_or_hashed_is_no_site(saved, use):
    use = use.replace("TEXT", "PROMPT.format(q=question)")
    assert loud(saved(app(f"PROMPT = {TEMPLATE}\ndef prepare(question): {use}"))) == []


@pytest.mark.parametrize(
    "use", ["Turn.from_system(TEXT)", 'Turn("system", TEXT)', '{"system_prompt": TEXT}']
)
def test_what_it_is_given_to_can_show_it_to_be_a_system_prompt(saved, use):
    use = use.replace("TEXT", "PROMPT.format(q=question)")
    made = saved(app(f"PROMPT = {TEMPLATE}\ndef prepare(question): post({use})"))
    assert [site.role for site in loud(made)] == ["system"]


def test_a_prompt_for_people_to_paste_is_no_site_because_its_folder_is_named(saved):
    files = {"docs/audit_prompt.md": "You are an auditor.\n«RULES»\nSee page {n}."}
    assert loud(saved({"app.py": app("OPEN = ['/docs']\nprepare = post"), **files})) == []


@pytest.mark.parametrize(
    ("line", "status"),
    [("Group with `by {tag}`.", "needs-marker"), ("The query is `{tag}`.", "needs-breakpoint")],
)
def test_braces_in_quoted_code_are_no_field_unless_something_fills_them(saved, line, status):
    above = f'\nREPORT_PROMPT = """«RULES»\n{line}"""\n'
    assert saved(sending('"Be brief."', above)).statuses() == [status, "ok"]
