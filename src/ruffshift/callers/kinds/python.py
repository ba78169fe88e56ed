"""Python that runs or installs a tool: nox, invoke and subprocess."""

import re
from functools import cache, lru_cache

from ruffshift.callers.command import Command
from ruffshift.callers.kind import FileKind
from ruffshift.legacy import TOOLS
from ruffshift.paths import name_of
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree

_NAMES = "|".join(["ruff", r"pre.commit(?=\W{1,30}(?:run|\*))", *(tool.name for tool in TOOLS)])
_NAME = re.compile(rf"(?:{_NAMES})(?![\w/:]|\.(?!exe)|.:)")
_OPENS_A_COMMAND = re.compile(r"""(["'/\n;&|}]|-m|run|xargs|uvx|%s|install .*)\s*$""")
_WITH_ARGUMENT = re.compile(r"""["'\s,]{1,200}(?:--?[a-zA-Z]|[.{%*]|\w+/|src|test)|["']\]""")
_RUNS_PROGRAMS = re.compile(r"subprocess|\b(?:system|popen|sh|shell)\(|\(.(?:flake8|isort)\b")
_IMPORTS_A_TASK_RUNNER = re.compile(
    r"(?m)^\W?(?:import|from) (?:nox\w*|invoke|fabric|duty|doit|paver)\b"
)
_LONGEST_SET = 2000  # characters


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
    source = Source(text)
    runs_programs = cache(lambda: _is_task_file(path, text) or _RUNS_PROGRAMS.search(text))
    for start, end in source.strings:
        for name in _NAME.finditer(text, start, end):
            before = text[max(start, name.start() - 80) : name.start()]
            if not _OPENS_A_COMMAND.search(before) or re.search(r"[\w.-]\Z", before):
                continue
            if end - start == len(name[0]) + 2 and _is_in_braces(source.masked, start):
                continue  # a name in a set, or a key
            if _WITH_ARGUMENT.match(text, name.end()) or runs_programs():
                return True
    return False


def _is_in_braces(masked: str, offset: int) -> bool:
    brackets = re.findall(r"[][(){}]", masked[max(offset - _LONGEST_SET, 0) : offset])
    return brackets[-1:] == ["{"]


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


def _tidied(tree: Tree, path: str, text: str) -> str:
    from ruffshift.callers.kinds import python_tidy

    return python_tidy.tidied(tree, path, text)


PYTHON_CODE = FileKind(_takes, _commands, tidied=_tidied)
