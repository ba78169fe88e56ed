"""Doing to every version of the branch's files what a reformat did to upstream's.

A reformat made by hand may have done something different to each file. So upstream's own version
is restyled too, as a trial, and the recipe that comes closest to upstream's result is the one used.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ruffshift.branches import parked
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.pinned_tree import PinnedTree, is_config
from ruffshift.branches.restyle_batch import BatchRestyler, Recipe, RestyleJob, RestyleResult
from ruffshift.branches.series import Series
from ruffshift.branches.similarity import distance, same_characters
from ruffshift.git.merging import count_conflicts, join_hunks, merge_texts
from ruffshift.git.store import Item, Store
from ruffshift.paths import PYTHON_SUFFIXES
from ruffshift.reformat.import_guard import Objection
from ruffshift.reformat.proof import UnprovenError, prove
from ruffshift.workspace.tree import GitTree

_MAX_FIX_ROUNDS = 3


class Restyling(NamedTuple):
    reformat: Reformat
    before: Series
    after: Series
    files: set[str]  # those of the last tree that went through ruff
    unsorted: dict[str, str]  # those whose imports kept their order, to the reason
    left_alone: dict[str, str]  # those that are as the branch had them, to the reason


class _FileVersion(NamedTuple):
    path: str
    item: Item
    origin: str  # the file's first name in the series, which is upstream's name for it


class _Trial(NamedTuple):
    """An attempt to turn a file of upstream's into what the reformat made of it."""

    job: RestyleJob
    target: Item

    def with_recipe(self, recipe: Recipe) -> "_Trial":
        return _Trial(self.job._replace(recipe=recipe), self.target)


def restyle(series: Series, reformat: Reformat, with_new_files: bool) -> Restyling:
    """New files are those that upstream did not have at the time."""
    store = series.store
    per_tree = _python_versions(series, reformat.style)
    parent_tree = store.tree_of(reformat.commit.parents[0])
    versions = _versions_in_scope(series, per_tree, reformat.style, parent_tree, with_new_files)
    if reformat.is_payoff:
        fixed = set(reformat.commit.paths)
        versions = [version for version in versions if version.origin in fixed]
    if not versions:
        return Restyling(reformat, series, series, set(), {}, {})
    trials = _first_trials(versions, parent_tree, reformat)

    upstreams = _without_paid_rules(reformat)
    restyler = BatchRestyler(_with_branch_files(upstreams, versions), upstreams)
    results = _restyle_like_upstream(restyler, versions, trials, reformat.recipe)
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


def _python_versions(series: Series, style: PinnedTree) -> list[list[_FileVersion]]:
    """For each tree, its version of each Python file that the series touches."""
    paths = sorted(series.touched_paths())
    per_tree = []
    for tree, old_names in zip(series.trees, series.old_names(), strict=True):
        versions = []
        for path in paths:
            item = series.store.item(tree, path)
            if item and item.is_file and _is_python(path, item, style):
                versions.append(_FileVersion(path, item, old_names.get(path, path)))
        per_tree.append(versions)
    return per_tree


def _is_python(path: str, item: Item, style: PinnedTree) -> bool:
    """That depends on upstream's config, and on this version's shebang and run bit."""
    if path.endswith(PYTHON_SUFFIXES):  # spares writing a tree
        return True
    tree = style.store.edited(style.oid, {path: item})
    return GitTree(style.store, tree).is_python(path)


def _versions_in_scope(
    series: Series,
    per_tree: Sequence[Sequence[_FileVersion]],
    style: PinnedTree,
    parent_tree: str,
    with_new_files: bool,
) -> list[_FileVersion]:
    """Those of the files that upstream had, and of the new files that its formatter would get."""
    store = series.store
    distinct: dict[_FileVersion, None] = {}
    in_scope = set()
    new_file_tags = {}
    for tree, versions in zip(series.trees, per_tree, strict=True):
        for version in versions:
            distinct[version] = None
            if store.item(parent_tree, version.origin):
                in_scope.add(version.origin)
            elif with_new_files:
                new_file_tags[version.origin] = GitTree(store, tree).tags(version.path)
    new_files = set(style.given_to_ruff_hook("format", new_file_tags))
    in_scope |= new_files - excluded_by_branch(series, new_files)
    return [version for version in distinct if version.origin in in_scope]


