"""The two commits that a rebase or merge brings together."""

from collections.abc import Collection
from typing import NamedTuple

from ruffshift.branches.find_reformats import Reformat, find_reformats
from ruffshift.git import commits, history
from ruffshift.git.merging import require_recent_git
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import UserError
from ruffshift.workspace.transaction import Transaction


class Sides(NamedTuple):
    branch_name: str
    head: str
    upstream_name: str
    upstream: str
    bases: list[str]  # their merge bases
    is_default_upstream: bool = False  # the user named none

    @property
    def is_up_to_date(self) -> bool:
        return self.bases == [self.upstream]

    @property
    def can_fast_forward(self) -> bool:
        return self.bases == [self.head]


def find_sides(tx: Transaction, operation: str, named_upstream: str | None) -> Sides:
    """Refuses if the repository is in no state for the operation."""
    repo = tx.repo
    head = ready_head(tx)
    name = history.spelled_out(named_upstream or default_upstream(repo, operation))
    upstream = resolve(repo, name)
    bases = history.merge_bases(repo, head, upstream)
    if not bases:
        cause = f"this branch has no history in common with {name}"
        if history.is_shallow(repo):
            raise UserError(cause, "Run `git fetch --unshallow`.")
        raise UserError(cause, "Name the branch that it came from.")
    if named_upstream == "-":  # for the merge's message, which outlasts the reflog
        name = repo.output_or_none("rev-parse", "--abbrev-ref", name) or upstream[:12]
    branch_name = history.current_branch(repo) or "HEAD"
    return Sides(branch_name, head, name, upstream, bases, is_default_upstream=not named_upstream)


def ready_head(tx: Transaction) -> str:
    """HEAD, if the repository is in a state to get commits on top of it."""
    require_ready_git(tx)
    head = tx.head
    tx.repo.require_clean()
    return head


def require_ready_git(tx: Transaction) -> None:
    require_recent_git(tx.repo)
    if not tx.dry_run:
        commits.identity(tx.repo)  # without one, refuse now and not after all the work


def resolve(repo: Repo, name: str) -> str:
    commit = repo.resolve(name)
    if commit is None:
        raise history.unknown_name(name)
    return commit


def reformats_ahead(store: Store, tip: str, other: str, touched: Collection[str]) -> list[Reformat]:
    """The reformats and payoffs that `tip` has and `other` lacks, oldest first.

    There are none if `other` has as much of its own. `touched` are the files that matter.
    """
    # The usual case first, since its answer is the same for every branch.
    if not all(reformat.is_payoff for reformat in _own_reformats(store, other, tip, ())):
        return []
    own = _own_reformats(store, tip, other, touched)
    if not own:
        return []
    others = _own_reformats(store, other, tip, touched)
    if not all(reformat.is_payoff for reformat in own):
        others = [reformat for reformat in others if not reformat.is_payoff]
    return [] if others else own


def _own_reformats(store: Store, tip: str, other: str, touched: Collection[str]) -> list[Reformat]:
    line = history.first_parents(store, tip, other)
    unshared = set()
    if any(commit.is_merge for commit in line):
        unshared = history.not_in(store, tip, other)
    own_commits = []
    for commit in line:
        # A merge that brought the other side in holds its reformat, but not as this side's own.
        if not commit.is_merge or commit.parents[1] in unshared:
            own_commits.append(commit)
    found = find_reformats(store, own_commits, touched)
    reformats = [found[commit.oid] for commit in own_commits if commit.oid in found]
    # To run ruff on a few files is not to move to its style.
    return [each for each in reformats if each.commit.parents and each.style.uses_ruff]


def default_upstream(repo: Repo, operation: str) -> str:
    remote = _upstream_remote(repo, operation)
    branch = history.default_branch(repo, remote)
    if branch is None:
        raise UserError(
            f"this clone does not know the default branch of the remote {remote}",
            f"Run `git fetch {remote}`, or name the branch: ruffshift {operation} {remote}/BRANCH",
        )
    return branch


def _upstream_remote(repo: Repo, operation: str) -> str:
    remotes = history.remotes(repo)
    # In a fork, `origin` is the contributor's own copy, and `upstream` is the project.
    for usual in ("upstream", "origin"):
        if usual in remotes:
            return usual
    if len(remotes) == 1:
        return remotes[0]
    way_out = f"Name the branch, as in: ruffshift {operation} main"
    if remotes:
        raise UserError("it is not clear which remote is upstream", way_out)
    raise UserError("there is no remote", way_out)
