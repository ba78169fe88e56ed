"""Turning on more rules, or moving the pin, in a repository that already uses ruff."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ruffshift.callers import staying_linters
from ruffshift.callers.hooks import precommit, precommit_edit
from ruffshift.callers.packages import move_pins
from ruffshift.config import toml
from ruffshift.config.pin import exact
from ruffshift.git.repo import Repo
from ruffshift.legacy.invocation import RUFF_FORMAT, ruff_arguments
from ruffshift.model import Todo, tally
from ruffshift.obtain import obtain
from ruffshift.plan import (
    excludes,
    generated,
    old_options,
    pin_drift,
    retired_rules,
    rules,
    selectors,
)
from ruffshift.plan.files import FORMATS_MARKDOWN, FileInventory
from ruffshift.plan.patterns import Hints
from ruffshift.plan.retired_rules import Retired
from ruffshift.plan.write import open_configs
from ruffshift.plan.zones import new_root_config
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_MORE_DEFAULT_RULES = "0.16.0"
_STYLE_ARGUMENTS = ("config", "isolated", "line_length", "preview", "target_version")


class Move(NamedTuple):
    """The ruff to work with. A bot that bumps the only pin leaves no trace of the one before."""

    ruff: Ruff
    old_version: str | None  # the one that the code was written for, if a pin still says so
    moves_pins: bool

    @property
    def changes_version(self) -> bool:
        return self.moves_pins and self.old_version != self.ruff.version


@dataclass(frozen=True)
class Upgraded:
    left_off: set[str]  # rules that conflict with the formatter
    removed: list[str]  # rules and flags that the new ruff no longer has
    renamed: list[Retired]
    pin_files: list[str]  # the callers that changed
    keeps_markdown_out: bool
    not_parked: list[str]  # generated files and the like, whose new violations are ignored
    to_restyle: set[str]  # the files that the new formatter must see
    todos: list[Todo]


def choose_ruff(tree: Tree, asked: str | None) -> Move:
    """The version that was asked for, else the newest that is pinned."""
    pin = tree.pin(unknown_ok=bool(asked))
    drift = pin_drift.find(tree)
    if drift is None:
        return Move(obtain(asked or pin), pin, moves_pins=bool(asked))
    ruff = obtain(asked or drift.version)
    pinned = filter(None, (exact(each.wanted) for each in drift.pins))
    others = {version for version in pinned if version != ruff.version}
    if pin in (None, ruff.version):
        pin = max(others, key=release, default=None)
    return Move(ruff, pin, moves_pins=True)


def upgrade(
    sandbox: Sandbox,
    repo: Repo,
    files: FileInventory,
    move: Move,
    selected: Sequence[str],
    was_migrated: bool,
) -> Upgraded:
    ruff = move.ruff
    removed: list[str] = []
    todos: list[Todo] = []
    if move.moves_pins:
        removed, todos = move_pins.move(sandbox, repo, ruff)
    pin_files = [
        path for path in sandbox.written if sandbox.read(path) != sandbox.original.read(path)
    ]

    hook_files = precommit.hook_files(sandbox)
    has_ruff_hook = any(hook_file.ruff_hooks for hook_file in hook_files)
    if has_ruff_hook and sandbox.configs.for_directory("") is None:
        ConfigEditor(sandbox, ruff, new_root_config(sandbox)).set("lint.extend-select", [])
    config_paths = open_configs(sandbox)
    retired = []
    for path in config_paths:
        editor = ConfigEditor(sandbox, ruff, path)
        if move.moves_pins:
            editor.allow_version()
        removed += [setting.name for setting in old_options.mend(editor, ruff)]
        retired += retired_rules.mend(editor, ruff)
        if move.moves_pins:
            removed += rules.drop_removed(editor, ruff)
    is_unpinned = not has_ruff_hook and sandbox.pin(unknown_ok=True) != ruff.version
    if move.moves_pins and config_paths and is_unpinned:
        ConfigEditor(sandbox, ruff, config_paths[0]).pin_version()

    steps = {hook.ruff_step for hook_file in hook_files for hook in hook_file.ruff_hooks}
    if selected and steps == {"format"}:
        advice = "has no hook that checks the rules; add one before ruff-format"
        paste = f"- id: {precommit_edit.check_id(ruff)}"
        todos.append(Todo(hook_files[0].path, None, advice, paste))

    todos += _on_new_default_rules(sandbox, move)

    formatted = _formatted(sandbox.original, files, was_migrated)
    if formatted is None and (move.changes_version or selected):
        formatted = _with_format_table(sandbox.original, files)
    left_off = _select(sandbox, ruff, selected, formats=bool(formatted))
    to_restyle = set()
    if formatted and (move.changes_version or not selected):
        to_restyle = formatted
    keeps_markdown_out = False
    if _newly_formats_markdown(sandbox, repo, files, move, may_be_bumped=bool(to_restyle)):
        keeps_markdown_out = _keep_markdown_out(sandbox, ruff, files)
    return Upgraded(
        left_off=left_off,
        removed=sorted({*removed, *(rule.code for rule in retired if not rule.successor)}),
        renamed=sorted({rule for rule in retired if rule.successor}),
        pin_files=sorted(pin_files),
        keeps_markdown_out=keeps_markdown_out,
        not_parked=_ignore_in_untouched(sandbox, repo, files, ruff),
        to_restyle=to_restyle,
        todos=todos,
    )


def _on_new_default_rules(sandbox: Sandbox, move: Move) -> Iterator[Todo]:
    was_older = move.old_version and release(move.old_version) < release(_MORE_DEFAULT_RULES)
    if not (was_older and move.ruff.at_least(_MORE_DEFAULT_RULES)):
        return
    for config in sandbox.configs.among(sandbox.paths):
        if config.get("lint.select") is None and config.base is None:
            advice = "has no `select`, and this ruff has other default rules; to keep the old ones"
            yield Todo(config.path, None, advice, f"lint.select = {toml.render(selectors.DEFAULT)}")


def _select(sandbox: Sandbox, ruff: Ruff, selected: Sequence[str], formats: bool) -> set[str]:
    """Returns the rules that were left off."""
    left_off: set[str] = set()
    if not selected:
        return left_off
    for config in sandbox.configs.among(sandbox.paths):
        editor = ConfigEditor(sandbox, ruff, config.path)
        before = editor.enabled()
        writer = rules.RuleWriter(editor, ruff, sandbox)
        writer.select_typed(selected)
        writer.ignore(rules.overruled(editor), {})
        conflicting = rules.conflicting_with_formatter(editor.enabled() - before, editor.config)
        if formats:
            writer.ignore(conflicting, dict.fromkeys(conflicting, rules.FORMATTERS_JOB))
            left_off |= conflicting
    return left_off


def _ignore_in_untouched(
    sandbox: Sandbox, repo: Repo, files: FileInventory, ruff: Ruff
) -> list[str]:
    """As in `migrate`, so that no payoff edits them. Returns those that break a rule."""
    by_config = defaultdict(set)
    formatted = set()
    for path in files.paths:
        config = sandbox.configs.governing(path)
        if config and not config.excludes(path, "lint"):
            by_config[config.path].add(path)
            if not config.excludes(path, "format"):
                formatted.add(path)
    untouched = generated.find(sandbox.original, repo, files, [], formatted)
    ignored: list[str] = []
    for config_path, linted in by_config.items():
        findings = ruff.check(sandbox.root, linted.intersection(untouched.reasons))
        if broken := tally(each for each in findings if not each.blocks_checking):
            editor = ConfigEditor(sandbox, ruff, config_path)
            excludes.ignore_for_good(editor, untouched, linted, broken, Hints(untouched.names, ()))
            ignored += broken
    return sorted(ignored)


def _newly_formats_markdown(
    sandbox: Sandbox, repo: Repo, files: FileInventory, move: Move, may_be_bumped: bool
) -> bool:
    if not move.ruff.at_least(FORMATS_MARKDOWN):
        return False
    if move.changes_version and move.old_version:
        return release(move.old_version) < release(FORMATS_MARKDOWN)
    if not may_be_bumped:
        return False
    # Where the team has ruff format its pages, the committed ones pass.
    pages = set(filter(files.is_found, files.markdown)).difference(repo.uncommitted())
    return move.ruff.format_complaint(sandbox.root, pages) is not None


def _keep_markdown_out(sandbox: Sandbox, ruff: Ruff, files: FileInventory) -> bool:
    """Returns whether a config changed."""
    has_changed = False
    for config in sandbox.configs.among(sandbox.paths):
        editor = ConfigEditor(sandbox, ruff, config.path)
        before = editor.config.text
        excludes.keep_markdown_out(editor, files)
        has_changed |= editor.config.text != before
    return has_changed


def _formatted(tree: Tree, files: FileInventory, was_migrated: bool) -> set[str] | None:
    """The files that the team formats in the config's style. None if nothing says which."""
    hooks = []
    for hook_file in precommit.all_hook_files(tree):
        hooks += [(hook_file, hook) for hook in hook_file.ruff_hooks]
    formatted: set[str] = set()
    for hook_file, hook in hooks:
        if hook.ruff_step == "format" and not ruff_arguments(hook.arguments()).has(
            *_STYLE_ARGUMENTS
        ):
            formatted.update(filter(hook_file.file_filter(hook, tree.tags), files.paths))
    if any(hook.ruff_step == "format" for _, hook in hooks):
        return formatted

    found = list(filter(files.is_found, files.paths))
    calls = [call for call in staying_linters.ruff_commands(tree) if call.tool == RUFF_FORMAT]
    if any(call.arguments.has(*_STYLE_ARGUMENTS) for call in calls):
        return set()
    if was_migrated and not hooks:  # its config says which files are not the formatter's
        return set(found)
    for call in calls:
        formatted.update(filter(call.takes, found))
    return formatted if calls or hooks else None


def _with_format_table(tree: Tree, files: FileInventory) -> set[str]:
    formatted = set()
    for path in files.paths:
        config = tree.configs.governing(path)
        if config and config.get("format"):
            formatted.add(path)
    return formatted