def excluded_by_branch(series: Series, paths: Collection[str]) -> set[str]:
    """Those that the branch itself excluded from formatting, as it would vendored code."""
    if not paths:
        return set()
    changed = series.store.differences(series.base, series.tip)
    if not any(is_config(path) or path == ".yapfignore" for path in changed):
        return set()
    excluded_before = _excluded_from_formatting(PinnedTree(series.store, series.base), paths)
    excluded_now = _excluded_from_formatting(PinnedTree(series.store, series.tip), paths)
    return excluded_now - excluded_before


def _excluded_from_formatting(tree: PinnedTree, paths: Collection[str]) -> set[str]:
    """Those that a pattern leaves out, in the hooks, ruff's config or yapf's ignore lists.

    The hooks' file types do not count: yapf never got a stub, and yet a branch can exclude one.
    """
    from ruffshift.legacy.tool import fnmatcher
    from ruffshift.legacy.yapf import ignored_patterns

    hook_filters = []
    for hook_file in tree.hook_files:
        for hook in hook_file.hooks:
            if hook.ruff_step == "format" or hook.id == "yapf":
                hook_filters.append(hook_file.path_filter(hook))
    _, patterns = ignored_patterns(tree.read)
    yapf_ignores = fnmatcher(patterns)
    excluded = set()
    for path in paths:
        hooks_skip = bool(hook_filters) and not any(passes(path) for passes in hook_filters)
        if hooks_skip or yapf_ignores(path):
            excluded.add(path)
            continue
        config = tree.configs.governing(path)
        if config and config.excludes(path, "format"):
            excluded.add(path)
    return excluded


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


def _with_branch_files(style: PinnedTree, versions: Sequence[_FileVersion]) -> PinnedTree:
    """Upstream's config, around the branch's modules: the import guard has to read those."""
    store = style.store
    tree = store.edited(style.oid, {version.path: version.item for version in versions})
    old_names = {v.path: v.origin for v in versions if v.path != v.origin}
    return style.derived(parked.copy_to_new_names(store, tree, old_names))


def _first_trials(
    versions: Sequence[_FileVersion], parent_tree: str, reformat: Reformat
) -> dict[str, _Trial]:
    """One for each file that upstream had both before and after the reformat."""
    store = reformat.style.store
    trials = {}
    for path in sorted({version.origin for version in versions}):
        before = store.item(parent_tree, path)
        after = store.item(reformat.commit.tree, path)
        if before and after and before.is_file and after.is_file:
            trials[path] = _Trial(RestyleJob(path, before, reformat.recipe, before), after)
    return trials


def _restyle_like_upstream(
    restyler: BatchRestyler,
    versions: Sequence[_FileVersion],
    first_trials: Mapping[str, _Trial],
    usual: Recipe,
) -> dict[_FileVersion, RestyleResult]:
    """Restyle in the usual way, then again wherever that does not give what upstream has."""
    results = restyler.results
    usual_jobs = {}
    for version in versions:
        job = RestyleJob(version.path, version.item, usual.unpaid)
        if trial := first_trials.get(version.origin):
            job = trial.job._replace(path=version.path, item=version.item)
        usual_jobs[version] = job
    trial_jobs = [trial.job for trial in first_trials.values()]
    restyler.run([*trial_jobs, *usual_jobs.values()])

    out_of_scope = set()
    failed = []
    for path, trial in first_trials.items():
        if trial.job in results and _distance_to_target(restyler, trial) == 0:
            continue
        if trial.job.item.oid == trial.target.oid:  # the reformat passed this file over
            out_of_scope.add(path)
        elif trial.job in results:
            failed.append(trial)
    best_trials = _with_best_layout(restyler, _with_upstreams_fixes(restyler, failed))

    jobs = {}
    for version, job in usual_jobs.items():
        if version.origin in out_of_scope or job not in results:
            continue
        if best := best_trials.get(version.origin):
            # An import that only the branch leaves unused may be there for its side effect.
            upstreams_unused = results[first_trials[version.origin].job].unused_imports
            own_unused = results[job].unused_imports - upstreams_unused
            job = job._replace(recipe=best.job.recipe._replace(spared_imports=own_unused))
        jobs[version] = job
    restyler.run(jobs.values())

    # Upstream answered for the sort of its own imports, and not for that of the branch's.
    for version, job in jobs.items():
        best = best_trials.get(version.origin)
        if best and _has_new_objection(results[job].objections, results[best.job].objections):
            guarded = job.recipe._replace(sorts_in_doubt=False, sorts_regardless=False)
            jobs[version] = job._replace(recipe=guarded)
    restyler.run(jobs.values())
    return {version: results[job] for version, job in jobs.items()}


