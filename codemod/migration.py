"""From a tree to the files that migrate it: analyse, rewrite, and check the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from codemod.analysis.analyse import analyse
from codemod.analysis.edits import Edit
from codemod.analysis.sites import Analysis, Opening, Send, Site, Status
from codemod.errors import FileError
from codemod.provider.parameters import UNKNOWN, Rejection, rejected
from codemod.rewrite.plan import rewrite
from codemod.settings import Settings
from codemod.source.tree import Tree

_UNSTABLE = "a second run would not find it finished"
_PASSES = 3
_MENDED = {"litellm": "max_tokens", "langchain": "temperature"}  # by the client itself
_TELLING = 400  # characters by which a prompt is recognised in traffic


@dataclass(frozen=True)
class Migration:
    analysis: Analysis  # of the code as it is, but a site whose edits failed is `manual`
    files: dict[str, bytes]
    errors: list[FileError]


def rejections(send: Send, model: str = "") -> list[Rejection]:
    """The parameters of this send that GPT-5.6 would answer with HTTP 400."""
    values: dict[str, object] = {
        parameter.name: UNKNOWN if parameter.literal is None else parameter.literal
        for parameter in send.parameters
    }
    if "reasoning.effort" in values:
        values["reasoning"] = {"effort": values["reasoning.effort"]}
    values.pop(_MENDED.get(send.client, ""), None)
    return rejected(values, send.api, model)


def plan_migration(
    tree: Tree,
    settings: Settings,
    openings: Sequence[Opening] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    rehearse: bool = False,
) -> Migration:
    """With `rehearse`, edits that wait for a flag are tried too, so no status overpromises."""

    def edits_of(site: Site) -> tuple[Edit, ...]:
        return site.edits + site.held * rehearse

    analysis = analyse(tree, settings, openings, progress)
    if learned := _learned_markers(analysis, openings):
        settings = replace(settings, markers=tuple(dict.fromkeys(settings.markers + learned)))
        analysis = analyse(tree, settings, openings, progress)
    sites = list(analysis.sites)
    adapted = analysis.sends if settings.adapt_params else ()
    repairs = [[send.edit] for send in adapted if send.edit and _wants_repair(send)]
    for attempt in range(_PASSES + 1):
        result = rewrite(tree, [*map(edits_of, sites), *repairs], settings)
        for index, why in result.refused.items():
            if index < len(sites):
                sites[index] = _left_alone(sites[index], why)
        edited = [index for index, site in enumerate(sites) if edits_of(site)]
        if not edited:
            break
        again = analyse(tree.changed(result.files), settings, openings, progress)
        unfinished = [site for site in again.sites if edits_of(site) or _went_stale(site, sites)]
        if not unfinished:
            break
        blamed = [i for i in edited if any(_is_same(sites[i], site) for site in unfinished)]
        for index in blamed if blamed and attempt < _PASSES - 1 else edited:
            sites[index] = _left_alone(sites[index], _UNSTABLE)
    errors = sorted({*tree.errors, *result.errors})
    return Migration(replace(analysis, sites=tuple(sites)), result.files, errors)


def _learned_markers(analysis: Analysis, openings: Sequence[Opening]) -> tuple[str, ...]:
    """A marker applies at every wrapped send, so take one only for text that source cannot show."""
    if not any(site.status is Status.NEEDS_MARKER for site in analysis.sites):
        return ()
    traced = (site for site in analysis.sites if site.status is not Status.NEEDS_MARKER)
    known = [p.text.strip() for site in traced for p in site.template if len(p.text) > _TELLING]
    unseen = (o for o in openings if not any(text[:_TELLING] in o.text for text in known))
    return tuple(marker for opening in unseen for marker in opening.markers)


def _wants_repair(send: Send) -> bool:
    return not send.vendor and any(found.repaired for found in rejections(send))


def _is_same(before: Site, after: Site) -> bool:
    """Lines move, so a site is known by its file, its role and its text."""
    texts = ["".join(piece.text for piece in site.template) for site in (before, after)]
    same_message = (before.place.path, before.role) == (after.place.path, after.role)
    return same_message and texts[0] == texts[1]


def _went_stale(site: Site, before: Sequence[Site]) -> bool:
    return bool(site.stale) and not any(old.stale and _is_same(old, site) for old in before)


def _left_alone(site: Site, why: str) -> Site:
    return replace(
        site,
        status=Status.MANUAL,
        reason=f"{site.reason}; left alone, as {why}",
        advice="keep the system message static, and send the rest as a user message",
        edits=(),
        held=(),
    )
