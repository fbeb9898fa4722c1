"""Finds the markers that would let the most text of some messages be read from a cache."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix

from codemod.runtime.prompt_layout import Layout, find_cut

_AFTER = "{...}"  # ends a marker whose text comes before the cut
_MOST, _LONGEST, _SHORTEST = 3, 60, 4
_WORTH = 1.02  # what one more marker must gain
_LABEL = re.compile(r"\n?[^:\n]{1,40}: ?")
_HEADING = re.compile(r"\s*(#.*|<[^<>]*>|\[[^\[\]]*\]|.*:)\s*")


def best_markers(texts: Sequence[str]) -> tuple[str, ...]:
    """Early holes with few values are passed over, as the text behind them is shared too."""
    cuts = {marker: [cut_at(text, marker) for text in texts] for marker in _candidates(texts)}
    # A marker must be static itself, so one that few texts hold is probably someone's words.
    needed = max(2, len(texts) / 4)
    cuts = {
        marker: places
        for marker, places in cuts.items()
        if len({t for t, at in zip(texts, places, strict=True) if at < len(t)}) > 1
        and sum(at < len(t) for t, at in zip(texts, places, strict=True)) >= needed
    }
    chosen: list[str] = []
    current = [len(text) for text in texts]
    while cuts and len(chosen) < _MOST:
        tried = {marker: list(map(min, current, places)) for marker, places in cuts.items()}
        best = max(tried, key=lambda marker: _reused(texts, tried[marker]) * _merit(marker))
        if _reused(texts, tried[best]) <= _reused(texts, current) * _WORTH:
            break
        chosen.append(best)
        current = tried[best]
    return tuple(chosen)


def _merit(marker: str) -> float:
    """A heading should go with its section, and outlives edits to the text before it."""
    if marker.endswith(_AFTER):
        return 1 / _WORTH
    return _WORTH if marker.lstrip().startswith(("#", "<")) else 1


def cut_at(text: str, *markers: str) -> int:
    """Where the generated module would cut; the end of `text` if nowhere."""
    request = {"messages": [{"role": "system", "content": text}]}
    cut = find_cut(request, Layout(min_tokens=0, markers=markers))
    return len(cut.static) if cut else len(text)


def _reused(texts: Sequence[str], places: Sequence[int]) -> int:
    prefixes = {text[:at] for text, at in zip(texts, places, strict=True)}
    return sum(places) - sum(map(len, prefixes))


def _candidates(texts: Sequence[str]) -> list[str]:
    found: dict[str, None] = {}
    for one, other in pairwise(sorted(set(texts))):
        common = commonprefix([one, other])  # noqa: RUF071
        found |= dict.fromkeys(_markers_near(common, (one, other)))
    # `--marker` reads a backslash as the start of an escape.
    return [m for m in found if len(m.strip()) >= _SHORTEST and "\\" not in m and _is_typable(m)]


def _is_typable(marker: str) -> bool:
    return marker.replace("\n", "").replace("\t", "").isprintable()


def _markers_near(common: str, texts: Sequence[str]) -> Iterator[str]:
    """What introduces the place where `texts` stop having `common`."""
    start = max(common.rfind("\n"), 0)
    if len(common) - start > 2 * _LONGEST:  # one long line: take its last sentence
        start = max(start, *(common.rfind(end) + 1 for end in (". ", "! ", "? ", "。")))
    line = common[start:]
    if label := _LABEL.match(line):
        yield label[0]
    elif len(line) <= 2 * _LONGEST:
        yield line[: line.rfind(" ", 0, _LONGEST) + 1]
    else:
        yield line[: line.rfind(" ") + 1][-_LONGEST:] + _AFTER
    for text in texts:  # a section that only one of them has
        own = text[start : start + _LONGEST]
        own = own[:1] + own[1:].partition("\n")[0]
        if label := _LABEL.match(own):
            yield label[0]
        elif _HEADING.fullmatch(own):
            yield own
    before = common[:start].rstrip()
    previous = before[max(before.rfind("\n"), 0) :]
    if len(previous) <= _LONGEST and _HEADING.fullmatch(previous):
        yield previous
    yield previous[-_LONGEST:].lstrip() + _AFTER
