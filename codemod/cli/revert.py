"""`codemod revert`."""

import sys
from typing import Annotated

import typer

from codemod.cli.options import Exclude, Paths


def revert(
    paths: Paths = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the diff and change nothing.")
    ] = False,
    exclude: Exclude = None,
) -> None:
    """Take the migration out again, and keep every later change."""
    from codemod.cli.terminal import show_patch
    from codemod.report.plain import printable
    from codemod.rewrite.revert import revert as revert_tree
    from codemod.source.patch import patch
    from codemod.source.tree import open_tree
    from codemod.source.write import uncommitted, write

    def say(text: str) -> None:
        print(printable(text), file=sys.stderr)

    tree = open_tree(paths or [], exclude or ())
    result = revert_tree(tree)
    if dry_run:
        show_patch(patch(tree, result.files))
    else:
        for path in uncommitted(tree, [*result.files]):
            say(f"warning: {tree.show(path)} has uncommitted changes")
        write(tree, result.files)

    verbs = ("would revert", "would delete") if dry_run else ("reverted", "deleted")
    for path, data in result.files.items():
        say(f"{verbs[data is None]} {tree.show(path)}")
    for note in [*result.kept, *tree.skipped]:
        say(f"left {tree.show(note.path)}: {note.message}")
    errors = [*tree.errors, *result.errors]
    for error in errors:
        say(f"error: {tree.show(error.path)}: {error.message}")
    if errors:
        raise typer.Exit(2)
    if not result.files:
        say("Nothing to revert.")
