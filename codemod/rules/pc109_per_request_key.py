import ast
import re
from collections.abc import Iterator

from codemod.analysis.modules import last_name
from codemod.analysis.sites import Cause, Verdict
from codemod.analysis.template import Hole, Weight
from codemod.analysis.trace.names import segments, sounds_long
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_KEY = "prompt_cache_key"
_ADVICE = "use one key for each static prefix, such as the prompt's name and version, or none"
_FIRM = (Cause.NAME, Cause.CLOCK, Cause.RANDOM)
# Other ids, such as a prompt's or a lesson's, can be one to a static prefix.
_FLEETING = re.compile(
    r"uuid|email|phone|session|(request|conversation|chat|thread|trace|run|call|message)[._]?id",
    re.IGNORECASE,
)


def _find(program: Program) -> Iterator[Problem]:
    for send in program.sends_with(_KEY):
        key, lazy = send.parameter(_KEY), program.argument(send, _KEY)
        if not (key and lazy and key.verdict is Verdict.PER_REQUEST):
            continue
        origins = list(program.tracer.origins(lazy, deep=False))
        if any(map(_is_shared, origins)):
            continue
        fleeting = any(_FLEETING.search(ast.unparse(origin.node)) for origin in origins)
        changing = (hole for hole in program.holes(lazy) if hole.verdict is Verdict.PER_REQUEST)
        if hole := next((hole for hole in changing if fleeting or _is_firm(hole)), None):
            effect = "sends user data, and " if hole.cause is Cause.NAME else ""
            message = (
                f"`{_KEY}` depends on `{hole.name}`, which {hole.evidence}: "
                f"this {effect}keeps requests from sharing a cache"
            )
            yield Problem(program.reported_at(key.place, send.place), message, _ADVICE, send=send)


def _is_firm(hole: Hole) -> bool:
    """A key that is merely passed on, or is a digest of some message, may well be right."""
    return hole.weight >= Weight.NAMED or hole.cause in _FIRM


def _is_shared(origin: Origin) -> bool:
    """One of a few buckets, as the provider advises for a busy prefix; or a prompt's start."""
    match origin.node:
        case ast.BinOp(op=ast.Mod(), left=left):
            return not isinstance(getattr(left, "value", None), str)
        case ast.Call(func=callee) if last_name(callee) in ("randrange", "randint", "choice"):
            return True
    starts = (n for n in ast.walk(origin.node) if isinstance(getattr(n, "slice", None), ast.Slice))
    return any(sounds_long(segments(start)) for start in starts)


RULE = Rule(
    "PC109", "per-request-key", "The cache key changes per request, or holds user data.", _find
)
