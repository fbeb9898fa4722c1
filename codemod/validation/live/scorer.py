"""The user's own scoring function: the only code of theirs that validation runs."""

import asyncio
import copy
import importlib
import inspect
import math
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from codemod.errors import UserError
from codemod.validation.pair import Pair

Scorer = Callable[[str, Any, dict[str, Any]], Any]


def load_scorer(spec: str) -> Scorer:
    where, _, name = spec.rpartition(":")
    if not (where and name):
        raise UserError(f"--scorer {spec}: write FILE.py:FUNCTION or MODULE:FUNCTION")
    is_file = where.endswith(".py")
    # The scorer finds its own imports as it would under `python FILE` or `python -m MODULE`.
    sys.path.append(str(Path(where).resolve().parent if is_file else Path.cwd()))
    try:
        names = runpy.run_path(where) if is_file else vars(importlib.import_module(where))
    except (Exception, SystemExit) as error:
        raise UserError(f"--scorer {spec}: {type(error).__name__}: {error}") from None
    try:
        scorer: Scorer = names[name]
        inspect.signature(scorer).bind("answer", "expected", "request")
    except (KeyError, TypeError, ValueError):
        raise UserError(f"--scorer {spec}: define {name}(answer, expected, request)") from None
    return scorer


async def score(scorer: Scorer, answer: str, pair: Pair) -> float | None:
    """Raises whatever the scorer does. Both arms show it the before request, so it is blind."""
    expected, request = copy.deepcopy((pair.row.expected, pair.before))
    # In a thread, a slow scorer does not add to the latency of other calls.
    result = await asyncio.to_thread(scorer, answer, expected, request)
    if inspect.isawaitable(result):
        result = await result
    if result is not None and (isinstance(result, str) or not math.isfinite(float(result))):
        raise TypeError("a score must be a finite number, a bool or None")
    return None if result is None else float(result)
