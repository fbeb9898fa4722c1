"""Our own rows, bare request bodies, and Batch input files."""

from typing import Any

from codemod.provider.prompt import field
from codemod.runtime.prompt_layout import Cut, messages_of
from codemod.traffic.faults import BadRow, OtherRow
from codemod.traffic.fields import checked_body, read_route, read_time
from codemod.traffic.row import Row, read_usage

VERSION = 1


def claims(record: dict[str, Any]) -> bool:
    return not record.keys().isdisjoint(("body", "messages", "input", "instructions"))


def read(record: dict[str, Any], source: str) -> Row:
    if "body" not in record:
        return Row(checked_body(record), source)
    if record.get("version", VERSION) != VERSION:
        raise BadRow(f"the row is not of version {VERSION}; a newer codemod may read it")
    url = record.get("url")
    if isinstance(url, str) and not ("chat/completions" in url or "responses" in url):
        raise OtherRow("calls to other endpoints")
    body = checked_body(record["body"])
    return Row(
        body,
        source,
        time=read_time(record.get("time")),
        route=read_route(record.get("route")),
        usage=read_usage(record.get("usage")),
        expected=record.get("expected"),
        cut=None if record.get("cut") is None else _cut(record["cut"], body),
        observed="cut" in record,
    )


def _cut(cut: Any, body: dict[str, Any]) -> Cut:
    index, at, messages = field(cut, "message"), field(cut, "at"), messages_of(body)
    if type(index) is int and 0 <= index < len(messages):
        text = messages[index].get("content")
        text = text[0].get("text") if isinstance(text, list) and text else text
        static, variable = cut.get("static"), cut.get("variable")
        if isinstance(text, str) and type(at) is int and 0 <= at <= len(text):
            static, variable = text[:at], text[at:]
        whole = isinstance(text, str) and isinstance(static, str) and isinstance(variable, str)
        if whole and len(static) + len(variable) == len(text) and (index or static.strip()):
            return Cut(index, static, variable, bool(cut.get("keep_role")))
    raise BadRow("`cut` does not fit the request; record the traffic again")
