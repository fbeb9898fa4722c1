"""A request's body as the model reads it: messages of blocks, whichever API it is for."""

import hashlib
import json
from typing import Any, NamedTuple

from codemod.runtime.prompt_layout import messages_of

SYSTEM_ROLES = ("system", "developer")
_NOT_READ = ("role", "content", "type", "id", "status", "annotations", "refusal", "phase")


class Block(NamedTuple):
    text: str  # for media, a digest
    kind: str = "text"  # or, with tokens that are only estimated: data (JSON) or media
    breakpoint: bool = False


class Message(NamedTuple):
    role: str  # tool for any tool result, assistant for any output of the model
    blocks: tuple[Block, ...]

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.blocks if block.kind == "text")


class Prompt(NamedTuple):
    preamble: str  # tools and response schema, as JSON in the order that they were sent
    messages: tuple[Message, ...]

    @property
    def system(self) -> tuple[Message, ...]:
        """The opening run of system and developer messages."""
        others = (n for n, message in enumerate(self.messages) if message.role not in SYSTEM_ROLES)
        return self.messages[: next(others, None)]

    @property
    def opening(self) -> tuple[Message, ...]:
        """The messages that a cut can fall in: those, and a user message that follows them."""
        count = len(self.system)
        following = self.messages[count : count + 1]
        return self.messages[: count + any(message.role == "user" for message in following)]


def api_of(body: dict[str, Any]) -> str:
    return "chat" if "messages" in body else "responses"


def field(value: Any, *path: str) -> Any:
    """A nested value, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def read_prompt(body: dict[str, Any]) -> Prompt:
    formats = (body.get("response_format"), field(body, "text", "format"))
    schemas = [form for form in formats if field(form, "type") == "json_schema"]
    fixed = (body.get("tools"), body.get("functions"), *schemas)
    preamble = "".join(_compact(value) for value in fixed if value)
    return Prompt(preamble, tuple(map(_message, messages_of(body))))


def _message(item: dict[str, Any]) -> Message:
    role, content = item.get("role"), item.get("content")
    if len(item) == 2 and role != "function" and role and content and isinstance(content, str):
        return Message(role, (Block(content),))  # most are this simple
    if role == "function" or str(item.get("type")).endswith("_output"):
        role = "tool"
    key = "output" if role == "tool" and "output" in item else "content"
    content = item.get(key) or []
    blocks = [_block(block) for block in (content if isinstance(content, list) else [content])]
    if rest := {k: v for k, v in item.items() if v and k != key and k not in _NOT_READ}:
        blocks.insert(0, Block(_compact(rest), "data"))
    return Message(role or "assistant", tuple(blocks))


def _block(block: Any) -> Block:
    if isinstance(block, str):
        return Block(block)
    marked = bool(field(block, "prompt_cache_breakpoint"))
    if isinstance(text := field(block, "text"), str):
        return Block(text, breakpoint=marked)
    if marked:
        block = {key: value for key, value in block.items() if key != "prompt_cache_breakpoint"}
    if any(word in str(field(block, "type")) for word in ("image", "audio", "file", "video")):
        return Block(hashlib.sha256(json.dumps(block).encode()).hexdigest(), "media", marked)
    return Block(_compact(block), "data", marked)


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
