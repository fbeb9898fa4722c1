"""Marks match by value, so one prompt's mark can catch another. This keeps them apart."""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from codemod.analysis.edits import Edit, Helper, Wrap
from codemod.analysis.find.messages import STRAY
from codemod.analysis.plan import existing, markers, marks, shared
from codemod.analysis.plan.drafts import CUT, Draft, Planner
from codemod.analysis.plan.variants import STATIC, VARYING, Variant, pieces
from codemod.analysis.sites import Status
from codemod.analysis.template import Anchor, Text, walk

_ENOUGH = 2000  # characters in common, after which two prompts are taken to share a prefix


def resolved(drafts: list[Draft], planner: Planner) -> list[Draft]:
    drafts = shared.agreed(drafts, planner)
    drafts = _with_shared_roles(drafts, planner)
    drafts = _with_careful_user_marks(drafts)
    drafts = _with_joined_markers(drafts)
    return _with_others_whole(drafts, planner)


def _cuts(draft: Draft) -> bool:
    live = draft.shape.edit or draft.shape.status in (Status.MIGRATED, Status.FIXABLE)
    return bool(live) and draft.prompt.role != "user"


def _spelled(variant: Variant, end: int | None = None) -> str:
    found = pieces(variant.between(0, end))
    return "".join(piece.text or f"{STATIC}{piece.name}{STATIC}" for piece in found).strip()


def _prefix(draft: Draft) -> str:
    """What another prompt must begin with to be caught. Holes may be equal under other names."""
    if draft.shape.cut is None or draft.shape.spans:
        return ""
    known = draft.variant.flat[: draft.shape.cut].partition(STATIC)[0].strip()
    return known if len(known) >= _ENOUGH else _spelled(draft.variant, draft.shape.cut)


def _with_shared_roles(drafts: list[Draft], planner: Planner) -> list[Draft]:
    """A prefix that is followed by rules in one prompt may not be split from any."""
    careful = [d for d in drafts if _cuts(d) and d.shape.keep_role and not d.shape.spans]
    texts = [(_spelled(draft.variant), draft) for draft in careful]

    def settle(draft: Draft) -> Draft:
        if draft.shape.status is not Status.FIXABLE or not draft.shape.edit:
            return draft
        prefix, target = _prefix(draft), _target(draft.shape.edit)
        for text, other in texts:
            same_edit = other.shape.edit and _target(other.shape.edit) == target
            if same_edit or (prefix and text.startswith(prefix)):
                return planner.draft(draft.message, draft.prompt, keep_role=True)
        return draft

    return list(map(settle, drafts))


def _with_careful_user_marks(drafts: list[Draft]) -> list[Draft]:
    """A mark for a user message must not split a system message that begins alike."""
    others = (d for d in drafts if d.prompt.role != "user" and not _cuts(d) and _can_be_caught(d))
    texts = cache(lambda: [_spelled(draft.variant) for draft in others])

    def settle(draft: Draft) -> Draft:
        edit = draft.shape.edit
        if not edit or draft.prompt.role != "user" or not (prefix := _prefix(draft)):
            return draft
        if not any(text.startswith(prefix) and text != prefix for text in texts()):
            return draft
        helper = marks.helper(edit.helper.function, True, *edit.helper.arguments)
        return replace(draft, shape=replace(draft.shape, edit=replace(edit, helper=helper)))

    return list(map(settle, drafts))


def _target(edit: Edit) -> Edit:
    return replace(edit, helper=Helper(""))


def _with_joined_markers(drafts: list[Draft]) -> list[Draft]:
    """One expression with several templates gets one mark, which cuts at the first marker."""
    wanted: dict[Edit, list[Helper]] = defaultdict(list)
    for draft in drafts:
        if (edit := draft.shape.edit) and edit.helper.function == "static_until":
            wanted[_target(edit)].append(edit.helper)

    def settle(draft: Draft) -> Draft:
        edit = draft.shape.edit
        if not edit or edit.helper.function != "static_until":
            return draft
        helpers = wanted[_target(edit)]
        every = tuple(dict.fromkeys(marker for helper in helpers for marker in helper.arguments))
        helper = Helper("static_until", every, max(helper.keywords for helper in helpers))
        return replace(draft, shape=replace(draft.shape, edit=replace(edit, helper=helper)))

    return list(map(settle, drafts))


