"""Faults in what the user gave us."""

from dataclasses import dataclass


class UserError(Exception):
    """Ends the command with its message and exit 2."""


@dataclass(frozen=True, order=True)
class FileError:
    """One file could not be handled. The others still go through."""

    path: str
    message: str
