"""The guard that keeps a repository's own patterns matching, and its patches applying."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import text_of
from ruffshift.paths import name_of
from ruffshift.readers import coverage, hooks, includes, patches, releases, scripts, shell
from ruffshift.readers.pattern import Needs, Pattern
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


class TextReaders:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def _text(self, path: str) -> str:
        if self._tree.is_link(path):  # it may lead nowhere, or to a file that is read by itself
            return ""
        return text_of(self._tree.read, path)

    @cached_property
    def patterns(self) -> list[Pattern]:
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
        return found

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
        for pattern in self.patterns:
            if not pattern.reads(path):
                continue
            places = pattern.disturbed(before, after)
            if not places:
                continue
            reason = f"{pattern.reader} reads it as text"
            if pattern.needs == Needs.NO_MATCH:
                reason = f"{pattern.reader} would reject it"
            source = Source(before)
            for place in places:
                line = before[source.offset(place.row) : source.offset(place.row + 1)]
                column = max(place.column, len(line) - len(line.lstrip()) + 1)
                yield Harm(source.offset(place.row, column), reason)
