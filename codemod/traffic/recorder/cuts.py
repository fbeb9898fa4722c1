"""Joins the cuts that migrated code writes to its trace with the requests that arrive."""

import json
from collections import defaultdict
from typing import Any, BinaryIO

from codemod.runtime.prompt_layout import Cut, messages_of


class Trace:
    """Each line serves one request: the same text from a send that is not wrapped gets no cut."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._partial = file, b""
        self._waiting: defaultdict[str, list[Cut]] = defaultdict(list)
        self.migrated = False
        self.unreadable = 0

    @property
    def unmatched(self) -> int:
        return sum(map(len, self._waiting.values()))

    def take(self, body: dict[str, Any]) -> dict[str, Any] | None:
        """The cut of this request, in the traffic format."""
        self.read()
        # By text, since requests overtake each other and libraries put messages in front.
        for index, text in enumerate(_texts(body)):
            if cuts := self._waiting.get(text):
                cut = cuts.pop(0)
                if not cuts:
                    del self._waiting[text]
                moved = {"static": cut.static, "variable": cut.variable}
                where = {"at": len(cut.static)} if cut.static + cut.variable == text else moved
                return {"message": index, **where, "keep_role": cut.keep_role}
        return None

    def read(self) -> None:
        *lines, self._partial = (self._partial + self._file.read()).split(b"\n")
        for line in lines:
            self.migrated = True
            try:
                record = json.loads(line)
                if record["version"] != 1:
                    self.unreadable += 1
                elif record["cut"]:
                    self._waiting[record["text"]].append(Cut(*record["cut"]))
            except (ValueError, KeyError, TypeError):
                self.unreadable += 1


def _texts(body: dict[str, Any]) -> list[str]:
    """The text in which the generated module looks for a cut, for each opening message."""
    texts = []
    for message in messages_of(body):
        role = message.get("role") if isinstance(message, dict) else None
        if role not in ("system", "developer", "user"):
            break
        content = message.get("content")
        if isinstance(content, list) and content and isinstance(content[0], dict):
            content = content[0].get("text")
        texts.append(content if isinstance(content, str) else "")
    return texts
