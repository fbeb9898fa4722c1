import re
from collections.abc import Iterator

from codemod.analysis.sites import Verdict
from codemod.analysis.template import Hole, Weight
from codemod.analysis.trace.containers import element
from codemod.analysis.trace.values import Lazy, Table, options, ready
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule
from codemod.rules.tools import definitions

_PICKED = re.compile(r"relevant|retriev|random")
_ADVICE = "send the same definitions every time, and put what changes in a message"


def _find(program: Program) -> Iterator[Problem]:
    for given in definitions(program):
        if hole := next(_changing(program, given.value), None):
            message = f"`{given.name}` holds `{hole.name}`, which {hole.evidence}"
            yield Problem(given.place, message, _ADVICE, send=given.send)


def _changing(program: Program, lazy: Lazy) -> Iterator[Hole]:
    program.tracer.restart()
    value = lazy.get()
    for each in (*options(value), *options(element(value))):
        # The name of a whole definition says what it is about, not whether it changes.
        picked = isinstance(each, Hole) and _PICKED.search(each.name)
        for hole in program.holes(ready(each)) if picked or isinstance(each, Table) else ():
            if hole.verdict is Verdict.PER_REQUEST and hole.weight >= Weight.NAMED:
                yield hole


RULE = Rule("PC106", "per-request-tools", "Tools or a schema change with each request.", _find)
