"""Picks two requests of a route, and shows what the migration does to their tokens."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from codemod.provider.prompt import SYSTEM_ROLES, Prompt, read_prompt
from codemod.provider.shape import Shape, shape_of
from codemod.provider.tokens import encode
from codemod.traffic.excerpt import first_words, fork_of
from codemod.traffic.masking import Public, Shared, is_sampled, lines_of
from codemod.validation.results import Diff

_BEST = 3  # of the ranks of a second example


@dataclass(frozen=True)
class Known:
    """What source and markers say of a request."""

    static: Sequence[str] = ()
    place: str | None = None  # of its template. With one, `static` is all of the literal text.


class View(NamedTuple):
    body: dict[str, Any]
    prompt: Prompt
    shape: Shape


def view_of(body: dict[str, Any]) -> View:
    prompt = read_prompt(body)
    return View(body, prompt, shape_of(body, prompt))


def compare_text(before: Prompt, after: Prompt) -> str:
    """unchanged; identical, but for roles and boundaries; reordered; or different."""
    if before == after:
        return "unchanged"
    old, new = _whole(before), _whole(after)
    if old == new:
        return "identical"
    return "reordered" if len(old) == len(new) and Counter(old) == Counter(new) else "different"


def _whole(prompt: Prompt) -> str:
    blocks = [block.text for message in prompt.messages for block in message.blocks]
    return "".join([prompt.preamble, *blocks])


class Examples:
    def __init__(self) -> None:
        self._first: tuple[View, View] | None = None
        self._second: tuple[View, View] | None = None
        self._rank = 0
        self._seen = 0
        self._static, self._either = Shared(), Shared()

    def add(self, before: View, after: View) -> None:
        self._seen += 1
        if self._choose(before, after) or is_sampled(self._seen):
            static, variable = _sides(before.prompt, after.prompt)
            self._static.add(before.shape.digest, static)
            self._either.add(before.shape.digest, static, variable)

    def _choose(self, before: View, after: View) -> bool:
        changed = before.prompt != after.prompt
        if self._first is None or (changed and self._first[0].prompt == self._first[1].prompt):
            self._first, self._second, self._rank = (before, after), self._first, 0
            return True
        if self._rank == _BEST:
            return False
        # The best second request missed the first one's prefix before, and shares it after.
        old, new = (view.shape for view in self._first)
        rank = (before.shape.digest != old.digest) * (
            1 + (before.shape.prefix != old.prefix) + (after.shape.prefix == new.prefix)
        )
        if rank <= self._rank:
            return False
        self._second, self._rank = (before, after), rank
        return True

    @property
    def body(self) -> dict[str, Any]:
        assert self._first
        return self._first[0].body

    def diff(self, known: Known, *, show_text: bool) -> Diff:
        assert self._first
        before, after = (view.prompt for view in self._first)
        heads = lines_of(known.static) | (self._static if known.place else self._either).heads
        public = Public(heads, everything=show_text)
        moved = _left_system(before, after)
        static = Public(heads)
        lines = [line[: static.length(line)].strip() for line in moved.split("\n")]
        return Diff(
            begins=first_words(before, public),
            cut=fork_of(before, after, public),
            before=self._second and fork_of(before, self._second[0].prompt, public),
            after=self._second and fork_of(after, self._second[1].prompt, public),
            moved_tokens=len(encode(moved)),
            moved_static=tuple(dict.fromkeys(line for line in lines if line)),
        )


def _sides(before: Prompt, after: Prompt) -> tuple[list[str], list[str]]:
    """The texts of an opening that are before its cut, and the others."""
    system = [message.text for message in before.system]
    if before == after:
        return [], system
    blocks = [block for message in after.opening for block in message.blocks]
    for index, block in enumerate(blocks):
        if block.breakpoint:
            rest = [later.text for later in blocks[index + 1 : index + 2]]
            mixed = any(block.text + "".join(rest) == m.text for m in before.opening)
            static = [earlier.text for earlier in blocks[: index + 1]]
            return static, [*system, *(rest if mixed else [_left_system(before, after)])]
    return [message.text for message in after.system], [*system, _left_system(before, after)]


def _left_system(before: Prompt, after: Prompt) -> str:
    """The text that had a system role, and now has another."""
    was = "".join(m.text for m in before.messages if m.role in SYSTEM_ROLES)
    kept = "".join(m.text for m in after.messages if m.role in SYSTEM_ROLES)
    others = "\n".join(m.text for m in after.messages if m.role not in SYSTEM_ROLES)
    if was.startswith(kept) and was[len(kept) :] in others:
        return was[len(kept) :]
    stayed = lines_of([kept])
    lines = [line for line in was.split("\n") if line.strip() not in stayed]
    return "\n".join(line for line in lines if line.strip() and line.strip() in others)
