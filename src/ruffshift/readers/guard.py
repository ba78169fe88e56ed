"""The guard that keeps a repository's own patterns matching, and its patches applying."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import text_of
from ruffshift.model import UserError
from ruffshift.paths import name_of
from ruffshift.readers import coverage, hooks, includes, patches, releases, scripts, secrets, shell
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

    def _text(self, path: str) -> str:
        if self._tree.is_link(path):  # it may lead nowhere, or to a file that is read by itself
            return ""
        return text_of(self._tree.read, path)

    @cached_property
    def _patterns(self) -> dict[Callable[[str], bool], list[Pattern]]:
        """By the test for the paths that they read, which many of them share."""
        tree = self._tree
        paths = dict.fromkeys(sorted(tree.paths))
        found: list[Pattern] = []
        for path in paths:
            for is_of_kind, patterns in _KINDS:
                if is_of_kind(path):
                    found += patterns(path, self._text(path))
            if path in HOOK_FILES:
                found += hooks.patterns(tree, path, text_of(tree.read, path))
            if includes.is_page(path):
                for include in includes.find(path, self._text(path)):
                    found += includes.patterns(include, paths)
        grouped = defaultdict(list)
        for pattern in found:
            grouped[pattern.reads].append(pattern)
        return grouped

    @cached_property
    def _is_scanned_for_secrets(self) -> Callable[[str], bool] | None:
        return secrets.scanned(self._tree)

    @cached_property
    def _hunks(self) -> dict[str, list[patches.Hunk]]:
        """By the name of the file that each is for."""
        found = defaultdict(list)
        for path in sorted(filter(patches.is_patch, self._tree.paths)):
            for hunk in patches.hunks(path, self._text(path)):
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
