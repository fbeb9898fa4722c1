"""Collects the program's sends as rows of traffic. Headers never reach a row."""

import contextlib
import json
import threading
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from codemod.traffic.recorder.cuts import Trace
from codemod.traffic.recorder.exchange import Request
from codemod.traffic.row import read_usage


class Capture:
    def __init__(self, spool: IO[bytes], trace: Trace, *, real_usage: bool) -> None:
        self._spool, self._trace, self._real_usage = spool, trace, real_usage
        self._places: list[tuple[float, int]] = []  # when each came, and its offset in the spool
        self._lock = threading.Lock()
        self._closed = False
        self.cuts = 0
        self.passed_over: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._places)

    def observe(self, request: Request, arrived: float, status: int, reply: bytes) -> None:
        with self._lock:
            if self._closed:
                return
            if status >= 300:  # the client may retry, and the row would be there twice
                self.passed_over[f"{request.endpoint} (HTTP {status})"] += 1
            elif request.body is None or not request.is_send:
                self.passed_over[request.endpoint] += 1
            else:
                self._add(request.body, arrived, reply)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._trace.read()

    def lines(self) -> Iterator[bytes]:
        """In the order of arrival."""
        for _, offset in sorted(self._places):
            self._spool.seek(offset)
            row = json.loads(self._spool.readline())
            if self._trace.migrated:  # a send that left no cut in the trace makes none
                row.setdefault("cut", None)
            # Half of a surrogate pair has no UTF-8, and this writes its JSON escape.
            yield json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"

    def _add(self, body: dict[str, Any], arrived: float, reply: bytes) -> None:
        row: dict[str, Any] = {"version": 1, "time": round(arrived, 3), "body": body}
        if self._real_usage and (usage := _usage(reply)):
            row["usage"] = usage
        if cut := self._trace.take(body):
            row["cut"] = cut
        try:
            offset = self._spool.tell()
            self._spool.write(json.dumps(row).encode() + b"\n")
            self._spool.flush()
        except OSError as error:
            self.passed_over[f"lost ({error.strerror})"] += 1
        else:
            self._places.append((arrived, offset))
            self.cuts += cut is not None


def _usage(reply: bytes) -> object:
    """From a whole reply, or from the last event of a stream that has it."""
    events = [line[5:] for line in reply.splitlines() if line.startswith(b"data:")]
    for data in reversed(events or [reply]):
        with contextlib.suppress(ValueError, AttributeError):
            event = json.loads(data)
            usage = (event.get("response") or event).get("usage")
            if read_usage(usage):
                return usage
    return None
