"""`codemod check`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from codemod.cli import options


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def check(
    paths: options.Paths = None,
    form: Annotated[
        Format, typer.Option("--format", help="How to write the result.")
    ] = Format.TEXT,
    min_tokens: options.MinTokens = None,
    max_moved_tokens: options.MaxMovedTokens = None,
    exclude: options.Exclude = None,
) -> None:
    """List the prompts that would miss the cache, and why. Exits 1 if there are any."""
    from codemod.cli.faults import show_tree_faults
    from codemod.cli.terminal import emit, progress, show
    from codemod.migration import plan_migration
    from codemod.report.sites import NEEDS_WORK, described, line, site_json, tally
    from codemod.workspace import open_workspace

    tree, settings = open_workspace(
        paths or [], min_tokens=min_tokens, max_moved_tokens=max_moved_tokens, exclude=exclude
    )
    with progress("Tracing prompts") as update:
        migration = plan_migration(tree, settings, progress=update, rehearse=True)
    sites = migration.analysis.sites
    open_sites = [site for site in sites if site.status in NEEDS_WORK]
    if form is Format.JSON:
        report = {
            "version": 1,
            "sites": [site_json(site, tree.show) for site in sites],
            "findings": [],
            "errors": [{"path": tree.show(e.path), "message": e.message} for e in migration.errors],
        }
        emit(json.dumps(report, indent=2))
    else:
        show(
            [
                *(text for site in open_sites for text in described(site, tree.show)),
                line(tally(sites)),
            ]
        )
    show_tree_faults(tree, migration.errors)
    raise typer.Exit(2 if migration.errors else 1 if open_sites else 0)
