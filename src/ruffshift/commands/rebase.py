"""`ruffshift rebase`: the branch's commits, each in the new style, on top of upstream."""

from typing import NamedTuple

from ruffshift.branches.carry import CarriedBranch, LinearBranch, carry, straighten
from ruffshift.branches.replay import replay
from ruffshift.branches.review import BranchResult, explaining_invalid_toml, review_branch
from ruffshift.branches.series import Series
from ruffshift.branches.sides import Sides, find_sides
from ruffshift.git import commits, history, operations
from ruffshift.git.merging import Merged
from ruffshift.git.operations import NewState, Pick
from ruffshift.git.repo import Repo
from ruffshift.model import Progress, no_progress
from ruffshift.workspace.transaction import transaction


class _Rebased(NamedTuple):
    """Commits go by their number in the `LinearBranch`."""

    applied: Series  # upstream's tree, then one for each commit that comes before any conflict
    conflict: Merged | None  # of the commit after those
    dropped: set[int]


def rebase(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> BranchResult:
    with transaction(Repo.find(), "rebase", dry_run) as tx:
        sides = find_sides(tx, "rebase", upstream)
        if sides.is_up_to_date:
            return BranchResult("rebase", sides, dry_run)

        with explaining_invalid_toml(sides):
            branch = straighten(tx.store, sides.head, sides.upstream, progress)
            picked = _cherry_picked(branch, sides)
            carried = carry(branch.series, branch.base, sides.upstream, progress, picked=picked)
            carried = CarriedBranch(carried.series, branch.crossed + carried.crossed)
            rebased = _apply_to_upstream(branch, carried, sides, picked)
            final_tree = None if rebased.conflict else rebased.applied.tip
            review = review_branch(carried, sides, final_tree, progress)

        subjects = [commit.subject for commit in branch.commits]
        result = BranchResult(
            "rebase",
            sides,
            dry_run,
            review,
            commits=len(subjects) - len(rebased.dropped),
            dropped=[subjects[number] for number in sorted(rebased.dropped)],
            only_layout=[subjects[number] for number in sorted(carried.only_layout)],
            stopped_at=subjects[len(rebased.applied.changes)] if rebased.conflict else None,
        )

        if not dry_run:
            progress("Committing")
            tx.write_state(_commit(branch, carried.series, rebased, sides))
    return result


def _cherry_picked(branch: LinearBranch, sides: Sides) -> set[int]:
    """The commits whose patch upstream has too, just as they were written."""
    oids = history.cherry_picked(branch.series.store, sides.head, sides.upstream)
    return {number for number, commit in enumerate(branch.commits) if commit.oid in oids}


def _apply_to_upstream(
    branch: LinearBranch, carried: CarriedBranch, sides: Sides, picked: set[int]
) -> _Rebased:
    store = branch.series.store
    skipped = branch.series.independent_changes(picked | carried.picked_in_new_style)
    trees = [store.tree_of(sides.upstream)]
    conflict = None
    for merged in replay(carried.series, trees[0], skipped=skipped):
        if merged.is_clean:
            trees.append(merged.tree)
        else:
            conflict = merged
    applied = Series(store, trees)

    # As in git, a commit goes if upstream has made its change already.
    # One that was empty from the start stays, and so does one that only changed the layout.
    now_empty = skipped | carried.series.empty_changes() | applied.empty_changes()
    dropped = now_empty - branch.series.empty_changes() - carried.only_layout
    return _Rebased(applied, conflict, dropped)


def _commit(branch: LinearBranch, carried: Series, rebased: _Rebased, sides: Sides) -> NewState:
    store = carried.store
    applied, carried_changes = rebased.applied.changes, carried.changes
    tip = sides.upstream
    picks = []
    for number, commit in enumerate(branch.commits):
        if number in rebased.dropped:
            continue
        if number < len(applied):
            tip = commits.copy(store, commit.oid, applied[number].after, tip)
            continue
        # Git gets the rest already in the new style, so `--continue` meets only true conflicts.
        change = carried_changes[number]
        parent = commits.temporary(store, change.before)
        copy = commits.copy(store, commit.oid, change.after, parent, may_sign=False)
        picks.append(Pick(copy, commit.subject))
    if rebased.conflict:
        return operations.stopped_rebase(store, sides.head, tip, picks, rebased.conflict)
    return operations.finished(store, sides.head, tip)
