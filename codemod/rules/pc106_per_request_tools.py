from collections.abc import Iterator

from codemod.analysis.sites import Verdict
from codemod.analysis.template import Weight, worst
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule
from codemod.rules.tools import definitions

_ADVICE = "send the same definitions every time, and put what changes in a message"


def _find(program: Program) -> Iterator[Problem]:
    for given in definitions(program):
        hole = worst(program.holes(given.value))
        # Weaker evidence is mostly a wrapper that passes on its caller's fixed tools.
        if hole and hole.verdict is Verdict.PER_REQUEST and hole.weight >= Weight.NAMED:
            message = f"`{given.name}` holds `{hole.name}`, which {hole.evidence}"
            yield Problem(given.place, message, _ADVICE, send=given.send)


RULE = Rule("PC106", "per-request-tools", "Tools or a schema change with each request.", _find)
