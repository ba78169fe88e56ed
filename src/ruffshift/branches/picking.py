"""Cherry-picks across the reformat, either way, worked out in git's store."""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.branches.backport import backport
from ruffshift.branches.carry import CrossedReformat, carry
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.replay import apply_by_force
from ruffshift.branches.series import Series, TreeChange
from ruffshift.branches.sides import reformats_ahead
from ruffshift.git import commits
from ruffshift.git.merging import Merged, merge_trees
from ruffshift.git.revisions import named_commits
from ruffshift.git.store import Store
from ruffshift.migration_record import step_of
from ruffshift.model import Progress, UserError


class Wanted(NamedTuple):
    commit: str
    subject: str
    parent: str | None  # the one that its change is measured from


class CarriedPick(NamedTuple):
    wanted: Wanted
    change: TreeChange  # in the branch's style
    merged: Merged  # with the picks before it
    is_empty: bool
    crossed: Sequence[CrossedReformat] = ()  # on the way to the new style
    undone: Sequence[Reformat] = ()  # on the way to the old one
    left_out: Sequence[str] = ()

    @property
    def stops(self) -> bool:
        return self.is_empty or not self.merged.is_clean


def find_wanted(store: Store, names: Sequence[str], mainline: int | None) -> list[Wanted]:
    """In the order in which git would pick them."""
    wanted = []
    for commit, subject, parents in named_commits(store.repo, names):
        if len(parents) > 1 and mainline is None:
            raise UserError(
                f'{commit[:7]} "{subject}" is a merge',
                "Name the commits that it merged, or pick all that it brought in with `-m 1`.",
            )
        number = mainline or 1
        if number > max(len(parents), 1):
            raise UserError(f"{commit[:7]} has no parent {number}", "Give `-m` a lower number.")
        if not parents and commits.names_a_parent(store, commit):
            cause = f"this shallow clone lacks the parent of {commit[:7]}"
            raise UserError(cause, "Run `git fetch --unshallow`.")
        wanted.append(Wanted(commit, subject, parents[number - 1] if parents else None))
    if not wanted:
        raise UserError(f"{' '.join(names)} holds no commit", "Write a range as OLDER..NEWER.")
    return wanted


def without_migration(store: Store, wanted: Sequence[Wanted]) -> list[Wanted]:
    """A range can span the migration, which would reformat the whole branch."""
    others = []
    for each in wanted:
        _, message = commits.author_and_message(store, each.commit)
        if not step_of(message.decode(errors="replace")):
            others.append(each)
    if not others:
        raise UserError(
            f'"{wanted[0].subject}" is a commit of the migration itself',
            "To move this branch to ruff too, run `ruffshift migrate` on it.",
        )
    return others


def carry_picks(
    store: Store, head: str, wanted: Sequence[Wanted], progress: Progress
) -> list[CarriedPick]:
    """After a conflict it goes on as if the pick had won, so that the rest is carried too."""
    picks = []
    tree = store.tree_of(head)
    for each in wanted:
        pick = _carry_pick(store, head, each, tree, progress)
        picks.append(pick)
        if pick.merged.is_clean:
            tree = pick.merged.tree
        else:
            tree = apply_by_force(store, pick.change, tree)
    return picks


def _carry_pick(
    store: Store, head: str, wanted: Wanted, onto: str, progress: Progress
) -> CarriedPick:
    before = store.write(b"", "tree")
    if wanted.parent:
        before = store.tree_of(wanted.parent)
    series = Series(store, [before, store.tree_of(wanted.commit)])
    source = wanted.parent or wanted.commit

    if undone := reformats_ahead(store, source, head, series.touched_paths()):
        progress("Putting the change in the old style")
        series, left_out = backport(store, series.changes[0], onto, undone)
        return _applied(wanted, series, onto)._replace(undone=undone, left_out=left_out)
    carried = carry(series, source, head, progress, onto=onto)
    return _applied(wanted, carried.series, onto)._replace(crossed=carried.crossed)


def _applied(wanted: Wanted, series: Series, onto: str) -> CarriedPick:
    merged = merge_trees(series.store, series.base, onto, series.tip)
    is_empty = merged.is_clean and merged.tree == onto
    return CarriedPick(wanted, series.changes[0], merged, is_empty)
