"""Writing a plan's config into the sandbox."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from ruffshift.callers.changes import RewrittenCallers
from ruffshift.config.ruff_config import DEFAULT_WIDTH, RuffConfig
from ruffshift.debt import park
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.settings import Outcome, Setting, approximated, lost
from ruffshift.legacy.tool import Role
from ruffshift.model import Todo, UserError
from ruffshift.paths import name_of, parent, relative_to, within, within_any
from ruffshift.plan import excludes, import_case, kept_tools, old_options, rules, scope, stages
from ruffshift.plan.check_changes import CheckChanges
from ruffshift.plan.choose_rules import RuleChooser
from ruffshift.plan.decide import Plan
from ruffshift.plan.existing_ruff import move_arguments
from ruffshift.plan.files import FORMATS_MARKDOWN
from ruffshift.plan.kept_tools import with_role
from ruffshift.plan.options import OptionWriter
from ruffshift.plan.patterns import Hints, patterns_for
from ruffshift.plan.target import write_target
from ruffshift.plan.zones import Zone
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class WrittenConfig:
    to_check: Sequence[str]  # the files that this run works on
    to_format: Set[str]  # of those, the ones that it formats
    linted: Set[str]  # by ruff from now on, in any stage's directories
    formatted: Set[str]
    formatted_later: Set[str]  # by a later stage
    settings: Sequence[Setting]  # those that the repository had, each with its fate
    notes: Sequence[Setting]  # where ruff's own config overruled the old tools
    checks: CheckChanges
    has_rules: bool  # otherwise `ruff check` has nothing to check
    adjusted: Mapping[str, Collection[str]]  # for each tool that stays, the settings it was given
    todos: Sequence[Todo]
    found_single_quotes: bool


def write_config(sandbox: Sandbox, plan: Plan) -> WrittenConfig:
    sandbox.hide(plan.files.vendored_projects)
    ruffs_settings, removed_rules = _reset_configs(sandbox, plan)
    root_path = plan.zones[0].config_path
    root = ConfigEditor(sandbox, plan.ruff, root_path)
    todos = list(move_arguments(plan.existing.invocations, root, sandbox))
    sandbox.load(link.path for link in root.config.chain)

    chooser = RuleChooser(sandbox, plan, removed_rules)
    zones = _ZoneWriter(sandbox, plan, chooser)
    try:
        zones.write_all()
    except UserError as error:
        raise _with_old_sources(error, plan) from None
    if not (zones.linted or zones.formatted):
        cause = "ruff's config excludes every file that the old tools had"
        raise UserError(cause, "Correct its `exclude`.", root_path)
    if sandbox.configs.for_directory("") is None:
        # With no config at all, ruff would read the one in each person's home.
        ConfigEditor(sandbox, plan.ruff, root_path).set("line-length", DEFAULT_WIDTH)

    is_last_stage = plan.stages_done is None
    adjusted = kept_tools.adjust_staying(sandbox, plan.tools, is_last_stage)

    old_settings = []
    for use in [*plan.tools.replaced, *plan.tools.idle]:
        old_settings += use.report(zones.revised[use])
    editable = (zones.linted | zones.formatted).difference(plan.untouched.reasons)
    to_check = {path for path in editable if stages.is_done(path, plan.stages_done)}
    return WrittenConfig(
        to_check=sorted(to_check),
        to_format=to_check & zones.formatted,
        linted=zones.linted,
        formatted=zones.formatted,
        formatted_later=zones.formatted_later,
        settings=old_settings + ruffs_settings,
        notes=[*zones.notes, *chooser.notes, *_on_markdown(sandbox, plan, zones.formatted)],
        checks=chooser.changes(),
        has_rules=chooser.has_rules,
        adjusted=adjusted,
        todos=todos,
        found_single_quotes=zones.found_single_quotes,
    )


def _on_markdown(sandbox: Sandbox, plan: Plan, formatted: set[str]) -> list[Setting]:
    """Pages with no Python in them need no exclude today, and may get some tomorrow."""
    if not (formatted and plan.ruff.at_least(FORMATS_MARKDOWN)) or plan.existing.formatted:
        return []
    for path in sorted(plan.files.prose):
        config = sandbox.configs.governing(path)
        if config and not config.excludes(path, "format"):
            outcome = approximated("if a page gets Python code, `ruff format .` will check it too")
            return [Setting("ruff", "format", "*.md", config.path, outcome)]
    return []


def finish_config(sandbox: Sandbox, plan: Plan, callers: RewrittenCallers) -> list[Todo]:
    """The steps that depend on what became of the callers."""
    if not plan.calls.can_pin_ruff and sandbox.pin(unknown_ok=True) != plan.ruff.version:
        # The last stage moves the dependencies, and they may then hold the pin.
        comment = "" if plan.stages_done is None else stages.MARK
        for zone in plan.zones:
            is_new = plan.existing.configs.for_directory(zone.directory) is None
            if not zone.directory or (is_new and not zone.extends):
                ConfigEditor(sandbox, plan.ruff, zone.config_path).pin_version(comment)
    configs = sandbox.configs.among(sandbox.paths)
    if any(map(excludes.can_be_named, configs)):
        for directory in sorted(callers.names_paths_from):
            config = sandbox.configs.for_directory(directory)
            if config and not config.get("force-exclude"):
                editor = ConfigEditor(sandbox, plan.ruff, config.path)
                editor.set("force-exclude", True, "also for paths named on a command line")
    if plan.stages_done is not None:
        return []
    needed = callers.changes.still_needed
    return kept_tools.remove_leaving(sandbox, plan.tools, plan.files.symlinks, needed)


def open_configs(sandbox: Sandbox) -> list[str]:
    """Load every ruff config, and those that they extend. Returns their paths."""
    configs = sandbox.configs.among(sandbox.paths)
    sandbox.load_with_context([config.path for config in configs])
    paths = []
    for config in configs:
        paths += [link.path for link in config.chain]
    return list(dict.fromkeys(paths))


def _reset_configs(sandbox: Sandbox, plan: Plan) -> tuple[list[Setting], list[str]]:
    """Leave nothing parked, nothing held back, and nothing that this ruff would refuse.

    Returns the settings that changed, and the rules that had to go.
    """
    paths = open_configs(sandbox)
    park.store(sandbox, {})
    ruff = plan.ruff
    settings = []
    removed = []
    for path in paths:
        editor = ConfigEditor(sandbox, ruff, path)
        stages.remove_marked(editor)

        was_required = editor.config.own("required-version")
        editor.allow_version()
        required = editor.config.own("required-version")
        if required != was_required:
            if not (plan.existing.pin or plan.options.ruff_version):
                raise UserError(
                    f"required-version is {was_required}, and the installed ruff is {ruff.version}",
                    "Choose the version with --ruff-version.",
                    path,
                )
            outcome = approximated(f"required-version is now {required}")
            settings.append(Setting("ruff", "required-version", was_required, path, outcome))

        settings += old_options.mend(editor, ruff)
        removed += rules.drop_removed(editor, ruff)
    return settings, removed


def _with_old_sources(error: UserError, plan: Plan) -> UserError:
    """Ruff rejected a value in a config that the user has not seen yet."""
    sources = {use.config[0].path for use in plan.tools.replaced if use.config}
    if error.path or not sources:
        return error
    origin = f"If the value is not in your ruff config, it came from {listed(sorted(sources))}."
    return UserError(error.cause, f"{origin} Correct it there.")


def _unsure_reformats(plan: Plan, formatted: set[str]) -> Iterator[Setting]:
    """The report's line for a reformat that may reach files which the old formatter never got."""
    formatters = with_role(plan.tools.replaced, Role.FORMAT)
    unsure = formatted - plan.existing.formatted
    for use in formatters:
        unsure -= use.files - use.guessed
    for use in formatters:
        if use.invocation and (guessed := unsure & use.guessed):
            origin = use.invocation.path
            folders = sorted({path.partition("/")[0] for path in guessed})
            note = f"it is not known which files {origin} gives it, so all of these are formatted"
            value = listed(folders, most=6)
            yield Setting(use.tool.name, "list of files", value, origin, approximated(note))
            unsure -= guessed
        elif use.is_only_config and use.files & formatted and plan.calls.invocations:
            name, origin = use.tool.name, use.config[-1].path
            note = f"nothing runs or installs {name}; if it is not in use, pass --keep {name}"
            yield Setting(name, "config", origin, origin, approximated(note))


