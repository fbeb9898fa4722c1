"""What an MCP server hands to its client is sent by that client, where no mark holds."""

import pytest

from tests.support.programs import MIXED, sending

SERVER = 'from mcp.server.fastmcp import FastMCP\nserver = FastMCP("shop")\n'
TEXT = '''f"""You are a reviewer.\n«RULES»\nCode: {code}"""'''


def serving(decorator, body, server=SERVER):
    above = f"{server}\n@server.{decorator}\ndef review_prompt(code, question):\n    {body}\n"
    return sending('"Be brief."', above)


@pytest.mark.parametrize(
    ("decorator", "body"),
    [
        ("prompt()", f"return {TEXT}"),
        ("prompt", f'return [{{"role": "user", "content": {MIXED}}}]'),
        ("tool()", f"return {TEXT}"),
    ],
)
def test_it_is_not_rewritten(saved, decorator, body):
    app = saved(serving(decorator, body))
    assert app.left_alone(breakpoints=True) == ["other-provider", "ok"]


def test_a_tool_that_asks_a_model_itself_is_cut(saved):
    body = f"prompt = {TEXT}\n    return helpers.ask(prompt)"
    assert "needs-breakpoint" in saved(serving("tool()", body)).statuses()


def test_another_librarys_prompt_decorator_is_no_server(saved):
    app = saved(serving("prompt()", f"return {TEXT}", "from prompting import server\n"))
    assert "needs-breakpoint" in app.statuses()
