"""Choosing each zone's rules, writing them, and noting how they differ from the old checks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.isort import ISORT
from ruffshift.legacy.settings import Setting, unnecessary
from ruffshift.legacy.tool import Role
from ruffshift.model import SORT_RULE, UNUSED_NOQA, tally
from ruffshift.paths import within
from ruffshift.plan import rules, scope, selectors, team_comments
from ruffshift.plan.check_changes import CheckChanges, CheckGroup
from ruffshift.plan.decide import Plan
from ruffshift.plan.flake8_runs import only_warns
from ruffshift.plan.kept_tools import tool_names, with_role
from ruffshift.plan.per_file import write_per_file
from ruffshift.plan.zones import Zone
from ruffshift.source.directives import named_codes
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_MOST_BROKEN_FILES = 10  # past this, a default rule goes against how the team writes
_MOST_SHOWN = 8
_CONFLICTING = "turned off: they fight the formatter, which does their job"
_READ_NOQA = (UNUSED_NOQA, "RUF102")
_ACCEPTS_UNKNOWN_CODES = "0.15.15"  # older versions warn of each one in a noqa comment
_ALWAYS_ON = "E999"  # syntax errors, which no longer need a rule


class RuleChooser:
    """`removed` are the selectors that had to leave ruff's own config."""

    def __init__(self, sandbox: Sandbox, plan: Plan, removed: Iterable[str]) -> None:
        self._sandbox = sandbox
        self._plan = plan
        self._ruff = plan.ruff
        # Each of these two maps a reason to its codes.
        self._added: dict[str, set[str]] = defaultdict(set)
        self._lost: dict[str, set[str]] = defaultdict(set)
        self._gone = f"ruff {plan.ruff.version} no longer has them"
        self._lost[self._gone].update(removed)
        self._on_anywhere: set[str] = set()
        self._left_off: dict[str, int] = {}  # to the number of files that break it
        self.notes: list[Setting] = []
        self.defaults: frozenset[str] = frozenset()  # for a team with no linter
        if not (plan.select or self._has_a_linter()):
            self._choose_defaults()

    @property
    def _staying_linters(self) -> list[str]:
        staying = [use for use in self._plan.tools.staying if use.tool.checks_everything]
        return [*self._plan.calls.other_linters(), *tool_names(staying)]

    @property
    def has_rules(self) -> bool:
        return bool(self._on_anywhere)

    def _has_a_linter(self) -> bool:
        replaced = any(
            use.tool.checks_everything and use.files for use in self._plan.tools.replaced
        )
        return bool(replaced or self._plan.existing.linted or self._staying_linters)

    def _choose_defaults(self) -> None:
        plan = self._plan
        paths = plan.tools.replaced_files | plan.existing.formatted
        for use in plan.tools.kept:
            paths |= use.files
        paths = paths.difference(plan.untouched.reasons, plan.files.unreadable, plan.files.markdown)
        offered = selectors.expand(selectors.DEFAULT, self._ruff.stable_rules())
        broken: Counter[str] = Counter()
        if len(paths) > _MOST_BROKEN_FILES:
            options = ("--isolated", f"--select={','.join(selectors.DEFAULT)}")
            for found in tally(
                self._ruff.check_every(self._sandbox.root, paths, *options)
            ).values():
                broken.update(offered.intersection(found))
        self._left_off = {rule: n for rule, n in broken.items() if n > _MOST_BROKEN_FILES}
        self.defaults = offered.difference(self._left_off)

    def start(self, editor: ConfigEditor, zone_scope: scope.ZoneScope) -> None:
        """Unwritten, `select` means whatever the installed ruff's defaults are."""
        plan = self._plan
        is_unwritten = editor.config.get("lint.select") is None
        if plan.select:
            editor.set("lint.select", list(plan.select))
        elif is_unwritten and self.defaults:
            editor.set("lint.select", selectors.DEFAULT)
        elif is_unwritten and not plan.existing.ran_many_default_rules:
            reason = ""
            if not any(each.rules for each in zone_scope.linters) and self._staying_linters:
                reason = f"linting is left to {listed(self._staying_linters)}"
            editor.set("lint.select", [], reason)

    def write(
        self,
        zone: Zone,
        editor: ConfigEditor,
        before: RuffConfig | None,
        zone_scope: scope.ZoneScope,
        linted: set[str],
        formats: bool,
        nested: Sequence[str],
    ) -> frozenset[str]:
        """Returns the rules that are on."""
        wanted = self._wanted(zone, zone_scope, before)
        reasons = team_comments.on_ignored(zone.uses, self._ruff.stable_rules())
        for rule, files in self._left_off.items():
            reasons[rule] = (
                f"{self._ruff.rules()[rule].name}: left off, as {files:,} files break it"
            )
        conflicting: frozenset[str] = frozenset()
        if formats:
            conflicting = rules.conflicting_with_formatter(wanted, editor.config)
            reasons |= dict.fromkeys(conflicting, rules.FORMATTERS_JOB)
        if conflicting:
            codes = ", ".join(sorted(conflicting))
            self.notes.append(
                Setting("ruff", "rules", codes, editor.path, unnecessary(_CONFLICTING))
            )
        enabled = wanted - conflicting

        writer = rules.RuleWriter(editor, self._ruff, self._sandbox)
        for use in zone.uses:
            for rule in use.equivalent.why_off.keys() - writer.inert:
                reasons.setdefault(rule, use.equivalent.why_off[rule])
        writer.write(enabled, self._plan.extend_select, reasons, is_new=before is None)
        warned = [use.equivalent.rules for use in zone.uses if only_warns(use)]
        active = enabled.union(*warned) - writer.inert
        write_per_file(editor, self._ruff, zone_scope.linters, linted, active, nested)
        self._write_external(editor, linted)
        self._compare(zone, zone_scope, before, enabled, conflicting)
        return enabled

    def _wanted(
        self, zone: Zone, zone_scope: scope.ZoneScope, before: RuffConfig | None
    ) -> frozenset[str]:
        wanted: set[str] = set()
        for linter in zone_scope.linters:
            wanted |= linter.rules
        typed = selectors.rules_of([*self._plan.select, *self._plan.extend_select], self._ruff)
        new = wanted - zone_scope.ruffs_rules - typed
        wanted -= selectors.explicitly_ignored(new, before, self._ruff)
        kept_sorters = scope.union(with_role(self._plan.tools.kept, Role.SORT), zone)
        if kept_sorters.files and SORT_RULE not in zone_scope.ruffs_rules:
            wanted.discard(SORT_RULE)
        return frozenset(wanted)

    def _write_external(self, editor: ConfigEditor, paths: Collection[str]) -> None:
        judges_noqa = not editor.enabled().isdisjoint(_READ_NOQA)
        if self._ruff.at_least(_ACCEPTS_UNKNOWN_CODES) and not judges_noqa:
            return
        codes: set[str] = set()
        for path in paths:
            content = self._sandbox.original.read(path) or b""
            if b"noqa" in content or b"NOQA" in content:
                codes.update(named_codes(content.decode()))
        for use in self._plan.tools.staying:
            if within(editor.config.directory, use.settings.directory):
                codes.update(use.equivalent.external)
        rules.write_external(editor, codes, self._ruff.rules())

    def _compare(
        self,
        zone: Zone,
        zone_scope: scope.ZoneScope,
        before: RuffConfig | None,
        enabled: frozenset[str],
        conflicting: frozenset[str],
    ) -> None:
        had = set(zone_scope.ruffs_rules)
        for use in zone.uses:
            if not only_warns(use):
                had |= use.equivalent.rules - use.equivalent.added
        self._on_anywhere |= enabled
        why = "--select leaves them out" if self._plan.select else "your ruff config ignores them"
        self._lost[why] |= had - enabled - conflicting

        added = enabled - had
        self._added["there was no linter"] |= added & self.defaults
        added -= self.defaults
        for use in zone.uses:
            self._added[f"not in {use.tool.name}"] |= added & use.equivalent.added
            added -= use.equivalent.added
        self._added["as you asked"] |= added

        existing = self._plan.existing
        if zone_scope.ruffs_rules:
            newer = existing.added_since(zone_scope.ruffs_rules & enabled)
            self._added[f"new since ruff {existing.version}"] |= newer
            self._lost[self._gone] |= existing.removed_since(before)

    def changes(self) -> CheckChanges:
        self._lost[self._gone].discard(_ALWAYS_ON)
        for use in self._plan.tools.replaced:
            for code, package in use.equivalent.lacking.items():
                if use.files and code not in self._on_anywhere:
                    self._lost[f"run by {package}, and not by ruff"].add(code)
            if use.tool is ISORT and (cython := self._cython_files(use)):
                reason = f"isort sorted {listed(cython, most=1)}, and ruff reads no Cython"
                self._lost[reason].add(SORT_RULE)
        many = f"more than {_MOST_BROKEN_FILES} files break each"
        left_off = {many: self._left_off.keys() - self._on_anywhere}
        return CheckChanges(*map(self._groups, (self._added, self._lost, left_off)))

    def _cython_files(self, use: ToolUse) -> list[str]:
        cython = [path for path in self._plan.files.tracked if path.endswith((".pyx", ".pxd"))]
        if use.invocation and use.invocation.is_given:
            return list(filter(use.takes, cython))
        return [path for path in cython if use.takes(f"{path}.py")]  # its walk takes both alike

    def _groups(self, by_reason: dict[str, set[str]]) -> tuple[CheckGroup, ...]:
        stable = self._ruff.stable_rules()
        groups = []
        for reason, codes in by_reason.items():
            if not codes:
                continue
            shown = selectors.spell_exactly(codes & stable, stable - codes)
            shown = [selectors.as_usual(each, self._ruff) for each in shown]
            shown += sorted(codes - stable)
            if codes <= self.defaults and len(codes) > _MOST_SHOWN:
                shown = list(selectors.DEFAULT)
            groups.append(CheckGroup(tuple(sorted(codes)), listed(shown), reason))
        return tuple(groups)
