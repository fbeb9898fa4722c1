import ast
from collections.abc import Iterator

from codemod.analysis.modules import last_name
from codemod.analysis.sites import Cause, Verdict
from codemod.analysis.template import Hole, Weight
from codemod.rules.origins import Origin
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_KEY = "prompt_cache_key"
_ADVICE = "use one key for each static prefix, such as the prompt's name and version, or none"
_PERSONAL = (Cause.NAME, Cause.ID, Cause.CLOCK, Cause.RANDOM)


def _find(program: Program) -> Iterator[Problem]:
    for send in program.sends_with(_KEY):
        key, lazy = send.parameter(_KEY), program.argument(send, _KEY)
        if not (key and lazy and key.verdict is Verdict.PER_REQUEST):
            continue
        if any(map(_is_bucket, program.tracer.origins(lazy, deep=False))):
            continue
        if hole := next(filter(_is_telling, program.holes(lazy)), None):
            effect = "sends user data, and " if hole.cause is Cause.NAME else ""
            message = (
                f"`{_KEY}` depends on `{hole.name}`, which {hole.evidence}: "
                f"this {effect}keeps requests from sharing a cache"
            )
            yield Problem(program.reported_at(key.place, send.place), message, _ADVICE, send=send)


def _is_telling(hole: Hole) -> bool:
    """A key that is merely passed on, or is a digest of some message, may well be right."""
    firm = hole.weight >= Weight.NAMED or hole.cause in _PERSONAL
    return hole.verdict is Verdict.PER_REQUEST and (firm or "email" in hole.name.lower())


def _is_bucket(origin: Origin) -> bool:
    """Spreading a busy prefix over a few keys is what the provider advises."""
    match origin.node:
        case ast.BinOp(op=ast.Mod(), left=left):
            value = getattr(left, "value", None)
            return not isinstance(value, str)
        case ast.Call(func=callee):
            return last_name(callee) in ("randrange", "randint", "choice")
    return False


RULE = Rule(
    "PC109", "per-request-key", "The cache key changes per request, or holds user data.", _find
)
