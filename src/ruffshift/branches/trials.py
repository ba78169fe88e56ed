"""Finding the recipe that a reformat followed for each file, and following it for the branch's.

A reformat made by hand may have done something different to each file. So upstream's own version
is restyled too, as a trial, and the recipe that comes closest to upstream's result is the one used.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ruffshift.branches.file_versions import FileVersion
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.restyle_batch import BatchRestyler, Recipe, RestyleJob, RestyleResult
from ruffshift.branches.similarity import distance
from ruffshift.git.store import Item
from ruffshift.reformat.import_guard import Objection

_MAX_FIX_ROUNDS = 3


class Trial(NamedTuple):
    """An attempt to turn a file of upstream's into what the reformat made of it."""

    job: RestyleJob
    target: Item

    def with_recipe(self, recipe: Recipe) -> "Trial":
        return Trial(self.job._replace(recipe=recipe), self.target)


def first_trials(versions: Sequence[FileVersion], reformat: Reformat) -> dict[str, Trial]:
    """One for each file that upstream had both before and after the reformat."""
    store = reformat.style.store
    parent_tree = reformat.parent_tree
    trials = {}
    for path in sorted({version.origin for version in versions}):
        before = store.item(parent_tree, path)
        after = store.item(reformat.commit.tree, path)
        if before and after and before.is_file and after.is_file:
            trials[path] = Trial(RestyleJob(path, before, reformat.recipe, before), after)
    return trials


def restyle_like_upstream(
    restyler: BatchRestyler,
    versions: Sequence[FileVersion],
    trials: Mapping[str, Trial],
    usual: Recipe,
) -> dict[FileVersion, RestyleResult]:
    """Restyle in the usual way, then again wherever that does not give what upstream has."""
    results = restyler.results
    usual_jobs = {}
    for version in versions:
        job = RestyleJob(version.path, version.item, usual.unpaid)
        if trial := trials.get(version.origin):
            job = trial.job._replace(path=version.path, item=version.item)
        usual_jobs[version] = job
    trial_jobs = [trial.job for trial in trials.values()]
    restyler.run([*trial_jobs, *usual_jobs.values()])

    out_of_scope = set()
    failed = []
    for path, trial in trials.items():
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
            upstreams_unused = results[trials[version.origin].job].unused_imports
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


def _with_upstreams_fixes(restyler: BatchRestyler, trials: Sequence[Trial]) -> list[Trial]:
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


def _with_best_layout(restyler: BatchRestyler, trials: Sequence[Trial]) -> dict[str, Trial]:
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


def _recipes_to_try(restyler: BatchRestyler, trial: Trial) -> list[Recipe]:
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


def _distance_to_target(restyler: BatchRestyler, trial: Trial) -> int:
    return distance(restyler.results[trial.job].text, restyler.style.store.read(trial.target.oid))
