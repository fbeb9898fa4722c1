"""Which expressions a value is made from. A traced value has forgotten slices, sets and digests."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from codemod.analysis.modules import Module
from codemod.analysis.sites import Place
from codemod.analysis.syntax import last_name
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.memo import Step
from codemod.analysis.trace.names import segments, words
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Frame, Lazy

# These pass on the items of their arguments, in order.
_COPIES = frozenset(
    {"list", "tuple", "dict", "copy", "deepcopy", "cast", "filter", "map", "zip", "enumerate"}
    | {"reversed", "chain", "fromkeys", "join", "str", "dumps", "format"}
)


@dataclass(frozen=True)
class Origin:
    """An expression that the tracer evaluated on its way to a value."""

    node: ast.expr
    frame: Frame
    step: Step

    @property
    def module(self) -> Module:
        return self.frame.module

    @property
    def place(self) -> Place:
        return self.module.place(self.node)

    @property
    def words(self) -> frozenset[str]:
        """{"chat", "history"} for `self.chat_history` and for `state["chat_history"]`."""
        names = segments(self.node)
        return words(names[-1]) if names else frozenset()

    def inputs(self) -> list["Origin"]:
        """Whatever this was computed from."""
        return _expressions(self.step.asked, asker=None)

    def parts(self) -> list["Origin"]:
        """The inputs whose items can end up in this: `a` in `list(a)`, but not in `len(a)`."""
        return _expressions(self.step.asked, asker=self.step)


def trace(tracer: Tracer, lazy: Lazy, *, deep: bool = False) -> list[Origin]:
    """The expressions that give `lazy` its value. With `deep`, those inside its dicts too."""

    def evaluate() -> None:
        value = lazy.get()
        if deep:
            list(verdicts.leaves([value]))

    tracer.restart()
    return _expressions(tracer.steps_of(evaluate), asker=None)


def walk(
    roots: list[Origin], behind: Callable[[Origin], list[Origin]] = Origin.parts
) -> list[Origin]:
    """The roots and all that is behind them, depth first."""
    seen: dict[Origin, None] = {}
    pending = roots[::-1]
    while pending:
        origin = pending.pop()
        if origin not in seen:
            seen[origin] = None
            pending += reversed(behind(origin))
    return list(seen)


def _expressions(steps: Iterable[Step], asker: Step | None) -> list[Origin]:
    """Looks through the steps that are no expressions, such as a variable's or a parameter's."""
    found = []
    seen = set()
    pending = [(asker, step) for step in steps][::-1]
    while pending:
        asker, step = pending.pop()
        if step in seen or (asker and not _passes_on(step, asker)):
            continue
        seen.add(step)
        if isinstance(step.key, ast.expr) and step.frame:
            found.append(Origin(step.key, step.frame, step))
        else:
            for inner in reversed(step.asked):
                pending.append((asker and step, inner))
    return found


def _passes_on(step: Step, asker: Step) -> bool:
    """Can the items of `step` end up in what asked for it? Not if that only picks one."""
    match asker.key:
        case ast.Call() as call if last_name(call.func) not in _COPIES:
            # What the project's own functions use is reached through their parameters.
            keywords = [keyword.value for keyword in call.keywords]
            return step.key not in call.args and step.key not in keywords
        case ast.Subscript(slice=index):
            return step.key is not index
        case ast.Name(id=variable) | (str(variable), _) if step.frame and isinstance(
            step.key, ast.expr
        ):
            return not _is_taken_apart(step.key, step.frame.module, variable)
    return True


def _is_taken_apart(node: ast.expr, module: Module, variable: str) -> bool:
    """`for variable in node`, or `variable, other = node`."""
    match module.parents.get(node):
        case ast.For() | ast.AsyncFor() | ast.comprehension() as loop if loop.iter is node:
            return variable in map(last_name, ast.walk(loop.target))
        case ast.Assign(targets=[ast.Tuple()]):
            return True
    return False
