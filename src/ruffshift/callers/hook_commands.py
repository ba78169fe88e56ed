"""Hooks that go through shell, and commands that name a hook."""

from collections.abc import Sequence

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.callers.kind import FileKind
from ruffshift.model import Todo
from ruffshift.text import Edit

HOOK_ENTRIES = FileKind(lambda tree, path: False)


def edits(text: str, commands: Sequence[Command], changes: CallerChanges) -> list[Edit]:
    return []


def left(text: str, commands: Sequence[Command], changes: CallerChanges) -> list[Todo]:
    return []
