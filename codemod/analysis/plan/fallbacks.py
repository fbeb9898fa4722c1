"""litellm gives its fallbacks the same request, so one outside the gate keeps it from being cut."""

from collections.abc import Iterable, Iterator

from codemod.analysis.find.sends import Found
from codemod.analysis.template import Text
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.provider.models import stops_at_boundaries


def warnings(t: Tracer, sends: Iterable[Found]) -> Iterator[str]:
    for found in sends:
        given = found.arguments.at(None, "fallbacks") if found.send.client == "litellm" else None
        if given is None:
            continue
        t.restart()
        leaves = list(verdicts.leaves([given.get()]))
        names = [leaf.exact for leaf in leaves if isinstance(leaf, Text) and leaf.exact]
        older = next((name for name in names if not stops_at_boundaries(name)), None)
        if older or (leaves and not names):
            which = f"falls back to {older}" if older else "has fallbacks"
            yield f"litellm {which}; nothing is cut unless PROMPT_SPLIT_MODELS has every fallback"
