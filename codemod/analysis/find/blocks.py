"""A message's content, where that is a list of blocks and not a string."""

from dataclasses import dataclass

from codemod.analysis.find.composition import longest_list
from codemod.analysis.template import Hole, Text, concat
from codemod.analysis.trace import containers, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.analysis.trace.values import (
    Items,
    ListSoFar,
    Spread,
    Table,
    Value,
    can_be,
    each,
    exact,
    one_of,
    options,
)

_BREAKPOINT = "prompt_cache_breakpoint"
_ATTACHMENTS = {
    "image": "an image",
    "image_url": "an image",
    "input_image": "an image",
    "file": "a file",
    "input_file": "a file",
    "audio": "a recording",
    "input_audio": "a recording",
}


@dataclass(frozen=True)
class Blocks:
    attachment: Hole | None = None  # an image or a file that follows the text
    breakpoint: Text | None = None  # the text up to the program's own first breakpoint


def are_blocks(content: Value) -> bool:
    return can_be(content, Items)


def text(t: Tracer, content: Value) -> Text:
    """The text blocks up to the first attachment. Only the first of them can be marked."""

    def joined(option: Value) -> Value:
        if not isinstance(option, Items):
            return option
        texts = _texts(t, _opening_text_blocks(option))
        if not texts:
            return Hole("content")
        return _joined(texts)

    whole = t.spell(each(content, joined), "content")
    strings = [option for option in options(content) if isinstance(option, Text)]
    if strings and whole.size == 1 and whole.worst and whole.worst.untraced:
        # A wrapper that sends its prompts bare or in a block has each of them twice.
        return t.spell(one_of(strings), "content")
    return whole


def described(t: Tracer, content: Value) -> Blocks:
    attachment, until_breakpoint = None, None
    for option in options(content):
        if isinstance(option, Items):
            attachment = attachment or _attachment(option)
            until_breakpoint = until_breakpoint or _until_breakpoint(t, option)
    return Blocks(attachment, until_breakpoint)


def _joined(texts: list[Text]) -> Text:
    first, *rest = texts
    return concat([first, *(later.bare for later in rest)])


def _blocks(content: Items) -> list[Value]:
    """Each block in order. One that a loop adds stands for all of its kind."""
    found: list[Value] = []
    for item in content.items:
        if isinstance(item, Spread):
            longest = longest_list(item.value)
            if longest:
                found += _blocks(longest)
            else:
                found.append(containers.element(item.value, "a block"))
        elif not isinstance(item, ListSoFar):
            found.append(item)
    return found


def _opening_text_blocks(content: Items) -> list[Table]:
    found = []
    for block in _blocks(content):
        table = containers.as_table(block)
        if "text" not in table.entries:
            break
        found.append(table)
    return found


def _texts(t: Tracer, blocks: list[Table]) -> list[Text]:
    return [t.spell(block.entries["text"].get(), "content") for block in blocks]


def _attachment(content: Items) -> Hole | None:
    after = len(_opening_text_blocks(content))
    blocks = _blocks(content)
    if after in (0, len(blocks)):
        return None
    kind = containers.as_table(blocks[after]).entries.get("type")
    name = "another block"
    if kind:
        name = _ATTACHMENTS.get(exact(kind.get()) or "", name)
    return verdicts.computed(name, blocks[after:])


def _until_breakpoint(t: Tracer, content: Items) -> Text | None:
    texts = []
    for block in _blocks(content):
        table = containers.as_table(block)
        if "text" in table.entries:
            texts += _texts(t, [table])
        else:
            texts.append(Text([verdicts.computed("an attachment", [block])]))
        if _BREAKPOINT in table.entries:
            return _joined(texts).bare
    return None
