"""Finding a migration among a branch's own commits, and whether upstream has it too."""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.branches.carry import LinearBranch
from ruffshift.branches.series import with_paths_from
from ruffshift.branches.sides import Sides
from ruffshift.commit_messages import REFORMAT_TRAILER, TAKES_OVER
from ruffshift.git import history
from ruffshift.git.history import Commit
from ruffshift.git.merging import merge_trees
from ruffshift.git.store import Store
from ruffshift.migration_record import (
    BLAME,
    CONFIG,
    REFORMAT,
    Record,
    has_record,
    is_as_made,
    is_squash,
    read_record,
    step_of,
)


class OwnMigration(NamedTuple):
    start: int  # the number of its first commit in the branch
    commits: list[Commit]  # with any that the author put between its steps
    steps: dict[str, Commit]

    @property
    def end(self) -> int:
        return self.start + len(self.commits)

    @property
    def record(self) -> Record | None:
        """None for an earlier ruffshift's, and for one whose message was replaced."""
        first = self.commits[0]
        return read_record(first.message, first.oid) if has_record(first.message) else None

    @property
    def is_as_made(self) -> bool:
        if REFORMAT in self.steps and BLAME not in self.steps:
            return False
        return all(is_as_made(commit.message, commit.tree) for commit in self.commits)


def find(commits: Sequence[Commit]) -> list[OwnMigration]:
    """One for each run of `migrate`, in order."""
    found: list[OwnMigration] = []
    for number, commit in enumerate(commits):
        if not commit.parents or commit.is_merge:
            continue
        if has_record(commit.message) or _is_unrecorded_start(commit):
            found.append(
                OwnMigration(number, [commit], {step_of(commit.message) or CONFIG: commit})
            )
            continue
        step = step_of(commit.message)
        if found and found[-1].end == number and step is None:
            step = _unmarked_step(found[-1], commit, commits[number + 1 : number + 2])
        if step is None:
            continue
        if found and step not in found[-1].steps:
            start, _, steps = found.pop()
            found.append(OwnMigration(start, list(commits[start : number + 1]), steps))
            steps[step] = commit
        else:
            found.append(OwnMigration(number, [commit], {step: commit}))
    return found


def _is_unrecorded_start(commit: Commit) -> bool:
    return bool(TAKES_OVER.search(commit.message))


def _unmarked_step(so_far: OwnMigration, commit: Commit, following: Sequence[Commit]) -> str | None:
    """A message can be replaced, and an earlier ruffshift named no steps."""
    if BLAME in so_far.steps:
        return None
    if REFORMAT in so_far.steps:
        return BLAME if BLAME_FILE in commit.paths else None
    is_listed_next = any(step_of(each.message) == BLAME for each in following)
    if is_listed_next or (so_far.record is None and REFORMAT_TRAILER in commit.message):
        return REFORMAT
    return None


def is_stale(store: Store, sides: Sides) -> bool:
    """Whether git itself brought upstream in, or gave the reformat a new hash."""
    commits = history.first_parents(store, sides.head, sides.upstream)
    for migration in find(commits):
        record = migration.record
        if record is None or is_squash(migration.commits[0].message):
            continue  # a squash is mostly a merged pull request, which upstream has yet to get
        if not migration.commits[0].parents[0].startswith(record.base):
            return True
        if any(commit.is_merge for commit in commits[migration.start :]):
            return True
        listed = store.content(migration.commits[-1].tree, BLAME_FILE) or b""
        reformat = migration.steps.get(REFORMAT)
        if reformat and BLAME in migration.steps and reformat.oid.encode() not in listed:
            return True
    return False


def count_upstreams(store: Store, first: OwnMigration, upstream: str) -> int:
    """How many runs of `migrate` upstream has got since the branch's first was made."""
    commits = history.first_parents(store, upstream, first.commits[0].parents[0])
    merged = [commit for commit in commits if commit.is_merge and BLAME_FILE in commit.paths]
    for merge in merged:
        commits += history.merged_in(store.repo, merge, first.commits[0].parents[0])
    return sum(len(TAKES_OVER.findall(commit.message)) for commit in commits)


class Squash(NamedTuple):
    commit: Commit  # upstream's
    held: int  # how many of the branch's commits it holds, from the first on


def find_squash(
    branch: LinearBranch, migrations: Sequence[OwnMigration], upstream: str
) -> Squash | None:
    """Upstream's commit that has all of the migration's pull request, review fixes included."""
    store, trees = branch.series
    ends = {migration.end for migration in migrations}
    for commit in reversed(history.first_parents(store, upstream, branch.base)):
        if not (BLAME_FILE in commit.paths or TAKES_OVER.search(commit.message)):
            continue
        for held in range(len(branch.commits), migrations[0].end - 1, -1):
            tree = trees[held]
            if held in ends:  # the hash may have been repaired
                tree = with_paths_from(store, tree, trees[0], [BLAME_FILE])
            merged = merge_trees(store, trees[0], commit.tree, tree)
            is_within = any(each.start < held < each.end for each in migrations)
            if merged.is_clean and merged.tree == commit.tree and not is_within:
                return Squash(commit, held)
    return None
