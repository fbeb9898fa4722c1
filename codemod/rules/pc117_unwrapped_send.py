from collections.abc import Iterator

from codemod.analysis.edits import WRAPPERS
from codemod.rules.misses import misses
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule


def _find(program: Program) -> Iterator[Problem]:
    for site, problem in misses(program):
        # Its cut is marked already, so wrappers are all that `migrate` has left to add.
        if site.edits and all(edit.helper.function in WRAPPERS for edit in site.edits):
            yield problem


RULE = Rule("PC117", "unwrapped-send", "A marked prompt reaches a send with no wrapper.", _find)
