"""Makes the after arm of each request, with the generated module's own code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from codemod.analysis.sites import Site, Status
from codemod.errors import UserError
from codemod.provider.prompt import read_prompt
from codemod.runtime.prompt_layout import Cut, Layout, adapt, arrange, find_cut
from codemod.traffic.read import Traffic
from codemod.traffic.row import Row, Usage
from codemod.validation.pair import Pair
from codemod.validation.templates import match
from codemod.validation.totals import Arm


@dataclass(frozen=True)
class Case:
    pair: Pair
    with_breakpoints: dict[str, Any]  # the after arm, if --breakpoints were given too
    # In a live run, what the provider said. Empty if the two arms cannot be compared.
    reported: Mapping[Arm, Usage] | None = None


@dataclass(frozen=True)
class Migrated:
    """What migrated code does with a request for the new model."""

    layout: Layout
    model: str
    gated: bool = True  # False for a model that it leaves alone

    def adapted(self, body: dict[str, Any]) -> dict[str, Any]:
        return adapt(body, self.model) if self.gated and self.layout.adapt_params else body

    def case(self, row: Row, cut: Cut | None, source: str) -> Case:
        body, layout = self.adapted(row.body), self.layout
        if cut is None or not self.gated:
            return Case(Pair(row, row.body, body, source), body)
        after = marked = arrange(body, cut, layout)
        if not layout.breakpoints:
            marked = arrange(body, cut, layout._replace(breakpoints=True))
        return Case(Pair(row, row.body, after, source), marked)


@dataclass(frozen=True)
class Paired:
    """Traffic, cut where it was seen to be cut, else at a marker, else by a template."""

    traffic: Traffic
    code: Migrated
    sites: Sequence[Site] = ()

    def __iter__(self) -> Iterator[Case]:
        waiting = [site for site in self.sites if site.status is Status.NEEDS_BREAKPOINT]
        for row in self.traffic:
            cut, source = self._cut(row)
            case = self.code.case(row, cut, source)
            # Code that was migrated without --breakpoints has no mark at these sites to observe.
            unmarked = waiting and row.observed and not cut
            if unmarked and (found := match(row.body, waiting, self.code.layout)):
                marked = self.code.case(row, found.cut, source).with_breakpoints
                case = replace(case, with_breakpoints=marked)
            yield case

    def _cut(self, row: Row) -> tuple[Cut | None, str]:
        layout = self.code.layout
        if row.cut:
            return row.cut, "observed"
        if layout.markers and (cut := find_cut(row.body, layout)):
            return cut, "marker"
        if row.observed:
            return None, "observed"
        if self.sites and (found := match(row.body, self.sites, layout)):
            return found.cut, "template"
        return None, "unmatched"


@dataclass(frozen=True)
class Given:
    """Two files that hold the same requests in the same order."""

    before: Traffic
    after: Traffic
    code: Migrated  # only for its repairs

    def __iter__(self) -> Iterator[Case]:
        for before, after in zip_longest(self.before, self.after):
            self._check()
            if before is None or after is None:
                raise UserError(
                    f"{(before or after).source} has no partner: --before and --after must "
                    "hold the same requests in the same order"
                )
            body = self.code.adapted(after.body)
            pair = Pair(before, before.body, body, "given")
            yield Case(pair, body if before.body == after.body else _marked(body))
        self._check()

    def _check(self) -> None:
        for traffic in (self.before, self.after):
            for fault in traffic.faults.named + traffic.faults.files:
                raise UserError(
                    f"{fault.path}: {fault.message}\n"
                    "--before and --after pair row by row, so none can be left out"
                )


def _marked(body: dict[str, Any]) -> dict[str, Any]:
    """With a breakpoint behind its system messages."""
    system = read_prompt(body).system
    if not system or len(system[-1].blocks) != 1 or not system[-1].text.strip():
        return body
    return arrange(body, Cut(len(system) - 1, system[-1].text, ""), Layout(breakpoints=True))
