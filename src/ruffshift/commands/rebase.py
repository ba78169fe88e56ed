"""`ruffshift rebase`: the branch's commits, each in the new style, on top of upstream."""

from ruffshift.branches import series
from ruffshift.branches.crossing import Result, begin
from ruffshift.branches.line import straightened
from ruffshift.branches.replay import replay
from ruffshift.git.checkout import move_branch, start_rebase
from ruffshift.git.commits import signing_options
from ruffshift.git.history import cherry_picked
from ruffshift.git.merging import copy_commit, temporary_commit
from ruffshift.model import Progress, no_progress


def rebase(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> Result:
    with begin("rebase", upstream, dry_run, progress) as crossing:
        journey, goal, _, result = crossing
        store, repo = journey.store, journey.store.repo
        if result.up_to_date:
            return result
        line = straightened(journey, result.head, goal)
        picked = cherry_picked(repo, result.head, goal, store.env)
        taken = [n for n, commit in enumerate(line.commits) if commit.oid in picked]
        carried = journey.carry(line.trees, line.base, goal, taken)
        trees = [store.tree_of(goal)]
        skipped = series.free_of_the_rest(store, line.trees, journey.landed.union(taken))
        replayed = replay(store, carried, trees[0], skipped=skipped)
        trees += [merged.tree for merged in replayed if merged.is_clean]
        stop = len(trees) < len(carried)
        crossing.review(carried, None if stop else trees[-1])

        # As in git, a commit goes if upstream has made its change already.
        emptied = series.empty_changes(carried) | series.empty_changes(trees) | skipped
        dropped = emptied - series.empty_changes(line.trees) - journey.only_layout
        kept = {n: commit for n, commit in enumerate(line.commits) if n not in dropped}
        applied = len(trees) - 1
        result.commits = len(kept)
        result.dropped = [line.commits[n].subject for n in sorted(dropped)]
        result.only_layout = [line.commits[n].subject for n in sorted(journey.only_layout)]
        result.stopped_at = line.commits[applied].subject if stop else None
        if dry_run:
            return result

        progress("Committing")
        tip, signing = goal, signing_options(repo)
        for n in (n for n in kept if n < applied):
            tip = copy_commit(store, kept[n].oid, trees[n + 1], tip, *signing)
        if not stop:
            move_branch(store, result.head, tip, f"ruffshift rebase {result.upstream}")
            return result
        # Git gets the rest already in the new style, so `--continue` meets only true conflicts.
        picks = []
        for n in (n for n in kept if n >= applied):
            copy = copy_commit(
                store, kept[n].oid, carried[n + 1], temporary_commit(store, carried[n])
            )
            picks.append((copy, kept[n].subject))
        start_rebase(store, result.head, tip, picks)
        return result
