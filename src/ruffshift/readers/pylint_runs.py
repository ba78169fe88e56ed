"""The lines that look like runs of pylint. To take one too many only keeps a few more layouts."""

import re
from itertools import chain

from ruffshift.config.arguments import Arguments
from ruffshift.config.reading import text_of
from ruffshift.paths import join, name_of, within
from ruffshift.readers import scripts, shell
from ruffshift.workspace.tree import Tree

_TASK_FILES = ("pyproject.toml", "Pipfile", "package.json", "setup.cfg", "pytest.ini")
_NAMED_FOR_LINTING = re.compile(r"(?i)(lint|style|check|presubmit)[\w-]*(\.py)?$")
_WITH_ARGUMENTS = re.compile(r"(?<![\w.\[])pylint[ \t]+(?![<>=~!])([^;&|]+)")
_WITH_UNSEEN_ARGUMENTS = re.compile(r"(\b(id|entry): *|xargs.* |= *|--)pylint\W*$")
_IN_PYTHON = re.compile(r"""["']pylint["']\s*[,\])]""")
_RUNS_NOTHING = re.compile(r"(^|\s)#.*|\b(install|echo|printf?)\b[^;&|]*|\bname:.*")
_SWITCHES = ("errors_only", "verbose", "exit_zero")
_ALIASES = {"E": "errors_only", "d": "disable", "e": "enable", "j": "jobs", "v": "verbose"}


def find(tree: Tree) -> list[Arguments]:
    lines = chain.from_iterable(tree.scan(_arguments_in).values())
    return [Arguments(line.split(), _SWITCHES, _ALIASES) for line in lines]


def paths_of(tree: Tree, run: Arguments) -> list[str]:
    """The whole tree, unless each of them is known."""
    named = [join("", word.strip("\"',")) for word in run.values(None)]
    if named and all(any(path == top or within(path, top) for path in tree.paths) for top in named):
        return named
    return [""]


def _arguments_in(tree: Tree, path: str) -> list[str]:
    is_script = scripts.is_script(path) or _NAMED_FOR_LINTING.search(path)
    if not (is_script or shell.may_hold_commands(path) or name_of(path) in _TASK_FILES):
        return []
    text = text_of(tree.read, path)
    if "pylint" not in text:
        return []
    found = []
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        if "pylint" not in line:
            continue
        line = _RUNS_NOTHING.sub("", line).rstrip()
        found += _WITH_ARGUMENTS.findall(line)
        is_in_a_list = path.endswith(".py") and path != "setup.py" and _IN_PYTHON.search(line)
        if is_in_a_list or _WITH_UNSEEN_ARGUMENTS.search(line):
            found.append("")
    return found