def _unenforced_sorts(plan: Plan) -> Iterator[Setting]:
    """The report's line for a sorter that people may only have run by hand."""
    for use in with_role(plan.tools.replaced, Role.SORT):
        if use.config and use.files and not use.invocation and plan.calls.invocations:
            name, origin = use.tool.name, use.config[-1].path
            note = f"no hook or command ran it; ruff now checks the order, unless you --keep {name}"
            yield Setting(name, "config", origin, origin, approximated(note))


class _ZoneWriter:
    """Writes ruff's config for every zone: its options, its scope and its rules."""

    def __init__(self, sandbox: Sandbox, plan: Plan, rules: RuleChooser) -> None:
        self.rules = rules
        self._sandbox = sandbox
        self._plan = plan
        self._carried: dict[str | None, dict[str, Any]] = {None: {}}  # by the config's path
        ruffs_files = plan.existing.linted | plan.existing.formatted
        self._with_files = [z.directory for z in plan.zones if z.uses or z.files & ruffs_files]
        self.linted: set[str] = set()
        self.formatted: set[str] = set()
        self.formatted_later: set[str] = set()
        self.found_single_quotes = False
        self.notes: list[Setting] = []
        self.revised: dict[ToolUse, dict[str, Outcome]] = defaultdict(dict)

    def write_all(self) -> None:
        existing = self._plan.existing
        zones = {zone.directory: zone for zone in self._plan.zones}
        # Read what each zone had before writing any: a child sees its parent's changes.
        before = {directory: self._sandbox.configs.for_directory(directory) for directory in zones}
        ruffs_rules = dict.fromkeys(zones, frozenset[str]())
        for directory, zone in zones.items():
            if config := before[directory]:  # ruff is the one to say what is wrong with it
                self._sandbox.enabled_rules(self._plan.ruff, config)
            if existing.linted & zone.files:
                ruffs_rules[directory] = existing.rules(self._sandbox, before[directory])

        for directory, zone in zones.items():
            self._write(zone, before[directory], ruffs_rules[directory])
        self.notes += _unsure_reformats(self._plan, self.formatted)
        self.notes += _unenforced_sorts(self._plan)

    def _editor(self, zone: Zone) -> ConfigEditor:
        return ConfigEditor(self._sandbox, self._plan.ruff, zone.config_path)

    def _nested(self, zone: Zone) -> list[str]:
        return [d for d in self._with_files if d != zone.directory and within(d, zone.directory)]

    def _write(self, zone: Zone, before: RuffConfig | None, ruffs_rules: frozenset[str]) -> None:
        editor = self._editor(zone)
        zone_scope = scope.of_zone(self._plan, zone, ruffs_rules, self.rules.defaults)
        self._write_options_and_scope(zone, editor, before, zone_scope, ruffs_rules)

        skips = editor.config.excludes
        linted = {path for path in zone_scope.linting.files if not skips(path, "lint")}
        formatted = {path for path in zone_scope.formatting.files if not skips(path, "format")}
        # What is excluded in an earlier stage's directories was reported then.
        earlier = stages.done_so_far(self._plan.existing.configs.for_directory("")) or ()
        unformatted = zone_scope.formatting.files - formatted
        if overruled := sorted(path for path in unformatted if not within_any(path, earlier)):
            outcome = lost("your ruff config excludes them, so nothing formats them now")
            name, value = "formatting of excluded files", listed(overruled, most=3)
            self.notes.append(Setting("ruff", name, value, editor.path, outcome))

        enabled: frozenset[str] = frozenset()
        if zone_scope.linting.files or (zone_scope.linters and not zone.directory):
            nested = self._nested(zone)
            enabled = self.rules.write(
                zone, editor, before, zone_scope, linted, bool(formatted), nested
            )
            self._ignore_in_untouched(zone, editor, zone_scope, linted)
        self.linted |= linted

        self._hold_back_formatter(zone, editor, formatted)
        done = self._plan.stages_done
        if done is not None:
            held = stages.held_rules(self._plan.existing.configs.for_directory(zone.directory))
            stages.hold_back_rules(editor, done, enabled - ruffs_rules, ruffs_rules, held)

    def _write_options_and_scope(
        self,
        zone: Zone,
        editor: ConfigEditor,
        before: RuffConfig | None,
        zone_scope: scope.ZoneScope,
        ruffs_rules: frozenset[str],
    ) -> None:
        """The order here is the order of the keys in a new config."""
        plan = self._plan
        options = OptionWriter(plan, zone, editor, before)
        is_root = not zone.directory
        if zone.extends:
            depth = len(relative_to(zone.directory, parent(zone.extends)).split("/"))
            editor.set("extend", "../" * depth + name_of(zone.extends))
        if is_root or zone.uses or (zone_scope.files and plan.options.line_length):
            options.write_width(ruffs_rules)
        if is_root or zone_scope.files:
            write_target(self._sandbox, plan, zone, editor, before, zone_scope.files)

        guesses = scope.skip_globs(zone) + plan.existing.skip_globs + list(plan.untouched.names)
        hints = Hints(guesses, self._nested(zone))
        excludes.ExcludeWriter(plan, zone, zone_scope, editor, hints).write(self._sandbox.name)

        if is_root or zone_scope.files:
            self.rules.start(editor, zone_scope)
            options.write_carried(self._sandbox.original, zone_scope, self._carried[zone.extends])
        if options.carried.get(import_case.OPTION) and editor.config.own(import_case.OPTION):
            sorters = with_role(zone.governing_uses, Role.SORT)
            files = scope.union(sorters, zone).files.difference(plan.untouched.reasons)
            if import_case.is_needless(plan.ruff, self._sandbox.root, sorters, files):
                editor.delete(import_case.OPTION)
                del options.carried[import_case.OPTION]
        self.found_single_quotes |= options.found_single_quotes
        self._carried[zone.config_path] = options.carried
        for use, outcomes in options.revised.items():
            self.revised[use].update(outcomes)

    def _ignore_in_untouched(
        self, zone: Zone, editor: ConfigEditor, zone_scope: scope.ZoneScope, linted: set[str]
    ) -> None:
        untouched = self._plan.untouched
        paths = linted.intersection(untouched.reasons)
        if not paths:
            return
        findings = self._plan.ruff.check(self._sandbox.root, paths)
        findings = [finding for finding in findings if not finding.blocks_checking]
        hints = Hints(untouched.names, self._nested(zone))
        excludes.ignore_in_untouched(editor, zone_scope, findings, hints)

    def _hold_back_formatter(self, zone: Zone, editor: ConfigEditor, formatted: set[str]) -> None:
        """Keep ruff off what a kept formatter has, and what waits for a later stage."""
        kept = scope.union(with_role(self._plan.tools.kept, Role.FORMAT), zone)

        def waits(path: str) -> bool:
            return kept.takes(path) or not stages.is_done(path, self._plan.stages_done)

        waiting = set(filter(waits, formatted - self._plan.existing.formatted))
        hints = Hints((), self._nested(zone))
        patterns = patterns_for(zone.directory, waiting, formatted - waiting, waits, hints)
        editor.extend("format.exclude", patterns, stages.MARK, tidy=False)
        self.formatted |= formatted - waiting
        self.formatted_later |= waiting - kept.files
