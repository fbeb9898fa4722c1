"""Requests made up from traced templates, for a project that has no traffic to show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from codemod.analysis.sites import Cause, Piece, Site, Status
from codemod.migration import rejections
from codemod.provider.parameters import Rejection
from codemod.provider.tokens import count
from codemod.traffic.row import Row
from codemod.validation.pairing import Case, Migrated
from codemod.validation.results import Refused
from codemod.validation.templates import confirmed_cut, is_cut, split

REQUESTS = 200  # for each prompt
ASSUMED_MODEL = "gpt-4o"
_GAP = 10  # seconds between the requests of one prompt
_QUESTION = 50  # tokens, also of a hole that nothing more is known about
_SIZES = {Cause.HISTORY: 300, Cause.RETRIEVED: 1000, Cause.INPUT: _QUESTION, None: _QUESTION}
_SMALL = 5  # tokens of a name, an id or a clock
_LEFT_OUT = (
    Status.OK,
    Status.TOO_SHORT,
    Status.OTHER_PROVIDER,
    Status.IGNORED,
    Status.NEEDS_MARKER,
)


@dataclass(frozen=True)
class Estimate:
    sites: tuple[Site, ...]
    code: Migrated

    def __iter__(self) -> Iterator[Case]:
        names = _names(self.sites)
        for number in range(REQUESTS):
            for index, (site, name) in enumerate(zip(self.sites, names, strict=True)):
                yield self._case(site, name, f"{number:03}{index:03}", number * _GAP)

    def _case(self, site: Site, name: str, serial: str, time: int) -> Case:
        texts = [_filled(piece, serial) for piece in site.template]
        lead = "".join(_filled(piece, serial) for piece in site.lead)
        messages = [{"role": "system", "content": lead}] if lead else []
        index = len(messages)
        messages.append({"role": site.role, "content": "".join(texts)})
        if site.role != "user":
            messages.append({"role": "user", "content": _filler(serial, _QUESTION)})
        body = {"model": _model(site), "messages": messages, **_preamble(site)}
        cut = None
        if is_cut(site):
            cut = confirmed_cut(body, index, split(site, texts), site, self.code.layout)
        row = Row(body, str(site.place), time=time, route=name)
        return self.code.case(row, cut, "template")

    def refused(self, model: str) -> tuple[Refused, ...]:
        """From the sends' arguments, which made-up requests do not have."""
        found: Counter[Rejection] = Counter()
        for site in self.sites:
            own = {found for send in site.sends for found in rejections(send, model)}
            repairs = self.code.layout.adapt_params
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


def estimate(sites: Sequence[Site], code: Migrated) -> Estimate:
    varying = {
        (site.place, site.lead, site.template): site
        for site in sites
        if site.status not in _LEFT_OUT
        and not all(piece.verdict.static for piece in site.lead + site.template)
    }
    return Estimate(tuple(varying.values()), code)


def _names(sites: Sequence[Site]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for site in sites:
        place = str(site.place)
        seen[place] += 1
        names.append(place if seen[place] == 1 else f"{place} ({seen[place]})")
    return names


def _filled(piece: Piece, serial: str) -> str:
    if piece.verdict.static:
        return piece.text
    return _filler(serial, _SIZES.get(piece.cause, _SMALL))


def _filler(serial: str, tokens: int) -> str:
    """`serial` is two tokens that no other request has."""
    return serial + " word" * (tokens - 2)


def _preamble(site: Site) -> dict[str, Any]:
    """Tools or a schema of the size that analysis counted."""
    static, _ = split(site, [piece.text for piece in site.template])
    size = site.static_tokens - count(static) - count("".join(piece.text for piece in site.lead))
    for name in ("tools", "functions", "response_format", "text_format", "text"):
        if size > _QUESTION and any(send.parameter(name) for send in site.sends):
            filler = {"type": "json_schema", "description": _filler("", size - 8)}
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
