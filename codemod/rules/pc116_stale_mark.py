from collections.abc import Iterator

from codemod.analysis.sites import Status
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_ADVICE = "mend the mark, or revert and migrate again"
_CATCHES = "its mark now also cuts another prompt, which begins with the same text"


def _find(program: Program) -> Iterator[Problem]:
    for site in program.sites:
        if site.stale:
            yield Problem(site.place, site.stale, _ADVICE, site=site)
        elif site.status is Status.MIGRATED and site.edits:
            yield Problem(site.place, _CATCHES, "run `codemod migrate`", site=site)


RULE = Rule(
    "PC116",
    "stale-mark",
    "A marker is gone from its template, or a marked prefix holds a per-request value.",
    _find,
)
