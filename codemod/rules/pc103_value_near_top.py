import re
from collections.abc import Iterator
from dataclasses import replace

from codemod.analysis.sites import Verdict
from codemod.rules.misses import early_hole, misses
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

# In real code, most values with no better evidence than this are fixed for a whole run.
_VAGUE = re.compile(r"is named like the request's data|is filled in")


def _find(program: Program) -> Iterator[Problem]:
    for site, problem in misses(program):
        if hole := early_hole(site):
            sure = hole.verdict is Verdict.PER_REQUEST and not _VAGUE.match(hole.evidence)
            yield replace(problem, fails=problem.fails and sure)


RULE = Rule(
    "PC103",
    "value-near-top",
    "A clock, an id, a name or another changing value comes before the static text.",
    _find,
)
