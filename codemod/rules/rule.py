"""What a rule is, and what it finds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from codemod.analysis.sites import Place, Send, Site
from codemod.rules.program import Program


@dataclass(frozen=True)
class Problem:
    place: Place
    message: str
    advice: str
    fails: bool = True  # False for a warning
    site: Site | None = None
    send: Send | None = None


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    summary: str
    find: Callable[[Program], Iterable[Problem]]


@dataclass(frozen=True)
class Finding:
    rule: Rule
    problem: Problem
