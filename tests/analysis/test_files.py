"""Templates outside Python are read, and never edited."""

import json
import random
import textwrap

import pytest

from tests.support.programs import RULES, STYLE, sending

TEMPLATE = f"{RULES}\n\nQuestion: {{q}}"
JINJA = f"{RULES}\n\nQuestion: {{{{ q }}}}"
YAML = "shop:\n  system: |\n" + textwrap.indent(TEMPLATE, "    ")
ABOVE = """
import json, os, string, tomllib
from importlib import resources
from pathlib import Path
import jinja2, yaml
HERE = Path(__file__).parent
def load(name):
    with open(os.path.join(os.path.dirname(__file__), "prompts", f"{name}.md")) as file:
        return file.read()
def render(name, **values):
    loader = jinja2.FileSystemLoader(HERE / "prompts")
    return jinja2.Environment(loader=loader).get_template(name).render(**values)
"""
FILL = ".format(q=question)"
RENDER = 'render("shop.j2", q=question)'
FILES = {
    "open": ('open("prompts/shop.txt").read()' + FILL, {"shop.txt": TEMPLATE}),
    "pathlib": ('(HERE / "prompts" / "shop.md").read_text().strip()' + FILL, {"shop.md": TEMPLATE}),
    "loader": ('load("shop")' + FILL, {"shop.md": TEMPLATE, "other.md": "Hello."}),
    "only the rules": (r'load("shop") + "\nQuestion: " + question', {"shop.md": RULES}),
    "resources": (
        'resources.files("prompts").joinpath("shop.md").read_text()' + FILL,
        {"shop.md": TEMPLATE, "__init__.py": ""},
    ),
    "json": (
        'json.load(open("prompts/all.json"))["shop"][1]' + FILL,
        {"all.json": json.dumps({"shop": ["Hello.", TEMPLATE]})},
    ),
    "json lines of text": (
        r'"\n".join(json.loads((HERE / "prompts/all.json").read_text()))' + FILL,
        {"all.json": json.dumps(TEMPLATE.split("\n"))},
    ),
    "toml": (
        'tomllib.load(open("prompts/all.toml", "rb"))["shop"]["system"]' + FILL,
        {"all.toml": f'[shop]\nsystem = """\n{TEMPLATE}"""'},
    ),
    "yaml": (
        'yaml.safe_load(open("prompts/all.yml"))["shop"].get("system")' + FILL,
        {"all.yml": YAML},
    ),
    "yaml with an alias": (
        'yaml.safe_load(open("prompts/all.yml"))["outlet"]["system"]' + FILL,
        {"all.yml": YAML.replace("shop:", "shop: &shop") + "\noutlet:\n  <<: *shop"},
    ),
    "dollar": (
        'string.Template(load("shop")).substitute(q=question)',
        {"shop.md": f"{RULES}\nQuestion: $q"},
    ),
    "replace": ('load("shop").replace("{{ q }}", question)', {"shop.md": JINJA}),
    "jinja": (RENDER, {"shop.j2": JINJA}),
    "jinja comment": (RENDER, {"shop.j2": "{# {{ q }} goes last #}" + JINJA}),
    "jinja if": (RENDER, {"shop.j2": RULES + "\n{% if q %}\nQuestion: {{ q }}\n{% endif %}"}),
    "jinja for": (RENDER, {"shop.j2": RULES + "\nWords:\n{% for w in q %}- {{ w }}\n{% endfor %}"}),
    "jinja set": (RENDER, {"shop.j2": "{% set t = q | upper %}" + RULES + "\nQuestion: {{ t }}"}),
    "jinja with": (RENDER, {"shop.j2": "{% with tone = q %}«RULES»\nAsk: {{ tone }}{% endwith %}"}),
    "jinja include": (
        RENDER,
        {"shop.j2": '{% include "rules.j2" %}\nQuestion: {{ q }}', "rules.j2": RULES},
    ),
    "jinja extends": (
        RENDER,
        {
            "base.j2": RULES + "\n{% block tail %}{% endblock %}",
            "shop.j2": '{% extends "base.j2" %}{% block tail %}Question: {{ q }}{% endblock %}',
        },
    ),
}
rows = pytest.mark.parametrize(("content", "files"), FILES.values(), ids=FILES)


def reading(content, files, above=ABOVE):
    return {"app.py": sending(content, above)} | {f"prompts/{n}": t for n, t in files.items()}


@rows
def test_a_template_in_a_file_is_cut_and_the_file_is_not_edited(saved, content, files):
    app = saved(reading(content, files))
    assert app.cached() == RULES
    assert all(app.text(f"prompts/{n}") == t.replace("«RULES»", RULES) for n, t in files.items())


@rows
def test_it_is_left_where_its_values_are_constants(saved, content, files):
    assert saved(reading(content.replace("question", '"Why?"'), files)).left_alone() == ["ok"]


def test_the_file_is_among_the_origins(saved):
    site = saved(reading(*FILES["loader"])).site()
    assert site.origins[0].path == "prompts/shop.md"


