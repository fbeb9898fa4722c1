from collections.abc import Iterator

from codemod.analysis.sites import Cause, Verdict
from codemod.rules.early import early_hole
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule, at_site


def _find(program: Program) -> Iterator[Problem]:
    for site in program.misses:
        early = early_hole(site)
        holes = (p for p in ([early] if early else site.template) if p.cause is Cause.HISTORY)
        if site.role != "user" and any(hole.verdict is Verdict.PER_REQUEST for hole in holes):
            yield at_site(site)


RULE = Rule("PC102", "history-in-system", "The conversation is part of a system message.", _find)
