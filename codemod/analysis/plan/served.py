"""A prompt that an MCP server hands to its client. The client sends it, in another process."""

import ast

from codemod.analysis.find.messages import FoundMessage
from codemod.analysis.syntax import Def
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Outside, options

_PACKAGES = ("mcp.", "fastmcp.")
_SERVE_A_PROMPT = ("prompt", "get_prompt")
_SERVE_A_RESULT = ("tool", "call_tool", "resource", "read_resource")


def by_mcp(t: Tracer, message: FoundMessage) -> bool:
    """A tool may ask a model itself, so there only the text that it returns counts."""
    module, function = message.frame.module, message.frame.node
    if not isinstance(function, Def):
        return False
    is_returned = isinstance(module.parents.get(message.node), ast.Return)
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Call):
            decorator = decorator.func
        if not isinstance(decorator, ast.Attribute):
            continue
        if decorator.attr in _SERVE_A_PROMPT or (is_returned and decorator.attr in _SERVE_A_RESULT):
            t.restart()
            for server in options(t.value(decorator.value, t.frame_around(module, function))):
                if isinstance(server, Outside) and server.path.startswith(_PACKAGES):
                    return True
    return False
