"""Finding the reformats in upstream's history, from what each commit did to the code."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from ruffshift.branches.restyle_batch import Recipe
from ruffshift.branches.similarity import distance, layout_share
from ruffshift.branches.snapshot import Snapshot, is_config
from ruffshift.commit_messages import DROPPED_PRAGMAS, REFORMAT_TRAILER
from ruffshift.git.history import Commit
from ruffshift.git.store import Store
from ruffshift.model import SORT_RULE, UserError
from ruffshift.paths import PYTHON_SUFFIXES

# A squash merge leaves the trailer in the middle of its message, perhaps indented.
_TRAILER = re.compile(rf"^\W*{REFORMAT_TRAILER}: ruff (\d+\.\d+\.\d+)(.*)", re.M)
_RUFF = re.compile(r"\bruff", re.I)
_SAMPLE = 4  # files of a commit
_MANY_FILES = 20
_SOME_LAYOUT, _MOSTLY_LAYOUT = 0.2, 0.8
_MAX_LONG_SHOTS = 8  # commits that ruff is asked about, though nothing points to them

_Texts = dict[str, bytes]


class Reformat(NamedTuple):
    commit: Commit
    style: Snapshot  # holds the config and the pin that it was made with
    recipe: Recipe  # what it did to most files


def changes_set_up(commit: Commit) -> bool:
    return bool(_RUFF.search(commit.message)) and any(map(is_config, commit.paths))


def find(store: Store, commits: Sequence[Commit], touched: Collection[str]) -> dict[str, Reformat]:
    """The reformats among `commits`, which are oldest first, by their hash."""
    found = {}
    for commit in commits:
        if trailers := _TRAILER.findall(commit.message):
            version, options = trailers[-1]
            style = Snapshot(store, commit.tree, version)
            found[commit.oid] = Reformat(commit, style, Recipe(DROPPED_PRAGMAS in options))
    named = any(_RUFF.search(commit.message) for commit in commits)
    if named or (commits and Snapshot(store, commits[-1].tree).uses_ruff):
        unmarked = [commit for commit in commits if commit.oid not in found and commit.parents]
        for commit, sample in _suspects(store, unmarked, touched):
            later = commits[commits.index(commit) + 1 :]
            if reformat := _confirmed(store, commit, later, sample):
                found[commit.oid] = reformat
    return found


def _is_announced(commit: Commit) -> bool:
    named = _RUFF.search(commit.message) or "format" in commit.subject.lower()
    return bool(named) or any(map(is_config, commit.paths))


def _suspects(
    store: Store, commits: Sequence[Commit], touched: Collection[str]
) -> list[tuple[Commit, list[str]]]:
    """The commits that are worth a run of ruff, each with the files to run it on."""
    names = {path.rpartition("/")[2] for path in touched}  # upstream may have moved them since
    likely, long_shots = [], []
    for commit in commits:
        edited = [path for path in commit.edits if path.endswith(PYTHON_SUFFIXES)]
        shared = [path for path in edited if path.rpartition("/")[2] in names]
        shared.sort(key=lambda path: path not in touched)
        announced = _is_announced(commit)
        broad = announced or len(edited) >= _MANY_FILES
        spread = edited[:: len(edited) // _SAMPLE + 1] if broad else []
        shares = {
            path: layout_share(*map(store.read, commit.edits[path]))
            for path in dict.fromkeys([*shared[:_SAMPLE], *spread])
        }
        if sample := [path for path, share in shares.items() if share >= _SOME_LAYOUT]:
            best = max(shares.values())
            if announced or best >= _MOSTLY_LAYOUT:
                likely.append((commit, sample))
            else:
                long_shots.append((best, commit, sample))
    long_shots.sort(key=lambda suspect: -suspect[0])
    return likely + [(commit, sample) for _, commit, sample in long_shots[:_MAX_LONG_SHOTS]]


def _confirmed(
    store: Store, commit: Commit, later: Sequence[Commit], sample: Sequence[str]
) -> Reformat | None:
    before, after = ({p: store.read(commit.edits[p][side]) for p in sample} for side in (0, 1))
    best = None
    least = change = _distance(before, after)
    for style in _styles(store, commit, later):
        try:
            ways = _unexplained(style, before, after)
        except UserError:
            if changes_set_up(commit):
                raise
            continue  # a config or a pin of long ago, which no longer works
        # An ordinary edit can happen to wrap a line as ruff would.
        hooked = any("ruff-format" in text for text in style.hook_files.values())
        for recipe, left in ways.items():
            credible = _RUFF.search(commit.message) or (
                recipe.formats and (hooked or _is_announced(commit) or left * 4 <= change)
            )
            if credible and left < least:
                best, least = Reformat(commit, style, recipe), left
        if not least:
            break
    return best


def _styles(store: Store, commit: Commit, later: Sequence[Commit]) -> Iterator[Snapshot]:
    """By hand, the config often comes just after the reformat."""
    own = Snapshot(store, commit.tree)
    if own.uses_ruff:
        yield own
    if following := next((c for c in later[:3] if any(map(is_config, c.paths))), None):
        style = Snapshot(store, following.tree)
        if style.uses_ruff:
            yield style
    if not own.uses_ruff and _is_announced(commit):
        yield Snapshot(store, (later[-1] if later else commit).tree)


def _unexplained(style: Snapshot, before: _Texts, after: _Texts) -> dict[Recipe, int]:
    """For each thing that the commit may have had ruff do, how far from it ruff's result is."""
    with style.sandbox() as sandbox:

        def result(texts: _Texts, step: Callable[..., None], *options: str) -> _Texts:
            for path, text in texts.items():
                sandbox.write(path, text)
            sandbox.load_with_context(texts)
            step(sandbox.root, texts, *options)
            return {path: sandbox.read(path) or b"" for path in texts}

        formatted = result(before, style.ruff.format)
        if formatted == after:
            return {Recipe(): 0}
        in_order = result(before, style.ruff.fix, f"--select={SORT_RULE}")
        ways = {Recipe(formats=False): _distance(in_order, after)}
        # What follows a reformat is mostly in ruff's style, and what precedes it is not.
        untidy = _distance(after, result(after, style.ruff.format))
        if untidy * 2 <= _distance(before, formatted):
            both = result(in_order, style.ruff.format)
            ways = {Recipe(): min(_distance(formatted, after), _distance(both, after))} | ways
        return ways


def _distance(one: _Texts, other: _Texts) -> int:
    return sum(distance(text, other[path]) for path, text in one.items())
