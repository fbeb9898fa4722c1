"""A search may find too much, but never too little."""

import pytest

from codemod.source.search import Written, code_of, is_used, stored_attributes, stores_of

FOUND = {
    Written.ANYHOW: ["ask", "x.ask", "'ask'", "def ask():"],
    Written.READ: ["f(ask)", "ask == 1", "f'{ask=}'", "f'{ask = !r}'", "import ask as other"],
    Written.WHOLE_VALUE: ["x.ask(1)", "run(ask, 1)", "from x import ask as other"],
    Written.ATTRIBUTE: ["self.ask", "self . ask", "(self.\n    ask)", "self.\\\nask"],
    Written.OWNER: ["ask.x", "(ask)  # why\n  .x", "ask \\\r\n .x"],
    Written.OWNER_OR_INDEXED: ["ask [0]", "ask.append(1)"],
    Written.CALLED: ["ask()", "x.ask ()", "(x.ask)()", "(ask  # why\n ())", "undef ask()"],
    Written.KEYWORD: ["f(ask=1)", "f(ask  # why\n = 1)"],
    Written.KEY: ["{'ask': 1}", '{("""ask""") : 1}'],
    Written.ASSIGNED_ITEM: ["x['ask'] = 1", 'x[ "ask" ]+=1'],
    Written.LISTED: ["('ask', 1)", 'x = "ask" , 1', "{'k': ('ask', 1)}"],
}
LEFT_OUT = {
    Written.ANYHOW: ["task", "asks", "ask_", "éask"],
    Written.READ: ["f(ask=1)", "ask = 1", "def ask():"],
    Written.WHOLE_VALUE: ["import x.ask.y", "ask = 1"],
    Written.ATTRIBUTE: ["f(ask)", "a, ask"],
    Written.OWNER: ["ask()"],
    Written.OWNER_OR_INDEXED: ["f(ask)"],
    Written.CALLED: ["def ask():", "ask.x()"],
    Written.KEYWORD: ["ask == 1", "x.ask = 1"],
    Written.KEY: ["x['ask']"],
    Written.ASSIGNED_ITEM: ["x['ask'] == 1"],
    Written.LISTED: ["{'role': 'ask', 'x': 1}"],
}


@pytest.mark.parametrize("written", Written, ids=lambda written: written.name)
def test_a_use_is_found_however_it_is_spaced(written):
    for source in FOUND[written]:
        assert is_used(b"ask", written, source.encode()), source
    for source in LEFT_OUT[written]:
        assert not is_used(b"ask", written, source.encode()), source


@pytest.mark.parametrize(
    "source",
    [
        b"x.ask=1",
        b"x . ask += 1",
        b"(x.ask) = 1",
        b"x.ask: int = 1",
        b"ask = x.ask = 1",
        b"x.ask: list[\n    int\n] = 1",
    ],
)
def test_a_store_from_outside(source):
    assert stored_attributes(source) == {b"ask"}
    assert list(stores_of(b"ask", source)) == [source.rindex(b"ask")]


@pytest.mark.parametrize("source", [b"if x.ask == 1:", b"    self.ask = 1", b"f(x.y, ask=1)"])
def test_no_store_from_outside(source):
    assert not stored_attributes(source)
    assert not list(stores_of(b"ask", source))


@pytest.mark.parametrize(
    "source",
    [b"'#' + ask", b"f'{ask}'", b'Rf"""\n{ask}"""', b'f"{row["key"]} {ask}"', b"'\\'', ask"],
)
def test_code_keeps_every_name(source):
    assert b"ask" in code_of(source)


@pytest.mark.parametrize("source", [b"x  # ask", b"x('ask')", b'"""\n" ask\n"""', b"r'ask'"])
def test_code_has_no_prose(source):
    assert b"ask" not in code_of(source)
