"""Settles unknown holes by what real requests had in their place."""

from collections.abc import Sequence
from dataclasses import replace

from codemod.analysis.plan.variants import Variant
from codemod.analysis.sites import Opening, Verdict
from codemod.analysis.template import Either, Hole, Literal, Part, Text, Weight, with_holes

_SURE = 200  # characters of a template's own text by which its traffic is known


def settled(variant: Variant, openings: Sequence[Opening]) -> Variant:
    matches = [match for opening in openings if (match := _settle(variant.parts, opening))]
    # With several routes on one template, what varies in any of them varies.
    return replace(variant, parts=min(matches, key=lambda m: m[0])[1]) if matches else variant


def _settle(parts: Sequence[Part], opening: Opening) -> tuple[int, tuple[Part, ...]] | None:
    """How many parts the opening covers, and the parts with their new verdicts."""
    text, result = opening.text, list(parts)
    at = matched = 0
    pending: list[int] = []
    for index, part in enumerate(parts):
        if isinstance(part, Hole | Either):
            pending.append(index)
        elif isinstance(part, Literal) and (words := part.text.strip()):
            found = text.find(words, at)
            if found < 0 and (rest := text[at:].strip()) and not pending:
                matched += len(rest) * words.startswith(rest)
            if found < 0:
                break
            for inside in pending:
                result[inside] = _told(parts[inside], Verdict.VARIANT, text[at:found])
            at, matched, pending = found + len(words), matched + len(words), []
    for inside in pending[:1] if opening.varies else pending:
        verdict = Verdict.PER_REQUEST if opening.varies else Verdict.VARIANT
        if len(text) - at < _SURE or not opening.varies:
            result[inside] = _told(parts[inside], verdict, "")
    return (at, tuple(result)) if matched >= _SURE else None


def _told(part: Part, verdict: Verdict, seen: str) -> Part:
    evidence = "is the same in all the traffic" if verdict.static else "differs in the traffic"

    def settle(hole: Hole) -> Hole:
        if hole.weight >= Weight.TRACED or (
            hole.verdict.static and not verdict.static and hole.sample
        ):
            return hole
        return replace(hole, verdict=verdict, evidence=evidence, weight=Weight.TOLD, sample=seen)

    return with_holes(Text([part]), settle).parts[0]
