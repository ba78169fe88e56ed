"""Taking a branch along upstream's history, through each reformat on the way.

Up to a reformat, the branch is merged in the old style, as if there had been none. Then both its
base and its own versions are restyled, so that only its own changes are left to merge.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ruffshift.branches import parked, reformats, series
from ruffshift.branches.reformats import Reformat
from ruffshift.branches.replay import advance, keep_both_settings, overrule_layout
from ruffshift.branches.restyle import restyle
from ruffshift.git import history
from ruffshift.git.history_store import Store
from ruffshift.model import Progress


@dataclass
class Journey:
    store: Store
    progress: Progress
    crossed: dict[str, Reformat] = field(default_factory=dict)
    restyled: set[str] = field(default_factory=set)
    unsorted: dict[str, str] = field(default_factory=dict)  # to the reason

    def carry(self, trees: Sequence[str], start: str, goal: str) -> list[str]:
        """`trees` are a series that has upstream's history as far as the commit `start`.

        The result starts from the tree of `goal`, but for the files that truly conflict with it.
        """
        store = self.store
        self.progress("Finding the reformat")
        touched = set(series.touched(store, trees))
        commits = history.first_parents(store.repo, goal, start) if touched else []
        found = reformats.find(store, commits, touched)
        last = next((commit for commit in reversed(commits) if commit.oid in found), None)
        for commit in commits:
            reformat = found.get(commit.oid)
            shares_config = reformats.changes_set_up(commit) and touched.intersection(commit.paths)
            if not commit.parents or not (reformat or shares_config):
                continue
            trees = advance(store, trees, store.tree_of(commit.parents[0]))
            resolvers = [keep_both_settings]
            if reformat:
                self.progress("Restyling the branch")
                trees, files, unsorted = restyle(store, trees, reformat, commit is last)
                self.crossed[commit.oid] = reformat
                self.restyled |= files
                self.unsorted |= unsorted
                resolvers.append(overrule_layout)
            trees = advance(store, trees, commit.tree, *resolvers)
        self.progress("Merging")
        return parked.follow_files(store, advance(store, trees, store.tree_of(goal)))
