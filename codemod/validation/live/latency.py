"""Medians, tails and the paired difference."""

import statistics
from collections.abc import Callable, Iterable, Sequence

from codemod.validation.live.results import Call, Difference, Latency, Replayed, Spread, Timings

_CALLS_FOR_P95 = 20
_PAIRS_FOR_INTERVAL = 6  # with fewer, not even the extremes hold the median 95% of the time


def latency_of(requests: Iterable[Replayed], time: Callable[[Call], float | None]) -> Latency:
    """Over the pairs that have `time` in both arms, so that the arms are timed on the same work."""
    before, after = [], []
    for request in requests:
        if request.before and request.after:
            first, second = time(request.before), time(request.after)
            if first is not None and second is not None:
                before.append((first, request.before.usage.cached_tokens))
                after.append((second, request.after.usage.cached_tokens))
    changes = [second - first for (first, _), (second, _) in zip(before, after, strict=True)]
    return Latency(_timings(before), _timings(after), _difference(changes))


def _timings(calls: Sequence[tuple[float, int | None]]) -> Timings:
    return Timings(
        overall=_spread([time for time, _ in calls]),
        cold=_spread([time for time, cached in calls if cached == 0]),
        warm=_spread([time for time, cached in calls if cached]),
    )


def _spread(times: Sequence[float]) -> Spread | None:
    if not times:
        return None
    enough = len(times) >= _CALLS_FOR_P95
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1] if enough else None
    return Spread(len(times), statistics.median(times), p95)


def _difference(changes: Sequence[float]) -> Difference | None:
    if not changes:
        return None
    interval = _interval(changes) if len(changes) >= _PAIRS_FOR_INTERVAL else None
    return Difference(len(changes), statistics.median(changes), interval)


def _interval(changes: Sequence[float]) -> tuple[float, float]:
    from scipy import stats

    # From order statistics: latency has a long tail, and this assumes no distribution.
    low, high = stats.quantile_test(changes).confidence_interval(0.95)
    return float(low), float(high)
