"""Holds today's JSON against a stored sample of its version."""

import json
from pathlib import Path

_SAMPLES = Path(__file__).parents[1] / "samples"


def missing_fields(sample, output):
    """What a reader of the sample's version would no longer find, or find with another type."""
    stored = json.loads((_SAMPLES / sample).read_text(encoding="utf-8"))
    assert stored["version"] == output["version"]
    return set(_fields(stored)) - set(_fields(output))


def _fields(value, path=""):
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _fields(item, f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    yield path, "number" if type(value) in (int, float) else type(value).__name__