def _with_others_whole(drafts: list[Draft], planner: Planner) -> list[Draft]:
    cutting = [draft for draft in drafts if _cuts(draft)]
    if not cutting:
        return drafts
    parts = (part for draft in cutting for part in walk(Text(draft.variant.parts)))
    taken = {part.node for part in parts if isinstance(part, Anchor)}
    catchers = [(draft, _catcher(draft, planner.t.settings.markers)) for draft in cutting]
    extra: dict[int, list[Edit]] = defaultdict(list)
    unguarded: dict[int, Draft] = {}
    careful: set[int] = set()
    for other in drafts:
        if _cuts(other) or not _can_be_caught(other):
            continue
        text = _spelled(other.variant)
        caught = [draft for draft, catches in catchers if catches(other, text)]
        reached = set(planner.links.of(other.message)) if caught else set()
        for draft in caught:
            wrapped = any(found.send.wrapped and not found.send.vendor for found in reached)
            if wrapped or any(reached & set(d.sends) for d in cutting):
                if guard := _guard(other, taken, planner):
                    extra[id(draft)].append(guard)
                elif other.message is not draft.message:
                    unguarded[id(draft)] = other
                elif _would_move_rules(draft, other, planner):
                    careful.add(id(draft))

    def settle(draft: Draft) -> Draft:
        if (other := unguarded.get(id(draft))) and draft.shape.status in CUT:
            place = other.message.frame.module.place(other.message.node)
            reason = f"{draft.shape.reason}; the same cut would catch the prompt at {place}"
            return draft.becomes(Status.MANUAL, reason, "name that file too, or split this by hand")
        guards = tuple(dict.fromkeys(extra[id(draft)]))
        if id(draft) in careful:
            draft = planner.draft(draft.message, draft.prompt, keep_role=True)
        return replace(draft, extra=guards)

    return list(map(settle, drafts))


def _would_move_rules(draft: Draft, other: Draft, planner: Planner) -> bool:
    if not draft.shape.edit or draft.shape.keep_role:
        return False
    return other.variant.tokens(draft.shape.cut or 0) > planner.t.settings.max_moved_tokens


def _can_be_caught(draft: Draft) -> bool:
    if draft.message.family == STRAY:
        return False
    if draft.prompt.role == "user" or draft.shape.status is Status.OTHER_PROVIDER:
        return False
    whole = len(draft.variant.flat.rstrip())
    marked_whole = any(
        at >= whole for at, _ in draft.variant.marks() if VARYING not in draft.variant.flat
    )
    return not marked_whole and not existing.is_kept_whole(draft.variant)


def _catcher(draft: Draft, given: Sequence[str]) -> Callable[[Draft, str], bool]:
    prefix, edit = _prefix(draft), draft.shape.edit
    derived = edit.helper.arguments if edit and edit.helper.function == "static_until" else ()

    def catches(other: Draft, text: str) -> bool:
        if draft.shape.cut is None:
            return any(marker in text for marker in given)
        nodes = (anchor.node for _, anchor in other.variant.anchors())
        passes = isinstance(edit, Wrap) and edit.value in nodes
        if passes and any(markers.position(text, str(marker)) >= _ENOUGH for marker in derived):
            return True
        return bool(prefix) and text.startswith(prefix) and text != prefix

    return catches


def _guard(draft: Draft, taken: set[ast.AST], planner: Planner) -> Edit | None:
    """A longer mark on an expression that only this prompt passes through."""
    variant, targets = draft.variant, planner.t.project.tree.targets
    own = [
        (at, anchor)
        for at, anchor in variant.anchors()
        if anchor.wraps and anchor.node not in taken and anchor.place.path in targets
    ]
    if not own or own[-1][1].unfilled:
        return None
    at, anchor = own[-1]
    # A static prompt is its own prefix, and so gets a breakpoint and a key like any other.
    static = draft.shape.status is Status.OK and VARYING not in variant.flat
    whole = static and not variant.flat[at:].strip()
    return anchor.edit(Helper("static_prefix" if whole else "keep_whole"))
