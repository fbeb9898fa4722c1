from collections.abc import Iterator

from codemod.analysis.sites import Verdict
from codemod.analysis.template import Hole, Text, Weight, holes, worst
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.values import Value
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule
from codemod.rules.tools import definitions

_ADVICE = "send the same definitions every time, and put what changes in a message"


def _find(program: Program) -> Iterator[Problem]:
    for given in definitions(program):
        program.tracer.restart()
        hole = worst(_holes(given.value.get()))
        # Weaker evidence is mostly a wrapper that passes on its caller's fixed tools.
        if hole and hole.verdict is Verdict.PER_REQUEST and hole.weight >= Weight.NAMED:
            message = f"`{given.name}` holds `{hole.name}`, which {hole.evidence}"
            yield Problem(given.place, message, _ADVICE, send=given.send)


def _holes(value: Value) -> Iterator[Hole]:
    for leaf in verdicts.leaves(value):
        yield from holes(leaf) if isinstance(leaf, Text) else [leaf]


RULE = Rule("PC106", "per-request-tools", "Tools or a schema change with each request.", _find)
