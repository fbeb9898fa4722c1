"""What `check` found, for the terminal and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from codemod.analysis.sites import Place, Status
from codemod.report.numbers import counted
from codemod.report.sites import Show, described, line, place_json, site_json, tally, where
from codemod.rules.rule import Finding
from codemod.rules.run import Outcome

_VERSION = 1


def findings_text(outcome: Outcome, show: Show, every_site: bool) -> Iterator[Text]:
    """What fails comes last, next to the totals, where a terminal or a log is read first."""
    reported = {id(each.problem.site) for each in (*outcome.findings, *outcome.warnings)}
    listed = [
        site
        for site in outcome.sites
        if id(site) not in reported and (every_site or site.status is Status.NEEDS_MARKER)
    ]
    sections = [
        [text for site in listed for text in described(site, show)],
        list(_warnings(outcome.warnings, show)),
        list(_findings(outcome.findings, show)),
    ]
    for section in filter(None, sections):
        yield from (*section, Text())
    yield line(tally(outcome.sites))
    yield line(totals(outcome), "bold red" if outcome.findings else "bold")


def totals(outcome: Outcome) -> str:
    parts = [counted(len(outcome.findings), "finding") if outcome.findings else "no findings"]
    if outcome.warnings:
        parts.append(counted(len(outcome.warnings), "warning"))
    if outcome.suppressed:
        parts.append(f"{outcome.suppressed:,} suppressed")
    if outcome.errors:
        parts.append(f"{counted(len(outcome.errors), 'file')} not checked")
    return ", ".join(parts)


def title(finding: Finding) -> str:
    return f"{finding.rule.code} {finding.rule.name}"


def related(finding: Finding) -> list[tuple[str, Place]]:
    """Where else to look, and why."""
    site, send = finding.problem.site, finding.problem.send
    places = [("written", place) for place in site.origins[:1]] if site else []
    places += [("sent", each.place) for each in (site.sends if site else [send]) if each]
    return [pair for pair in dict.fromkeys(places) if pair[1] != finding.problem.place]


def _findings(findings: Sequence[Finding], show: Show) -> Iterator[Text]:
    """A wrapper with a branch for each model has the same prompt at many sites."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for each in findings:
        site = each.problem.site
        prompt = site and site.origins and (site.origins[0], site.status, each.problem.message)
        groups[each.rule.code, prompt or id(each)].append(each)
    for first, *others in groups.values():
        yield from _described(first, show)
        if others:
            places = dict.fromkeys(where(each.problem.place, show) for each in others)
            yield line(f"  the same at {counted(len(others), 'more site')}: {', '.join(places)}")


def _described(finding: Finding, show: Show) -> Iterator[Text]:
    problem = finding.problem
    status = f" ({problem.site.status})" if problem.site else ""
    label = line(title(finding), "red") + line(status)
    yield Text("  ").join([line(where(problem.place, show), "bold"), label, line(problem.message)])
    if problem.site and problem.message.startswith(problem.site.reason):
        yield from list(described(problem.site, show))[1:]
        return
    if elsewhere := related(finding)[:3]:
        yield line("  " + ", ".join(f"{how} in {where(place, show)}" for how, place in elsewhere))
    yield line(f"  {problem.advice}")


def _warnings(warnings: Sequence[Finding], show: Show) -> Iterator[Text]:
    """The same warning tends to recur, so its advice is given once."""
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for each in warnings:
        groups[title(each), each.problem.advice].append(each)
    for (name, advice), group in sorted(groups.items()):
        for problem in (each.problem for each in group):
            place, label = line(where(problem.place, show), "bold"), f"{name} (warning)"
            yield Text("  ").join([place, line(label, "yellow"), line(problem.message)])
        yield line(f"  {advice}")


def findings_json(outcome: Outcome, show: Show) -> dict[str, Any]:
    def one(finding: Finding) -> dict[str, Any]:
        return {
            "code": finding.rule.code,
            "name": finding.rule.name,
            **place_json(finding.problem.place, show),
            "message": finding.problem.message,
            "advice": finding.problem.advice,
            "related": [{"is": how, **place_json(at, show)} for how, at in related(finding)],
        }

    return {
        "version": _VERSION,
        "sites": [site_json(site, show) for site in outcome.sites],
        "findings": [one(finding) for finding in outcome.findings],
        "warnings": [one(finding) for finding in outcome.warnings],
        "suppressed": outcome.suppressed,
        "errors": [{"path": show(e.path), "message": e.message} for e in outcome.errors],
    }
