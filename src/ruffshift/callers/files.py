"""The kinds of file that hold commands, and reading and rewriting them all."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from ruffshift.callers import compose, generators, old_ruff, rewrite_file, runs
from ruffshift.callers.changes import CallerChanges, TodoInText
from ruffshift.callers.command import Command
from ruffshift.callers.formats import yaml_scalars
from ruffshift.callers.hooks import hook_commands, precommit
from ruffshift.callers.hooks.hook_entries import HOOK_ENTRIES
from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.hooks.hook_jobs import NamedHooks
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import services
from ruffshift.callers.kinds.dockerfile import DOCKERFILES
from ruffshift.callers.kinds.docs import DOCS
from ruffshift.callers.kinds.editors import EDITORS
from ruffshift.callers.kinds.justfile import JUSTFILES
from ruffshift.callers.kinds.makefile import MAKEFILES
from ruffshift.callers.kinds.other_ci import OTHER_CI
from ruffshift.callers.kinds.package_json import PACKAGE_JSON
from ruffshift.callers.kinds.python import PYTHON_CODE
from ruffshift.callers.kinds.scripts import SHELL_SCRIPTS
from ruffshift.callers.kinds.tasks import TASK_TABLES, without_task_calls
from ruffshift.callers.kinds.tox import TOX
from ruffshift.callers.kinds.workflows import WORKFLOWS
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.callers.names import NAMES, names_in
from ruffshift.callers.ownership import is_style_script, own_tools
from ruffshift.callers.packages import installs
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.runs import ToolRun
from ruffshift.config.reading import MAX_BYTES, text_of
from ruffshift.legacy import TOOL_NAMED
from ruffshift.legacy.invocation import Invocation
from ruffshift.model import Todo
from ruffshift.ruff import Ruff
from ruffshift.text import Edit, apply_edits, with_emptied_lines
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
    PACKAGE_JSON,
    services.SERVICES,
    HOOK_ENTRIES,
)


class CallerFile(NamedTuple):
    path: str
    kinds: Sequence[FileKind]


class CommandsResult(NamedTuple):
    changes: CallerChanges  # as they were carried out
    rewritten: list[ToolRun]
    left: list[TodoInText]


def caller_files(tree: Tree, hook_ids: Iterable[str] = ()) -> list[CallerFile]:
    """Those that name an old tool, ruff or a hook. No other is parsed."""
    others = set()
    for hook_id in map(str.lower, hook_ids):
        if not any(name in hook_id for name in NAMES):
            others.add(hook_id.encode())
    found = []
    for file in of_any_kind(tree):
        is_named = bool(names_in(tree, file.path))
        if others and not is_named:
            lowered = (tree.read(file.path) or b"")[:MAX_BYTES].lower()
            is_named = any(name in lowered for name in others)
        if is_named and not precommit.is_left_alone(tree, file.path):
            found.append(file)
    return found


@lru_cache(maxsize=1)
def of_any_kind(tree: Tree) -> list[CallerFile]:
    found = [CallerFile(path, kinds_of(tree, path)) for path in tree.paths]
    return [file for file in found if file.kinds]


def kinds_of(tree: Tree, path: str) -> list[FileKind]:
    return [kind for kind in KINDS if kind.takes(tree, path)]


def all_commands(tree: Tree, file: CallerFile, text: str) -> list[Command]:
    """Each text of a file is parsed once, however many steps look at it."""
    parsed = _parsed(tree.unedited)
    if (file.path, text) not in parsed:
        commands = []
        for kind in file.kinds:
            if kind.commands:
                commands += kind.commands(tree, file.path, text)
        parsed[file.path, text] = [compose.placed(tree, command) for command in commands]
    return parsed[file.path, text]


@lru_cache(maxsize=1)
def _parsed(tree: Tree) -> dict[tuple[str, str], list[Command]]:
    return {}


def _read(tree: Tree, file: CallerFile) -> tuple[str, list[Command]]:
    """Its text as it is now, and the commands in it that are the project's use of a tool."""
    text = text_of(tree.read, file.path)
    commands = without_task_calls(tree, all_commands(tree, file, text))
    own = own_tools(tree.unedited)
    return text, [command for command in commands if not _is_about_own_tool(command, own)]


def _is_about_own_tool(command: Command, own: Collection[str]) -> bool:
    if not (command.is_example or command.is_program_code) or is_style_script(command.path):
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
    paths = KnownPaths(tree)
    found = []
    for file in caller_files(tree):
        _, commands = _read(tree, file)
        found += _runs(tree, commands, paths)
    return runs.invocations(found, paths)


