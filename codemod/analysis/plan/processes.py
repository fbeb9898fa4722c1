"""Prompts that leave the process which builds them. A mark holds only in its own process."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum

from codemod.analysis.find.messages import entries_of
from codemod.analysis.modules import Module
from codemod.analysis.plan.variants import Variant
from codemod.analysis.sites import Place
from codemod.analysis.syntax import dotted, last_name
from codemod.analysis.template import Hole, Literal, Text, varies, walk
from codemod.analysis.trace import names, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import Outside, options
from codemod.source.nodes import descendants

_POOLS = ("multiprocessing", "ProcessPoolExecutor")
_POOL_CALLS = frozenset(
    {"map", "imap", "imap_unordered", "starmap", "map_async", "starmap_async", "apply"}
    | {"apply_async", "submit", "put", "put_nowait", "send", "Process", "run_in_executor"}
)
# A task queue, by the name under which it is imported, and its calls that take a task's arguments.
_QUEUES = {
    "celery": {"delay", "apply_async", "send_task"},
    "rq": {"enqueue"},
    "arq": {"enqueue_job"},
    "ray": {"remote"},
    "taskiq": {"kiq"},
    "dramatiq": {"send_with_options"},
}
_RUNS_A_COMMAND = frozenset({"run", "call", "check_call", "check_output", "Popen"})


class Way(Enum):
    WORKER = "another process"  # of this program, where a hook can be
    COMMAND = "another program"
    BATCH = "a file for the Batch API"


@dataclass(frozen=True)
class Handover:
    """An expression that gives a finished prompt away."""

    way: Way
    place: Place
    written: frozenset[Place]  # where the prompt's literal text is

    def takes(self, variant: Variant) -> bool:
        start = variant.between(0, variant.first_varying)
        places = _places(start)
        return bool(places) and places <= self.written


def find_handovers(t: Tracer) -> list[Handover]:
    found: list[Handover] = []
    for module, call in _to_workers(t):
        found += _handovers(t, Way.WORKER, module, call, _arguments(module, call))
    for module, call in _to_commands(t):
        found += _handovers(t, Way.COMMAND, module, call, _arguments(module, call))
    for module, row, body in _batch_rows(t):
        found += _handovers(t, Way.BATCH, module, row, [body])
    return found


def _handovers(
    t: Tracer, way: Way, module: Module, node: ast.expr, given: list[ast.expr]
) -> Iterator[Handover]:
    t.restart()
    frame = t.frame_around(module, node)
    for leaf in verdicts.leaves([t.value(each, frame) for each in given]):
        if isinstance(leaf, Text) and varies(leaf):
            yield Handover(way, module.place(node), _places(leaf))


def _arguments(module: Module, call: ast.Call) -> list[ast.expr]:
    """With `messages`, where one of them is `json.dumps(messages)`."""
    found = [*call.args, *(keyword.value for keyword in call.keywords)]
    inside = set(descendants(call))
    for dump in module.calls_named("dumps"):
        if dump in inside:
            found += dump.args[:1]
    return found


def _places(text: Text) -> frozenset[Place]:
    places = set()
    for part in walk(text):
        if isinstance(part, Literal) and part.text.strip():
            places.add(part.place)
    return frozenset(places)


def _to_workers(t: Tracer) -> Iterator[tuple[Module, ast.Call]]:
    for module in t.project.modules_naming(*_POOLS):
        for call in _calls_named(module, _POOL_CALLS):
            if _is_on_a_process_pool(t, module, call):
                yield module, call
    for library, methods in _QUEUES.items():
        if any(library in module.imports for module in t.project.modules_naming(library)):
            for module in t.project.modules_naming(*methods):
                for call in _calls_named(module, methods):
                    yield module, call
    for module in t.project.modules_naming("joblib"):
        for delayed in module.calls_named("delayed"):  # `delayed(ask)(prompt)`
            around = module.parents[delayed]
            if isinstance(around, ast.Call) and around.func is delayed:
                yield module, around


def _to_commands(t: Tracer) -> Iterator[tuple[Module, ast.Call]]:
    """Calls of `subprocess` with an argument that is named like a prompt.

    Tracing the arguments of every command that a project runs would be slow.
    """
    for module in t.project.modules_naming("subprocess"):
        for call in _calls_named(module, {*_RUNS_A_COMMAND, "communicate"}):
            owner, _, name = dotted(call.func).rpartition(".")
            if (name == "communicate" or owner in ("subprocess", "")) and _names_a_prompt(call):
                yield module, call


def _names_a_prompt(call: ast.Call) -> bool:
    return any(names.sounds_long((last_name(node),)) for node in descendants(call))


def _batch_rows(t: Tracer) -> Iterator[tuple[Module, ast.Dict, ast.expr]]:
    """`{"custom_id": ..., "body": ...}`, which the provider reads from an uploaded file."""
    for module in t.project.modules_naming("custom_id"):
        for node in module.nodes_near_word("custom_id"):
            if isinstance(node, ast.Dict):
                entries = entries_of(node)
                if "custom_id" in entries and "body" in entries:
                    yield module, node, entries["body"]


def _calls_named(module: Module, wanted: Collection[str]) -> Iterator[ast.Call]:
    for name in sorted(wanted):
        yield from module.calls_named(name)


def _is_on_a_process_pool(t: Tracer, module: Module, call: ast.Call) -> bool:
    t.restart()
    pool = call.func
    if call.args and isinstance(pool, ast.Attribute) and pool.attr == "run_in_executor":
        pool = call.args[0]
    for callee in options(t.value(pool, t.frame_around(module, call))):
        if isinstance(callee, Outside) and any(word in callee.path for word in _POOLS):
            return "ThreadPool" not in callee.path and "dummy" not in callee.path
        if isinstance(callee, Hole):  # such as the pool of `get_context("spawn")`
            return any(module.calls_named(name) for name in ("Pool", "Process"))
    return False
