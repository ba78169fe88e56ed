"""The merge of two commits, worked out in git's store with no checkout and no use of HEAD."""

import os
from typing import NamedTuple

from ruffshift.branches.carry import carry
from ruffshift.branches.find_reformats import find_reformats
from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.review import BranchReview, explaining_invalid_toml, review_branch
from ruffshift.branches.series import Series
from ruffshift.branches.sides import Sides
from ruffshift.git import commits, history
from ruffshift.git.history import Commit
from ruffshift.git.merging import Merged, merge_commits, merge_trees
from ruffshift.git.store import Store
from ruffshift.model import Progress, no_progress


class PlannedMerge(NamedTuple):
    merged: Merged  # ours is the branch, and theirs is upstream
    review: BranchReview


def plan_merge(store: Store, sides: Sides, progress: Progress = no_progress) -> PlannedMerge:
    """The side that lacks the reformat is carried across it. If both have one, upstream's wins."""
    with explaining_invalid_toml(sides):
        base = _base_tree(store, sides)
        ours, theirs = store.tree_of(sides.head), store.tree_of(sides.upstream)
        incoming = Series(store, [base, theirs])
        if _only_head_is_reformatted(incoming, sides):
            carried = carry(incoming, sides.upstream, sides.head, progress)
            merged = merge_trees(store, carried.series.base, ours, carried.series.tip)
            sides = sides.swapped()
        else:
            own = Series(store, [base, ours])
            carried = carry(own, sides.head, sides.upstream, progress, as_merge=True)
            merged = merge_trees(store, carried.series.base, carried.series.tip, theirs)
        final_tree = merged.tree if merged.is_clean else None
        return PlannedMerge(merged, review_branch(carried, sides, final_tree, progress))


def commit_merge(store: Store, sides: Sides, tree: str) -> str:
    """Where the branch goes after a clean merge. No ref moves."""
    if sides.can_fast_forward:
        return sides.upstream
    message = os.fsencode(f"{merge_message(sides)}\n")
    return commits.create(store, tree, [sides.head, sides.upstream], message)


def merge_message(sides: Sides) -> str:
    return f"Merge {sides.upstream_name} into {sides.branch_name}"


def _base_tree(store: Store, sides: Sides) -> str:
    if len(sides.bases) == 1:
        return store.tree_of(sides.bases[0])
    # After criss-cross merges there are two bases, and git merges them into one.
    return merge_commits(store, sides.bases[0], sides.bases[1]).tree


def _only_head_is_reformatted(incoming: Series, sides: Sides) -> bool:
    store = incoming.store
    if not PinnedTree(store, store.tree_of(sides.head)).uses_ruff:
        return False
    if not _has_own_reformat(incoming, sides):
        return False
    if not PinnedTree(store, incoming.tip).uses_ruff:
        return True
    own = Series(store, [incoming.base, store.tree_of(sides.head)])
    return not _has_own_reformat(own, sides.swapped())


def _has_own_reformat(other_side: Series, sides: Sides) -> bool:
    """Whether the head has a reformat that did not come to it from upstream."""
    store = other_side.store
    own_commits = []
    for commit in history.first_parents(store.repo, sides.head, sides.upstream):
        if not _merges_in(store, commit, sides.upstream):
            own_commits.append(commit)
    return bool(find_reformats(store, own_commits, other_side.touched_paths()))


def _merges_in(store: Store, commit: Commit, other: str) -> bool:
    if not commit.is_merge:
        return False
    shared_before = history.merge_bases(store.repo, commit.parents[0], other)
    return history.merge_bases(store.repo, commit.oid, other) != shared_before
