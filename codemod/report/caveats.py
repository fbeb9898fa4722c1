"""What a reviewer must know beside the figures: blockers, warnings, and how they were made."""

from collections.abc import Iterator

from codemod.provider.parameters import Rejection
from codemod.provider.prices import Price
from codemod.report.document import Code, Text
from codemod.report.numbers import counted, percent, whole
from codemod.report.verdict import is_half_fix
from codemod.traffic.faults import Faults
from codemod.validation.results import Refused, Validation

_NAMED, _PLACES = 5, 3
_MORE_THAN_LABELS = 200  # characters
_PENDING = {
    "migrate": "Not migrated yet",
    "reorder": "A changing value stands before static text",
    "manual": "Not fixed automatically",
}
_ARMS = {"before": "unmigrated", "after": "migrated", "baseline": "baseline"}
_SOURCES = {
    "observed": "as migrated code was seen to send them",
    "marker": "by a marker",
    "template": "by a template in the source",
    "given": "by --before and --after",
    "unmatched": "unmatched, and so unchanged",
}
_CAVEATS = {
    "untimed": "Rows with no time ({}) are taken to come one second apart.",
    "inexact": "Tools, schemas, tool calls and media ({}) have estimated token counts.",
    "stored": "Where the provider holds the earlier turns ({}), only what was sent is counted.",
    "left out": "The figures leave out what was not answered, with usage, in both arms ({}).",
}


def blockers(validation: Validation) -> Iterator[Text]:
    for found in validation.blockers:
        yield _refusal(found)
    for rejected in validation.measured.rejections[: 2 * _NAMED] if validation.measured else ():
        subject = (
            f"The provider rejected {counted(rejected.requests, f'{_ARMS[rejected.arm]} request')}"
        )
        named = (" for ", Code(rejected.parameter)) if rejected.parameter else ()
        yield (subject, *named, ": ", Code(rejected.message))


def _refusal(found: Refused) -> tuple[str | Code, ...]:
    rejection: Rejection = found.rejection
    words = f", in {counted(found.requests, 'request')}: {rejection.why}. To fix: {rejection.cure}."
    flag = (" Or migrate with ", Code("--adapt-params"), ".") if rejection.repaired else ()
    return (Code(rejection.name), words, *flag)


def warnings(validation: Validation) -> Iterator[Text]:
    tally = validation.tally
    overall, after = tally.overall, tally.overall.arms["after"]
    for route in [route for route in tally.routes if is_half_fix(route.figures)][:_NAMED]:
        first, later = route.figures.first_turns["after"], route.figures.later_turns["after"]
        yield (
            "Half a fix in ",
            Code(route.name),
            f": first turns are {percent(first.cached_share)} cached, later turns "
            f"{percent(later.cached_share)}. The history is probably still before the cut.",
        )
    demoted = [r for r in tally.routes if sum(map(len, r.diff.moved_static)) > _MORE_THAN_LABELS]
    for route in demoted[:_NAMED]:
        yield (
            "In ",
            Code(route.name),
            ", static text moves to the user role, where it has less authority. ",
            Code("--keep-roles"),
            " avoids that.",
        )
    yield from _pending(validation)
    if different := overall.texts.get("different"):
        yield f"The two arms do not hold the same text in {counted(different, 'request')}."
    if overall.texts.get("reordered") and not validation.measured:
        yield (
            "Text was reordered, which can change answers. Check them with ",
            Code("--live"),
            ".",
        )
    if overall.sources.get("unmatched", 0) == overall.requests > 0:
        yield (
            "No cut was found. Name the source folder, record the migrated code, or pass a ",
            Code("--marker"),
            ": ",
            Code("codemod audit"),
            " suggests some.",
        )
    if after.disputed_tokens and after.cached_tokens:
        yield (
            f"{after.disputed_tokens / after.cached_tokens:.0%} of the migrated cached tokens "
            "rest on a disputed rule: that the cache is written where the system messages end. "
            "Published usage shows that it is; OpenAI's guide says not. ",
            Code("--breakpoints"),
            " does not depend on it.",
        )
    yield from _measured(validation)
    if not validation.measured:
        doubts = [found for found in tally.refused if not found.rejection.certain]
        yield from (("May be rejected: ", *_refusal(found)) for found in doubts)
    for model in [model for model, price in tally.prices.items() if price is None][:_NAMED]:
        yield ("No price is known for ", Code(model), ". Name one with ", Code("--price"), ".")
    if validation.faults:
        yield from left_out(validation.faults)


def _pending(validation: Validation) -> Iterator[Text]:
    assumed = "template" in validation.tally.overall.sources
    endings: dict[str, tuple[str | Code, ...]] = {
        "migrate": (". The figures take ", Code("codemod migrate"), " as done.")
        if assumed
        else (". Run ", Code("codemod migrate"), "."),
        "reorder": (". Add ", Code("--reorder"), " to see what that would save."),
        "manual": (". ", Code("codemod check"), " says what to do."),
    }
    for needs, subject in _PENDING.items():
        places = [site.place for site in validation.pending if site.needs == needs]
        if places:
            named = [part for place in places[:_PLACES] for part in (", ", Code(place))]
            more = f" and {len(places) - _PLACES:,} more" * (len(places) > _PLACES)
            yield (f"{subject}: ", *named[1:], more, *endings[needs])


def _measured(validation: Validation) -> Iterator[Text]:
    arms = validation.tally.overall.arms
    ours, theirs = arms["today"].input_tokens, arms["before"].input_tokens
    if theirs is not None and ours != theirs:
        yield (
            f"The provider counted {whole(theirs)} unmigrated input tokens, and the simulated "
            f"columns count {whole(ours)}. Compare measured with measured."
        )
    if arms["before"].is_bound or arms["after"].is_bound:
        yield (
            "The provider did not report cache writes. A cost is therefore given at most, as if "
            "all that was not read was written, and a saving at least."
        )


def left_out(faults: Faults) -> Iterator[Text]:
    if faults.bad_rows:
        first = faults.named[0]
        count = counted(faults.bad_rows, "bad row")
        yield (f"Left out: {count}. The first is ", Code(first.path), ".")
    for error in faults.files[:_NAMED]:
        yield ("Not read in full: ", Code(error.path), ".")
    for what, count_of in faults.other_rows.items():
        yield f"Left out: {what} ({counted(count_of, 'row')})."


def method(validation: Validation) -> Iterator[Text]:
    tally = validation.tally
    if validation.basis != "estimated" and tally.overall.sources:
        cuts = [f"{count:,} {_SOURCES[source]}" for source, count in tally.overall.sources.items()]
        yield f"Requests were paired: {'; '.join(cuts)}."
    for name, count in tally.caveats.items():
        yield _CAVEATS[name].format(counted(count, "request"))
    yield "Every arm starts with an empty cache, so a short sample understates the cached share."
    for model, price in list(tally.prices.items())[:_NAMED]:
        if price:
            role = "The new model, " if model == tally.model else "Today's model, "
            yield (role, Code(model), _rates(price))
    yield "Costs are for input alone, at standard rates, with the premium on cache writes."
    yield "On provisioned throughput, cached tokens use no capacity before GPT-6."


def _rates(price: Price) -> str:
    rates = price.rates
    return (
        f", in USD per million tokens: {rates.input:g} plain, {rates.read:g} cached, "
        f"{rates.write:g} written ({price.source})."
    )
