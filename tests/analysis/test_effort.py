"""How much tracing does, counted in evaluations, and the shortcuts that keep that small."""

import pytest

from codemod.analysis.trace import memo
from codemod.source.deferred import Deferred
from tests.support.programs import MIXED, RULES, Program, sending


def evaluations(root, source):
    return Program(root, source).analyse().tracer.memo.evaluations


def maze(width=30):
    """`found` comes out of far more code than a side value has steps for."""
    source = "def search(query):\n    return " + " + ".join(f"s{n}(query)" for n in range(width))
    for n in range(width):
        names = "".join(f"    v{k + 1} = v{k} + '.'\n" for k in range(15))
        source += f"\ndef s{n}(v0):\n{names}    return v15\n"
    return source


def test_a_side_value_gets_few_steps(tmp_path):
    source = sending('f"{RULES}\\nSources: {found}"', maze(), "found = search(question)")
    assert evaluations(tmp_path, source) < 4 * memo.MAX_SIDE_STEPS
    assert Program(tmp_path, source).statuses()[0] in ("fixable", "needs-marker")


def test_a_way_that_was_too_long_is_not_gone_again(tmp_path):
    above = "FOUND0 = 'x'\n" + "".join(f"FOUND{n + 1} = FOUND{n}\n" for n in range(140))

    def program(count):
        return sending('f"{RULES}' + " {FOUND140}" * count + '"', above)

    assert evaluations(tmp_path, program(20)) < 2 * evaluations(tmp_path, program(1))


def test_a_side_value_is_followed_far_if_that_is_cheap(tmp_path):
    above = "def a():\n    return b()\ndef b():\n    return c()\n"
    above += "def c():\n    return d()\ndef d():\n    return RULES\n"
    source = sending('f"Know this: {a()}\\nQuestion: {question}"', above)
    assert Program(tmp_path, source).statuses() == ["fixable"]


@pytest.mark.parametrize("content", ['f"Desk: {prompt}"', 'f"{built} Go."'], ids=["name", "place"])
def test_the_prompt_itself_is_no_side_value(tmp_path, content):
    above = maze() + "def build(q):\n    return inner(q)\ndef inner(q):\n    return deeper(q)\n"
    above += "def deeper(q):\n    return last(q)\n"
    above += "def last(q):\n    return RULES + '\\nSources: ' + search(q)\n"
    source = sending(content, above, "prompt = built = build(question)")
    assert Program(tmp_path, source).statuses() == ["fixable"]


def test_nor_are_parts_from_which_the_blank_ones_are_dropped(tmp_path):
    inside = "parts = [RULES, 'Sources: ' + search(question)]"
    source = sending("'\\n'.join(part for part in parts if part)", maze(), inside)
    assert Program(tmp_path, source).statuses() == ["fixable"]


def test_a_function_without_arguments_is_evaluated_once(tmp_path):
    def program(calls):
        above = maze(3) + "def opening():\n    return search('x')\n"
        return sending(" + ".join(["opening()"] * calls), above)

    assert evaluations(tmp_path, program(20)) < 1.5 * evaluations(tmp_path, program(1))


def test_reads_of_a_growing_variable_share_their_work(tmp_path):
    def program(count):
        step = "prompt += '.'\nif question:\n    prompt = prompt + '!'\n"
        return sending("prompt", inside=f"prompt = RULES\n{step * count}")

    assert evaluations(tmp_path, program(40)) < 2.5 * evaluations(tmp_path, program(20))


def test_conditional_updates_of_a_dict_leave_one_dict(tmp_path):
    updates = "".join(f"if question == {n}:\n    fields['f{n}'] = 'x'\n" for n in range(40))
    inside = f"fields = load()\n{updates}fields['prompt'] = {MIXED}"
    app = Program(tmp_path, sending("fields['prompt']", "from store import load", inside))
    assert app.statuses() == ["fixable"]


def test_one_message_has_a_budget(tmp_path, monkeypatch):
    source = sending("search(question)", maze())
    assert "too branched" not in Program(tmp_path, source).site().reason
    monkeypatch.setattr(memo, "MAX_STEPS", 100)
    monkeypatch.setattr(memo, "MAX_SYSTEM_STEPS", 100)
    assert evaluations(tmp_path, source) < 400


def test_callers_that_are_too_many_for_the_budget_are_all_found_as_strays(tmp_path, monkeypatch):
    source = sending("text", role="user", parameters="text")
    for number in range(12):
        steps = "".join(f"    v{step + 1} = v{step}\n" for step in range(10))
        prompt = f'f"""Desk {number}.\n{RULES}\nQuestion: {{question}}"""'
        source += f"def ask{number}(question):\n    v0 = {prompt}\n{steps}    answer('m', v10)\n"
    monkeypatch.setattr(memo, "MAX_STEPS", 150)
    app = Program(tmp_path, source)
    assert app.statuses() == ["needs-marker", *["needs-breakpoint"] * 12]
    app.migrate(breakpoints=True)
    assert app.plan(breakpoints=True).files == {}


def test_a_function_that_calls_itself_twice_is_not_unrolled(tmp_path):
    above = "def tree(node):\n    return tree(node.left) + tree(node.right)\n"
    assert evaluations(tmp_path, sending("tree(question)", above)) < 300


TOPICS = "TOPICS = [" + ", ".join(f"'Topic {number}.'" for number in range(20)) + "]\n"


