"""Telling a command line from a sentence or a list of names, where the file does not say which."""

import re

from ruffshift.callers.command import UNKNOWN
from ruffshift.callers.runs import ToolRun
from ruffshift.legacy import TOOLS
from ruffshift.paths import join
from ruffshift.workspace.tree import Tree

TOOL_NAME = re.compile("|".join(tool.name for tool in TOOLS if tool.command_line))
_PATH = re.compile(r"^\.$|[/*\\]|\.(py\w?|ipynb)$")
_OPTION = re.compile(r"--?[a-zA-Z]")


def has_only_paths(run: ToolRun, tree: Tree) -> bool:
    """Whether each word that is no option could be a path. In a sentence, some could not."""
    return all(_may_be_a_path(word, run, tree) for word in run.arguments.values(None))


def is_unmistakable(run: ToolRun, tree: Tree) -> bool:
    """It has a launcher, an option, or a path. A folder's bare name could be a task's."""
    if {"-m", "run", "uvx", "xargs", "-exec"}.intersection(run.command.values[: run.index]):
        return True
    for word in run.arguments.words:
        if _OPTION.match(word) or word in (".", "./") or word.endswith(".py"):
            return True
        if "/" in word and _is_in(tree, run.command.directory, word):
            return True
    return False


def _may_be_a_path(word: str, run: ToolRun, tree: Tree) -> bool:
    if UNKNOWN in word or _PATH.search(word) or re.search(r"^(src|tests?|\{\}|\+)$|[%_]", word):
        return True
    return _is_in(tree, run.command.directory, word)


def _is_in(tree: Tree, directory: str, word: str) -> bool:
    """At any depth, since where such a command runs is a guess."""
    part = f"/{join(directory, word)}/"
    return any(part in f"/{path}/" for path in tree.paths)
