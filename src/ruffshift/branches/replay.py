"""Replaying a branch's changes onto another tree, with git's own merge."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ruffshift.branches import parked, series
from ruffshift.branches.similarity import same_characters, same_code
from ruffshift.git.merging import Hunk, Merged, merge_texts, merge_trees
from ruffshift.git.store import Store
from ruffshift.paths import PYTHON_SUFFIXES, is_plain_python


class Conflict(NamedTuple):
    """Over the lines of one file."""

    store: Store
    tree: str  # the rest of the merge
    path: str
    base: bytes
    upstream: bytes
    branch: bytes

    def hunks(self) -> list[Hunk] | None:
        return merge_texts(self.store, self.base, self.upstream, self.branch)


Resolver = Callable[[Conflict], bytes | None]


def recount(conflict: Conflict) -> bytes | None:
    return parked.recounted(*conflict)


def keep_both_settings(conflict: Conflict) -> bytes | None:
    from ruffshift.branches import config_merge  # it loads a YAML parser

    return config_merge.merged(conflict.path, conflict.base, conflict.upstream, conflict.branch)


def prefer_branch(conflict: Conflict) -> bytes:
    hunks = conflict.hunks()
    return b"".join(hunk.theirs for hunk in hunks) if hunks else conflict.branch


def overrule_layout(conflict: Conflict) -> bytes | None:
    """The branch's lines win over lines that upstream only laid out differently than we did."""
    if not is_plain_python(conflict.path) or not conflict.path.endswith(PYTHON_SUFFIXES):
        return None
    whole = [Hunk(conflict.upstream, conflict.base, conflict.branch)]
    for hunks in (conflict.hunks() or whole, whole):
        ours, base, theirs = (b"".join(side) for side in zip(*hunks, strict=True))
        if all(same_characters(hunk.ours, hunk.base) for hunk in hunks) and same_code(base, ours):
            return theirs
    return None


def pick(
    store: Store,
    before: str,
    after: str,
    onto: str,
    resolvers: Sequence[Resolver],
    as_merge: bool = False,
) -> Merged:
    """Apply to the tree `onto` the change from `before` to `after`.

    To a merge driver, "ours" is upstream in a rebase, and the branch in a merge.
    """
    merged = merge_trees(store, before, *((after, onto) if as_merge else (onto, after)))
    resolved = {}
    for path, stages in merged.conflicts.items():
        if len(stages) == 3 and all(item.is_file for item in stages.values()):
            texts = (
                store.read(stages[stage].oid) for stage in ((1, 3, 2) if as_merge else (1, 2, 3))
            )
            conflict = Conflict(store, merged.tree, path, *texts)
            answers = (resolver(conflict) for resolver in resolvers)
            if (answer := next((text for text in answers if text is not None), None)) is not None:
                resolved[path] = answer
    if not resolved:
        return merged
    left = {path: stages for path, stages in merged.conflicts.items() if path not in resolved}
    return Merged(
        store.rewritten(merged.tree, resolved), left, not left, merged.labels, tuple(resolved)
    )


def force(store: Store, before: str, after: str, onto: str) -> str:
    """Like `pick`, for a conflict that a later commit of the branch is known to settle."""
    merged = pick(store, before, after, onto, [recount, prefer_branch])
    return store.edited(merged.tree, {p: stages.get(3) for p, stages in merged.conflicts.items()})


def replay(
    store: Store,
    trees: Sequence[str],
    onto: str,
    *resolvers: Resolver,
    skipped: Container[int] = (),
    as_merge: bool = False,
) -> Iterator[Merged]:
    """Each change in turn, up to and including the first that conflicts."""
    for n, (before, after) in enumerate(pairwise(trees)):
        wanted = before if n in skipped else after
        merged = pick(store, before, wanted, onto, [recount, *resolvers], as_merge)
        yield merged
        if not merged.is_clean:
            return
        onto = merged.tree


def advance(
    store: Store,
    trees: Sequence[str],
    onto: str,
    *resolvers: Resolver,
    whole: Container[int] = (),
    as_merge: bool = False,
) -> list[str]:
    """The same changes on a base that is `onto`, but for the files that conflict.

    Those stay behind, in the base too, so every later merge still sees both sides' changes.
    For the changes numbered in `whole`, so do the files where `onto` has made the same edit:
    if upstream took that edit back later, the branch's would be gone with it.
    """
    held: set[str] = set()
    while True:
        moved = [series.taking(store, onto, trees[0], held)]
        for n, merged in enumerate(replay(store, trees, moved[0], *resolvers, as_merge=as_merge)):
            stuck = set(merged.conflicts)
            if merged.is_clean and n in whole:
                change, applied = (trees[n], trees[n + 1]), (moved[-1], merged.tree)
                stuck = series.absorbed(store, change, applied, merged.resolved)
            more = with_other_names(store, stuck, [onto, *trees]) - held if stuck else set()
            if more or not merged.is_clean:
                break
            moved.append(merged.tree)
        else:
            return moved
        if not more:  # the conflict is over a directory
            return list(trees)
        held |= more


def with_other_names(store: Store, paths: Collection[str], trees: Sequence[str]) -> set[str]:
    renames = [set(pair) for step in pairwise(trees) for pair in store.renames(*step).items()]
    names = set(paths)
    while more := {name for pair in renames if pair & names for name in pair} - names:
        names |= more
    return names
