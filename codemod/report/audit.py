"""The report of `codemod audit`."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from codemod.report.caveats import left_out
from codemod.report.document import (
    Block,
    Bullets,
    Code,
    Document,
    Paragraph,
    Section,
    Table,
    Text,
    Verdict,
)
from codemod.report.numbers import counted, percent, whole
from codemod.report.routes import fork_diff, parting
from codemod.report.validation_json import faults_json
from codemod.traffic.audit import HOT, Audit, Hits, RouteAudit

VERSION = 1
_FEW_PER_KEY = 3  # requests


def audit_json(audit: Audit) -> dict[str, Any]:
    routes = [
        {
            "name": route.name,
            "begins": route.begins,
            "requests": route.requests,
            "models": route.models,
            "basis": route.basis,
            "usage": asdict(route.hits),
            **_rates(route.hits),
            "simulated_token_hit_rate_on_gpt_5_6": route.cached_on_new_model,
            "distinct_system_messages": route.distinct_systems,
            "distinct_prefixes": route.distinct_prefixes,
            "distinct_keys": route.distinct_keys,
            "requests_with_key": route.keyed_requests,
            "hot_prefixes": [asdict(prefix) for prefix in route.hot],
            "first_divergence": route.fork and asdict(route.fork),
            "suggested_markers": route.markers,
        }
        for route in audit.routes
    ]
    return {"version": VERSION, "routes": routes, **faults_json(audit.faults)}


def audit_document(audit: Audit) -> Document:
    routes = audit.routes
    requests = counted(sum(route.requests for route in routes), "request")
    markers = dict.fromkeys(marker for route in routes for marker in route.markers)
    cuttable = sum(bool(route.markers) for route in routes)
    title = (
        f"{requests} in {counted(len(routes), 'route')}; {cuttable or 'none'} would gain from a cut"
    )
    lines: list[Text] = [*left_out(audit.faults)]
    if markers:
        lines.append(("To see how much, run ", Code("codemod validate --traffic FILE"), " with:"))
        lines += [("  ", Code(f"--marker {_typed(marker)}")) for marker in markers]
    verdict = Verdict("warning" if markers else "neutral", title, lines)
    sections = [Section(("Route ", Code(route.name)), list(_route(route))) for route in routes]
    return Document("Prompt cache audit", [verdict, *sections])


def _rates(hits: Hits) -> dict[str, float | None]:
    ratios = {
        "token_hit_rate": (hits.cached_tokens, hits.input_tokens),
        "request_hit_rate": (hits.hits, hits.requests),
        "eligible_hit_rate": (hits.hits, hits.eligible),
    }
    return {name: part / total if total else None for name, (part, total) in ratios.items()}


def _route(route: RouteAudit) -> Iterator[Block]:
    hits, (tokens, requests, eligible) = route.hits, _rates(route.hits).values()
    basis = "simulated: the log has no usage"
    if route.basis == "reported":
        basis = f"as reported for {counted(hits.requests, 'request')}"
    written = whole(hits.cache_write_tokens)
    if 0 < hits.requests_with_writes_known < hits.requests:
        written = f"at least {written}"
    rows: list[list[Text]] = [
        ["Model", Code(", ".join(route.models[:3]))],
        ["Input tokens read from the cache", percent(tokens)],
        ["Requests with a hit", percent(requests)],
        ["Of those long enough for one", percent(eligible) if hits.eligible else "–"],
        ["Tokens written", written],
        ["Read on GPT-5.6 as they are (simulated)", percent(route.cached_on_new_model)],
        ["Distinct system messages", whole(route.distinct_systems)],
        ["Distinct prefixes", whole(route.distinct_prefixes)],
        ["Distinct cache keys in the log", whole(route.distinct_keys)],
    ]
    if route.begins:
        yield Paragraph(("Prompt: ", Code(route.begins)))
    yield Table([counted(route.requests, "request"), basis], rows)
    if route.fork:
        yield fork_diff(f"Requests first differ {parting(route.fork)}.", route.fork, "one", "other")
    if advice := list(_advice(route)):
        yield Bullets(advice)


def _advice(route: RouteAudit) -> Iterator[Text]:
    for marker in route.markers:
        yield ("Suggested: ", Code(f"--marker {_typed(marker)}"))
    if route.marked_role == "user":
        yield ("The cut is inside a user message, so it needs ", Code("--breakpoints"), ".")
    if not route.hits.eligible:
        yield "No request reaches the 1,024 tokens that caching starts at."
    elif not route.markers and 2 * route.distinct_prefixes > route.requests > 3:
        yield (
            "Most prefixes are new, and no cut would leave a long shared one. ",
            Code("codemod check"),
            " can say what changes so early.",
        )
    if route.distinct_keys > 1 and route.keyed_requests < _FEW_PER_KEY * route.distinct_keys:
        yield "Nearly every request has its own cache key. Use one key for each static prefix."
    for prefix in route.hot[:3]:
        yield (
            f"Hot prefix {prefix.digest}: up to {prefix.peak_per_minute:,} requests a minute on "
            f"one key. Azure spills over at about {HOT}; spread them over a few keys."
        )


def _typed(marker: str) -> str:
    text = marker.replace("\n", "\\n").replace("\t", "\\t")
    reads_better = "'" in text and not set(text) & set('"$`!')
    return f'"{text}"' if reads_better else shlex.quote(text)
