"""The entry to analysis: from a tree of files to sites and sends."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from codemod.analysis.find import clients, messages
from codemod.analysis.find.links import Links
from codemod.analysis.find.sends import find_sends
from codemod.analysis.find.strays import find_strays
from codemod.analysis.modules import Module
from codemod.analysis.plan import existing, hazards
from codemod.analysis.plan.drafts import Planner
from codemod.analysis.plan.results import sites_of
from codemod.analysis.project import Project
from codemod.analysis.sites import Analysis, Opening, Status
from codemod.analysis.trace.helpers import is_generated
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
) -> Analysis:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_EXPRESSION))
    t = Tracer(Project(tree), settings)
    sends = [
        found for module in _modules(t.project, clients.WORDS) for found in find_sends(t, module)
    ]
    found = [
        m
        for module in _modules(t.project, messages.WORDS)
        for m in messages.find_messages(t, module)
    ]
    found += [message for send in sends for message in messages.of_send(t, send)]
    planner = Planner(t, Links(t, sends, found), openings)
    mine = [message for message in found if message.frame.module.path in tree.targets]
    drafts = []
    for done, message in enumerate(mine):
        progress(done, len(mine))
        drafts += planner.drafts(message)
    if any(not each.send.vendor for each in sends):
        traced = {place for draft in drafts for place in draft.variant.places}
        drafts += (draft for stray in find_strays(t, traced) for draft in planner.drafts(stray))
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
        tuple(
            each.send for each in sends if each.send.place.path in tree.targets and not each.ignored
        ),
    )


def _modules(project: Project, words: re.Pattern[str]) -> Iterator[Module]:
    pattern = re.compile(words.pattern.encode())
    for path, data in project.sources.items():
        wanted = pattern.search(data) and not is_generated(project, path)
        if wanted and (module := project.module(path)):
            yield module
