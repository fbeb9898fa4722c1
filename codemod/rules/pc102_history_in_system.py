from collections.abc import Iterator
from dataclasses import replace

from codemod.analysis.sites import Cause, Piece, Verdict
from codemod.rules.misses import early_hole, misses
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule


def _find(program: Program) -> Iterator[Problem]:
    for site, problem in misses(program):
        early = early_hole(site)
        history = next(filter(_is_history, [early] if early else site.template), None)
        if history and site.role != "user":
            more = "" if f"`{history.name}`" in site.reason else f"; it holds `{history.name}` too"
            yield replace(problem, message=problem.message + more)


def _is_history(piece: Piece) -> bool:
    return piece.cause is Cause.HISTORY and piece.verdict is Verdict.PER_REQUEST


RULE = Rule("PC102", "history-in-system", "The conversation is part of a system message.", _find)
