"""Sends every arm of every request through its own model of the cache, and adds them up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from codemod.provider.cache import BoundaryCache, PrefixCache, cache_for
from codemod.provider.models import DEFAULT_MODEL, family, stops_at_boundaries
from codemod.provider.parameters import Rejection, rejected
from codemod.provider.prices import price_of
from codemod.provider.prompt import api_of
from codemod.runtime.prompt_layout import Layout
from codemod.traffic.order import in_time_order
from codemod.traffic.routes import Router
from codemod.traffic.row import Usage
from codemod.validation.diff import Known, View, view_of
from codemod.validation.ledger import Ledger, figures_of
from codemod.validation.pairing import Case, Migrated
from codemod.validation.results import Refused, Request, Route, Tally
from codemod.validation.totals import Arm, Totals, totals_of


@dataclass(frozen=True)
class Options:
    model: str = DEFAULT_MODEL
    current_model: str | None = None  # by default, the one that each request names
    prices: tuple[str, ...] = ()  # overrides
    try_breakpoints: bool = True
    per_request: bool = False
    show_text: bool = False
    known: Callable[[dict[str, Any]], Known] = lambda _: Known()  # of a request's body

    @property
    def is_earlier_model(self) -> bool:
        return not stops_at_boundaries(self.rules_of(self.model))

    def migrated(self, layout: Layout) -> Migrated:
        return Migrated(layout, self.model, gated=not self.is_earlier_model)

    def rules_of(self, model: str) -> str:
        """The model whose cache this one has. A deployment's price may say which it is."""
        price = price_of(model, self.prices)
        rules = (price and price.model) or model
        return DEFAULT_MODEL if model == self.model and family(rules) is None else rules


def simulate(cases: Iterable[Case], options: Options) -> Tally:
    return in_time_order(
        cases, lambda case: case.pair.row.time, lambda timed: _Run(options).tally(timed)
    )


class _Run:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.arms: list[Arm] = ["today", "before", "after"]
        if options.try_breakpoints:
            self.arms.append("breakpoints")
        self.price_of = cache(partial(price_of, overrides=options.prices))
        self.rules_of = cache(options.rules_of)
        self.caches: dict[tuple[Arm, str], BoundaryCache | PrefixCache] = {}
        self.router = Router()
        self.ledgers: defaultdict[str, Ledger] = defaultdict(Ledger)
        self.current: Counter[str] = Counter()
        self.refused: Counter[Rejection] = Counter()
        self.caveats: Counter[str] = Counter()
        self.requests: list[Request] = []

    def tally(self, timed: Iterator[tuple[float, Case]]) -> Tally:
        for now, case in timed:
            self._add(case, now)
        options = self.options
        known = {name: options.known(each.examples.body) for name, each in self.ledgers.items()}
        names = self._names(known)
        routes = [
            Route(
                names[name],
                figures_of([ledger], self.arms),
                ledger.examples.diff(known[name], show_text=options.show_text),
            )
            for name, ledger in self.ledgers.items()
        ]
        routes.sort(key=lambda route: -(route.figures.arms["before"].input_tokens or 0))
        current = tuple(model for model, _ in self.current.most_common())
        return Tally(
            overall=figures_of(list(self.ledgers.values()), self.arms),
            routes=tuple(routes),
            model=options.model,
            current_models=current,
            prices={model: self.price_of(model) for model in (options.model, *current)},
            refused=tuple(Refused(*found) for found in self.refused.most_common()),
            caveats=+self.caveats,
            requests=tuple(replace(each, route=names[each.route]) for each in self.requests),
        )

    def _names(self, known: dict[str, Known]) -> dict[str, str]:
        """A route that the log did not name is called after its template, if it has its own."""
        taken = Counter([*known, *(found.place for found in known.values())])
        return {
            name: found.place
            if found.place and taken[found.place] == 1 and self.router.made_up(name)
            else name
            for name, found in known.items()
        }

    def _add(self, case: Case, now: float) -> None:
        pair, model = case.pair, self.options.model
        current = self.options.current_model or pair.before.get("model") or "unknown"
        views = self._views(case)
        totals = {
            arm: self._send(arm, current if arm == "today" else model, view, now)
            for arm, view in views.items()
        }
        self.current[current] += 1
        if isinstance(self.caches["after", model], BoundaryCache):
            self.refused.update(rejected(pair.after, api_of(pair.after), self.rules_of(model)))
        if case.reported == {}:
            self.caveats["left out"] += 1
            return
        for arm, usage in (case.reported or {}).items():
            totals[arm] = self._priced(usage, model, views[arm])
        self.caveats["untimed"] += pair.row.time is None
        self.caveats["inexact"] += not views["before"].shape.exact
        self.caveats["stored"] += any(
            map(pair.before.get, ("previous_response_id", "conversation"))
        )
        route = self.router.route(pair.row, views["before"].prompt)
        self.ledgers[route].add(pair.source, views, totals)
        if self.options.per_request:
            self.requests.append(Request(pair.row.source, route, pair.source, totals))

    def _views(self, case: Case) -> dict[Arm, View]:
        before = view_of(case.pair.before)
        after = before if case.pair.after is before.body else view_of(case.pair.after)
        views: dict[Arm, View] = {"today": before, "before": before, "after": after}
        if self.options.try_breakpoints:
            marked = case.with_breakpoints
            views["breakpoints"] = after if marked is after.body else view_of(marked)
        return views

    def _send(self, arm: Arm, model: str, view: View, now: float) -> Totals:
        if (arm, model) not in self.caches:
            self.caches[arm, model] = cache_for(self.rules_of(model))
        outcome = self.caches[arm, model].send(view.shape, now)
        usage = Usage(view.shape.tokens, outcome.cached, outcome.written)
        return self._priced(usage, model, view, outcome.disputed)

    def _priced(self, usage: Usage, model: str, view: View, disputed: int = 0) -> Totals:
        price = self.price_of(model)
        long_lived = view.shape.long_lived
        rules = self.rules_of(model)
        return totals_of(usage, rules, price, long_lived=long_lived, disputed=disputed)
