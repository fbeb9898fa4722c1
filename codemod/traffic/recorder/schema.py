"""A small value that a JSON schema accepts. Patterns are not followed."""

import math
from typing import Any

_MAX_DEPTH, _MAX_VALUES, _MAX_LENGTH = 24, 5000, 1000
_FORMATS = {
    "date": "2026-01-01",
    "date-time": "2026-01-01T00:00:00Z",
    "duration": "P1D",
    "email": "name@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "time": "00:00:00Z",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def example(root: Any) -> Any:
    values = 0

    def value(schema: Any, open_refs: tuple[str, ...], depth: int) -> Any:
        nonlocal values
        values += 1
        if not isinstance(schema, dict) or depth > _MAX_DEPTH or values > _MAX_VALUES:
            return None

        def inner(part: Any) -> Any:
            return value(part, open_refs, depth + 1)

        def recurs(part: Any) -> bool:
            return isinstance(part, dict) and part.get("$ref") in open_refs

        if ref := schema.get("$ref"):
            return value(_resolve(root, ref), (*open_refs, ref), depth + 1)
        if "const" in schema or schema.get("enum"):
            return schema["const"] if "const" in schema else schema["enum"][0]
        if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return inner(min(options, key=recurs))
        kind = schema.get("type", "object" if "properties" in schema else "string")
        kind = kind[0] if isinstance(kind, list) else kind
        if kind == "object":
            fields, required = schema.get("properties", {}), schema.get("required", ())
            return {
                n: inner(part) for n, part in fields.items() if n in required or not recurs(part)
            }
        if kind == "array" and "prefixItems" in schema:
            return [inner(part) for part in schema["prefixItems"]]
        if kind == "array":  # with one item where it can, as programs tend to take the first
            item = schema.get("items", {})
            count = max(schema.get("minItems", 0), not recurs(item))
            return [inner(item) for _ in range(min(count, schema.get("maxItems", _MAX_LENGTH)))]
        return _scalar(kind, schema)

    return value(root, ("#",), 0)


def _resolve(root: Any, ref: str) -> Any:
    for name in ref.split("/")[1:]:
        root = root.get(name.replace("~1", "/").replace("~0", "~"), {})
    return root


def _scalar(kind: str, schema: dict[str, Any]) -> Any:
    if kind == "string":
        text = "text".ljust(min(schema.get("minLength", 0), _MAX_LENGTH), "x")
        return _FORMATS.get(schema.get("format", ""), text[: schema.get("maxLength")])
    if kind in ("integer", "number"):
        return _number(schema, whole=kind == "integer")
    return False if kind == "boolean" else None


def _number(schema: dict[str, Any], *, whole: bool) -> float:
    above, below = schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum")
    low: float | None = schema.get("minimum", above)
    high: float | None = schema.get("maximum", below)
    step: float = schema.get("multipleOf") or 1
    if low is not None and high is not None and not (whole or "multipleOf" in schema):
        return float(low + high) / 2
    if low is not None:
        return (math.ceil(low / step) + int(low == above and low % step == 0)) * step
    if high is not None and high <= 0:
        return (math.floor(high / step) - int(high == below and high % step == 0)) * step
    return 0
