"""The calls of a name in one file, from its syntax alone: direct, by an alias, a dict or a pool."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from codemod.analysis.modules import Module
from codemod.analysis.syntax import last_name
from codemod.source.search import Written

# Functions that call one of their arguments with the rest: its position, from 1.
DEFERRED = {
    **dict.fromkeys(["partial", "to_thread", "submit", "run_in_threadpool", "add_task"], 1),
    "run_in_executor": 2,
}


class Passing(Enum):
    """How a call's arguments reach the function."""

    DIRECT = auto()  # f(a), or to_thread(f, a)
    EACH = auto()  # pool.map(f, many_a)
    EACH_TUPLE = auto()  # pool.starmap(f, many_tuples)
    TUPLE = auto()  # Thread(target=f, args=(a,)), or pool.apply_async(f, (a,))


_POOL_METHODS = {
    **dict.fromkeys(["map", "imap", "imap_unordered", "map_async", "thread_map"], Passing.EACH),
    **dict.fromkeys(["starmap", "starmap_async"], Passing.EACH_TUPLE),
    "apply_async": Passing.TUPLE,
}


@dataclass(frozen=True)
class CallSite:
    call: ast.Call
    callee: ast.expr
    skip: int = 0  # leading arguments that are not the function's, as in `to_thread(f, ...)`
    passing: Passing = Passing.DIRECT


def references(module: Module, name: str) -> list[ast.Name | ast.Attribute]:
    """Each read of `name`, also after `from llm import name as other` or `other = llm.name`."""
    spellings = {name: None}
    for node in module.named(name, Written.READ):
        parent = module.parents[node]
        if isinstance(node, ast.alias) and node.asname:
            spellings[node.asname] = None
        elif isinstance(parent, ast.Assign) and parent.value is node:
            spellings[last_name(parent.targets[-1]) or name] = None
    found = []
    for spelling in spellings:
        for node in module.named(spelling, Written.READ):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                found.append(node)
    return found


def call_sites(module: Module, reference: ast.expr) -> list[CallSite]:
    """The call that it stands in, or those that pick it from a dict."""
    site = call_site(module, reference)
    if site:
        return [site]
    found = []
    for callee in _picked_from_a_dict(module, reference):
        site = call_site(module, callee)
        if site:
            found.append(site)
    return found


def _picked_from_a_dict(module: Module, reference: ast.expr) -> Iterator[ast.expr]:
    """After `senders = {"a": f}`: `senders[key]`, and `send` after `send = senders.get(key)`."""
    table = module.parents[reference]
    if not isinstance(table, ast.Dict) or reference not in table.values:
        return
    for read in _reads_of(module, table):
        match list(islice(module.ancestors(read), 2)):
            case [ast.Subscript(value=owner) as entry, _] if owner is read:
                yield from _reads_of(module, entry)
            case [ast.Attribute(attr="get"), ast.Call() as entry]:
                yield from _reads_of(module, entry)


def _reads_of(module: Module, value: ast.expr) -> list[ast.expr]:
    """The reads, in this file, of the name that it is assigned to. Or else the value itself."""
    match module.parents[value]:
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if last_name(target):
            return [*references(module, last_name(target))]
    return [value]


def call_site(module: Module, callee: ast.expr) -> CallSite | None:
    """The call that runs `callee`, if it stands in one."""
    parent, call = module.parents[callee], module.receiver(callee)
    if not isinstance(call, ast.Call):
        return None
    if call.func is callee:
        return CallSite(call, callee)
    runner = last_name(call.func)
    if isinstance(parent, ast.keyword):
        if parent.arg == "target" and runner in ("Thread", "Process"):
            return CallSite(call, callee, 0, Passing.TUPLE)
        return None
    position = call.args.index(callee) + 1
    if DEFERRED.get(runner) == position:
        return CallSite(call, callee, position)
    if runner in _POOL_METHODS and position == 1:
        return CallSite(call, callee, 1, _POOL_METHODS[runner])
    return None
