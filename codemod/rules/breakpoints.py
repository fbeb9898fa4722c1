"""The cache breakpoints that a program writes into its own messages."""

from codemod.analysis.sites import Send
from codemod.analysis.trace.values import Items, Lazy, Pause, Spread, Table, Value, options
from codemod.rules.program import Program

FIELD, OPTIONS = "prompt_cache_breakpoint", "prompt_cache_options"


def breakpoints(program: Program, send: Send) -> list[Lazy]:
    """Those of the request that has most. The body of a loop counts once."""
    messages = program.mentions(FIELD) and program.messages(send)
    return _inside(messages.get(), {}) if messages else []


def is_explicit(send: Send) -> bool:
    mode = send.parameter("prompt_cache_options.mode")
    return mode is not None and mode.literal == "explicit"


def _inside(value: Value, known: dict[Value, list[Lazy]]) -> list[Lazy]:
    if value not in known:
        known[value] = []
        each = (_in_one(option, known) for option in options(value))
        known[value] = max(each, key=len, default=[])
    return known[value]


def _in_one(value: Value, known: dict[Value, list[Lazy]]) -> list[Lazy]:
    if isinstance(value, Items):
        items = (item for item in value.items if not isinstance(item, Pause))
        inner = (item.value if isinstance(item, Spread) else item for item in items)
        return [found for item in inner for found in _inside(item, known)]
    if not isinstance(value, Table):
        return []
    if FIELD in value.entries:
        return [value.entries[FIELD]]
    content = value.entries.get("content")
    return _inside(content.get(), known) if content else []
