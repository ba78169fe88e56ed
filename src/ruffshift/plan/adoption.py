"""Turning on more rules, or moving the pin, in a repository that already uses ruff."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ruffshift.config.precommit import HookFile
from ruffshift.legacy.discover import file_filter
from ruffshift.model import Todo
from ruffshift.plan import dependencies, hooks, rules, scope
from ruffshift.plan.existing import HOOK_TYPES
from ruffshift.plan.survey import Survey
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_FORMATS_MARKDOWN = "0.16.0"


@dataclass
class Adopted:
    left_off: set[str] = field(default_factory=set)  # they would fight the formatter
    removed: list[str] = field(default_factory=list)  # the new ruff no longer has them
    restyles: Callable[[str], bool] = lambda path: False  # the new formatter must see this file
    todos: list[Todo] = field(default_factory=list)


def adopt(
    sandbox: Sandbox,
    found: Survey,
    ruff: Ruff,
    pin: str | None,
    selected: Sequence[str],
    moves_pin: bool,
) -> Adopted:
    adopted = Adopted()
    hook_files = hooks.files_in(sandbox)
    hooked = any(hook.ruff_step for hook_file in hook_files for hook in hook_file.hooks)
    if hooked and sandbox.configs.for_directory("") is None:
        ConfigEditor(sandbox, ruff, "pyproject.toml").set("lint.extend-select", [])
    configs = sandbox.configs.among(sandbox.paths)
    sandbox.load_with_context([config.path for config in configs])
    formats = _formatted(sandbox, hook_files, found)
    if moves_pin:
        stable = ruff.stable_rules(sandbox.root)
        for path in dict.fromkeys(link.path for config in configs for link in config.chain):
            editor = ConfigEditor(sandbox, ruff, path)
            editor.require_version(create=not hooked and path == configs[0].path)
            adopted.removed += rules.drop_removed(editor, ruff, sandbox.root, stable)
        for hook_file in hook_files:
            adopted.removed += [setting.value for setting in hooks.pin(hook_file, ruff)]
            sandbox.write(hook_file.path, hook_file.text)
        adopted.todos = dependencies.swap(
            sandbox, [], ruff.version, lambda path: path not in found.symlinks
        )
        if pin != ruff.version:
            adopted.restyles = formats
    for config in configs:
        editor = ConfigEditor(sandbox, ruff, config.path)
        if pin and release(pin) < release(_FORMATS_MARKDOWN) and ruff.at_least(_FORMATS_MARKDOWN):
            scope.keep_markdown_out(editor, found)
        if selected:
            before = editor.enabled()
            rules.select_typed(editor, selected)
            fighting = rules.fighting(editor.enabled() - before, editor.config)
            if any(map(formats, found.tags)):
                editor.ignore(sorted(fighting))
                adopted.left_off |= fighting
    return adopted


def _formatted(
    sandbox: Sandbox, hook_files: Sequence[HookFile], found: Survey
) -> Callable[[str], bool]:
    """The files that the team formats with ruff. With no hook, a `format` table is the sign."""
    if not any(hook.ruff_step for hook_file in hook_files[:1] for hook in hook_file.hooks):
        configs = sandbox.original.configs
        return lambda path: bool((config := configs.governing(path)) and config.get("format"))
    formatters = (hook for hook in hook_files[0].hooks if hook.ruff_step == "format")
    filters = [file_filter(hook_files[0], hook, HOOK_TYPES, found.tags) for hook in formatters]
    return lambda path: any(takes(path) for takes in filters)
