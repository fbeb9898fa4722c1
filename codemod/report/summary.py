"""What `migrate` says when it is done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from codemod.analysis.sites import Send, Site, Status
from codemod.migration import Migration, rejections
from codemod.report.numbers import counted
from codemod.report.sites import NEEDS_WORK, Show, described, heading, line, tally, where
from codemod.settings import Settings

_MAX_UNSEEN = 5


def summary(
    migration: Migration,
    changes: Sequence[tuple[str, int, int]],
    settings: Settings,
    show: Show,
    dry_run: bool,
    paths: str,
) -> Iterator[Text]:
    sites = migration.analysis.sites
    changed = [site for site in sites if _is_changed(site)]
    left = [site for site in sites if site.status in NEEDS_WORK and not _is_changed(site)]
    rest = [site for site in sites if site.status not in NEEDS_WORK]
    rejected = _rejected(
        [*changed, *(s for s in rest if s.status is Status.MIGRATED)], settings, show
    )
    sections = [
        _changes(changed, changes, show, dry_run),
        _left(left, show),
        rejected,
        [line(f"Nothing to do at {tally(rest)}.", "dim")] if rest else [],
        [] if sites else [line("No system or user messages were found.")],
        _next(bool(changes), left, dry_run, paths),
    ]
    for section in filter(None, map(list, sections)):
        yield Text()
        yield from section


def _is_changed(site: Site) -> bool:
    return bool(site.edits) and site.status in NEEDS_WORK


def _changes(
    sites: Sequence[Site], changes: Sequence[tuple[str, int, int]], show: Show, dry_run: bool
) -> Iterator[Text]:
    if not changes:
        return
    verb = "Would change" if dry_run else "Changed"
    yield line(f"{verb} {counted(len(changes), 'file')}", "bold")
    width = max(len(path) for path, _, _ in changes)
    for path, added, removed in changes:
        yield line(f"  {path:{width}}  ") + line(f"+{added}", "green") + line(f" -{removed}", "red")
    if sites:
        total = sum(site.static_tokens for site in sites)
        become = f"{total:,} static tokens" if total else "The static text"
        yield Text()
        yield line(f"{become} can be cached, in {counted(len(sites), 'prompt')}", "bold")
    for site in {(site.place, site.reason, site.warnings): site for site in sites}.values():
        how = "reordered" if site.moves else "breakpoint" if site.keep_role else "split"
        yield Text("  ") + heading(site, show, how)
        yield from (line(f"    {note}", "yellow") for note in (*_moved(site), *site.warnings))


def _moved(site: Site) -> Iterator[str]:
    names = dict.fromkeys(f"`{p.name}`" for i in site.moves if (p := site.template[i]).name)
    if names:
        yield f"the lines with {', '.join(names)} go last; compare answers with `validate --live`"


def _left(sites: Sequence[Site], show: Show) -> Iterator[Text]:
    unseen = [site for site in sites if site.status is Status.NEEDS_MARKER]
    if sites:
        yield line(f"Left {counted(len(sites), 'prompt')} unchanged", "bold")
    for site in (*(s for s in sites if s.status is not Status.NEEDS_MARKER), *unseen[:_MAX_UNSEEN]):
        yield from (Text("  ") + text for text in described(site, show))
    if len(unseen) > _MAX_UNSEEN:
        yield line(
            f"  and {len(unseen) - _MAX_UNSEEN:,} more needs-marker; `codemod check` lists them"
        )


def _rejected(sites: Sequence[Site], settings: Settings, show: Show) -> Iterator[Text]:
    found: dict[Send, list[str]] = defaultdict(list)
    repairable = False
    for send in dict.fromkeys(send for site in sites for send in site.sends):
        for rejection in rejections(send):
            if not (rejection.repaired and settings.adapt_params):
                found[send].append(f"{rejection.name}: {rejection.cure}")
                repairable = repairable or rejection.repaired
    if found:
        yield line("GPT-5.6 would reject these parameters", "bold yellow")
    for send, notes in found.items():
        yield from (line(f"  {where(send.place, show)}  {note}") for note in notes)
    if repairable:
        yield line("  --adapt-params repairs what it can, for the new model only")


def _next(changed: bool, left: Sequence[Site], dry_run: bool, paths: str) -> Iterator[Text]:
    if changed and dry_run:
        yield line("Next: run this again without --dry-run", "bold")
    elif changed:
        yield line(f"Next: codemod validate {paths}".rstrip(), "bold")
        yield line("Older models get the same requests as before. If your GPT-5.6 deployment has")
        yield line("a name of its own, list it in PROMPT_SPLIT_MODELS.")
    elif left:
        yield line("Next: `codemod explain FILE:LINE` shows a prompt with its cut", "bold")
