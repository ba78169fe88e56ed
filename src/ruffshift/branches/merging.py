"""The merge of two commits, worked out in git's store with no checkout and no use of HEAD."""

import os
from typing import NamedTuple

from ruffshift.branches.carry import CarriedBranch, carry
from ruffshift.branches.series import Series
from ruffshift.branches.sides import Sides, reformats_ahead
from ruffshift.git import commits
from ruffshift.git.merging import Merged, merge_commits, merge_trees
from ruffshift.git.store import Store
from ruffshift.model import Progress, no_progress


class CarriedMerge(NamedTuple):
    merged: Merged  # ours is the branch, and theirs is upstream
    carried: CarriedBranch
    other_tree: str  # of the side that was not carried


def carry_and_merge(store: Store, sides: Sides, progress: Progress = no_progress) -> CarriedMerge:
    """The side that lacks the reformat is carried across it. If both have one, upstream's wins."""
    base = _base_tree(store, sides)
    ours, theirs = store.tree_of(sides.head), store.tree_of(sides.upstream)
    own, incoming = Series(store, [base, ours]), Series(store, [base, theirs])
    if reformats_ahead(store, sides.head, sides.upstream, incoming.touched_paths()):
        carried = carry(incoming, sides.upstream, sides.head, progress)
        merged = merge_trees(store, carried.series.base, ours, carried.series.tip)
        return CarriedMerge(merged, carried, ours)
    carried = carry(own, sides.head, sides.upstream, progress, as_merge=True)
    merged = merge_trees(store, carried.series.base, carried.series.tip, theirs)
    return CarriedMerge(merged, carried, theirs)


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
