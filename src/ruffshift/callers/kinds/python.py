"""Python that runs or installs a tool: nox, invoke and subprocess."""

import re
from functools import lru_cache

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.callers.kind import FileKind
from ruffshift.legacy import TOOLS
from ruffshift.paths import name_of
from ruffshift.source.source import Source
from ruffshift.text import Edit, line_end
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_NAMES = "|".join(["ruff", r"pre.commit(?=\W{1,30}(?:run|\*))", *(tool.name for tool in TOOLS)])
_NAME = re.compile(rf"(?<![\w.-])(?:{_NAMES})(?![\w/:]|\.(?!exe)|.:)")
_OPENS_A_COMMAND = re.compile(r"""(["'/\n;&|}]|-m|run|xargs|uvx|%s|install .*)\s*$""")
_WITH_ARGUMENT = re.compile(r"""["'\s,]{1,200}(?:[-.{%*]|\w+/|src|test)|["']\]""")
_DANGLING_COMMA = re.compile(r", +(?=[)\]\r\n])")
_RUNS_PROGRAMS = re.compile(r"subprocess|\b(?:system|popen|sh|shell)\(|\(.(?:flake8|isort)\b")
_IMPORTS_A_TASK_RUNNER = re.compile(
    r"(?m)^\W?(?:import|from) (?:nox\w*|invoke|fabric|duty|doit|paver)\b"
)


def _takes(tree: Tree, path: str) -> bool:
    if path.endswith((".py", ".pyw")):
        return True
    return "." not in name_of(path) and "python" in " ".join(tree.shebang(path))


def _is_task_file(path: str, text: str) -> bool:
    return name_of(path) in ("noxfile.py", "dodo.py") or bool(_IMPORTS_A_TASK_RUNNER.search(text))


@lru_cache(maxsize=1024)  # each pass over the callers asks again
def _may_hold_a_command(path: str, text: str) -> bool:
    """Most files that name a tool do so in a comment, or mean the colour."""
    if not _NAME.search(text):
        return False
    runs_programs = _is_task_file(path, text) or _RUNS_PROGRAMS.search(text)
    for start, end in Source(text).strings:
        for name in _NAME.finditer(text, start, end):
            before = text[max(start, name.start() - 80) : name.start()]
            if not _OPENS_A_COMMAND.search(before):
                continue
            if runs_programs or _WITH_ARGUMENT.match(text, name.end()):
                return True
    return False


def is_fully_read(path: str, text: str) -> bool:
    """False if it may hold a command, and cannot be parsed."""
    if not _may_hold_a_command(path, text):
        return True
    from ruffshift.callers.kinds import python_module

    return python_module.parse(text) is not None


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    if not _may_hold_a_command(path, text):
        return []
    from ruffshift.callers.kinds import python_calls  # libcst is slow to import

    return python_calls.commands(tree, path, text, _is_task_file(path, text))


def _dangling_commas(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    """A list that lost its last word still has a comma, for which the formatter would split it."""
    original = tree.original.read(path) if isinstance(tree, Sandbox) else None
    if original is None or original == tree.read(path):
        return []
    from ruffshift.callers.kinds import python_module

    module = python_module.parse(text)
    old_lines = set(original.decode(errors="surrogateescape").split("\n"))
    edits = []
    for offset in module.optional_commas() if module else ():
        comma = _DANGLING_COMMA.match(text, offset)
        line = text[text.rfind("\n", 0, offset) + 1 : line_end(text, offset)]
        if comma and line.removesuffix("\n") not in old_lines:
            edits.append((*comma.span(), ""))
    return edits


PYTHON_CODE = FileKind(_takes, _commands, _dangling_commas)
