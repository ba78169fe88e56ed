"""A branch as a series of trees: its base, then the tree after each commit."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ruffshift.git.history_store import Store


def touched(store: Store, trees: Sequence[str]) -> list[str]:
    return sorted({path for pair in pairwise(trees) for path in store.differences(*pair)})


def empty_changes(trees: Sequence[str]) -> set[int]:
    return {n for n, (before, after) in enumerate(pairwise(trees)) if before == after}


def taking(store: Store, tree: str, source: str, paths: Iterable[str]) -> str:
    """`tree`, with `paths` as they are in the tree `source`."""
    return store.edited(tree, {path: store.item(source, path) for path in paths})


def old_names(store: Store, trees: Sequence[str]) -> list[dict[str, str]]:
    """For each tree, the files that were renamed since the first, to the name that they had."""
    names: list[dict[str, str]] = [{}]
    for before, after in pairwise(trees):
        renames = store.renames(before, after)
        stayed = {now: old for now, old in names[-1].items() if store.item(after, now)}
        names.append(stayed | {new: names[-1].get(old, old) for old, new in renames.items()})
    return names