def _has_new_objection(own: Collection[Objection], upstreams: Collection[Objection]) -> bool:
    """A module that upstream moved past others may move past the branch's too."""
    moved: set[str] = set()
    for objection in upstreams:
        moved.update(objection.modules)
    return any(each not in upstreams and moved.isdisjoint(each.modules) for each in own)


def _with_upstreams_fixes(restyler: BatchRestyler, trials: Sequence[_Trial]) -> list[_Trial]:
    """Add each rule that could be fixed before the reformat, and had nothing to fix after it."""
    results = restyler.results
    target_jobs = {}
    for job, target in trials:
        if results[job].fixable_rules:
            target_jobs[job.path] = job._replace(item=target)
    restyler.run(target_jobs.values())
    left_unfixed = {}
    for path, job in target_jobs.items():
        if job in results:
            left_unfixed[path] = results[job].fixable_rules

    by_path = {trial.job.path: trial for trial in trials}
    for _ in range(_MAX_FIX_ROUNDS):  # one fix can call for another, as by leaving an import unused
        for path, unfixed in left_unfixed.items():
            job = by_path[path].job
            fixes = job.recipe.fixes | (results[job].fixable_rules - unfixed)
            by_path[path] = by_path[path].with_recipe(job.recipe._replace(fixes=fixes))
        restyler.run([trial.job for trial in by_path.values()])
    return list(by_path.values())


def _with_best_layout(restyler: BatchRestyler, trials: Sequence[_Trial]) -> dict[str, _Trial]:
    """Try the other ways to lay each file out, and keep the one that comes closest."""
    choices = {}
    jobs = []
    for trial in trials:
        variants = [trial.with_recipe(recipe) for recipe in _recipes_to_try(restyler, trial)]
        choices[trial.job.path] = variants
        jobs += [variant.job for variant in variants]
    restyler.run(jobs)
    best = {}
    for path, variants in choices.items():
        best[path] = min(variants, key=lambda variant: _distance_to_target(restyler, variant))
    return best


def _recipes_to_try(restyler: BatchRestyler, trial: _Trial) -> list[Recipe]:
    """The trial's own comes first, and so wins a tie."""
    recipe = trial.job.recipe
    if _distance_to_target(restyler, trial) == 0:
        return [recipe]
    recipes = [recipe, recipe._replace(sorts=False), recipe._replace(formats=not recipe.formats)]
    if recipe.paid:
        recipes += [recipe.unpaid, recipe._replace(paid_unsafely=frozenset())]
    if restyler.results[trial.job].unsorted:
        recipes += [recipe._replace(sorts_in_doubt=True), recipe._replace(sorts_regardless=True)]
    if b"yapf:" in restyler.style.store.read(trial.job.item.oid):
        recipes += [each._replace(drops_pragmas=not recipe.drops_pragmas) for each in recipes]
    return recipes


def _distance_to_target(restyler: BatchRestyler, trial: _Trial) -> int:
    return distance(restyler.results[trial.job].text, restyler.style.store.read(trial.target.oid))


def _without_unproven_changes(
    results: Mapping[_FileVersion, RestyleResult], trials: Iterable[_Trial]
) -> dict[_FileVersion, RestyleResult]:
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


def _unique_name(version: _FileVersion) -> str:
    return f"{version.item.oid}/{version.path}"


def _worth_paying_off(
    store: Store,
    per_tree: Sequence[Sequence[_FileVersion]],
    results: Mapping[_FileVersion, RestyleResult],
    trials: Mapping[str, _Trial],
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
    store: Store, per_tree: Sequence[Sequence[_FileVersion]], new_items: Mapping[_FileVersion, Item]
) -> dict[_FileVersion, Item]:
    """Give a version that does not parse its own lines, amid the restyled ones of the one before.

    Left whole in the old style, it would undo the reformat for one commit, and so conflict with
    all that upstream did since. A file that is still broken at the end stays exactly as it is.
    """
    items = {}
    last_good: dict[str, _FileVersion] = {}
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
