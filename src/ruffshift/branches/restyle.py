"""Doing to every version of the branch's files what a reformat did to upstream's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruffshift.branches import batch, parked, series
from ruffshift.branches.batch import Done, Job, Recipe
from ruffshift.branches.reformats import Reformat
from ruffshift.branches.snapshot import Snapshot
from ruffshift.branches.texts import distance, same_characters
from ruffshift.git.history_merge import merge_texts
from ruffshift.git.history_store import Item, Store
from ruffshift.model import UserError
from ruffshift.reformat.layout import SORT_RULE
from ruffshift.reformat.proof import prove


class Restyled(NamedTuple):
    trees: list[str]
    files: set[str]  # those of the last tree that went through ruff
    unsorted: dict[str, str]  # to the reason


class _Version(NamedTuple):
    path: str
    item: Item
    origin: str  # its name upstream


class _Example(NamedTuple):
    """A file of upstream's, before and after the reformat."""

    before: Item
    after: Item


def restyle(store: Store, trees: Sequence[str], reformat: Reformat, is_last: bool) -> Restyled:
    """The branch's new files wait for the last reformat, whose style is the one that stays."""
    old_names = series.old_names(store, trees)
    paths = series.touched(store, trees)
    per_tree = [
        [
            _Version(path, item, names.get(path, path))
            for path in paths
            if (item := store.item(tree, path)) and reformat.style.is_python(path, item)
        ]
        for tree, names in zip(trees, old_names, strict=True)
    ]
    versions = list(dict.fromkeys(version for found in per_tree for version in found))
    before, after = store.tree_of(reformat.commit.parents[0]), reformat.commit.tree
    origins = {version.origin for version in versions}
    examples = {
        path: _Example(was, now)
        for path in origins
        if (was := store.item(before, path)) and (now := store.item(after, path))
        if was.is_file and now.is_file
    }
    wanted = {path for path in origins if store.item(before, path)}
    wanted |= set(reformat.style.hook_takes("format", origins - wanted if is_last else ()))
    versions = [version for version in versions if version.origin in wanted]

    style = _with_branch_files(reformat.style, versions)
    done = _follow(style, versions, examples, Recipe(reformat.drops_pragmas))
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


def _with_branch_files(style: Snapshot, versions: Sequence[_Version]) -> Snapshot:
    """Upstream's config, around the branch's modules: the import guard has to read those."""
    store = style.store
    tree = store.edited(style.tree, {version.path: version.item for version in versions})
    renamed = {v.path: v.origin for v in versions if v.path != v.origin}
    return Snapshot(store, parked.inherited(store, tree, renamed), style.version)


def _follow(
    style: Snapshot, versions: Sequence[_Version], examples: Mapping[str, _Example], usual: Recipe
) -> dict[_Version, Done]:
    """Restyle in the usual way, then again wherever that is not what upstream did to the file."""
    trials = {path: Job(path, example.before, usual) for path, example in examples.items()}
    jobs = {version: Job(version.path, version.item, usual) for version in versions}
    done = batch.run(style, [*trials.values(), *jobs.values()])
    missed = {
        path: example
        for path, example in examples.items()
        if trials[path] not in done
        or done[trials[path]].text != style.store.read(example.after.oid)
    }
    # A file that the reformat passed over was outside its scope.
    passed_over = {path for path, (before, after) in missed.items() if before.oid == after.oid}
    jobs = {v: job for v, job in jobs.items() if v.origin not in passed_over and job in done}
    tried = {p: done[trials[p]] for p in missed if p not in passed_over and trials[p] in done}
    recipes = _closer_recipes(style, {path: missed[path] for path in tried}, tried, usual)
    for version, job in jobs.items():
        if recipe := recipes.get(version.origin):
            # An import that only the branch leaves unused may be there for its side effect.
            upstreams = {(f.code, f.message) for f in tried[version.origin].findings}
            own = {f.code for f in done[job].findings if (f.code, f.message) not in upstreams}
            jobs[version] = job._replace(recipe=recipe._replace(deletes_imports=recipe.fixes - own))
    done |= batch.run(style, (job for job in jobs.values() if job not in done))
    return {version: done[job] for version, job in jobs.items()}


def _closer_recipes(
    style: Snapshot, examples: Mapping[str, _Example], tried: Mapping[str, Done], usual: Recipe
) -> dict[str, Recipe]:
    """Try one departure from the usual at a time, and keep those that come closer to upstream."""
    trials = []
    for path, example in examples.items():
        variants = [usual._replace(sorts=False), usual._replace(formats=False)]
        if b"yapf:" in style.store.read(example.before.oid):
            variants.append(usual._replace(drops_pragmas=not usual.drops_pragmas))
        for rule in sorted({f.code for f in tried[path].findings if f.fix == "safe"} - {SORT_RULE}):
            rules = frozenset([rule])
            variants.append(usual._replace(fixes=rules, deletes_imports=rules))
        trials += [Job(path, example.before, variant) for variant in variants]
    recipes: dict[str, Recipe] = {}
    for (path, _, variant), result in batch.run(style, trials).items():
        goal = style.store.read(examples[path].after.oid)
        if distance(result.text, goal) < distance(tried[path].text, goal):
            so_far = recipes.get(path, usual)
            recipes[path] = Recipe(
                (so_far if variant.drops_pragmas == usual.drops_pragmas else variant).drops_pragmas,
                so_far.sorts and variant.sorts,
                so_far.formats and variant.formats,
                so_far.fixes | variant.fixes,
            )
    return recipes


def _prove(done: Mapping[_Version, Done], examples: Mapping[str, _Example]) -> None:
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
    store: Store, per_tree: Sequence[Sequence[_Version]], items: Mapping[_Version, Item]
) -> dict[_Version, Item]:
    """Give a version that does not parse its own lines, amid the restyled ones of the one before.

    Left whole in the old style, it would undo the reformat for one commit, and so conflict with
    all that upstream did since. A file that is still broken at the end stays exactly as it is.
    """
    bridged = {}
    last_good: dict[str, _Version] = {}
    for version in (version for found in per_tree for version in found):
        if version in items:
            last_good[version.origin] = version
        elif (good := last_good.get(version.origin)) and version not in per_tree[-1]:
            base, ours, theirs = (store.read(i.oid) for i in (good.item, items[good], version.item))
            text = b"".join(hunk.theirs for hunk in merge_texts(store, base, ours, theirs) or [])
            if same_characters(text, theirs):
                bridged[version] = Item(version.item.mode, store.write(text))
    return bridged
