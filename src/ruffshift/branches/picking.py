"""Cherry-picks across the reformat, either way, worked out in git's store."""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.branches.backport import backport
from ruffshift.branches.blame import BLAME_FILE
from ruffshift.branches.carry import carry
from ruffshift.branches.find_reformats import STATED_REFORMAT, Reformat
from ruffshift.branches.replay import apply_by_force
from ruffshift.branches.restyle import Restyling
from ruffshift.branches.series import Series, TreeChange
from ruffshift.branches.sides import reformats_ahead
from ruffshift.commit_messages import UPGRADE_SUBJECT
from ruffshift.git import commits, history
from ruffshift.git.history import Commit
from ruffshift.git.merging import Merged, merge_trees
from ruffshift.git.store import Store
from ruffshift.migration_record import step_of
from ruffshift.model import Progress, UserError


class CarriedPick(NamedTuple):
    commit: Commit
    change: TreeChange  # in the branch's style
    merged: Merged  # with the picks before it
    is_empty: bool
    crossed: Sequence[Restyling] = ()  # on the way to the new style
    undone: Sequence[Reformat] = ()  # on the way to the old one
    left_out: Sequence[str] = ()

    @property
    def stops(self) -> bool:
        return self.is_empty or not self.merged.is_clean


def find_wanted(store: Store, names: Sequence[str], mainline: int | None) -> list[Commit]:
    """In the order in which git would pick them."""
    wanted = history.named_commits(store, names)
    if not wanted:
        raise UserError(f"{' '.join(names)} holds no commit", "Write a range as OLDER..NEWER.")
    for commit in wanted:
        short = commit.oid[:7]
        if commit.is_merge and mainline is None:
            raise UserError(
                f'{short} "{commit.subject}" is a merge',
                "Name the commits that it merged, or pick all that it brought in with `-m 1`.",
            )
        if mainline and mainline > max(len(commit.parents), 1):
            raise UserError(f"{short} has no parent {mainline}", "Give `-m` a lower number.")
        if not commit.parents and commits.names_a_parent(store, commit.oid):
            cause = f"this shallow clone lacks the parent of {short}"
            raise UserError(cause, "Run `git fetch --unshallow`.")
    # From here on, a merge has only the parent that its change is measured from.
    number = mainline or 1
    return [commit._replace(parents=commit.parents[number - 1 : number]) for commit in wanted]


def without_migration(wanted: Sequence[Commit]) -> list[Commit]:
    """A range can span the migration or an upgrade, which would reformat the whole branch."""
    others = [commit for commit in wanted if not _is_migration_step(commit)]
    if not others:
        raise UserError(
            f'"{wanted[0].subject}" is a commit of the migration itself, or of an upgrade',
            "To do the same on this branch, run `ruffshift migrate` or `ruffshift ignore` on it.",
        )
    return others


def _is_migration_step(commit: Commit) -> bool:
    """An upgrade's commits name no step."""
    if step_of(commit.message) or STATED_REFORMAT.search(commit.message):
        return True
    lists_reformat = commit.paths == [BLAME_FILE] and "git blame" in commit.subject
    return lists_reformat or bool(UPGRADE_SUBJECT.match(commit.subject))


def carry_picks(
    store: Store, head: str, wanted: Sequence[Commit], progress: Progress
) -> list[CarriedPick]:
    """After a conflict it goes on as if the pick had won, so that the rest is carried too."""
    picks = []
    tree = store.tree_of(head)
    for commit in wanted:
        pick = _carry_pick(store, head, commit, tree, progress)
        picks.append(pick)
        if pick.merged.is_clean:
            tree = pick.merged.tree
        else:
            tree = apply_by_force(store, pick.change, tree)
    return picks


def _carry_pick(
    store: Store, head: str, commit: Commit, onto: str, progress: Progress
) -> CarriedPick:
    change = TreeChange.of(store, commit)
    source = commit.parents[0] if commit.parents else commit.oid
    if undone := reformats_ahead(store, source, head, store.differences(*change)):
        progress("Putting the change in the old style")
        series, left_out = backport(store, change, onto, undone)
        return _applied(commit, series, onto)._replace(undone=undone, left_out=left_out)
    carried = carry(Series(store, change), source, head, progress, onto=onto)
    return _applied(commit, carried.series, onto)._replace(crossed=carried.crossed)


def _applied(commit: Commit, series: Series, onto: str) -> CarriedPick:
    merged = merge_trees(series.store, series.base, onto, series.tip)
    is_empty = merged.is_clean and merged.tree == onto
    return CarriedPick(commit, series.changes[0], merged, is_empty)
