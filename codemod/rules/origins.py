"""Which expressions a value is made from. Tracing alone forgets slices, sets and sorting."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from codemod.analysis.modules import last_name
from codemod.analysis.project import Project
from codemod.analysis.sites import Place
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.tracer import MAX_HOPS, Tracer
from codemod.analysis.trace.values import Frame, Lazy, Value
from codemod.settings import Settings

_Step = tuple[Frame | None, object]
# These pass on the items of their arguments, in order.
_COPIES = frozenset(
    {"list", "tuple", "dict", "copy", "deepcopy", "cast", "filter", "map", "zip", "enumerate"}
    | {"reversed", "chain", "fromkeys", "join", "str", "dumps", "format"}
)


@dataclass(frozen=True)
class Origin:
    node: ast.expr
    frame: Frame

    @property
    def place(self) -> Place:
        return self.frame.module.place(self.node)


class OriginTracer(Tracer):
    """Notes what each evaluation asked for, even where the answer was remembered."""

    def __init__(self, project: Project, settings: Settings, max_hops: int) -> None:
        super().__init__(project, settings)
        self._max_hops = max_hops
        self._asked: dict[_Step, dict[_Step, None]] = defaultdict(dict)
        self._asking: list[_Step] = []

    def restart(self, hops: int = MAX_HOPS) -> None:
        super().restart(min(hops, self._max_hops))

    def once(self, frame: Frame, key: object, compute: Callable[[], Value]) -> Value:
        if self._asking:
            self._asked[self._asking[-1]][frame, key] = None
        self._asking.append((frame, key))
        value = super().once(frame, key, compute)
        self._asking.pop()
        return value

    def origins(
        self, lazy: Lazy, *, deep: bool, stop: Callable[[ast.expr], bool] = lambda node: False
    ) -> Iterator[Origin]:
        """The expressions behind a value, up to `stop`. With `deep`, those inside its dicts too."""
        root: _Step = (None, object())
        self.restart()
        self._asking.append(root)
        value = lazy.get()
        if deep:
            list(verdicts.leaves([value]))
        self._asking.pop()
        seen = {root}
        pending = [root]
        while pending:
            step = pending.pop()
            frame, key = step
            if frame and isinstance(key, ast.expr):
                yield Origin(key, frame)
                if stop(key):
                    continue
            asked = (each for each in self._asked[step] if each not in seen)
            more = [each for each in asked if _passes_on(each, key)]
            seen.update(more)
            pending += reversed(more)


def _passes_on(step: _Step, asker: object) -> bool:
    """Can the items of `step` end up in what asked for it? Not if it only picks one."""
    frame, node = step
    match asker:
        case ast.Call() if last_name(asker.func) not in _COPIES:
            # What the project's own functions use is reached through their parameters.
            return node not in (*asker.args, *(keyword.value for keyword in asker.keywords))
        case ast.Subscript():
            return node is not asker.slice
        case ast.Name(id=variable) | (str(variable), _) if frame and isinstance(node, ast.expr):
            loop = frame.module.parents.get(node)
            if isinstance(loop, ast.For | ast.AsyncFor | ast.comprehension) and loop.iter is node:
                return variable not in map(last_name, ast.walk(loop.target))
    return True
