"""Prompts that are picked by a name, a path or a subclass, and Jinja's ways of composing them."""

import json
import textwrap

import pytest

from tests.support.programs import RULES, program, sending

TEMPLATE = f"{RULES}\n\nQuestion: {{q}}"
JINJA = f"{RULES}\n\nQuestion: {{{{ q }}}}"
YAML = "greet: Hello.\nrefund:\n  system: |\n" + textwrap.indent(JINJA, "    ")
VERSIONED = "version: 2\ntemplate: |\n" + textwrap.indent(TEMPLATE, "  ")
ABOVE = """
import os
from pathlib import Path
import jinja2
from shop_library import Prompt, catalogue, load_prompt, prompts
def read(address):
    return open(os.path.join("texts", address[len("builtin://") :])).read()
"""
NAMED = {
    "a stem": ('load_prompt("refund", q=question)', {"prompts/refund.j2": JINJA}),
    "a dict of values": ('load_prompt("refund", {"q": question})', {"prompts/refund.md": TEMPLATE}),
    "a context": ('load_prompt("refund", context={"q": question})', {"prompts/refund.j2": JINJA}),
    "a keyword": ('load_prompt(name="refund", q=question)', {"prompts/refund.j2": JINJA}),
    "a variable": ('load_prompt("re" + "fund", q=question)', {"prompts/refund.j2": JINJA}),
    "filled in later": (
        'load_prompt("refund").format(q=question)',
        {"prompts/refund.md": TEMPLATE},
    ),
    "its own method": ('load_prompt("refund").fill(q=question)', {"prompts/refund.j2": JINJA}),
    "dots": ('load_prompt("shop.refund", q=question)', {"prompts/shop/refund.j2": JINJA}),
    "a file's name": ('catalogue.fetch("refund.j2", q=question)', {"texts/refund.j2": JINJA}),
    "a registry": ('prompts.get("refund").format(q=question)', {"prompts/refund.txt": TEMPLATE}),
    "a key": ('load_prompt("refund.system", q=question)', {"prompts.yaml": YAML}),
    "two keys": ('load_prompt("refund", "system", q=question)', {"prompts.yaml": YAML}),
    "a file and a key": ('Prompt(".prompts:refund.system").r(q=question)', {"prompts.yaml": YAML}),
    "an entry": ('load_prompt("refund", q=question)', {"prompts/refund.yaml": VERSIONED}),
    "braces and JSON": (
        'load_prompt("refund", q=question)',
        {"prompts/refund.md": 'Answer as {"ok": true}.\n' + TEMPLATE},
    ),
    "a template in place of a name": (
        'catalogue.render(RULES + "\\nAsk: {{ q }}", q=question)',
        {},
    ),
    "a folder's listing": (
        '[p.read_text() for p in Path("texts").glob("*.txt")][0].format(q=question)',
        {"texts/refund.txt": TEMPLATE},
    ),
    "the first of several": (
        'jinja2.Environment().select_template(["own.j2", "refund.j2"]).render(q=question)',
        {"texts/refund.j2": JINJA},
    ),
    "a slice": ('read("builtin://refund.md").format(q=question)', {"texts/refund.md": TEMPLATE}),
    "a method of str": (
        'open("texts/" + "X:Refund".split(":")[1].lower() + ".txt").read().format(q=question)',
        {"texts/refund.txt": TEMPLATE, "texts/greet.txt": "Hello."},
    ),
    "the module's own name": (
        'open(os.path.splitext(__file__)[0] + ".txt").read().format(q=question)',
        {"app.txt": TEMPLATE},
    ),
    "another suffix": (
        'Path(__file__).with_suffix(".txt").read_text().format(q=question)',
        {"app.txt": TEMPLATE},
    ),
}


def assert_cut_behind_the_rules(site):
    assert site.status == "fixable"
    assert RULES in "".join(piece.text for piece in site.template[: site.cut])
    first = next(piece for piece in site.template if piece.name)
    assert first.verdict == "per-request"


@pytest.mark.parametrize("name", NAMED)
def test_a_prompt_is_found_by_its_name(saved, name):
    content, files = NAMED[name]
    assert_cut_behind_the_rules(saved({"app.py": sending(content, ABOVE), **files}).site())


@pytest.mark.parametrize(
    ("content", "path"),
    [
        ('catalogue.get("refund")', "prompts/refund.md"),
        ('catalogue.fetch("refund", q=question)', "prompts/refund.md"),
        ('load_prompt("refund", q=question)', "docs/refund.md"),
    ],
)
def test_a_word_that_a_file_happens_to_share_loads_nothing(saved, content, path):
    sites = saved({"app.py": sending(content, ABOVE), path: RULES}).analyse().sites
    assert not any(RULES in piece.text for site in sites for piece in site.template)


