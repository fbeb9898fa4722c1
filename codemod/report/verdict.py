"""The first lines of a validation report: all that a reviewer in a hurry reads."""

from collections.abc import Iterator

from codemod.report.document import Code, Text, Tone, Verdict
from codemod.report.measured import measured_summary, quality_fell
from codemod.report.numbers import counted, percent
from codemod.report.routes import cost
from codemod.validation.results import Figures, Validation
from codemod.validation.totals import saving

_NOTICEABLE = 0.01
_WORTH_A_FLAG = 0.1  # of the migrated cost
_HALF_FIX_GAP = 0.3  # in cached share, between first turns and later ones


def verdict_of(validation: Validation) -> Verdict:
    tone, title = _outcome(validation)
    answered = validation.tally.overall.requests
    if tone == "good" and any(is_half_fix(route.figures) for route in validation.tally.routes):
        tone, title = "warning", f"{title}, but later turns still miss the cache"
    if validation.measured and quality_fell(validation.measured):
        tone, title = "bad", f"{title}; the answers got worse"
    if answered:
        title += f" ({validation.basis})"
    if validation.blocked:
        aside = "" if validation.measured else "Once that is fixed, "
        rest = aside + title[0].lower() + title[1:] if aside else title
        tone, title = "bad", f"Blocked: the new model rejects these requests. {rest}"
    elif validation.shortfall:
        tone, title = "bad", f"The live run is incomplete. {title}"
    elif not all(check.passed for check in validation.checks):
        tone, title = "bad", f"A threshold is missed. {title}"
    return Verdict(tone, title, [*(_figures(validation) if answered else ()), _basis(validation)])


def is_half_fix(figures: Figures) -> bool:
    first, later = (
        turns["after"].cached_share for turns in (figures.first_turns, figures.later_turns)
    )
    return first is not None and later is not None and first - later > _HALF_FIX_GAP


def _outcome(validation: Validation) -> tuple[Tone, str]:
    overall = validation.tally.overall
    before, after = overall.arms["before"], overall.arms["after"]
    saved, bounded = saving(before, after), before.is_bound or after.is_bound
    if not overall.requests and validation.measured:
        return "bad", "No request was answered in both arms"
    if not overall.requests:
        return "neutral", "No long prompt with a per-request part was found"
    if not overall.changed:
        if gain := _gain_of_breakpoints(validation):
            return "warning", f"No prompt changes, but breakpoints would save {gain:.0%}"
        return "neutral", "No prompt changes"
    if saved is None or (bounded and saved < _NOTICEABLE):
        if before.cached_share is None or after.cached_share is None:
            return "warning", "The provider did not report cached tokens"
        better = after.cached_share - before.cached_share > _NOTICEABLE
        shares = f"{before.cached_share:.0%} to {after.cached_share:.0%}"
        return "good" if better else "warning", f"Cached input goes from {shares}"
    if abs(saved) < _NOTICEABLE:
        return "warning", "The migration does not change the input cost"
    if saved < 0:
        return "bad", f"The migration raises the input cost by {-saved:.0%}"
    return "good", f"The migration cuts the input cost by {'at least ' * bounded}{saved:.0%}"


def _gain_of_breakpoints(validation: Validation) -> float:
    """0 unless it is worth a line. A simulated cost is never set against a measured one."""
    arms = validation.tally.overall.arms
    if validation.measured or "breakpoints" not in arms:
        return 0
    gain = saving(arms["after"], arms["breakpoints"]) or 0
    return gain if gain >= _WORTH_A_FLAG else 0


def _figures(validation: Validation) -> Iterator[Text]:
    tally, arms = validation.tally, validation.tally.overall.arms
    today, before, after = arms["today"], arms["before"], arms["after"]
    if before.cost_per_1000 is None or after.cost_per_1000 is None:
        return
    costs = f"{cost(before)} unmigrated and {cost(after)} migrated"
    line: list[str | Code] = [
        "On ",
        Code(tally.model),
        f", the input of 1,000 requests costs {costs if tally.overall.changed else cost(after)}, "
        f"with {percent(after.cached_share)} of it cached.",
    ]
    if _gain_of_breakpoints(validation):
        line += [" ", Code("--breakpoints"), f" would bring that to {cost(arms['breakpoints'])}."]
    if today.cost_per_1000 is not None:
        mark = " (simulated)" if validation.measured else ""
        name = Code(tally.current_models[0]) if len(tally.current_models) == 1 else "models"
        line += [" On today's ", name, f" it costs {cost(today)}{mark}."]
    yield tuple(line)


def _basis(validation: Validation) -> Text:
    requests = validation.tally.overall.requests
    if measured := validation.measured:
        answered = f" answered {counted(requests, 'request')} in both arms. "
        return ("Measured: ", Code(measured.host), answered + measured_summary(measured))
    if not requests:
        return (Code("codemod check"), " lists every prompt that was found, and its status.")
    basis = f"Simulated: {counted(requests, 'real request')} through a model of the cache."
    if validation.basis == "estimated":
        basis = f"Estimated from source alone, with {requests:,} made-up requests."
    return f"{basis} Latency and quality were not measured."
