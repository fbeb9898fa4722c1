"""The order in which pairs are sent."""

from collections.abc import Iterator, Sequence

from codemod.runtime.prompt_layout import messages_of
from codemod.validation.live.request import Body
from codemod.validation.live.results import Arm
from codemod.validation.pair import Pair


def in_order(pairs: Sequence[Pair]) -> list[int]:
    """Indexes, by time if every row has one."""
    timed = all(pair.row.time is not None for pair in pairs)
    return sorted(range(len(pairs)), key=lambda index: (timed and pairs[index].row.time) or 0)


def arms_of(position: int) -> tuple[Arm, Arm]:
    """Each arm goes first half of the time, in a pattern with no period for traffic to match."""
    return ("after", "before") if position.bit_count() % 2 else ("before", "after")


def continues(later: Body, earlier: Body) -> bool:
    """Might this be a later turn of the same conversation? A wrong yes only costs time.

    History may sit in any message, also in the system message, so we look for the earlier
    request's last words anywhere.
    """
    said = [text for role, text in _texts(earlier) if role == "user"]
    return bool(said) and any(said[-1].strip() in text for _, text in _texts(later))


def _texts(body: Body) -> Iterator[tuple[object, str]]:
    for message in messages_of(body):
        content = message.get("content") if isinstance(message, dict) else None
        for block in content if isinstance(content, list) else [content]:
            text = block.get("text") if isinstance(block, dict) else block
            if isinstance(text, str):
                yield message.get("role"), text
