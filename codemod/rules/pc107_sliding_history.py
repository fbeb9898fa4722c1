import ast
import re
from collections.abc import Iterator

from codemod.analysis.modules import Module, keyword, last_name
from codemod.analysis.sites import Place, Send
from codemod.analysis.trace.lookup import parameters
from codemod.analysis.trace.values import Lazy, Table, options
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_HISTORY = re.compile(r"histor|messages|msgs|conversation|turns|memory|dialog", re.IGNORECASE)
# One search for each is many times quicker than one for them all.
_SIGNS = tuple(
    re.compile(sign)
    for sign in (
        r"\[-[^\]\n]+:\s*\]",
        r":\s?-[\w.]+\]:",
        r"\.pop\([01]\)",
        r"del [\w.]+\[[01:]",
        r"maxlen=",
        r"trim_messages\(",
    )
)
_TRIMMED = "loses its oldest turn on each request, so no earlier turn is read from the cache"
_REWRITTEN = "has its older turns rewritten, so the cache stops at the first that changed"
_ADVICE = "only append; when it is too long, drop or summarise many turns at once"
_NEAR = 60  # characters
_ONE_EXCHANGE = 2  # messages


def _find(program: Program) -> Iterator[Problem]:
    suspects = {path for path, source in program.project.sources.items() if _is_suspect(source)}
    for lazy, send, sent in _conversations(program, suspects) if suspects else ():
        origins = list(program.tracer.origins(lazy, deep=False, stop=_is_text))
        for place, message in (*_while_built(origins), *_in_place(origins)):
            place = program.reported_at(place, sent)
            yield Problem(place, message, _ADVICE, fails=False, send=send)


def _is_suspect(source: bytes) -> bool:
    text = source.decode("latin-1")
    starts = (found.start() for sign in _SIGNS for found in sign.finditer(text))
    return any(_HISTORY.search(text, max(at - _NEAR, 0), at + _NEAR) for at in starts)


def _conversations(program: Program, near: set[str]) -> Iterator[tuple[Lazy, Send | None, Place]]:
    for send in program.sends_near(near):
        if (lazy := program.messages(send)) and not send.vendor:
            yield lazy, send, send.place
    for lazy in program.given_to_langchain("invoke", "ainvoke", "stream", "astream"):
        program.tracer.restart()
        tables = [value for value in options(lazy.get()) if isinstance(value, Table)]
        inner = [v for t in tables for key, v in t.entries.items() if _HISTORY.search(str(key))]
        if lazy.frame and lazy.node:
            place = lazy.frame.module.place(lazy.node)
            yield from ((each, None, place) for each in inner or [lazy])


def _is_text(node: ast.expr) -> bool:
    """History that is spelled out in one message is PC102's concern."""
    joined = isinstance(node, ast.Call) and last_name(node.func) in ("join", "format", "dumps")
    return joined or isinstance(node, ast.JoinedStr)


def _while_built(origins: list[Origin]) -> Iterator[tuple[Place, str]]:
    for origin in origins:
        match origin.node:
            case ast.Subscript(
                value=owner,
                slice=ast.Slice(lower=ast.UnaryOp(op=ast.USub(), operand=kept), upper=None),
            ) if _HISTORY.search(name := last_name(owner)):
                if _slides(kept, origin.node, origin.frame.module):
                    yield origin.place, f"`{name}` {_TRIMMED}"
            case ast.Call(func=callee) as call if last_name(callee) in ("trim_messages", "deque"):
                strategy = getattr(keyword(call, "strategy"), "value", "last")
                if keyword(call, "maxlen", "max_tokens") and strategy == "last":
                    yield origin.place, f"the history {_TRIMMED}"


def _slides(kept: ast.expr, node: ast.expr, module: Module) -> bool:
    """`if len(history) > 40: history = history[-10:]` trims once in many turns, which is right."""
    count = getattr(kept, "value", None) if isinstance(kept, ast.Constant) else None
    if count == 1:
        return False
    statement = module.statement(node)
    match statement and module.parents.get(statement):
        case ast.If(test=ast.Compare(comparators=[limit])) if _stores_back(statement, node):
            if isinstance(limit, ast.Constant) and isinstance(limit.value, int) and count:
                return bool(limit.value - count <= _ONE_EXCHANGE)
            return ast.unparse(kept) in ast.unparse(limit)
    return True


def _stores_back(statement: ast.stmt | None, node: ast.expr) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return any(ast.unparse(t).removesuffix("[:]") in ast.unparse(node) for t in targets)


def _in_place(origins: list[Origin]) -> Iterator[tuple[Place, str]]:
    """Statements that change a list on its way: a local in its function, else in its file."""
    lists = {
        (o.frame.module, ast.unparse(o.node), _reach(o))
        for o in origins
        if _HISTORY.search(last_name(o.node))
    }
    for module in {module for module, _, _ in lists}:
        for node in list(module.nodes_near(*_SIGNS)):
            if change := _change(node):
                name, scopes = ast.unparse(change[0]), (None, module.scope_around(node))
                if any((module, name, scope) in lists for scope in scopes):
                    yield module.place(node), f"`{name}` {change[1]}"


def _reach(origin: Origin) -> ast.AST | None:
    frame = origin.frame
    names = frame.scope.bound | {parameter.arg for parameter in parameters(frame.node)}
    is_local = frame.parent is not None and ast.unparse(origin.node) in names
    return frame.node if is_local else None


def _change(node: ast.AST) -> tuple[ast.expr, str] | None:
    match node:
        case ast.Expr(
            value=ast.Call(func=ast.Attribute(value=owner, attr="pop"), args=[ast.Constant(0 | 1)])
        ):
            return owner, _TRIMMED
        case ast.Delete(
            targets=[
                ast.Subscript(
                    value=owner, slice=ast.Constant(0 | 1) | ast.Slice(upper=ast.UnaryOp())
                )
            ]
        ):
            return owner, _TRIMMED
        case ast.For(
            target=ast.Name(id=turn),
            iter=ast.Subscript(value=owner, slice=ast.Slice(upper=ast.UnaryOp())),
        ):
            stores = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", 0), ast.Store))
            content = (f"{turn}['content']", f"{turn}.content")
            return (owner, _REWRITTEN) if any(ast.unparse(n) in content for n in stores) else None
    return None


RULE = Rule(
    "PC107",
    "sliding-history",
    "Earlier turns are trimmed from the front or rewritten on every request.",
    _find,
)
