import ast
from collections.abc import Iterator
from functools import partial

from codemod.analysis.sites import Cause, Send, Verdict
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Hole, Weight
from codemod.analysis.trace.names import segments, sounds_long, words
from codemod.analysis.trace.values import Lazy
from codemod.rules import origins
from codemod.rules.conditions import words_in
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.prompts import cacheable
from codemod.rules.rule import Level, Problem, Rule

_KEY = "prompt_cache_key"
_ADVICE = "use one key for each static prefix, such as the prompt's name and version, or none"
_UNSHARED = "no request reads what another one wrote"
_EACH_RUN = (
    f"for api.openai.com the Agents SDK makes a new `{_KEY}` for each run: "
    "no run reads the prompt that another one wrote"
)
_NAME_ONE = 'give the agent `ModelSettings(extra_args={"prompt_cache_key": "NAME"})`'
_LASTING = frozenset({"user", "customer", "tenant", "account", "session", "conversation", "thread"})
_FLEETING = frozenset({"request", "req", "trace", "call", "message", "turn"})
_CONVERSATION = frozenset({"messages", "msgs", "history", "turns", "conversation", "transcript"})
_PERSONAL = frozenset({"email", "phone"})


def _find(program: Program) -> Iterator[Problem]:
    yield from _made_by_a_framework(program)
    if program.mentions(_KEY):
        yield from _made_by_the_program(program)


def _made_by_a_framework(program: Program) -> Iterator[Problem]:
    for site in cacheable(program):
        for send in site.sends:
            if program.gets_a_key_for_each_run(send):
                yield Problem(send.place, _EACH_RUN, _NAME_ONE, Level.WARNING, send=send)


def _made_by_the_program(program: Program) -> Iterator[Problem]:
    for send in program.sends_with(_KEY):
        key, lazy = send.parameter(_KEY), program.argument(send, _KEY)
        if key is None or lazy is None or key.verdict.static:
            continue
        if fault := _fault(program, send, lazy):
            place = program.reported_at(key.place, send.place)
            yield Problem(place, f"`{_KEY}` {fault}", _ADVICE, send=send)


def _fault(program: Program, send: Send, key: Lazy) -> str | None:
    roots = origins.trace(program.tracer, key)
    messages = program.messages(send)
    for origin in origins.walk(roots, partial(_changing_inputs, program)):
        if _is_shared(origin):
            continue
        name = ".".join(segments(origin.node)[-2:])
        if _is_conversation(program, origin, messages):
            return f"is made from `{name}`, which changes with each turn: {_UNSHARED}"
        if "id" in origin.words and origin.words & _FLEETING:
            return f"depends on `{name}`, which is named like one request's id: {_UNSHARED}"
        if hole := _new_each_time(program, origin):
            return f"depends on `{name}`, which {hole.evidence}: {_UNSHARED}"
    for origin in origins.walk(roots):  # a digest's input is none of its parts
        if origin.words & _PERSONAL:
            return f"sends user data: it holds `{'.'.join(segments(origin.node)[-2:])}`"
    return None


def _changing_inputs(program: Program, origin: Origin) -> list[Origin]:
    if _is_shared(origin) or not _changes(program, origin):
        return []
    return origin.inputs()


def _is_shared(origin: Origin) -> bool:
    """Is this the same for many requests, whatever it is computed from?"""
    match origin.node:
        # One of a few buckets, as the provider advises for a busy prefix.
        case ast.BinOp(op=ast.Mod(), left=left):
            return not isinstance(getattr(left, "value", None), str)
        case ast.Call(func=callee) if last_name(callee) in ("randrange", "randint", "choice"):
            return True
        # A clock that is rounded down.
        case ast.BinOp(op=ast.FloorDiv()):
            return True
        # The start of a prompt or of a conversation.
        case ast.Subscript(value=owner, slice=ast.Constant(0) | ast.Slice(lower=None)):
            names = segments(owner)
            return sounds_long(names) or bool(names and words(names[-1]) & _CONVERSATION)
    if getattr(origin.frame.node, "name", "") == "__init__":
        return True  # it lasts as its object does
    if origin.words & _CONVERSATION and not origin.words & {"id", "key"}:
        return _is_filtered(origin)
    return _is_filtered(origin) or _is_lasting_id(origin) or _is_made_before_a_loop(origin)


def _is_lasting_id(origin: Origin) -> bool:
    """A user's or a session's, unless this function makes it up each time."""
    if not origin.words & {"id", "key"} or origin.words & _FLEETING:
        return False
    if not words_in(origin.node) & _LASTING:
        return False
    match origin.inputs():
        case [only] if isinstance(origin.node, ast.Name) and only.frame is origin.frame:
            return isinstance(only.node, ast.BoolOp | ast.IfExp)
    return True


def _is_made_before_a_loop(origin: Origin) -> bool:
    """`key = uuid4()`, and then `while True:` around the requests that use it."""
    sources = [source for source in origin.inputs() if source.frame is origin.frame]
    if not isinstance(origin.node, ast.Name) or not sources:
        return False
    for around in origin.module.ancestors(origin.node):
        if isinstance(around, ast.For | ast.AsyncFor | ast.While):
            is_inside = origin.node.lineno >= around.body[0].lineno
            return is_inside and all(source.node.lineno < around.lineno for source in sources)
    return False


def _is_filtered(origin: Origin) -> bool:
    """`for message in messages: if message["role"] == "system": ...`"""
    loop = origin.module.parents.get(origin.node)
    if isinstance(loop, ast.comprehension):
        return bool(loop.ifs)
    if isinstance(loop, ast.For):
        return any(isinstance(statement, ast.If) for statement in loop.body)
    return False


def _is_conversation(program: Program, origin: Origin, messages: Lazy | None) -> bool:
    if not isinstance(origin.node, ast.Name | ast.Attribute | ast.Subscript):
        return False
    is_sent = bool(messages and messages.node and ast.dump(messages.node) == ast.dump(origin.node))
    if not (is_sent or origin.words & _CONVERSATION):
        return False
    return _changes(program, origin)


def _changes(program: Program, origin: Origin) -> bool:
    value = program.tracer.value(origin.node, origin.frame)
    return any(not hole.verdict.static for hole in program.holes(value))


def _new_each_time(program: Program, origin: Origin) -> Hole | None:
    """A new id, a clock or the request's text. A key that is merely passed on may well be right."""
    value = program.tracer.value(origin.node, origin.frame)
    if not isinstance(value, Hole) or value.verdict is not Verdict.PER_REQUEST:
        return None
    if value.weight < Weight.NAMED or value.cause is Cause.NAME:
        return None
    for source in origin.inputs():
        inner = program.tracer.value(source.node, source.frame)
        if any(hole.verdict is Verdict.PER_REQUEST for hole in program.holes(inner)):
            return None  # it is that input that changes, and the walk comes to it
    return value


RULE = Rule(
    "PC109", "per-request-key", "The cache key changes per request, or holds user data.", _find
)
