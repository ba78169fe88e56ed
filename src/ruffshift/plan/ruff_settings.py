"""Writing ruff's config for every zone: options, rules, and scope."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruffshift.config.files import ancestors, within
from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.legacy.discover import Use
from ruffshift.legacy.tool import Project, Role, Setting, approximated, lost, unnecessary
from ruffshift.plan import rules, scope, selectors, stages
from ruffshift.plan.existing import Existing
from ruffshift.plan.options import Options
from ruffshift.plan.rules import Linter
from ruffshift.plan.scope import Step
from ruffshift.plan.survey import Survey
from ruffshift.plan.zones import Zone
from ruffshift.reformat.directives import named_codes
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class Choices:
    width: int | None
    select: Sequence[str]
    extend_select: Sequence[str]
    keeps_ruffs_defaults: bool  # the hook ran a ruff whose default rules are many
    done: Sequence[str] | None


@dataclass
class Written:
    formatted: set[str] = field(default_factory=set)
    linted: set[str] = field(default_factory=set)
    waiting: set[str] = field(default_factory=set)  # for a later stage to format
    old_rules: dict[str, frozenset[str]] = field(default_factory=dict)  # by zone directory
    settings: list[Setting] = field(default_factory=list)


class RuffSettings:
    def __init__(
        self,
        sandbox: Sandbox,
        project: Project,
        survey: Survey,
        existing: Existing,
        choices: Choices,
        replaced: Sequence[Use],
        kept: Sequence[Use],
    ) -> None:
        self.sandbox, self.project, self.ruff = sandbox, project, project.ruff
        self.survey, self.existing, self.choices = survey, existing, choices
        self.replaced, self.kept = replaced, kept
        self.result = Written()
        self._defaults = self.ruff.option_defaults()
        self._options: dict[str, dict[str, Any]] = {}
        self._before = RuffConfigs(sandbox.read)
        self._ruff_lints = frozenset(filter(existing.lints, survey.tags))
        self._ruff_formats = frozenset(filter(existing.formats, survey.tags))

    def write(self, zones: Sequence[Zone]) -> Written:
        # Read what each zone had before writing any: a child sees its parent's changes.
        before = {zone.directory: self._before.for_directory(zone.directory) for zone in zones}
        for zone in zones:
            self.result.old_rules[zone.directory] = self._ruffs_own_rules(zone)
        for zone in zones:
            editor = ConfigEditor(self.sandbox, self.ruff, zone.config_path)
            self._write_zone(zone, Options(zone, editor, before[zone.directory], self._defaults))
        unreachable = [*self.survey.unreadable, *self.survey.links]
        unreachable += [*self.survey.foreign_directories, *self.survey.broken_projects]
        homes = {zone.directory: zone for zone in zones}
        for zone in zones:
            own = [
                p
                for p in unreachable
                if next(d for d in ancestors(p) if d in homes) == zone.directory
            ]
            scope.exclude_by_name(ConfigEditor(self.sandbox, self.ruff, zone.config_path), own)
        return self.result

    def _ruffs_own_rules(self, zone: Zone) -> frozenset[str]:
        if self._ruff_lints.isdisjoint(zone.files):
            return frozenset()
        config = self._before.for_directory(zone.directory)
        base = [f"--config=./{config.path}"] if config else ["--isolated"]
        selects = bool(config and config.get("lint.select") is not None)
        if not selects and not self.choices.keeps_ruffs_defaults:
            # `--select` voids the config's `ignore` too, so that is applied again below.
            ignored = rules.explicitly_ignored(self.project.stable_rules, config)
            extended = config.get("lint.extend-select", []) if config else []
            base += [f"--select={','.join([*selectors.DEFAULT, *extended])}"]
        else:
            ignored = frozenset()
        found: frozenset[str] = frozenset()
        for options in {tuple(hook.rule_options) for hook in self.existing.checks} or {()}:
            overrides = any(option.startswith("--select=") for option in options)
            if overrides:
                found |= self.ruff.enabled_rules(self.sandbox.root, base[0], *options)
            if not overrides or selects:
                own = () if overrides else options
                found |= self.ruff.enabled_rules(self.sandbox.root, *base, *own) - ignored
        return found

    def _write_zone(self, zone: Zone, options: Options) -> None:
        editor = options.editor
        formatting = self._formatting(zone)
        linters = self._linters(zone, formatting)
        lint = Step(
            frozenset(path for linter in linters for path in linter.files),
            lambda path: any(linter.takes(path) for linter in linters),
        )
        in_scope = formatting.files | lint.files
        if zone.above:
            depth = (
                zone.directory.count("/")
                - zone.above.directory.count("/")
                + (not zone.above.directory)
            )
            editor.set("extend", "../" * depth + zone.above.config_path.rpartition("/")[2])
        if zone.uses or not zone.directory or (in_scope and self.choices.width):
            old_rules = self.result.old_rules[zone.directory]
            ruff_formatted = not self._ruff_formats.isdisjoint(zone.files)
            options.write_width(self.choices.width, ruff_formatted, "E501" in old_rules)
        if in_scope or not zone.directory:
            options.write_target(self.sandbox, self.survey, set(in_scope))
        name = os.path.basename(self.sandbox.root)
        scope.lift_default_excludes(editor, self._defaults["exclude"], in_scope, name)
        guesses = [*(glob for use in zone.uses for glob in use.globs), *self.existing.globs]
        scope.write(editor, zone.files, lint, formatting, self.survey, guesses)
        if in_scope or not zone.directory:
            self._start_select(editor)
            options.write_carried(
                self.sandbox, self._options[zone.above.directory] if zone.above else {}
            )
        self._options[zone.directory] = options.written
        on = self._write_rules(zone, options, linters, lint, bool(formatting.files))
        self.result.formatted |= {
            p for p in formatting.files if not editor.config.excludes(p, "format")
        }
        self.result.linted |= {p for p in lint.files if not editor.config.excludes(p, "lint")}
        if (done := self.choices.done) is not None:
            waiting = {
                p for p in formatting.files - self._ruff_formats if not stages.is_done(p, done)
            }
            self.result.waiting |= waiting
            old = self.result.old_rules[zone.directory]
            stages.hold_back_ruff(editor, done, waiting, formatting.files, on - old, old)

    def _formatting(self, zone: Zone) -> Step:
        """With no old formatter, ruff's gets the files that the other tools had."""
        formatters = [use for use in self.replaced if use.tool.role is Role.FORMAT]
        staying = [use for use in self.kept if use.tool.role is Role.FORMAT]
        if not (formatters or staying or self.existing.formatters):
            formatters = [use for use in self.replaced if use.tool.role is Role.SORT] or [
                *self.replaced
            ]
        files = {path for use in formatters for path in use.files} | self._ruff_formats
        files -= {path for use in staying for path in use.files} - self._ruff_formats

        def takes(path: str) -> bool:
            old = _any_takes(formatters, path) and not _any_takes(staying, path)
            return old or self.existing.formats(path)

        return Step(frozenset(files & zone.files), takes)

    def _linters(self, zone: Zone, formatting: Step) -> list[Linter]:
        """In order of rank: the per-file ignores of one do not override an earlier one."""
        own = self.result.old_rules[zone.directory]
        files = self._ruff_lints & zone.files
        checkers = (
            [Linter("ruff", own, self.existing.lints, files, self.existing.globs)] if own else []
        )
        others: list[Linter] = []
        for use in (use for use in zone.uses if use.reading.rules):
            reading, files = use.reading, use.files & zone.files
            linter = Linter(
                use.tool.name, reading.rules, use.takes, files, use.globs, reading.per_file_ignores
            )
            (checkers if use.tool.checks_everything else others).append(linter)

        def anywhere(path: str) -> bool:
            return formatting.takes(path) or _any_takes([*zone.uses, *self.kept], path)

        every = formatting.files.union(
            *(use.files & zone.files for use in [*zone.uses, *self.kept])
        )
        python = frozenset(path for path in every if not path.endswith(".md"))
        guesses = [glob for use in zone.uses for glob in use.globs]
        reach: tuple[Callable[[str], bool], frozenset[str]] = (anywhere, python)
        if checkers:
            linted = frozenset(path for linter in checkers for path in linter.files)
            reach = (lambda path, had=tuple(checkers): _any_takes(had, path), linted)  # type: ignore[misc]
        if self.choices.select or not checkers:
            chosen = self._expand(self.choices.select or selectors.DEFAULT)
            ignores = {p: r for linter in checkers for p, r in linter.per_file_ignores.items()}
            checkers = [Linter("the old tools", chosen, *reach, guesses, ignores)]
        if self.choices.select:
            others = [linter for linter in others if "I001" in linter.rules]
        if self.choices.extend_select:
            extra = self._expand(self.choices.extend_select)
            checkers.append(Linter("the old tools", extra, *reach, guesses))
        if any("I001" in linter.rules for linter in others):  # what isort skipped stays skipped
            for linter in (linter for linter in checkers if linter.name == "the old tools"):
                linter.rules -= {"I001"}
        return checkers + others

    def _expand(self, chosen: Sequence[str]) -> frozenset[str]:
        return self.ruff.enabled_rules(
            self.sandbox.root, "--isolated", f"--select={','.join(chosen)}"
        )

    def _start_select(self, editor: ConfigEditor) -> None:
        """Unwritten, `select` means whatever the installed ruff's defaults are."""
        if self.choices.select:
            editor.set("lint.select", list(self.choices.select))
        elif editor.config.get("lint.select") is None and not self.choices.keeps_ruffs_defaults:
            editor.set("lint.select", [])

    def _write_rules(
        self, zone: Zone, options: Options, linters: Sequence[Linter], lint: Step, formats: bool
    ) -> frozenset[str]:
        editor = options.editor
        if not lint.files and zone.directory:
            return frozenset()
        wanted = frozenset(rule for linter in linters for rule in linter.rules)
        typed = (
            self._expand(self.choices.extend_select) if self.choices.extend_select else frozenset()
        )
        own = self.result.old_rules[zone.directory]
        overruled = rules.explicitly_ignored(
            wanted - own - set(self.choices.extend_select), options.before
        )
        fighting = rules.fighting(wanted, editor.config) if formats else frozenset()
        kept_sorter = any(
            use.tool.role is Role.SORT and use.files & zone.files for use in self.kept
        )
        on = wanted - overruled - fighting - ({"I001"} - own if kept_sorter else set())
        rules.write(editor, on, self.choices.extend_select)
        visible = [path for path in lint.files if not editor.config.excludes(path, "lint")]
        rules.write_per_file(editor, linters, set(visible), on)
        self._write_external(editor, visible)
        for codes, row in (
            (fighting, unnecessary("turned off: they fight the formatter, which does their job")),
            (overruled, lost("your ruff config ignores them")),
        ):
            if codes:
                listed = ", ".join(sorted(codes))
                shown = approximated(row.note) if codes & (own | typed) else row
                self.result.settings.append(Setting("ruff", "rules", listed, editor.path, shown))
        return on

    def _write_external(self, editor: ConfigEditor, paths: Sequence[str]) -> None:
        texts = (self.sandbox.read(path) or b"" for path in paths)
        with_noqa = (text for text in texts if b"noqa" in text or b"NOQA" in text)
        codes = {code for text in with_noqa for code in named_codes(text.decode())}
        for use in [*self.replaced, *self.kept]:
            if within(editor.config.directory, use.values.directory):
                codes.update(use.reading.external)
        if codes - self.project.stable_rules:
            rules.write_external(editor, codes, self.ruff.known_codes())


def _any_takes(uses: Sequence[Use | Linter], path: str) -> bool:
    return any(use.takes(path) for use in uses)
