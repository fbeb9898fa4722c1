"""`codemod explain`."""

import json
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from codemod.cli import options
from codemod.errors import UserError

if TYPE_CHECKING:
    from codemod.analysis.sites import Site

_NEAR = 6  # lines


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def explain(
    place: Annotated[
        str,
        typer.Argument(
            metavar="FILE:LINE", help="A message, its text or its send, or a whole file."
        ),
    ],
    form: Annotated[
        Format, typer.Option("--format", help="How to write the result.")
    ] = Format.TEXT,
    whole: Annotated[bool, typer.Option("--whole", help="Do not shorten long text.")] = False,
    reorder: options.Reorder = None,
    min_tokens: options.MinTokens = None,
    max_moved_tokens: options.MaxMovedTokens = None,
) -> None:
    """Show one prompt's template, where it would be cut, and the verdict on each hole."""
    from codemod.analysis.analyse import analyse
    from codemod.cli.terminal import emit, show
    from codemod.report.sites import explained, line, site_json, template_json
    from codemod.workspace import open_workspace

    name, _, number = place.rpartition(":")
    file, at = (Path(name), int(number)) if name and number.isdecimal() else (Path(place), None)
    if not file.is_file():
        raise UserError(f"{file} is not a file; give a place as FILE:LINE")
    flags = {"reorder": reorder, "min_tokens": min_tokens, "max_moved_tokens": max_moved_tokens}
    tree, settings = open_workspace([file], **flags)
    path = file.resolve().relative_to(tree.root.resolve()).as_posix()
    tree.targets = frozenset(tree.python)  # its text can be sent from any file
    if path.endswith(".py") and tree.parse(path) is None:
        raise UserError(f"{file} {tree.errors[-1].message if tree.errors else 'cannot be read'}")
    sites = _nearest(analyse(tree, settings).sites, path, at)
    if not sites:
        raise UserError(
            f"no message is built, written or sent at {place}; `codemod check` lists them"
        )
    if form is Format.JSON:
        found = [site_json(site, tree.show) | {"template": template_json(site)} for site in sites]
        emit(json.dumps({"version": 1, "sites": found}, indent=2))
    else:
        show(
            [text for site in sites for text in (line(""), *explained(site, tree.show, whole))][1:]
        )


def _nearest(sites: Sequence["Site"], path: str, line: int | None) -> list["Site"]:
    def distance(site: "Site") -> float:
        others = (*site.origins, *(send.place for send in site.sends))
        places = [(site.place, 0.0), *((place, 0.5) for place in others)]
        near = [
            0 if line is None or not path.endswith(".py") else abs(place.line - line) + penalty
            for place, penalty in places
            if place.path == path
        ]
        return min(near, default=_NEAR + 1)

    least = min(map(distance, sites), default=0)
    return [site for site in sites if distance(site) == least <= _NEAR]
