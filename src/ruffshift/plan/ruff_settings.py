"""Writing ruff's config for every zone: options, rules, and scope."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.tool import Outcome, Project, Role, Setting, approximated, lost, unnecessary
from ruffshift.model import SORT_RULE
from ruffshift.paths import ancestors, within
from ruffshift.plan import coverage, rules, scope, selectors, stages
from ruffshift.plan.cover import Hints
from ruffshift.plan.existing import Existing
from ruffshift.plan.lineup import Lineup, with_role
from ruffshift.plan.options import Options
from ruffshift.plan.rules import Linter
from ruffshift.plan.scope import FileSet
from ruffshift.plan.survey import Survey
from ruffshift.plan.zones import Zone
from ruffshift.source.directives import named_codes
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_FIGHT = "turned off: they fight the formatter, which does their job"


@dataclass(frozen=True)
class Choices:
    width: int | None
    select: Sequence[str]
    extend_select: Sequence[str]
    done: Sequence[str] | None  # the stages so far, if more are to come


@dataclass
class Written:
    formatted: set[str] = field(default_factory=set)
    linted: set[str] = field(default_factory=set)
    formatted_later: set[str] = field(default_factory=set)  # by a later stage
    settings: list[Setting] = field(default_factory=list)


class RuffSettings:
    def __init__(
        self,
        sandbox: Sandbox,
        project: Project,
        survey: Survey,
        existing: Existing,
        lineup: Lineup,
        choices: Choices,
    ) -> None:
        self._sandbox, self._project, self._survey = sandbox, project, survey
        self._existing, self._lineup, self._choices = existing, lineup, choices
        self._select = self._expand(choices.select)
        self._extend_select = self._expand(choices.extend_select)
        self._options: dict[str, dict[str, Any]] = {}  # what was written, by directory
        self._busy: list[str] = []  # the zones that have files for ruff
        self._result = Written()

    def write(self, zones: Sequence[Zone]) -> Written:
        # Read what each zone had before writing any: a child sees its parent's changes.
        configs = self._sandbox.configs
        before = [configs.for_directory(zone.directory) for zone in zones]
        ruffs_rules = [
            self._existing.rules(config) if self._existing.linted & zone.files else frozenset()
            for zone, config in zip(zones, before, strict=True)
        ]
        self._busy = [z.directory for z in zones if z.uses or self._ruff_had(z)]
        for zone, config, own_rules in zip(zones, before, ruffs_rules, strict=True):
            self._write_zone(zone, config, own_rules)
        homes = {zone.directory: zone for zone in zones}
        for path in self._survey.out_of_reach:
            zone = next(homes[directory] for directory in ancestors(path) if directory in homes)
            scope.exclude_by_name(self._editor(zone), path)
        return self._result

    def _ruff_had(self, zone: Zone) -> bool:
        return not (self._existing.linted | self._existing.formatted).isdisjoint(zone.files)

    def _nested(self, zone: Zone) -> list[str]:
        return [d for d in self._busy if d != zone.directory and within(d, zone.directory)]

    def _editor(self, zone: Zone) -> ConfigEditor:
        return ConfigEditor(self._sandbox, self._project.ruff, zone.config_path)

    def _expand(self, chosen: Sequence[str]) -> frozenset[str]:
        options = ("--isolated", f"--select={','.join(chosen)}")
        return (
            self._project.ruff.enabled_rules(self._sandbox.root, *options)
            if chosen
            else frozenset()
        )

    def _write_zone(
        self, zone: Zone, before: RuffConfig | None, ruffs_rules: frozenset[str]
    ) -> None:
        editor = self._editor(zone)
        options = Options(zone, editor, before, self._project.option_defaults)
        default = selectors.expand(selectors.DEFAULT, self._project.stable_rules)
        chosen = (self._select, self._extend_select, default)
        linters = coverage.linters(zone, self._lineup, self._existing, ruffs_rules, chosen)
        lint = coverage.union(linters, zone)
        formatting = coverage.formatting(zone, self._lineup, self._existing)
        in_scope = formatting.files | lint.files
        is_root = not zone.directory

        if zone.above:
            editor.set("extend", zone.path_to_above)
        if is_root or zone.uses or (in_scope and self._choices.width):
            kept = [use for use in self._lineup.kept if use.files & zone.files]
            ruff_formatted = bool(self._existing.formatted & zone.files)
            options.write_width(self._choices.width, kept, ruff_formatted, "E501" in ruffs_rules)
        if is_root or in_scope:
            options.write_target(self._sandbox, self._survey, in_scope)
        self._write_scope(zone, editor, lint, formatting)
        if is_root or in_scope:
            self._start_select(editor)
            options.write_carried(
                self._sandbox, self._options[zone.above.directory] if zone.above else {}
            )
        self._options[zone.directory] = options.written

        linted = {path for path in lint.files if not editor.config.excludes(path, "lint")}
        formatted = {
            path for path in formatting.files if not editor.config.excludes(path, "format")
        }
        if overruled := sorted(formatting.files - formatted):
            row = lost("your ruff config excludes them, so nothing formats them now")
            self._note(editor, "exclude", listed(overruled, most=3), row)
        on = frozenset[str]()
        if is_root or lint.files:
            on = self._choose_rules(zone, options, linters, ruffs_rules, bool(formatted))
            rules.write(editor, on, self._choices.extend_select)
            rules.write_per_file(editor, linters, linted, on, self._nested(zone))
            self._write_external(editor, linted)
        self._result.linted |= linted
        self._hold_back(zone, editor, formatted, on - ruffs_rules, ruffs_rules)

    def _write_scope(
        self, zone: Zone, editor: ConfigEditor, lint: FileSet, formatting: FileSet
    ) -> None:
        defaults, name = (
            self._project.option_defaults["exclude"],
            self._sandbox.name,
        )
        scope.lift_default_excludes(editor, defaults, lint.files | formatting.files, name)
        guesses = [*(glob for use in zone.uses for glob in use.globs), *self._existing.globs]
        scope.write(
            editor, zone.files, lint, formatting, self._survey, Hints(guesses, self._nested(zone))
        )

    def _start_select(self, editor: ConfigEditor) -> None:
        """Unwritten, `select` means whatever the installed ruff's defaults are."""
        if self._choices.select:
            editor.set("lint.select", list(self._choices.select))
        elif editor.config.get("lint.select") is None and not self._existing.ran_many_default_rules:
            editor.set("lint.select", [])

    def _choose_rules(
        self,
        zone: Zone,
        options: Options,
        linters: Sequence[Linter],
        ruffs_rules: frozenset[str],
        formats: bool,
    ) -> frozenset[str]:
        editor = options.editor
        wanted = frozenset(rule for linter in linters for rule in linter.rules)
        fighting = rules.fighting(wanted, editor.config) if formats else frozenset()
        new = wanted - ruffs_rules - fighting - set(self._choices.extend_select)
        if overruled := rules.explicitly_ignored(new, options.before):
            self._note(
                editor, "rules", ", ".join(sorted(overruled)), lost("your ruff config ignores them")
            )
        if fighting:
            was_asked_for = fighting & (ruffs_rules | self._select | self._extend_select)
            row = approximated(_FIGHT) if was_asked_for else unnecessary(_FIGHT)
            self._note(editor, "rules", ", ".join(sorted(fighting)), row)
        other_sorter = coverage.union(with_role(self._lineup.kept, Role.SORT), zone).files
        return (
            wanted - overruled - fighting - ({SORT_RULE} - ruffs_rules if other_sorter else set())
        )

    def _write_external(self, editor: ConfigEditor, paths: Collection[str]) -> None:
        texts = (self._sandbox.original.read(path) or b"" for path in paths)
        with_noqa = (text for text in texts if b"noqa" in text or b"NOQA" in text)
        codes = {code for text in with_noqa for code in named_codes(text.decode())}
        for use in self._lineup.staying:
            if within(editor.config.directory, use.values.directory):
                codes.update(use.reading.external)
        if codes - self._project.stable_rules:
            rules.write_external(editor, codes, self._project.ruff.known_codes())

    def _hold_back(
        self,
        zone: Zone,
        editor: ConfigEditor,
        formatted: set[str],
        new_rules: Collection[str],
        old_rules: Collection[str],
    ) -> None:
        """Keep ruff off what a kept formatter has, and what waits for a later stage."""
        done, theirs = (
            self._choices.done,
            coverage.union(with_role(self._lineup.kept, Role.FORMAT), zone),
        )

        def waits(path: str) -> bool:
            return theirs.takes(path) or not stages.is_done(path, done)

        waiting = set(filter(waits, formatted - self._existing.formatted))
        stages.hold_back_formatter(editor, waiting, formatted - waiting, waits, self._nested(zone))
        if done is not None:
            held = stages.held_rules(self._existing.configs.for_directory(zone.directory))
            stages.hold_back_rules(editor, done, new_rules, old_rules, held)
        self._result.formatted |= formatted - waiting
        self._result.formatted_later |= waiting - theirs.files

    def _note(self, editor: ConfigEditor, name: str, value: str, row: Outcome) -> None:
        self._result.settings.append(Setting("ruff", name, value, editor.path, row))