def test_a_file_that_is_picked_by_language_is_cut_in_each(saved):
    files = {"shop_en.md": TEMPLATE, "shop_de.md": f"{STYLE}\nFrage: {{q}}"}
    source = sending('load(f"shop_{language}")' + FILL, ABOVE, parameters="question, language")
    sent = saved(reading("", files) | {"app.py": source}).cut(("Why?", "en"), ("Wie?", "de"))
    assert [request["messages"][0]["content"].strip() for request in sent] == [RULES, STYLE]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", ["loader", "jinja", "yaml"])
def test_line_ends_and_a_byte_order_mark_make_no_difference(saved, name, encoding, ending):
    content, files = FILES[name]
    clean = saved(reading(content, files)).site()
    files = {path: text.replace("\n", ending).encode(encoding) for path, text in files.items()}
    assert saved(reading(content, files)).site().template == clean.template


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "latin-1"])
@pytest.mark.parametrize(
    "call",
    ['open("prompts/shop.md", encoding=CODE).read()', 'Path("prompts/shop.md").read_text(CODE)'],
)
def test_a_file_is_read_in_the_encoding_that_the_program_names(saved, call, encoding):
    files = {"shop.md": f"{RULES}\nRéponse à donner: {{q}}".encode(encoding)}
    assert saved(reading(call.replace("CODE", repr(encoding)) + FILL, files)).cached() == RULES


def test_no_marker_holds_a_character_that_could_not_be_read(saved):
    files = {"shop.md": f"{RULES}\nRéponse à donner: {{q}}".encode("cp1252")}
    content = 'open("prompts/shop.md", encoding=os.getenv("CODE") or "cp1252").read()' + FILL
    assert "parcel" not in saved(reading(content, files)).cached()


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("loader", {}),
        ("jinja", {}),
        ("jinja", {"shop.j2": JINJA + "{% if %}"}),
        ("jinja", {"shop.j2": '{% include "shop.j2" %}'}),
        ("jinja", {"shop.j2": '{% extends "shop.j2" %}'}),
        ("jinja", {"shop.j2": "{{ " + "(" * 3000 + "q" + ")" * 3000 + " }}"}),
        ("json", {"all.json": '{"shop": ['}),
        ("json", {"all.json": "[" * 100_000}),
        ("json", {"all.json": "[" + "9" * 5000 + "]"}),
        ("toml", {"all.toml": "[shop"}),
        ("yaml", {"all.yml": "shop: [a"}),
        ("yaml", {"all.yml": "shop: !!python/object/apply:os.getcwd []"}),
        ("yaml", {"all.yml": "shop: 2026-13-45"}),
        ("yaml", {"all.yml": "shop: !!bool maybe"}),
        ("yaml", {"all.yml": "shop: !!timestamp soon"}),
        ("yaml", {"all.yml": b"\xff\xfe\x00\x01"}),
    ],
)
def test_a_template_that_is_missing_or_broken_is_reported(saved, name, files):
    assert saved(reading(FILES[name][0], files)).left_alone() == ["needs-marker"]


SCRAPS = {
    "text.format(question, q=question)": "{|}|{{|}}|{q}|{}|{1}|{q!r}|{q:{q}}|{q[}|{.}|{[0]}|{²}",
    'text % {"q": question}': "%|%%|%(q)s|%s|%(q)5.2r|%()|%(q|%*d|%(a.b)s|%(²)s|%([)s",
    "string.Template(text).safe_substitute(q=question)": "$|$$|$q|${q}|${|${}|$1|$é|}",
    "jinja2.Template(text).render(q=question)": "{{ q }}|{{|{% if q %}|{% else %}|{% endif %}"
    "|{% for a, b in q %}|{% endfor %}|{% raw %}|{#|#}|{% set a, b = q %}|{% include q %}"
    "|{% with (a, b) = q %}|{% endwith %}|{% block b %}|{% endblock %}|{{ '\\ud800' }}",
    'yaml.safe_load(text)["a"].format(q=question)': "a: |- |&x |*x |<<: |{q}|'|[|!!set |!!int |~",
    'json.loads(text)["a"].format(q=question)': '{"a": |}|[|]|,|"{q}"|"\\ud800"|null|NaN',
    'tomllib.loads(text)["a"].format(q=question)': 'a = |"{q}"|[a]|[[a]]|"""|07:32:00|inf|{|}',
}


@pytest.mark.parametrize("content", SCRAPS)
def test_no_scraps_of_a_template_stop_the_run(saved, content):
    pick, scraps = random.Random(0), [*SCRAPS[content].split("|"), "\n", "\0", "\ue001", RULES]
    source = sending(content, ABOVE, 'text = open("scraps.txt").read()')
    for encoding in ["utf-8"] * 16 + ["utf-16", "shift_jis"]:
        text = "".join(pick.choices(scraps, k=pick.randint(1, 6)))
        sites = (
            saved({"app.py": source, "scraps.txt": text.encode(encoding, "replace")})
            .analyse()
            .sites
        )
        assert sites and all(site.reason for site in sites)
