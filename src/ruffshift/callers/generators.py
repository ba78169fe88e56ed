"""Runs of a formatter on code that was just generated, which ruff's excludes must not turn off."""

import re

from ruffshift.callers.changes import CallerChanges, RuffNeeds
from ruffshift.callers.command import UNKNOWN, Word
from ruffshift.callers.ownership import is_style_script
from ruffshift.callers.runs import ToolRun
from ruffshift.legacy.tool import Mode, Role
from ruffshift.paths import join, name_of
from ruffshift.workspace.tree import Tree

_WRITES_A_FILE = re.compile(r"(?<!stdout)(?<!stderr)\.write(_text|lines)?\(")
_TASK_FILES = ("noxfile.py", "tasks.py", "setup.py")
_EXCLUDES = ("exclude", "extend-exclude", "format.exclude")


def formats_excluded_output(tree: Tree, text: str, run: ToolRun, changes: CallerChanges) -> bool:
    """`tree` has ruff's config."""
    command = run.command
    if not changes.needs.get(run.key, RuffNeeds()).takes_any_named_file or run.mode is not Mode.FIX:
        return False
    if command.is_example or run.gets_more_paths or not run.path_words:
        return False
    step = "format" if run.tool.role is Role.FORMAT else "lint"

    def may_be_excluded(word: Word) -> bool:
        path = join(command.directory, word.value)
        config = tree.configs.governing(command.path if UNKNOWN in path else path)
        if config is None or word.file_list:
            return False
        if UNKNOWN in path:
            return any(map(config.get, _EXCLUDES)) and _is_a_generator(command.path, text)
        return path.endswith(".py") and "*" not in path and config.excludes(path, step)

    return all(map(may_be_excluded, run.path_words))


def _is_a_generator(path: str, text: str) -> bool:
    if not path.endswith(".py") or name_of(path) in _TASK_FILES or is_style_script(path):
        return False
    return bool(_WRITES_A_FILE.search(text))
