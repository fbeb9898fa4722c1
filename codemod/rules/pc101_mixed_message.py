from collections.abc import Iterator

from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule, at_site


def _find(program: Program) -> Iterator[Problem]:
    return map(at_site, program.misses)


RULE = Rule("PC101", "mixed-message", "One message holds static and per-request text.", _find)
