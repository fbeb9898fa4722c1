"""The running sums of one route."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from codemod.validation.diff import Examples, View, compare_text
from codemod.validation.results import Arms, Figures
from codemod.validation.totals import Arm, Totals
from codemod.validation.turns import ONE_TURN, depth


class Ledger:
    def __init__(self) -> None:
        self.examples = Examples()
        self.by_depth: defaultdict[int, dict[Arm, Totals]] = defaultdict(dict)
        self.prefixes: defaultdict[Arm, set[int]] = defaultdict(set)
        self.sources: Counter[str] = Counter()
        self.texts: Counter[str] = Counter()

    def add(self, source: str, views: Mapping[Arm, View], totals: Arms) -> None:
        before, after = views["before"], views["after"]
        sums = self.by_depth[depth(before.body, before.prompt)]
        for arm, view in views.items():
            sums[arm] = sums[arm] + totals[arm] if arm in sums else totals[arm]
            self.prefixes[arm].add(hash(view.shape.prefix))
        self.sources[source] += 1
        self.texts[compare_text(before.prompt, after.prompt)] += 1
        self.examples.add(before, after)

    def turns(self, *, later: bool) -> list[Arms]:
        first = min(self.by_depth) + ONE_TURN
        return [sums for found, sums in self.by_depth.items() if (found >= first) == later]


def figures_of(ledgers: Sequence[Ledger], arms: Sequence[Arm]) -> Figures:
    def total(parts: Iterable[Arms]) -> Arms:
        kept = list(parts)
        return {arm: sum((part[arm] for part in kept), Totals()) for arm in arms}

    first = total(sums for ledger in ledgers for sums in ledger.turns(later=False))
    later = total(sums for ledger in ledgers for sums in ledger.turns(later=True))
    return Figures(
        arms=total([first, later]),
        first_turns=first,
        later_turns=later,
        prefixes={
            arm: len({p for ledger in ledgers for p in ledger.prefixes[arm]}) for arm in arms
        },
        sources=sum((ledger.sources for ledger in ledgers), Counter[str]()),
        texts=sum((ledger.texts for ledger in ledgers), Counter[str]()),
    )
