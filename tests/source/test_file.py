import ast
import warnings

import pytest

from codemod.source.file import SourceFile, Unreadable
from codemod.source.syntax import MAX_DEPTH

CODE = 'if x:\n\té = "ñ" + name\n'


def text_of(file, node):
    return file.text[slice(*file.span(node))]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-8-sig"),
        ("# -*- coding: latin-1 -*-\n", "latin-1"),
        ("#!/usr/bin/env python\n# vim: set fileencoding=cp1252 :\n", "cp1252"),
        ("# one\n# two\n# coding: latin-1 is too late here\n", "utf-8"),
        ("\f\n# a\u2028b\x85c\x1cd\n", "utf-8"),
        ("type Alias[T] = list[T]\n", "utf-8-sig"),
    ],
)
def test_every_way_of_saving_gives_the_same_spans_and_bytes(head, encoding, newline):
    data = (head + CODE).replace("\n", newline).encode(encoding)
    file = SourceFile("a.py", data)
    name = file.tree.body[-1].body[0].value.right
    assert text_of(file, name) == "name"
    assert file.line(name.lineno) == '\té = "ñ" + name'
    assert file.newline == newline
    assert file.encode(file.text) == data


def test_lines_outside_the_file_are_empty():
    file = SourceFile("a.py", b"x = 1")
    assert [file.line(number) for number in (0, 1, 2)] == ["", "x = 1", ""]
    assert SourceFile("a.py", b"").tree.body == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"x = 1\ny = (\n", "does not parse: line 2"),
        (b"print 'two'\n", "does not parse: line 1"),
        (b"\n\nx = '\xe9'\n", "line 3 is not valid utf-8"),
        (b"x = '\xe9'\n", "save the file as UTF-8"),
        (b"# coding: klingon\n", "klingon"),
        (b"# coding: hex\n", "coding line"),
        (b"\xef\xbb\xbf# coding: latin-1\n", "coding line"),
        ("x = 1\n".encode("utf-16"), "as UTF-8"),
        ("x = 1\n".encode("utf-16-le"), "null bytes"),
        (b"# coding: cp932\nx = '\x87\x90'\n", "would change other bytes"),
    ],
)
def test_a_bad_file_names_its_fault(data, message):
    with pytest.raises(Unreadable, match=message):
        SourceFile("a.py", data)


def test_text_that_the_encoding_lacks_is_refused():
    with pytest.raises(Unreadable, match="has no"):
        SourceFile("a.py", b"# coding: latin-1\n").encode("→")


@pytest.mark.parametrize("head", [b"", b"type A = int\n"])
def test_no_warning_comes_from_the_users_code(head):
    with warnings.catch_warnings(record=True, action="always") as caught:
        SourceFile("a.py", head + rb'x = "\d" f"\w{y}\{z}\777"; y = 1if x else 2')
    assert caught == []


@pytest.mark.parametrize("head", ["", "type A = int\n"])
def test_long_sums_and_many_adjacent_strings_parse(head):
    code = head + "x = " + " + ".join(["a"] * (MAX_DEPTH - 10)) + "\ny = (" + "'a'\n" * 20_000 + ")"
    assert ast.literal_eval(SourceFile("a.py", code.encode()).tree.body[-1].value) == "a" * 20_000


@pytest.mark.parametrize(
    "code",
    [
        "x = " + " + ".join(["'a'"] * (MAX_DEPTH + 10)),
        "x = " + " + ".join(["'a'"] * 50_000),
        "type A = int\nx = " + " + ".join(["'a'"] * 7_000),
        "x = " + "-" * 50_000 + "1",
        "x = a" + ".b()" * 7_000,
        "x = " + "(" * 7_000 + ")" * 7_000,
        "x = " + 'f"{' * 7_000 + "1" + '}"' * 7_000,
        "if a: pass\n" + "elif a: pass\n" * 7_000,
    ],
    ids=lambda code: code[:12],
)
def test_deep_nesting_is_refused(code):
    with pytest.raises(Unreadable, match="nest"):
        SourceFile("a.py", code.encode())
