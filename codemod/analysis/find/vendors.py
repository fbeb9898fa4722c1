"""Tells a send that cannot reach OpenAI or Azure, even through OpenAI's client."""

import re

from codemod.analysis.template import Hole, Text, sample
from codemod.analysis.trace.values import NONE, Value, options

_VENDORS = re.compile(
    r"anthropic|groq|ollama|together|cerebras|mistral|zhipu|deepseek|gemini|generativelanguage"
    r"|genai|vertex|cohere|fireworks|perplexity|moonshot|dashscope|bigmodel|siliconflow|x\.ai"
    r"|huggingface|bedrock|nvidia|sambanova|minimax|llama_cpp|:11434|:1234\b",
    re.IGNORECASE,
)
_MODELS = re.compile(
    r"claude|gemini|gemma|llama|deepseek|qwen|mistral|mixtral|grok|glm-|kimi|sonar|command-|phi-",
    re.IGNORECASE,
)


def named_in(words: str) -> str | None:
    found = _VENDORS.search(words)
    return found and found[0].lower().replace(":11434", "ollama").replace(":1234", "LM Studio")


def of_address(url: Value | None) -> str | None:
    """By the address, its default, or the name of the setting that holds it."""
    found = [named_in(_words(option)) for option in options(url or NONE)]
    return found[0] if found and all(found) else None


def of_model(model: Value | None) -> str | None:
    """Only by a name that is written out: a setting can be changed."""
    names = [o.exact if isinstance(o, Text) else None for o in options(model or NONE)]
    found = [_MODELS.search(name or "") for name in names]
    return found[0][0].lower().rstrip("-") if found and found[0] and all(found) else None


def _words(value: Value) -> str:
    if isinstance(value, Hole):
        return value.sample or value.name
    if isinstance(value, Text):
        return sample(value) + " ".join(p.name for p in value.parts if isinstance(p, Hole))
    return ""
