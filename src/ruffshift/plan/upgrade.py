"""Turning on more rules, or moving the pin, in a repository that already uses ruff."""

from collections.abc import Sequence
from dataclasses import dataclass

from ruffshift.callers.hooks import precommit, precommit_edit
from ruffshift.callers.packages import dependencies
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.config.precommit import HookFile
from ruffshift.model import Todo
from ruffshift.plan import excludes, old_options, rules
from ruffshift.plan.files import FileInventory
from ruffshift.plan.write import open_configs
from ruffshift.plan.zones import new_root_config
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_FORMATS_MARKDOWN = "0.16.0"


@dataclass(frozen=True)
class Upgraded:
    left_off: set[str]  # rules that conflict with the formatter
    removed: list[str]  # rules and flags that the new ruff no longer has
    to_restyle: set[str]  # the files that the new formatter must see
    todos: list[Todo]


def upgrade(
    sandbox: Sandbox,
    files: FileInventory,
    ruff: Ruff,
    pin: str | None,
    selected: Sequence[str],
    moves_pin: bool,
) -> Upgraded:
    hook_files = precommit.hook_files(sandbox)
    has_ruff_hook = any(hook_file.ruff_hooks for hook_file in hook_files)
    if has_ruff_hook and sandbox.configs.for_directory("") is None:
        ConfigEditor(sandbox, ruff, new_root_config(sandbox)).set("lint.extend-select", [])
    config_paths = open_configs(sandbox)
    formatted = _formatted(sandbox.original, hook_files, files)

    removed = []
    todos = []
    to_restyle = set()
    if moves_pin:
        for path in config_paths:
            editor = ConfigEditor(sandbox, ruff, path)
            editor.allow_version()
            removed += [setting.name for setting in old_options.mend(editor, ruff)]
            removed += rules.drop_removed(editor, ruff)
        for hook_file in precommit.all_hook_files(sandbox):
            removed += [setting.value for setting in precommit_edit.pin(hook_file, ruff)]
            sandbox.write(hook_file.path, hook_file.text)
        only_the_pin = PackageChanges(ruff.version)
        todos = dependencies.swap(sandbox, only_the_pin, lambda path: path not in files.symlinks)
        if not has_ruff_hook and config_paths and sandbox.pin(unknown_ok=True) != ruff.version:
            ConfigEditor(sandbox, ruff, config_paths[0]).pin_version()
        if pin != ruff.version:
            to_restyle = formatted

    steps = {hook.ruff_step for hook_file in hook_files for hook in hook_file.ruff_hooks}
    if selected and steps == {"format"}:
        advice = "has no hook that checks the rules; add one before ruff-format"
        paste = f"- id: {precommit_edit.check_id(ruff)}"
        todos.append(Todo(hook_files[0].path, None, advice, paste))

    left_off: set[str] = set()
    for config in sandbox.configs.among(sandbox.paths):
        editor = ConfigEditor(sandbox, ruff, config.path)
        if pin and release(pin) < release(_FORMATS_MARKDOWN) and ruff.at_least(_FORMATS_MARKDOWN):
            excludes.keep_markdown_out(editor, files)
        if selected:
            before = editor.enabled()
            writer = rules.RuleWriter(editor, ruff, sandbox)
            writer.select_typed(selected)
            writer.ignore(rules.overruled(editor), {})
            conflicting = rules.conflicting_with_formatter(editor.enabled() - before, editor.config)
            if formatted:
                writer.ignore(conflicting, dict.fromkeys(conflicting, rules.FORMATTERS_JOB))
                left_off |= conflicting
    return Upgraded(left_off, removed, to_restyle, todos)


def _formatted(tree: Tree, hook_files: Sequence[HookFile], files: FileInventory) -> set[str]:
    """The files that the team formats with ruff. With no hook, a `format` table is the sign."""
    formatted: set[str] = set()
    if hook_files and hook_files[0].ruff_hooks:
        for hook in hook_files[0].ruff_hooks:
            if hook.ruff_step == "format":
                formatted.update(filter(hook_files[0].file_filter(hook, tree.tags), files.paths))
        return formatted
    for path in files.paths:
        config = tree.configs.governing(path)
        if config and config.get("format"):
            formatted.add(path)
    return formatted
