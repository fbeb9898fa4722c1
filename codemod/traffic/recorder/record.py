"""The entry point of `codemod record`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from codemod.traffic.recorder import canned, environment
from codemod.traffic.recorder.capture import Capture
from codemod.traffic.recorder.command import run
from codemod.traffic.recorder.cuts import Trace
from codemod.traffic.recorder.output import check_writable, save
from codemod.traffic.recorder.server import listening


@dataclass(frozen=True)
class Recording:
    status: int  # the command's
    requests: int  # with none, the file was not touched
    cuts: int | None  # None if no migrated code ran
    unmatched_cuts: int
    unreadable_cuts: int
    passed_over: Mapping[str, int]  # other requests, by endpoint and error


def record(
    command: Sequence[str], output: Path, *, forward: bool, reply: str | None, only: str | None
) -> Recording:
    check_writable(output)
    with ExitStack() as files:
        folder = files.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        trace_path = Path(folder, "trace.jsonl")
        trace = Trace(files.enter_context(trace_path.open("w+b", buffering=0)))
        capture = Capture(files.enter_context(tempfile.TemporaryFile()), trace, real_usage=forward)
        with ExitStack() as servers:
            if forward:
                variables = _forwarding(servers, capture)
            else:
                server = listening(partial(canned.respond, reply=reply), capture.observe)
                variables = environment.for_canned(os.environ, servers.enter_context(server), only)
            status = run(command, {**variables, "PROMPT_LAYOUT_TRACE": str(trace_path)})
        capture.close()
        if len(capture):
            save(output, capture.lines())
    cuts = capture.cuts if trace.migrated else None
    return Recording(
        status, len(capture), cuts, trace.unmatched, trace.unreadable, capture.passed_over
    )


def _forwarding(servers: ExitStack, capture: Capture) -> dict[str, str]:
    from codemod.traffic.recorder.forward import forward, open_client

    client = servers.enter_context(open_client())

    @cache
    def listen(origin: str) -> str:
        return servers.enter_context(listening(partial(forward, client, origin), capture.observe))

    return environment.for_forwarding(os.environ, listen)
