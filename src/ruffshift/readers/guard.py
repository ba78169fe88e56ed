"""The guard that keeps a repository's own patterns matching, and its patches applying."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import text_of
from ruffshift.model import UserError
from ruffshift.paths import name_of
from ruffshift.readers import (
    coverage,
    hooks,
    includes,
    patches,
    pylint,
    releases,
    scripts,
    secrets,
    shell,
)
from ruffshift.readers.pattern import Needs, Pattern, TooSlowError
from ruffshift.reformat.harm import Harm
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree

# Whether a file is of a kind, and the patterns in one that is.
_KINDS = (
    (scripts.is_script, scripts.patterns),
    (shell.may_hold_commands, shell.patterns),
    (releases.is_config, releases.patterns),
    (coverage.is_config, coverage.patterns),
)
_MAX_TIMEOUTS = 3  # each leaves a file alone; past this, the fault is the pattern's


class TextReaders:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._timeouts = 0

    @cached_property
    def _patterns(self) -> dict[Callable[[str], bool], list[Pattern]]:
        """By the test for the paths that they read, which many of them share."""
        tree = self._tree
        paths = set(tree.paths)
        found = list(chain(*tree.scan(_patterns_in).values()))
        for path in HOOK_FILES:
            if path in paths:
                found += hooks.patterns(tree, path, text_of(tree.read, path))
        for include in chain(*tree.scan(_includes_in).values()):
            found += includes.patterns(include, paths)
        grouped = defaultdict(list)
        for pattern in found:
            grouped[pattern.reads].append(pattern)
        return grouped

    @cached_property
    def _is_scanned_for_secrets(self) -> Callable[[str], bool] | None:
        return secrets.scanned(self._tree)

    @cached_property
    def _pylints_check(self) -> pylint.LengthCheck | None:
        return pylint.length_check(self._tree)

    def _too_long_for_pylint(self, path: str, before: str, after: str) -> Iterable[int]:
        check = self._pylints_check
        if check is None or not check.reads(path):
            return ()
        config = self._tree.configs.governing(path)
        if config is None or config.width > check.limit:
            return ()  # the limit must be raised, and `migrate` says so
        return check.newly_failed(before, after)

    @cached_property
    def _hunks(self) -> dict[str, list[patches.Hunk]]:
        """By the name of the file that each is for."""
        found = defaultdict(list)
        for hunk in chain(*self._tree.scan(_hunks_in).values()):
            found[name_of(hunk.target)].append(hunk)
        return found

    def harms(self, path: str, before: str, after: str) -> Iterator[Harm]:
        for hunk in self._hunks.get(name_of(path), ()):
            if hunk.is_lost(path, before, after):
                yield Harm(None, f"{hunk.patch} would no longer apply")
                return
        try:
            places = list(self._disturbed(path, before, after))
        except TooSlowError as error:
            yield self._unchecked(error.pattern)
            return
        if not places:
            return
        source = Source(before)
        for row, column, reason in places:
            line = before[source.offset(row) : source.offset(row + 1)]
            indent = len(line) - len(line.lstrip())
            yield Harm(source.offset(row, max(column, indent + 1)), reason)

    def _disturbed(self, path: str, before: str, after: str) -> Iterator[tuple[int, int, str]]:
        """The row, the column and the reason of each place."""
        for reads, patterns in self._patterns.items():
            if not reads(path):
                continue
            for pattern in patterns:
                reason = f"{pattern.reader} reads it as text"
                if pattern.needs == Needs.NO_MATCH:
                    reason = f"{pattern.reader} would reject it"
                for found in pattern.disturbed(before, after):
                    yield found.row, found.column, reason
        for row in self._too_long_for_pylint(path, before, after):
            yield row, 1, "a line would be too long for pylint"
        if self._is_scanned_for_secrets and self._is_scanned_for_secrets(path):
            for row in secrets.disturbed(before, after):
                yield row, 1, f"{secrets.TOOL} would judge it differently"

    def _unchecked(self, pattern: Pattern) -> Harm:
        self._timeouts += 1
        if self._timeouts > _MAX_TIMEOUTS:
            raise UserError(
                f"its pattern `{pattern.expression[:80]}` takes too long, so there is no telling"
                " whether it would still match",
                "Simplify the pattern, commit, and run the command again.",
                pattern.reader,
            )
        return Harm(None, f"a pattern of {pattern.reader} takes too long to check on it")


def _text(tree: Tree, path: str) -> str:
    if tree.is_link(path):  # it may lead nowhere, or to a file that is read by itself
        return ""
    return text_of(tree.read, path)


def _patterns_in(tree: Tree, path: str) -> list[Pattern]:
    found: list[Pattern] = []
    for is_of_kind, patterns in _KINDS:
        if is_of_kind(path):
            found += patterns(path, _text(tree, path))
    has_no_suffix = "." not in name_of(path) and not shell.may_hold_commands(path)
    if has_no_suffix and not tree.is_link(path) and (tree.read(path) or b"").startswith(b"#!"):
        found += shell.patterns(path, _text(tree, path))
    return found


def _includes_in(tree: Tree, path: str) -> list[includes.Include]:
    if not includes.is_page(path):
        return []
    return list(includes.find(path, _text(tree, path)))


def _hunks_in(tree: Tree, path: str) -> list[patches.Hunk]:
    if not patches.is_patch(path):
        return []
    return list(patches.hunks(path, _text(tree, path)))
