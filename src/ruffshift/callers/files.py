"""The kinds of file that hold commands, and reading and rewriting them all."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ruffshift.callers import old_ruff, rewrite_file, runs
from ruffshift.callers.changes import CallerChanges, TodoInText
from ruffshift.callers.command import Command
from ruffshift.callers.formats import yaml_scalars
from ruffshift.callers.hooks import hook_commands
from ruffshift.callers.hooks.hook_entries import HOOK_ENTRIES
from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.hooks.hook_jobs import NamedHooks
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds.dockerfile import DOCKERFILES
from ruffshift.callers.kinds.docs import DOCS
from ruffshift.callers.kinds.editors import EDITORS
from ruffshift.callers.kinds.justfile import JUSTFILES
from ruffshift.callers.kinds.makefile import MAKEFILES
from ruffshift.callers.kinds.other_ci import OTHER_CI
from ruffshift.callers.kinds.python import PYTHON_CODE
from ruffshift.callers.kinds.scripts import SHELL_SCRIPTS
from ruffshift.callers.kinds.tasks import TASK_TABLES, without_task_calls
from ruffshift.callers.kinds.tox import TOX
from ruffshift.callers.kinds.workflows import WORKFLOWS
from ruffshift.callers.ownership import is_someone_elses, own_tools
from ruffshift.callers.packages import installs
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.runs import KnownPaths, ToolRun
from ruffshift.config.reading import MAX_BYTES
from ruffshift.legacy import TOOL_NAMED, TOOLS
from ruffshift.legacy.invocation import Invocation
from ruffshift.text import Edit, apply_edits
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

KINDS = (
    SHELL_SCRIPTS,
    MAKEFILES,
    JUSTFILES,
    TOX,
    TASK_TABLES,
    WORKFLOWS,
    OTHER_CI,
    DOCKERFILES,
    PYTHON_CODE,
    DOCS,
    EDITORS,
    HOOK_ENTRIES,
)
_LINE_OF_BLANKS = re.compile(r"(?m)^[ \t]+\r?\n")
_NAMES = [b"ruff", b"pre-commit run", *(tool.name.encode() for tool in TOOLS)]


class CallerFile(NamedTuple):
    path: str
    kinds: Sequence[FileKind]


class CommandsResult(NamedTuple):
    changes: CallerChanges  # as they were carried out
    rewritten: list[ToolRun]
    left: list[TodoInText]


def caller_files(tree: Tree, hook_ids: Iterable[str] = ()) -> list[CallerFile]:
    """Those that name an old tool, ruff or a hook. No other is parsed."""
    names = set(_NAMES)
    for hook_id in hook_ids:
        spelled = hook_id.lower().encode()
        if not any(name in spelled for name in _NAMES):
            names.add(spelled)
    return _files_with(tree, frozenset(names))


@lru_cache(maxsize=1)  # it reads every file, and several steps ask
def _files_with(tree: Tree, names: frozenset[bytes]) -> list[CallerFile]:
    found = []
    for path in tree.paths:
        kinds = [kind for kind in KINDS if kind.takes(tree, path)]
        content = (tree.read(path) or b"") if kinds else b""
        lowered = content.lower()
        if len(content) <= MAX_BYTES and any(name in lowered for name in names):
            found.append(CallerFile(path, kinds))
    return [file for file in found if not is_someone_elses(tree, file.path)]


def text_of(tree: Tree, path: str) -> str:
    """A script in another encoding keeps its bytes."""
    return (tree.read(path) or b"").decode(errors="surrogateescape")


def _commands(tree: Tree, file: CallerFile, own: Collection[str]) -> list[Command]:
    text = text_of(tree, file.path)
    commands = []
    for kind in file.kinds:
        if kind.commands:
            commands += kind.commands(tree, file.path, text)
    commands = without_task_calls(tree, commands)
    return [command for command in commands if not _is_about_own_tool(command, own)]


def _is_about_own_tool(command: Command, own: Collection[str]) -> bool:
    if not (command.is_example or command.is_program_code):
        return False
    tools = filter(None, map(runs.tool_named, command.values))
    return any(tool.name in own for tool in tools)


def _runs(tree: Tree, commands: Sequence[Command], paths: KnownPaths) -> list[ToolRun]:
    found = []
    for run in filter(None, map(runs.as_tool_run, commands)):
        packages = installs.packages_beside(tree, run.command, commands)
        found.append(runs.with_settings(run, packages, paths))
    return runs.with_check_switches(found)


def find(tree: Tree) -> list[Invocation]:
    own = own_tools(tree)
    paths = KnownPaths(tree)
    found = []
    for file in caller_files(tree):
        found += _runs(tree, _commands(tree, file, own), paths)
    return runs.invocations(found, paths)


def named_hooks(tree: Tree, names: Collection[str]) -> NamedHooks:
    """Which of the hooks with these `names` are run or skipped by name."""
    ids = HookIds({name: [name] for name in names})
    run: set[str] = set()
    skipped: list[set[str]] = []
    for file in caller_files(tree, names):
        text = text_of(tree, file.path)
        if re.search(r"pre[-_]commit|prek", text):
            for word in hook_commands.ids_run(_commands(tree, file, ())):
                run.update(ids.matching(word))
        if DOCS not in file.kinds:  # each kind of file sets a variable in its own way
            for value in re.findall(r"\bSKIP\b(.*)", text):
                skipped.append(set(re.findall(r"\w[\w.-]*", value)))
    return NamedHooks(run, skipped)


def rewrite_runs(
    sandbox: Sandbox, files: Sequence[CallerFile], changes: CallerChanges
) -> CommandsResult:
    own = own_tools(sandbox.original)
    paths = KnownPaths(sandbox.original)
    rewritten: list[ToolRun] = []
    left: list[TodoInText] = []
    still_needed = set(changes.still_needed)
    for file in files:
        text = text_of(sandbox, file.path)
        commands = _commands(sandbox, file, own)
        found = _runs(sandbox.original, commands, paths)
        result = rewrite_file.rewrite_runs(text, commands, found, changes, paths)
        _apply(sandbox, file.path, result.edits)
        rewritten += result.rewritten
        programs = {each.program for each in commands if not each.is_example}
        # Such as pycodestyle, which comes with flake8 and is also a program of its own.
        still_needed |= programs.intersection(changes.plugins).difference(TOOL_NAMED)
        for command in result.left:
            left.append(TodoInText(command.todo, text))
            if command.todo.urgent:
                still_needed.add(command.tool)
    changes = replace(
        changes,
        now_run_ruff={run.tool.name for run in rewritten if not run.command.is_example},
        still_needed=still_needed,
    )
    return CommandsResult(changes, rewritten, left)


def rewrite_others(
    sandbox: Sandbox, files: Sequence[CallerFile], changes: CallerChanges, packages: PackageChanges
) -> list[TodoInText]:
    own = own_tools(sandbox.original)
    left = []
    for file in files:
        left += _mend_old_ruff(sandbox, file, own, changes)
        if changes.stages_done is None:
            left += _rewrite_the_rest(sandbox, file, own, changes)
            left += _rewrite_installs(sandbox, file, own, packages)  # it sees what those install
    return left


def _mend_old_ruff(
    sandbox: Sandbox, file: CallerFile, own: Collection[str], changes: CallerChanges
) -> list[TodoInText]:
    if b"ruff" not in (sandbox.original.read(file.path) or b""):
        return []
    text = text_of(sandbox, file.path)
    commands = _commands(sandbox, file, own)
    _apply(sandbox, file.path, old_ruff.edits(text, commands, changes))
    return [TodoInText(todo, text) for todo in old_ruff.left(text, commands, changes)]


def _rewrite_installs(
    sandbox: Sandbox, file: CallerFile, own: Collection[str], packages: PackageChanges
) -> list[TodoInText]:
    text = text_of(sandbox, file.path)
    result = installs.rewrite(sandbox.original, text, _commands(sandbox, file, own), packages)
    _apply(sandbox, file.path, result.edits)
    return [TodoInText(todo, text) for todo in result.todos]


def _rewrite_the_rest(
    sandbox: Sandbox, file: CallerFile, own: Collection[str], changes: CallerChanges
) -> list[TodoInText]:
    text = text_of(sandbox, file.path)
    commands = _commands(sandbox, file, own)
    _apply(sandbox, file.path, rewrite_file.rewrite_others(text, commands, changes))
    for kind in file.kinds:
        if kind.other_edits:
            edits = kind.other_edits(sandbox, file.path, text_of(sandbox, file.path), changes)
            _apply(sandbox, file.path, edits)
    return [TodoInText(todo, text) for todo in hook_commands.left(text, commands, changes)]


def _apply(sandbox: Sandbox, path: str, edits: Sequence[Edit]) -> None:
    if edits:
        text = text_of(sandbox, path)
        if path.endswith((".yml", ".yaml")):
            edits = yaml_scalars.keep_valid(text, edits)
        had_blanks = _LINE_OF_BLANKS.search(text)
        text = apply_edits(text, edits)
        if not had_blanks:  # then a removal left this one
            text = _LINE_OF_BLANKS.sub("", text)
        sandbox.write(path, text.encode(errors="surrogateescape"))
