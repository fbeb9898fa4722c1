"""An agent puts its own prompt in front of the messages that a run is given."""

import ast

from codemod.analysis.find.callee import is_from, objects_in
from codemod.analysis.find.composition import text_or_result
from codemod.analysis.syntax import keyword, last_name
from codemod.analysis.template import Text
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Frame

_MAX_MOVES = 6  # from a message to its list, from that to a variable, and so on
_RUNNERS = ("run", "run_sync", "run_streamed")  # `Runner.run(agent, messages)`
_INVOKES = ("invoke", "ainvoke", "stream", "astream")  # `agent.invoke({"messages": messages})`
_PACKAGES = ("agents", "langchain*", "langgraph")
_AGENTS = ("Agent", "create_agent", "create_react_agent")


def prompt_in_front(t: Tracer, message: ast.AST, frame: Frame) -> Text | None:
    """That of the agent which is run on this message."""
    call = _call_given(message, frame)
    agent = call and _agent_of(call)
    if agent is None:
        return None
    for made in objects_in(t, t.value(agent, frame)):
        if made.kind in _AGENTS and is_from(made.path, *_PACKAGES):
            given = made.arguments.at(None, "instructions", "system_prompt", "prompt")
            if given:
                return text_or_result(t, given).bare
    return None


def _call_given(node: ast.AST, frame: Frame) -> ast.Call | None:
    """The call that it ends up in, through lists, dicts and variables."""
    for _ in range(_MAX_MOVES):
        parent = frame.module.parents.get(node)
        match parent:
            case ast.Call():
                return parent
            case ast.List() | ast.Dict() | ast.BinOp() | ast.keyword():
                node = parent
            case ast.Assign(targets=[ast.Name(id=name)]):
                uses = [
                    use for use in frame.scope.loads.get(name, ()) if use.lineno > parent.lineno
                ]
                if not uses:
                    return None
                node = max(uses, key=lambda use: use.lineno)
            case _:
                return None
    return None


def _agent_of(call: ast.Call) -> ast.expr | None:
    name = last_name(call.func)
    if name in _RUNNERS:
        return keyword(call, "starting_agent") or next(iter(call.args), None)
    if name in _INVOKES and isinstance(call.func, ast.Attribute):
        return call.func.value
    return None
