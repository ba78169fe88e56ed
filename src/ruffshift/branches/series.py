"""A branch as a series of trees: its base, then the tree after each commit."""

from collections.abc import Collection, Container, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ruffshift.git.history import Commit
from ruffshift.git.store import Store


class TreeChange(NamedTuple):
    before: str
    after: str

    @classmethod
    def of(cls, store: Store, commit: Commit) -> "TreeChange":
        if not commit.parents:
            return cls(store.empty_tree, commit.tree)
        return cls(store.tree_of(commit.parents[0]), commit.tree)


class Series(NamedTuple):
    """The changes are numbered from 0. Each keeps its number as the series is carried along."""

    store: Store
    trees: Sequence[str]

    @property
    def base(self) -> str:
        return self.trees[0]

    @property
    def tip(self) -> str:
        return self.trees[-1]

    @property
    def changes(self) -> list[TreeChange]:
        return [TreeChange(before, after) for before, after in pairwise(self.trees)]

    def touched_paths(self) -> set[str]:
        paths: set[str] = set()
        for before, after in self.changes:
            paths.update(self.store.differences(before, after))
        return paths

    def empty_changes(self) -> set[int]:
        return {number for number, (before, after) in enumerate(self.changes) if before == after}

    def independent_changes(self, numbers: Container[int]) -> set[int]:
        """Those of `numbers` that can be left out, as no change that stays came first to its files.

        Otherwise it may bring back what that earlier change undid.
        """
        independent = set()
        changed_earlier: set[str] = set()
        for number, (before, after) in enumerate(self.changes):
            paths = self.store.differences(before, after)
            if number in numbers and changed_earlier.isdisjoint(paths):
                independent.add(number)
            else:
                changed_earlier.update(paths)
        return independent

    def old_names(self) -> list[dict[str, str]]:
        """For each tree, the files that were renamed on the way to it, to their first names."""
        per_tree: list[dict[str, str]] = [{}]
        for before, after in self.changes:
            earlier = per_tree[-1]
            names = {path: old for path, old in earlier.items() if self.store.item(after, path)}
            for old, new in self.store.renames(before, after).items():
                names[new] = earlier.get(old, old)
            per_tree.append(names)
        return per_tree

    def all_names(self, paths: Collection[str], upstream: str) -> set[str]:
        """`paths`, and every other name that those files have here or in the tree `upstream`."""
        if not paths:
            return set()
        renames: list[tuple[str, str]] = []
        for before, after in pairwise([upstream, *self.trees]):
            renames += self.store.renames(before, after).items()
        names: set[str] = set()
        pending = set(paths)
        while pending:
            name = pending.pop()
            names.add(name)
            for pair in renames:
                if name in pair:
                    pending |= set(pair) - names
        return names


def with_paths_from(store: Store, tree: str, source: str, paths: Iterable[str]) -> str:
    """`tree`, with `paths` as they are in the tree `source`."""
    return store.edited(tree, {path: store.item(source, path) for path in paths})