@pytest.mark.parametrize(
    "inside",
    [
        "about = ''\nfor each in TOPICS:\n    about += each",
        "about = ''.join(f'{each} ' for sure in [1] for each in TOPICS)",
    ],
)
def test_a_loop_that_is_over_before_the_request_gives_static_text(tmp_path, inside):
    assert Program(tmp_path, sending("RULES + about", TOPICS, inside)).statuses() == ["ok"]


def test_a_loop_around_the_request_gives_a_value_for_each(tmp_path):
    source = sending("RULES + '\\nAbout: ' + each", TOPICS, parameters="each")
    source += "for one in TOPICS:\n    answer('m', one)\n"
    assert Program(tmp_path, source).statuses() == ["fixable"]


@pytest.mark.parametrize(
    "loader",
    [
        "SEEN = {}\ndef read(name):\n    if name not in SEEN:\n"
        "        SEEN[name] = open(name).read()\n    return SEEN[name]\n",
        "class Loader:\n    def __init__(self):\n        self.seen = {}\n"
        "    def read(self, name):\n        if known := self.seen.get(name):\n"
        "            return known\n        self.seen[name] = text = open(name).read()\n"
        "        return text\nread = Loader().read\n",
    ],
    ids=["global", "attribute"],
)
def test_a_loaders_cache_keeps_its_files_apart(tmp_path, loader):
    above = f"{loader}def other():\n    return read('long.txt')\n"
    source = sending("read('short.txt') + '\\nQuestion: ' + question", above)
    app = Program(tmp_path, {"app.py": source, "long.txt": RULES, "short.txt": "Say hello."})
    assert app.statuses() == ["too-short"]


@pytest.mark.parametrize(
    "change", ["for key in request:\n    values[key] = request[key]", "values.update(request)"]
)
def test_a_store_under_an_unknown_key_can_replace_any_entry(tmp_path, change):
    inside = f"values = {{'note': 'none'}}\n{change}"
    source = sending("RULES + '\\nNote: ' + values['note']", inside=inside, parameters="request")
    assert Program(tmp_path, source).statuses() == ["fixable"]


@pytest.mark.parametrize(
    "call",
    [
        "pool.map(one, [TEXT])",
        "pool.starmap(one, [(TEXT,)])",
        "pool.apply_async(one, (TEXT,))",
        "Thread(target=one, args=(TEXT,))",
    ],
)
def test_a_pool_or_a_thread_is_a_caller(tmp_path, call):
    source = sending("text", parameters="text").replace("answer(model, ", "one(")
    source += f"def main(pool, question):\n    {call.replace('TEXT', MIXED)}\n"
    assert Program(tmp_path, source).statuses() == ["fixable"]


def test_a_function_that_hands_itself_unseen_keywords_is_not_unrolled(tmp_path):
    above = "def tree(**given):\n    return tree(**load(given)) + tree(**load())\n"
    source = sending("tree(**question)", f"from store import load\n{above}")
    assert evaluations(tmp_path, source) < 300


def test_a_message_that_only_passes_on_a_role_is_not_traced(tmp_path):
    source = sending("search(question)", maze(), "role = turn['role']", parameters="question, turn")
    source = source.replace('"role": "system"', '"role": role')
    assert evaluations(tmp_path, source) < 100


def test_a_function_that_nothing_leads_to_is_not_parsed(tmp_path):
    other = "def other():\n    'Gives the role, content and completions.'\n" + "    pass\n" * 200
    analysis = Program(tmp_path, sending("RULES", other)).analyse()
    assert [site.static_tokens > 1000 for site in analysis.sites] == [True]
    body = analysis.tracer.project.module("app.py").file.tree.body
    assert [node.name for node in body if isinstance(node, Deferred)] == ["other"]


@pytest.mark.parametrize(
    ("test", "taken"),
    [
        ("kind == 'long' or kind == 'full'", False),
        ("kind == 'long' or kind == 'brief'", True),
        ("kind == 'brief' and not kind", False),
        ("kind == 'brief' and question", True),
        ("kind in ('long', 'full')", False),
        ("kind not in ['long', 'full']", True),
        ("kind in ('long', question)", True),
    ],
)
def test_a_branch_that_the_callers_constant_rules_out_is_not_taken(tmp_path, test, taken):
    above = f"def pick(kind, question):\n    if {test}:\n        return {MIXED}\n    return 'Hi.'\n"
    above += "def relay(kind, question):\n    return pick(kind, question)\n"
    statuses = Program(tmp_path, sending("relay('brief', question)", above)).statuses()
    assert ("fixable" in statuses) == taken


@pytest.mark.parametrize(
    "inside",
    [
        "return [pick(kind, question) for kind in question][0]",
        "def change():\n        nonlocal kind\n        kind = 'long'\n    change()",
        "match question:\n        case [kind, _]: pass",
    ],
    ids=["a comprehension", "nonlocal", "a case"],
)
def test_a_constant_that_is_bound_anew_rules_out_no_branch(tmp_path, inside):
    above = f"def pick(kind, question):\n    return {MIXED} if kind == 'long' else 'Hi.'\n"
    above += f"def relay(kind, question):\n    {inside}\n    return pick(kind, question)\n"
    assert "fixable" in Program(tmp_path, sending("relay('brief', question)", above)).statuses()
