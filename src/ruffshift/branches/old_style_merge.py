"""Merging in the old layout what conflicts in the new one.

Two edits that were lines apart can share a line once the reformat has joined them. So for each file
that still conflicts, upstream's later edits are put in the old style too.
"""

from collections.abc import Mapping, Sequence

from ruffshift.branches.replay import advance, overrule_layout
from ruffshift.branches.restyle import Restyling, restyle
from ruffshift.branches.same_edit import same_edit
from ruffshift.branches.series import Series, with_paths_from
from ruffshift.branches.similarity import parses
from ruffshift.git.merging import Hunk, count_conflicts, join_hunks, merge_texts
from ruffshift.git.store import Store


def merge_in_old_style(series: Series, upstream: str, restylings: Sequence[Restyling]) -> Series:
    """The base of `series` is the tree `upstream`, but for the files that conflict.

    Each is tried in the style from before each of the restylings that changed it.
    """
    tried: set[str] = set()
    for first in range(len(restylings)):
        old_style_texts = {}
        for path in series.store.differences(series.base, upstream):
            # Only one attempt is spent on a file that is sure to keep a conflict.
            text = _upstream_in_old_style(path, series, upstream, restylings[first:], path in tried)
            if text is None:
                continue
            tried.add(path)
            if text != series.store.content(restylings[first].before.base, path):
                old_style_texts[path] = text
        series = _retry(series, upstream, restylings[first:], old_style_texts)
    return series


def _retry(
    series: Series,
    upstream: str,
    restylings: Sequence[Restyling],
    old_style_texts: Mapping[str, bytes],
) -> Series:
    """These files go through `restylings` a second time, and each keeps the better result."""
    store = series.store
    if not old_style_texts:
        return series
    names = {path: series.all_names([path], upstream) for path in old_style_texts}

    # The second attempt starts just before the reformat, with only the changes to these files.
    old = restylings[0].before
    every_name = set().union(*names.values())
    trees = [with_paths_from(store, old.base, tree, every_name) for tree in old.trees]
    retried = advance(Series(store, trees), store.rewritten(old.base, old_style_texts))
    for restyling in restylings:
        retried = restyle(retried, restyling.reformat, with_new_files=False).after
    retried = advance(retried, upstream, [overrule_layout, same_edit])

    still_conflicting = store.differences(retried.base, upstream)
    improved: set[str] = set()
    for path, its_names in names.items():
        if its_names.isdisjoint(still_conflicting):
            if not any(_is_broken_by_merge(name, series, retried) for name in its_names):
                improved |= its_names
        elif its_names == {path}:  # conflicts can be counted only in a file that kept its name
            conflicts_left = _conflicts_in(path, retried, upstream)
            is_better = conflicts_left < _conflicts_in(path, series, upstream)
            if is_better and not _is_broken_by_merge(path, series, retried):
                improved.add(path)
    trees = []
    for first_attempt, second_attempt in zip(series.trees, retried.trees, strict=True):
        trees.append(with_paths_from(store, first_attempt, second_attempt, improved))
    return Series(store, trees)


def _is_broken_by_merge(path: str, first: Series, second: Series) -> bool:
    before = first.store.content(first.tip, path) or b""
    after = first.store.content(second.tip, path) or b""
    return not parses(after) and parses(before)


def _upstream_in_old_style(
    path: str, series: Series, upstream: str, restylings: Sequence[Restyling], must_merge: bool
) -> bytes | None:
    """Upstream's newest version of a file, as it would be without any of `restylings`."""
    from ruffshift.branches.old_layout.file import in_old_style  # only a conflict needs it

    store = series.store
    first = restylings[0]
    old = store.content(first.before.base, path)
    if old == store.content(first.after.base, path):  # then that is not what made it conflict
        return None
    text = store.content(upstream, store.renames(series.base, upstream).get(path, path))
    if not old or not store.item(series.base, path):
        return None
    for restyling in reversed(restylings):
        before, after = _in_both_styles(path, restyling)
        if text and before and after:
            text = in_old_style(before, after, text)
    if not text:
        return None
    branch_text = store.content(first.before.tip, path) or old
    hunks = merge_texts(store, old, text, branch_text)
    if count_conflicts(hunks):
        if must_merge:
            return None
        text = _without_conflicting_hunks(store, hunks, old, branch_text) or text
    return text


def _in_both_styles(path: str, restyling: Restyling) -> tuple[bytes | None, bytes | None]:
    """A version of upstream's, before and after. The branch's base may lag behind upstream."""
    store = restyling.before.store
    commit = restyling.reformat.commit
    before = store.content(restyling.before.base, path)
    upstreams = store.content(restyling.reformat.parent_tree, path)
    if upstreams not in (None, before):
        return upstreams, store.content(commit.tree, path)
    return before, store.content(restyling.after.base, path)


def _without_conflicting_hunks(
    store: Store, hunks: Sequence[Hunk], base: bytes, branch: bytes
) -> bytes | None:
    """Upstream's version without its edits that truly conflict: those are for the user to see."""
    # Let the branch win each conflict, and then take all of the branch's edits out again.
    with_both = join_hunks(hunks).theirs
    reverted = merge_texts(store, base=branch, ours=with_both, theirs=base)
    if not reverted or count_conflicts(reverted):
        return None
    return join_hunks(reverted).ours


def _conflicts_in(path: str, series: Series, upstream: str) -> int:
    store = series.store
    base = store.content(series.base, path) or b""
    ours = store.content(upstream, path) or b""
    theirs = store.content(series.tip, path) or b""
    return count_conflicts(merge_texts(store, base, ours, theirs))
