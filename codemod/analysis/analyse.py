"""The entry to analysis: from a tree of files to sites and sends."""

import sys
from collections.abc import Callable, Sequence
from itertools import groupby

from codemod.analysis.find import clients, messages
from codemod.analysis.find.links import Links
from codemod.analysis.find.sends import Sends
from codemod.analysis.find.strays import find_strays
from codemod.analysis.plan import existing, hazards
from codemod.analysis.plan.drafts import Planner
from codemod.analysis.plan.results import sites_of
from codemod.analysis.project import Project
from codemod.analysis.sites import Analysis, Opening, Status
from codemod.analysis.trace.tracer import MAX_DEPTH, Tracer
from codemod.settings import Settings
from codemod.source.tree import Tree

_FRAMES_PER_EXPRESSION = 40
_GUESSED = (messages.LOOSE, messages.STRAY)


def analyse(
    tree: Tree,
    settings: Settings,
    openings: Sequence[Opening] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    shortcuts: bool = True,
) -> Analysis:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_EXPRESSION))
    t = Tracer(Project(tree, shortcuts=shortcuts), settings)
    t.project.check_syntax()
    sends = Sends(t)
    focus = sends.focus
    found = [
        message
        for module in t.project.modules_matching(messages.WORDS, focus.for_messages)
        for message in messages.find_messages(t, module, focus.lines(module.path))
    ]
    responses = sends.matching((*clients.RESPONSES, clients.RESPONSES_PATH), focus.for_messages)
    found += [message for send in responses for message in messages.of_send(t, send)]
    planner = Planner(t, Links(t, sends, found), openings)
    mine = [message for message in found if message.frame.module.path in tree.targets]
    drafts = []
    for done, message in enumerate(mine):
        progress(done, len(mine))
        drafts += planner.drafts(message)
    traced = {place for draft in drafts for place in draft.variant.places}
    for stray in find_strays(t, traced):
        unsent = [d for d in planner.drafts(stray) if d.shape.status is Status.NEEDS_MARKER]
        if unsent and any(not each.send.vendor for each in sends.around(stray.frame.module)):
            drafts += unsent
    drafts = hazards.resolved(drafts, planner)
    sound = {id(m.helper) for d in drafts for m, problem in existing.cuts(d.variant) if not problem}
    sites = [
        site
        for message, group in groupby(drafts, key=lambda draft: draft.message)
        for site in sites_of(list(group), planner, sound)
        if message.family not in _GUESSED or site.status not in (Status.OK, Status.TOO_SHORT)
    ]
    return Analysis(
        tuple(sorted(sites, key=lambda site: site.place)),
        lambda: tuple(
            each.send
            for each in sends.matching(clients.WORDS, focus.for_messages)
            if each.send.place.path in tree.targets and not each.ignored
        ),
    )
