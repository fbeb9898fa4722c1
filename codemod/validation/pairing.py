"""Makes the after arm of each request, with the generated module's own code."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from codemod.analysis.sites import Site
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


def case_of(row: Row, cut: Cut | None, source: str, layout: Layout | None) -> Case:
    """Without a layout the gate is off."""
    body = adapt(row.body) if layout and layout.adapt_params else row.body
    if cut is None or layout is None:
        return Case(Pair(row, row.body, body, source), body)
    after = arrange(body, cut, layout)
    marked = after if layout.breakpoints else arrange(body, cut, layout._replace(breakpoints=True))
    return Case(Pair(row, row.body, after, source), marked)


@dataclass(frozen=True)
class Paired:
    """Traffic, cut where it was seen to be cut, else at a marker, else by a template."""

    traffic: Traffic
    layout: Layout
    sites: Callable[[], Sequence[Site]]  # asked only if a row needs them
    gated: bool = True  # False for a model that migrated code leaves alone

    def __iter__(self) -> Iterator[Case]:
        for row in self.traffic:
            yield case_of(row, *self._cut(row), self.layout if self.gated else None)

    def _cut(self, row: Row) -> tuple[Cut | None, str]:
        if row.cut:
            return row.cut, "observed"
        if self.layout.markers and (cut := find_cut(row.body, self.layout)):
            return cut, "marker"
        if row.observed:
            return None, "observed"
        if (sites := self.sites()) and (found := match(row.body, sites, self.layout)):
            return found.cut, "template"
        return None, "unmatched"


@dataclass(frozen=True)
class Given:
    """Two files that hold the same requests in the same order."""

    before: Traffic
    after: Traffic
    adapt_params: bool = False

    def __iter__(self) -> Iterator[Case]:
        for before, after in zip_longest(self.before, self.after):
            self._check()
            if before is None or after is None:
                raise UserError(
                    f"{(before or after).source} has no partner: --before and --after must "
                    "hold the same requests in the same order"
                )
            body = adapt(after.body) if self.adapt_params else after.body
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
