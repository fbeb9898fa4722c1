"""What the canned model says to a request, in whichever API."""

import json
from dataclasses import dataclass
from typing import Any

from codemod.runtime.prompt_layout import messages_of
from codemod.traffic.recorder.schema import example

_TEXT = "This is a canned reply from codemod record."


@dataclass(frozen=True)
class Answer:
    text: str  # or the tool's arguments
    tool: str | None = None


def answer_to(body: dict[str, Any], reply: str | None) -> Answer:
    if tool := _forced_tool(body):
        return Answer(
            json.dumps(example(tool.get("parameters") or {"type": "object"})), tool["name"]
        )
    form = body.get("response_format") or (body.get("text") or {}).get("format") or {}
    if form.get("type") == "json_schema":
        return Answer(json.dumps(example(form.get("json_schema", form).get("schema"))))
    return Answer(reply or ("{}" if form.get("type") == "json_object" else _TEXT))


def _forced_tool(body: dict[str, Any]) -> dict[str, Any] | None:
    """A tool is called only when the request demands it, since the program may then run it."""
    tools = [
        tool.get("function", tool) for tool in body.get("tools") or body.get("functions") or ()
    ]
    tools = [tool for tool in tools if "name" in tool]
    choice = body.get("tool_choice") or body.get("function_call")
    if isinstance(choice, dict):
        name = choice.get("function", choice).get("name")
        return next((tool for tool in tools if tool["name"] == name), None)
    if choice != "required" or not tools:
        return None
    last = messages_of(body)[-1]
    looping = last.get("role") == "tool" or last.get("type") == "function_call_output"
    return None if looping else tools[-1]  # frameworks put their final-answer tool last
