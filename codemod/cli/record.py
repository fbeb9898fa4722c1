"""`codemod record`"""

import shlex
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from codemod.errors import UserError
from codemod.report.plain import printable

if TYPE_CHECKING:
    from codemod.traffic.recorder.record import Recording

_MOST_ENDPOINTS = 8


class Provider(StrEnum):
    OPENAI = "openai"
    AZURE = "azure"


def record(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="Your program, or its tests.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The traffic file to write.")
    ],
    forward: Annotated[
        bool,
        typer.Option("--forward", help="Pass requests on to the provider, at its usual price."),
    ] = False,
    reply: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the canned reply says.")
    ] = None,
    only: Annotated[
        Provider | None,
        typer.Option(help="Set one provider's variables, for a program that chooses by them."),
    ] = None,
) -> None:
    """Run a command behind a loopback server, and save the requests that it sends.

    It gets canned replies, so no key is needed. Migrated code also shows where it would cut.
    """
    from codemod.traffic.recorder import record as recorder

    if forward and (reply is not None or only):
        raise UserError("--reply and --only are for canned replies; leave them out with --forward")
    found = recorder.record(command, output, forward=forward, reply=reply, only=only and only.value)
    for line in _summary(found, output, forward):
        print(printable(line), file=sys.stderr)
    raise typer.Exit(found.status or (0 if found.requests else 2))


def _summary(found: "Recording", output: Path, forward: bool) -> Iterator[str]:
    if found.requests:
        yield f"Recorded {found.requests:,} request{'s' * (found.requests != 1)} in {output}."
        if found.cuts is not None:
            yield f"The code is migrated, and would cut {found.cuts:,} of them."
    else:
        fate = "was left as it was" if output.exists() else "was not written"
        yield f"Captured nothing: no Chat or Responses request was answered. {output} {fate}."
        if not found.passed_over:
            yield (
                "The program must take its endpoint from OPENAI_BASE_URL or "
                "AZURE_OPENAI_ENDPOINT. A mocked client, an address in the code, "
                "load_dotenv(override=True) or a container goes around the recorder."
            )
    if found.passed_over:
        commonest = sorted(found.passed_over.items(), key=lambda item: -item[1])[:_MOST_ENDPOINTS]
        yield f"Not recorded: {', '.join(f'{count:,} to {what}' for what, count in commonest)}."
    if found.unmatched_cuts:
        yield (
            f"warning: {found.unmatched_cuts:,} of the cuts matched no request. Those sends "
            "failed, went elsewhere, or had their text changed on the way."
        )
    if found.unreadable_cuts:
        yield "warning: some cuts could not be read; `codemod migrate` updates the module."
    if found.status:
        hint = "" if forward else " If it fails only here, see --reply, --only and --forward."
        yield f"The command exited with status {found.status}.{hint}"
    if found.requests:
        yield f"Next: codemod validate --traffic {shlex.quote(str(output))}"
