"""Requests, traffic files and the command line, for tests of validation."""

import contextlib
import io
import json
import random
import sys
from dataclasses import dataclass
from unittest import mock

from codemod.cli import main

_WORDS = ["order", "policy", "customer", "always", "never", "before", "after", "when", "with"]
MARKER = "\nUser: "


def words(count, seed=0):
    """Exactly `count` tokens."""
    return "".join(f" {word}" for word in random.Random(seed).choices(_WORDS, k=count))


RULES = "Follow these rules." + words(1500)


def chat(*contents, model="gpt-4o", **fields):
    """A system message, then the user and the assistant by turns."""
    roles = ["system", *["user", "assistant"] * len(contents)]
    messages = [{"role": r, "content": c} for r, c in zip(roles, contents, strict=False)]
    return {"model": model, "messages": messages, **fields}


def mixed(count, **fields):
    """Requests with static rules, and then a name, in one system message."""
    return [chat(f"{RULES}{MARKER}name{n}", f"question{n}", **fields) for n in range(count)]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def prose(self):
        return " ".join(self.out.split())


def codemod(folder, *arguments):
    """In this process, so that the tokenizer is loaded only once."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8") for _ in range(2))
    with (
        contextlib.chdir(folder),
        mock.patch.multiple(sys, argv=["codemod", *map(str, arguments)], stdout=out, stderr=err),
    ):
        try:
            main()
        except SystemExit as done:
            status = done.code or 0
    return Ran(status, *(stream.detach().getvalue().decode() for stream in (out, err)))


def validate(folder, rows, *flags):
    write(folder / "traffic.jsonl", rows)
    return codemod(folder, "validate", "--traffic", "traffic.jsonl", *flags)


def report(folder, rows, *flags):
    return validate(folder, rows, "--format", "json", *flags).json
