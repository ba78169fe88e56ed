"""Taking ruffshift out of the files that run, install or name it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from ruffshift.callers import files, headings, locks
from ruffshift.callers.command import Command
from ruffshift.callers.files import CallerFile
from ruffshift.callers.hooks import hook_commands, precommit, stage_filters
from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.hooks.hook_jobs import names_of
from ruffshift.callers.kinds import doc_layout
from ruffshift.callers.kinds.workflows import is_workflow
from ruffshift.callers.packages import installs, requirement_files, requirement_list
from ruffshift.callers.packages.install_command import Install, as_install
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.packages.requirement_list import Purpose, Requirement, RequirementList
from ruffshift.config import toml, toml_edit, yaml_edit
from ruffshift.config.pin import is_lock
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.reading import MAX_BYTES, text_of
from ruffshift.config.requirements import guess_package_name
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.model import Todo
from ruffshift.text import Edit, line_end, row_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_NAME = "ruffshift"
_MENTION = re.compile(_NAME, re.I)
_UV_SOURCES = ("tool", "uv", "sources")
# Shell, make, tox, YAML, TOML and Python all set it in one of these ways.
_SKIP = re.compile(
    r"""\bSKIP\b["'\]]*[ \t]*(?:[:?+]?=|:)[ \t]*(["']?)([\w.-]+(?:[ \t]*,[ \t]*[\w.-]+)*)"""
)


class EjectedCallers(NamedTuple):
    hooks: list[str]  # the ids of those that went
    todos: list[Todo]


def eject(sandbox: Sandbox, ruff_version: str) -> EjectedCallers:
    with headings.kept_true(sandbox, [_NAME]):
        return _eject(sandbox, ruff_version)


def _eject(sandbox: Sandbox, ruff_version: str) -> EjectedCallers:
    tree = sandbox.original
    removed = _remove_hooks(sandbox)
    gone = {name for hook in removed for name in names_of(hook)}
    for hook_file in precommit.all_hook_files(sandbox):
        gone.difference_update(*map(names_of, hook_file.hooks))
    callers = [file for file in files.caller_files(tree, gone) if not tree.is_link(file.path)]
    callers = [file for file in callers if not doc_layout.is_page(file.path)]
    for file in callers:
        text = text_of(sandbox.read, file.path)
        files.apply(sandbox, file.path, list(_out_of_skip(text, gone)))
        _remove_commands(sandbox, file, lambda command: _runs_us(command, gone))

    # What stays of the runs decides whether it must still be installed.
    failing = [todo for file in callers for todo in _runs_left(sandbox, file, gone)]
    if not any(todo.tools for todo in failing):
        failing += _uninstall(sandbox, callers, PackageChanges(ruff_version, removed=[_NAME]))
    return EjectedCallers([hook.id for hook in removed], failing)


def _is_ours(hook: Hook) -> bool:
    if hook.is_local:
        return bool(hook.commands) and all(command[0] == _NAME for command in hook.commands)
    return hook.id.startswith(f"{_NAME}-")


def _remove_hooks(sandbox: Sandbox) -> list[Hook]:
    removed = []
    for hook_file in precommit.editable_hook_files(sandbox):
        ours = list(filter(_is_ours, hook_file.hooks))
        for hook in reversed(ours):
            hook_file.remove_hook(hook)
        _out_of_ci_skip(hook_file, {name for hook in ours for name in names_of(hook)})
        stage_filters.unmark_stage_filters(hook_file)
        sandbox.write(hook_file.path, hook_file.text)
        removed += ours
    return removed


def _out_of_ci_skip(hook_file: HookFile, gone: Collection[str]) -> None:
    skipped = precommit.ci_skip(hook_file)
    present = {name for hook in hook_file.hooks for name in names_of(hook)}
    kept = [name for name in skipped if name in present or name not in gone]
    if kept == skipped:
        return
    if kept:
        hook_file.set_items(("ci", "skip"), skipped, kept)
    elif len(hook_file.data["ci"]) == 1:
        hook_file.delete(("ci",))
    else:
        hook_file.delete(("ci", "skip"))


