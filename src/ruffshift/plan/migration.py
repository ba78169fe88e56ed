"""Deciding a migration, and writing its config into the sandbox."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ruffshift.config.precommit import HookFile
from ruffshift.debt import park
from ruffshift.git.repo import IndexEntry
from ruffshift.legacy.discover import discover, tool_of
from ruffshift.legacy.tool import Project, Role, Setting, approximated, lost
from ruffshift.model import Finding, Todo, UserError
from ruffshift.plan import (
    dependencies,
    hook_arguments,
    hooks,
    neighbours,
    own_hook,
    retire,
    rules,
    stages,
    zones,
)
from ruffshift.plan.existing import Existing
from ruffshift.plan.lineup import Lineup, line_up, with_role
from ruffshift.plan.own_hook import OwnHook
from ruffshift.plan.ruff_settings import Choices, RuffSettings, Written
from ruffshift.plan.survey import check_syntax, load, survey
from ruffshift.ruff import Ruff
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class Wishes:
    line_length: int | None = None
    select: str | None = None
    extend_select: str | None = None
    keep: Sequence[str] = ()
    only: Sequence[str] = ()  # from the root
    own_hook: OwnHook | None = None
    chose_version: bool = False


@dataclass
class Plan:
    replaced: dict[str, str | None]  # tool names, to the versions that their hooks pinned
    kept: list[str]
    settings: list[Setting]
    files: list[str]  # those that this run works on
    formatted: set[str]  # of those, the ones that it formats
    unformatted: list[str]  # those that a bare ruff finds, and must not format
    old_hook_fixes: Callable[[Finding], bool]
    unreadable: dict[str, str]
    hook_files: list[HookFile]
    has_own_hook: bool
    tracked: Collection[str]
    stages_done: Sequence[str] | None
    todos: list[Todo]


class Planner:
    """`checkout` is the user's own tree, which is only read."""

    def __init__(
        self,
        sandbox: Sandbox,
        checkout: str,
        entries: Mapping[str, IndexEntry],
        ruff: Ruff,
        pin: str | None,
    ) -> None:
        self._sandbox, self._checkout, self._entries = sandbox, checkout, entries
        self._ruff, self._pin = ruff, pin
        self._hook_files = hooks.files_in(sandbox)
        self._main = self._hook_files[0] if self._hook_files else None
        self._project = Project(
            sandbox.original.read, entries, ruff, sandbox.root, dependencies.names(sandbox)
        )
        self._survey = survey(sandbox, entries)
        self._existing = Existing(self._project, self._main, self._survey.tags, pin)
        self._settings: list[Setting] = []
        self._todos: list[Todo] = []

    def plan(self, wishes: Wishes) -> Plan | str:
        """If there is nothing to do, the reason."""
        root_config = self._existing.configs.for_directory("")
        earlier = stages.done_so_far(root_config)
        lineup = self._line_up(wishes, uses_ruff=bool(root_config), is_staged=earlier is not None)
        if not lineup.has_work:
            return self._why_idle(lineup, wishes, uses_ruff=bool(root_config))
        files = {path for use in lineup.replaced for path in use.files}
        if files <= self._survey.unreadable.keys():
            raise UserError(
                "the old tools have no tracked Python file that ruff can read",
                "Commit your Python files, and check the old tools' `files` and `exclude`.",
            )
        done = stages.done_after(earlier, wishes.only, files)
        if done is not None and done == earlier:
            return (
                f"{listed(wishes.only)} moved already; name another directory, or none for the rest"
            )

        self._set_aside_vendored_projects()
        all_zones = self._open_configs(lineup, wishes)
        select = rules.parse(wishes.select, self._ruff, self._sandbox.root, "--select")
        extend = rules.parse(
            wishes.extend_select, self._ruff, self._sandbox.root, "--extend-select"
        )
        choices = Choices(wishes.line_length, select, extend, done)
        writer = RuffSettings(
            self._sandbox, self._project, self._survey, self._existing, lineup, choices
        )
        try:
            written = writer.write(all_zones)
        except UserError as error:
            # Ruff rejects a value in a config that the user has not seen yet.
            sources = {section.path for use in lineup.replaced for section in use.config}
            if error.path or not sources:
                raise
            way_out = (
                f"If the value is not in your ruff config, it came from {listed(sorted(sources))}."
            )
            raise UserError(error.cause, f"{way_out} Correct it there.") from None
        if not (written.linted or written.formatted):
            cause = "ruff's config excludes every file that the old tools had"
            raise UserError(cause, "Correct its `exclude`.", all_zones[0].config_path)
        self._write_hooks(lineup, written, wishes.own_hook, done)
        retire.adjust_staying(self._sandbox, self._hook_files, lineup, is_last_stage=done is None)
        if done is None:
            self._remove(lineup)
        for hook_file in self._hook_files:
            self._settings += neighbours.make_hooks_agree(self._sandbox, hook_file)
            self._sandbox.write(hook_file.path, hook_file.text)
        return self._summary(lineup, written, done)

    def _line_up(self, wishes: Wishes, uses_ruff: bool, is_staged: bool) -> Lineup:
        for hook_file in self._hook_files:
            stages.release_hooks(hook_file)
        with ThreadPoolExecutor(1) as background:
            parsing = background.submit(check_syntax, self._survey, self._checkout, self._ruff)
            load(self._survey, self._sandbox, self._entries)
            by_name = not (uses_ruff or self._existing.hooks)
            uses = discover(self._project, self._main, self._survey.tags, by_name)
            parsing.result()
        return line_up(uses, wishes.keep, bool(self._existing.formatters) and not is_staged)

    def _why_idle(self, lineup: Lineup, wishes: Wishes, uses_ruff: bool) -> str:
        if wishes.keep and lineup.kept:
            return f"you keep {listed(list(dict.fromkeys(use.tool.name for use in lineup.kept)))}"
        on_ruff = uses_ruff or self._existing.hooks
        return "this repository is on ruff already" if on_ruff else "no old tool is set up here"

    def _set_aside_vendored_projects(self) -> None:
        """A ruff config in a directory that every hook skips is someone else's."""
        passes = self._main.path_filter() if self._main else lambda path: True
        for config in self._existing.configs.among(self._sandbox.paths):
            if (
                config.directory
                and not passes(f"{config.directory}/a.py")
                and not passes(config.path)
            ):
                self._survey.set_aside(config.directory)
                self._sandbox.hide([config.directory])

    def _open_configs(self, lineup: Lineup, wishes: Wishes) -> list[zones.Zone]:
        """Bring the configs to a plain state: nothing parked, nothing held back."""
        sandbox, ruff = self._sandbox, self._ruff
        configs = self._existing.configs.among(sandbox.paths)
        sandbox.load_with_context([config.path for config in configs])
        park.store(sandbox, {})
        for path in dict.fromkeys(link.path for config in configs for link in config.chain):
            editor = ConfigEditor(sandbox, ruff, path)
            stages.release_config(editor)
            self._allow_this_ruff(editor, wishes)
            if gone := rules.drop_removed(editor, ruff, sandbox.root, self._project.stable_rules):
                row = lost(f"ruff {ruff.version} no longer has them")
                self._settings.append(Setting("ruff", "select", ", ".join(gone), path, row))
        readable = [path for path in self._survey.tags if path not in self._survey.unreadable]
        all_zones = zones.divide(readable, lineup.replaced, configs, self._entries)
        if self._main:
            root = ConfigEditor(sandbox, ruff, all_zones[0].config_path)
            own = [hook.hook for hook in self._existing.hooks]
            self._todos += hook_arguments.move(own, root, sandbox.read, self._main.path)
            sandbox.load(link.path for link in root.config.chain)
        return all_zones

    def _allow_this_ruff(self, editor: ConfigEditor, wishes: Wishes) -> None:
        required = editor.config.own("required-version")
        editor.require_version(create=False)
        if required == editor.config.own("required-version"):
            return
        if not (self._pin or wishes.chose_version):
            cause = (
                f"required-version is {required}, and the installed ruff is {self._ruff.version}"
            )
            raise UserError(cause, "Choose the version with --ruff-version.", editor.path)
        row = approximated(f"required-version is now {editor.config.own('required-version')}")
        self._settings.append(Setting("ruff", "required-version", required, editor.path, row))

    def _write_hooks(
        self, lineup: Lineup, written: Written, own: OwnHook | None, done: Sequence[str] | None
    ) -> None:
        formatted = written.formatted | written.formatted_later
        steps = {
            "check": (self._existing.checks, written.linted),
            "format": (self._existing.formatters, formatted),
        }
        hook_plan = hooks.HookPlan(
            ruff=self._ruff,
            replaced={use.tool.name for use in lineup.leaving},
            formats=bool(formatted),
            widened=[
                step
                for step, (present, files) in steps.items()
                if any(not any(hook.takes(path) for hook in present) for path in files)
            ],
            skipped_directories=self._survey.broken_projects,
            own=own,
            done=done,
            formats_only_done=all(stages.is_done(path, done) for path in written.formatted),
        )
        for hook_file in self._hook_files:
            if hook_file is self._main or any(h.ruff_step or tool_of(h) for h in hook_file.hooks):
                self._settings += hooks.rewrite(hook_file, hook_plan)
        if self._main is None:  # there is no hook to pin it
            root = self._sandbox.configs.for_directory("")
            assert root is not None
            ConfigEditor(self._sandbox, self._ruff, root.path).require_version(create=True)

    def _remove(self, lineup: Lineup) -> None:
        self._todos += retire.remove_config(self._sandbox, lineup.leaving, self._survey.symlinks)
        passes = self._main.path_filter() if self._main and "files" not in self._main.data else None

        def is_ours(path: str) -> bool:
            return path not in self._survey.symlinks and not (
                passes and "/" in path and not passes(path)
            )

        self._todos += dependencies.swap(self._sandbox, lineup.leaving, self._ruff.version, is_ours)

    def _summary(self, lineup: Lineup, written: Written, done: Sequence[str] | None) -> Plan:
        found = self._survey
        sorters = with_role(lineup.replaced, Role.SORT)
        ruffs_hook_fixes = self._existing.would_fix(self._checkout)

        def old_hook_fixes(finding: Finding) -> bool:
            """The other fixers ran on every commit: what ruff finds, they would not have done."""
            sorts = any(
                finding.code in u.reading.rules and finding.path in u.files for u in sorters
            )
            return (sorts and finding.code.startswith("I0")) or ruffs_hook_fixes(finding)

        had = self._existing.linted.union(*(use.files for use in lineup.replaced))
        unreadable = {path: why for path, why in found.unreadable.items() if path in had}
        unreadable |= {
            f"{d}/": "its pyproject.toml is not valid TOML" for d in found.broken_projects
        }
        formatted = {path for path in written.formatted if stages.is_done(path, done)}
        settings = [setting for use in lineup.replaced for setting in use.settings]
        return Plan(
            replaced={use.tool.name: use.version for use in lineup.replaced},
            kept=list(dict.fromkeys(use.tool.name for use in lineup.staying)),
            settings=list(dict.fromkeys([*settings, *self._settings, *written.settings])),
            files=sorted(formatted | {p for p in written.linted if stages.is_done(p, done)}),
            formatted=formatted,
            unformatted=[
                path for path in found.tags if found.is_walked(path) and path not in formatted
            ],
            old_hook_fixes=old_hook_fixes,
            unreadable=unreadable,
            hook_files=self._hook_files,
            has_own_hook=own_hook.is_in(self._hook_files),
            tracked=self._entries,
            stages_done=done,
            todos=self._todos,
        )
