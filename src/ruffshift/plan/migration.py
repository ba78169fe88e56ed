"""Deciding a migration, and writing its config into the sandbox."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from ruffshift.config.files import ancestors
from ruffshift.config.precommit import HookFile
from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.debt import park
from ruffshift.debt.ledger import UNUSED_NOQA
from ruffshift.git.repo import Entry
from ruffshift.legacy import TOOLS
from ruffshift.legacy.discover import Use, discover, tool_of
from ruffshift.legacy.tool import Project, Role, Setting, lost, unnecessary
from ruffshift.model import Finding, Todo, UserError
from ruffshift.plan import dependencies, hooks, neighbours, own_hook, retire, rules, stages, zones
from ruffshift.plan.existing import Existing
from ruffshift.plan.own_hook import OwnHook
from ruffshift.plan.ruff_settings import Choices, RuffSettings, Written
from ruffshift.plan.survey import Survey, check_syntax, survey
from ruffshift.ruff import Ruff, release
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


@dataclass
class Plan:
    replaced: dict[str, str | None]  # tool names, to the versions that their hooks pinned
    kept: list[str]
    settings: list[Setting]
    files: list[str]  # all that ruff will see
    candidates: list[str]  # all that it could have seen
    formatted: set[str]
    moves: Callable[[str], bool]  # False for the files that wait for a later stage
    old_hook_fixes: Callable[[Finding], bool]
    unreadable: dict[str, str]
    hook_files: list[HookFile]
    has_own_hook: bool
    tracked: Collection[str]
    stages_done: Sequence[str] | None
    todos: list[Todo] = field(default_factory=list)


def plan(
    sandbox: Sandbox, entries: Mapping[str, Entry], ruff: Ruff, pin: str | None, wishes: Wishes
) -> Plan | None:
    """None when no old tool is left to replace."""
    return _Planner(sandbox, entries, ruff, pin, wishes).plan()


def _is_narrowed(use: Use) -> bool:
    """It runs only checks that ruff lacks."""
    return use.reading.remainder is not None and not use.reading.rules


class _Planner:
    def __init__(
        self,
        sandbox: Sandbox,
        entries: Mapping[str, Entry],
        ruff: Ruff,
        pin: str | None,
        wishes: Wishes,
    ) -> None:
        self.sandbox, self.entries, self.ruff = sandbox, entries, ruff
        self.pin, self.wishes = pin, wishes
        self.hook_files = hooks.files_in(sandbox)
        self.main = self.hook_files[0] if self.hook_files else None
        self.committed = RuffConfigs(sandbox.original)
        self.project = Project(
            sandbox.original, entries, ruff, sandbox.root, dependencies.names(sandbox)
        )
        self.settings: list[Setting] = []

    def plan(self) -> Plan | None:
        sandbox = self.sandbox
        root_config = self.committed.for_directory("")
        found = survey(sandbox, self.entries)
        sandbox.hide(found.broken_projects)
        excludes = self.ruff.option_defaults()["exclude"]
        existing = Existing(self.committed, self.main, found.tags, excludes)
        for hook_file in self.hook_files:
            stages.release_hooks(hook_file)
        by_name = root_config is None and not existing.hooks
        with ThreadPoolExecutor(1) as background:
            parsing = background.submit(check_syntax, found, sandbox, self.ruff)
            replaced, kept = self._divide(discover(self.project, self.main, found.tags, by_name))
            parsing.result()
        if not any(use.tool.role is not Role.TOUCH_UP for use in replaced):
            return None
        self._require_files(found, replaced)
        done = self._stages_done(replaced)
        if done is not None and done == stages.done_so_far(root_config):
            return None
        all_zones = self._open_configs(found, replaced, existing)
        choices = Choices(
            self.wishes.line_length,
            rules.parse(self.wishes.select, self.ruff, sandbox.root, "--select"),
            rules.parse(self.wishes.extend_select, self.ruff, sandbox.root, "--extend-select"),
            self._keeps_ruffs_defaults(existing),
            done,
        )
        writer = RuffSettings(sandbox, self.project, found, existing, choices, replaced, kept)
        written = writer.write(all_zones)
        leaving = [use for use in replaced if not self._stays_narrowed(use, replaced)]
        self._write_hooks(found, existing, written, {use.tool.name for use in leaving}, done)
        todos = self._retire(replaced, leaving, kept, done, found.symlinks)
        for hook_file in self.hook_files:
            self.settings += neighbours.make_hooks_agree(sandbox, hook_file)
            sandbox.write(hook_file.path, hook_file.text)
        settings = [setting for use in replaced for setting in use.settings]
        return Plan(
            replaced={use.tool.name: use.version for use in replaced},
            kept=list(dict.fromkeys(u.tool.name for u in [*kept, *replaced] if u not in leaving)),
            settings=list(dict.fromkeys([*settings, *self.settings, *written.settings])),
            files=sorted(written.formatted | written.linted),
            candidates=[p for p in found.tags if found.is_walked(p)],
            formatted=written.formatted - written.waiting,
            moves=lambda path: stages.is_done(path, done),
            old_hook_fixes=self._old_hook_fixes(existing, written, replaced),
            unreadable={
                **{
                    p: why
                    for p, why in found.unreadable.items()
                    if self._was_seen(p, replaced, existing)
                },
                **{f"{d}/": "its pyproject.toml is not valid TOML" for d in found.broken_projects},
            },
            hook_files=self.hook_files,
            has_own_hook=own_hook.is_in(self.hook_files),
            tracked=self.entries,
            stages_done=done,
            todos=todos,
        )

    def _divide(self, uses: list[Use]) -> tuple[list[Use], list[Use]]:
        """Those to replace, and those to keep."""
        keep = {name.lower() for name in self.wishes.keep}
        if unknown := keep - {tool.name for tool in TOOLS}:
            known = ", ".join(tool.name for tool in TOOLS)
            raise UserError(f"--keep {unknown.pop()}: no such tool", f"Name one of: {known}.")
        # Ruff wraps the imports that it sorts, and these two would wrap them back.
        keep |= {"isort"} if keep & {"yapf", "autopep8"} else set()
        hooked = {use.tool.role for use in uses if use.hook}
        hooked |= {
            Role.FORMAT for h in (self.main.hooks if self.main else ()) if h.ruff_step == "format"
        }
        is_staged = stages.done_so_far(self.committed.for_directory("")) is not None
        replaced: list[Use] = []
        kept: list[Use] = []
        for use in uses:
            if (
                use.tool.role is Role.FORMAT
                and Role.FORMAT in hooked
                and not (use.hook or is_staged)
            ):
                row = unnecessary("another formatter's hook is the one that ran")
                use.reading.rows |= dict.fromkeys(use.values.given, row)
                use = replace(use, files=frozenset(), takes=lambda path: False)
            (kept if use.tool.name in keep or _is_narrowed(use) else replaced).append(use)
        self._spare_noqa_comments(replaced, kept)
        return replaced, kept

    def _spare_noqa_comments(self, replaced: Sequence[Use], kept: Sequence[Use]) -> None:
        """Ruff cannot tell which `noqa` comments a flake8 that stays still needs."""
        staying = [*kept, *(use for use in replaced if use.reading.remainder is not None)]
        if any(use.tool.checks_everything for use in staying):
            for use in (use for use in replaced if UNUSED_NOQA in use.reading.rules):
                use.reading.rules -= {UNUSED_NOQA}
                row = lost("it would strip the noqa comments of the flake8 that stays")
                use.reading.rows |= dict.fromkeys(use.values.given, row)

    def _require_files(self, found: Survey, replaced: Sequence[Use]) -> None:
        if not any(use.files - found.unreadable.keys() for use in replaced):
            raise UserError(
                "the old tools have no tracked Python file that ruff can read",
                "Commit your Python files, and check the old tools' `files` and `exclude`.",
            )

    def _stages_done(self, replaced: Sequence[Use]) -> list[str] | None:
        """None when this run is the last."""
        files = {path for use in replaced for path in use.files}
        for directory in self.wishes.only:
            if not any(stages.is_done(path, [directory]) for path in files):
                raise UserError("the old tools have no file there", "Name another path.", directory)
        earlier = stages.done_so_far(self.committed.for_directory("")) or []
        every = {*earlier, *self.wishes.only}
        done = sorted(d for d in every if not d or every.isdisjoint(ancestors(d)))
        finished = not self.wishes.only or all(stages.is_done(path, done) for path in files)
        return None if finished else done

    def _open_configs(
        self, found: Survey, replaced: Sequence[Use], existing: Existing
    ) -> list[zones.Zone]:
        """Bring the configs to a plain state: nothing parked, nothing held back."""
        sandbox = self.sandbox
        configs = self.committed.among(sandbox.paths())
        sandbox.load_with_context([config.path for config in configs])
        park.store(sandbox, {})
        for path in dict.fromkeys(link.path for config in configs for link in config.chain):
            editor = ConfigEditor(sandbox, self.ruff, path)
            stages.release_config(editor)
            editor.require_version(create=False)
            if gone := rules.drop_removed(
                editor, self.ruff, sandbox.root, self.project.stable_rules
            ):
                row = lost(f"ruff {self.ruff.version} no longer has them")
                self.settings.append(Setting("ruff", "select", ", ".join(gone), path, row))
        readable = [path for path in found.tags if path not in found.unreadable]
        all_zones = zones.divide(readable, replaced, configs, self.entries)
        root = ConfigEditor(sandbox, self.ruff, all_zones[0].config_path)
        if self.main:
            existing.move_arguments(root, self.main.path)
            sandbox.load(link.path for link in root.config.chain)
        return all_zones

    def _keeps_ruffs_defaults(self, existing: Existing) -> bool:
        plain = any(not hook.has("select") for hook in existing.checks)
        return plain and min(release(self.pin or "0"), release(self.ruff.version)) >= (0, 16)

    def _stays_narrowed(self, use: Use, replaced: Sequence[Use]) -> bool:
        return any(u.reading.remainder is not None for u in replaced if u.tool is use.tool)

    def _write_hooks(
        self,
        found: Survey,
        existing: Existing,
        written: Written,
        leaving: set[str],
        done: Sequence[str] | None,
    ) -> None:
        steps = {
            "check": (existing.checks, written.linted),
            "format": (existing.formatters, written.formatted),
        }
        formatted_now = written.formatted - written.waiting
        hook_plan = hooks.HookPlan(
            ruff=self.ruff,
            replaced=leaving,
            formats=bool(written.formatted),
            widened=[
                step
                for step, (present, files) in steps.items()
                if any(not any(hook.takes(path) for hook in present) for path in files)
            ],
            skipped_directories=found.broken_projects,
            own=self.wishes.own_hook,
            done=done,
            formats_only_done=all(stages.is_done(path, done) for path in formatted_now),
        )
        for hook_file in self.hook_files:
            involved = any(hook.ruff_step or tool_of(hook) for hook in hook_file.hooks)
            if hook_file is self.main or involved:
                hooks.rewrite(hook_file, hook_plan)
        if self.main is None:  # there is no hook to pin it
            root = RuffConfigs(self.sandbox.read).for_directory("")
            assert root is not None
            ConfigEditor(self.sandbox, self.ruff, root.path).require_version(create=True)

    def _retire(
        self,
        replaced: Sequence[Use],
        leaving: Sequence[Use],
        kept: Sequence[Use],
        done: Sequence[str] | None,
        links: Collection[str],
    ) -> list[Todo]:
        configs = RuffConfigs(self.sandbox.read)
        for use in kept:
            config = configs.for_directory(use.values.directory)
            if config and not _is_narrowed(use):
                retire.adjust(
                    self.sandbox, self.hook_files, use, use.tool.agree(use.values, config.width)
                )
        for use in replaced:
            if use.reading.remainder is not None:
                settings = use.reading.remainder if done is None else use.tool.agree(use.values, 0)
                retire.adjust(self.sandbox, self.hook_files, use, settings)
        if done is not None:
            return []
        retire.remove_config(self.sandbox, leaving, links)
        return dependencies.swap(self.sandbox, leaving, self.ruff.version, links)

    def _was_seen(self, path: str, replaced: Sequence[Use], existing: Existing) -> bool:
        return any(path in use.files for use in replaced) or existing.lints(path)

    def _old_hook_fixes(
        self, existing: Existing, written: Written, replaced: Sequence[Use]
    ) -> Callable[[Finding], bool]:
        """Only ruff's own hook and isort count. The other fixers ran on every commit, so what
        ruff finds under their rules is something that they did not do.
        """
        same_ruff = self.pin in (None, self.ruff.version)

        def fixes(finding: Finding) -> bool:
            path, code = finding.path, finding.code
            if any(
                code in u.reading.rules and path in u.files
                for u in replaced
                if u.tool.role is Role.SORT
            ):
                return code.startswith("I0")
            zone = next(d for d in ancestors(path) if d in written.old_rules)
            config = self.committed.governing(path)
            was_on = code in written.old_rules[zone] and not (config and config.ignores(path, code))
            return same_ruff and was_on and existing.fixer_of(path) is not None

        return fixes
