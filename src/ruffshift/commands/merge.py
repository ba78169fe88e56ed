"""`ruffshift merge`: one merge commit, in the new style, whichever side has the reformat."""

from ruffshift.branches.merging import carry_and_merge, commit_merge, merge_message
from ruffshift.branches.review import (
    BranchResult,
    describe_conflicts,
    explaining_invalid_toml,
    review_branch,
)
from ruffshift.branches.sides import Sides, find_sides
from ruffshift.git import operations
from ruffshift.git.merging import OURS, Merged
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
        with explaining_invalid_toml(sides.upstream_name):
            merged, carried, other_tree = carry_and_merge(tx.store, sides, progress)
            final_tree = merged.tree if merged.is_clean else None
            review = review_branch(carried, other_tree, final_tree, progress)
        review = review._replace(conflicts=describe_conflicts(merged.conflicts, OURS, "upstream"))
        if not dry_run:
            progress("Committing")
            tx.write_state(_new_state(tx.store, sides, merged))
    new_commits = 0 if sides.can_fast_forward else 1
    return BranchResult("merge", sides, dry_run, review, new_commits)


def _new_state(store: Store, sides: Sides, merged: Merged) -> NewState:
    if merged.is_clean:
        return operations.finished(store, sides.head, commit_merge(store, sides, merged.tree))
    name, message = sides.upstream_name, merge_message(sides)
    return operations.stopped_merge(store, sides.head, sides.upstream, name, merged, message)