def _out_of_skip(text: str, gone: Collection[str]) -> Iterator[Edit]:
    ids = HookIds({name: [] for name in gone})
    for found in _SKIP.finditer(text):
        new = ids.skip_value(found[2])
        if new == found[2]:
            continue
        is_bare = not (new or found[1])
        before_a_command = re.compile(r" +(?=[\w$])").match(text, found.end())
        if is_bare and found[0].startswith("SKIP=") and before_a_command:
            yield found.start(), before_a_command.end(), ""
        elif is_bare and "=" not in found[0]:  # YAML would take it for null
            yield *found.span(2), '""'
        elif is_bare:
            yield found.start() + len(found[0].removesuffix(found[2]).rstrip()), found.end(), ""
        else:
            yield *found.span(2), new


def _commands(sandbox: Sandbox, file: CallerFile) -> list[Command]:
    return files.all_commands(sandbox, file, text_of(sandbox.read, file.path))


def _runs_us(command: Command, gone: Collection[str]) -> bool:
    if command.only_prints or installs.is_install(command):
        return False
    return command.program == _NAME or any(n in gone for n in hook_commands.ids_run([command]))


def _remove_commands(sandbox: Sandbox, file: CallerFile, goes: Callable[[Command], bool]) -> None:
    """Only where nothing else depends on one: not as a condition, and not for its output."""
    while is_workflow(file.path) and (place := _step_that_goes(sandbox, file, goes)):
        sandbox.write(file.path, yaml_edit.delete(sandbox.text(file.path), place))
    text = text_of(sandbox.read, file.path)
    commands = _commands(sandbox, file)
    edits = []
    for command in filter(goes, commands):
        if command.removal is None or command.block is None or _is_output_used(text, command):
            continue
        # A recipe, a function or a job may not be left empty.
        has_company = any(c.block == command.block and not goes(c) for c in commands)
        edit = (*command.removal, "")
        if has_company and not command.refusal([edit]):
            edits.append(edit)
    files.apply(sandbox, file.path, list(dict.fromkeys(edits)))


def _is_output_used(text: str, command: Command) -> bool:
    """By a pipe, or through a file."""
    rest = text[command.span.start : line_end(text, command.span.end - 1)]
    is_redirected = not installs.is_install(command) and re.search(r">(?!&| ?/dev/null)", rest)
    return command.output_is_read or bool(is_redirected)


def _step_that_goes(
    sandbox: Sandbox, file: CallerFile, goes: Callable[[Command], bool]
) -> yaml_edit.Place | None:
    """A step with an id stays, since a later one may look at its outcome."""
    commands = _commands(sandbox, file)
    text = text_of(sandbox.read, file.path)
    jobs = documents_if_valid(text)[0]["jobs"]
    for name, job in jobs.entries.items():
        steps = job["steps"].items
        if len(steps) < 2 or any(node.target for node in job.walk()):
            continue
        for index, step in enumerate(steps):
            own = [command for command in commands if _holds(step, command)]
            is_used = step["id"] or any(_is_output_used(text, command) for command in own)
            if own and all(map(goes, own)) and not (is_used or step.event.anchor):
                return "jobs", name, "steps", index
    return None


def _holds(node: Node, command: Command) -> bool:
    return node.start <= command.span.start < node.end


def _runs_left(sandbox: Sandbox, file: CallerFile, gone: Collection[str]) -> Iterator[Todo]:
    text = text_of(sandbox.read, file.path)
    for command in _commands(sandbox, file):
        if not _runs_us(command, gone):
            continue
        row = row_of(text, command.span.start)
        if command.program == _NAME:
            advice = "still runs ruffshift; remove it, and run `ruffshift eject` again"
            yield Todo(file.path, row, advice, urgent=True, tools=(_NAME,))
        else:
            yield Todo(file.path, row, "runs a hook that is gone; remove it", urgent=True)


def _uninstall(
    sandbox: Sandbox, callers: Sequence[CallerFile], changes: PackageChanges
) -> list[Todo]:
    """Ruffshift brings ruff along, so ruff takes its place where nothing else installs it."""
    commands = [command for file in callers for command in _commands(sandbox, file)]
    is_listed = any("ruff" in each.names for each in requirement_files.every_list(sandbox))
    is_needed_everywhere = not is_listed and _lacks_ruff(commands, is_listed)
    for file in callers:
        _remove_installs(sandbox, file, changes, is_listed, is_needed_everywhere)
    runs_ruff = any(command.program == "ruff" for command in commands)
    return _remove_requirements(sandbox, changes, runs_ruff and not is_listed)


