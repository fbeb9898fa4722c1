"""Finds the cut in a real request from the template that analysis traced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from codemod.analysis.sites import Piece, Site, Status
from codemod.provider.prompt import Message, read_prompt
from codemod.runtime.prompt_layout import Cut, Layout, find_cut

_EVIDENCE = 40  # characters of a template's own text that a message must hold


@dataclass(frozen=True)
class Match:
    site: Site
    cut: Cut | None  # None where the site is not cut, or this prompt is too short


def is_cut(site: Site) -> bool:
    """Is it cut once migrated? Without --breakpoints, a cut that keeps the role does nothing."""
    planned = site.edits or site.status in (Status.MIGRATED, Status.NEEDS_BREAKPOINT)
    return site.cut is not None and bool(planned)


def match(body: dict[str, Any], sites: Sequence[Site], layout: Layout) -> Match | None:
    """By the site that has the most text in common with an opening message."""
    opening = read_prompt(body).opening
    best: tuple[tuple[int, int], Site, int, dict[int, int]] | None = None
    for index, message in enumerate(opening):
        text = _first_text(message)
        lead = "".join(earlier.text for earlier in opening[:index])
        for site in sites:
            if (site.role == "user") != (message.role == "user"):
                continue
            found, places = _locate(site.template, text)
            found += _locate(site.lead, lead)[0]
            # A cut in a later message goes before a static message ahead of it.
            rank = (index if is_cut(site) else 0, found)
            if found >= _EVIDENCE and (best is None or rank > best[0]):
                best = rank, site, index, places
    if best is None:
        return None
    _, site, index, places = best
    parts = _parts(site, _first_text(opening[index]), places) if is_cut(site) else None
    return Match(site, parts and confirmed_cut(body, index, parts, site, layout))


def _first_text(message: Message) -> str:
    """The block that the generated module would cut. Fields such as `name` stand before it."""
    block = next((block for block in message.blocks if block.kind != "data"), None)
    return block.text if block else ""


def confirmed_cut(
    body: dict[str, Any], index: int, parts: tuple[str, str], site: Site, layout: Layout
) -> Cut | None:
    """The cut, if the generated module would make it: it leaves short prompts whole."""
    static, variable = parts
    *lead, message = read_prompt(body).opening[: index + 1]
    messages = [{"role": earlier.role, "content": earlier.text} for earlier in lead]
    messages.append({"role": message.role, "content": static + variable})
    marker = static + "{...}" if static else variable
    cut = find_cut({**body, "messages": messages}, layout._replace(markers=(marker,)))
    if cut is None or cut.message != index:
        return None
    needs_breakpoint = site.keep_role or site.status is Status.NEEDS_BREAKPOINT
    return cut._replace(keep_role=cut.keep_role or needs_breakpoint)


def split(site: Site, texts: Sequence[str]) -> tuple[str, str]:
    """(static, variable), from the text of each piece of the template."""
    moved = set(site.moves or range(site.cut or 0, len(texts)))
    static = "".join(text for n, text in enumerate(texts) if n not in moved)
    return static, "".join(text for n, text in enumerate(texts) if n in moved)


def _parts(site: Site, text: str, places: dict[int, int]) -> tuple[str, str] | None:
    count = len(site.template)
    moved = set(site.moves or range(site.cut or 0, count))
    edges = [n for n in range(1, count) if (n in moved) != (n - 1 in moved)]
    if any(edge not in places for edge in edges):
        return None
    texts = [""] * count
    ends = [*(places[edge] for edge in edges), len(text)]
    for piece, start, end in zip([0, *edges], [0, *ends], ends, strict=False):
        texts[piece] = text[start:end]
    return split(site, texts)


def _locate(template: Sequence[Piece], text: str) -> tuple[int, dict[int, int]]:
    """How much literal text was found, and where pieces start, for those that it shows.

    A template is one of several branches, so text that is missing counts against it and no more.
    """
    places, at, score = {0: 0}, 0, 0
    for first, last in _runs(template):
        literal = "".join(piece.text for piece in template[first:last])
        words = literal.strip()
        for sample in range(first):  # a hole that holds its sample shows where it ends
            known = template[sample].text
            if sample in places and known and text.startswith(known, places[sample]):
                at = max(at, places.setdefault(sample + 1, places[sample] + len(known)))
        if words:
            found = text.find(words, at)
        else:  # white space alone shows nothing, unless the hole before it is known
            found = at + len(literal) if places.get(first) == at else -1
        if found < 0 or (first == 0 and text[:found].strip()):
            score -= len(words)
            continue
        score += len(words)
        start = found - (len(literal) - len(literal.lstrip()))
        for index in range(first, last + 1):
            places[index] = min(max(start, at), len(text)) if index else 0
            start += len(template[index].text) if index < last else 0
        at = found + len(words)
    return score, places


def _runs(template: Sequence[Piece]) -> Iterator[tuple[int, int]]:
    """The ranges of pieces that are literal text."""
    first = 0
    for index, piece in enumerate([*template, Piece("", name="end")]):
        if piece.name:
            if first < index:
                yield first, index
            first = index + 1
