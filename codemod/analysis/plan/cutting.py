"""Where to cut a prompt in which something changes, and in which layout."""

from dataclasses import dataclass, replace
from functools import cached_property

from codemod.analysis.plan import (
    authority,
    existing,
    headings,
    markers,
    marks,
    passages,
    reorder,
    unseen,
)
from codemod.analysis.plan.decision import RUN_MIGRATE, Decision, TracedPrompt, size
from codemod.analysis.plan.marks import MarkOptions, PlannedMark
from codemod.analysis.plan.variants import (
    STATIC,
    VARYING,
    Variant,
    has_long_loop,
    may_be_long,
    pieces,
    surely_changes,
)
from codemod.analysis.sites import Piece, Status, Verdict
from codemod.analysis.template import Text, concat, holes, sample
from codemod.analysis.trace.names import sounds_long
from codemod.provider import tokens
from codemod.settings import Settings

_LABELS = 50  # tokens that may be no more than the words around the values
_WORTH_REORDERING = 200  # tokens that moving blocks must gain over a plain cut
_HINTS = "add `# codemod: static` or `# codemod: variable` on its line, or pass --traffic"
_IN_PLACE = "--breakpoints fixes it in place"


@dataclass(frozen=True)
class Cutter:
    prompt: TracedPrompt
    settings: Settings
    editable: frozenset[str]
    keep_role: bool  # only a breakpoint may cut it
    lead: Text  # the static system messages in front of it
    hole: int  # its first value that changes

    @property
    def variant(self) -> Variant:
        return self.prompt.variant

    @property
    def is_user(self) -> bool:
        return self.prompt.role == "user"

    @cached_property
    def lead_tokens(self) -> int:
        return tokens.count(sample(self.lead))

    @cached_property
    def cut(self) -> int:
        return headings.introduction(self.variant, self.hole)

    @cached_property
    def changing(self) -> Piece:
        """A loop's counter comes first, but the user knows the value beside it better."""
        there = self.variant.between(self.hole, self.hole + 1)
        found = [piece for piece in pieces(there) if not piece.verdict.static]
        for piece in found:
            if len(piece.name) > 3 and " " not in piece.name:
                return piece
        return found[0]

    @cached_property
    def unsized(self) -> bool:
        """May text of unknown size make the prefix long?"""
        head = self.variant.between(0, self.cut)
        if self.is_user:
            fixed = [hole for hole in holes(head) if hole.verdict is Verdict.CONSTANT]
            return any(hole.unsized for hole in fixed) or has_long_loop(head)
        return may_be_long(head) or may_be_long(self.lead)

    def decide(self) -> Decision:
        least = self.settings.min_tokens
        own, behind = self.variant.tokens(0, self.cut), self.variant.tokens(self.cut)
        total = self.lead_tokens + own
        if self.is_user:
            enough = own >= least or (self.lead_tokens < least <= total and 2 * own >= least)
        else:
            if self._tools_count(own, behind):
                total += self.prompt.tool_tokens()
            enough = total >= least
        base = Decision(Status.TOO_SHORT, self._reason(total), "", self.cut, total, behind)
        certain = surely_changes(self.variant.between(self.hole))
        if not (enough or self.unsized):
            if certain and self._with_tools(own + behind) >= least:
                reordered = self._reordered(base)
                if reordered.edit or behind >= _LABELS:
                    return reordered
                return self._too_short(base)
            if own + behind < least:
                return self._too_short(base)
        if not certain and not (enough and self._is_the_question()):
            reason = f"{base.reason}, which {self.changing.evidence} and may never change"
            return replace(base, status=Status.NEEDS_MARKER, reason=reason, advice=_HINTS)
        return self._cut(replace(base, size_assumed=not enough))

    def _is_the_question(self) -> bool:
        """Something changes in the last user message, or each request would be the same."""
        return self.is_user and not self.prompt.later().turns

    def _reason(self, static_tokens: int) -> str:
        return f"{size(static_tokens, self.unsized)}, then `{self.changing.name}`"

    def _tools_count(self, own: int, behind: int) -> bool:
        """Towards a cut: not if it follows a bare label, or if a reordering gains far more."""
        total, least = self.lead_tokens + own, self.settings.min_tokens
        if total >= least or 2 * total < least <= own + behind:
            return False
        if total >= _LABELS:
            return True
        words = self.variant.flat[: self.cut].strip()
        line_of_values = not words or (STATIC in words and "\n" not in words)
        nothing_stays = line_of_values and not self.lead.parts
        return behind < _LABELS and not nothing_stays

    def _with_tools(self, static: int) -> int:
        """Tools are cached in front of the text, but a few labels are not worth a reordering."""
        if not self.is_user and _LABELS <= static < self.settings.min_tokens:
            return static + self.prompt.tool_tokens()
        return static

    def _too_short(self, base: Decision) -> Decision:
        sure = self._first_sure_change()
        start = self.variant.between(0, max(sure, 1))
        hole = unseen.template_in(start) if self.is_user else unseen.prompt_in(start)
        if hole and (sure or len(self.variant.flat.strip()) == 1):
            return unseen.needs_marker(hole)
        if self.is_user:
            return replace(base, status=Status.OK, reason=f"a user message with {base.reason}")
        least = self.settings.min_tokens
        return replace(base, reason=f"{base.reason}; under {least:,} nothing is cached")

    def _first_sure_change(self) -> int:
        flat, at = self.variant.flat, self.hole
        while at >= 0:
            if surely_changes(self.variant.between(at, at + 1)):
                return at
            at = flat.find(VARYING, at + 1)
        return len(flat)

    def _why_role_is_kept(self, moved: Text) -> str:
        """What a split would take from the system role, if that is more than labels and values."""
        count = tokens.count(sample(moved))
        if count > self.settings.max_moved_tokens:
            return f"a split would move {count:,} tokens of rules to the user role"
        if self.keep_role or _may_hold_rules(moved):
            return "a split could move rules to the user role"
        rule = authority.first_rule(moved)
        if rule and not self.settings.moves_rules:
            return f'a split would move the rule "{rule}" to the user role'
        return ""

    def _options(self, moved: Text, may_go_last: bool) -> MarkOptions:
        """Behind the latest turn, text keeps its role and the turns cache too."""
        embedded = self.prompt.embedded
        if self.is_user:
            return MarkOptions(keep_role=True, embedded=embedded)
        has_rules = bool(self._why_role_is_kept(moved))
        if may_go_last and not self.keep_role and not self.prompt.later().nothing:
            for_rules = has_rules and not self.settings.breakpoints
            if for_rules or self.prompt.later().history:
                return MarkOptions(last=True, embedded=embedded)
        return MarkOptions(keep_role=has_rules, embedded=embedded)

    def _cut(self, base: Decision) -> Decision:
        reorders = self.settings.reorder or existing.is_reordered(self.variant)
        if reorders and base.moved_tokens > self.settings.max_moved_tokens:
            reordered = self._reordered(base)
            if reordered.edit and reordered.static_tokens > base.static_tokens + _WORTH_REORDERING:
                return reordered
        mark, options = self._mark(base)
        if mark is None:
            mark, options = self._mark_further_up(base) or (None, options)
        elif options.keep_role:
            early = marks.at_heading_above(self.variant, mark, self.hole, options, self.editable)
            if early and self._long_enough(base, early.cut):
                mark = early
        base = replace(base, keep_role=options.keep_role, last=options.last)
        base = self._with_mark(base, mark) if mark else replace(base, unmarkable=True)
        if not options.keep_role:
            return replace(base, status=Status.FIXABLE, advice=RUN_MIGRATE)
        why = "it is all one user message"
        if not self.is_user:
            why = self._why_role_is_kept(self.variant.between(base.cut or 0))
        why = why or "the cut lies inside a block of text, which must stay together"
        return replace(base, status=Status.NEEDS_BREAKPOINT, advice=f"{why}; {_IN_PLACE}")

    def _with_mark(self, base: Decision, mark: PlannedMark) -> Decision:
        base = replace(base, edit=mark.edit)
        if mark.cut < self.cut:
            base = self._ending_at(base, mark.cut)
        if mark.imitable_by and not base.keep_role:
            words = str(mark.edit.helper.arguments[0]).removesuffix(markers.VALUE)
            note = f"if `{mark.imitable_by.name}` holds {words!r} too, the cut comes there instead"
            base = replace(base, warnings=(note,))
        return base

    def _ending_at(self, base: Decision, cut: int) -> Decision:
        lost = self.variant.tokens(cut, self.cut)
        if lost <= 1:
            return base
        static = base.static_tokens - lost
        return replace(
            base,
            cut=cut,
            static_tokens=static,
            moved_tokens=base.moved_tokens + lost,
            reason=self._reason(static),
        )

    def _mark(self, base: Decision) -> tuple[PlannedMark | None, MarkOptions]:
        if self.settings.reorder and not self.is_user:
            return self._mark_before_turns(base)
        mark, options = self._mark_at(self.cut, may_go_last=False)
        if mark and mark.imitable_by and self.settings.breakpoints:
            return self._mark_before_free_text(base, mark.cut) or (mark, options)
        return mark, options

    def _mark_before_turns(self, base: Decision) -> tuple[PlannedMark | None, MarkOptions]:
        """With --reorder, turns can come between the two parts, so no block may be cut in two."""
        start = passages.start_of(self.variant, self.hole)
        if start is not None and self._long_enough(base, start):
            mark, options = self._mark_at(start, may_go_last=True)
            if mark and marks.only_space(self.variant, mark.cut, start) and not options.keep_role:
                return mark, options
        options = MarkOptions(keep_role=True, embedded=self.prompt.embedded)
        return marks.choose(self.variant, self.cut, self.hole, options, self.editable), options

    def _mark_before_free_text(
        self, base: Decision, cut: int
    ) -> tuple[PlannedMark, MarkOptions] | None:
        """Nothing stands between a tenant's text and the marker, so the tenant could type it."""
        free = marks.last_free_text(self.variant, cut)
        if free is None or free[1].verdict is not Verdict.VARIANT or free[1].unsized:
            return None
        start = headings.introduction(self.variant, free[0])
        if base.size_assumed or not self._long_enough(base, start):
            return None
        options = MarkOptions(keep_role=True, embedded=self.prompt.embedded)
        mark = marks.choose(self.variant, start, free[0], options, self.editable)
        if mark is None or mark.imitable_by:
            return None
        return mark, options

    def _mark_further_up(self, base: Decision) -> tuple[PlannedMark, MarkOptions] | None:
        """A breakpoint moves nothing, so one that comes early only caches a little less."""
        options = MarkOptions(keep_role=True, embedded=self.prompt.embedded)
        mark = marks.further_up(self.variant, self.cut, self.hole, options, self.editable)
        if mark is None or base.size_assumed or not self._long_enough(base, mark.cut):
            return None
        return mark, options

    def _long_enough(self, base: Decision, cut: int) -> bool:
        static = base.static_tokens - self.variant.tokens(cut, self.cut)
        return base.size_assumed or static >= self.settings.min_tokens

    def _mark_at(self, cut: int, may_go_last: bool) -> tuple[PlannedMark | None, MarkOptions]:
        variant = self.variant
        anchor = marks.whole(variant, self.editable)
        if anchor and self._is_all_values(cut):
            options = replace(self._options(variant.between(), may_go_last), embedded=False)
            return PlannedMark(anchor.edit(options.helper("per_request")), cut), options
        options = self._options(variant.between(cut), may_go_last)
        mark = marks.choose(variant, cut, self.hole, options, self.editable)
        if mark and mark.cut < cut:  # more text moves than was judged
            options = self._options(variant.between(mark.cut), may_go_last)
            mark = marks.choose(variant, cut, self.hole, options, self.editable)
        elif mark and options.keep_role:  # perhaps for a rule in a branch that is not cut
            moved = markers.branches_caught(variant, mark.cut, mark.edit.helper)
            options = self._options(concat([variant.between(cut, mark.cut), moved]), may_go_last)
            mark = marks.choose(variant, cut, self.hole, options, self.editable)
        return mark, options

    def _is_all_values(self, cut: int) -> bool:
        """Does it follow static system messages, with no start of its own worth keeping?"""
        if not self.lead.parts or STATIC in self.variant.flat[:cut]:
            return False
        return self.variant.tokens(0, cut) < _LABELS

    def _reordered(self, base: Decision) -> Decision:
        variant = self.variant
        reason = f"{base.reason}, then {base.moved_tokens:,} more"
        base = replace(base, status=Status.REORDER, reason=reason)
        plan = reorder.plan(variant)
        if plan.by_hand:
            return replace(base, advice=plan.by_hand)
        moved_tokens = variant.tokens_within(plan.spans)
        total = self._with_tools(self.lead_tokens + variant.tokens() - moved_tokens)
        if total < self.settings.min_tokens:
            why = f"a move would take {moved_tokens:,} static tokens along, and leave too few"
            return replace(base, advice=reorder.how_to_free_all(variant, why))
        options = self._options(variant.within(plan.spans), may_go_last=True)
        edit = reorder.edit_for(variant, plan, options, self.editable)
        if edit is None:
            why = "no expression that holds the whole prompt can take a mark"
            return replace(base, advice=reorder.how_to_free_all(variant, why))
        flags = "--reorder --breakpoints" if options.keep_role else "--reorder"
        noun = "section" if len(plan.spans) == 1 else "sections"
        moves = f"{flags} moves {len(plan.spans)} {noun} to the end"
        return replace(
            base,
            advice=f"{moves}, and {total:,} tokens become cacheable",
            static_tokens=total,
            moved_tokens=moved_tokens,
            keep_role=options.keep_role,
            last=options.last,
            edit=edit,
            spans=plan.spans,
        )


def _may_hold_rules(text: Text) -> bool:
    """Is there text in it that source does not show, and that may be instructions?"""
    for hole in holes(text):
        if hole.unsized or (hole.verdict is Verdict.UNKNOWN and sounds_long((hole.name,))):
            return True
    return False
