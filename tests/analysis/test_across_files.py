"""Text is followed through imports, functions, callers and objects."""

import pytest

from tests.support.programs import MIXED, RULES, STYLE, prefix, program, sending

BUILDER = f"from texts import RULES\n\ndef build(question):\n    return {MIXED}\n"
ASK = program("""
    def ask(model, system):
        messages = [{"role": "system", "content": system}]
        return client.chat.completions.create(model=model, messages=messages)
""")


def through(call, imports="from llm import ask", llm=ASK):
    app = f"from texts import RULES\n{imports}\n\ndef answer(model, question):\n    {call}\n"
    return {"llm.py": llm, "app.py": app}


def built(content, above, **files):
    return {"app.py": sending(content, above)} | {f"{n}.py": text for n, text in files.items()}


PROGRAMS = {
    "module attribute": built('texts.RULES + "\\nQuestion: " + question', "import texts"),
    "renamed module": built('t.RULES + "\\nQuestion: " + question', "import texts as t"),
    "renamed constant": built('R + "\\nQuestion: " + question', "from texts import RULES as R"),
    "star import": built("build(question)", "from prompts import *", prompts=BUILDER),
    "builder": built("build(question)", "from prompts import build", prompts=BUILDER),
    "builder by keyword": built(
        "p.build(question=question)", "import prompts as p", prompts=BUILDER
    ),
    "aliased builder": built(
        "make(question)", "import prompts\nmake = prompts.build", prompts=BUILDER
    ),
    "re-export": built("build(question)", "from shop import build")
    | {"shop/__init__.py": "from .prompts import build", "shop/prompts.py": BUILDER},
    "relative import": built("reply(question)", "from shop.web.views import reply")
    | {
        "shop/__init__.py": "",
        "shop/prompts.py": BUILDER,
        "shop/web/__init__.py": "",
        "shop/web/views.py": "from ..prompts import build\ndef reply(q):\n    return build(q)",
    },
    "import in a function": {
        "app.py": sending("build(question)", inside="from prompts import build"),
        "prompts.py": BUILDER,
    },
    "import that may fail": built(
        "build(question)",
        "try:\n    from prompts import build\nexcept ImportError:\n    raise SystemExit",
        prompts=BUILDER,
    ),
    "default argument": built(
        "build(question)",
        'def build(question, rules=RULES):\n    return rules + "\\nQuestion: " + question',
    ),
    "partial": built(
        "build(question)",
        """
        from functools import partial
        def fill(rules, question):
            return rules + "\\nQuestion: " + question
        build = partial(fill, RULES)
        """,
    ),
    "closure": built(
        "builder(RULES)(question)",
        """
        def builder(rules):
            def build(question):
                return f"{rules}\\nQuestion: {question}"
            return build
        """,
    ),
    "cached loader": built(
        'rules() + "\\nQuestion: " + question',
        "import functools\n@functools.cache\ndef rules():\n    return RULES",
    ),
    "table of builders": built(
        'BUILDERS["shop"](question)',
        'import prompts\nBUILDERS = {"shop": prompts.build}',
        prompts=BUILDER,
    ),
    "class attribute": built(
        'Texts.SYSTEM + "\\nQuestion: " + question', "class Texts:\n    SYSTEM = RULES"
    ),
    "static method": built(
        "Texts.build(question)",
        f"class Texts:\n    @staticmethod\n    def build(question):\n        return {MIXED}",
    ),
    "instance attribute": built(
        "BOT.prompt(question)",
        """
        class Bot:
            def __init__(self, rules):
                self.rules = rules
            def prompt(self, question):
                return f"{self.rules}\\nQuestion: {question}"
        BOT = Bot(RULES)
        """,
    ),
    "property of a subclass": built(
        "Shop().prompt(question)",
        """
        class Bot:
            def prompt(self, question):
                return self.rules + "\\nQuestion: " + question
        class Shop(Bot):
            @property
            def rules(self):
                return RULES
        """,
    ),
    "super": built(
        "Shop().prompt(question)",
        """
        class Bot:
            def prompt(self, question):
                return RULES
        class Shop(Bot):
            def prompt(self, question):
                return super().prompt(question) + "\\nQuestion: " + question
        """,
    ),
    "dataclass": built(
        "Turn(question).render()",
        """
        from dataclasses import dataclass
        @dataclass(frozen=True)
        class Turn:
            question: str
            rules: str = RULES
            def render(self):
                return f"{self.rules}\\nQuestion: {self.question}"
        """,
    ),
    "named tuple": built(
        f"Prompt({MIXED}, 3).system",
        "from typing import NamedTuple\nclass Prompt(NamedTuple):\n    system: str\n    n: int",
    ),
    "pydantic field": built(
        f"Prompt(system={MIXED}).system",
        "from pydantic import BaseModel\nclass Prompt(BaseModel):\n    system: str",
    ),
    "pydantic default": built(
        'Settings().rules + "\\nQuestion: " + question',
        "import pydantic\nclass Settings(pydantic.BaseModel):\n"
        "    rules: str = pydantic.Field(default=RULES)",
    ),
    "enum": built(
        'Texts.SHOP.value + "\\nQuestion: " + question',
        "import enum\nclass Texts(enum.Enum):\n    SHOP = RULES",
    ),
    "default of a setting": built(
        'os.getenv("SHOP_RULES", RULES) + "\\nQuestion: " + question', "import os"
    ),
    "wrapper": through(f"ask(model, {MIXED})"),
    "wrapper by keyword": through(f"ask(system={MIXED}, model=model)"),
    "renamed wrapper": through(f"send(model, {MIXED})", "from llm import ask as send"),
    "wrapper of a wrapper": through(
        f"retry(model, {MIXED})",
        "from llm import retry",
        ASK + "def retry(model, text):\n    return ask(model, text)",
    ),
    "wrapper with kwargs": through(
        f"retry(model=model, system={MIXED})",
        "from llm import retry",
        ASK + "def retry(**options):\n    return ask(**options)",
    ),
    "wrapper in a thread": through(
        f"ThreadPoolExecutor().submit(ask, model, {MIXED}).result()",
        "from concurrent.futures import ThreadPoolExecutor\nfrom llm import ask",
    ),
    "method of a service": through(
        f"Service().ask(model, {MIXED})",
        "from llm import Service",
        program("""
            class Service:
                def ask(self, model, system):
                    messages = [dict(role="system", content=system)]
                    return client.chat.completions.create(model=model, messages=messages)
        """),
    ),
    "messages built far from the send": through(
        f'send(model, [{{"role": "system", "content": {MIXED}}}])',
        "from llm import send",
        program("""
            def send(model, messages):
                return client.chat.completions.create(model=model, messages=messages)
        """),
    ),
    "messages as pydantic models": through(
        f'send(model, [Message(role="system", content={MIXED})])',
        "from llm import Message, send",
        program("""
            from pydantic import BaseModel
            class Message(BaseModel):
                role: str
                content: str
            def send(model, messages):
                messages = [message.model_dump() for message in messages]
                return client.chat.completions.create(model=model, messages=messages)
        """),
    ),
}
programs = pytest.mark.parametrize("files", PROGRAMS.values(), ids=PROGRAMS)


