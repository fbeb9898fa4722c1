"""The entry to analysis: from a tree of files to sites and sends."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from codemod.analysis.find import messages
from codemod.analysis.find.links import Links
from codemod.analysis.find.messages import FoundMessage
from codemod.analysis.find.sends import Sends
from codemod.analysis.find.strays import find_strays
from codemod.analysis.plan.draft import Draft
from codemod.analysis.plan.planner import Planner
from codemod.analysis.plan.results import plan_sites
from codemod.analysis.project import Project
from codemod.analysis.sites import Analysis, Opening, Place, Send, Status
from codemod.analysis.trace.memo import MAX_DEPTH
from codemod.analysis.trace.tracer import Tracer
from codemod.errors import UserError
from codemod.settings import Settings
from codemod.source.tree import Tree

_FRAMES_PER_EXPRESSION = 40
_ADVISED = (Status.FIXABLE, Status.NEEDS_BREAKPOINT, Status.REORDER, Status.MANUAL)
Progress = Callable[[int, int], None]
Drafts = dict[FoundMessage, list[Draft]]


@dataclass(frozen=True)
class ProjectAnalysis(Analysis):
    """With what found the sites, so that the rules and a second look need not start anew."""

    tracer: Tracer
    send_finder: Sends
    openings: Sequence[Opening]
    links: Links
    drafts: Drafts  # of each message by itself
    strays: Drafts  # of the long prompts that were not traced to a message


def analyse(
    tree: Tree,
    settings: Settings,
    openings: Sequence[Opening] = (),
    progress: Progress = lambda done, total: None,
) -> ProjectAnalysis:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_EXPRESSION))
    while True:
        analysis = _analysed(tree, settings, openings, progress)
        # Files are parsed only as far as needed, but nothing is advised that rests on a broken one.
        parsed = [tree.parse(path) for path in _files_behind_advice(analysis)]
        if all(parsed):
            return analysis


def _files_behind_advice(analysis: ProjectAnalysis) -> list[str]:
    places: list[Place] = []
    for site in analysis.sites:
        if site.status in _ADVISED:
            places += [site.place, *site.origins, *(send.place for send in site.sends)]
    paths = sorted({place.path for place in places})
    return [module.path for module in analysis.tracer.project.modules(paths)]


def _analysed(
    tree: Tree, settings: Settings, openings: Sequence[Opening], progress: Progress
) -> ProjectAnalysis:
    t = Tracer(Project(tree), settings)
    t.project.check_encodings()
    sends = Sends(t)
    found = messages.find_all(t, sends, tree.targets)
    planner = Planner(t, Links(t, sends, found), openings)
    drafts = {}
    for done, message in enumerate(found):
        progress(done, len(found))
        drafts[message] = drafts_of(planner, message)
    strays = {}
    for stray in find_strays(t, places_of(drafts.values())):
        strays[stray] = drafts_of(planner, stray)
    return concluded(planner, sends, drafts, strays)


def places_of(by_message: Iterable[list[Draft]]) -> set[Place]:
    """Where the text of these messages is written."""
    places: set[Place] = set()
    for draft in chain.from_iterable(by_message):
        places |= draft.variant.places
    return places


def drafts_of(planner: Planner, message: FoundMessage) -> list[Draft]:
    """A fault of ours costs this one site, which says so."""
    try:
        return planner.drafts(message)
    except UserError:
        raise
    except Exception as error:
        return [planner.failed(message, error)]


def concluded(planner: Planner, sends: Sends, drafts: Drafts, strays: Drafts) -> ProjectAnalysis:
    t = planner.t

    def find_sends() -> tuple[Send, ...]:
        found = sends.all(t.project.tree.targets)
        return tuple(each.send for each in found if not each.ignored)

    sites = plan_sites(list(chain(*drafts.values(), *strays.values())), planner)
    return ProjectAnalysis(
        sites, find_sends, t, sends, planner.openings, planner.links, drafts, strays
    )
