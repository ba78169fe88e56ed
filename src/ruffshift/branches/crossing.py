"""What `rebase` and `merge` share: where they start, and what they report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.branches import violations
from ruffshift.branches.journey import Journey
from ruffshift.branches.snapshot import Snapshot, is_config
from ruffshift.config import toml
from ruffshift.config.reading import read_text
from ruffshift.git import history
from ruffshift.git.commits import identity
from ruffshift.git.merging import Stages, merge_trees, require_recent_git
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import Progress, Todo, UserError
from ruffshift.workspace.transaction import Transaction, transaction


class Crossed(NamedTuple):
    commit: str
    subject: str
    ruff_version: str
    pinned_version: str | None


@dataclass
class Result:
    operation: str  # "rebase" or "merge"
    branch: str
    upstream: str
    is_default_upstream: bool
    head: str  # before
    dry_run: bool
    up_to_date: bool = False
    reformats: list[Crossed] = field(default_factory=list)
    restyled: int = 0  # files
    commits: int = 0
    dropped: list[str] = field(default_factory=list)  # the subjects of those that upstream has
    only_layout: list[str] = field(default_factory=list)  # and of those that are now empty
    stopped: bool = False
    stopped_at: str | None = None  # a subject
    conflicts: list[Todo] = field(default_factory=list)
    violations: list[Todo] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return int(self.stopped)


class Crossing(NamedTuple):
    tx: Transaction
    journey: Journey
    goal: str  # upstream's commit
    bases: list[str]
    result: Result

    def review(self, carried: Sequence[str], tree: str | None) -> None:
        """Fill in the result. `tree` is the outcome, or None after a conflict."""
        journey, result, store = self.journey, self.result, self.journey.store
        result.restyled = len(journey.restyled)
        result.reformats = [
            Crossed(commit.oid, commit.subject, style.ruff.version, style.version)
            for commit, style, _ in journey.crossed.values()
        ]
        upstream = store.tree_of(self.goal)
        if tree:
            _require_valid_configs(store, tree, upstream)
            journey.progress("Checking the branch's own code")
            result.violations = violations.in_branch(store, upstream, tree, journey.unsorted)
            return
        result.stopped = True
        # Against each commit in turn, so that the conflicts of later ones show too.
        found: dict[str, Stages] = {}
        for later in carried[1:]:
            found |= merge_trees(store, carried[0], upstream, later).conflicts
        result.conflicts = [Todo(p, None, _kind(set(found[p])), urgent=True) for p in sorted(found)]


def _require_valid_configs(store: Store, tree: str, upstream: str) -> None:
    read = Snapshot(store, tree).read
    for path in filter(is_config, store.differences(upstream, tree)):
        if path.endswith(".toml") and store.item(upstream, path):  # a new one was not merged
            toml.parse(read_text(read, path) or "", path)


def _kind(stages: set[int]) -> str:
    if stages == {1, 3}:
        return "you changed it, and upstream deleted it"
    if stages == {1, 2}:
        return "upstream changed it, and you deleted it"
    return "both sides changed it" if {2, 3} <= stages else "the sides put it in different places"


@contextmanager
def begin(
    operation: str, upstream: str | None, dry_run: bool, progress: Progress
) -> Iterator[Crossing]:
    repo = Repo.find()
    with transaction(repo, operation, dry_run) as tx:
        require_recent_git(repo)
        if not dry_run:
            identity(repo)
        head = tx.head
        repo.require_clean()
        name = upstream or _default_upstream(repo, operation)
        goal = repo.resolve(name)
        if goal is None:
            raise UserError(
                f"{name}: no such branch or commit", "Check the name, or `git fetch` it."
            )
        bases = history.merge_bases(repo, head, goal)
        if not bases:
            shallow = history.is_shallow(repo)
            way_out = (
                "Run `git fetch --unshallow`." if shallow else "Name the branch that it came from."
            )
            raise UserError(f"this branch has no history in common with {name}", way_out)
        branch = history.current_branch(repo) or "HEAD"
        result = Result(operation, branch, name, not upstream, head, dry_run, bases == [goal])
        try:
            yield Crossing(
                tx, Journey(tx.store, progress, operation == "merge"), goal, bases, result
            )
        except toml.InvalidError as error:
            # Git merges two additions of one key without a conflict, and no file on disk shows it.
            raise UserError(
                f"with the changes of {name} merged in, it {error.cause}",
                "If both sides add the same key, take yours out, commit, and add it back later.",
                error.path,
            ) from None


def _default_upstream(repo: Repo, operation: str) -> str:
    """In a fork, `origin` is the contributor's own copy, and `upstream` is the project."""
    remotes = history.remotes(repo)
    usual = [name for name in ("upstream", "origin") if name in remotes]
    for remote in usual[:1] or (remotes if len(remotes) == 1 else []):
        if branch := history.default_branch(repo, remote):
            return branch
        raise UserError(
            f"this clone does not know the default branch of the remote {remote}",
            f"Run `git fetch {remote}`, or name the branch: ruffshift {operation} {remote}/BRANCH",
        )
    cause = "it is not clear which remote is upstream" if remotes else "there is no remote"
    raise UserError(cause, f"Name the branch, as in: ruffshift {operation} main")
