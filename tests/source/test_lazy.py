"""A lazy tree is the whole tree, whenever it is read."""

import ast
from pathlib import Path

import pytest

import codemod
from codemod.source.lazy import complete, parse_lazily
from codemod.source.syntax import parse

AWKWARD = {
    "plain": "x = 1\ndef f(a):\n    return a\n\nasync def g():\n    await f(1)\n",
    "first line": "def f():\n    return 1\nx = f()\n",
    "one line": "\ndef f(): return 1\ndef g(): x = 1; y = 2\n",
    "no final newline": "\ndef f():\n    return 'é𝄞'",
    "methods": "class A:\n    @property\n    def f(self):\n        return 1\n    x = 2\n"
    "    class B:\n        def g(self):\n            pass\n",
    "nested": "\ndef f():\n    def g():\n        pass\n    class A:\n        pass\n    return g\n",
    "in blocks": "try:\n    def f():\n        pass\nexcept E:\n    def f():\n        pass\n"
    "else:\n    with a:\n        def f():\n            pass\n"
    "match x:\n    case 1:\n        def f():\n            pass\n",
    "long signature": "\ndef f(\n    a,\n    b=(\n1),\n) -> list[\n    int\n]:\n    pass\nx = 1\n",
    "comments": "\ndef f():\n    x = 1  # one\n# left\n    return x  # two\n    # after\n\nx = 1\n",
    "text at the margin": '\ndef f():\n    return """\nRules\ndef g():\n  x\n"""\nx = 1\n',
    "a def in text": "x = '''\ndef f():\n    pass\n'''\ndef g():\n    return x\n",
    "mixed quotes": "x = \"'''\"\ndef f():\n    return '\"\"\"'\ny = '''\ndef g():\n  1\n'''\n",
    "quotes in a comment": '# """\nx = """\ndef f():\n    pass\n"""\ndef g():\n    pass\n',
    "bracket at the margin": "\ndef f():\n    return {\n1: 2,\n}\nx = 1\n",
    "backslash": "\ndef f():\n    return 1 + \\\n2\ndef g():\n    return 'a\\\nb'\n",
    "tabs": "class A:\n\tdef f(self):\n\t\treturn 1\n\tx = 1\ndef g():\n\treturn 2\ny = 1\n",
    "form feed": "\ndef f():\n    pass\n\f\ndef g():\n    pass\n",
    "form feed before a name": "\ndef f():\n    pass\n\fx = 1\n",
    "backslash before a name": "\ndef f():\n    x = \\\ny\nz = 1\n",
    "text after a comment": '\ndef f():\n    # """\n    return """\nx = 1\n# """\ny = 2\n',
    "quotes in a string": '\ndef f():\n    return \'"""\'\ndef g():\n    pass\n',
    "names": "\ndef größe(ä):\n    return 'ü'; ä\ndef  spaced (a):\n    pass\n",
    "newer syntax": "\ndef f(a):\n    return f'{a['b']}'\ndef g[T](a: T):\n    type X = T\n",
}


def unbroken(error):
    pytest.fail(str(error))


def dump(node, positions=True):
    if isinstance(node, list):
        return [dump(item, positions) for item in node]
    if not isinstance(node, ast.AST):
        return node
    names = node._fields + node._attributes * positions
    return type(node).__name__, {name: dump(getattr(node, name, None), positions) for name in names}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
def test_a_completed_tree_equals_a_whole_parse(text, ending):
    text = text.replace("\n", ending)
    tree = parse_lazily(text, unbroken)
    complete(tree, text)
    assert dump(tree) == dump(parse(text))


@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
def test_reading_each_function_gives_the_same_tree(text):
    tree = parse_lazily(text, unbroken)
    assert dump(tree, positions=False) == dump(parse(text), positions=False)
    complete(tree, text)
    assert dump(tree) == dump(parse(text))


def test_so_it_is_for_real_files():
    for file in sorted(Path(codemod.__file__).parent.glob("cli/*.py")):
        tree = parse_lazily(text := file.read_text("utf-8"), unbroken)
        assert dump(tree, positions=False) == dump(parse(text), positions=False)
        complete(tree, text)
        assert dump(tree) == dump(parse(text))


def test_nodes_that_were_handed_out_stay_in_the_tree():
    tree = parse_lazily(AWKWARD["plain"], unbroken)
    function, statement = tree.body[1], tree.body[1].body[0]
    complete(tree, AWKWARD["plain"])
    assert (tree.body[1], tree.body[1].body[0]) == (function, statement)


def test_an_error_in_a_function_is_heard_of_when_it_is_read():
    errors = []
    tree = parse_lazily("\ndef f():\n    return 1\ndef g():\n    x = = 1\n", errors.append)
    assert isinstance(tree.body[0].body[0], ast.Return)
    assert errors == []
    assert isinstance(tree.body[1].body[0], ast.Pass)
    assert [error.lineno for error in errors] == [5]


def test_an_error_outside_functions_is_raised():
    with pytest.raises(SyntaxError):
        parse_lazily("x = = 1\ndef f():\n    pass\n", unbroken)
