"""Remembers evaluations, and keeps tracing within its limits.

A remembered value is given again only where evaluating anew would give the same. So what one
message is found to hold does not depend on which messages were traced before it.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from codemod.analysis.template import Hole, gave_up
from codemod.analysis.trace.values import NOTHING, Frame, Value

MAX_STEPS = 12_000  # expressions for a message or a send, after which tracing stays in its function
MAX_SYSTEM_STEPS = 24_000  # the same for a system message, which strays stand in for less well
MAX_QUICK_STEPS = 1_000  # and where fewer hops are asked for: a client, or a parameter
MAX_SIDE_STEPS = 250  # expressions for one side value, or one shallow look
MAX_DEPTH = 300  # expressions in progress at once
MAX_HOPS = 9  # from a parameter to its callers' arguments, in a row

# "Reach" is how much further from here tracing may go. These use it up:
HOP = 2  # from a parameter to its callers
CALL = 1  # into a function, during a shallow look

_NO_CYCLE = sys.maxsize
_OUT_OF_STEPS = -1  # like a cycle that stays open until the next message
_T = TypeVar("_T")


@dataclass(eq=False, slots=True)
class Step:
    """One thing that was evaluated: an expression, a parameter, or a variable at some point."""

    frame: Frame | None
    key: object
    asked: list[Step] = field(default_factory=list)  # what its evaluation needed
    results: list[_Result] = field(default_factory=list)


class _TooCostly(BaseException):
    """Ends a bounded look. It is no `Exception`, so that nothing on its way can catch it."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps = set(steps)  # what the evaluations that it has ended so far had needed


@dataclass(eq=False, slots=True)
class _Result:
    step: Step
    value: Value
    needs: list[_Result | None]  # None for a bounded look that was given up
    shallow: bool
    reach: int  # what the evaluation had
    left: int  # the least that it had left on the way; below 0 if it wanted more
    _steps: tuple[Step, ...] | None = None  # a set would take six times the memory

    def steps(self) -> tuple[Step, ...]:
        """All that evaluating it anew would take. Raises `_TooCostly` if those are too many."""
        steps = self.steps_if_few()
        if not steps:
            raise _TooCostly
        return steps

    def steps_if_few(self) -> tuple[Step, ...]:
        if self._steps is None:
            self._steps = tuple(self._gather_steps())
        return self._steps

    def _gather_steps(self) -> set[Step]:
        """Empty if they are too many."""
        steps: set[Step] = set()
        seen: set[_Result] = set()
        pending: list[_Result | None] = [self]
        while pending:
            needed = pending.pop()
            if needed is None:
                return set()
            if needed in seen:
                continue
            seen.add(needed)
            if needed._steps is None:
                steps.add(needed.step)
                pending += needed.needs
            elif needed._steps:
                steps.update(needed._steps)
            else:
                return set()
            if len(steps) > MAX_SIDE_STEPS:
                return set()
        return steps

    def holds_for(self, reach: int) -> bool:
        """With more reach it is the same only if it never ran out."""
        if self.left < 0:
            return reach == self.reach
        return reach >= self.reach - self.left


@dataclass(slots=True)
class _Search:
    """The evaluations in progress, each with a number that tells which began first.

    In `a = b; b = a + "x"`, `b` is evaluated while `a` is in progress, and takes `a` for nothing.
    That `b` is good only until `a` is done, so it is kept in `tentative`, with the number of `a`.
    """

    shallow: bool
    running: dict[Step, int] = field(default_factory=dict)
    tentative: dict[tuple[Step, int], tuple[_Result, int]] = field(default_factory=dict)


