"""Making the commands that installed the old tools install ruff."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.callers.command import Command, Word
from ruffshift.callers.packages import dependencies, installed, requirement_files
from ruffshift.callers.packages.install_command import Install, Installer, Package, as_install
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.packages.requirement_list import Purpose, respelled
from ruffshift.callers.runs import as_tool_run
from ruffshift.config.arguments import program_index
from ruffshift.legacy import flake8_plugins
from ruffshift.legacy.flake8 import FLAKE8
from ruffshift.model import Todo
from ruffshift.source.source import Span
from ruffshift.text import Edit, row_of
from ruffshift.workspace.tree import Tree

_MAY_BRANCH = re.compile(r"\b(if|case|when|condition|unless)\b|\|\|")
_UNQUOTED_BOUND = re.compile(r">=?\d[\d.]*")  # of `isort>=5`, which the shell takes for a file
_LIST_AT_A_URL = re.compile(r"(-r|--requirement)[\s=]*\w+://")
_BRINGS_NO_RUFF = (Purpose.RUN_TIME, Purpose.CONSTRAINTS)


class RewrittenInstalls(NamedTuple):
    edits: list[Edit]
    todos: list[Todo]


def is_install(command: Command) -> bool:
    return as_install(command) is not None


def packages_beside(
    tree: Tree, command: Command, commands: Sequence[Command]
) -> Sequence[str] | None:
    """What is installed where `command` runs. None means the project's own dependencies."""
    if not FLAKE8.is_called(command.program):  # no other tool has plugins
        return command.packages
    in_file = installed.installs_among(commands)
    in_job = [install for install in in_file if install.command.job == command.job]
    if not in_job and command.packages is None:  # as with `make install`, then `make lint`
        in_job = in_file
    found = installed.by_installs(tree, in_job)
    names = found.names.union(command.packages or (), installed.by_launcher(command))
    plugins = flake8_plugins.among(names)
    has_flake8 = "flake8" in names or bool(plugins) or command.packages is not None
    if fetches_its_program(command) or (has_flake8 and found.is_complete):
        return sorted(names)
    if not plugins:
        return None
    return sorted(names | dependencies.names(tree))


def rewrite(
    tree: Tree, text: str, commands: Sequence[Command], changes: PackageChanges
) -> RewrittenInstalls:
    """`commands` run ruff already, and `tree` has the dependencies as they were."""
    jobs: dict[str, list[Command]] = {}
    for command in commands:
        jobs.setdefault(command.job, []).append(command)
    editor = _InstallEditor(text, commands, changes)
    for job in jobs.values():
        # Where the whole job must stay, its runs are listed already.
        reasons = {command.refusal() for command in job if as_tool_run(command)} - {None}
        for install in installed.installs_among(job):
            if install.command.refusal() not in reasons:
                editor.swap(install)
        editor.provide_ruff(tree, job)
    return RewrittenInstalls(editor.edits(), editor.todos)


def fetches_its_program(command: Command) -> bool:
    launcher = command.values[: program_index(command.values)]
    return not {"uvx", "pipx", "tool"}.isdisjoint(launcher)


