import ast
from collections.abc import Iterator
from functools import cache

from codemod.analysis.modules import Module
from codemod.analysis.sites import Place, Send
from codemod.analysis.syntax import keyword, last_name, variable_of
from codemod.analysis.trace.lookup import parameters
from codemod.analysis.trace.names import words
from codemod.analysis.trace.values import Lazy, Table, options
from codemod.rules import origins
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.rule import Level, Problem, Rule

_HISTORY = frozenset(
    {"history", "histories", "messages", "msgs", "conversation", "turns", "memory", "dialog"}
)
_TRIMMED = "loses its oldest turn on each request, so no earlier turn is read from the cache"
_REWRITTEN = "has its older turns rewritten, so the cache stops at the first that changed"
_ADVICE = "only append; when it is too long, drop or summarise many turns at once"
_ONE_EXCHANGE = 2  # messages


def _find(program: Program) -> Iterator[Problem]:
    changes_in = cache(_changes_in)
    for lazy, send, sent_at in _conversations(program):
        faults = []
        for origin in origins.walk(origins.trace(program.tracer, lazy), _turns_behind):
            if message := _window(origin):
                faults.append((origin.place, message))
            variable = variable_of(origin.node)
            if variable and origin.words & _HISTORY:
                for node, name, what in changes_in(_reach(origin, variable)):
                    if name == variable:
                        faults.append((origin.module.place(node), f"`{name}` {what}"))
        for place, message in faults:
            place = program.reported_at(place, sent_at)
            yield Problem(place, message, _ADVICE, Level.WARNING, send=send)


def _conversations(program: Program) -> Iterator[tuple[Lazy, Send | None, Place]]:
    for send in program.sends():
        if messages := program.messages(send):
            yield messages, send, send.place
    for given in program.given_to_langchain("invoke", "ainvoke", "stream", "astream"):
        if given.frame and given.node:
            place = given.frame.module.place(given.node)
            for messages in _history_entries(program, given) or [given]:
                yield messages, None, place


def _history_entries(program: Program, given: Lazy) -> list[Lazy]:
    """Of `chain.invoke({"history": ..., "question": ...})`."""
    entries = []
    for option in options(program.value(given)):
        if isinstance(option, Table):
            for key, entry in option.entries.items():
                if isinstance(key, str) and words(key) & _HISTORY:
                    entries.append(entry)
    return entries


def _turns_behind(origin: Origin) -> list[Origin]:
    """History that is spelled out in one message is PC102's concern."""
    match origin.node:
        case ast.JoinedStr() | ast.Call(func=ast.Attribute(attr="join" | "format" | "dumps")):
            return []
    return origin.parts()


def _window(origin: Origin) -> str | None:
    match origin.node:
        case ast.Subscript(
            value=owner,
            slice=ast.Slice(lower=ast.UnaryOp(op=ast.USub(), operand=kept), upper=None),
        ):
            name = last_name(owner)
            if words(name) & _HISTORY and _slides(kept, origin.node, origin.module):
                return f"`{name}` {_TRIMMED}"
        case ast.Call(func=callee) as call if last_name(callee) in ("trim_messages", "deque"):
            strategy = getattr(keyword(call, "strategy"), "value", "last")
            if keyword(call, "maxlen", "max_tokens") and strategy == "last":
                return f"the history {_TRIMMED}"
    return None


def _slides(kept: ast.expr, window: ast.Subscript, module: Module) -> bool:
    """`if len(history) > 40: history = history[-10:]` trims once in many turns, which is right."""
    if _number(kept) == 1:
        return False
    statement = module.statement(window)
    if not isinstance(statement, ast.Assign) or not _stores_back(statement, window):
        return True
    match module.parents.get(statement):
        case ast.If(test=ast.Compare(comparators=[limit])):
            most, least = _number(limit), _number(kept)
            if most and least:
                return most - least <= _ONE_EXCHANGE
            # The same name on both sides, as in `> LIMIT + 1` and `[-LIMIT:]`.
            return ast.dump(kept) in map(ast.dump, ast.walk(limit))
    return True


def _number(node: ast.expr) -> int | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    return None


def _stores_back(statement: ast.Assign, window: ast.Subscript) -> bool:
    target = statement.targets[0]
    if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
        target = target.value
    return ast.unparse(target) == ast.unparse(window.value)


def _reach(origin: Origin, variable: str) -> ast.AST:
    """The code that can change this list: a local's function, or else its file."""
    frame = origin.frame
    given = {parameter.arg for parameter in parameters(frame.node)}
    if variable in frame.scope.bound or variable in given:
        return frame.node
    return origin.module.file.tree


def _changes_in(code: ast.AST) -> list[tuple[ast.AST, str | None, str]]:
    """Each statement that takes from a list's front or rewrites it, with that list's name."""
    changes: list[tuple[ast.AST, str | None, str]] = []
    pending = [code]
    while pending:
        node = pending.pop()
        match node:
            case ast.Expr(
                ast.Call(func=ast.Attribute(value=owner, attr="pop"), args=[ast.Constant(0 | 1)])
            ):
                changes.append((node, variable_of(owner), _TRIMMED))
            case ast.Delete(
                [ast.Subscript(owner, ast.Constant(0 | 1) | ast.Slice(upper=ast.UnaryOp()))]
            ):
                changes.append((node, variable_of(owner), _TRIMMED))
            case ast.For(ast.Name(id=turn), ast.Subscript(owner, ast.Slice(upper=ast.UnaryOp()))):
                if _rewrites_content(node, turn):
                    changes.append((node, variable_of(owner), _REWRITTEN))
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            statements = getattr(node, block, None)
            if isinstance(statements, list):
                pending += statements
    return changes


def _rewrites_content(loop: ast.For, turn: str) -> bool:
    for node in ast.walk(loop):
        match node:
            case ast.Subscript(ast.Name(id=name), ast.Constant("content"), ast.Store()):
                if name == turn:
                    return True
            case ast.Attribute(ast.Name(id=name), "content", ast.Store()):
                if name == turn:
                    return True
    return False


RULE = Rule(
    "PC107",
    "sliding-history",
    "Earlier turns are trimmed from the front or rewritten on every request.",
    _find,
)
