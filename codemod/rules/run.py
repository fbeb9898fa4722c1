"""Runs rules over an analysed tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from codemod.analysis.sites import Site
from codemod.errors import FileError
from codemod.migration import Migration
from codemod.rules.catalog import OTHER_RULES, SITE_RULES
from codemod.rules.program import Program
from codemod.rules.rule import Finding, Rule
from codemod.rules.suppression import is_suppressed
from codemod.settings import Settings
from codemod.source.tree import Tree


@dataclass(frozen=True)
class Outcome:
    rules: tuple[Rule, ...]  # those that ran
    sites: tuple[Site, ...]
    findings: tuple[Finding, ...]  # these fail the check
    warnings: tuple[Finding, ...]
    suppressed: int
    errors: tuple[FileError, ...]


def run_rules(
    tree: Tree, settings: Settings, migration: Migration, rules: Sequence[Rule], strict: bool
) -> Outcome:
    """With `strict`, a warning is a finding."""
    program = Program(tree, settings, migration.analysis.sites)
    found = [finding for finding in _one_per_site(program) if finding.rule in rules]
    found += [Finding(rule, p) for rule in OTHER_RULES if rule in rules for p in rule.find(program)]
    kept = _distinct([finding for finding in found if not is_suppressed(finding, tree)])
    if strict:
        kept = [replace(each, problem=replace(each.problem, fails=True)) for each in kept]
    return Outcome(
        rules=tuple(rules),
        sites=program.sites,
        findings=tuple(each for each in kept if each.problem.fails),
        warnings=tuple(each for each in kept if not each.problem.fails),
        suppressed=len(_distinct(found)) - len(kept),
        errors=tuple(sorted({*migration.errors, *tree.errors})),
    )


def _one_per_site(program: Program) -> Iterator[Finding]:
    """All of these rules run, so that a site keeps its code whichever are selected."""
    taken = set()
    for rule in SITE_RULES:
        for problem in rule.find(program):
            if id(problem.site) not in taken:
                taken.add(id(problem.site))
                yield Finding(rule, problem)


def _distinct(findings: list[Finding]) -> list[Finding]:
    """One cause can reach many sends."""
    first: dict[object, Finding] = {}
    for each in findings:
        problem = each.problem
        first.setdefault((each.rule.code, problem.place, problem.message, id(problem.site)), each)
    return sorted(first.values(), key=lambda each: (each.problem.place, each.rule.code))
