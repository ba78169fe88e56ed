"""`ruffshift rebase`: the branch's commits, each in the new style, on top of upstream."""

from ruffshift.branches import series
from ruffshift.branches.crossing import Result, begin
from ruffshift.branches.line import straightened
from ruffshift.branches.replay import replay
from ruffshift.git import commits, operations
from ruffshift.git.history import cherry_picked
from ruffshift.model import Progress, no_progress


def rebase(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> Result:
    with begin("rebase", upstream, dry_run, progress) as crossing:
        tx, journey, goal, _, result = crossing
        store, repo = journey.store, journey.store.repo
        if result.up_to_date:
            return result
        line = straightened(journey, result.head, goal)
        picked = cherry_picked(repo, result.head, goal, store.env)
        taken = [n for n, commit in enumerate(line.commits) if commit.oid in picked]
        carried = journey.carry(line.trees, line.base, goal, taken)
        trees = [store.tree_of(goal)]
        skipped = series.free_of_the_rest(store, line.trees, journey.landed.union(taken))
        replayed = list(replay(store, carried, trees[0], skipped=skipped))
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
        tip = goal
        for n in (n for n in kept if n < applied):
            tip = commits.copy(store, kept[n].oid, trees[n + 1], tip)
        if not stop:
            tx.write_state(operations.finished(store, result.head, tip))
            return result
        # Git gets the rest already in the new style, so `--continue` meets only true conflicts.
        picks = []
        for n in (n for n in kept if n >= applied):
            parent = commits.temporary(store, carried[n])
            copy = commits.copy(store, kept[n].oid, carried[n + 1], parent, may_sign=False)
            picks.append(operations.Pick(copy, kept[n].subject))
        tx.write_state(operations.stopped_rebase(store, result.head, tip, picks, replayed[-1]))
        return result
