from collections.abc import Iterator

from codemod.rules.early import early_hole
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule, at_site


def _find(program: Program) -> Iterator[Problem]:
    return map(at_site, filter(early_hole, program.misses))


RULE = Rule(
    "PC103",
    "value-near-top",
    "A clock, an id, a name or another changing value comes before the static text.",
    _find,
)
