"""Paired tests of the arms' scores."""

import statistics
from collections.abc import Iterable, Sequence

from codemod.validation.live.journal import Entry
from codemod.validation.live.results import Comparison, Finding, Quality

_LEVEL = 0.05
_PAIRS_TO_TEST = 6  # with fewer, no outcome is significant
_PAIRS_TO_REASSURE = 30
_BATCH = 200  # resamples held in memory at once


def quality_of(entries: Iterable[Entry], scorer: str | None) -> Quality:
    ordered = sorted(entries, key=lambda entry: entry.pair)
    before = {entry.pair: entry for entry in ordered if entry.arm == "before"}
    pairs = [(before[e.pair], e) for e in ordered if e.arm == "after" and e.pair in before]
    scored = [(one, other) for one, other in pairs if one.scorer == other.scorer == scorer]
    return Quality(
        agreement=compare([entry.likeness for entry in ordered if entry.likeness]),
        accuracy=compare([(one.correct, other.correct) for one, other in pairs]),
        scorer=compare([(one.score, other.score) for one, other in scored]),
    )


def compare(scores: Sequence[tuple[float | None, float | None]]) -> Comparison | None:
    """`scores` are (before, after). A pair that lacks either is left out."""
    known = [(one, other) for one, other in scores if one is not None and other is not None]
    if not known:
        return None
    changes = [float(other - one) for one, other in known]
    binary = all(score in (0, 1) for pair in known for score in pair)
    p_value = interval = None
    if len(known) >= _PAIRS_TO_TEST:
        p_value = _mcnemar(changes) if binary else _permutation(changes)
    if len(known) >= _PAIRS_TO_REASSURE:
        interval = _interval(changes)
    if p_value is not None and p_value < _LEVEL:
        finding = Finding.WORSE if sum(changes) < 0 else Finding.BETTER
    else:
        finding = Finding.NO_DIFFERENCE if len(known) >= _PAIRS_TO_REASSURE else Finding.TOO_FEW
    before, after = (statistics.fmean(column) for column in zip(*known, strict=True))
    test = "McNemar's exact test" if binary else "paired permutation test"
    return Comparison(len(known), before, after, interval, p_value, test, finding)


def _mcnemar(changes: Sequence[float]) -> float:
    from scipy import stats

    gains, losses = changes.count(1), changes.count(-1)
    return float(stats.binomtest(gains, gains + losses).pvalue) if gains + losses else 1.0


def _permutation(changes: Sequence[float]) -> float:
    from scipy import stats

    result = stats.permutation_test(
        (changes,),
        lambda sample, axis: sample.mean(axis),
        permutation_type="samples",
        batch=_BATCH,
        rng=0,
    )
    return float(result.pvalue)


def _interval(changes: Sequence[float]) -> tuple[float, float] | None:
    from scipy import stats

    if len(set(changes)) == 1:  # resampling would claim to be certain
        return None
    low, high = stats.bootstrap(
        (changes,), lambda sample, axis: sample.mean(axis), method="percentile", batch=_BATCH, rng=0
    ).confidence_interval
    return float(low), float(high)
