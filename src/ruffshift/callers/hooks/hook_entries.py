"""Local hooks that reach the old tools through shell, a script or a task runner."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ruffshift.callers import shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import UNKNOWN, Command, Word
from ruffshift.callers.formats import toml_values, yaml_scalars
from ruffshift.callers.hooks.precommit import (
    TASK_RUNNERS,
    all_hook_files,
    is_hook_file,
    is_indirect,
    scripts_of,
    tool_of,
)
from ruffshift.callers.kind import FileKind
from ruffshift.config import yaml_nodes
from ruffshift.config.arguments import program_name
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.requirements import guess_package_name
from ruffshift.legacy.invocation import Invocation
from ruffshift.model import Todo
from ruffshift.source.source import Span
from ruffshift.text import row_of
from ruffshift.workspace.tree import Tree

_RUNS_NO_COMMAND = ("fail", "pygrep", "docker_image")  # languages


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    """A hook that runs one old tool and nothing else is replaced whole, so it gives none."""
    hook_file = next((each for each in all_hook_files(tree) if each.path == path), None)
    if hook_file is None:
        return []
    scripts = {}
    for hook, written in zip(hook_file.hooks, _as_written(path, text), strict=False):
        is_read = is_indirect(hook) or (hook.is_local and hook.ruff_step)
        if is_read and hook.settings.get("language") not in _RUNS_NO_COMMAND:
            script = _script(hook_file, hook, written)
            if script.fragment.text:  # hooks can share one through an alias
                scripts[script.fragment.span(0, 1)] = script
    commands = [command for script in scripts.values() for command in shell.commands(script)]
    # Pre-commit runs no hook that has no files.
    return [replace(command, if_empty={}) for command in commands]


def _as_written(path: str, text: str) -> Iterator[list[shell.Script]]:
    """For each hook, its `entry` and then each of its `args`."""
    if path.endswith(".toml"):
        for repo in toml_values.document(text).get("repos").items:
            for table in repo.get("hooks").items:
                values = [table.get("entry"), *table.get("args").items]
                yield [shell.Script(path, value.fragment) for value in values]
        return
    for entry in yaml_nodes.documents_if_valid(text)[0]["repos"].items:
        for hook in entry["hooks"].items:
            nodes = [hook["entry"], *hook["args"].items]
            yield [yaml_scalars.script(path, text, node) for node in nodes]


def _script(hook_file: HookFile, hook: Hook, written: Sequence[shell.Script]) -> shell.Script:
    # An entry is split into words, and no shell reads it.
    script = replace(written[0], line_break=None, has_operators=False)
    arguments = hook.args
    for index, item in enumerate(written[1:]):
        before = hook.words[: len(hook.words) - len(hook.args) + index]
        if re.fullmatch(r"(ba|z|da)?sh -\w*c", " ".join(map(program_name, before[-2:]))):
            script, arguments = item, hook.args[index + 1 :]
            break
    variables = {}
    if any(word.startswith("-") and word != "--" for word in arguments):
        # They would reach ruff as they are, so a command that takes them has to stay.
        option = Word(f"--{UNKNOWN}", Span(0, 0), Span(0, 0), is_fixed=True)
        variables = {"@": [[option]], "*": [[option]]}
    packages = None
    if hook.requirements:
        # `swap_dependencies` adds ruff wherever a command comes to run it.
        packages = [*map(guess_package_name, hook.requirements), "ruff"]
    return replace(
        script, directory=hook_file.base, job=hook.id, variables=variables, packages=packages
    )


HOOK_ENTRIES = FileKind(is_hook_file, _commands)


def _indirect_hooks(hook_files: Sequence[HookFile]) -> Iterator[tuple[HookFile, Hook]]:
    for hook_file in hook_files:
        for hook in filter(is_indirect, hook_file.hooks):
            yield hook_file, hook


def packages(hook_files: Sequence[HookFile]) -> set[str]:
    """Those that are installed for the scripts and tasks that hooks run."""
    found: set[str] = set()
    for _, hook in _indirect_hooks(hook_files):
        found.update(map(guess_package_name, hook.requirements))
    return found


def with_hooks_files(tree: Tree, hook_files: Sequence[HookFile], command: Invocation) -> Invocation:
    """A command that is handed its files, as with `"$@"`, gets those of the hook that runs it."""
    is_listed = command.is_listed
    if command.paths or is_listed is None:
        return command
    filters = []
    for hook_file, hook in _indirect_hooks(hook_files):
        is_inline = command.path == hook_file.path and command.tool in " ".join(hook.words)
        if is_inline or command.path in scripts_of(tree, hook_file, hook):
            if hook.settings.get("pass_filenames") is False:
                return command
            filters.append(hook_file.file_filter(hook, tree.tags))
    if not filters:
        return command

    def is_given(path: str) -> bool:
        return any(takes(path) for takes in filters) and tree.is_python(path) and is_listed(path)

    return replace(command, is_given=is_given)


def swap_dependencies(
    tree: Tree, hook_file: HookFile, changes: CallerChanges, own_tools: Collection[str]
) -> None:
    """What a hook installs for a command that now runs ruff."""
    pin = f"ruff=={changes.ruff.version}"
    gone = set(changes.removed_tools).difference(own_tools)
    for hook in hook_file.hooks:
        if not (hook.is_local and _may_run_ruff(tree, hook_file, hook)):
            continue
        names = list(map(guess_package_name, hook.requirements))
        if "ruff" not in names and set(names).isdisjoint(changes.now_run_ruff):
            continue
        new = []
        for name, requirement in zip(names, hook.requirements, strict=True):
            is_plugin = name in changes.plugins and "flake8" in gone
            if name != "ruff" and not is_plugin and name not in gone:
                new.append(requirement)
            needs_ruff = name == "ruff" or name in changes.now_run_ruff
            if needs_ruff and pin not in new:
                new.append(pin)
        if "ruff" in names and hook.ruff_step and len(new) == len(names):
            continue  # its own pin has been moved, and a range stays
        hook_file.set_list(hook, "additional_dependencies", new)


def drop_retired_plugins(hook_file: HookFile, changes: CallerChanges) -> None:
    """Also from a hook such as yesqa's, which must have the same plugins as flake8's."""
    for hook in filter(tool_of, hook_file.hooks):
        kept = [
            r for r in hook.requirements if guess_package_name(r) not in changes.retired_plugins
        ]
        if kept != hook.requirements:
            hook_file.set_list(hook, "additional_dependencies", kept)


def _may_run_ruff(tree: Tree, hook_file: HookFile, hook: Hook) -> bool:
    """Not so a program of its own that needs an old tool, such as nbqa."""
    if any(command[0] in ("ruff", *TASK_RUNNERS) for command in hook.commands):
        return True
    texts = [" ".join(hook.words).encode()]
    texts += [tree.read(path) or b"" for path in scripts_of(tree, hook_file, hook)]
    return any(re.search(rb"\b(ruff|make|just)\b", text) for text in texts)


def unread(hook_file: HookFile, tools: Collection[str]) -> Iterator[Todo]:
    """The hooks that run one of `tools` in a way that no command shows."""
    for _, hook in _indirect_hooks([hook_file]):
        tool = tool_of(hook)
        if tool and tool.name in tools and hook.program not in (None, *TASK_RUNNERS):
            place = re.search(rf"""\bid\W+{re.escape(hook.id)}\b""", hook_file.text)
            row = row_of(hook_file.text, place.start()) if place else None
            advice = f"still runs {tool.name}: it is not known how {hook.program} runs it"
            yield Todo(hook_file.path, row, advice, urgent=True, tools=(tool.name,))
