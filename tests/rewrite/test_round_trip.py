"""Over generated code: a rewrite keeps every value, marks the right text, and can be reverted."""

import ast
import os
import random
import warnings

import pytest

from codemod.analysis.edits import GroupItems, Helper, MarkBefore, SplitString, Wrap
from tests.support.rewriting import KEEP_ROLE, PREFIX, Project

TEXTS = ["Rules", " ", "é東", "#", "(", "%", "\\n", "\\\\", "\\x41", "\\t", "\\N{EM DASH}", "\\d"]
HOLES = ["{a}", "{b!r}", "{a=}", "{ b = }", "{a:>{n}}", "{n:#x}", "{(a, b)[0]}", "{n != 1}"]
CONTEXTS = [
    "x = @",
    "x = (@)",
    "x = (\n    @\n)",
    "x = (  # note\n    @  # end\n)",
    "x = (\n    @)",
    "x = (\n    @\n).strip()",
    "x = (@).strip()",
    "x = @.strip()",
    "x = @[1:]",
    "x = @ * 2",
    "x = a + @",
    "x = @ + a + b",
    "x = @ + f'{a}'",
    'x = @ + f"{a}"',
    'x = (\n    @\n) + (\n    f"{a}"\n)',
    'x = (\n    @\n    + f"{a}"\n)',
    "x = (a + @).upper()",
    "x = (@ if n else b) + a",
    "x = not @",
    "x = str(@)",
    "x = str(\n    @\n)",
    "x = dict(role=a, content=@)",
    "x = dict(\n    role=a,\n    content=a_name_that_makes_the_line_rather_long + @,\n)",
    "x = str(\n    @,\n).strip(\n    a,\n\n)",
    "x = {\n    'content': @,\n}",
    "x = '-'.join([@, (a), b])",
    "x = '-'.join((a, @, b))",
    "x = '-'.join(\n    [\n        a,  # first\n        @,\n        b,\n    ]\n)",
    "x = a\n# why\nx += @",
    "x = a_name_that_makes_the_line_rather_long + a + b + a + b + @",
    "x = dict(\n    role=a_name_that_makes_the_line_rather_long, content=@\n)",
    "x = dict(role=a_name_that_makes_the_line_rather_long, content=@)",
]
HEADS = [
    "",
    '"""About."""\n',
    "#!/usr/bin/env python\n# A comment.\n\n",
    "import os\n\n\n",
    "import os\nimport pytest\n",
    "from __future__ import annotations\n\nimport os\n\nimport pytest  # why\n\n",
    "import sys\nsys.path[:0] = []\n",
]
HELPERS = [
    PREFIX,
    KEEP_ROLE,
    Helper("keep_whole"),
    Helper("static_until", ("\n'é\"\\ 東",)),
    Helper("move_last", (("a", "b"), ("c", "d")), (("keep_role", True),)),
]
VALUES = {"a": "A a", "b": "B", "n": 7, "a_name_that_makes_the_line_rather_long": "L"}


def piece(rng, formatted):
    prefix = rng.choice(["f", "f", "f", "F", "rf", "fR"] if formatted else ["", "", "r"])
    quote = rng.choice(['"', '"', "'", '"""', "'''"])
    texts = [*TEXTS, "\\\n", "\\" + quote[0], "'" if '"' in quote else '"']
    texts += ["\n", "\n", quote[0] + " "] * (len(quote) == 3)
    texts += ["{{", "}}", *HOLES] if formatted else ["{", "}"]
    if "r" in prefix.lower():
        texts.remove("\\N{EM DASH}")
    return prefix + quote + "".join(rng.choices(texts, k=rng.randint(1, 6))) + quote


def program(rng):
    kinds = [True, *rng.choices([True, False], k=rng.choice([0, 0, 1, 3]))]
    rng.shuffle(kinds)
    gap = rng.choice([" ", "\n    ", "\n    ", "  # c\n    ", "\n    # c\n    ", " \\\n    "])
    string = gap.join(piece(rng, kind) for kind in kinds) if rng.random() < 0.9 else '"plain"'
    text = rng.choice(HEADS) + rng.choice(CONTEXTS).replace("@", string) + rng.choice(["\n", ""])
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))


