"""Which rules run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from codemod.errors import UserError
from codemod.rules.catalog import RULES
from codemod.rules.rule import Rule


@dataclass(frozen=True)
class Choice:
    """Codes or their prefixes, from the settings or from flags."""

    select: Sequence[str] = ()
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()


def prefixes(lists: Iterable[str]) -> list[str]:
    return [word.upper() for text in lists for word in re.findall(r"[^\s,]+", text)]


def selected(*choices: Choice) -> tuple[Rule, ...]:
    """A later choice overrules an earlier one. Within one the longer prefix wins, then `ignore`."""
    on = {rule.code: True for rule in RULES}
    for choice in choices:
        on = dict.fromkeys(on, False) if choice.select else on
        wanted = [(prefix, True) for prefix in _known([*choice.select, *choice.extend_select])]
        unwanted = [(prefix, False) for prefix in _known(choice.ignore)]
        for prefix, runs in sorted(wanted + unwanted, key=lambda pair: len(pair[0])):
            on |= {code: runs for code in on if code.startswith(prefix)}
    return tuple(rule for rule in RULES if on[rule.code])


def _known(lists: Sequence[str]) -> list[str]:
    found = prefixes(lists)
    span = f"a code from {RULES[0].code} to {RULES[-1].code}, or the start of one"
    if lists and not found:
        raise UserError(f"the list of rules is empty: give {span}")
    for prefix in found:
        if not any(rule.code.startswith(prefix) for rule in RULES):
            meant = next((rule.code for rule in RULES if rule.name.upper() == prefix), span)
            raise UserError(f"no rule has the code {prefix!r}: give {meant}")
    return found
