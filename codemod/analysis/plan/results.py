"""Turns drafts into the sites that the user sees: one for each prompt of a message."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from codemod.analysis.edits import Edit, Helper
from codemod.analysis.find.found import Found
from codemod.analysis.find.messages import LOOSE, STRAY, FoundMessage
from codemod.analysis.plan import authority, fallbacks, hazards, judge, leads, markers, shared
from codemod.analysis.plan.decision import CUT, FINE
from codemod.analysis.plan.draft import Draft
from codemod.analysis.plan.finders import finders_of
from codemod.analysis.plan.planner import Planner, with_stale_mark
from codemod.analysis.plan.repeats import prompt_numbers
from codemod.analysis.plan.variants import pieces
from codemod.analysis.sites import Cause, Correction, Piece, Place, Site, Status
from codemod.analysis.template import Anchor, Literal, concat, walk
from codemod.runtime.prompt_layout import Route
from codemod.settings import Settings

_QUIET = (*FINE, Status.OTHER_PROVIDER, Status.IGNORED, Status.NEEDS_MARKER)
_MAX_ORIGINS = 12
_NOTABLE = 200  # characters of a literal that make its place an origin


def plan_sites(drafts: Sequence[Draft], planner: Planner) -> tuple[Site, ...]:
    """The sites of a whole project, by place."""
    settled = _with_stale_marks(_without_twins(drafts))
    settled = leads.with_leads_moved(settled, planner)
    settled = hazards.resolved(settled, planner)
    by_message: dict[FoundMessage, list[Draft]] = defaultdict(list)
    for draft in settled:
        by_message[draft.message].append(draft)
    sites = []
    for message, own in by_message.items():
        guessed = message.family in (LOOSE, STRAY)  # it may be no message at all
        for group in _prompts(own):
            if not guessed or group[0].decision.status not in FINE or group[0].stale:
                sites.append(_site(group, planner))
    return _with_repeats(sorted(sites, key=lambda site: site.place))


def _without_twins(drafts: Sequence[Draft]) -> list[Draft]:
    """Marks match by value, so one still fits after a `replace` that leaves the text as it is."""

    def identity(draft: Draft) -> object:
        variant = draft.variant
        return draft.message, variant.flat, variant.places, frozenset(variant.callers.items())

    marked = {identity(draft) for draft in drafts if draft.fitting}
    if not marked:
        return list(drafts)
    return [draft for draft in drafts if draft.marks or identity(draft) not in marked]


def _with_stale_marks(drafts: Sequence[Draft]) -> list[Draft]:
    """A mark is stale if it fits no prompt. To pass through one that fits another is no fault."""
    sound = set()
    for draft in drafts:
        for mark in draft.fitting:
            sound.add(mark.helper.call)
    found = []
    for draft in drafts:
        if draft.stale and any(mark.helper.call in sound for mark in draft.marks):
            draft = replace(draft, stale="")
        elif draft.stale and draft.decision.status not in (*FINE, Status.MANUAL):
            draft = with_stale_mark(draft)
        found.append(draft)
    return found


def _prompts(drafts: Sequence[Draft]) -> list[list[Draft]]:
    """Groups one message's drafts. Those with a key in common are variants of one prompt."""
    groups: list[tuple[set[object], list[Draft]]] = []
    for draft in drafts:
        if _is_overshadowed(draft, drafts):
            continue
        keys, members = _keys(draft), [draft]
        apart = []
        for other_keys, others in groups:
            if keys & other_keys:
                keys, members = keys | other_keys, others + members
            else:
                apart.append((other_keys, others))
        groups = [*apart, (keys, members)]
    return [members for _, members in groups]


def _keys(draft: Draft) -> set[object]:
    decision = draft.decision
    kind = (draft.prompt.role, decision.status, decision.keep_role, decision.edit is None)
    if decision.status in _QUIET:
        return {kind}
    keys: set[object] = {(kind, frozenset(draft.variant.callers.items()))}
    if decision.edit:
        keys.add((kind, shared.target(decision.edit)))
    elif draft.fitting:
        keys.add((kind, draft.fitting[-1].helper.call))
    else:
        keys.add((kind, _longest(draft)))
    return keys


