"""Taking a branch along upstream's history, through each reformat on the way.

Up to a reformat, the branch is merged in the old style, as if there had been none. Then both its
base and its own versions are restyled, so that only its own changes are left to merge.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from ruffshift.branches import parked, reformats, series
from ruffshift.branches.reformats import Reformat
from ruffshift.branches.replay import advance, keep_both_settings, overrule_layout
from ruffshift.branches.restyle import restyle
from ruffshift.branches.retry import Stage, retry_in_old_style
from ruffshift.git import history
from ruffshift.git.commits import temporary as temporary_commit
from ruffshift.git.store import Store
from ruffshift.model import Progress


@dataclass
class Journey:
    store: Store
    progress: Progress
    as_merge: bool
    crossed: dict[str, Reformat] = field(default_factory=dict)
    restyled: set[str] = field(default_factory=set)
    unsorted: dict[str, str] = field(default_factory=dict)  # to the reason
    only_layout: set[int] = field(default_factory=set)  # the changes that restyling left empty
    landed: set[int] = field(default_factory=set)  # those that upstream has in the new style

    def carry(
        self, trees: Sequence[str], start: str, goal: str, taken: Collection[int] = ()
    ) -> list[str]:
        """`trees` are a series that has upstream's history as far as the commit `start`.

        `taken` numbers the changes that upstream has as commits of its own.
        The result starts from the tree of `goal`, but for the files that truly conflict with it.
        """
        store = self.store
        self.progress("Finding the reformat")
        touched = set(series.touched(store, trees))
        commits = history.first_parents(store.repo, goal, start) if touched else []
        found = reformats.find(store, commits, touched)
        stages: list[Stage] = []
        whole = set(range(len(trees))).difference(taken)
        move = partial(advance, store, as_merge=self.as_merge)
        for commit in commits:
            reformat = found.get(commit.oid)
            shares_config = reformats.changes_set_up(commit) and touched.intersection(commit.paths)
            if not commit.parents or not (reformat or shares_config):
                continue
            trees = move(trees, store.tree_of(commit.parents[0]), whole=whole)
            resolvers = [keep_both_settings]
            if reformat:
                # New files wait for the style that stays: an earlier one would leave its commas.
                del found[commit.oid]
                is_final = not any(later.recipe.formats for later in found.values())
                old, trees = trees, self._restyle(trees, reformat, is_final)
                stages.append(Stage(reformat, old, trees[0]))
                resolvers.append(overrule_layout)
                if not self.as_merge:
                    self.landed |= _landed(store, trees, commit.oid, goal)
            trees = move(trees, commit.tree, *resolvers, whole=whole)
        self.progress("Merging")
        upstream = store.tree_of(goal)
        trees = move(trees, upstream)
        for stage in stages:
            trees = retry_in_old_style(store, trees, upstream, stage)
        return parked.follow_files(store, trees)

    def _restyle(self, old: Sequence[str], reformat: Reformat, new_files: bool) -> list[str]:
        self.progress("Restyling the branch")
        new, files, unsorted = restyle(self.store, old, reformat, new_files)
        self.crossed[reformat.commit.oid] = reformat
        self.restyled |= files
        self.unsorted |= unsorted
        self.only_layout |= series.empty_changes(new) - series.empty_changes(old)
        return new


def _landed(store: Store, trees: Sequence[str], reformat: str, goal: str) -> set[int]:
    """The restyled changes whose patch upstream got after the reformat, as a stacked branch's."""
    line = [temporary_commit(store, trees[0], reformat)]
    for tree in trees[1:]:
        line.append(temporary_commit(store, tree, line[-1]))
    picked = history.cherry_picked(store.repo, line[-1], goal, store.env)
    return {n for n, oid in enumerate(line[1:]) if oid in picked} - series.empty_changes(trees)