BASE = "{% block rules %}«RULES»{% endblock %}\n\n{% block task %}{% endblock %}"
COMPOSED = {
    "a block": '{% extends "base.j2" %}{% block task %}Question: {{ q }}{% endblock %}',
    "super": (
        '{% extends "base.j2" %}{% block rules %}{{ super() }}\nQuestion: {{ q }}{% endblock %}'
    ),
    "a name set outside the blocks": (
        '{% extends "base.j2" %}{% set zork = q %}{% block task %}Ask: {{ zork }}{% endblock %}'
    ),
    "a macro": '{% from "parts.j2" import ask %}{{ ask(q) }}',
    "a name set in a branch": (
        '«RULES»\nAsk: {% if q %}{% set z = q %}{% else %}{% set z = "none" %}{% endif %}{{ z }}'
    ),
}


@pytest.mark.parametrize("name", COMPOSED)
def test_jinja_templates_are_put_together(saved, name):
    render = 'jinja2.Environment().get_template("main.j2").render(q=question)'
    files = {
        "app.py": sending(render, ABOVE),
        "prompts/main.j2": COMPOSED[name],
        "prompts/base.j2": BASE,
        "prompts/parts.j2": "{% macro ask(zork) %}«RULES»\nQuestion: {{ zork }}{% endmacro %}",
    }
    assert_cut_behind_the_rules(saved(files).site())


def test_a_prompt_in_a_data_file_has_its_own_line(saved):
    content, files = NAMED["a key"]
    site = saved({"app.py": sending(content, ABOVE), **files}).site()
    assert "prompts.yaml:4" in map(str, site.origins)


LONG = 'RULES + "\\nQuestion: {q}"'
OVERRIDDEN = {
    "type(self)": ('template = "{q}"', "self", "type(self)", f"template = {LONG}"),
    "__class__": ('template = "{q}"', "self", "self.__class__", f"template = {LONG}"),
    "a class method": ('template = "{q}"\n    @classmethod', "cls", "cls", f"template = {LONG}"),
    "a field": ('template: str = "{q}"', "self", "self", f"template: str = {LONG}"),
    "a constructor": (
        'template = "{q}"',
        "self",
        "self",
        f"def __init__(self): self.template = {LONG}",
    ),
}


@pytest.mark.parametrize("name", OVERRIDDEN)
def test_a_template_that_a_grandchild_overrides_is_found(saved, name):
    declared, receiver, owner, override = OVERRIDDEN[name]
    source = f"""
class Step:
    {declared}
    def run({receiver}, question):
        system = {owner}.template.format(q=question)
        messages = [{{"role": "system", "content": system}}]
        client.chat.completions.create(model="gpt-5.6", messages=messages)
class Shop(Step): ...
class Refund(Shop):
    {override}
def answer(question):
    STEPS[question].run(question)
    Refund()
"""
    sites = saved(program(source)).analyse().sites
    assert_cut_behind_the_rules(max(sites, key=lambda site: site.static_tokens))


def test_the_text_of_a_langchain_prompt_value_is_followed(saved):
    above = "from langchain_core.prompts import PromptTemplate\n"
    above += f"P = PromptTemplate.from_template({LONG})"
    for ending in (".text", ".to_string()"):
        app = saved(sending('P.invoke({"q": question})' + ending, above))
        assert_cut_behind_the_rules(app.site())


def test_the_mark_goes_on_the_call_and_not_into_the_loader_that_all_prompts_share(saved):
    loader = """
        import jinja2
        def render(name, **values):
            environment = jinja2.Environment(loader=jinja2.FileSystemLoader("prompts"))
            return environment.get_template(name).render(**values)
    """
    source = sending('render("refund.j2", q=question)', "from loader import render")
    app = saved({"app.py": source, "loader.py": loader, "prompts/refund.j2": JINJA})
    assert app.cached() == RULES
    assert "static_" not in app.text("loader.py")


def test_a_file_that_is_handed_to_a_callback_is_its_text(saved):
    above = """
        import watcher
        template = ""
        def on_change(text):
            global template
            template = text
        watcher.watch("refund.md", on_change)
    """
    source = sending('template.replace("{q}", question)', above)
    sites = saved({"app.py": source, "data/refund.md": TEMPLATE}).analyse().sites
    assert_cut_behind_the_rules(max(sites, key=lambda site: site.static_tokens))


def test_a_name_that_jinja_is_not_given_does_not_end_the_static_text(saved):
    render = 'jinja2.Environment().get_template("main.j2").render(q=question)'
    template = "{% if zork %}In {{ zork }}.{% endif %}\n" + JINJA
    site = saved({"app.py": sending(render, ABOVE), "prompts/main.j2": template}).site()
    assert (site.status, site.assumed) == ("fixable", ("zork",))


def test_an_agent_that_is_named_after_a_prompt_returns_an_answer(saved):
    source = sending('catalogue.Agent("refund.j2").run(question)', ABOVE)
    sites = saved({"app.py": source, "texts/refund.j2": RULES}).analyse().sites
    assert not any(RULES in piece.text for site in sites for piece in site.template)


