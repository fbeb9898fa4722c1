from collections.abc import Iterator

from codemod.analysis.sites import Cause
from codemod.rules.misses import early_hole, misses
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule


def _find(program: Program) -> Iterator[Problem]:
    for site, problem in misses(program):
        hole = early_hole(site)
        # `context["name"]` is a template's variable, whatever it holds.
        if hole and hole.cause is Cause.RETRIEVED and not hole.name.startswith("context."):
            yield problem


RULE = Rule("PC104", "retrieved-text-first", "Retrieved text comes before the instructions.", _find)
