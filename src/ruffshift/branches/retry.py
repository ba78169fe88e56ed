"""Merging in the old layout what conflicts in the new one.

Two edits that were lines apart can share a line once the reformat has joined them. So for each file
that still conflicts, upstream's later edits are put in the old style too.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.branches import series
from ruffshift.branches.reformats import Reformat
from ruffshift.branches.replay import advance, overrule_layout, with_other_names
from ruffshift.branches.restyle import restyle
from ruffshift.branches.unformat import in_old_style
from ruffshift.git.merging import merge_texts
from ruffshift.git.store import Store


class Stage(NamedTuple):
    reformat: Reformat
    old_trees: Sequence[str]
    new_base: str


def retry_in_old_style(
    store: Store, trees: Sequence[str], upstream: str, stage: Stage
) -> Sequence[str]:
    """`trees` start from the tree `upstream`, but for the files that conflict."""
    old_base = stage.old_trees[0]
    unformatted, names = {}, {}
    for path in store.differences(trees[0], upstream):
        old, formatted = (store.content(tree, path) for tree in (old_base, stage.new_base))
        later = store.content(upstream, store.renames(trees[0], upstream).get(path, path))
        if not (old and formatted and later and store.item(trees[0], path)) or old == formatted:
            continue
        if text := in_old_style(old, formatted, later):
            own = store.content(stage.old_trees[-1], path)
            unformatted[path] = _short_of_conflicts(store, old, text, own) if own else text
            names[path] = with_other_names(store, [path], [upstream, *trees])
    if not unformatted:
        return trees
    every_name = set().union(*names.values())
    retried = [series.taking(store, old_base, tree, every_name) for tree in stage.old_trees]
    retried = advance(store, retried, store.rewritten(old_base, unformatted))
    retried = restyle(store, retried, stage.reformat, new_files=False).trees
    retried = advance(store, retried, upstream, overrule_layout)
    left = store.differences(retried[0], upstream)
    better = {
        name
        for path, aliases in names.items()
        if aliases.isdisjoint(left)
        or (
            aliases == {path}
            and _conflicts(store, retried, upstream, path)
            < _conflicts(store, trees, upstream, path)
        )
        for name in aliases
    }
    return [
        series.taking(store, tree, new, better) for tree, new in zip(trees, retried, strict=True)
    ]


def _short_of_conflicts(store: Store, base: bytes, upstream: bytes, branch: bytes) -> bytes:
    """Upstream's version without its edits that truly conflict: those are for the user to see."""
    hunks = merge_texts(store, base, upstream, branch) or []
    if len(hunks) < 2:
        return upstream
    both = b"".join(hunk.theirs for hunk in hunks)
    undone = merge_texts(store, branch, both, base) or []
    return undone[0].ours if len(undone) == 1 else upstream


def _conflicts(store: Store, trees: Sequence[str], upstream: str, path: str) -> int:
    base, ours, theirs = (store.content(t, path) or b"" for t in (trees[0], upstream, trees[-1]))
    return len(merge_texts(store, base, ours, theirs) or []) // 2