def _is_overshadowed(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """An override or a fallback, beside the real prompt of the same caller."""
    if draft.decision.status not in (*FINE, Status.NEEDS_MARKER) or draft.stale:
        return False
    unseen = draft.decision.unseen
    if unseen and unseen.untraced:
        return False  # a limit of ours hides no prompt in silence
    for other in drafts:
        is_real = other.decision.status not in _QUIET or (_is_hosted(other) and not unseen)
        if is_real and _same_callers(draft, other):
            return True
    return False


def _is_hosted(draft: Draft) -> bool:
    unseen = draft.decision.unseen
    return unseen is not None and unseen.cause is Cause.HOSTED


def _same_callers(draft: Draft, other: Draft) -> bool:
    for function, call in draft.variant.callers.items():
        if other.variant.callers.get(function, call) is not call:
            return False
    return True


def _site(group: Sequence[Draft], planner: Planner) -> Site:
    draft = max(group, key=_importance)
    decision, settings, message = draft.decision, planner.t.settings, draft.message
    template, cut, moves = _template(draft)
    sends: dict[Found, None] = {}
    routes: list[Route] = []
    outdated: list[Helper] = []
    for each in group:
        sends.update(dict.fromkeys(each.sends))
        routes += each.routes
        outdated += each.outdated
    site = Site(
        place=draft.place,
        role=draft.prompt.role,
        status=decision.status,
        reason=decision.reason,
        advice=decision.advice,
        template=template,
        cut=cut,
        moves=moves,
        lead=tuple(pieces(concat(decision.lead))),
        static_tokens=decision.static_tokens,
        moved_tokens=decision.moved_tokens,
        keep_role=decision.keep_role,
        last=decision.last,
        origins=_origins([draft, *group]),
        sends=tuple(found.send for found in sends),
        warnings=decision.warnings,
        stale=draft.stale,
        marked=bool(draft.fitting),
        assumed=judge.assumed_static(draft.variant.between(0, draft.variant.first_varying)),
        correction=_correction(group),
        static_instructions=any(each.static_instructions for each in group),
        routes=tuple(routes),
        outdated=tuple(outdated),
        node=message.node,
        content=message.content,
        unfilled=message.unfilled,
        finders=partial(finders_of, group, planner.t.project.tree.targets),
    )
    if message.advice and decision.status not in FINE:
        site = replace(site, advice="; ".join(filter(None, [site.advice, message.advice])))
    if decision.status not in (*CUT, Status.MIGRATED):
        return site
    site = _with_notes(site, draft, settings)
    uncut = dict.fromkeys(fallbacks.warnings(planner.t, sends))
    site = replace(site, warnings=(*site.warnings, *uncut))
    if _waits(draft, settings):
        return replace(site, held=_edits(group), routes=())
    return replace(site, edits=_edits(group))


def _importance(draft: Draft) -> tuple[bool, int]:
    """Of a site's variants, the user reads about one with a stale mark, or else the longest."""
    return bool(draft.stale), draft.decision.static_tokens


def _edits(group: Sequence[Draft]) -> tuple[Edit, ...]:
    edits: list[Edit] = []
    for draft in group:
        edits += draft.guards
        if draft.decision.edit:
            edits.append(draft.decision.edit)
        edits += draft.wiring
    return tuple(dict.fromkeys(edits))


def _waits(draft: Draft, settings: Settings) -> bool:
    """For a flag that was not given."""
    if draft.decision.status is Status.MIGRATED:
        return False
    if draft.decision.status is Status.REORDER and not settings.reorder:
        return True
    return draft.decision.keep_role and not settings.breakpoints


def _with_notes(site: Site, draft: Draft, settings: Settings) -> Site:
    """What a cut rests on, and what it leaves undone."""
    notes = list(site.warnings)
    if site.assumed:
        notes.append(judge.assumption(site.assumed))
    if site.correction:
        notes.append(f"`{site.correction.name}` varies in the traffic; {site.correction.fix}")
    if _stays_before_history(draft, settings):
        site = replace(site, before_history=True)
        cure = "--reorder puts it behind the latest turn"
        if settings.reorder:
            cure = "give it in a passage of its own at the end, so that it can go behind them"
        notes.append(f"what changes stands before the turns, so those are never cached; {cure}")
    return replace(site, warnings=tuple(notes), demoted_rule=_demoted_rule(draft, settings))


def _stays_before_history(draft: Draft, settings: Settings) -> bool:
    decision = draft.decision
    if draft.prompt.role == "user" or decision.last or decision.cut is None:
        return False
    if decision.status is Status.REORDER or (settings.reorder and not decision.keep_role):
        return False
    return draft.prompt.later().history


def _demoted_rule(draft: Draft, settings: Settings) -> str:
    decision = draft.decision
    if not draft.fitting or decision.cut is None or decision.keep_role or decision.last:
        return ""
    if settings.keep_roles or settings.moves_rules:
        return ""
    if decision.spans:
        return authority.first_rule(draft.variant.within(decision.spans))
    mark = draft.fitting[-1].helper
    return authority.first_rule(markers.branches_caught(draft.variant, decision.cut, mark))


def _correction(group: Sequence[Draft]) -> Correction | None:
    for draft in group:
        hole = draft.prompt.corrected
        if hole is None:
            continue
        if draft.decision.status is Status.MIGRATED:
            return None  # its cut is in front of that value already
        return Correction(hole.name, hole.place, _fix_by_traffic(draft))
    return None


def _fix_by_traffic(draft: Draft) -> str:
    decision = draft.decision
    if not (decision.edit or draft.outdated):
        return "move it below the static text, by hand"
    command = "codemod migrate --traffic FILE"
    if decision.keep_role:
        command += " --breakpoints"
    if decision.spans:
        return f"`{command} --reorder` moves it behind the static text"
    return f"`{command}` cuts in front of it"


def _template(draft: Draft) -> tuple[tuple[Piece, ...], int | None, tuple[int, ...]]:
    """Its pieces, the first one behind the cut, and those that move."""
    decision, variant = draft.decision, draft.variant
    edges = {0, decision.cut or 0, len(variant.flat)}
    for span in decision.spans:
        edges.update(span)
    found: list[Piece] = []
    moves: list[int] = []
    cut = None
    for start, end in pairwise(sorted(edges)):
        if start == decision.cut:
            cut = len(found)
        more = list(pieces(variant.between(start, end)))
        if any(first <= start < last for first, last in decision.spans):
            moves += range(len(found), len(found) + len(more))
        found += more
    return tuple(found), cut, tuple(moves)


def _by_length(draft: Draft) -> list[Literal]:
    return sorted(draft.variant.literals, key=lambda literal: -len(literal.text))


def _longest(draft: Draft) -> Place | None:
    literals = _by_length(draft)
    if not literals:
        return None
    return literals[0].place


def _origins(group: Sequence[Draft]) -> tuple[Place, ...]:
    places: dict[Place, None] = {}
    for draft in group:
        places.update(dict.fromkeys(_origins_of(draft)))
        if len(places) >= _MAX_ORIGINS:
            break
    return tuple(places)[:_MAX_ORIGINS]


def _origins_of(draft: Draft) -> Iterator[Place]:
    """Where the long text is written, then where the first value is filled in."""
    variant = draft.variant
    for rank, literal in enumerate(_by_length(draft)[:4]):
        if rank == 0 or len(literal.text) >= _NOTABLE:
            yield literal.place
    hole = variant.first_varying
    if hole is None:
        return
    before, _ = variant.part_at(max(hole - 1, 0))
    if isinstance(before, Literal):
        yield before.place
    later = [anchor.place for at, anchor in variant.anchors() if at > hole]
    if not later:
        for part in walk(variant.between(hole)):
            if isinstance(part, Anchor):
                later.append(part.place)
    yield from list(dict.fromkeys(later))[:3]


def _with_repeats(sites: list[Site]) -> tuple[Site, ...]:
    """Where several messages carry one prompt, the first speaks for them all."""
    wanting = [index for index, site in enumerate(sites) if site.status not in _QUIET]
    numbers = prompt_numbers([sites[index] for index in wanting])
    first: dict[tuple[int, Status], int] = {}
    for index, number in zip(wanting, numbers, strict=True):
        site = sites[index]
        leader = first.setdefault((number, site.status), index)
        if leader == index:
            continue
        sites[index] = replace(site, repeats=True)
        if site.place not in (sites[leader].place, *sites[leader].also_in):
            sites[leader] = replace(sites[leader], also_in=(*sites[leader].also_in, site.place))
    return tuple(sites)
