"""Straightening a branch that has merges in it into one line of commits."""

from itertools import pairwise
from typing import NamedTuple

from ruffshift.branches.journey import Journey
from ruffshift.branches.replay import force
from ruffshift.git import history
from ruffshift.git.history import Commit
from ruffshift.model import UserError


class Line(NamedTuple):
    commits: list[Commit]
    trees: list[str]  # the base, then one for each commit; the last is the branch's own
    base: str


def straightened(journey: Journey, head: str, upstream: str) -> Line:
    """Git's rebase drops merges, and with them what was edited or resolved in them.

    Here a merge whose tree is not what the commits before it add up to stays, as a plain commit.
    """
    store, repo = journey.store, journey.store.repo
    own = history.first_parents(repo, head, upstream)
    if own and not own[0].parents:
        raise UserError(
            "the branch does not start from upstream's history", "Use `ruffshift merge`."
        )
    base = own[0].parents[0] if own else head
    commits: list[Commit] = []
    trees = [store.tree_of(base)]
    for commit in own:
        if commit.parents[1:]:
            bases = history.merge_bases(repo, commit.oid, upstream)
            if base not in bases:
                carried = journey.carry(trees, base, bases[0])
                base, trees = bases[0], [store.tree_of(bases[0])]
                for before, after in pairwise(carried):
                    trees.append(force(store, before, after, trees[-1]))
            for side in history.merged_in(repo, commit, upstream):
                before = (
                    store.tree_of(side.parents[0]) if side.parents else store.write(b"", "tree")
                )
                commits.append(side)
                trees.append(force(store, before, side.tree, trees[-1]))
            if trees[-1] == commit.tree:
                continue
        commits.append(commit)
        trees.append(commit.tree)
    return Line(commits, trees, base)
