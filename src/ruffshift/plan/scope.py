"""Which files are in scope: ruff gets those that the old tools had, and no others."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.tool import Role
from ruffshift.model import SORT_RULE
from ruffshift.plan import selectors, team_comments
from ruffshift.plan.decide import Plan
from ruffshift.plan.flake8_runs import only_warns
from ruffshift.plan.generated import Untouched
from ruffshift.plan.kept_tools import with_role
from ruffshift.plan.zones import Zone


@dataclass(frozen=True)
class FileSet:
    files: frozenset[str]
    takes: Callable[[str], bool]  # also answers for a file that does not exist yet


@dataclass(frozen=True)
class Linter(FileSet):
    """Something that asks for rules on some files: an old tool, ruff itself, or the user."""

    name: str
    rules: frozenset[str]
    skip_globs: Sequence[str]
    per_file_ignores: Mapping[str, Collection[str]] = field(default_factory=dict)
    comments: Mapping[str, str] = field(default_factory=dict)  # the team's, by those patterns
    only_in: Sequence[str] = ()  # if it is known to see no other files or folders, ever


@dataclass(frozen=True)
class ZoneScope:
    formatting: FileSet
    linting: FileSet
    linters: Sequence[Linter]  # by rank: one's per-file ignores do not override an earlier one
    untouched: Untouched  # linted where a linter had them, and never formatted
    ruffs_rules: frozenset[str]  # those that ruff was checking here already

    @property
    def files(self) -> frozenset[str]:
        return self.formatting.files | self.linting.files


def of_zone(
    plan: Plan, zone: Zone, ruffs_rules: frozenset[str], defaults: frozenset[str]
) -> ZoneScope:
    """`defaults` are the rules for a team that had no linter."""
    formatting = _formatting(plan, zone)
    linters = _linters(plan, zone, ruffs_rules, defaults, formatting)
    checkers = [use for use in zone.uses if use.tool.checks_everything]
    checked = union([*checkers, FileSet(plan.existing.linted, plan.existing.lints)], zone)
    asked = union(linters, zone)
    own = _less(asked, plan.untouched)

    def lints(path: str) -> bool:
        return own.takes(path) or (asked.takes(path) and checked.takes(path))

    linting = FileSet(own.files | (asked.files & checked.files), lints)
    formatting = _less(formatting, plan.untouched)
    before = plan.existing.configs.for_directory(zone.directory)
    if not linters and not (before and before.get("lint.select")):
        # No rule is on, so no file needs excluding.
        linting = FileSet(_code(formatting.files), formatting.takes)
    return ZoneScope(formatting, linting, linters, plan.untouched, ruffs_rules)


def _code(paths: frozenset[str]) -> frozenset[str]:
    return frozenset(path for path in paths if not path.endswith(".md"))


def _less(files: FileSet, untouched: Untouched) -> FileSet:
    def takes(path: str) -> bool:
        return files.takes(path) and not untouched.takes(path)

    return FileSet(files.files.difference(untouched.reasons), takes)


def _formatting(plan: Plan, zone: Zone) -> FileSet:
    """A kept formatter's files count too. They are held back, as a later stage's are."""
    tools, existing = plan.tools, plan.existing
    uses: Sequence[ToolUse] = with_role([*tools.replaced, *tools.kept], Role.FORMAT)
    if not uses and not existing.formatters:
        # Nothing formatted before. Take the sorter's files, or with no sorter, the linters'.
        uses = with_role(tools.replaced, Role.SORT) or tools.replaced
    return union([*uses, FileSet(existing.formatted, existing.formats)], zone)


def _linters(
    plan: Plan,
    zone: Zone,
    ruffs_rules: frozenset[str],
    defaults: frozenset[str],
    formatting: FileSet,
) -> list[Linter]:
    general = []
    special = []
    if ruffs_rules:
        existing = plan.existing
        files = existing.linted & zone.files
        general.append(Linter(files, existing.lints, "ruff", ruffs_rules, existing.skip_globs))
    for use in zone.uses:
        if only_warns(use):
            general.append(replace(_as_linter(use, zone), rules=frozenset()))
        elif use.equivalent.rules and use.tool.checks_everything:
            general.append(_as_linter(use, zone))
        elif use.equivalent.rules:
            special.append(_as_linter(use, zone))
    sorters = [linter for linter in special if SORT_RULE in linter.rules]

    # Rules that no old tool asked for go where the general linters went, else where any tool did.
    reach = union(list(general) or [formatting, *zone.uses, *plan.tools.kept], zone)

    def linter_for(rules: frozenset[str]) -> Linter:
        if sorters:  # what isort skipped stays skipped
            rules -= {SORT_RULE}
        return Linter(_code(reach.files), reach.takes, "the old tools", rules, skip_globs(zone))

    selected = selectors.rules_of(plan.select, plan.ruff)
    if selected:
        ignores: dict[str, Collection[str]] = {}
        for linter in general:
            ignores.update(linter.per_file_ignores)
        general = [replace(linter_for(selected), per_file_ignores=ignores)]
        special = sorters
    elif defaults:
        general = [linter_for(defaults)]
    extra = linter_for(selectors.rules_of(plan.extend_select, plan.ruff))
    if extra.rules:
        general.append(extra)
    return general + special


def _as_linter(use: ToolUse, zone: Zone) -> Linter:
    return Linter(
        files=use.files & zone.files,
        takes=use.takes,
        name=use.tool.name,
        rules=use.equivalent.rules,
        skip_globs=use.skip_globs,
        per_file_ignores=use.equivalent.per_file_ignores,
        comments=team_comments.on_patterns(use),
        only_in=use.invocation.plain_paths if use.invocation else (),
    )


def union(parts: Sequence[ToolUse | FileSet], zone: Zone) -> FileSet:
    def takes(path: str) -> bool:
        return any(part.takes(path) for part in parts)

    files: frozenset[str] = frozenset()
    for part in parts:
        files |= part.files & zone.files
    return FileSet(files, takes)


def skip_globs(zone: Zone) -> list[str]:
    guesses: list[str] = []
    for use in zone.uses:
        guesses += use.skip_globs
    return guesses