class Memo:
    def __init__(self) -> None:
        self._steps: dict[tuple[Frame | None, object], Step] = {}
        self._search = _Search(shallow=False)
        self._unfinished: dict[tuple[Step, int], Value] = {}  # what used up a whole budget
        # What a step had needed when a bounded look ended inside it, by shallowness and reach.
        self._interrupted: dict[tuple[Step, bool, int], tuple[Step, ...]] = {}
        self._asker: Step | None = None
        self._needs: list[_Result | None] = []
        self._counted: set[Step] | None = None  # all that the current bounded look has needed
        self._budget = self._steps_left = MAX_STEPS
        self._depth = 0
        self._reach = MAX_HOPS * HOP
        self.evaluations = 0
        # About the evaluation in progress:
        self._least_reach = self._reach
        self._open_cycle = _NO_CYCLE  # the number of the earliest unfinished step that it met

    @property
    def is_shallow(self) -> bool:
        return self._search.shallow

    @property
    def is_spent(self) -> bool:
        return self._steps_left <= 0

    def restart(self, hops: int = MAX_HOPS, steps: int | None = None) -> None:
        """A new budget, for the next message or send."""
        self._budget = steps or (MAX_STEPS if hops >= MAX_HOPS else MAX_QUICK_STEPS)
        self._steps_left, self._reach = self._budget, hops * HOP
        self._search.tentative.clear()
        self._needs = []

    def once(self, frame: Frame | None, key: object, compute: Callable[[], Value]) -> Value:
        """The remembered value, or else that of `compute`. A cycle yields nothing."""
        step = self._steps.get((frame, key))
        if step is None:
            step = self._steps[frame, key] = Step(frame, key)
        if self._asker is not None:
            self._asker.asked.append(step)
        search = self._search
        if step in search.running:
            self._open_cycle = min(self._open_cycle, search.running[step])
            return NOTHING
        for result in step.results:
            if result.shallow == search.shallow and result.holds_for(self._reach):
                return self._reuse(result)
        if search.tentative and (step, self._reach) in search.tentative:
            result, cycle = search.tentative[step, self._reach]
            self._open_cycle = min(self._open_cycle, cycle)
            return self._reuse(result)
        if self._steps_left <= -MAX_STEPS or self._depth >= MAX_DEPTH:
            self._open_cycle = _OUT_OF_STEPS
            return gave_up("an expression", "is too deep or too branched")
        if self._depth > 0 or search.shallow or self._steps_left < self._budget:
            return self._evaluate(step, compute)
        return self._evaluate_first(step, compute)

    def _evaluate_first(self, step: Step, compute: Callable[[], Value]) -> Value:
        """What a whole budget was too small for is not tried again with the next."""
        if (step, self._reach) in self._unfinished:
            return self._unfinished[step, self._reach]
        value = self._evaluate(step, compute)
        if self._steps_left <= 0:
            self._unfinished[step, self._reach] = value
        return value

    def _reuse(self, result: _Result) -> Value:
        used = result.reach - result.left
        self._least_reach = min(self._least_reach, self._reach - used)
        self._needs.append(result)
        if self._counted is not None:
            # What is remembered counts as if it were evaluated now, or the order would matter.
            self._counted.update(result.steps())
            if len(self._counted) > MAX_SIDE_STEPS:
                raise _TooCostly
        return result.value

    def _evaluate(self, step: Step, compute: Callable[[], Value]) -> Value:
        if self._counted is not None:
            self._count(step, self._counted)
        search, asker, outer_needs = self._search, self._asker, self._needs
        needs = self._needs = []
        outer_least, outer_cycle = self._least_reach, self._open_cycle
        tentative_before = len(search.tentative)
        self.evaluations += 1
        number = search.running[step] = self.evaluations
        self._asker, self._least_reach, self._open_cycle = step, self._reach, _NO_CYCLE
        self._steps_left -= 1
        self._depth += 1
        try:
            value = compute()
        except _TooCostly as ending:
            self._note_interrupted(step, needs, number, ending)
            self._open_cycle = min(self._open_cycle, outer_cycle)
            raise
        finally:
            del search.running[step]
            self._asker, self._needs = asker, outer_needs
            self._depth -= 1
        result = _Result(step, value, needs, search.shallow, self._reach, self._least_reach)
        outer_needs.append(result)
        if self._open_cycle < number:
            search.tentative[step, self._reach] = result, self._open_cycle
            self._open_cycle = min(self._open_cycle, outer_cycle)
        else:
            step.results.append(result)
            while len(search.tentative) > tentative_before:
                search.tentative.popitem()
            self._open_cycle = outer_cycle
        self._least_reach = min(self._least_reach, outer_least)
        return value

    def _count(self, step: Step, counted: set[Step]) -> None:
        """End the look now if it cannot get as far into `step` as an earlier one did."""
        counted.add(step)
        if len(counted) > MAX_SIDE_STEPS:
            raise _TooCostly([step])
        needed = self._interrupted.get((step, self._search.shallow, self._reach))
        if needed and len(counted.union(needed)) > MAX_SIDE_STEPS:
            raise _TooCostly(needed)

    def _note_interrupted(
        self, step: Step, needs: list[_Result | None], number: int, ending: _TooCostly
    ) -> None:
        ending.steps.add(step)
        for result in needs:
            if result:
                ending.steps.update(result.steps_if_few())
        if self._open_cycle >= number:  # or else it needs other steps when it is begun elsewhere
            self._interrupted[step, self._search.shallow, self._reach] = tuple(ending.steps)

    def steps_of(self, compute: Callable[[], object]) -> list[Step]:
        """Run `compute`, and give the steps that it asked for directly."""
        asker, root = self._asker, Step(None, None)
        self._asker = root
        try:
            compute()
        finally:
            self._asker = asker
        return root.asked

    def can_spend(self, cost: int) -> bool:
        self._least_reach = min(self._least_reach, self._reach - cost)
        return self._reach >= cost

    def spend(self, cost: int, name: str, compute: Callable[[], Value]) -> Value:
        """Go a hop or a call further. Where that is too far, the value is an unknown hole."""
        if not self.can_spend(cost):
            return self._not_followed(name, "passes through too many functions")
        if self._steps_left <= 0:
            self._open_cycle = _OUT_OF_STEPS
            return self._not_followed(name, "is too branched")
        self._reach -= cost
        try:
            return compute()
        finally:
            self._reach += cost

    def _not_followed(self, name: str, why: str) -> Hole:
        if self.is_shallow:
            return Hole(name)
        return gave_up(name, why)

    def aside(self, compute: Callable[[], _T]) -> _T | None:
        """Evaluate a side value, with full reach but few steps. None if they are not enough."""
        if self._counted is None:
            return self._bounded(_Search(shallow=False), MAX_HOPS * HOP, compute)
        return self._in_search(self._search, MAX_HOPS * HOP, compute)

    def shallow(self, reach: int, compute: Callable[[], _T]) -> _T | None:
        """Evaluate with no more than `reach`, and few steps. None if they are not enough."""
        if self.is_shallow:
            return self._shallower(reach, compute)
        if self._counted is None:
            return self._bounded(_Search(shallow=True), reach, compute)
        return self._in_search(_Search(shallow=True), reach, compute)

    def _bounded(self, search: _Search, reach: int, compute: Callable[[], _T]) -> _T | None:
        """Bounded looks inside this one share its steps, and are given up with it."""
        open_cycle = self._open_cycle
        self._counted = set()
        try:
            return self._in_search(search, reach, compute)
        except _TooCostly:
            self._open_cycle = open_cycle
            self._needs.append(None)
            return None
        finally:
            self._counted = None

    def _shallower(self, reach: int, compute: Callable[[], _T]) -> _T:
        """A shallow look inside another has less reach than that one."""
        outer_reach, outer_least = self._reach, self._least_reach
        self._reach = self._least_reach = max(min(outer_reach - CALL, reach), 0)
        given = self._reach
        try:
            return compute()
        finally:
            used = min(given - self._least_reach, reach)
            self._reach = outer_reach
            self._least_reach = outer_least
            if used:
                self._least_reach = min(outer_least, outer_reach - CALL - used)

    def apart(self, reach: int, compute: Callable[[], _T]) -> _T:
        """A shallow look with a budget of its own, for a fact that is kept for all messages."""
        outer = self._steps_left, self._open_cycle, self._asker, self._needs, self._counted
        self._steps_left, self._asker, self._needs, self._counted = MAX_STEPS, None, [], None
        try:
            return self._in_search(_Search(shallow=True), reach, compute)
        finally:
            self._steps_left, self._open_cycle, self._asker, self._needs, self._counted = outer

    def _in_search(self, search: _Search, reach: int, compute: Callable[[], _T]) -> _T:
        outer = self._search, self._reach, self._least_reach
        self._search, self._reach = search, reach
        try:
            return compute()
        finally:
            self._search, self._reach, self._least_reach = outer
