from collections.abc import Iterator

from codemod.rules.breakpoints import FIELD, OPTIONS, breakpoints
from codemod.rules.models import models_of, reaches_any_model
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_ADVICE = "send it only to GPT-5.6 and later, or leave it to `codemod migrate --breakpoints`"


def _find(program: Program) -> Iterator[Problem]:
    for send in program.sends_near(program.mentions(OPTIONS, FIELD)):
        options = program.argument(send, OPTIONS)
        given = [(OPTIONS, options)] if options and send.parameter(OPTIONS) else []
        given += [(FIELD, lazy) for lazy in breakpoints(program, send)]
        names = [name for name, lazy in given if reaches_any_model(program, send, name, lazy)]
        if not names or send.vendor:
            continue
        models = models_of(program, send)
        sent = " and ".join(f"`{name}`" for name in dict.fromkeys(names))
        if models.older:
            message = f"{sent} can reach {models.older[0]}, which answers with HTTP 400"
            yield Problem(send.place, message, _ADVICE, send=send)
        elif not models.newer:
            message = f"{sent} can reach any model, and those before GPT-5.6 answer with HTTP 400"
            yield Problem(send.place, message, _ADVICE, fails=False, send=send)


RULE = Rule(
    "PC110",
    "options-on-older-model",
    "Cache options or a breakpoint can reach a model before GPT-5.6.",
    _find,
)
