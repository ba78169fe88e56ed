"""`ruffshift branches`: which branches need carrying, and a merge into those that are local."""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.branches.merging import commit_merge
from ruffshift.branches.sides import Sides, default_upstream, require_ready_git, resolve
from ruffshift.branches.survey import State, Survey, Verdict, explaining_missing_files
from ruffshift.config import globs
from ruffshift.git import history, refs
from ruffshift.git.refs import Move, Push, Ref
from ruffshift.git.repo import Repo
from ruffshift.model import Progress, UserError, no_progress
from ruffshift.workspace.transaction import Transaction, transaction


class Branch(NamedTuple):
    ref: Ref
    verdict: Verdict
    left_because: str | None = None  # why `--update` passes it over, though it can be carried
    new_commit: str | None = None
    push: Push | None = None

    @property
    def can_be_updated(self) -> bool:
        return self.verdict.state == State.CARRY and not self.left_because


class BranchesResult(NamedTuple):
    onto: str
    onto_commit: str
    patterns: Sequence[str]
    branches: Sequence[Branch]
    update: bool
    dry_run: bool
    onto_uses_ruff: bool

    @property
    def exit_code(self) -> int:
        states = {branch.verdict.state for branch in self.branches}
        return int(State.CONFLICT in states or State.UNCHECKED in states)


def branches(
    patterns: Sequence[str],
    named_onto: str | None,
    update: bool,
    dry_run: bool,
    progress: Progress = no_progress,
) -> BranchesResult:
    repo = Repo.find()
    writes = update and not dry_run
    with transaction(repo, "branches --update", dry_run=not writes) as tx:
        require_ready_git(tx)
        onto = named_onto or _default_onto(repo)
        onto_commit = resolve(repo, onto)
        every = refs.listed(repo, patterns)
        chosen = _chosen(every, patterns, refs.full_name(repo, onto))
        tx.store.keep_to_what_is_here()
        with explaining_missing_files(repo):
            survey = Survey(tx.store, onto, onto_commit)
        verdicts = survey.verdicts([ref.commit for ref in chosen], progress)
        found = _with_obstacles(repo, [Branch(ref, verdicts[ref.commit]) for ref in chosen])
        if writes:
            progress("Committing")
            found = _update(tx, found, every, onto, onto_commit)
    return BranchesResult(onto, onto_commit, patterns, found, update, dry_run, survey.uses_ruff)


def _default_onto(repo: Repo) -> str:
    if not history.remotes(repo):
        for name in ("main", "master", repo.output_or_none("config", "init.defaultBranch")):
            if name and repo.resolve(refs.LOCAL + name):
                return name
    return default_upstream(repo, "branches --onto")


def _chosen(every: Sequence[Ref], patterns: Sequence[str], onto: str | None) -> list[Ref]:
    for pattern in patterns:
        is_a_name = not globs.has_wildcard(pattern)
        if is_a_name and not any(ref.matches(pattern) for ref in every):
            way_out = "Check the name, or `git fetch` it. Quote a pattern, as in 'origin/*'."
            raise UserError(f"{pattern}: no such branch", way_out)
    chosen = []
    for ref in every:
        if ref.full_name != onto and (not patterns or any(map(ref.matches, patterns))):
            chosen.append(ref)
    return chosen


def _with_obstacles(repo: Repo, found: Sequence[Branch]) -> list[Branch]:
    in_use = refs.in_use(repo)
    marked = []
    for branch in found:
        if branch.verdict.state == State.CARRY:
            reason = in_use.get(branch.ref.full_name) if branch.ref.is_local else "not local"
            branch = branch._replace(left_because=reason)
        marked.append(branch)
    return marked


def _update(
    tx: Transaction, found: Sequence[Branch], every: Sequence[Ref], onto: str, onto_commit: str
) -> list[Branch]:
    updated = []
    moves = []
    for branch in found:
        ref, tree = branch.ref, branch.verdict.tree
        if branch.can_be_updated and tree:
            sides = Sides(ref.name, ref.commit, onto, onto_commit, bases=[])
            commit = commit_merge(tx.store, sides, tree)
            moves.append(Move(ref.full_name, ref.commit, commit))
            branch = branch._replace(new_commit=commit, push=refs.push_for(tx.repo, ref, every))
        updated.append(branch)
    tx.write_refs(moves)
    return updated
