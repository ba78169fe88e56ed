"""The few values that every layer shares, and the errors that users see.

These are named tuples because importing dataclasses would cost the hook a fifth of its time.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

SYNTAX_ERROR = "invalid-syntax"
UNREADABLE = "E902"
LONG_LINE = "E501"
SORT_RULE = "I001"
UNUSED_IMPORT = "F401"
UNUSED_NOQA = "RUF100"
STYLES = ("auto", "if-else", "hoist")  # of `ternaries`; the first is the default
LINE_LENGTHS = range(20, 321)  # ruff takes none longer
OUTPUT_FORMATS = ("concise", "github")  # of `check`; likewise
REFUSED, BUG, INTERRUPTED = 2, 3, 130

Counts = dict[str, dict[str, int]]
"""Path, then rule, to a number of violations."""

Progress = Callable[[str], None]
"""Told the name of each step as it starts."""


def no_progress(step: str) -> None:
    """A `Progress` that shows nothing."""


class UserError(Exception):
    """A refusal: names the file, the cause and the way out. Nothing has been changed."""

    def __init__(self, cause: str, way_out: str, path: str | None = None) -> None:
        super().__init__(cause, way_out, path)
        self.cause = cause
        self.way_out = way_out
        self.path = path

    def __str__(self) -> str:
        message = f"{self.cause}\n{self.way_out}"
        if self.path:
            return f"{self.path}: {message}"
        return message


class HalfWrittenError(UserError):
    """The one error after which the tree may hold part of a change."""


class RunState:
    has_written = False  # from then on, no error may claim that nothing changed


class FixEdit(NamedTuple):
    """A part of the fix that ruff offers. Each end is a row and a column."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str


class Finding(NamedTuple):
    """One violation that ruff reports. Paths are relative to the root, with forward slashes."""

    path: str
    code: str
    row: int
    column: int
    message: str
    fix: str | None = None  # "safe" or "unsafe"
    cell: int | None = None
    edits: tuple[FixEdit, ...] = ()

    @property
    def blocks_checking(self) -> bool:
        """Ruff could not read or parse the file, so its other findings are unknown."""
        return self.code in (SYNTAX_ERROR, UNREADABLE)


class Todo(NamedTuple):
    """Something that is left for a person."""

    path: str
    row: int | None
    text: str
    paste: str | None = None
    urgent: bool = False  # it fails until someone acts
    tools: tuple[str, ...] = ()  # the old tools that its line still runs

    @property
    def place(self) -> str:
        if self.row:
            return f"{self.path}:{self.row}"
        return self.path


def tally(findings: Iterable[Finding]) -> Counts:
    counts: Counts = {}
    for (path, code), count in sorted(Counter((f.path, f.code) for f in findings).items()):
        counts.setdefault(path, {})[code] = count
    return counts


def by_file(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """A file with none gives an empty list."""
    grouped = defaultdict(list)
    for finding in findings:
        grouped[finding.path].append(finding)
    return grouped


def blockers(findings: Sequence[Finding]) -> dict[str, Finding]:
    """For each file that ruff could not check, the first reason."""
    return {finding.path: finding for finding in reversed(findings) if finding.blocks_checking}
