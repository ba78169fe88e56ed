"""Doing to every version of the branch's files what a reformat did to upstream's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruffshift.branches import parked, series
from ruffshift.branches.imitate import Example, Version, imitate
from ruffshift.branches.reformats import Reformat
from ruffshift.branches.restyle_batch import Done
from ruffshift.branches.similarity import same_characters
from ruffshift.branches.snapshot import Snapshot, is_config
from ruffshift.git.merging import merge_texts
from ruffshift.git.store import Item, Store
from ruffshift.model import UserError
from ruffshift.reformat.proof import prove


class Restyled(NamedTuple):
    trees: list[str]
    files: set[str]  # those of the last tree that went through ruff
    unsorted: dict[str, str]  # to the reason


def restyle(store: Store, trees: Sequence[str], reformat: Reformat, new_files: bool) -> Restyled:
    """With `new_files`, also those that upstream did not have at the time."""
    old_names = series.old_names(store, trees)
    paths = series.touched(store, trees)
    per_tree = [
        [
            Version(path, item, names.get(path, path))
            for path in paths
            if (item := store.item(tree, path))
            and item.is_file
            and reformat.style.is_python_version(path, item)
        ]
        for tree, names in zip(trees, old_names, strict=True)
    ]
    versions = list(dict.fromkeys(version for found in per_tree for version in found))
    before, after = store.tree_of(reformat.commit.parents[0]), reformat.commit.tree
    origins = {version.origin for version in versions}
    examples = {
        path: Example(was, now)
        for path in origins
        if (was := store.item(before, path)) and (now := store.item(after, path))
        if was.is_file and now.is_file
    }
    wanted = {path for path in origins if store.item(before, path)}
    added = origins - wanted if new_files else set()
    wanted |= set(reformat.style.hook_takes("format", added - _set_aside(store, trees, added)))
    versions = [version for version in versions if version.origin in wanted]

    style = _with_branch_files(reformat.style, versions)
    done = imitate(style, versions, examples, reformat.recipe)
    _prove(done, examples)
    items = {v: Item(v.item.mode, store.write(result.text)) for v, result in done.items()}
    items |= _bridge_broken_versions(store, per_tree, items)
    return Restyled(
        [
            store.edited(tree, {v.path: items[v] for v in found if v in items})
            for tree, found in zip(trees, per_tree, strict=True)
        ],
        {version.path for version in per_tree[-1] if version in done},
        {v.path: reason for v in per_tree[-1] if v in done and (reason := done[v].unsorted)},
    )


def _set_aside(store: Store, trees: Sequence[str], paths: set[str]) -> set[str]:
    """Those that the branch itself excluded from formatting, as it would vendored code."""
    changed = store.differences(trees[0], trees[-1]) if paths else {}
    if not any(is_config(path) or path == ".yapfignore" for path in changed):
        return set()
    was, now = (Snapshot(store, trees[n]).keeps_from_formatter(paths) for n in (0, -1))
    return now - was


def _with_branch_files(style: Snapshot, versions: Sequence[Version]) -> Snapshot:
    """Upstream's config, around the branch's modules: the import guard has to read those."""
    store = style.store
    tree = store.edited(style.oid, {version.path: version.item for version in versions})
    renamed = {v.path: v.origin for v in versions if v.path != v.origin}
    return Snapshot(store, parked.inherited(store, tree, renamed), style.version)


def _prove(done: Mapping[Version, Done], examples: Mapping[str, Example]) -> None:
    """Upstream's own versions only serve as the base of a merge."""
    upstreams = {example.before for example in examples.values()}
    histories = {
        f"{version.item.oid}/{version.path}": result.history
        for version, result in done.items()
        if result.history and version.item not in upstreams
    }
    try:
        prove(histories)
    except UserError as error:
        way_out = "Format that file with upstream's ruff, commit, and use `ruffshift merge`."
        raise UserError(error.cause, way_out, (error.path or "").partition("/")[2]) from None


def _bridge_broken_versions(
    store: Store, per_tree: Sequence[Sequence[Version]], items: Mapping[Version, Item]
) -> dict[Version, Item]:
    """Give a version that does not parse its own lines, amid the restyled ones of the one before.

    Left whole in the old style, it would undo the reformat for one commit, and so conflict with
    all that upstream did since. A file that is still broken at the end stays exactly as it is.
    """
    bridged = {}
    last_good: dict[str, Version] = {}
    for version in (version for found in per_tree for version in found):
        if version in items:
            last_good[version.origin] = version
        elif (good := last_good.get(version.origin)) and version not in per_tree[-1]:
            base, ours, theirs = (store.read(i.oid) for i in (good.item, items[good], version.item))
            text = b"".join(hunk.theirs for hunk in merge_texts(store, base, ours, theirs) or [])
            if same_characters(text, theirs):
                bridged[version] = Item(version.item.mode, store.write(text))
    return bridged
