"""The rebased branch, as it grows on top of upstream."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.branches.blame import BLAME_FILE, HASH
from ruffshift.branches.carry import CarriedBranch, LinearBranch, carry
from ruffshift.branches.replay import apply, apply_by_force
from ruffshift.branches.restyle import Restyling
from ruffshift.branches.review import BranchResult, review_branch
from ruffshift.branches.series import Series, TreeChange
from ruffshift.branches.sides import Sides
from ruffshift.git import commits, history, operations
from ruffshift.git.history import Commit
from ruffshift.git.merging import Merged
from ruffshift.git.operations import NewState, Pick
from ruffshift.git.store import Store
from ruffshift.model import Progress


class _Stop(NamedTuple):
    onto: str  # the last commit before the conflict
    merged: Merged
    series: Series  # the commits that were being added, and what they were added to
    start: str


class NewBranch:
    """From the first conflict on, commits become picks for git to make."""

    def __init__(self, store: Store, sides: Sides, dry_run: bool, progress: Progress) -> None:
        self.store = store
        self.sides = sides
        self.dry_run = dry_run
        self.progress = progress
        self.tip = sides.upstream  # after a conflict, as if the branch had won it
        self.dropped: list[str] = []  # subjects
        self.new_hashes: dict[str, str] = {}  # of the commits so far, by their old ones
        self._crossed: list[Restyling] = []
        self._checked_from = sides.upstream
        self._only_layout: list[str] = []
        self._count = 0
        self._stop: _Stop | None = None
        self._picks: list[Pick] = []
        self._picked = history.cherry_picked(store, sides.head, sides.upstream)

    @property
    def is_stopped(self) -> bool:
        return self._stop is not None

    def carry(self, branch: LinearBranch) -> None:
        """Add these commits, in the style that the tip has."""
        picked = self._numbers_picked(branch.commits)
        carried = carry(branch.series, branch.base, self.tip, self.progress, picked=picked)
        self.add(branch, carried)

    def _numbers_picked(self, own: Sequence[Commit]) -> set[int]:
        """Of the commits whose patch upstream has too, just as they were written."""
        return {number for number, commit in enumerate(own) if commit.oid in self._picked}

    def add(self, branch: LinearBranch, carried: CarriedBranch) -> None:
        start = self.tip
        carried = CarriedBranch(carried.series, branch.crossed + carried.crossed)
        self._crossed += carried.crossed
        picked = self._numbers_picked(branch.commits) | carried.picked_in_new_style
        skipped = branch.series.independent_changes(picked)
        # As in git, a commit goes if upstream has made its change already.
        # One that was empty from the start stays, and so does one that only changed the layout.
        only_layout = carried.only_layout
        staying = branch.series.empty_changes() | only_layout
        changes = carried.series.changes
        for number, commit in enumerate(branch.commits):
            change = TreeChange(*map(self.with_new_hashes, changes[number]))
            before = self.store.tree_of(self.tip)
            if number in skipped:
                change = TreeChange(before, before)
            merged = apply(self.store, change, before)
            is_empty = merged.is_clean and merged.tree == before
            if self._stop:  # what the user makes of the conflict may give it work
                is_empty = change.before == change.after
            if is_empty and number not in staying:
                self.dropped.append(commit.subject)
                continue
            if number in only_layout:
                self._only_layout.append(commit.subject)
            if not (merged.is_clean or self._stop):
                self._stop = _Stop(self.tip, merged, carried.series, start)
            self._add_commit(commit, change, merged.tree)

    def with_new_hashes(self, tree: str) -> str:
        """Git passes over a hash in the blame file without a word, once its commit is gone."""
        listed = self.store.content(tree, BLAME_FILE)
        if not listed:
            return tree

        def new_hash(found: re.Match[bytes]) -> bytes:
            old = found[0].decode()
            return self.new_hashes.get(old, old).encode()

        updated = HASH.sub(new_hash, listed)
        if updated == listed:
            return tree
        return self.store.rewritten(tree, {BLAME_FILE: updated})

    def _add_commit(self, commit: Commit, change: TreeChange, tree: str) -> None:
        store = self.store
        self._count += 1
        if self._stop:
            # Git gets the rest already in the new style, so `--continue` meets only true conflicts.
            parent = commits.temporary(store, change.before)
            self._picks.append(Pick(self._copy(commit, change.after, parent), commit.subject))
            tree = apply_by_force(store, change, store.tree_of(self.tip))
            self.tip = commits.temporary(store, tree, self.tip)
        else:
            self.tip = self._copy(commit, tree, self.tip)
            self.new_hashes.setdefault(commit.oid, self.tip)

    def _copy(self, commit: Commit, tree: str, parent: str) -> str:
        if self.dry_run:
            return commits.temporary(self.store, tree, parent, commit.message)
        return commits.copy(self.store, commit.oid, tree, parent, may_sign=not self._stop)

    def add_green(self, tip: str) -> None:
        """Add the commits that lead from the tip to this one, in which ruff finds nothing."""
        made = history.first_parents(self.store, tip, self.tip)
        self._count += len(made)
        if self._stop:
            self._picks += [Pick(commit.oid, commit.subject) for commit in made]
        self.tip = self._checked_from = tip

    def result(self) -> BranchResult:
        series = Series(self.store, [self.store.tree_of(self.tip)])
        upstream = self._checked_from
        final_tree: str | None = series.tip
        if self._stop:
            series, upstream, final_tree = self._stop.series, self._stop.start, None
        carried = CarriedBranch(series, self._crossed)
        return BranchResult(
            "rebase",
            self.sides,
            self.dry_run,
            review_branch(carried, self.store.tree_of(upstream), final_tree, self.progress),
            commits=self._count,
            dropped=self.dropped,
            only_layout=self._only_layout,
            stopped_at=self._picks[0].subject if self._stop else None,
        )

    def state(self) -> NewState:
        head = self.sides.head
        if stop := self._stop:
            return operations.stopped_rebase(self.store, head, stop.onto, self._picks, stop.merged)
        return operations.finished(self.store, head, self.tip)
