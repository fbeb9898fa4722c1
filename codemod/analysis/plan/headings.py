"""Where the words that introduce a value begin, and where those that close it end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from codemod.analysis.plan.variants import STATIC, VARYING, Variant
from codemod.analysis.template import Either, Hole, Literal, Part, Text, Weight, varies
from codemod.analysis.trace import names, verdicts

_MAX_LABEL = 160
_MAX_HEADINGS = 3
_SENTENCE_END = re.compile(r"(?<!\d)[.!?](?:\s+|$|(?=[A-Z]))|[。！？]")
_HEADING = re.compile(
    r"""
    [^.!?]{0,160}[:：]\**       # Sources:
    | \#+\s.{0,80}               # ## Sources
    | <[^/>][^>]{0,60}>          # <sources>
    | ([-=*_#━─═])\1.{0,80}      # ---, **Sources**, === Sources ===
    | -\w[\w ]{0,40}-
    | \[[^/\]][^\]]{0,60}\]
    | [^a-z]{0,8}[A-Z]{3}[^a-z.]{0,60}
    """,
    re.VERBOSE,
)
_LABEL = re.compile(r"([^\W\d][\w' ]{2,40}):\**\s*$")
_FENCE = re.compile(r"```\w*|\"\"\"|'''")
_CLOSER = re.compile(r"</[^>]{1,60}>|\[/[^\]]{1,60}\]|```|\"\"\"|'''")


def labelled(variant: Variant) -> Variant:
    """Where nothing else is known of a hole, "Customer name: " in front of it says what it is."""

    def settle(parts: Sequence[Part]) -> Iterator[Part]:
        before = ""
        for part in parts:
            if isinstance(part, Either) and varies(Text([part])):
                part = replace(part, options=tuple(Text(settle(o.parts)) for o in part.options))
            elif isinstance(part, Hole) and part.weight is Weight.NONE and not part.verdict.static:
                label = _LABEL.search(before[-60:])
                meaning = names.meaning_of((label[1],)) if label else None
                if label and meaning and meaning.cause and meaning.weight is Weight.NAMED:
                    evidence = f'follows the label "{label[1].strip()}"'
                    part = verdicts.per_request(part.name, evidence, meaning.cause, Weight.DERIVED)
            if isinstance(part, Literal | Hole | Either):
                before = part.text if isinstance(part, Literal) else ""
            yield part

    return replace(variant, parts=tuple(settle(variant.parts)))


def introduction(variant: Variant, hole: int, floor: int = 0) -> int:
    """The start of the label and the headings in front of `hole`, but not before `floor`."""
    flat = variant.flat
    line = max(flat.rfind("\n", 0, hole) + 1, floor)
    start = hole
    if _opens_a_line(variant, hole):
        has_label, line = False, hole
    else:
        sentence = max((m.end() for m in _SENTENCE_END.finditer(flat, line, hole)), default=line)
        sentence = max(sentence, flat.rfind(STATIC, line, hole) + 1)
        label = flat[sentence:hole]
        if len(label) > _MAX_LABEL or label[-1:].isalnum():
            return hole
        has_label = any(character.isalnum() for character in label)
        start = sentence if label.strip() else hole
        if flat[line:sentence].strip():
            return start
    for _ in range(_MAX_HEADINGS):
        end = len(flat[floor:line].rstrip()) + floor
        above = max(flat.rfind("\n", 0, end) + 1, floor)
        words, gap = flat[above:end].strip(), flat.count("\n", end, line)
        fence = _FENCE.fullmatch(words) and flat.count(words[:3], 0, above) % 2 == 0
        if STATIC in words or not (fence or _HEADING.fullmatch(words)) or (has_label and gap > 1):
            break
        start = line = above
        has_label = not fence
    return start


def _opens_a_line(variant: Variant, position: int) -> bool:
    part, _ = variant.part_at(position)
    return isinstance(part, Either) and all(map(_starts_with_newline, part.options))


def _starts_with_newline(text: Text) -> bool:
    for part in text.bare.parts:
        if isinstance(part, Either):
            return all(map(_starts_with_newline, part.options))
        if not isinstance(part, Literal) or part.text:
            return isinstance(part, Literal) and part.text.startswith("\n")
    return True


def _closes_a_line(variant: Variant, position: int) -> bool:
    """Is this an optional section that ends with its own line break, or is not there at all?"""

    def closed(text: Text) -> bool:
        last = next((p for p in reversed(text.bare.parts) if getattr(p, "text", True)), None)
        if isinstance(last, Either):
            return all(map(closed, last.options))
        return last is None or (isinstance(last, Literal) and last.text.rstrip(" ").endswith("\n"))

    is_value = variant.flat[position : position + 1] in (STATIC, VARYING)
    return is_value and closed(Text([variant.part_at(position)[0]]))


def conclusion(variant: Variant, hole: int) -> int:
    """Where static text resumes: after the line of `hole`, any closing tag, and white space."""
    flat = variant.flat
    end = hole + 1 if _closes_a_line(variant, hole) else _line_end(flat, hole)
    if end - hole > _MAX_LABEL and (sentence := _SENTENCE_END.search(flat, hole, end)):
        end = sentence.end()
    while True:
        end += len(flat[end:]) - len(flat[end:].lstrip())
        line = flat[end : _line_end(flat, end)]
        if not _CLOSER.fullmatch(line.strip()) and line[:1] not in (STATIC, VARYING):
            return end
        end += 1 if _closes_a_line(variant, end) else len(line)


def _line_end(flat: str, position: int) -> int:
    return len(flat) if (end := flat.find("\n", position)) < 0 else end
