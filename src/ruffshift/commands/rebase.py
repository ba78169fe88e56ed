"""`ruffshift rebase`: the branch's commits, each in the new style, on top of upstream."""

from ruffshift.branches.crossing import Result, begin
from ruffshift.branches.line import straightened
from ruffshift.branches.replay import replay
from ruffshift.git.commits import signing_options
from ruffshift.git.history_checkout import move_branch, start_rebase
from ruffshift.git.history_merge import copy_commit, stand_in
from ruffshift.model import Progress, no_progress


def rebase(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> Result:
    with begin("rebase", upstream, dry_run, progress) as crossing:
        journey, goal, _, result = crossing
        store, repo = journey.store, journey.store.repo
        if result.up_to_date:
            return result
        line = straightened(journey, result.head, goal)
        carried = journey.carry(line.trees, line.base, goal)
        trees, stop = replay(store, carried, store.tree_of(goal))
        crossing.review(carried, None if stop else trees[-1])

        applied = len(trees) - 1
        kept = []
        for n, commit in enumerate(line.commits[:applied]):
            if trees[n] == trees[n + 1] and line.trees[n] != line.trees[n + 1]:
                result.dropped.append(commit.subject)
            else:
                kept.append((commit, trees[n + 1]))
        result.commits = len(line.commits) - len(result.dropped)
        result.stopped_at = line.commits[applied].subject if stop else None
        if dry_run:
            return result

        progress("Committing")
        tip, signing = goal, signing_options(repo)
        for commit, tree in kept:
            tip = copy_commit(store, commit.oid, tree, tip, *signing)
        if not stop:
            move_branch(repo, result.head, tip, f"ruffshift rebase {result.upstream}")
            return result
        # Git gets the rest already in the new style, so `--continue` meets only true conflicts.
        picks = []
        parent = stand_in(store, carried[applied])
        for commit, tree in zip(line.commits[applied:], carried[applied + 1 :], strict=True):
            parent = copy_commit(store, commit.oid, tree, parent)
            picks.append((parent, commit.subject))
        start_rebase(store, result.head, tip, picks)
        return result
