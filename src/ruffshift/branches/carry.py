"""Taking a branch along upstream's history, through each reformat on the way.

Up to a reformat, the branch is merged in the old style, as if there had been none. Then both its
base and its own versions are restyled, so that only its own changes are left to merge.
"""

from collections.abc import Collection
from typing import NamedTuple

from ruffshift.branches import parked
from ruffshift.branches.find_reformats import Reformat, find_reformats, sets_up_ruff
from ruffshift.branches.old_style_merge import merge_in_old_style
from ruffshift.branches.pinned_tree import is_config
from ruffshift.branches.protect import protect
from ruffshift.branches.replay import advance, apply_by_force, keep_both_settings, overrule_layout
from ruffshift.branches.restyle import Restyling, restyle
from ruffshift.branches.same_edit import same_edit
from ruffshift.branches.series import Series, TreeChange
from ruffshift.git import commits, history
from ruffshift.git.history import Commit
from ruffshift.git.store import Store
from ruffshift.model import Progress, UserError


class CarriedBranch(NamedTuple):
    series: Series  # its base is upstream's tree, but for the files that truly conflict
    crossed: list[Restyling]

    @property
    def only_layout(self) -> set[int]:
        """The changes that restyling left empty."""
        numbers: set[int] = set()
        for restyling in self.crossed:
            if not restyling.reformat.is_payoff:  # that one made the same fix as upstream
                numbers |= restyling.after.empty_changes() - restyling.before.empty_changes()
        return numbers

    @property
    def unsorted(self) -> dict[str, str]:
        """The files whose imports kept their order, to the reason."""
        reasons: dict[str, str] = {}
        for restyling in self.crossed:
            reasons |= restyling.unsorted
        return reasons

    @property
    def left_alone(self) -> dict[str, str]:
        """The files that were not restyled, to the reason."""
        reasons: dict[str, str] = {}
        for restyling in self.crossed:
            reasons |= restyling.left_alone
        return reasons

    @property
    def picked_in_new_style(self) -> set[int]:
        numbers: set[int] = set()
        for restyling in self.crossed:
            numbers |= restyling.picked
        return numbers


class LinearBranch(NamedTuple):
    commits: list[Commit]
    series: Series  # with one change for each commit; its tip is the branch's own tree
    base: str  # the last commit of upstream's that it has
    crossed: list[Restyling]  # where the branch merged upstream in


def carry(
    series: Series,
    start: str,
    upstream: str,
    progress: Progress,
    as_merge: bool = False,
    picked: Collection[int] = (),
    onto: str | None = None,
) -> CarriedBranch:
    """Bring a series that has upstream's history as far as the commit `start` up to `upstream`.

    `picked` numbers the changes that upstream has as commits of its own.
    The tree `onto` stands in for upstream's, where that is to get other changes first.
    """
    store = series.store
    progress("Finding the reformat")
    touched = series.touched_paths()
    upstream_commits = []
    if touched:
        upstream_commits = history.first_parents(store, upstream, start)
    reformats_ahead = find_reformats(store, upstream_commits, touched)
    own_changes = set(range(len(series.changes))).difference(picked)

    crossed = []
    for commit in upstream_commits:
        reformat = reformats_ahead.pop(commit.oid, None)
        if reformat and reformat.is_payoff and not _may_share_files(series, commit):
            continue
        shares_config = sets_up_ruff(commit) and not touched.isdisjoint(commit.paths)
        if not commit.parents or not (reformat or shares_config):
            continue  # the next step takes it in with the rest
        series = advance(series, store.tree_of(commit.parents[0]), [], as_merge, own_changes)
        resolvers = [keep_both_settings]
        if reformat:
            progress("Restyling the branch")
            # New files wait for the style that stays: an earlier one would leave its commas.
            is_last = not any(map(_sets_the_style, reformats_ahead.values()))
            restyling = restyle(series, reformat, is_last and not reformat.is_payoff)
            if reformat.is_payoff and restyling.after == series:
                continue
            series = restyling.after
            if not as_merge:
                restyling = restyling._replace(picked=_picked_since(commit.oid, series, upstream))
            crossed.append(restyling)
            resolvers.append(overrule_layout)
        series = advance(series, commit.tree, resolvers, as_merge, own_changes)

    progress("Merging")
    upstream_tree = onto or store.tree_of(upstream)
    series = advance(series, upstream_tree, [same_edit] if crossed else [], as_merge)
    series = merge_in_old_style(series, upstream_tree, crossed)
    carried = CarriedBranch(parked.follow_files(series), crossed)
    return carried._replace(series=protect(carried.series, carried.unsorted, carried.left_alone))


def _sets_the_style(reformat: Reformat) -> bool:
    return reformat.recipe.formats and not reformat.is_payoff


def _may_share_files(series: Series, commit: Commit) -> bool:
    """A file that upstream no longer has may be among the commit's under another name."""
    store = series.store
    edited = set(commit.paths)
    for path in series.touched_paths():
        if path in edited and not is_config(path):
            return True
        if store.item(series.base, path) and not store.item(commit.tree, path):
            return True
    return False


def _picked_since(reformat: str, restyled: Series, upstream: str) -> set[int]:
    """The changes whose patch upstream got after that commit, as it does a stacked branch's."""
    store = restyled.store
    # Git compares the patches of commits, so each change needs one.
    tip = commits.temporary(store, restyled.base, reformat)
    oids = []
    for change in restyled.changes:
        tip = commits.temporary(store, change.after, tip)
        oids.append(tip)
    picked = history.cherry_picked(store, tip, upstream)
    numbers = {number for number, oid in enumerate(oids) if oid in picked}
    return numbers - restyled.empty_changes()


def straighten(store: Store, head: str, upstream: str, progress: Progress) -> LinearBranch:
    """The branch as one line of commits, which is what a rebase carries.

    Git's rebase drops merges, and with them what was edited or resolved in them. Here a merge
    whose tree is not what the commits before it add up to stays, as a plain commit.
    """
    own_commits = history.first_parents(store, head, upstream)
    base = head
    if own_commits:
        if not own_commits[0].parents:
            cause = "the branch does not start from upstream's history"
            raise UserError(cause, "Use `ruffshift merge`.")
        base = own_commits[0].parents[0]

    kept = []
    trees = [store.tree_of(base)]
    crossed = []
    for commit in own_commits:
        if commit.is_merge:
            bases = history.merge_bases(store.repo, commit.oid, upstream)
            if base not in bases:  # it merged upstream in, so the commits before it move up
                carried = carry(Series(store, trees), base, bases[0], progress)
                crossed += carried.crossed
                base = bases[0]
                trees = [store.tree_of(base)]
                for change in carried.series.changes:
                    trees.append(apply_by_force(store, change, trees[-1]))
            for side_commit in history.merged_in(store.repo, commit, upstream):
                kept.append(side_commit)
                trees.append(apply_by_force(store, TreeChange.of(store, side_commit), trees[-1]))
            if trees[-1] == commit.tree:
                continue
        kept.append(commit)
        trees.append(commit.tree)
    return LinearBranch(kept, Series(store, trees), base, crossed)
