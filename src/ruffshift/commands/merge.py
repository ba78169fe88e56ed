"""`ruffshift merge`: one merge commit that brings upstream in, and the branch to the new style."""

import os

from ruffshift.branches.crossing import Result, begin
from ruffshift.git.checkout import move_branch, start_merge
from ruffshift.git.commits import signing_options
from ruffshift.git.merging import Merged, commit_merge, merge_commits, merge_trees
from ruffshift.git.store import Store
from ruffshift.model import Progress, no_progress


def merge(upstream: str | None, dry_run: bool, progress: Progress = no_progress) -> Result:
    with begin("merge", upstream, dry_run, progress) as crossing:
        journey, goal, bases, result = crossing
        store, repo, head = journey.store, journey.store.repo, result.head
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
            start_merge(store, head, goal, _labelled(store, merged, result.upstream), message)
            return result
        tip = goal
        if result.commits:
            tip = commit_merge(repo, merged.tree, [head, goal], message, *signing_options(repo))
        move_branch(store, head, tip, f"ruffshift merge {result.upstream}")
        return result


def _labelled(store: Store, merged: Merged, upstream: str) -> Merged:
    """With the names on the conflict markers that `git merge` would put there."""
    ours, theirs = (label.encode() for label in merged.labels)
    contents = {
        path: content.replace(ours, b"HEAD").replace(theirs, os.fsencode(upstream))
        for path in merged.conflicts
        if (content := store.content(merged.tree, path))
    }
    return merged._replace(tree=store.rewritten(merged.tree, contents))
