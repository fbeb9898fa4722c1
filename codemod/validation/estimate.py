"""Requests made up from traced templates, for a project that has no traffic to show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from codemod.analysis.sites import Cause, Piece, Site, Status
from codemod.provider.parameters import UNKNOWN, Rejection, rejected
from codemod.provider.tokens import count
from codemod.runtime.prompt_layout import Layout
from codemod.traffic.row import Row
from codemod.validation.pairing import Case, case_of
from codemod.validation.results import Refused
from codemod.validation.templates import confirmed_cut, is_cut, split

REQUESTS = 200  # for each prompt
ASSUMED_MODEL = "gpt-4o"
_GAP = 10  # seconds between the requests of one prompt
_QUESTION = 50  # tokens, also of a hole that nothing more is known about
_SIZES = {Cause.HISTORY: 300, Cause.RETRIEVED: 1000, Cause.INPUT: _QUESTION, None: _QUESTION}
_SMALL = 5  # tokens of a name, an id or a clock
_LEFT_OUT = (Status.OK, Status.TOO_SHORT, Status.OTHER_PROVIDER, Status.IGNORED)


@dataclass(frozen=True)
class Estimate:
    sites: tuple[Site, ...]
    layout: Layout
    gated: bool

    def __iter__(self) -> Iterator[Case]:
        names = _names(self.sites)
        for number in range(REQUESTS):
            for site, name in zip(self.sites, names, strict=True):
                yield self._case(site, name, number)

    def _case(self, site: Site, name: str, number: int) -> Case:
        texts = [_filled(piece, number) for piece in site.template]
        lead = "".join(_filled(piece, number) for piece in site.lead)
        messages = [{"role": "system", "content": lead}] if lead else []
        index = len(messages)
        messages.append({"role": site.role, "content": "".join(texts)})
        if site.role != "user":
            messages.append({"role": "user", "content": _filler(number, _QUESTION)})
        body = {"model": _model(site), "messages": messages, **_preamble(site)}
        cut = None
        if is_cut(site):
            cut = confirmed_cut(body, index, split(site, texts), site, self.layout)
        row = Row(body, str(site.place), time=number * _GAP, route=name)
        return case_of(row, cut, "template", self.layout if self.gated else None)

    def refused(self, model: str) -> tuple[Refused, ...]:
        """From the sends' arguments, which made-up requests do not have."""
        found: Counter[Rejection] = Counter()
        for site in self.sites:
            own: set[Rejection] = set()
            for send in site.sends:
                values: dict[str, Any] = {
                    p.name: UNKNOWN if p.literal is None else p.literal for p in send.parameters
                }
                own |= set(rejected(values, send.api, model))
            repairs = self.layout.adapt_params
            found.update(r for r in sorted(own, key=str) if not (repairs and r.repaired))
        return tuple(Refused(rejection, sites * REQUESTS) for rejection, sites in found.items())

    @property
    def assumptions(self) -> tuple[str, ...]:
        pieces = [piece for site in self.sites for piece in site.lead + site.template]
        stated = [
            f"Each prompt that varies gets {REQUESTS} made-up requests, {_GAP} seconds apart, "
            "so all prompts weigh the same. Prompts that are short or static are left out.",
            f"Every per-request value is new: {_SIZES[Cause.RETRIEVED]:,} tokens of retrieved "
            f"text, {_SIZES[Cause.HISTORY]} of history, {_SMALL} for a name, id or clock, and "
            f"{_QUESTION} for the question or anything else.",
            "Settings and variants keep one value. Each further variant costs one more write.",
        ]
        if any(piece.unsized for piece in pieces):
            stated.append(
                "Some static text is not in the source, and is counted as empty. "
                "The real saving is larger: use --traffic."
            )
        if any(_named_model(site) is None for site in self.sites):
            stated.append(
                f"Where the source does not name today's model, it is {ASSUMED_MODEL}. "
                "--current-model changes that."
            )
        return tuple(stated)


def estimate(sites: Sequence[Site], layout: Layout, *, gated: bool = True) -> Estimate:
    varying = [site for site in sites if site.status not in _LEFT_OUT and site.cut is not None]
    return Estimate(tuple(varying), layout, gated)


def _names(sites: Sequence[Site]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for site in sites:
        place = str(site.place)
        seen[place] += 1
        names.append(place if seen[place] == 1 else f"{place} ({seen[place]})")
    return names


def _filled(piece: Piece, number: int) -> str:
    if piece.verdict.static:
        return piece.text
    return _filler(number, _SIZES.get(piece.cause, _SMALL))


def _filler(number: int, tokens: int) -> str:
    """Its first token differs from that of every other request."""
    return f"{number:03}" + " word" * (tokens - 1)


def _preamble(site: Site) -> dict[str, Any]:
    """Tools or a schema of the size that analysis counted."""
    static, _ = split(site, [piece.text for piece in site.template])
    size = site.static_tokens - count(static) - count("".join(piece.text for piece in site.lead))
    for name in ("tools", "functions", "response_format", "text_format", "text"):
        if size > _QUESTION and any(send.parameter(name) for send in site.sends):
            filler = {"type": "json_schema", "description": _filler(0, size - 10)}
            return (
                {"tools": [filler]}
                if name in ("tools", "functions")
                else {"response_format": filler}
            )
    return {}


def _named_model(site: Site) -> str | None:
    models = [found.literal for send in site.sends if (found := send.parameter("model"))]
    return next((model for model in models if isinstance(model, str)), None)


def _model(site: Site) -> str:
    return _named_model(site) or ASSUMED_MODEL
