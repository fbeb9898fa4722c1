"""Marks match by value, so one prompt's mark can catch another. This keeps them apart."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from codemod.analysis.edits import Edit, Helper, Wrap
from codemod.analysis.find.messages import STRAY
from codemod.analysis.plan import authority, existing, markers, shared
from codemod.analysis.plan.draft import Draft
from codemod.analysis.plan.marks import MarkOptions
from codemod.analysis.plan.planner import Planner
from codemod.analysis.plan.variants import STATIC, VARYING, Variant, pieces
from codemod.analysis.sites import Place, Status
from codemod.analysis.template import Anchor, Text, walk

_ENOUGH = 2000  # characters in common, after which two prompts are taken to share a prefix
_MARKED = (Status.MIGRATED, Status.FIXABLE, Status.NEEDS_BREAKPOINT)  # or waiting for a flag


def resolved(drafts: list[Draft], planner: Planner) -> list[Draft]:
    drafts = shared.agreed(drafts, planner)
    drafts = _with_shared_roles(drafts, planner)
    drafts = _with_joined_marks(drafts)
    return _with_others_whole(drafts, planner)


def _mark_of(draft: Draft) -> Helper | None:
    """The mark that cuts it, in the code or in the plan."""
    if draft.decision.edit:
        return draft.decision.edit.helper
    if draft.fitting and draft.decision.status in _MARKED:
        return draft.fitting[-1].helper
    return None


@lru_cache(maxsize=1024)
def _spelled(variant: Variant, end: int | None = None) -> str:
    """With the name of each value, so that two unknown texts are not taken for one."""
    spelled = ""
    for piece in pieces(variant.between(0, end)):
        spelled += piece.text or f"{STATIC}{piece.name}{STATIC}"
    return spelled.strip()


@lru_cache(maxsize=4096)  # each prompt is held against every other
def _stripped(variant: Variant, end: int | None = None) -> str:
    return variant.flat[:end].strip()


def _catches(draft: Draft, other: Variant) -> bool:
    """Could the mark of `draft` act on the other prompt?

    `static_prefix(RULES, "Order:")` catches RULES + "Order: none", and not RULES + "Be brief."
    """
    helper, cut = _mark_of(draft), draft.decision.cut
    if helper is None or cut is None or helper.function in ("per_request", "all_static"):
        return False
    if draft.decision.spans:
        return _has_same_remainder(draft, other)
    if helper.function == "static_until" and _passes_marker(draft, other):
        return True

    start, text = _stripped(draft.variant, cut), _stripped(other)
    known = start.partition(STATIC)[0].strip()
    if not start or not text.startswith(known):
        return False
    if len(known) < _ENOUGH and not _spelled(other).startswith(_spelled(draft.variant, cut)):
        return False
    if not text.startswith(start):  # they differ only where source does not show the text
        return bool(text.removeprefix(known).strip())
    return _may_go_on_with(text.removeprefix(start).lstrip(), helper)


def _may_go_on_with(rest: str, mark: Helper) -> bool:
    """Can `rest` begin with the words that the mark expects behind its cut?"""
    if not rest:
        return False
    if not mark.arguments or rest[0] in (STATIC, VARYING):
        return True
    for argument in mark.arguments:
        words = str(argument)
        if words.endswith(markers.VALUE) or rest.startswith(words):
            return True
    return False


def _has_same_remainder(draft: Draft, other: Variant) -> bool:
    """Does the other prompt hold all that stays of this one, with only the sections different?"""
    helper = _mark_of(draft)
    if helper is None:
        return False
    start, *others = _remainder(draft.variant, draft.decision.spans)
    text = other.flat
    if not _stripped(other).startswith(start) or not all(words in text for words in others):
        return False
    return all(section[0].removesuffix(markers.VALUE) in text for section in helper.arguments)


@lru_cache(maxsize=4096)
def _remainder(variant: Variant, spans: tuple[tuple[int, int], ...]) -> list[str]:
    """The text in front of the first span, and that behind each."""
    flat = variant.flat
    found = [flat[: spans[0][0]].strip()]
    for (_, end), (next_start, _) in pairwise([*spans, (len(flat), len(flat))]):
        found.append(flat[end:next_start].strip())
    return found


def _passes_marker(draft: Draft, other: Variant) -> bool:
    """Does it go through the marked expression too, with the marker far enough in to be cut?"""
    edit = draft.decision.edit
    if not isinstance(edit, Wrap):
        return False
    if not any(anchor.node is edit.value for _, anchor in other.anchors()):
        return False
    text = _spelled(other)
    return any(markers.position(text, str(marker)) >= _ENOUGH for marker in edit.helper.arguments)


def _with_shared_roles(drafts: list[Draft], planner: Planner) -> list[Draft]:
    """A prefix that is followed by rules in one prompt may not be split from any."""
    careful = []
    for draft in drafts:
        keeps_role = draft.decision.keep_role or draft.decision.last
        if keeps_role and draft.prompt.role != "user" and _mark_of(draft):
            careful.append(draft)
    found = list(drafts)
    for index, draft in enumerate(drafts):
        decision = draft.decision
        if decision.edit is None or decision.keep_role or decision.last or decision.spans:
            continue
        for other in careful:
            edit = other.decision.edit
            same_edit = edit is not None and shared.target(edit) == shared.target(decision.edit)
            if same_edit and other.decision.last:
                continue  # the mark that they share takes both behind the latest turn
            if not other.decision.spans and (same_edit or _catches(draft, other.variant)):
                found[index] = planner.draft(draft.message, draft.prompt, keep_role=True)
                break
    return found


def _with_joined_marks(drafts: list[Draft]) -> list[Draft]:
    """One expression with several prompts gets one mark, with the words of them all."""
    wanted: dict[tuple[Edit, str], list[Helper]] = defaultdict(list)
    for draft in drafts:
        edit = draft.decision.edit
        if edit:
            wanted[shared.target(edit), edit.helper.function].append(edit.helper)
    found = []
    for draft in drafts:
        edit = draft.decision.edit
        if edit and edit.helper.function in ("static_prefix", "static_until"):
            helper = _joined(wanted[shared.target(edit), edit.helper.function])
            draft = draft.with_edit(replace(edit, helper=helper))
        found.append(draft)
    return found


def _joined(helpers: Sequence[Helper]) -> Helper:
    """One mark for them all, with the most careful of their options."""
    words: dict[str | tuple[str, str], None] = {}
    afters = set()
    keep_role = last = embedded = False
    for helper in helpers:
        words.update(dict.fromkeys(helper.arguments))
        afters.add(str(helper.keyword("after") or ""))
        keep_role = keep_role or bool(helper.keyword("keep_role"))
        last = last or bool(helper.keyword("last"))
        embedded = embedded or bool(helper.keyword("embedded"))
    if not all(helper.arguments for helper in helpers):
        words.clear()  # one of them can go on with anything
    after = ""
    if len(afters) == 1:
        after = afters.pop()
    options = MarkOptions(keep_role=keep_role, last=last and not keep_role, embedded=embedded)
    return options.helper(helpers[0].function, *words, after=after)


def _with_others_whole(drafts: list[Draft], planner: Planner) -> list[Draft]:
    """A prompt that needs no cut, and begins like one that does, gets a mark that guards it."""
    cutting = [index for index, draft in enumerate(drafts) if _mark_of(draft)]
    if not cutting:
        return drafts
    taken: set[ast.AST] = set()
    for index in cutting:
        for part in walk(Text(drafts[index].variant.parts)):
            if isinstance(part, Anchor):
                taken.add(part.node)
    found = list(drafts)
    cut_prompts = {_identity(drafts[index].variant) for index in cutting}
    for other in drafts:
        if not _can_be_caught(other):
            continue
        # One text in two messages, as on a first turn and a later one. A guard would undo its cut.
        if VARYING in other.variant.flat and _identity(other.variant) in cut_prompts:
            continue
        for index in cutting:
            if _catches(found[index], other.variant):
                found[index] = _kept_off(found[index], other, taken, planner)
    return found


def _identity(variant: Variant) -> tuple[str, frozenset[Place]]:
    return variant.flat, variant.places


def _can_be_caught(draft: Draft) -> bool:
    if _mark_of(draft) or draft.routes or draft.message.family == STRAY:
        return False
    if draft.prompt.role == "user" or draft.decision.status is Status.OTHER_PROVIDER:
        return False
    variant = draft.variant
    if VARYING not in variant.flat:
        end = len(variant.flat.rstrip())
        if any(at >= end for at, _ in variant.marks()):
            return False  # a prompt that is exactly a marked text is never changed
    return not existing.is_kept_whole(variant)


def _kept_off(draft: Draft, other: Draft, taken: set[ast.AST], planner: Planner) -> Draft:
    """`draft`, changed so that its mark does no harm to `other`."""
    guard = _guard(other, draft, taken, planner.t.project.tree.targets)
    if guard:
        return replace(draft, guards=tuple(dict.fromkeys((*draft.guards, guard))))
    if draft.decision.edit is None:
        return draft.with_warnings(f"its mark can also cut the prompt at {other.place}")
    if other.message is not draft.message or draft.decision.spans:
        why = f"the same cut would catch the prompt at {other.place}"
        return draft.left_alone(why, "name that file too, or split this by hand")
    cut = draft.decision.cut or 0
    too_much = other.variant.tokens(cut) > planner.t.settings.max_moved_tokens
    has_rule = authority.first_rule(other.variant.between(cut))
    if draft.decision.keep_role or not (too_much or has_rule):
        return draft
    careful = planner.draft(draft.message, draft.prompt, keep_role=True)
    return replace(careful, guards=draft.guards)


def _guard(
    draft: Draft, catcher: Draft, taken: set[ast.AST], editable: frozenset[str]
) -> Edit | None:
    """`keep_whole` on an expression that only this prompt passes through.

    A mark on static text is never forgotten, so it goes there if that text tells the two apart.
    """
    own = []
    for at, anchor in draft.variant.anchors():
        if anchor.wraps and anchor.node not in taken and anchor.place.path in editable:
            own.append((at, anchor))
    if not own:
        return None
    _, chosen = own[-1]
    if chosen.unfilled:
        return None
    for at, anchor in own:
        if not anchor.unfilled and _tells_apart(draft.variant.flat[:at], catcher):
            chosen = anchor
    return chosen.edit(Helper("keep_whole"))


def _tells_apart(start: str, catcher: Draft) -> bool:
    """Is this start of a prompt static, longer than the catcher's prefix, and not the catcher's?"""
    if VARYING in start or catcher.decision.spans or len(start) <= (catcher.decision.cut or 0):
        return False
    return not catcher.variant.flat.strip().startswith(start.strip())
