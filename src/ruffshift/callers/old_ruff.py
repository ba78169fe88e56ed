"""Commands that run ruff already, in forms that only its old versions took."""

from collections.abc import Sequence

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.model import Todo
from ruffshift.text import Edit


def edits(text: str, commands: Sequence[Command], changes: CallerChanges) -> list[Edit]:
    return []


def left(text: str, commands: Sequence[Command], changes: CallerChanges) -> list[Todo]:
    return []
