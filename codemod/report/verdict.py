"""The first lines of a validation report: all that a reviewer in a hurry reads."""

from collections.abc import Iterator

from codemod.report.document import Code, Text, Tone, Verdict
from codemod.report.measured import measured_summary, quality_fell
from codemod.report.numbers import counted, dollars, percent
from codemod.validation.results import Figures, Validation
from codemod.validation.totals import saving

_NOTICEABLE = 0.01
_HALF_FIX_GAP = 0.3  # in cached share, between first turns and later ones
_BASES = {
    "estimated": "Estimated from source alone, with {} made up from the templates.",
    "simulated": "Simulated: {} through a model of the cache. No provider was called.",
    "measured": "Measured: {} answered by the provider in both arms.",
}


def verdict_of(validation: Validation) -> Verdict:
    tone, title = _outcome(validation)
    overall = validation.tally.overall
    if tone == "good" and any(is_half_fix(route.figures) for route in validation.tally.routes):
        tone, title = "warning", f"{title}, but later turns still miss the cache"
    if validation.measured and quality_fell(validation.measured):
        tone, title = "bad", f"{title}; the answers got worse"
    if validation.blocked:
        tone, title = "bad", f"Blocked by rejected parameters. {_once_fixed(validation, title)}"
    elif not all(check.passed for check in validation.checks):
        tone, title = "bad", f"A threshold is missed. {title}"
    lines = [*_figures(validation)] if overall.requests else []
    noun = "real request" if validation.basis == "simulated" else "request"
    basis = _BASES[validation.basis].format(counted(overall.requests, noun))
    if not (overall.requests or validation.measured):
        lines.append((Code("codemod check"), " lists every prompt that was found, and its status."))
    elif validation.measured:
        lines.append(f"{basis} {measured_summary(validation.measured)}")
    else:
        lines.append(f"{basis} Latency and quality were not measured.")
    return Verdict(tone, title, lines)


def is_half_fix(figures: Figures) -> bool:
    first, later = (
        turns["after"].cached_share for turns in (figures.first_turns, figures.later_turns)
    )
    return first is not None and later is not None and first - later > _HALF_FIX_GAP


def _once_fixed(validation: Validation, title: str) -> str:
    return title if validation.measured else f"Without them, {title[0].lower()}{title[1:]}"


def _outcome(validation: Validation) -> tuple[Tone, str]:
    overall, basis = validation.tally.overall, validation.basis
    before, after = overall.arms["before"], overall.arms["after"]
    saved = saving(before, after)
    if not overall.requests and basis == "estimated":
        return "neutral", "No long prompt with a per-request part was found"
    if not overall.requests:
        return "bad", "No request was answered in both arms"
    if not overall.changed and not saved:
        return "neutral", "No prompt changes"
    if saved is None:
        if before.cached_share is None or after.cached_share is None:
            return "warning", "The provider did not report cached tokens"
        gain = after.cached_share - before.cached_share
        shares = f"{before.cached_share:.0%} to {after.cached_share:.0%}"
        return (
            "good" if gain > _NOTICEABLE else "warning",
            f"Cached input goes from {shares} ({basis})",
        )
    if abs(saved) < _NOTICEABLE:
        return "warning", f"The migration does not change the input cost ({basis})"
    if saved < 0:
        return "bad", f"The migration raises the input cost by {-saved:.0%} ({basis})"
    return "good", f"The migration cuts the input cost by {saved:.0%} ({basis})"


def _figures(validation: Validation) -> Iterator[Text]:
    tally = validation.tally
    today, before, after = (tally.overall.arms[arm] for arm in ("today", "before", "after"))
    if before.cost_per_1000 is not None and after.cost_per_1000 is not None:
        against = ""
        if today.cost_per_1000 is not None:
            mark = " (simulated)" if validation.measured else ""
            against = f" On today's model they cost {dollars(today.cost_per_1000)}{mark}."
        yield (
            "On ",
            Code(tally.model),
            f", 1,000 requests cost {dollars(before.cost_per_1000)} unmigrated and "
            f"{dollars(after.cost_per_1000)} migrated, with {percent(after.cached_share)} of "
            f"the input cached.{against}",
        )
    marked = tally.overall.arms.get("breakpoints")
    if marked and not validation.measured and (saving(after, marked) or 0) > _NOTICEABLE:
        yield (Code("--breakpoints"), f" would bring that to {dollars(marked.cost_per_1000)}.")
