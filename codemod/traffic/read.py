"""Rows from traffic files of any format, one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from codemod.errors import FileError, UserError
from codemod.traffic.faults import BadRow, Faults, OtherRow
from codemod.traffic.formats import batch, langfuse, litellm, native
from codemod.traffic.records import BadFile, records
from codemod.traffic.row import Row, Usage

_FORMATS = (litellm, langfuse, native)


class Traffic:
    """Can be read more than once. `faults` is about the latest reading."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = tuple(dict.fromkeys(paths))
        self.faults = Faults()

    def __iter__(self) -> Iterator[Row]:
        self.faults = Faults()
        usages = batch.usage_by_id(self.paths)
        empty = True
        for path in self.paths:
            try:
                for row in self._rows(path, usages):
                    empty = False
                    yield row
            except BadFile as error:
                self.faults.files.append(FileError(str(path), str(error)))
        if empty:
            raise UserError("\n  ".join(["the traffic holds no usable request", *self._why()]))

    def _rows(self, path: Path, usages: dict[str, Usage | None]) -> Iterator[Row]:
        good, bad_before = False, self.faults.bad_rows
        for line, value in records(path):
            for suffix, record in _unwrapped(value):
                source = f"{path}:{line}{suffix}"
                if batch.is_result(record):
                    good = True
                    continue
                try:
                    row = _row(record, source)
                except BadRow as error:
                    self.faults.add_bad_row(source, str(error))
                except OtherRow as error:
                    self.faults.other_rows[str(error)] += 1
                else:
                    good = True
                    usage = usages.get(str(record.get("custom_id")))
                    yield replace(row, usage=usage) if usage else row
        if not good and self.faults.bad_rows > bad_before:
            raise BadFile("none of its rows could be used")

    def _why(self) -> list[str]:
        faults = self.faults
        lines = [f"{error.path}: {error.message}" for error in faults.named[:5] + faults.files]
        lines += [f"left out: {what} ({n:,})" for what, n in faults.other_rows.items()]
        return lines or [
            "it is empty, or only Batch output; `codemod record` writes traffic from a program"
        ]


def _unwrapped(value: Any) -> list[tuple[str, Any]]:
    """The rows in a page from Langfuse's API, in a downloaded trace, or in a batch of payloads."""
    if isinstance(value, dict) and "body" not in value:
        pages = (value.get("data"), value.get("observations"))
        value = next((page for page in pages if isinstance(page, list)), value)
    if isinstance(value, list):
        return [(f" (item {number})", item) for number, item in enumerate(value, 1)]
    return [("", value)]


def _row(record: Any, source: str) -> Row:
    if isinstance(record, BadRow):
        raise record
    if not isinstance(record, dict):
        raise BadRow("not a JSON object")
    for form in _FORMATS:
        if form.claims(record):
            row: Row = form.read(record, source)
            return row
    raise BadRow("no request in it: expected `body`, `messages` or `input`")
