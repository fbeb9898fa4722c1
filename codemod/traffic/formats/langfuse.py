"""Langfuse observations: from blob storage in snake case, from the UI or API in camel case."""

import json
from contextlib import suppress
from typing import Any

from codemod.provider.prompt import field
from codemod.traffic.faults import BadRow, OtherRow
from codemod.traffic.fields import (
    api_parameters,
    check_model,
    checked_body,
    read_route,
    read_time,
    refuse_altered,
)
from codemod.traffic.row import Row, Usage, read_count, read_usage

# Langfuse's OpenAI integration logs these where the program passed nothing.
_FILLED_IN = {
    "temperature": (1,),
    "top_p": (1,),
    "frequency_penalty": (0,),
    "presence_penalty": (0,),
    "max_tokens": ("inf", float("inf")),
}
_DEFAULT_NAMES = ("OpenAI-generation", "ChatOpenAI", "AzureChatOpenAI")
_READS = ("input_cached_tokens", "input_cache_read", "cache_read_input_tokens")
_WRITES = ("input_cache_write_tokens", "input_cache_creation", "cache_creation_input_tokens")


def claims(record: dict[str, Any]) -> bool:
    return "type" in record and ("start_time" in record or "startTime" in record)


def read(record: dict[str, Any], source: str) -> Row:
    if str(record["type"]).strip().upper() != "GENERATION":
        raise OtherRow("observations that are not generations")
    model = _first(record, "provided_model_name", "providedModelName", "model")
    check_model(model)
    parameters = _parameters(_decoded(_first(record, "model_parameters", "modelParameters")))
    name = read_route(record.get("name"))
    return Row(
        checked_body({"model": model, **parameters, **_prompt(_decoded(record.get("input")))}),
        source,
        time=read_time(_first(record, "start_time", "startTime")),
        route=None if name in _DEFAULT_NAMES else name,
        usage=_usage(_decoded(_first(record, "usage_details", "usageDetails"))),
    )


def _parameters(logged: Any) -> dict[str, Any]:
    """Langfuse stores most values as their JSON."""
    found = api_parameters(logged)
    for name in found.keys() - {"instructions", "prompt_cache_key"}:
        with suppress(TypeError, ValueError, RecursionError):
            found[name] = json.loads(found[name])
    return {k: v for k, v in found.items() if v not in (None, *_FILLED_IN.get(k, ()))}


def _prompt(logged: Any) -> dict[str, Any]:
    if isinstance(logged, str):
        refuse_altered(logged)
        if logged.startswith(("[{", '{"')):
            raise BadRow("`input` is JSON that was cut short; export it in full")
        if logged.strip():  # a Responses call with neither instructions nor a list
            return {"input": logged}
    extra = api_parameters(logged)
    items = _first(logged, "messages", "input") if isinstance(logged, dict) else logged
    if not (isinstance(items, list) and items):
        raise BadRow("`input` holds no messages; export generations with their input")
    # The LangChain integration logs each tool's definition as a message.
    tools = [item for item in items if field(item, "content", "type") == "function"]
    if tools:
        extra["tools"] = [tool["content"] for tool in tools]
        items = [item for item in items if item not in tools]
    items = [_with_content(item) for item in items]
    chat = all(field(item, "role") for item in items) and "instructions" not in extra
    return {**extra, "messages" if chat and not _has_input_blocks(items) else "input": items}


def _with_content(item: Any) -> Any:
    """Integrations through OpenTelemetry log `parts`, with text under `content`."""
    parts = field(item, "parts")
    if not isinstance(parts, list):
        return item
    blocks = [
        {"type": "text", "text": part.get("content")} if field(part, "type") == "text" else part
        for part in parts
    ]
    return {"role": item.get("role"), "content": blocks}


def _has_input_blocks(items: list[Any]) -> bool:
    contents = [item["content"] for item in items if isinstance(item.get("content"), list)]
    return any(field(block, "type") == "input_text" for blocks in contents for block in blocks)


def _usage(details: Any) -> Usage | None:
    """Langfuse's counts exclude each other: `input` is what was neither read nor written."""
    if not isinstance(details, dict):
        return None
    counts = {k: n for k, v in details.items() if (n := read_count(v)) is not None}
    if "input" not in counts:
        return read_usage(details)  # as the SDK sends it, before the server flattens it
    total = sum(n for name, n in counts.items() if "input" in name)
    output = sum(n for name, n in counts.items() if "output" in name)
    read, written = _first(counts, *_READS), _first(counts, *_WRITES)
    if total + output > counts.get("total", total + output):  # logged with the reads included
        total = counts["input"]
    return Usage(total, read, written, output if "output" in counts else None)


def _first(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) not in (None, "")), None)


def _decoded(value: Any) -> Any:
    """Exports hold JSON inside strings, some of it twice over."""
    with suppress(ValueError, RecursionError):
        while isinstance(value, str) and value.startswith(("[", "{", '"')):
            value = json.loads(value)
    return value
