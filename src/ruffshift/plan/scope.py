"""Which files are in scope: ruff gets those that the old tools had, and no others.

`of_zone` decides that, and `write_excludes` says it in ruff's config. The scope lives there
alone. The hooks pass `--force-exclude`, so they follow it too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from ruffshift.config import globs
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.tool import Role
from ruffshift.model import SORT_RULE, Finding, tally
from ruffshift.paths import name_of, relative_to, within
from ruffshift.plan import selectors
from ruffshift.plan.decide import Plan
from ruffshift.plan.files import FileInventory, is_walked
from ruffshift.plan.generated import Untouched
from ruffshift.plan.kept_tools import with_role
from ruffshift.plan.patterns import Hints, patterns_for
from ruffshift.plan.zones import Zone
from ruffshift.workspace.config_editor import ConfigEditor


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


@dataclass(frozen=True)
class ZoneScope:
    formatting: FileSet
    linting: FileSet
    linters: Sequence[Linter]  # by rank: one's per-file ignores do not override an earlier one
    untouched: Untouched  # linted where a linter had them, and never formatted

    @property
    def files(self) -> frozenset[str]:
        return self.formatting.files | self.linting.files


def of_zone(plan: Plan, zone: Zone, ruffs_rules: frozenset[str]) -> ZoneScope:
    """`ruffs_rules` are those that ruff was checking here already."""
    formatting = _formatting(plan, zone)
    linters = _linters(plan, zone, ruffs_rules, formatting)
    checkers = [use for use in zone.uses if use.tool.checks_everything]
    checked = union([*checkers, FileSet(plan.existing.linted, plan.existing.lints)], zone)
    asked = union(linters, zone)
    own = _less(asked, plan.untouched)

    def lints(path: str) -> bool:
        return own.takes(path) or (asked.takes(path) and checked.takes(path))

    linting = FileSet(own.files | (asked.files & checked.files), lints)
    return ZoneScope(_less(formatting, plan.untouched), linting, linters, plan.untouched)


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
    plan: Plan, zone: Zone, ruffs_rules: frozenset[str], formatting: FileSet
) -> list[Linter]:
    general = []
    special = []
    if ruffs_rules:
        existing = plan.existing
        files = existing.linted & zone.files
        general.append(Linter(files, existing.lints, "ruff", ruffs_rules, existing.skip_globs))
    for use in zone.uses:
        if use.equivalent.rules and use.tool.checks_everything:
            general.append(_as_linter(use, zone))
        elif use.equivalent.rules:
            special.append(_as_linter(use, zone))
    sorters = [linter for linter in special if SORT_RULE in linter.rules]

    # Rules that no old tool asked for go where the general linters went, else where any tool did.
    reach = union(general or [formatting, *zone.uses, *plan.tools.kept], zone)

    def linter_for(rules: frozenset[str]) -> Linter:
        if sorters:  # what isort skipped stays skipped
            rules -= {SORT_RULE}
        code = frozenset(path for path in reach.files if not path.endswith(".md"))
        return Linter(code, reach.takes, "the old tools", rules, skip_globs(zone))

    selected = selectors.rules_of(plan.select, plan.ruff)
    if selected:
        ignores: dict[str, Collection[str]] = {}
        for linter in general:
            ignores.update(linter.per_file_ignores)
        general = [replace(linter_for(selected), per_file_ignores=ignores)]
        special = sorters
    elif not general:
        general = [linter_for(selectors.expand(selectors.DEFAULT, plan.ruff.stable_rules()))]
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


def write_excludes(editor: ConfigEditor, zone: Zone, scope: ZoneScope, hints: Hints) -> None:
    either = union([scope.linting, scope.formatting], zone)
    visible = {path for path in zone.files if is_walked(path)} | either.files
    code = {path for path in either.files if not path.endswith(".md")}
    _exclude(editor, None, visible, either, hints, scope.untouched)
    _exclude(editor, "lint", code, scope.linting, hints, scope.untouched)
    _exclude(editor, "format", either.files, scope.formatting, hints, scope.untouched)
    scripts = []
    for path in sorted(either.files):
        if not is_walked(path) and not editor.config.includes(path):
            scripts.append(globs.exactly(relative_to(path, zone.directory)))
    editor.extend("extend-include", scripts)


def _exclude(
    editor: ConfigEditor,
    step: str | None,
    files: Set[str],
    scope: FileSet,
    hints: Hints,
    untouched: Untouched,
) -> None:
    """Keep ruff, or one step of it, off those of `files` that are outside `scope`."""
    config = editor.config
    option = f"{step}.exclude" if step else "extend-exclude"
    outside = files - scope.files
    missed = {path for path in outside if not config.excludes(path, step)}
    if not missed:
        return
    if step and config.own(option) is None:
        missed.update(outside)  # a list of its own replaces the inherited one

    def is_outside(path: str) -> bool:
        return not scope.takes(path)

    inside = files & scope.files
    patterns = patterns_for(config.directory, missed, inside, is_outside, hints)
    by_reason = defaultdict(list)
    for pattern, paths in _matches(config.directory, patterns, missed).items():
        is_a_file_type = pattern.startswith("*.")
        by_reason["" if is_a_file_type else untouched.why(paths)].append(pattern)
    for reason, group in sorted(by_reason.items()):
        editor.extend(option, group, reason)


def _matches(directory: str, patterns: Sequence[str], paths: Set[str]) -> dict[str, list[str]]:
    relative = {relative_to(path, directory): path for path in paths}
    exact = {globs.exactly(name): path for name, path in relative.items()}
    found = {}
    for pattern in patterns:
        if pattern in exact:
            found[pattern] = [exact[pattern]]
        else:
            found[pattern] = [relative[name] for name in filter(globs.matcher([pattern]), relative)]
    return found


def ignore_in_untouched(
    editor: ConfigEditor, scope: ZoneScope, findings: Sequence[Finding], hints: Hints
) -> None:
    """What such a file breaks is no debt, and `ruff check --fix` must not mend it."""
    config, untouched = editor.config, scope.untouched
    linted = {path for path in scope.linting.files if not config.excludes(path, "lint")}
    broken = tally(findings)
    if SORT_RULE in editor.enabled():  # the generator's next output may well be unsorted
        for path in linted.intersection(untouched.reasons):
            if not config.ignores(path, SORT_RULE):
                broken.setdefault(path, {})[SORT_RULE] = 0
    inside = linted.difference(untouched.reasons)
    patterns = patterns_for(config.directory, broken, inside, untouched.takes, hints)
    for pattern, paths in _matches(config.directory, patterns, broken.keys()).items():
        codes: set[str] = set()
        for path in paths:
            codes.update(broken[path])
        editor.ignore_in(pattern, sorted(codes), untouched.why(paths))


def exclude_by_name(editor: ConfigEditor, path: str) -> None:
    if not editor.config.excludes(path):
        editor.extend("extend-exclude", [globs.exactly(relative_to(path, editor.config.directory))])


def keep_markdown_out(editor: ConfigEditor, files: FileInventory) -> None:
    config = editor.config
    for path in files.markdown:
        is_its_own = path.endswith(".md") and within(path, config.directory)
        if is_its_own and not config.excludes(path, "format"):
            editor.extend("extend-exclude", ["*.md"])
            return


def lift_default_excludes(
    editor: ConfigEditor, defaults: Sequence[str], in_scope: Iterable[str], checkout_name: str
) -> None:
    """Ruff skips any directory called `dist` or `venv`, even a package, even the checkout."""
    directory = editor.config.directory
    if editor.config.get("exclude") is not None:
        return
    at_top = set()
    anywhere = {name_of(directory) or checkout_name}
    for path in in_scope:
        parts = relative_to(path, directory).split("/")
        at_top.add(parts[0])
        anywhere.update(parts[:-1])
    if anywhere.isdisjoint(defaults):
        return
    kept = []
    for name in defaults:
        if name not in anywhere:
            kept.append(name)
        elif name not in at_top:
            kept.append(f"./{name}")
    editor.set("exclude", kept)
