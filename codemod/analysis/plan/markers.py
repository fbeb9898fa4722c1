"""Words by which the generated module can find a cut in rendered text.

A marker stays within one line where it can, so that it survives `dedent` and re-wrapping.
"""

import re
from collections.abc import Iterator, Sequence

from codemod.analysis.plan.variants import STATIC, VARYING, Variant
from codemod.analysis.template import Either, Literal, Text, is_blank, sample, walk

VALUE = "{...}"  # after a marker: the cut follows its words
_SHORTEST, _USUAL, _LONGEST = 4, 40, 200
_MAX_SECTIONS = 5
_NEAR = 600  # characters
_RUN = re.compile(f"[^\n{STATIC}{VARYING}]+")


def _all_text(text: Text) -> str:
    """Every literal of every branch: a marker must occur in none of them by chance."""
    found = (p.text if isinstance(p, Literal) else sample(Text([p])) for p in text.parts)
    inner = (
        part.text
        for either in text.parts
        if isinstance(either, Either)
        for part in walk(Text([either]))
        if isinstance(part, Literal)
    )
    return "\0".join(["".join(found), *inner])


def _beginnings(line: str) -> Iterator[str]:
    if len(line) > _USUAL:
        yield line[:_USUAL].rpartition(" ")[0].rstrip() or line[:_USUAL]
    yield line[:_LONGEST]


def _endings(line: str) -> Iterator[str]:
    if len(line) > _USUAL:
        yield line[-_USUAL:].partition(" ")[2].lstrip() or line[-_USUAL:]
    yield line[-_LONGEST:]


def _telling(words: str) -> bool:
    if "\ufffd" in words:  # it stands for a character that we could not read
        return False
    return len(words) >= _SHORTEST and any(character.isalnum() for character in words)


def opening(variant: Variant, cut: int, hole: int, floor: int = 0) -> str | None:
    """Words that first occur, from `floor`, at the cut; or else words that first end there."""
    flat = variant.flat
    for run in _RUN.finditer(flat, cut, hole):
        earlier = _all_text(variant.between(floor, run.start()))
        for words in _beginnings(run[0].strip()):
            if _telling(words) and words not in earlier:
                return words
    if not flat[:hole].strip() or (cut == 0 and flat[:hole].strip()):
        return flat[:hole].strip() if STATIC not in flat[:hole] else None
    for end in (len(flat[:cut].rstrip()), len(flat[:hole].rstrip())):
        start = max(flat.rfind(sign, floor, end) for sign in ("\n", STATIC, VARYING)) + 1
        for words in _endings(flat[max(start, floor) : end].strip()):
            if _telling(words) and words not in _all_text(variant.between(floor, end - 1)):
                return words + VALUE
    return None


def of_sections(variant: Variant, hole: int) -> tuple[str, ...]:
    """The headings of optional sections, of which any can be the first text that changes."""
    found: list[str] = []
    before = _all_text(variant.between(0, hole))
    while hole >= 0 and isinstance(section := variant.part_at(hole)[0], Either):
        present = [option for option in _options(section) if not option.blank]
        headings = [_heading(option, before) for option in present]
        found += filter(None, headings)
        if None in headings or len(set(found)) > _MAX_SECTIONS:
            return ()
        if len(present) == len(list(_options(section))):
            return tuple(dict.fromkeys(found))
        start, hole = hole + 1, variant.flat.find(VARYING, hole + 1)
        for run in _RUN.finditer(variant.flat, start, max(hole, 0)):  # text that is always there
            if always := _unique(run[0], before):
                return tuple(dict.fromkeys([*found, always]))
    return tuple(dict.fromkeys(found)) if hole < 0 else ()


def _options(section: Either) -> Iterator[Text]:
    for option in section.options:
        match [part for part in option.parts if not is_blank(part)]:
            case [Either() as inner]:
                yield from _options(inner)
            case _:
                yield option


def _heading(section: Text, before: str) -> str | None:
    first = next(part for part in section.parts if not is_blank(part))
    line = first.text.strip().partition("\n")[0] if isinstance(first, Literal) else ""
    return _unique(line, before)


def _unique(line: str, others: str) -> str | None:
    return next((w for w in _beginnings(line.strip()) if _telling(w) and w not in others), None)


def earlier(variant: Variant, cut: int) -> Iterator[tuple[int, str]]:
    """Where examples repeat the words at the cut: the lines above it that occur only once."""
    for run in reversed(list(_RUN.finditer(variant.flat, max(cut - _NEAR, 0), cut))):
        words = _unique(run[0], _all_text(variant.between(0, run.start())))
        if words and variant.flat[run.start() - 1] == "\n":
            yield run.start(), words


def closing(variant: Variant, start: int) -> str | None:
    """Words that last occur at `start`."""
    run = _RUN.match(variant.flat, start)
    later = _all_text(variant.between(start + 1))
    found = _beginnings(run[0].rstrip()) if run else iter(())
    return next((words for words in found if _telling(words) and words not in later), None)


def position(flat: str, marker: str, start: int = 0) -> int:
    """Where `marker` cuts, or -1."""
    words = marker.removesuffix(VALUE)
    at = flat.find(words, start)
    return at + len(words) if at >= 0 and words != marker else at


def first_position(variant: Variant, wanted: Sequence[str]) -> int | None:
    """Where the earliest of these markers cuts. In a section, that is at the section."""
    found = [at for marker in wanted if (at := position(variant.flat, marker)) >= 0]
    for at, part in zip(variant.starts, variant.parts, strict=False):
        if isinstance(part, Either) and any(m in _all_text(Text([part])) for m in wanted):
            found.append(at)
    return min(found, default=None)
