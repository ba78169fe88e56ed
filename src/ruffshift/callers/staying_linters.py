"""The linters that a migration does not replace: other tools, and commands that run ruff."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from ruffshift.callers import files, old_ruff
from ruffshift.callers.hooks import precommit
from ruffshift.callers.kinds import actions
from ruffshift.callers.kinds.python import PYTHON_CODE
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.callers.names import names_in
from ruffshift.config.precommit import HookFile
from ruffshift.config.reading import MAX_BYTES, text_of
from ruffshift.legacy.invocation import Invocation, ruff_arguments
from ruffshift.paths import within_any
from ruffshift.word_search import WordSearch
from ruffshift.workspace.tree import Tree

# Each checks code in general. A type checker, or a tool with one subject, is not among them.
_NAMES = ("pylint", "pyflakes", "pycodestyle", "pylama", "prospector", "flakeheaven", "flakehell")
_ANY = "|".join(_NAMES)
_SEARCH = WordSearch(_NAMES)
_PROGRAM = re.compile(rf"({_ANY})(3|[-_]runner|[-_]django)?")
_PYTEST_OPTION = re.compile(rf"--({_ANY})")
_ACTION = re.compile(rf"uses:[ \t]*[\w\"'-]+/[\w-]*?({_ANY})")
_LAUNCHER = r"(?:\S{1,40} (?:-m|run) ){0,2}"
# Nearly every Python file that names one does so in a comment, so none is parsed.
_CALLED = re.compile(
    r"(?:run|call|system|open|exec|output)\w{0,40}\(\s*\[?\s*"
    rf"""f?["']{_LAUNCHER}({_ANY})["' ]"""
    rf"""|["']-m["'],\s*["']({_ANY})["']|= *[\[(]\s*["']({_ANY})["'],\s*["']-"""
    rf"""|= *f?["']{_LAUNCHER}({_ANY}) (?:-|\{{|%s)"""
    rf"|^[ \t]*(?:from|import) ({_ANY})(?:\.lint| import (?:lint|run_pylint))\b",
    re.M,
)
_CONFIGS = {".pylintrc": "pylint", "pylintrc": "pylint", ".prospector.yaml": "prospector"}


def others(tree: Tree, hook_files: Sequence[HookFile]) -> list[str]:
    """The names of those that something runs."""
    programs = []
    for hook_file in hook_files:
        for hook in hook_file.hooks:
            programs += [hook.id, *(command[0] for command in hook.commands)]
    for file in files.of_any_kind(tree):
        content = (tree.read(file.path) or b"")[:MAX_BYTES]
        if _SEARCH.found_in(content) and not precommit.is_left_alone(tree, file.path):
            programs += _programs_in(tree, file)
    return sorted({found[1] for found in map(_PROGRAM.fullmatch, programs) if found})


def _programs_in(tree: Tree, file: files.CallerFile) -> Iterator[str]:
    text = text_of(tree.read, file.path)
    if PYTHON_CODE in file.kinds:
        yield from map("".join, _CALLED.findall(text))
        return
    yield from _ACTION.findall(text)
    for command in files.all_commands(tree, file, text):
        if command.is_example:
            continue
        yield command.program
        if command.program == "pytest":
            yield from _PYTEST_OPTION.findall(" ".join(command.values))


def set_up(tree: Tree, packages: Collection[str]) -> list[str]:
    """For a repository in which nothing shows what is run. Flake8 brings the other names along."""
    names = {name for path, name in _CONFIGS.items() if path in tree.paths}
    if "pylint" in packages:
        names.add("pylint")
    return sorted(names)


def ruff_commands(tree: Tree) -> list[Invocation]:
    """Those outside hooks. They keep their arguments."""
    found = []
    named = [file for file in files.caller_files(tree) if "ruff" in names_in(tree, file.path)]
    paths = KnownPaths(tree)
    for file in named:
        text = text_of(tree.read, file.path)
        lines = list(old_ruff.command_lines(text, files.all_commands(tree, file, text)))
        for step in actions.ruff_steps(text):
            inputs = step["with"]
            lines.append(("", f"{inputs['args'].value or 'check'} {inputs['src'].value}".split()))
        for directory, (name, *words) in lines:
            arguments = ruff_arguments(words)
            tops = [paths.resolve(directory, word) or "" for word in arguments.values(None)]
            tops = [re.sub(r"/?[^/]*[*?\[].*", "", top) for top in tops] or [directory]
            is_given = partial(within_any, directories=tops)
            found.append(Invocation(f"ruff {name}", arguments, file.path, "its ruff", is_given))
    return found
