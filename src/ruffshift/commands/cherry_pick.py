"""`ruffshift cherry-pick`: commits from the other side of the reformat, in this branch's style."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ruffshift.branches.carry import CarriedBranch
from ruffshift.branches.picking import CarriedPick, carry_picks, find_wanted, without_migration
from ruffshift.branches.restyle import Restyling
from ruffshift.branches.review import (
    BranchReview,
    ReformatSummary,
    describe_conflicts,
    explaining_invalid_toml,
    review_branch,
    summarise,
)
from ruffshift.branches.series import Series
from ruffshift.branches.sides import ready_head
from ruffshift.git import commits, history, operations
from ruffshift.git.merging import OURS, Stages
from ruffshift.git.operations import NewState, Pick
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import Progress, no_progress
from ruffshift.workspace.transaction import transaction


class PickResult(NamedTuple):
    branch_name: str
    head: str  # as it was before
    dry_run: bool
    made: Sequence[CarriedPick]
    rest: Sequence[CarriedPick]  # the one that it stopped at, and those to come
    review: BranchReview
    passed_over: int  # commits of the migration itself

    @property
    def exit_code(self) -> int:
        return int(bool(self.rest))


def cherry_pick(
    names: Sequence[str], mainline: int | None, dry_run: bool, progress: Progress = no_progress
) -> PickResult:
    with transaction(Repo.find(), "cherry-pick", dry_run) as tx:
        store = tx.store
        head = ready_head(tx)
        branch_name = history.current_branch(tx.repo) or "HEAD"
        named = find_wanted(store, names, mainline)
        wanted = without_migration(named)

        with explaining_invalid_toml(branch_name):
            picks = carry_picks(store, head, wanted, progress)
            made = list(takewhile(lambda pick: not pick.stops, picks))
            review = _review(store, head, picks, made, progress)
        rest, passed_over = picks[len(made) :], len(named) - len(wanted)
        result = PickResult(branch_name, head, dry_run, made, rest, review, passed_over)

        if not dry_run:
            progress("Committing")
            tx.write_state(_commit(store, result))
    return result


def _review(
    store: Store,
    head: str,
    picks: Sequence[CarriedPick],
    made: Sequence[CarriedPick],
    progress: Progress,
) -> BranchReview:
    """To the review, the picks are a branch whose upstream is HEAD."""
    trees = [store.tree_of(head), *(pick.merged.tree for pick in made)]
    crossed: list[Restyling] = []
    undone: dict[str, ReformatSummary] = {}
    conflicts: dict[str, Stages] = {}
    for pick in picks:
        crossed += pick.crossed
        undone |= {reformat.commit.oid: summarise(reformat) for reformat in pick.undone}
        conflicts |= pick.merged.conflicts
    carried = CarriedBranch(Series(store, trees), crossed)
    review = review_branch(carried, trees[0], trees[-1], progress)
    return review._replace(
        reformats=[*review.reformats, *undone.values()],
        has_conflict=any(not pick.merged.is_clean for pick in picks),
        conflicts=describe_conflicts(conflicts, OURS, "the commit"),
    )


def _commit(store: Store, result: PickResult) -> NewState:
    tip = result.head
    for pick in result.made:
        tip = commits.copy(store, pick.commit.oid, pick.merged.tree, tip, names_origin=True)
    if not result.rest:
        return operations.finished(store, result.head, tip)

    # Git gets the rest already in this branch's style, so `--continue` meets only true conflicts.
    to_do = []
    for pick in result.rest:
        original, (before, after) = pick.commit.oid, pick.change
        parent = commits.temporary(store, before)
        copy = commits.copy(store, original, after, parent, may_sign=False, names_origin=True)
        to_do.append(Pick(copy, pick.commit.subject))
    return operations.stopped_cherry_pick(store, result.head, tip, to_do, result.rest[0].merged)
