"""The report of `codemod validate`."""

from collections.abc import Iterable, Iterator

from codemod.report import caveats
from codemod.report.document import Block, Bullets, Code, Document, Section, Table, Text
from codemod.report.measured import measured_sections
from codemod.report.numbers import whole
from codemod.report.routes import Labels, charts, figures_table, routes_table, token_diffs
from codemod.report.verdict import verdict_of
from codemod.validation.results import Route, Tally, Validation
from codemod.validation.totals import Arm


def validation_document(validation: Validation) -> Document:
    return Document(f"Prompt cache report: {validation.basis}", list(_blocks(validation)))


def _blocks(validation: Validation) -> Iterator[Block]:
    tally, labels = validation.tally, _labels(validation)
    yield verdict_of(validation)
    yield from _listed("Blockers", caveats.blockers(validation))
    if tally.overall.requests:
        yield charts(tally.overall.arms, labels)
        yield figures_table(tally.overall, labels)
    checks = [
        (f"{'Met' if check.passed else 'Missed'}: ", Code(check.flag), f" ({check.finding})")
        for check in validation.checks
    ]
    yield from _listed("Thresholds", checks)
    yield from _listed("Worth knowing", caveats.warnings(validation))
    if tally.overall.requests:
        yield from _listed("Assumptions", validation.assumptions)
    if validation.measured:
        yield from measured_sections(validation.measured)
    yield from _routes(tally, labels)
    if tally.requests:
        yield Section("Each request", [_requests(tally)], folded=True)
    if tally.overall.requests:
        method = Bullets(list(caveats.method(validation)))
        yield Section("How this was worked out", [method], folded=True)


def _labels(validation: Validation) -> Labels:
    mark = " (simulated)" if validation.measured else ""
    labels: dict[Arm, str] = {
        "today": f"Today's model{mark}",
        "before": "New model, unmigrated",
        "after": "New model, migrated",
        "breakpoints": f"With breakpoints{mark}",
    }
    return {arm: labels[arm] for arm in validation.tally.overall.arms}


def _listed(title: str, items: Iterable[Text]) -> Iterator[Section]:
    if found := list(items):
        yield Section(title, [Bullets(found)])


def _routes(tally: Tally, labels: Labels) -> Iterator[Section]:
    if len(tally.routes) == 1:
        (route,) = tally.routes
        yield Section(_heading(route), list(token_diffs(route)), folded=True)
    elif tally.routes:
        yield Section("Routes", list(routes_table(tally.routes)))
        for route in tally.routes:
            if route.figures.changed or route.figures.arms["after"].cache_write_tokens != 0:
                blocks = [*token_diffs(route), figures_table(route.figures, labels)]
                yield Section(_heading(route), blocks, folded=True)


def _heading(route: Route) -> Text:
    return ("What moves in " if route.figures.changed else "Nothing moves in ", Code(route.name))


def _requests(tally: Tally) -> Table:
    rows: list[list[Text]] = []
    for request in tally.requests:
        arms = (request.arms["before"], request.arms["after"])
        counts = [n for t in arms for n in (t.input_tokens, t.cached_tokens, t.cache_write_tokens)]
        rows.append([Code(request.source), request.pairing, *map(whole, counts)])
    head = ["Request", "Cut", "Unmigrated input", "cached", "written"]
    return Table([*head, "Migrated input", "cached", "written"], rows)
