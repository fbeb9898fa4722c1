"""Analysis is bounded. Where it gives up, the site says so, and nothing is rewritten."""

import pytest

from tests.support.programs import MIXED, RULES, sending


def chain(length, step="f{}(question)"):
    links = (f"def f{n + 1}(question):\n    return {step.format(n)}\n" for n in range(length))
    return sending(
        f"f{length}(question)", f"def f0(question):\n    return {MIXED}\n{''.join(links)}"
    )


def callers(length):
    links = (f"def f{n + 1}(model, prompt):\n    f{n}(model, prompt)\n" for n in range(length))
    last = f"def main(question):\n    f{length}('m', {MIXED})\n"
    return sending("prompt", parameters="prompt") + "".join(links).replace("f0", "answer") + last


def assert_given_up(app):
    """The message says so, whether or not its text is also found by itself."""
    by_role = {site.role: site for site in app.analyse().sites}
    assert by_role["system"].status == "needs-marker"
    assert "was not followed" in by_role["system"].reason


def test_chains_as_long_as_people_write_are_followed(saved):
    assert saved(chain(6)).statuses() == saved(callers(6)).statuses() == ["fixable"]


@pytest.mark.parametrize(
    "source",
    [
        chain(200),
        callers(200),
        chain(40, "f{0}(question) if question else f{0}(question + 'x')"),
    ],
    ids=["builders", "wrappers", "branching builders"],
)
def test_a_chain_that_is_too_long_is_given_up(saved, source):
    assert_given_up(saved(source))


def test_a_long_chain_of_names_is_given_up(saved):
    names = "".join(f"v{n + 1} = v{n}\n" for n in range(1000))
    assert_given_up(saved(sending("v1000", inside=f"v0 = {MIXED}\n{names}")))


@pytest.mark.parametrize(
    "above",
    [
        "def build(q):\n    return build(q)",
        "def build(q):\n    return other(q)\ndef other(q):\n    return build(q)",
        "def build(q):\n    return build(q) + build(q[1:])",
        "from app import build",
        "from ring import build",
        "class A(A):\n    pass\nbuild = A().build",
        "class A:\n    @property\n    def t(self):\n        return self.t\nbuild = A().t.format",
    ],
)
def test_code_that_goes_round_in_circles_is_reported(saved, above):
    app = saved({"app.py": sending("build(question)", above), "ring.py": "from app import build"})
    assert len(app.left_alone()) == 1


def test_recursion_that_ends_is_followed(saved):
    above = f"def build(question, n):\n    return build(question, n - 1) if n else {MIXED}"
    assert saved(sending("build(question, 2)", above)).cached() == RULES


def test_a_thousand_joined_strings_are_followed(saved):
    content = "RULES + " + '" ." + ' * 1000 + r'"\nQuestion: " + question'
    assert saved(sending(content)).cached() == RULES + " ." * 1000


@pytest.mark.parametrize("step", ['prompt += "A."', 'prompt = prompt + "A."'])
def test_many_optional_sections_are_one_prompt(saved, step):
    sections = "".join(f"if len(question) == {-n}:\n    {step}\n" for n in range(1, 60))
    inside = f'prompt = RULES\n{sections}prompt += "\\nQuestion: " + question'
    assert saved(sending("prompt", inside=inside)).cached() == RULES


@pytest.mark.parametrize(
    "step",
    [
        "prompt = prompt + prompt",
        'prompt = f"{prompt}{prompt}"',
        'prompt = prompt.replace("a", prompt)',
        'prompt = prompt.replace("e", "eeee")',
        "prompt = prompt * 50",
        'prompt = "a" + prompt if question else "b" + prompt',
        "prompt = [prompt, prompt]",
    ],
)
def test_text_that_doubles_again_and_again_is_not_rewritten(saved, step):
    inside = "prompt = RULES\n" + f"{step}\n" * 60
    assert saved(sending("str(prompt)", inside=inside)).left_alone()


def test_a_yaml_file_that_unfolds_without_end_is_read_quickly(saved):
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
    files = {
        "app.py": sending('json.dumps(yaml.safe_load(open("a.yml")))', "import json, yaml"),
        "a.yml": f"a0: &a0 [*a0]\n{levels}",
    }
    assert saved(files).left_alone() == ["needs-marker"]


def test_a_prompt_that_is_sent_bare_or_in_a_block_counts_once_towards_the_limit(saved, monkeypatch):
    monkeypatch.setattr("codemod.analysis.template.MAX_PARTS", 150)
    above = """
    def content_of(prompt, images):
        if not images:
            return prompt
        return [{"type": "text", "text": prompt}, *images]
    """
    inside = 'prompt = f"{RULES}' + r"\nQuestion: {question}" * 25 + '"'
    source = sending("content_of(prompt, images)", above, inside, "user", "question, images")
    assert saved(source).statuses() == ["needs-breakpoint"]


def test_a_user_message_with_too_many_branches_is_reported(saved, monkeypatch):
    monkeypatch.setattr("codemod.analysis.template.MAX_PARTS", 20)
    inside = "text = 'Hello.'\n" + "if question:\n    text += question\n" * 30
    site = saved(sending("text", inside=inside, role="user")).site()
    assert site.status == "needs-marker"
    assert "too many branches" in site.reason