def run(text):
    """The value of `x`, and the text that each mark calls static."""
    marked = []

    def mark(value, *arguments, **_):
        marked.append((format(value), arguments))
        return value

    tree = ast.parse(text, feature_version=(3, 9))
    tree.body = [node for node in tree.body if getattr(node, "module", "") != "prompt_layout"]
    scope = VALUES | {helper.function: mark for helper in HELPERS}
    exec(compile(tree, "app.py", "exec"), scope)
    return scope["x"], marked


def valid_programs(rng):
    while True:
        text = program(rng)
        try:
            run(text)
        except SyntaxError:
            continue
        yield text


def outside_strings(node):
    yield node
    for child in () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node):
        yield from outside_strings(child)


def some_split(rng, nodes):
    for string in (node for node in nodes if isinstance(node, ast.JoinedStr) and node.values):
        index = rng.randrange(len(string.values))
        value = string.values[index]
        offset = rng.randint(0, len(value.value)) if isinstance(value, ast.Constant) else 0
        return SplitString("app.py", string, index, offset, rng.choice([PREFIX, KEEP_ROLE]))
    return None


def some_edits(rng, tree):
    statement = tree.body[-1]
    nodes = list(outside_strings(statement.value))
    values = [node for node in nodes if isinstance(node, ast.expr)]
    values = [node for node in values if not isinstance(node, ast.Slice | ast.List | ast.Tuple)]
    edits = [Wrap("app.py", rng.choice(values), rng.choice(HELPERS)) for _ in range(3)]
    edits += [some_split(rng, nodes), MarkBefore("app.py", statement, "a", "\n", PREFIX)]
    lists = (node for node in nodes if isinstance(node, ast.List | ast.Tuple))
    edits += [GroupItems("app.py", items, rng.randint(1, 2), "-", PREFIX) for items in lists]
    return rng.sample([edit for edit in edits if edit], rng.randint(1, 3))


@pytest.fixture(autouse=True)
def odd_escapes_are_meant():
    with warnings.catch_warnings(action="ignore"):
        yield


SEEDS = range(int(os.environ.get("REWRITE_SEEDS", "100")))


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_keep_the_value_and_are_reverted(tmp_path, seed):
    rng = random.Random(seed)
    text = next(valid_programs(rng))
    project = Project(tmp_path, {"app.py": rng.choice(["", "\ufeff"]) + text})
    before = project.files

    result = project.rewrite(*some_edits(rng, project.tree.parse("app.py").tree))

    assert all("no text comes before the cut" in reason for reason in result.refused.values())
    assert run(project.text())[0] == run(text)[0]
    project.revert()
    assert project.files == before


@pytest.mark.parametrize("seed", SEEDS)
def test_a_split_marks_the_text_before_the_cut(tmp_path, seed):
    rng = random.Random(seed)
    for text in valid_programs(rng):
        project = Project(tmp_path, {"app.py": text})
        edit = some_split(rng, outside_strings(project.tree.parse("app.py").tree))
        if edit and not project.rewrite(edit).refused:
            break
    values = edit.string.values
    head = ast.Expression(ast.copy_location(ast.JoinedStr(values[: edit.index]), edit.string))
    wanted = eval(compile(head, "app.py", "eval"), VALUES.copy())
    wanted += values[edit.index].value[: edit.offset] if edit.offset else ""

    [(marked, markers)] = run(project.text())[1]

    for marker in markers:
        words = marker.removesuffix("{...}")
        marked = marked[: marked.index(words) + len(words) * (words != marker)]
    assert wanted.lstrip().startswith(marked.strip())
    assert set(wanted.lstrip()[len(marked.lstrip()) :]) <= set(
        "ab= \t\n\\\"'"
    )  # `{a=}`, and what ends no literal
    project.revert()
    assert project.files == {"app.py": text.encode()}