def named_hooks(tree: Tree, names: Collection[str]) -> NamedHooks:
    """Which of the hooks with these `names` are run or skipped by name."""
    ids = HookIds({name: [name] for name in names})
    run: set[str] = set()
    skipped: list[set[str]] = []
    for file in caller_files(tree, names):
        text, commands = _read(tree, file)
        if re.search(r"pre[-_]commit|prek", text):
            for word in hook_commands.ids_run(commands):
                run.update(ids.matching(word))
        if "SKIP" in text and DOCS not in file.kinds:  # each kind sets a variable in its own way
            for value in re.findall(r"\bSKIP\b(.*)", text):
                skipped.append(set(re.findall(r"\w[\w.-]*", value)))
    return NamedHooks(run, skipped)


def rewrite_runs(
    sandbox: Sandbox, files: Sequence[CallerFile], changes: CallerChanges
) -> CommandsResult:
    paths = KnownPaths(sandbox.original)
    rewritten: list[ToolRun] = []
    left: list[TodoInText] = []
    still_needed = set(changes.still_needed)
    for file in files:
        text, commands = _read(sandbox, file)
        found = []
        for run in _runs(sandbox.original, commands, paths):
            takes_excluded = generators.formats_excluded_output(sandbox, text, run, changes)
            found.append(replace(run, takes_excluded=takes_excluded))
        result = rewrite_file.rewrite_runs(text, commands, found, changes, paths)
        apply(sandbox, file.path, result.edits)
        rewritten += result.rewritten
        programs = {each.program for each in commands if not each.is_example}
        # Such as pycodestyle, which comes with flake8 and is also a program of its own.
        still_needed |= programs.intersection(changes.plugins).difference(TOOL_NAMED)
        still_needed |= result.still_needed
        left += [TodoInText(todo, text) for todo in result.left]
    changes = replace(
        changes,
        now_run_ruff={run.tool.name for run in rewritten if not run.command.is_example},
        still_needed=still_needed,
    )
    return CommandsResult(changes, rewritten, left)


def rewrite_others(
    sandbox: Sandbox, files: Sequence[CallerFile], changes: CallerChanges, packages: PackageChanges
) -> list[TodoInText]:
    left = []
    for file in files:
        left += mend_ruff_commands(sandbox, file, changes.ruff)
        if changes.stages_done is not None:
            continue
        left += _rewrite(sandbox, file, partial(rewrite_file.rewrite_others, changes=changes))
        for kind in file.kinds:
            if kind.other_edits:
                text = text_of(sandbox.read, file.path)
                apply(sandbox, file.path, kind.other_edits(sandbox, file.path, text, changes))
        # Last, to see what those edits install.
        left += _rewrite(
            sandbox, file, partial(installs.rewrite, sandbox.original, changes=packages)
        )
        _tidy(sandbox, file)
    return left


def mend_ruff_commands(sandbox: Sandbox, file: CallerFile, ruff: Ruff) -> list[TodoInText]:
    if "ruff" not in names_in(sandbox.original, file.path):
        return []
    return _rewrite(sandbox, file, partial(old_ruff.rewrite, ruff=ruff))


def _rewrite(
    sandbox: Sandbox,
    file: CallerFile,
    step: Callable[[str, Sequence[Command]], tuple[Sequence[Edit], Sequence[Todo]]],
) -> list[TodoInText]:
    text, commands = _read(sandbox, file)
    edits, todos = step(text, commands)
    apply(sandbox, file.path, edits)
    return [TodoInText(todo, text) for todo in todos]


def _tidy(sandbox: Sandbox, file: CallerFile) -> None:
    for kind in file.kinds:
        if kind.tidied and file.path in sandbox.written:
            text = kind.tidied(sandbox.original, file.path, text_of(sandbox.read, file.path))
            sandbox.write(file.path, text.encode(errors="surrogateescape"))


def apply(sandbox: Sandbox, path: str, edits: Sequence[Edit]) -> None:
    if not edits:
        return
    text = text_of(sandbox.read, path)
    if path.endswith((".yml", ".yaml")):
        edits = yaml_scalars.keep_valid(text, edits)
    text = apply_edits(text, with_emptied_lines(text, edits))
    sandbox.write(path, text.encode(errors="surrogateescape"))
