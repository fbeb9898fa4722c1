"""Prompts whose own text is not in the source."""

from codemod.analysis.plan.decision import Decision
from codemod.analysis.sites import Cause, Status, Verdict
from codemod.analysis.template import Hole, Text, Weight, holes, sample
from codemod.analysis.trace.names import sounds_long

_FEW_WORDS = 40  # characters
ADVICE = "if it varies, pass --traffic, or --marker with the heading of the part that does"


def template_in(text: Text) -> Hole | None:
    """A hole that is known to be a prompt, such as one that a service holds."""
    for hole in holes(text):
        if hole.unseen_template or hole.cause is Cause.HOSTED:
            return hole
    return None


def prompt_in(text: Text) -> Hole | None:
    """A hole that may be the prompt itself."""
    template = template_in(text)
    if template:
        return template
    alone = len(text.parts) <= 3 and len(sample(text).strip()) < _FEW_WORDS
    for hole in holes(text):
        unknown = hole.verdict is Verdict.UNKNOWN
        if unknown and (alone or hole.untraced or sounds_long((hole.name,))):
            return hole
        if alone and len(text.parts) == 1 and hole.weight <= Weight.NAMED and not hole.sample:
            return hole
    return None


def needs_marker(hole: Hole) -> Decision:
    evidence = "has no source in sight" if hole.assumed else hole.evidence
    reason = f"`{hole.name}` {evidence}, so source does not show where static text ends"
    return Decision(Status.NEEDS_MARKER, reason, ADVICE, unseen=hole)
