"""A file that is parsed part by part gives the tree that `ast.parse` gives."""

import ast
import random
import textwrap
from pathlib import Path

import pytest

import codemod
from codemod.source import deferred
from codemod.source.deferred import Deferred, Reader, complete
from codemod.source.syntax import parse
from codemod.source.tree import open_tree
from tests.support.folders import lay

PIECES = [
    "import os",
    "def plain(a, b=1):\n    return a + b",
    "async  def waits():\n    async for x in y:\n        pass",
    "def one_line(): return 1; pass  # done",
    "def gaps():\n    x = 1\n\n# at the margin\n    return x\n    # behind its end",
    "@first\n\n# why\n@second(\n    1,\n)\ndef decorated():\n    pass",
    "def broken_header(\n    a,\n) -> list[\n    int\n]:\n    return [\n1,\n]",
    "def joined():\n    return 1 + \\\n2",
    "def \\\n    apart():\n    pass",
    "def größe():\n    return 'é'",
    'SAMPLE = """\ndef shown():\n    pass\nclass Shown:\n    pass\n"""',
    "def prompt():\n    return '''\ndef shown():\n    \"\"\"\n'''",
    "QUOTES = '\"\"\"'  # and ''' too",
    "ESCAPED = 'a\\\ndef shown(): pass'",
    "class Empty: pass",
    "class Ends:\n    def last(self):\n        return 'é'   ",
    "class Remark:\n    def last(self):\n        return 1  # why",
    "class Tabs:\n\tdef first(self):\n\t\tpass\n\tx = 1",
    'class Doc:\n    """\n    def shown(self):\n        pass\n    """\n    def real(self): pass',
    "class Aligned(First,\n              Second):\n    class Inner:\n        def deep(self): pass",
    "@dataclass\nclass Fields:  # why\n\n    x: int\n    @property\n    def y(self):\n        pass",
    "if os:\n    def maybe():\n        pass\nelse:\n    maybe = None",
    "product = (a\n@b\n)",
    "define = classes = asynchronous = 1",
    'def nested():\n    return f"{row["#"]} {row["key"]}"',
    'def inside():\n    return f"""{"""\ndef shown():\n    pass\n"""}"""',
    "def generic[T](item: T):\n    type Pair = tuple[T, T]",
]


@pytest.fixture(autouse=True)
def short_files_too(monkeypatch):
    monkeypatch.setattr(deferred, "_MIN_LINES", 0)


def skimmed(text):
    return Reader(text.encode(), pytest.fail).module()


def assert_same_tree(text):
    tree = skimmed(text)
    complete(tree)
    whole = parse(text)
    assert ast.dump(tree, include_attributes=True) == ast.dump(whole, include_attributes=True)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("piece", PIECES, ids=range(len(PIECES)))
def test_each_way_to_write_a_definition(piece, line_end):
    text = f"def before(): pass\n{piece}\n\ndef after():\n    pass"
    assert_same_tree(text.replace("\n", line_end))


@pytest.mark.parametrize("ending", ["", "\n", "\n        ", "\n        # why", "\n\n    "])
def test_the_end_of_the_file(ending):
    assert_same_tree(f"class Desk:\n    def ask(self):\n        pass{ending}")


@pytest.mark.parametrize("seed", range(30))
def test_any_mix_of_them(seed):
    rng = random.Random(seed)
    parts = []
    for piece in rng.choices(PIECES, k=6):
        if rng.random() < 0.4 and "\t" not in piece:
            piece = "class Around:\n" + textwrap.indent(piece, rng.choice(["  ", "    "]))
        parts.append(piece + rng.choice(["\n", "\n\n\n", "\n# remark\n", "\n   \n", "\n\f"]))
    assert_same_tree("".join(parts))


def test_a_short_function_far_down():
    assert_same_tree("\n" * 5000 + "class Desk:\n    def ask(self):\n        return f'{self}'")


def test_real_source():
    for path in (Path(codemod.__file__).parent / "analysis" / "trace").glob("*.py"):
        assert_same_tree(path.read_text("utf-8"))


def test_only_what_is_looked_into_is_parsed():
    tree = skimmed(
        "def other(): pass\nclass Desk:\n    def ask(self): pass\n    def bye(self): pass"
    )
    other, desk = tree.body
    assert (desk.name, desk.lineno, desk.end_lineno) == ("Desk", 2, 4)
    assert isinstance(desk, Deferred)
    ask, bye = desk.body
    assert ask.args.args[0].arg == "self"
    assert [type(ask), type(desk)] == [ast.FunctionDef, ast.ClassDef]
    assert bye.decorator_list == []
    assert isinstance(other, Deferred)
    assert isinstance(bye, Deferred)


def test_a_fault_inside_a_function_is_named_when_it_is_reached(tmp_path):
    lay(tmp_path, {"old.py": "def fine():\n    return 1\ndef old():\n    print 'hello'\n"})
    tree = open_tree([tmp_path])
    fine, old = tree.skim("old.py").tree.body
    assert isinstance(fine.body[0], ast.Return)
    assert not tree.errors
    assert isinstance(old.body[0].value, ast.Call)  # of which nothing is known
    assert "does not parse: line 4" in str(tree.errors)
    assert tree.parse("old.py") is None


def test_a_file_that_is_to_be_edited_is_parsed_to_its_end(tmp_path):
    lay(tmp_path, {"old.py": "class Old:\n    def old(self):\n        print 'hello'\n"})
    tree = open_tree([tmp_path])
    assert tree.parse("old.py") is None
    assert "does not parse: line 3" in str(tree.errors)
