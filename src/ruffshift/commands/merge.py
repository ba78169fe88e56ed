"""`ruffshift merge`: one merge commit that brings upstream in, and the branch to the new style."""

import os

from ruffshift.branches.carry import carry
from ruffshift.branches.review import BranchResult, explaining_invalid_toml, review_branch
from ruffshift.branches.series import Series
from ruffshift.branches.sides import Sides, find_sides
from ruffshift.git import commits, operations
from ruffshift.git.merging import Merged, merge_commits, merge_trees
from ruffshift.git.operations import NewState
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import Progress, no_progress
from ruffshift.workspace.transaction import transaction


def merge(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> BranchResult:
    with transaction(Repo.find(), "merge", dry_run) as tx:
        sides = find_sides(tx, "merge", upstream)
        if sides.is_up_to_date:
            return BranchResult("merge", sides, dry_run)
        store = tx.store

        with explaining_invalid_toml(sides):
            branch = Series(store, [_base_tree(store, sides), store.tree_of(sides.head)])
            carried = carry(branch, sides.head, sides.upstream, progress, as_merge=True)
            series = carried.series
            merged = merge_trees(store, series.base, series.tip, store.tree_of(sides.upstream))
            final_tree = merged.tree if merged.is_clean else None
            review = review_branch(carried, sides, final_tree, progress)
        new_commits = 0 if sides.can_fast_forward else 1
        result = BranchResult("merge", sides, dry_run, review, new_commits)

        if not dry_run:
            progress("Committing")
            tx.write_state(_commit(store, sides, merged))
    return result


def _base_tree(store: Store, sides: Sides) -> str:
    if len(sides.bases) == 1:
        return store.tree_of(sides.bases[0])
    # After criss-cross merges there are two bases, and git merges them into one.
    return merge_commits(store, sides.bases[0], sides.bases[1]).tree


def _commit(store: Store, sides: Sides, merged: Merged) -> NewState:
    head, upstream = sides.head, sides.upstream
    message = f"Merge {sides.upstream_name} into {sides.branch_name}"
    if not merged.is_clean:
        return operations.stopped_merge(store, head, upstream, sides.upstream_name, merged, message)
    if sides.can_fast_forward:
        return operations.finished(store, head, upstream)
    commit = commits.create(store, merged.tree, [head, upstream], os.fsencode(f"{message}\n"))
    return operations.finished(store, head, commit)
