"""What each module that reads a kind of file provides."""

from collections.abc import Callable
from typing import NamedTuple

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.text import Edit
from ruffshift.workspace.tree import Tree


class FileKind(NamedTuple):
    """Both readers get a file's path and text. A file that they cannot parse gives nothing."""

    takes: Callable[[Tree, str], bool]
    commands: Callable[[Tree, str, str], list[Command]] | None = None
    # For what is no command, such as a badge or an editor's setting. It runs after those.
    other_edits: Callable[[Tree, str, str, CallerChanges], list[Edit]] | None = None
    # The text of a file that was edited, less what the edits left behind. It gets the old tree.
    tidied: Callable[[Tree, str, str], str] | None = None
