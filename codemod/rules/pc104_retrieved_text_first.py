from collections.abc import Iterator

from codemod.analysis.sites import Cause
from codemod.rules.early import early_hole
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule, at_site


def _find(program: Program) -> Iterator[Problem]:
    for site in program.misses:
        if (hole := early_hole(site)) and hole.cause is Cause.RETRIEVED:
            yield at_site(site)


RULE = Rule("PC104", "retrieved-text-first", "Retrieved text comes before the instructions.", _find)
