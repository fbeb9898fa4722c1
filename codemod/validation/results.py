"""What validation hands to the reports. Text in it is already masked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from codemod.provider.parameters import Rejection
from codemod.provider.prices import Price
from codemod.traffic.excerpt import Fork
from codemod.traffic.faults import Faults
from codemod.validation.live.results import Measured, Stop
from codemod.validation.totals import Arm, Totals

Basis = Literal["estimated", "simulated", "measured"]
Arms = Mapping[Arm, Totals]
_ENOUGH = 0.9  # of the requests that a live run sent


@dataclass(frozen=True)
class Figures:
    """Of one route, or of all."""

    arms: Arms
    first_turns: Arms
    later_turns: Arms
    prefixes: Mapping[Arm, int]  # how many are distinct
    sources: Mapping[str, int]  # requests, by how their cut was found
    texts: Mapping[str, int]  # requests that are unchanged, identical, reordered or different

    @property
    def requests(self) -> int:
        return self.arms["after"].requests

    @property
    def changed(self) -> int:
        return sum(self.texts.values()) - self.texts.get("unchanged", 0)


@dataclass(frozen=True)
class Diff:
    """From one request of a route, and from a second one to set against it."""

    begins: str  # the prompt's first words
    cut: Fork | None  # before against after
    before: Fork | None  # the two requests, in each arm
    after: Fork | None
    moved_tokens: int  # that left the system role
    moved_static: tuple[str, ...]  # the static lines among them


@dataclass(frozen=True)
class Route:
    name: str
    figures: Figures
    diff: Diff


@dataclass(frozen=True)
class Refused:
    """A parameter of the migrated requests that the new model rejects."""

    rejection: Rejection
    requests: int


@dataclass(frozen=True)
class Request:
    source: str
    route: str
    pairing: str
    arms: Arms


@dataclass(frozen=True)
class Tally:
    overall: Figures
    routes: tuple[Route, ...]
    model: str
    current_models: tuple[str, ...]
    prices: Mapping[str, Price | None]
    refused: tuple[Refused, ...]
    caveats: Mapping[str, int]  # requests that are untimed, inexact, stored or left out
    requests: tuple[Request, ...]  # only if they were asked for


@dataclass(frozen=True)
class Check:
    flag: str
    passed: bool
    finding: str


@dataclass(frozen=True)
class Pending:
    """A prompt in the source that still misses the cache."""

    place: str
    needs: Literal["migrate", "reorder", "manual"]


@dataclass(frozen=True)
class Validation:
    basis: Basis
    tally: Tally
    assumptions: tuple[str, ...] = ()
    faults: Faults | None = None
    measured: Measured | None = None
    checks: tuple[Check, ...] = ()
    pending: tuple[Pending, ...] = ()

    @property
    def shortfall(self) -> str | None:
        """Why a live run does not stand for the traffic, if it does not."""
        if self.measured is None:
            return None
        counted, requests = self.tally.overall.requests, self.measured.requests
        if self.measured.stop is not Stop.DONE:
            return f"it stopped early, with {counted:,} of {len(requests):,} requests measured"
        sent = sum(bool(request.before or request.after) for request in requests)
        if counted < _ENOUGH * sent:
            return f"only {counted:,} of {sent:,} requests were answered, with usage, in both arms"
        return None

    @property
    def blocked(self) -> bool:
        if self.measured and any(found.arm == "after" for found in self.measured.rejections):
            return True
        return bool(self.blockers)

    @property
    def blockers(self) -> list[Refused]:
        """A live run has the provider's own word instead of our table."""
        refused = () if self.measured else self.tally.refused
        return [found for found in refused if found.rejection.certain]