def test_a_dict_that_is_filled_from_a_folder_keeps_its_files_apart(saved):
    above = """
from pathlib import Path
TEXTS = {}
def load():
    for path in Path("texts").glob("*.md"):
        key = path.stem
        TEXTS[key] = path.read_text()
"""
    files = {"texts/refund.md": TEMPLATE, "texts/greet.md": "Hello, {q}."}
    for name in ("refund", "greet"):
        source = sending(f'TEXTS["{name}"].format(q=question)', above)
        sites = saved({"app.py": source, **files}).analyse().sites
        statuses = [site.status for site in sites if site.role == "system"]
        assert ("fixable" in statuses) == (name == "refund")


def test_a_name_with_keys_gives_that_entry_and_no_other(saved):
    above = """
import jinja2, yaml
class Entry:
    def __init__(self, address):
        self.found = yaml.safe_load(open("prompts.yaml"))
        for key in address.partition(":")[2].split("."):
            self.found = self.found[key]
    def text(self, **values):
        return jinja2.Template(self.found).render(**values)
"""
    entries = f"greet: Hello.\nrefund: |\n{textwrap.indent(JINJA, '  ')}"
    source = sending('Entry("prompts:greet").text(q=question)', above)
    sites = saved({"app.py": source, "prompts.yaml": entries}).analyse().sites
    assert [site.status for site in sites if site.role == "system"] == ["ok"]


def test_a_file_can_be_named_like_an_ending(saved):
    source = sending('Prompt(".tpl:refund.system").text(q=question)', ABOVE)
    assert saved({"app.py": source, "tpl.yaml": YAML}).site().status == "fixable"


def test_a_key_that_is_not_known_can_be_any(saved):
    source = sending('Prompt(f"prompts:{kind}.system").text(q=question)', ABOVE, "kind = load()")
    assert saved({"app.py": source, "prompts.yaml": YAML}).site().status == "fixable"


@pytest.mark.parametrize(
    "address", ['"shop.common:refund.system"', 'f"shop.common:{TOPIC}.system"']
)
def test_a_name_with_keys_can_mean_any_data_file(saved, address):
    source = sending(f"Prompt({address}).text(q=question)", f"{ABOVE}TOPIC = 'refund'")
    assert saved({"app.py": source, "shop/common.yaml": YAML}).site().status == "fixable"


def test_a_function_that_fills_an_unseen_template_is_a_loader_whatever_its_name(saved):
    above = """
import jinja2
ENV = jinja2.Environment()
def fetch(name, **values):
    [file] = [each for each in ENV.list_templates() if each.startswith(name)]
    return ENV.get_template(file).render(**values)
"""
    files = {"app.py": sending('fetch("refund", q=question)', above), "prompts/refund.j2": JINJA}
    assert_cut_behind_the_rules(saved(files).site())


def test_a_template_that_is_mapped_over_a_list_changes_with_each_item(saved):
    source = sending("text", parameters="text").replace("answer(model, ", "one(")
    source += 'TEXT = RULES + "\\nEssay: {}"\n'
    source += "def main(pool, essays):\n    pool.map(one, map(TEXT.format, essays))\n"
    first = next(piece for piece in saved(source).site().template if piece.name)
    assert (first.name, first.verdict) == ("essays", "per-request")


def test_a_key_picks_the_prompt_where_the_file_is_set_out_of_sight(saved):
    above = "import shop_library\nprompt_data = shop_library.read_settings()"
    source = sending('prompt_data["refund"].format(q=question)', above)
    data = f"refund: {json.dumps(RULES + 'Question: {q}')}"
    assert saved({"app.py": source, "desk_prompt.yaml": data}).site().status == "fixable"


@pytest.mark.parametrize(
    "call", ['load_prompt(prompt="refund", q=question)', "load_prompt(NAMES[model], question)"]
)
def test_no_mark_goes_inside_a_loader_that_serves_other_prompts(saved, call):
    loader = (
        'def load_prompt(prompt, q):\n    return open(f"prompts/{prompt}.txt").read().format(q=q)\n'
    )
    above = 'from loader import load_prompt\nNAMES = {"a": "refund", "b": "swap"}'
    files = {"prompts/refund.txt": TEMPLATE, "prompts/swap.txt": f"Swap.\n{TEMPLATE}"}
    app = saved({"app.py": sending(call, above), "loader.py": loader, **files})
    assert "loader.py" not in app.migrate().files


def test_a_loader_that_fills_a_dict_in_a_loop_gives_only_the_named_file(saved):
    above = """
    from jinja2 import Environment, FileSystemLoader

    TEMPLATES = {}
    for key, file in {"refund": "refund.j2", "style": "style.j2"}.items():
        TEMPLATES[key] = Environment(loader=FileSystemLoader("prompts")).get_template(file)

    def render_template(name, **values):
        return TEMPLATES[name].render(**values)
    """
    files = {
        "app.py": sending('render_template("style")', above),
        "prompts/refund.j2": "«RULES»\nQuestion: {{ question }}",
        "prompts/style.j2": "«STYLE»",
    }
    sent = [site for site in saved(files).analyse().sites if site.role == "system"]
    assert [site.origins[0].path for site in sent] == ["prompts/style.j2"]
