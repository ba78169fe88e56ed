"""Which files of a zone ruff will format, and which it will check for what."""

from collections.abc import Sequence
from dataclasses import replace

from ruffshift.legacy.discover import Use
from ruffshift.legacy.tool import Role
from ruffshift.model import SORT_RULE
from ruffshift.plan.existing import Existing
from ruffshift.plan.lineup import Lineup, with_role
from ruffshift.plan.rules import Linter
from ruffshift.plan.scope import FileSet
from ruffshift.plan.zones import Zone


def formatting(zone: Zone, lineup: Lineup, existing: Existing) -> FileSet:
    """With no old formatter, ruff's gets the files that the other tools had.

    A kept formatter's files count too. They are held back, as a later stage's are.
    """
    formatters = with_role([*lineup.replaced, *lineup.kept], Role.FORMAT)
    if not (formatters or existing.formatters):
        formatters = with_role(lineup.replaced, Role.SORT) or lineup.replaced
    return union([*formatters, FileSet(existing.formatted, existing.formats)], zone)


def linters(
    zone: Zone,
    lineup: Lineup,
    existing: Existing,
    ruffs_rules: frozenset[str],
    chosen: tuple[frozenset[str], frozenset[str], frozenset[str]],
) -> list[Linter]:
    """In order of rank: the per-file ignores of one do not override an earlier one.

    `chosen` holds the rules of `--select`, of `--extend-select`, and the default ones.
    """
    select, extend_select, default = chosen
    general = [_linter(use, zone) for use in zone.uses if use.tool.checks_everything]
    if ruffs_rules:
        files = existing.linted & zone.files
        general.insert(0, Linter("ruff", ruffs_rules, existing.lints, files, existing.globs))
    special = [_linter(use, zone) for use in zone.uses if not use.tool.checks_everything]
    general, special = ([one for one in group if one.rules] for group in (general, special))
    sorters = [linter for linter in special if SORT_RULE in linter.rules]

    reach = union(general or [formatting(zone, lineup, existing), *zone.uses, *lineup.kept], zone)
    python = frozenset(path for path in reach.files if not path.endswith(".md"))
    guesses = [glob for use in zone.uses for glob in use.globs]
    theirs = {SORT_RULE} if sorters else set()  # what isort skipped stays skipped
    asked = Linter("the old tools", extend_select - theirs, reach.takes, python, guesses)
    if select or not general:
        ignores = {p: rules for one in general for p, rules in one.per_file_ignores.items()}
        general = [replace(asked, rules=(select or default) - theirs, per_file_ignores=ignores)]
    return [*general, *([asked] if asked.rules else []), *(sorters if select else special)]


def union(parts: Sequence[Use | Linter | FileSet], zone: Zone) -> FileSet:
    def takes(path: str) -> bool:
        return any(part.takes(path) for part in parts)

    return FileSet(frozenset(path for part in parts for path in part.files & zone.files), takes)


def _linter(use: Use, zone: Zone) -> Linter:
    reading, files = use.reading, use.files & zone.files
    return Linter(
        use.tool.name, reading.rules, use.takes, files, use.globs, reading.per_file_ignores
    )
