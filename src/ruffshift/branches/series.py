"""A branch as a series of trees: its base, then the tree after each commit."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from ruffshift.git.store import Item, Store


def touched(store: Store, trees: Sequence[str]) -> list[str]:
    return sorted({path for pair in pairwise(trees) for path in store.differences(*pair)})


def empty_changes(trees: Sequence[str]) -> set[int]:
    return {n for n, (before, after) in enumerate(pairwise(trees)) if before == after}


def free_of_the_rest(store: Store, trees: Sequence[str], numbers: Collection[int]) -> set[int]:
    """Those changes that follow no other on their files: one may bring back what that undid."""
    free = set()
    taken_up: set[str] = set()
    for n, pair in enumerate(pairwise(trees)):
        paths = store.differences(*pair)
        if n in numbers and taken_up.isdisjoint(paths):
            free.add(n)
        else:
            taken_up.update(paths)
    return free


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


def absorbed(
    store: Store, change: tuple[str, str], applied: tuple[str, str], but: Collection[str]
) -> set[str]:
    """The files where a change, once applied elsewhere, adds or removes less than it did."""
    wanted, got = store.differences(*change), store.differences(*applied)
    moved = [p for p in wanted.keys() | got if wanted.get(p) != got.get(p) and p not in but]
    gains = {}
    total: Counter[bytes] = Counter()
    for path in moved:
        (was, now), (base, result) = (side.get(path, (None, None)) for side in (wanted, got))
        gains[path] = gain = _lines(store, now) + _lines(store, base)
        gain.subtract(_lines(store, was) + _lines(store, result))
        total.update(gain)
    # A rename only moves the difference from one name to another.
    if len(wanted) == len(got) and not any(total.values()):
        return set()
    return {path for path in moved if path not in got or any(gains[path].values())}


def _lines(store: Store, item: Item | None) -> Counter[bytes]:
    if item is None:
        return Counter()
    content = store.read(item.oid) if item.is_file else item.oid.encode()
    return Counter([item.mode.encode(), *content.splitlines(keepends=True)])
