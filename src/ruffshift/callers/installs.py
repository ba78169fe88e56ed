"""Commands that install packages."""

from collections.abc import Sequence

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.text import Edit
from ruffshift.workspace.tree import Tree


def edits(text: str, commands: Sequence[Command], changes: CallerChanges) -> list[Edit]:
    return []


def is_install(command: Command) -> bool:
    return "install" in command.values


def packages_beside(
    tree: Tree, command: Command, commands: Sequence[Command]
) -> Sequence[str] | None:
    """What is installed where `command` runs. None means the project's own dependencies."""
    return command.packages
