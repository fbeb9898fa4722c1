"""The tables, charts and token diffs of a validation report."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from codemod.report.document import (
    Bar,
    Block,
    Chart,
    Charts,
    Code,
    Paragraph,
    Quote,
    Table,
    Text,
    TokenDiff,
)
from codemod.report.numbers import counted, dollars, percent, whole
from codemod.traffic.excerpt import Fork
from codemod.validation.results import Arms, Figures, Route
from codemod.validation.totals import Arm, Totals

Labels = Mapping[Arm, str]
_LISTED_ROUTES, _QUOTED_LINES = 20, 15


def cost(totals: Totals) -> str:
    """Of 1,000 requests."""
    return "at most " * totals.is_bound + dollars(totals.cost_per_1000)


_ROWS: dict[str, Callable[[Totals], str]] = {
    "Input cost per 1,000 requests": cost,
    "Cached share of input": lambda t: percent(t.cached_share),
    "Cached tokens": lambda t: whole(t.cached_tokens),
    "Written tokens": lambda t: whole(t.cache_write_tokens),
    "Plain tokens": lambda t: whole(t.plain_tokens),
    "Tokens against provisioned capacity": lambda t: whole(t.capacity_tokens),
}
_TEXTS = {
    "identical": "the text is identical but for roles and boundaries",
    "reordered": "the same text is in another order",
    "different": "THE TEXT DIFFERS",
    "unchanged": "nothing changes",
}


def figures_table(figures: Figures, labels: Labels) -> Table:
    rows = [[name, *(show(figures.arms[arm]) for arm in labels)] for name, show in _ROWS.items()]
    rows.append(["Distinct prefixes", *(whole(figures.prefixes[arm]) for arm in labels)])
    if figures.later_turns["after"].requests:
        for name, turns in (("first", figures.first_turns), ("later", figures.later_turns)):
            title = f"Cached in {counted(turns['after'].requests, f'{name} turn')}"
            rows.append([title, *(percent(turns[arm].cached_share) for arm in labels)])
    return Table(["", *labels.values()], rows, stressed=3)


def charts(arms: Arms, labels: Labels) -> Charts:
    most = max(arms[arm].cost_per_1000 or 0 for arm in labels)
    costs, tokens = [], []
    for arm, label in labels.items():
        totals = arms[arm]
        length = (totals.cost_per_1000 or 0) / (most or 1)
        kind = "accent" if arm == "after" else "plain"
        costs.append(Bar(label, [(kind, length)], cost(totals)))
        counts = (totals.cached_tokens, totals.cache_write_tokens, totals.plain_tokens)
        shares = [totals.share(count) or 0 for count in counts]
        parts = list(zip(("cached", "written", "plain"), shares, strict=True))
        tokens.append(Bar(label, parts, f"{percent(totals.cached_share)} cached"))
    cost_chart = [Chart("Input cost per 1,000 requests", costs)] if most else []
    return Charts([*cost_chart, Chart("Input tokens", tokens, ("cached", "written", "plain"))])


def routes_table(routes: Sequence[Route]) -> Iterator[Block]:
    rows: list[list[Text]] = []
    for route in routes[:_LISTED_ROUTES]:
        before, after = route.figures.arms["before"], route.figures.arms["after"]
        rows.append(
            [
                Code(route.name),
                whole(after.requests),
                f"{percent(before.cached_share)} → {percent(after.cached_share)}",
                f"{cost(before)} → {cost(after)}",
                f"{route.figures.prefixes['before']:,} → {route.figures.prefixes['after']:,}",
            ]
        )
    head = ["Unmigrated → migrated", "Requests", "Cached", "Cost per 1,000", "Distinct prefixes"]
    yield Table(head, rows)
    if len(routes) > _LISTED_ROUTES:
        yield Paragraph(f"These are the largest {_LISTED_ROUTES} of {len(routes):,} routes.")


def token_diffs(route: Route) -> Iterator[Block]:
    diff, figures = route.diff, route.figures
    if diff.begins:
        yield Paragraph(("Prompt: ", Code(diff.begins)))
    yield Paragraph(_what_changes(figures))
    if diff.cut:
        moved = f" In this request {counted(diff.moved_tokens, 'token')} left the system role."
        caption = f"The arms are the same up to token {diff.cut.position:,}."
        caption += moved * bool(diff.moved_tokens)
        yield fork_diff(caption, diff.cut, "before", "after")
    if diff.moved_static:
        yield Paragraph("This static text now has the user role, and so less authority:")
        lines = [Code(line) for line in diff.moved_static]
        more = len(lines) - _QUOTED_LINES
        yield Quote(
            lines[:_QUOTED_LINES] + [Code(f"… and {counted(more, 'line')} more")] * (more > 0)
        )
    old, new = diff.before, diff.after
    captions = []
    if old and not figures.changed:
        if figures.arms["after"].cache_write_tokens:  # else there is no miss to explain
            captions = [(f"Two requests first differ {parting(old)}.", old)]
    elif old and new and (old.common, old.first, old.second) == (new.common, new.first, new.second):
        where = f"unmigrated {parting(old)}; migrated {parting(new)}"
        captions = [(f"Two requests first differ here: {where}.", old)]
    elif old and new:
        captions = [
            (f"Unmigrated, two requests first differ {parting(old)}.", old),
            (f"Migrated, the same two first differ {parting(new)}.", new),
        ]
    yield from (fork_diff(caption, fork, "one", "other") for caption, fork in captions)


def parting(fork: Fork) -> str:
    """The role is only named if it is one of the API's own."""
    places = {role: f"a {role} message" for role in ("system", "developer", "user", "tool")}
    places |= {"assistant": "an assistant message", "tools": "the tools or the schema"}
    return f"at token {fork.position + 1:,}, in {places.get(fork.role, 'a message')}"


def fork_diff(caption: Text, fork: Fork, first: str, second: str) -> TokenDiff:
    return TokenDiff(caption, fork.common, (first, fork.first), (second, fork.second))


def _what_changes(figures: Figures) -> str:
    found = [
        (words, figures.texts[kind]) for kind, words in _TEXTS.items() if kind in figures.texts
    ]
    return " ".join(f"In {counted(count, 'request')} {words}." for words, count in found)
