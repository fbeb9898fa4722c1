"""Patterns in the form of .gitignore.

A walk asks about each entry once, and never enters an ignored folder. So all the
patterns fit in one expression, which is many times faster than trying each in turn.
"""

import re
from collections.abc import Iterable

_LINE = re.compile(r"(!?)((?:\\.|[^\\])*?)(/?) *")
_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])(?:\*\*+/)+)|(?P<rest>(?<![^/])\*\*+$)"
    r"|\*+(?P<between>[^*/\\\[]+)(?=\*)|(?P<star>\*+)|(?P<one>\?)"
    r"|\[(?P<negated>[!^]?+)(?P<set>\]?+(?:\\.|[^]\\])*)\]|\\?(?P<plain>.)"
)
_WILDCARDS = {"folders": "(?:.*/)?", "rest": ".+", "star": "[^/]*", "one": "[^/]"}
_RANGE = re.compile(r"\\?(.)(?:-\\?(.))?")
_NEVER = "(?!)"


class Patterns:
    """The lines of one file. `folder` is empty or ends in a slash."""

    def __init__(self, lines: Iterable[str], folder: str = "") -> None:
        self._folder = folder
        found = [_LINE.fullmatch(line) for line in lines if not line.startswith("#")]
        rules = [rule for rule in reversed(found) if rule and rule[2]]  # the last line wins
        self._ignoring = [not rule[1] for rule in rules]
        self._for_folders = _compile([rule[2] for rule in rules])
        self._for_files = _compile(["" if rule[3] else rule[2] for rule in rules])

    def ignores(self, path: str, is_folder: bool) -> bool | None:
        """None if no pattern speaks of `path`."""
        if not self._ignoring or not path.startswith(self._folder):
            return None
        by_name, by_path = self._for_folders if is_folder else self._for_files
        named = by_name.match(path, path.rfind("/") + 1)
        placed = by_path.match(path, len(self._folder))
        rules = [int(str(found.lastgroup)[1:]) for found in (named, placed) if found]
        return self._ignoring[min(rules)] if rules else None


def _compile(globs: list[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Expressions for globs without and with a slash. A match's group names its glob."""
    choices: tuple[list[str], list[str]] = ([], [])
    for index, glob in enumerate(globs):
        if glob:
            pattern = _TOKEN.sub(_translate, glob.removeprefix("/"))
            choices["/" in glob].append(rf"{pattern}\Z(?P<_{index}>)")
    by_name, by_path = (re.compile("|".join(each) or _NEVER, re.DOTALL) for each in choices)
    return by_name, by_path


def _translate(token: re.Match[str]) -> str:
    if token.lastgroup in _WILDCARDS:
        return _WILDCARDS[token.lastgroup]
    if token["between"]:  # the first place will do; trying them all takes exponential time
        return f"(?>[^/]*?{_TOKEN.sub(_translate, token['between'])})"
    if token["plain"]:
        return _NEVER if token[0] == "[" else re.escape(token["plain"])
    ranges = "".join(
        f"{re.escape(low)}-{re.escape(max(low, high))}"
        for low, high in _RANGE.findall(token["set"])
    )
    return f"(?!/)[{'^' * len(token['negated'])}{ranges}]"
