"""Replaying a branch's changes onto another tree, with git's own merge."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from ruffshift.branches import parked
from ruffshift.branches.blame import BLAME_FILE
from ruffshift.branches.series import Series, TreeChange, with_paths_from
from ruffshift.branches.similarity import is_python_source, same_characters, same_code
from ruffshift.git.merging import (
    BASE,
    OURS,
    THEIRS,
    Hunk,
    Merged,
    join_hunks,
    merge_texts,
    merge_trees,
)
from ruffshift.git.store import Item, Store
from ruffshift.paths import name_of


class TextConflict(NamedTuple):
    """A conflict over the lines of a file that both sides have."""

    store: Store
    tree: str  # the rest of the merge
    path: str
    base: bytes
    upstream: bytes
    branch: bytes

    def hunks(self) -> list[Hunk]:
        """Ours is upstream, and theirs is the branch."""
        return merge_texts(self.store, self.base, self.upstream, self.branch)


Resolver = Callable[[TextConflict], bytes | None]
"""Gives the merged file, or None if the conflict is not of its kind."""


def keep_both_settings(conflict: TextConflict) -> bytes | None:
    from ruffshift.branches import config_merge  # it loads a YAML parser

    return config_merge.merged(conflict.path, conflict.base, conflict.upstream, conflict.branch)


def overrule_layout(conflict: TextConflict) -> bytes | None:
    """The branch's lines win over lines that upstream only laid out differently than we did."""
    if not is_python_source(conflict.path):
        return None
    hunks = conflict.hunks()
    if hunks and all(same_characters(hunk.ours, hunk.base) for hunk in hunks):
        whole = join_hunks(hunks)
        if same_code(whole.base, whole.ours):
            return whole.theirs
    # A line that upstream moved out of a hunk is only accounted for in the whole file.
    if same_code(conflict.base, conflict.upstream):
        return conflict.branch
    return None


def _keep_both_blame_lines(conflict: TextConflict) -> bytes | None:
    hunks = conflict.hunks() if name_of(conflict.path) == BLAME_FILE else []
    if not hunks:
        return None
    lines = []
    for hunk in hunks:
        ours, base, theirs = (set(text.splitlines()) for text in hunk)
        lines += _lines_but(hunk.ours, base - theirs) + _lines_but(hunk.theirs, base | ours)
    return b"".join(lines)


def _lines_but(text: bytes, left_out: Container[bytes]) -> list[bytes]:
    return [line for line in text.splitlines(keepends=True) if line.rstrip(b"\r\n") not in left_out]


def _recount_parked(conflict: TextConflict) -> bytes | None:
    store, tree, path, base, upstream, branch = conflict
    return parked.merge_entries(store, tree, path, base, upstream, branch)


def _prefer_branch(conflict: TextConflict) -> bytes:
    if hunks := conflict.hunks():
        return join_hunks(hunks).theirs
    return conflict.branch


def apply(
    store: Store,
    change: TreeChange,
    onto: str,
    resolvers: Sequence[Resolver] = (),
    as_merge: bool = False,
) -> Merged:
    """Conflicts in parked entries and the blame file are resolved, and what `resolvers` can."""
    # To a merge driver, "ours" is the branch in a merge, and upstream in a rebase.
    if as_merge:
        merged = merge_trees(store, change.before, ours=change.after, theirs=onto)
        stage_order = (BASE, THEIRS, OURS)
    else:
        merged = merge_trees(store, change.before, ours=onto, theirs=change.after)
        stage_order = (BASE, OURS, THEIRS)

    resolved = {}
    for path, stages in merged.conflicts.items():
        if not {OURS, THEIRS} <= stages.keys() or not all(i.is_file for i in stages.values()):
            continue
        texts = {stage: store.read(item.oid) for stage, item in stages.items()}
        base, upstream, branch = (texts.get(stage, b"") for stage in stage_order)
        conflict = TextConflict(store, merged.tree, path, base, upstream, branch)
        applicable: list[Resolver] = [_recount_parked, _keep_both_blame_lines]
        if BASE in stages:  # otherwise both sides added the file
            applicable += resolvers
        for resolver in applicable:
            text = resolver(conflict)
            if text is not None:
                resolved[path] = text
                break
    if not resolved:
        return merged
    left = {path: stages for path, stages in merged.conflicts.items() if path not in resolved}
    tree = store.rewritten(merged.tree, resolved)
    return Merged(tree, left, is_clean=not left, labels=merged.labels, resolved=tuple(resolved))


def apply_by_force(store: Store, change: TreeChange, onto: str) -> str:
    """The change wins each conflict. For when a later commit of the branch settles them anyway."""
    merged = apply(store, change, onto, [_prefer_branch])
    branch_items = {path: stages.get(THEIRS) for path, stages in merged.conflicts.items()}
    return store.edited(merged.tree, branch_items)


def advance(
    series: Series,
    onto: str,
    resolvers: Sequence[Resolver] = (),
    as_merge: bool = False,
    kept_whole: Container[int] = (),
) -> Series:
    """The same changes on a base that is `onto`, but for the files that conflict.

    Those are held back, in the base too, so every later merge still sees both sides' changes.
    For the changes numbered in `kept_whole`, so are the files where `onto` has made the same edit:
    if upstream took that edit back later, the branch's would be gone with it.
    """
    store = series.store
    held_back: set[str] = set()
    while True:
        trees = [with_paths_from(store, onto, series.base, held_back)]
        for number, change in enumerate(series.changes):
            merged = apply(store, change, trees[-1], resolvers, as_merge)
            blocked = set(merged.conflicts)
            if merged.is_clean and number in kept_whole:
                applied = TreeChange(trees[-1], merged.tree)
                blocked = _partly_applied_paths(store, change, applied, merged.resolved)
            newly_blocked = series.all_names(blocked, onto) - held_back
            if newly_blocked:
                held_back |= newly_blocked
                break  # and start again without them
            if not merged.is_clean:
                return series  # the conflict is over a directory, so everything is held back
            trees.append(merged.tree)
        else:
            return Series(store, trees)


def _partly_applied_paths(
    store: Store, original: TreeChange, applied: TreeChange, resolved: Container[str]
) -> set[str]:
    """The files where a change, once applied elsewhere, adds or removes less than it did."""
    original_edits = store.differences(original.before, original.after)
    applied_edits = store.differences(applied.before, applied.after)
    no_edit = (None, None)
    paths = set()
    total_shortfall: Counter[bytes] = Counter()
    for path in original_edits.keys() | applied_edits.keys():
        if path in resolved or original_edits.get(path) == applied_edits.get(path):
            continue
        shortfall = _net_lines(store, *original_edits.get(path, no_edit))
        shortfall.subtract(_net_lines(store, *applied_edits.get(path, no_edit)))
        total_shortfall.update(shortfall)
        if path not in applied_edits or any(shortfall.values()):
            paths.add(path)
    # Where upstream renamed a file, what one name lacks the other name has.
    if len(original_edits) == len(applied_edits) and not any(total_shortfall.values()):
        return set()
    return paths


def _net_lines(store: Store, before: Item | None, after: Item | None) -> Counter[bytes]:
    """How often an edit adds each line. The count of a line that it removes is negative."""
    lines = Counter(_lines(store, after))
    lines.subtract(_lines(store, before))
    return lines


def _lines(store: Store, item: Item | None) -> list[bytes]:
    """The mode counts as a line, and so does the hash of a link or a submodule."""
    if item is None:
        return []
    if not item.is_file:
        return [item.mode.encode(), item.oid.encode()]
    return [item.mode.encode(), *store.read(item.oid).splitlines(keepends=True)]
