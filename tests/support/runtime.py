"""Loads the generated module as a user's project would have it."""

import sys
import types

from codemod.rewrite.module import LIBRARIES, generate
from codemod.runtime import prompt_layout
from codemod.runtime.prompt_layout import Layout

OLD, NEW = "gpt-4o", "gpt-5.6-terra"
RULES = "".join(f"Rule {n} is to check the order before any refund.\n" for n in range(90))
SHARED_STATE = "_prompt_layout_1"


def load(**layout):
    """A copy with all of its functions, and with marks of its own."""
    module = types.ModuleType("prompt_layout")
    shared = vars(sys).pop(SHARED_STATE)
    try:
        exec(generate(Layout(**layout), [*vars(prompt_layout), *LIBRARIES]), vars(module))
    finally:
        vars(sys)[SHARED_STATE] = shared
    return module


def system(content):
    return {"role": "system", "content": content}


def user(content):
    return {"role": "user", "content": content}


def sent(module, *messages, model=NEW, **more):
    """The arguments that an SDK would get."""
    request = {"model": model, **({"messages": [*messages]} if messages else {}), **more}
    return module.cache_layout(dict)(**request)