def _remove_installs(
    sandbox: Sandbox,
    file: CallerFile,
    changes: PackageChanges,
    is_ruff_listed: bool,
    is_ruff_needed: bool,
) -> None:
    text = text_of(sandbox.read, file.path)
    commands = _commands(sandbox, file)
    edits = []
    for install in filter(None, map(as_install, commands)):
        job = [command for command in commands if command.job == install.command.job]
        own = [pkg for pkg in install.packages if pkg.name == _NAME and not pkg.word.is_fixed]
        if not own or install.command.refusal():
            continue
        if is_ruff_needed or _lacks_ruff(job, is_ruff_listed):
            start, end = own[0].word.span
            edits.append((start, end, requirement_list.respelled(text[start:end], changes.pin)))
        elif not _installs_only_us(install.command):
            edits += [(*word.removal, "") for word in own[0] if word]
    files.apply(sandbox, file.path, list(dict.fromkeys(edits)))
    _remove_commands(sandbox, file, _installs_only_us)


def _lacks_ruff(job: Sequence[Command], is_ruff_listed: bool) -> bool:
    runs = [command for command in job if command.program == "ruff"]
    found: list[Install] = list(filter(None, map(as_install, job)))
    if any(package.name == "ruff" for install in found for package in install.packages):
        return False
    # Another install may be of the list that has it.
    if is_ruff_listed and any(line[:1] in "-." for install in found for line in install.lines):
        return False
    return not all(map(installs.fetches_its_program, runs))


def _installs_only_us(command: Command) -> bool:
    install = as_install(command)
    if install is None or len(install.lines) != 1:
        return False
    return [package.name for package in install.packages] == [_NAME]


def _remove_requirements(sandbox: Sandbox, changes: PackageChanges, needs_ruff: bool) -> list[Todo]:
    changed = []
    for path in dict.fromkeys(listed.path for listed in requirement_files.every_list(sandbox)):
        while not sandbox.is_link(path) and (found := _requirement_of_ours(sandbox, path)):
            listed, item = found
            text = sandbox.text(path)
            takes_ruff = needs_ruff and listed.purpose is not Purpose.CONSTRAINTS
            if listed.table:
                pin = f"=={changes.version}" if takes_ruff else None
                text = requirement_list.with_table_changed(text, listed, [_NAME], pin)
            elif takes_ruff:
                text = requirement_list.replaced(text, item, changes.pin)
            else:
                text = requirement_list.removed(text, listed, item)
            if path.endswith(".toml"):
                text = _without_uv_source(path, text)
            sandbox.write(path, text)
            changed.append(path)
    return locks.update(sandbox, changed, changes, lambda path: not sandbox.is_link(path))


def _without_uv_source(path: str, text: str) -> str:
    sources = toml.lookup(toml.parse(text, path), _UV_SOURCES, {})
    if _NAME not in sources:
        return text
    return toml_edit.delete(text, path, _UV_SOURCES if len(sources) == 1 else (*_UV_SOURCES, _NAME))


def _requirement_of_ours(tree: Tree, path: str) -> tuple[RequirementList, Requirement] | None:
    for listed in requirement_files.lists_in(tree, path):
        for item in listed.items:
            name = item.name or guess_package_name(item.text)
            is_an_include = item.text.startswith(("-r", "-c", "--"))
            if name == _NAME and not is_an_include and listed.purpose is not Purpose.COMPILED:
                return listed, item
    return None


def mentions(sandbox: Sandbox, listed: Sequence[Todo]) -> Iterator[Todo]:
    """For each other file that names ruffshift, its first such line."""
    has_an_item = {todo.path for todo in listed}
    for path in sorted(sandbox.paths):
        content = sandbox.read(path) or b""
        if len(content) > MAX_BYTES or _NAME.encode() not in content.lower() or b"\0" in content:
            continue
        is_history = doc_layout.is_history(path) and not files.kinds_of(sandbox.original, path)
        if path in has_an_item or is_history or precommit.is_left_alone(sandbox.original, path):
            continue
        lines = text_of(sandbox.read, path).split("\n")
        rows = [row for row, line in enumerate(lines, 1) if _MENTION.search(line)]
        advice = "still holds ruffshift; lock it again" if is_lock(path) else "mentions ruffshift"
        if len(rows) > 1 and not is_lock(path):
            advice += f", on {len(rows)} lines"
        yield Todo(path, rows[0], advice)
