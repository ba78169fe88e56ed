"""Finding the reformats in upstream's history, from what each commit did to the code."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ruffshift.branches.payoffs import counted_payoff, stated_payoff
from ruffshift.branches.pinned_tree import PinnedTree, is_config
from ruffshift.branches.restyle_batch import Recipe
from ruffshift.branches.similarity import MOSTLY_LAYOUT, SOME_LAYOUT, distance, layout_share
from ruffshift.commit_messages import DROPPED_PRAGMAS, REFORMAT_TRAILER
from ruffshift.git.history import BlobChange, Commit
from ruffshift.git.store import Store
from ruffshift.model import SORT_RULE, UserError
from ruffshift.paths import name_of
from ruffshift.workspace.sandbox import Sandbox

# A squash merge leaves the trailer in the middle of its message, perhaps indented.
STATED_REFORMAT = re.compile(rf"^\W*{REFORMAT_TRAILER}: ruff (\d+\.\d+\.\d+)(.*)", re.M)
_RUFF = re.compile(r"\bruff", re.I)
_FORMAT_HOOK = re.compile("ruff-format")
_SAMPLE_SIZE = 4  # files of a commit
_MANY_FILES = 20
_MAX_UNLIKELY = 8  # commits that ruff is asked about, though nothing points to them
_CONFIG_DELAY = 3  # how many commits after a reformat its config may come

_TextsByPath = dict[str, bytes]


class Reformat(NamedTuple):
    commit: Commit
    style: PinnedTree  # holds the config and the pin that it was made with
    recipe: Recipe  # what it did to most files
    is_payoff: bool = False  # it fixed parked rules, in some files only

    @property
    def parent_tree(self) -> str:
        return self.style.store.tree_of(self.commit.parents[0])


class _PossibleReformat(NamedTuple):
    commit: Commit
    sample: list[str]  # the files to run ruff on
    layout_share: float  # the highest among them


def find_reformats(
    store: Store, commits: Sequence[Commit], touched: Collection[str]
) -> dict[str, Reformat]:
    """The reformats and payoffs among `commits`, which are oldest first, by their hash.

    `touched` are the branch's files.
    """
    if not commits:
        return {}
    found = {}
    unmarked = []
    for commit in commits:
        payoff = stated_payoff(store, commit)
        if trailers := STATED_REFORMAT.findall(commit.message):
            version, options = trailers[-1]
            style = PinnedTree(store, commit.tree, version)
            recipe = (payoff or Recipe())._replace(drops_pragmas=DROPPED_PRAGMAS in options)
            found[commit.oid] = Reformat(commit, style, recipe)
        elif payoff and commit.parents:
            found[commit.oid] = _as_payoff(store, commit, payoff)
        elif commit.parents:
            unmarked.append(commit)

    if not any(map(_names_ruff, commits)) and not PinnedTree(store, commits[-1].tree).uses_ruff:
        return found
    names = {name_of(path) for path in touched}  # upstream may have moved them since
    for commit, sample, _ in _possible_reformats(store, unmarked, touched, names):
        later = commits[commits.index(commit) + 1 :]
        question = (_reproduce, commit.oid, *sample, commits[-1].oid)
        reformat = store.remembered(question, partial(_reproduce, store, commit, sample, later))
        if reformat:
            found[commit.oid] = reformat
    for commit in unmarked:
        payoff = counted_payoff(store, commit, names)
        if payoff is None:
            continue
        reformat = found.get(commit.oid)
        if reformat and reformat.recipe.formats:
            found[commit.oid] = reformat._replace(recipe=payoff)
        else:
            found[commit.oid] = _as_payoff(store, commit, payoff)
    return found


def _as_payoff(store: Store, commit: Commit, recipe: Recipe) -> Reformat:
    return Reformat(commit, PinnedTree(store, commit.tree), recipe, is_payoff=True)


def sets_up_ruff(commit: Commit) -> bool:
    return _names_ruff(commit) and _changes_config(commit)


def _names_ruff(commit: Commit) -> bool:
    return bool(_RUFF.search(commit.message))


def _changes_config(commit: Commit) -> bool:
    return any(is_config(path) for path in commit.paths)


def _is_announced(commit: Commit) -> bool:
    """Whether anything but its edits to the code suggests that it is a reformat."""
    return _names_ruff(commit) or "format" in commit.subject.lower() or _changes_config(commit)


def _possible_reformats(
    store: Store,
    commits: Sequence[Commit],
    touched: Collection[str],
    touched_names: Collection[str],
) -> list[_PossibleReformat]:
    """The commits that are worth a run of ruff."""
    likely = []
    unlikely = []
    for commit in commits:
        shares = {}
        for path in _files_to_look_at(commit, touched, touched_names):
            share = _layout_share(store, commit.python_edits[path])
            if share >= SOME_LAYOUT:
                shares[path] = share
        if not shares:
            continue
        possible = _PossibleReformat(commit, list(shares), max(shares.values()))
        if _is_announced(commit) or possible.layout_share >= MOSTLY_LAYOUT:
            likely.append(possible)
        else:
            unlikely.append(possible)
    unlikely.sort(key=lambda possible: possible.layout_share, reverse=True)
    return likely + unlikely[:_MAX_UNLIKELY]


def _layout_share(store: Store, edit: BlobChange) -> float:
    old, new = edit
    question = (layout_share, old, new)
    return store.remembered(question, lambda: layout_share(store.read(old), store.read(new)))


def _files_to_look_at(
    commit: Commit, touched: Collection[str], touched_names: Collection[str]
) -> list[str]:
    """A few that the branch touches too. For a commit that stands out, also a few of any kind."""
    shared = [path for path in commit.python_edits if name_of(path) in touched_names]
    shared.sort(key=lambda path: path not in touched)  # those with the very same path go first
    paths = shared[:_SAMPLE_SIZE]
    if _is_announced(commit) or len(commit.python_edits) >= _MANY_FILES:
        paths += commit.sample_of_python_edits(_SAMPLE_SIZE)
    return list(dict.fromkeys(paths))


def _reproduce(
    store: Store, commit: Commit, sample: Sequence[str], later: Sequence[Commit]
) -> Reformat | None:
    """The way to run ruff that comes closest to the commit, if any comes closer than no change."""
    before = {path: store.read(commit.python_edits[path].old) for path in sample}
    after = {path: store.read(commit.python_edits[path].new) for path in sample}
    whole_change = _total_distance(before, after)
    best = None
    least_left = whole_change
    for style in _possible_styles(store, commit, later):
        try:
            style = style.runnable()
            distances = _distance_per_recipe(style, before, after)
        except UserError:
            if sets_up_ruff(commit):
                raise
            continue  # a config or a pin of long ago, which no longer works
        for recipe, left in distances.items():
            reformat = Reformat(commit, style, recipe)
            if left < least_left and _is_credible(reformat, left / whole_change):
                best = reformat
                least_left = left
        if least_left == 0:
            break
    return best


def _is_credible(reformat: Reformat, share_left: float) -> bool:
    """An ordinary edit can happen to wrap a line or move an import as ruff would."""
    if _names_ruff(reformat.commit):
        return True
    if not reformat.recipe.formats:
        return False
    if _is_announced(reformat.commit) or reformat.style.hook_files_match(_FORMAT_HOOK):
        return True
    return share_left <= 0.25


def _possible_styles(store: Store, commit: Commit, later: Sequence[Commit]) -> Iterator[PinnedTree]:
    """The trees whose config the commit may have been made with, the likeliest first."""
    own = PinnedTree(store, commit.tree)
    if own.uses_ruff:
        yield own
    # In a migration by hand, the config often comes just after the reformat.
    for following in later[:_CONFIG_DELAY]:
        if _changes_config(following):
            style = PinnedTree(store, following.tree)
            if style.uses_ruff:
                yield style
            break
    if not own.uses_ruff and _is_announced(commit):
        newest = later[-1] if later else commit
        yield PinnedTree(store, newest.tree)


def _distance_per_recipe(
    style: PinnedTree, before: _TextsByPath, after: _TextsByPath
) -> dict[Recipe, int]:
    """For each thing that the commit may have had ruff do, how far from it ruff's result is."""
    ruff = style.ruff
    distances = {}
    with Sandbox.open(style) as sandbox:
        formatted = _run_on(before, sandbox, ruff.format)
        if formatted == after:
            return {Recipe(): 0}
        only_sorted = _run_on(before, sandbox, ruff.fix, f"--select={SORT_RULE}")
        # What follows a reformat is mostly in ruff's style, and what precedes it is not.
        off_style_before = _total_distance(before, formatted)
        off_style_after = _total_distance(after, _run_on(after, sandbox, ruff.format))
        if off_style_after * 2 <= off_style_before:
            sorted_and_formatted = _run_on(only_sorted, sandbox, ruff.format)
            distances[Recipe()] = min(
                _total_distance(formatted, after), _total_distance(sorted_and_formatted, after)
            )
    distances[Recipe(formats=False)] = _total_distance(only_sorted, after)
    return distances


def _run_on(
    texts: _TextsByPath, sandbox: Sandbox, ruff_step: Callable[..., None], *options: str
) -> _TextsByPath:
    for path, text in texts.items():
        sandbox.write(path, text)
    sandbox.load_with_context(texts)
    ruff_step(sandbox.root, texts, *options)
    return {path: sandbox.read(path) or b"" for path in texts}


def _total_distance(one: _TextsByPath, other: _TextsByPath) -> int:
    return sum(distance(one[path], other[path]) for path in one)
