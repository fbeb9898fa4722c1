"""What one prompt needs, judged from its text alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from codemod.analysis.edits import Edit
from codemod.analysis.find.contents import Earlier
from codemod.analysis.plan import existing, headings, markers, marks, reorder
from codemod.analysis.plan.variants import STATIC, VARYING, Variant, may_be_long, pieces
from codemod.analysis.sites import Piece, Status, Verdict
from codemod.analysis.template import (
    GAVE_UP,
    Hole,
    Text,
    Weight,
    concat,
    holes,
    sample,
    varies,
    worst,
)
from codemod.analysis.trace.names import sounds_long
from codemod.analysis.trace.strings import UNSEEN_TEMPLATE
from codemod.provider import tokens
from codemod.settings import Settings

_LABELS = 50  # tokens that may be no more than the words around the values
_HINTS = "add `# codemod: static` or `# codemod: variable` on its line, or pass --traffic"


@dataclass(frozen=True)
class Prompt:
    variant: Variant
    role: str
    earlier: Callable[[], Earlier]
    tool_tokens: Callable[[], int]


@dataclass(frozen=True)
class Shape:
    status: Status
    reason: str
    advice: str = ""
    cut: int | None = None
    static_tokens: int = 0
    moved_tokens: int = 0
    keep_role: bool = False
    edit: Edit | None = None
    spans: tuple[tuple[int, int], ...] = ()  # what --reorder moves
    warnings: tuple[str, ...] = ()
    lead: tuple[Text, ...] = ()
    on_trust: bool = False  # the prefix is long enough only if text of unknown size is long


def shape_of(
    prompt: Prompt, settings: Settings, editable: frozenset[str], keep_role: bool = False
) -> Shape:
    variant = prompt.variant
    whole, hole = variant.between(), variant.first_varying
    if prompt.role == "user" and not _worth_a_look(variant, settings):
        if unseen := _unseen(whole, only_templates=True):
            return _needs_marker(unseen)
        return Shape(Status.OK, "a user message with no long static start", cut=hole and 0)
    earlier = prompt.earlier()
    if earlier.turns or (earlier.history and prompt.role != "user"):
        return Shape(Status.OK, "follows the conversation, so no cut can make it cache")
    lead = concat(earlier.system)
    if varies(lead):
        return replace(_after_a_change(variant, lead, settings), lead=earlier.system)
    lead_tokens = tokens.count(sample(lead))
    if hole is None:
        shape = _all_static(variant, lead_tokens + variant.tokens())
    else:
        shape = _Cutter(prompt, settings, editable, keep_role, lead, lead_tokens, hole).shape()
    return replace(shape, lead=earlier.system)


def _worth_a_look(variant: Variant, settings: Settings) -> bool:
    """A token is at least a character, so most user messages need no counting."""
    whole = variant.between()
    return len(sample(whole)) >= settings.min_tokens or (may_be_long(whole) and varies(whole))


def _unseen(text: Text, only_templates: bool = False) -> Hole | None:
    """A hole that may be the prompt itself."""
    alone = len(sample(text).strip()) < 40 and len(text.parts) <= 3
    for hole in holes(text):
        unknown = hole.verdict is Verdict.UNKNOWN
        if hole.evidence == UNSEEN_TEMPLATE:
            return hole
        if only_templates:
            continue
        if unknown and (alone or sounds_long((hole.name,)) or hole.evidence.startswith(GAVE_UP)):
            return hole
        if alone and len(text.parts) == 1 and hole.weight <= Weight.NAMED and not hole.sample:
            return hole
    return None


def _needs_marker(hole: Hole) -> Shape:
    evidence = "has no source in sight" if hole.evidence.startswith("is named") else hole.evidence
    reason = f"`{hole.name}` {evidence}, so source does not show where static text ends"
    advice = "if it varies, pass --traffic, or --marker with the heading of the part that does"
    return Shape(Status.NEEDS_MARKER, reason, advice)


def _size(known: int, unsized: bool) -> str:
    if unsized and known < 20:
        return "static text of unknown size"
    return f"{'over ' * unsized}{known:,} static token{'s' * (known != 1)}"


def _all_static(variant: Variant, total: int) -> Shape:
    whole = variant.between()
    hole = _unseen(whole)
    if hole and hole.evidence.startswith("is named like") and hole.weight < Weight.NAMED:
        return _needs_marker(hole)
    size = _size(total, may_be_long(whole))
    return Shape(Status.OK, f"nothing in it changes per request ({size})", static_tokens=total)


def _after_a_change(variant: Variant, lead: Text, settings: Settings) -> Shape:
    before = Variant(lead.parts, {})
    head = before.tokens(0, before.first_varying)
    if head >= settings.min_tokens or variant.tokens() < settings.min_tokens:
        return Shape(Status.OK, "follows a system message that changes")
    changing = worst(holes(lead))
    name = changing.name if changing else "a value"
    reason = f"{variant.tokens():,} static tokens come after `{name}` in an earlier system message"
    advice = "put the static text first, and the message that changes after it"
    return Shape(Status.REORDER, reason, advice, static_tokens=head)


@dataclass(frozen=True)
class _Cutter:
    prompt: Prompt
    settings: Settings
    editable: frozenset[str]
    keep_role: bool
    lead: Text
    lead_tokens: int
    hole: int

    def shape(self) -> Shape:
        variant, least = self.prompt.variant, self.settings.min_tokens
        cut = headings.introduction(variant, self.hole)
        own, moved = variant.tokens(0, cut), variant.tokens(cut)
        total = self.lead_tokens + own
        head = variant.between(0, cut)
        if self.prompt.role == "user":
            fixed = (hole for hole in holes(head) if hole.verdict is Verdict.CONSTANT)
            unsized = any(hole.unsized for hole in fixed)
            enough = own >= least or (self.lead_tokens < least <= total and 2 * own >= least)
        else:
            unsized = may_be_long(head) or may_be_long(self.lead)
            total += self.prompt.tool_tokens() if self._tools_count(cut, own, moved) else 0
            enough = total >= least
        base = Shape(Status.TOO_SHORT, "", cut=cut, static_tokens=total, moved_tokens=moved)
        rest = variant.between(self.hole)
        changing = _first_change(variant, self.hole)
        then = f"{_size(total, unsized)}, then `{changing.name}`"
        certain = any(hole.verdict is Verdict.PER_REQUEST for hole in holes(rest))
        if not (enough or unsized):
            if certain and self._with_tools(own + moved) >= least:
                reordered = self._reordered(base, f"{then}, then {moved:,} more")
                in_vain = not reordered.edit and moved < _LABELS
                return self._short(base, then) if in_vain else reordered
            if own + moved < least:
                return self._short(base, then)
        if not certain:
            reason = f"{then}, which {changing.evidence} and may never change"
            return replace(base, status=Status.NEEDS_MARKER, reason=reason, advice=_HINTS)
        return self._cut(replace(base, on_trust=not enough), then, cut)

    def _tools_count(self, cut: int, own: int, moved: int) -> bool:
        """Towards a cut: not if it follows a bare label, or if a reordering gains far more."""
        total, least = self.lead_tokens + own, self.settings.min_tokens
        if total >= least or 2 * total < least <= own + moved:
            return False
        words = self.prompt.variant.flat[:cut].strip()
        line_of_values = not words or (STATIC in words and "\n" not in words)
        nothing_stays = line_of_values and not self.lead.parts
        return total >= _LABELS or not (moved >= _LABELS or nothing_stays)

    def _with_tools(self, static: int) -> int:
        """Tools are cached in front of the text, but a few labels are not worth a reordering."""
        counts = self.prompt.role != "user" and _LABELS <= static < self.settings.min_tokens
        return static + (self.prompt.tool_tokens() if counts else 0)

    def _short(self, base: Shape, then: str) -> Shape:
        variant = self.prompt.variant
        first_sure = next(
            (
                at
                for at, sign in enumerate(variant.flat)
                if sign == VARYING and _is_sure(variant, at)
            ),
            len(variant.flat),
        )
        unseen = _unseen(variant.between(0, max(first_sure, 1)), self.prompt.role == "user")
        if unseen and (first_sure or len(variant.flat.strip()) == 1):
            return _needs_marker(unseen)
        if self.prompt.role == "user":
            return replace(base, status=Status.OK, reason=f"a user message with {then}")
        return replace(base, reason=f"{then}; under {self.settings.min_tokens:,} nothing is cached")

    def _in_place(self, moved_tokens: int, moved: Text) -> bool:
        unknown_rules = may_be_long(moved) or any(
            hole.verdict is Verdict.UNKNOWN and sounds_long((hole.name,)) for hole in holes(moved)
        )
        too_much = moved_tokens > self.settings.max_moved_tokens or unknown_rules
        return self.prompt.role != "user" and (too_much or self.keep_role)

    def _cut(self, base: Shape, then: str, cut: int) -> Shape:
        variant, user = self.prompt.variant, self.prompt.role == "user"
        keep_role = self._in_place(base.moved_tokens, variant.between(cut))
        reorders = self.settings.reorder or existing.is_reordered(variant)
        if keep_role and reorders and base.moved_tokens > self.settings.max_moved_tokens:
            reordered = self._reordered(base, f"{then}, then {base.moved_tokens:,} more")
            if reordered.edit and reordered.static_tokens > base.static_tokens + 200:
                return reordered
        mark = self._mark(cut, keep_role)
        if mark is None:
            return replace(
                base,
                status=Status.MANUAL,
                reason=f"{then}, but no expression or heading marks the end of the static text",
                advice="put a heading in front of the first per-request value, and run again",
            )
        if mark.cut < cut and (lost := variant.tokens(mark.cut, cut)) > 1:
            static, after = base.static_tokens - lost, base.moved_tokens + lost
            then = then.replace(f"{base.static_tokens:,}", f"{static:,}", 1)
            base = replace(base, cut=mark.cut, static_tokens=static, moved_tokens=after)
        unseen = [hole for hole in holes(variant.between(0, mark.cut)) if hole.unsized]
        if unseen and mark.edit.helper.arguments and not (keep_role or user):
            words = str(mark.edit.helper.arguments[0]).removesuffix(markers.VALUE)
            note = f"if `{unseen[0].name}` holds {words!r} too, the cut comes there instead"
            base = replace(base, warnings=(note,))
        base = replace(base, edit=mark.edit, keep_role=keep_role or user, reason=then)
        if user:
            advice = "it is all one user message; --breakpoints fixes it in place"
        elif not keep_role:
            return replace(base, status=Status.FIXABLE, advice="run `codemod migrate`")
        elif base.moved_tokens > self.settings.max_moved_tokens:
            moved = f"{base.moved_tokens:,} tokens of rules"
            advice = f"a split would move {moved} to the user role; --breakpoints fixes it in place"
        else:
            advice = "a split could move rules to the user role; --breakpoints fixes it in place"
        return replace(base, status=Status.NEEDS_BREAKPOINT, advice=advice)

    def _mark(self, cut: int, keep_role: bool) -> marks.Mark | None:
        variant = self.prompt.variant
        head = variant.flat[:cut]
        if self.lead.parts and STATIC not in head and variant.tokens(0, cut) < 50:
            ends = [a for at, a in variant.anchors() if at == len(variant.flat) and a.wraps]
            ends = [a for a in ends if a.place.path in self.editable and not a.unfilled]
            if ends:
                return marks.Mark(ends[0].edit(marks.helper("per_request", keep_role)), cut)
        return marks.choose(variant, cut, self.hole, keep_role, self.editable)

    def _reordered(self, base: Shape, reason: str) -> Shape:
        variant, user = self.prompt.variant, self.prompt.role == "user"
        spans = reorder.plan(variant, False, self.editable).spans
        moved = sum(variant.tokens(start, end) for start, end in spans)
        keep_role = self._in_place(moved, concat(variant.between(*span) for span in spans))
        plan = reorder.plan(variant, keep_role, self.editable)
        total = self._with_tools(self.lead_tokens + variant.tokens() - moved)
        flags = "--reorder --breakpoints" if keep_role or user else "--reorder"
        advice = (
            f"{flags} moves {len(spans)} {'section' if len(spans) == 1 else 'sections'} to the end"
        )
        advice += f", and {total:,} tokens become cacheable"
        edit = plan.edit if total >= self.settings.min_tokens else None
        return replace(
            base,
            status=Status.REORDER,
            reason=reason,
            advice=advice if edit else "move the per-request values below the static text, by hand",
            static_tokens=total if edit else base.static_tokens,
            moved_tokens=moved,
            keep_role=keep_role or user,
            edit=edit,
            spans=spans,
            warnings=plan.warnings if edit else (),
        )


def _first_change(variant: Variant, position: int) -> Piece:
    """A loop's counter comes first, but the user knows the value beside it better."""
    found = [p for p in pieces(variant.between(position, position + 1)) if not p.verdict.static]
    telling = (piece for piece in found if len(piece.name) > 3 and " " not in piece.name)
    return next(telling, found[0])


def _is_sure(variant: Variant, position: int) -> bool:
    found = holes(variant.between(position, position + 1))
    return any(hole.verdict is Verdict.PER_REQUEST for hole in found)
