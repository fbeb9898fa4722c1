"""LiteLLM's standard logging payload."""

from typing import Any

from codemod.provider.prompt import field
from codemod.traffic.faults import BadRow, OtherRow
from codemod.traffic.fields import (
    api_parameters,
    checked_body,
    read_route,
    read_time,
    refuse_altered,
)
from codemod.traffic.row import Row, read_usage

_PROMPT = {"completion": "messages", "responses": "input"}


def claims(record: dict[str, Any]) -> bool:
    return "call_type" in record and "startTime" in record


def read(record: dict[str, Any], source: str) -> Row:
    name = _PROMPT.get(str(record["call_type"]).strip().lower().removeprefix("a"))
    if name is None:
        raise OtherRow("calls to other endpoints")
    if record.get("status") == "failure":
        raise OtherRow("failed calls")
    if record.get("cache_hit") is True:
        raise OtherRow("answers from LiteLLM's own cache")
    prompt = record.get("messages")
    if not prompt:
        raise BadRow("the prompt was not logged; log it in full, or use `codemod record`")
    if isinstance(prompt, str):
        refuse_altered(prompt)
    parameters = api_parameters(record.get("model_parameters"))
    usages = (field(record, "metadata", "usage_object"), field(record, "response", "usage"), record)
    return Row(
        checked_body({"model": record.get("model"), name: prompt, **parameters}),
        source,
        time=read_time(record["startTime"]),
        route=read_route(field(record, "metadata", "requester_metadata", "route")),
        # Where the provider reported nothing, LiteLLM logs zeros.
        usage=next((u for u in map(read_usage, usages) if u and u.input_tokens), None),
    )