@programs
def test_it_is_cut_before_the_question(saved, files):
    assert saved(files).cached() == RULES


@programs
def test_it_is_left_where_the_static_text_is_short(saved, files):
    short = {"texts.py": 'RULES = STYLE = CLOSING = "Be kind, and keep it short."'}
    assert saved(files | short).left_alone() == ["too-short"]


def test_a_site_names_where_its_text_is_written_filled_in_and_sent(saved):
    files = through("ask(model, build(question))", "from llm import ask\nfrom prompts import build")
    site = saved(files | {"prompts.py": BUILDER}).site()
    assert str(site.place) == "llm.py:8"
    assert {"texts.py:1", "prompts.py:4"} <= set(map(str, site.origins))
    assert [str(send.place) for send in site.sends] == ["llm.py:9"]


def test_each_caller_of_a_wrapper_has_a_site_of_its_own(saved):
    calls = [MIXED, '"Question: " + question', "STYLE", r'STYLE + "\nQuestion: " + question']
    app = saved(
        through(
            "; ".join(f"ask(model, {call})" for call in calls),
            "from llm import ask\nfrom texts import STYLE",
        )
    )
    assert sorted(app.statuses()) == ["fixable", "fixable", "ok", "too-short"]
    prefixes = [prefix(request).strip() for request in app.cut("Why?")]
    assert prefixes == [RULES, "Question: Why?", STYLE, STYLE]


def test_a_function_of_the_same_name_in_another_module_is_not_followed(saved):
    files = built("build(question)", "from brief import build", prompts=BUILDER)
    files["brief.py"] = 'def build(question):\n    return "Be kind. Question: " + question'
    sites = saved(files).analyse().sites
    assert [site.status for site in sites if site.role == "system"] == ["too-short"]


def test_a_parameter_hides_a_constant_of_the_same_name(saved):
    source = sending(
        MIXED, "def main(text):\n    answer('m', text, 'Hi.')", parameters="question, RULES"
    )
    assert saved(source).left_alone() == ["too-short"]


def test_analysis_runs_none_of_the_program(saved):
    app = saved(sending(MIXED, 'open(__file__ + ".ran", "w").close()\nraise SystemExit(3)'))
    app.migrate()
    assert not list(app.root.glob("*.ran"))


DESKS = f"""
class Base:
    def ask(self, text): pass

class Sending(Base):
    def ask(self, text):
        client.responses.create(model="m", instructions=text)

class Asking(BASES):
    def ask(self, question):
        super().ask({MIXED})
"""


@pytest.mark.parametrize(
    ("bases", "more", "is_reached"),
    [
        ("Sending", "", True),
        ("Base", "", False),
        ("Base", "class Both(Asking, Sending): pass", True),
        ("", "Both = type('Both', (Asking, Sending), {})", True),
        ("load('base')", "", True),
    ],
    ids=["a base", "a sibling", "a diamond", "a mixin", "a base that is out of sight"],
)
def test_a_call_through_super_reaches_only_what_can_come_after(saved, bases, more, is_reached):
    source = program(DESKS.replace("BASES", bases) + more)
    sites = saved(source).analyse().sites
    assert any(site.role == "system" and site.static_tokens for site in sites) == is_reached


@pytest.mark.parametrize(
    "call",
    [
        "SENDERS[vendor](model, TEXT)",
        "SENDERS.get(vendor, ask)(model, TEXT)",
        "send = SENDERS.get(vendor)\n    send(model, TEXT)",
        "send = {'openai': ask}[vendor]\n    send(model, TEXT)",
    ],
)
def test_a_function_that_is_picked_from_a_dict_has_that_caller(saved, call):
    source = f"{ASK}\nSENDERS = {{'openai': ask}}\ndef answer(model, vendor, question):\n    {call}"
    site = saved(source.replace("TEXT", MIXED)).site()
    assert (site.role, site.status) == ("system", "fixable")


def test_so_has_a_method(saved):
    source = program(f"""
    class Desk:
        def ask(self, text):
            client.responses.create(model="m", instructions=text)

        def answer(self, vendor, question):
            send = {{"openai": self.ask}}[vendor]
            send({MIXED})
    """)
    site = saved(source).site()
    assert (site.role, site.status) == ("system", "fixable")