class _InstallEditor:
    def __init__(self, text: str, commands: Sequence[Command], changes: PackageChanges) -> None:
        self._text = text
        self._changes = changes
        self._edits: list[Edit] = []
        self.todos: list[Todo] = []
        self._with_ruff: dict[object, Command] = {}  # the last, by job and environment
        self._job_starts: dict[str, int] = {}  # where the last command before each job ends
        self._run_words: set[Span] = set()  # a variable may name what is installed and then run
        end = 0
        for command in sorted(commands, key=lambda command: command.span):
            self._job_starts.setdefault(command.job, end)
            end = command.span.end
            if command.program == "ruff":
                self._run_words.update(word.span for word in command.words)

    def edits(self) -> list[Edit]:
        """A word that one command needs for ruff stays, though another could drop it."""
        kept = {end for start, end, new in self._edits if new and start < end}
        return [edit for edit in dict.fromkeys(self._edits) if edit[2] or edit[1] not in kept]

    def swap(self, install: Install) -> None:
        changes = self._changes
        command = install.command
        packages = [p for p in install.packages if p.word.span not in self._run_words]
        gone = [package for package in packages if package.name in changes.removed]
        ruffs = [package for package in packages if package.name == "ruff"]
        is_needed = any(changes.ran_where_ruff_does(package.name) for package in packages)
        if install.installer is Installer.SYSTEM:
            return
        if install.installer is Installer.INJECT:
            edits = self._without(install, gone)
            if gone and not edits:
                self._list(command, "installs a plugin of an old tool; remove the command")
            self._add(install, edits)
            return
        if not (gone or ruffs or is_needed):
            return

        # A variable's text may serve other commands, so ruff goes there first.
        slots = [package.word for package in gone if package.option is None]
        slots.sort(key=lambda word: word.reference is None)
        is_shared = bool(slots and slots[0].reference)
        edits = self._without(install, gone)
        if ruffs:
            for ruff in ruffs:
                is_bare = ruff.word.value == "ruff" and not gone
                if not is_bare and not ruff.word.value.endswith(f"={changes.version}"):
                    edits.append(self._as_ruff(install, ruff.word))
        elif self._has_ruff_already(install) and not is_shared and (edits or not gone):
            pass
        elif slots:
            others = [package for package in gone if package.word != slots[0]]
            edits = [self._as_ruff(install, slots[0]), *self._without(install, others)]
        elif is_needed:
            edits += self._with_ruff_added(install)
        if self._add(install, edits):
            self._with_ruff[command.job, install.environment] = command

    def provide_ruff(self, tree: Tree, job: Sequence[Command]) -> None:
        """For a job whose tool came from where ruff cannot be added."""
        changes = self._changes
        runs = [command for command in job if command.program == "ruff"]
        runs = [run for run in runs if not run.is_example and not fetches_its_program(run)]
        installs = installed.installs_among(job)
        if not runs or any((runs[0].job, each.environment) in self._with_ruff for each in installs):
            return
        found = installed.by_installs(tree, installs)
        names = found.names.union(runs[0].packages or ())
        had_the_tool = found.is_complete and not names.isdisjoint(changes.now_run_ruff)
        lines = [line for install in installs for line in install.lines]
        may_have_had_it = changes.now_run_ruff and any(map(_LIST_AT_A_URL.match, lines))
        if "ruff" in names or not (had_the_tool or may_have_had_it):
            return
        # Only these are edited. Which of them gave the command its `packages` is not known.
        for listed in requirement_files.every_list(tree):
            if not runs[0].packages and listed not in found.lists:
                continue
            gives_ruff = any(map(changes.gives_ruff, names.intersection(listed.names)))
            if gives_ruff and listed.purpose not in _BRINGS_NO_RUFF:
                return
        for install in reversed(installs):
            is_earlier = install.command.span.start < runs[0].span.start
            has_hashes = "--require-hashes" in install.command.values
            if install.installer is Installer.PIP and is_earlier and not has_hashes:
                self._add(install, self._with_ruff_added(install))
                return
        self._list(runs[0], "runs ruff, and nothing installs it there")

    def _has_ruff_already(self, install: Install) -> bool:
        command = install.command
        earlier = self._with_ruff.get((command.job, install.environment))
        if earlier is None or earlier.span.start >= command.span.start:
            return False
        if command.block is not None and command.block == earlier.block:
            return True
        if not command.job or command.is_example:
            return False
        return not _MAY_BRANCH.search(self._text, self._job_starts[command.job], command.span.start)

    def _without(self, install: Install, gone: Sequence[Package]) -> list[Edit]:
        """Nothing, if that would leave it with nothing to install, and it cannot go."""
        command = install.command
        left = len(install.lines) - len(gone)
        if install.installer is Installer.INJECT:
            first_goes = bool(gone) and gone[0] == install.packages[0]
            left = 0 if first_goes else left - 1
        if gone and left <= 0:
            return [(*command.removal, "")] if command.removal else []
        edits = []
        for package in gone:
            if package.option:
                edits.append((*package.option.removal, ""))
            start, end = package.word.removal
            edits.append((start, self._past_bound(end), ""))
        return edits

    def _pin(self, install: Install) -> str:
        is_conda = install.installer is Installer.CONDA
        if is_conda and not any(word.endswith("conda-forge") for word in install.command.values):
            return f"conda-forge::{self._changes.pin}"
        return self._changes.pin

    def _as_ruff(self, install: Install, word: Word) -> Edit:
        start, end = word.span
        return start, self._past_bound(end), respelled(self._text[start:end], self._pin(install))

    def _past_bound(self, offset: int) -> int:
        bound = _UNQUOTED_BOUND.match(self._text, offset)
        return bound.end() if bound else offset

    def _with_ruff_added(self, install: Install) -> list[Edit]:
        command = install.command
        pin = self._pin(install)
        if install.installer is not Installer.TOOL:
            last = command.words[-1]
            end = self._past_bound((last.reference or last.span).end)
            return [(end, end, command.separator + command.spelled([pin]))]
        if command.joiner is None or command.quote:
            self._list(command, "must install ruff too")
            return []
        second = command.spelled([*command.values[: install.arguments_start], pin])
        return [(command.span.end, command.span.end, command.joiner + second)]

    def _add(self, install: Install, edits: Sequence[Edit]) -> bool:
        """Whether the file can take them."""
        command = install.command
        fixed = [
            word.span.end for word in command.words[install.arguments_start :] if word.is_fixed
        ]
        if fixed and any(start == end or end in fixed for start, end, _ in edits):
            return False
        if edits and (reason := command.refusal(edits)):
            self._list(command, f"must install ruff: {reason}")
            return False
        self._edits += edits
        return True

    def _list(self, command: Command, text: str) -> None:
        row = row_of(self._text, command.span.start)
        self.todos.append(Todo(command.path, row, text, self._changes.pin, not command.is_example))
