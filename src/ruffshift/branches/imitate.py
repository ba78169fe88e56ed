"""Working out what a reformat did to a file, and doing the same to the branch's versions of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruffshift.branches import restyle_batch
from ruffshift.branches.restyle_batch import Done, Job, Recipe
from ruffshift.branches.similarity import distance
from ruffshift.branches.snapshot import Snapshot
from ruffshift.git.store import Item
from ruffshift.model import SORT_RULE, UNUSED_IMPORT

_MAX_FIX_ROUNDS = 3


class Version(NamedTuple):
    path: str
    item: Item
    origin: str  # its name upstream


class Example(NamedTuple):
    """A file of upstream's, before and after the reformat."""

    before: Item
    after: Item


def imitate(
    style: Snapshot, versions: Sequence[Version], examples: Mapping[str, Example], usual: Recipe
) -> dict[Version, Done]:
    """Restyle in the usual way, then again wherever that does not give what upstream has."""
    trials = {path: Job(path, example.before, usual) for path, example in examples.items()}
    jobs = {version: Job(version.path, version.item, usual) for version in versions}
    done = restyle_batch.run(style, [*trials.values(), *jobs.values()])
    missed = {
        path: example
        for path, example in examples.items()
        if trials[path] not in done or _off_by(style, done[trials[path]], example)
    }
    # A file that the reformat passed over was outside its scope.
    passed_over = {path for path, (before, after) in missed.items() if before.oid == after.oid}
    jobs = {v: job for v, job in jobs.items() if v.origin not in passed_over and job in done}
    puzzles = {p: trials[p] for p in missed if p not in passed_over and trials[p] in done}
    puzzles = _with_fixes(style, puzzles, examples, done)
    recipes = _with_layout(style, puzzles, examples, done)
    for version, job in jobs.items():
        if recipe := recipes.get(version.origin):
            # An import that only the branch leaves unused may be there for its side effect.
            own = _unused_imports(done[job]) - _unused_imports(done[trials[version.origin]])
            jobs[version] = job._replace(recipe=recipe._replace(spared_imports=own))
    done |= restyle_batch.run(style, (job for job in jobs.values() if job not in done))
    for version, job in jobs.items():
        # Upstream answered for the sort of its own imports, and not for that of the branch's.
        if done[job].overruled:
            trial = trials[version.origin]._replace(recipe=recipes[version.origin])
            if not done[job].overruled <= done[trial].overruled:
                jobs[version] = job._replace(recipe=job.recipe._replace(sorts_regardless=False))
    done |= restyle_batch.run(style, (job for job in jobs.values() if job not in done))
    return {version: done[job] for version, job in jobs.items()}


def _with_fixes(
    style: Snapshot, trials: dict[str, Job], examples: Mapping[str, Example], done: dict[Job, Done]
) -> dict[str, Job]:
    """Add each rule that could be fixed before the reformat, and had nothing to fix after it."""
    afters = {
        path: job._replace(item=examples[path].after)
        for path, job in trials.items()
        if _fixable(done[job])
    }
    spared = {
        job.path: _fixable(left) for job, left in restyle_batch.run(style, afters.values()).items()
    }
    trials = dict(trials)
    for _ in range(_MAX_FIX_ROUNDS):  # one fix can call for another, as by leaving an import unused
        for path in spared:
            job = trials[path]
            rules = job.recipe.fixes | (_fixable(done[job]) - spared[path])
            trials[path] = job._replace(recipe=job.recipe._replace(fixes=rules))
        done |= restyle_batch.run(style, (job for job in trials.values() if job not in done))
    return trials


def _with_layout(
    style: Snapshot, trials: dict[str, Job], examples: Mapping[str, Example], done: dict[Job, Done]
) -> dict[str, Recipe]:
    """Try the other ways to lay each file out, and keep the one that comes closest."""
    choices = {}
    for path, job in trials.items():
        recipe = job.recipe
        ways = [recipe]
        if _off_by(style, done[job], examples[path]):
            ways += [recipe._replace(sorts=False), recipe._replace(formats=not recipe.formats)]
            if done[job].unsorted:
                ways.append(recipe._replace(sorts_regardless=True))
            if b"yapf:" in style.store.read(job.item.oid):
                ways += [way._replace(drops_pragmas=not way.drops_pragmas) for way in ways]
        choices[path] = [job._replace(recipe=way) for way in ways]
    done |= restyle_batch.run(
        style, (job for jobs in choices.values() for job in jobs if job not in done)
    )
    return {
        path: min(jobs, key=lambda job: _off_by(style, done[job], examples[job.path])).recipe
        for path, jobs in choices.items()
    }


def _fixable(result: Done) -> set[str]:
    return {finding.code for finding in result.findings if finding.fix == "safe"} - {SORT_RULE}


def _unused_imports(result: Done) -> frozenset[str]:
    return frozenset(f.message for f in result.findings if f.code == UNUSED_IMPORT)


def _off_by(style: Snapshot, result: Done, example: Example) -> int:
    return distance(result.text, style.store.read(example.after.oid))
