"""`ruffshift merge`: one merge commit that brings upstream in, and the branch to the new style."""

import os

from ruffshift.branches.crossing import Result, begin
from ruffshift.git import commits, operations
from ruffshift.git.merging import merge_commits, merge_trees
from ruffshift.model import Progress, no_progress


def merge(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> Result:
    with begin("merge", upstream, dry_run, progress) as crossing:
        tx, journey, goal, bases, result = crossing
        store, head = journey.store, result.head
        if result.up_to_date:
            return result
        # After criss-cross merges there are two bases, and git merges them into one.
        base = merge_commits(store, *bases[:2]).tree if bases[1:] else store.tree_of(bases[0])
        carried = journey.carry([base, store.tree_of(head)], head, goal)
        merged = merge_trees(store, carried[0], carried[1], store.tree_of(goal))
        crossing.review(carried, merged.tree if merged.is_clean else None)
        result.commits = int(bases != [head])
        if dry_run:
            return result

        progress("Committing")
        message = f"Merge {result.upstream} into {result.branch}"
        if not merged.is_clean:
            tx.write_state(
                operations.stopped_merge(store, head, goal, result.upstream, merged, message)
            )
            return result
        tip = goal
        if result.commits:
            tip = commits.create(store, merged.tree, [head, goal], os.fsencode(f"{message}\n"))
        tx.write_state(operations.finished(store, head, tip))
        return result
