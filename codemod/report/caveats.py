"""What a reviewer must know beside the figures: blockers, warnings, and how they were made."""

from collections.abc import Iterator

from codemod.provider.parameters import Rejection
from codemod.provider.prices import Price
from codemod.report.document import Code, Text
from codemod.report.numbers import counted, percent
from codemod.report.verdict import is_half_fix
from codemod.traffic.faults import Faults
from codemod.validation.results import Refused, Validation

_NAMED = 5
_ARMS = {"before": "unmigrated", "after": "migrated", "baseline": "baseline"}
_SOURCES = {
    "observed": "observed in migrated code",
    "marker": "found by a marker",
    "template": "found from a template",
    "given": "given by --before and --after",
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
            "rest on a disputed rule: that the end of the system messages is written to the "
            "cache. Published usage shows that it is; OpenAI's guide says that it is not. ",
            Code("--breakpoints"),
            " does not depend on it.",
        )
    if not validation.measured:
        doubts = [found for found in tally.refused if not found.rejection.certain]
        yield from (("May be rejected: ", *_refusal(found)) for found in doubts)
    for model in [model for model, price in tally.prices.items() if price is None][:_NAMED]:
        yield ("No price is known for ", Code(model), ". Name one with ", Code("--price"), ".")
    if validation.faults:
        yield from left_out(validation.faults)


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
    yield from validation.assumptions
    if validation.basis != "estimated" and tally.overall.sources:
        cuts = [f"{count:,} {_SOURCES[source]}" for source, count in tally.overall.sources.items()]
        yield f"Cuts: {'; '.join(cuts)}."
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
        f", per million tokens: ${rates.input:g} plain, ${rates.read:g} cached, "
        f"${rates.write:g} written ({price.source})."
    )
