"""What the generated module adds to one call. Usage: python benchmarks/runtime.py"""

import os
import timeit
import types

from codemod.rewrite.module import generate
from codemod.runtime.prompt_layout import Layout

RULES = "Check the order before any refund, and answer in plain words.\n" * 620  # 38 kB
CALLS, REPEATS = 200, 50


def microseconds(statement, **names):
    """The best of several runs, since other processes only ever add time."""
    return min(timeit.repeat(statement, number=CALLS, repeat=REPEATS, globals=names)) / CALLS * 1e6


def load(layout):
    module = types.ModuleType("prompt_layout")
    exec(generate(layout, ["static_prefix", "cache_layout"]), vars(module))
    return module


def send_cost(module, model):
    names = {
        "wrap": module.cache_layout,
        "send": lambda **_: None,
        "model": model,
        "messages": [{"role": "system", "content": RULES + "User input: where is my parcel?"}],
    }
    bare = microseconds("send(model=model, messages=messages)", **names)
    return microseconds("wrap(send)(model=model, messages=messages)", **names) - bare


def main():
    os.environ.pop("PROMPT_SPLIT_MODELS", None)
    plain, full = load(Layout()), load(Layout(breakpoints=True, cache_key=True))
    rows = {
        "static_prefix": microseconds("mark(text)", mark=plain.static_prefix, text=RULES),
        "cache_layout, gate off": send_cost(plain, "gpt-4o"),
        "cache_layout, gate on": send_cost(plain, "gpt-5.6"),
        "cache_layout, gate on, breakpoints and key": send_cost(full, "gpt-5.6"),
    }
    for n in range(2000):
        plain.static_prefix(f"Variant {n}")
    rows["cache_layout, gate on, 2,000 other marks"] = send_cost(plain, "gpt-5.6")
    for name, cost in rows.items():
        print(f"{name:<45}{cost:7.1f} µs")


if __name__ == "__main__":
    main()
