"""The report of `codemod validate`, for programs."""

from dataclasses import asdict
from typing import Any

from codemod.report import caveats
from codemod.report.document import Code, Text, parts_of
from codemod.report.verdict import is_half_fix, verdict_of
from codemod.traffic.faults import Faults
from codemod.validation.live.results import Measured
from codemod.validation.results import Arms, Figures, Validation
from codemod.validation.totals import Arm, Totals, saving

VERSION = 1
_COUNTS = ("input_tokens", "cached_tokens", "cache_write_tokens")
_MORE_COUNTS = ("plain_tokens", "capacity_tokens", "disputed_tokens")


def validation_json(validation: Validation) -> dict[str, Any]:
    tally, verdict, measured = validation.tally, verdict_of(validation), validation.measured
    report: dict[str, Any] = {
        "version": VERSION,
        "basis": validation.basis,
        "model": tally.model,
        "current_models": tally.current_models,
        "verdict": {"tone": verdict.tone, "title": verdict.title},
        **_figures(tally.overall),
        "blocked": validation.blocked,
        "rejected_parameters": [
            {**asdict(found.rejection), "requests": found.requests} for found in tally.refused
        ],
        "thresholds": [asdict(check) for check in validation.checks],
        "pending": [asdict(site) for site in validation.pending],
        "warnings": [_plain(text) for text in caveats.warnings(validation)],
        "assumptions": validation.assumptions,
        "method": [_plain(text) for text in caveats.method(validation)],
        "routes": [
            {
                "name": route.name,
                **_figures(route.figures),
                "half_fix": is_half_fix(route.figures),
                "diff": asdict(route.diff),
            }
            for route in tally.routes
        ],
        "quality": measured and asdict(measured.quality),
        "live": measured and _live(measured),
        **faults_json(validation.faults or Faults()),
    }
    for arm in tally.overall.arms:
        report[arm]["latency_ms"] = measured and _latency(measured, arm)
        simulated = measured and arm not in ("before", "after")
        report[arm]["basis"] = "simulated" if simulated else validation.basis
    if tally.requests:
        report["requests"] = [
            {"source": r.source, "route": r.route, "pairing": r.pairing, **_counts(r.arms)}
            for r in tally.requests
        ]
    return report


def faults_json(faults: Faults) -> dict[str, Any]:
    return {
        "bad_rows": faults.bad_rows,
        "other_rows": dict(faults.other_rows),
        "errors": [asdict(error) for error in faults.named + faults.files],
    }


def _figures(figures: Figures) -> dict[str, Any]:
    arms: dict[str, Any] = {
        arm: {
            **_totals(totals),
            "distinct_prefixes": figures.prefixes[arm],
            "first_turns": _totals(figures.first_turns[arm]),
            "later_turns": _totals(figures.later_turns[arm]),
        }
        for arm, totals in figures.arms.items()
    }
    before, after = figures.arms["before"], figures.arms["after"]
    saved = _rounded(saving(before, after))
    return {
        "saving": None if before.is_bound or after.is_bound else saved,
        "saving_at_least": saved,
        **arms,
        "pairing": figures.sources,
        "text": figures.texts,
    }


def _totals(totals: Totals) -> dict[str, Any]:
    return {
        **{name: getattr(totals, name) for name in ("requests", *_COUNTS, *_MORE_COUNTS)},
        "cached_share": _rounded(totals.cached_share),
        "input_cost_usd": None if totals.is_bound else _rounded(totals.most_cost),
        "input_cost_at_most_usd": _rounded(totals.most_cost),
        "cost_per_1000_usd": None if totals.is_bound else _rounded(totals.cost_per_1000),
    }


def _counts(arms: Arms) -> dict[str, Any]:
    return {arm: {name: getattr(totals, name) for name in _COUNTS} for arm, totals in arms.items()}


def _latency(measured: Measured, arm: Arm) -> dict[str, Any] | None:
    if arm not in ("before", "after"):
        return None
    named = {"first_token": measured.first_token, "total": measured.total}
    return {name: asdict(getattr(latency, arm)) for name, latency in named.items()}


def _live(measured: Measured) -> dict[str, Any]:
    named = {"first_token": measured.first_token.difference, "total": measured.total.difference}
    return {
        "host": measured.host,
        "stop": measured.stop,
        "spend_usd": asdict(measured.spend),
        "failures": measured.failures,
        "rejections": [asdict(rejection) for rejection in measured.rejections],
        "latency_difference_ms": {name: found and asdict(found) for name, found in named.items()},
        "notes": measured.notes,
    }


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 9)


def _plain(text: Text) -> str:
    return "".join(part.raw if isinstance(part, Code) else part for part in parts_of(text))
