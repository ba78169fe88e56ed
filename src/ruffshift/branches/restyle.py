"""Doing to every version of the branch's files what a reformat did to upstream's."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from ruffshift.branches import parked
from ruffshift.branches.file_versions import FileVersion, python_versions, versions_in_scope
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.restyle_batch import BatchRestyler, RestyleResult
from ruffshift.branches.series import Series
from ruffshift.branches.similarity import distance, same_characters
from ruffshift.branches.trials import Trial, first_trials, restyle_like_upstream
from ruffshift.git.merging import count_conflicts, join_hunks, merge_texts
from ruffshift.git.store import Item, Store
from ruffshift.reformat.proof import UnprovenError, prove


class Restyling(NamedTuple):
    reformat: Reformat
    before: Series
    after: Series
    files: set[str]  # those of the last tree that went through ruff
    unsorted: dict[str, str]  # those whose imports kept their order, to the reason
    left_alone: dict[str, str]  # those that are as the branch had them, to the reason
    picked: Set[int] = frozenset()  # the changes that upstream got afterwards, in the new style


def restyle(series: Series, reformat: Reformat, with_new_files: bool) -> Restyling:
    """New files are those that upstream did not have at the time."""
    store = series.store
    per_tree = python_versions(series, reformat.style)
    versions = versions_in_scope(series, per_tree, reformat, with_new_files)
    if not versions:
        return Restyling(reformat, series, series, set(), {}, {})
    trials = first_trials(versions, reformat)

    upstreams = _without_paid_rules(reformat)
    restyler = BatchRestyler(_with_branch_files(upstreams, versions), upstreams)
    results = restyle_like_upstream(restyler, versions, trials, reformat.recipe)
    results |= _without_unproven_changes(results, trials.values())
    if reformat.is_payoff:
        worth_it = _worth_paying_off(store, per_tree, results, trials)
        results = {v: result for v, result in results.items() if v.origin in worth_it}

    new_items = {}
    for version, result in results.items():
        new_items[version] = Item(version.item.mode, store.write(result.text))
    new_items |= _restyle_broken_versions(store, per_tree, new_items)
    trees = []
    for tree, its_versions in zip(series.trees, per_tree, strict=True):
        changes = {v.path: new_items[v] for v in its_versions if v in new_items}
        trees.append(store.edited(tree, changes))

    at_tip = {version.path: results[version] for version in per_tree[-1] if version in results}
    unsorted = {path: result.unsorted for path, result in at_tip.items() if result.unsorted}
    left_alone = {path: result.left_alone for path, result in at_tip.items() if result.left_alone}
    files = at_tip.keys() - left_alone.keys()
    return Restyling(reformat, series, Series(store, trees), files, unsorted, left_alone)


def _without_paid_rules(reformat: Reformat) -> PinnedTree:
    style, paid = reformat.style, reformat.recipe.paid
    if not paid:
        return style
    paths = reformat.commit.paths if reformat.is_payoff else style.paths
    tree = style.store.remembered(
        (_without_paid_rules, reformat.commit.oid, style.oid, paid),
        lambda: parked.without_rules(style.store, style.oid, paid, paths),
    )
    return style.derived(tree)


def _with_branch_files(style: PinnedTree, versions: Sequence[FileVersion]) -> PinnedTree:
    """Upstream's config, around the branch's modules: the import guard has to read those."""
    store = style.store
    tree = store.edited(style.oid, {version.path: version.item for version in versions})
    old_names = {v.path: v.origin for v in versions if v.path != v.origin}
    return style.derived(parked.copy_to_new_names(store, tree, old_names))


def _without_unproven_changes(
    results: Mapping[FileVersion, RestyleResult], trials: Iterable[Trial]
) -> dict[FileVersion, RestyleResult]:
    """The versions that fail the proof, each as it came.

    Upstream's own need no proof, as they only serve as the base of a merge.
    """
    upstream_items = {trial.job.item for trial in trials}
    histories = {}
    for version, result in results.items():
        if result.history and version.item not in upstream_items:
            histories[_unique_name(version)] = result.history
    try:
        prove(histories)
    except UnprovenError as error:
        put_back = {}
        for version, result in results.items():
            if reason := error.reasons.get(name := _unique_name(version)):
                put_back[version] = result._replace(text=histories[name].content, left_alone=reason)
        return put_back
    return {}


def _unique_name(version: FileVersion) -> str:
    return f"{version.item.oid}/{version.path}"


def _worth_paying_off(
    store: Store,
    per_tree: Sequence[Sequence[FileVersion]],
    results: Mapping[FileVersion, RestyleResult],
    trials: Mapping[str, Trial],
) -> set[str]:
    """The files where that helps. In the others, upstream's commit is an edit like any other."""
    tips = {version.origin: version for version in per_tree[-1]}
    worth_it = set()
    for base in per_tree[0]:
        tip = tips.get(base.origin, base)
        if base.origin not in trials or base not in results or tip not in results:
            continue
        if results[base].left_alone or results[tip].left_alone:
            continue
        target = store.read(trials[base.origin].target.oid)
        old_base, old_tip = store.read(base.item.oid), store.read(tip.item.oid)
        new_base, new_tip = results[base].text, results[tip].text
        if distance(new_base, target) >= distance(old_base, target):
            continue
        if new_base != target:
            conflicts = count_conflicts(merge_texts(store, new_base, target, new_tip))
            if conflicts > count_conflicts(merge_texts(store, old_base, target, old_tip)):
                continue
        worth_it.add(base.origin)
    return worth_it


def _restyle_broken_versions(
    store: Store, per_tree: Sequence[Sequence[FileVersion]], new_items: Mapping[FileVersion, Item]
) -> dict[FileVersion, Item]:
    """Give a version that does not parse its own lines, amid the restyled ones of the one before.

    Left whole in the old style, it would undo the reformat for one commit, and so conflict with
    all that upstream did since. A file that is still broken at the end stays exactly as it is.
    """
    items = {}
    last_good: dict[str, FileVersion] = {}
    for versions in per_tree:
        for version in versions:
            if version in new_items:
                last_good[version.origin] = version
                continue
            good = last_good.get(version.origin)
            if good is None or version in per_tree[-1]:
                continue
            broken = store.read(version.item.oid)
            restyled = store.read(new_items[good].oid)
            hunks = merge_texts(store, store.read(good.item.oid), restyled, broken)
            text = join_hunks(hunks).theirs
            if same_characters(text, broken):
                items[version] = Item(version.item.mode, store.write(text))
    return items
