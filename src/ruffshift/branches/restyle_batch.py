"""Putting many versions of many files through the pipeline in one run.

Ruff goes by a file's path, so each further version of a file gets a copy of the tree to itself.
The copies lie side by side in one sandbox, and one ruff process serves them all.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.branches.snapshot import Snapshot
from ruffshift.git.store import Item
from ruffshift.model import SORT_RULE, UNREADABLE, UNUSED_IMPORT, Finding, UserError, by_file
from ruffshift.paths import ancestors, is_plain_python
from ruffshift.reformat.import_guard import ImportGuard
from ruffshift.reformat.pipeline import Policy, keeps_the_tree, reformat
from ruffshift.reformat.proof import History
from ruffshift.workspace.sandbox import Sandbox, root_name
from ruffshift.workspace.tree import Overlay, Tree

_SYNTAX_ONLY = ("--isolated", "--no-force-exclude", f"--select={UNREADABLE}")


class Recipe(NamedTuple):
    """What a reformat did to a file."""

    drops_pragmas: bool = False
    sorts: bool = True
    sorts_regardless: bool = False  # even where the import guard objects
    formats: bool = True
    fixes: frozenset[str] = frozenset()  # beyond those that keep the syntax tree
    spared_imports: frozenset[str] = frozenset()  # by what ruff says of each


class Job(NamedTuple):
    path: str
    item: Item
    recipe: Recipe


@dataclass
class Done:
    text: bytes
    findings: list[Finding] = field(default_factory=list)
    history: History | None = None
    unsorted: str | None = None  # the reason
    overruled: frozenset[str] = frozenset()  # the import guard's objections


def run(style: Snapshot, jobs: Iterable[Job]) -> dict[Job, Done]:
    """A version that is not UTF-8, or does not parse, is left out of the result."""
    copies: Counter[str] = Counter()
    placed = {}
    distinct = dict.fromkeys(jobs)
    paths = {job.path for job in distinct}
    for job in distinct:
        # A file cannot share a copy with a directory that took its name.
        spot = next((above for above in ancestors(job.path)[::-1] if above in paths), job.path)
        placed[f"{copies[spot]}/{root_name(style)}/{job.path}"] = job
        copies[spot] += 1
    if not placed:
        return {}
    trees = _Copies(style, placed, max(copies.values()))
    with Sandbox.open(trees) as sandbox:
        trees.fill(sandbox)
        findings = style.ruff.check(sandbox.root, placed, *_SYNTAX_ONLY)
        broken = {finding.path for finding in findings if finding.blocks_checking}
        done: dict[Job, Done] = {}
        for drop in {job.recipe.drops_pragmas for job in placed.values()}:
            share = {
                place: job
                for place, job in placed.items()
                if job.recipe.drops_pragmas == drop and place not in broken
            }
            try:
                done |= _reformat(sandbox, style, share, drop)
            except UserError as error:
                raise UserError(error.cause, error.way_out, _path(error.path or "")) from None
        return done


def _reformat(
    sandbox: Sandbox, style: Snapshot, placed: Mapping[str, Job], drop_pragmas: bool
) -> dict[Job, Done]:
    recipes = {place: job.recipe for place, job in placed.items()}
    policy = Policy(
        fixes=lambda f: keeps_the_tree(f) or _is_wanted(f, recipes[f.path]),
        deletes_imports=lambda f: _is_wanted(f, recipes[f.path]),
        sorts=lambda place: recipes[place].sorts,
        formats=lambda place: recipes[place].formats,
        drop_pragmas=drop_pragmas,
    )
    unguarded = [place for place, recipe in recipes.items() if recipe.sorts_regardless]
    overruled = _sort_regardless(sandbox, style, unguarded)
    result = reformat(sandbox, style.ruff, placed, policy)
    findings = by_file(result.findings)
    return {
        job: Done(
            sandbox.read(place) or b"",
            findings[place],
            result.histories.get(place),
            result.unsorted.get(place),
            overruled.get(place, frozenset()),
        )
        for place, job in placed.items()
    }


def _is_wanted(finding: Finding, recipe: Recipe) -> bool:
    if finding.code == UNUSED_IMPORT and recipe.spared_imports:
        spared = finding.message in recipe.spared_imports
        # A notebook's rows count from each cell, so its imports cannot be shielded one by one.
        if spared or not is_plain_python(finding.path):
            return False
    return finding.code in recipe.fixes


def _sort_regardless(
    sandbox: Sandbox, style: Snapshot, places: Collection[str]
) -> dict[str, frozenset[str]]:
    """Returns what the import guard has against each sort."""
    if not places:
        return {}
    before = {place: sandbox.text(place) for place in places}
    style.ruff.fix(sandbox.root, places, f"--select={SORT_RULE}")
    guard = ImportGuard(style)
    return {
        place: frozenset(guard.objections(_path(place), text, sandbox.text(place)))
        for place, text in before.items()
    }


def _path(place: str) -> str:
    return "/".join(place.split("/")[2:])


class _Copies(Tree):
    """The listing of all the copies together, and their files."""

    def __init__(self, style: Snapshot, placed: Mapping[str, Job], count: int) -> None:
        self.name = "_"
        self._style, self._placed = style, placed
        self._tops = [f"{number}/{root_name(style)}/" for number in range(count)]
        self._listing = style.paths | {job.path for job in placed.values()}

    @property
    def paths(self) -> Collection[str]:
        return self

    def __contains__(self, place: object) -> bool:
        return self._is_inside(str(place)) and _path(str(place)) in self._listing

    def __iter__(self) -> Iterator[str]:
        return (top + path for top in self._tops for path in self._listing)

    def __len__(self) -> int:
        return len(self._tops) * len(self._listing)

    def read(self, place: str) -> bytes | None:
        if place in self._placed:
            return self._style.store.read(self._placed[place].item.oid)
        if self._is_inside(place):
            return self._style.read(_path(place))
        if os.path.isabs(place):
            return self._style.read(place)
        # What `extend` reaches through `..` lies beside each copy.
        beside = place.partition("/")[2]
        is_extended = any(
            link.path == f"../{beside}"
            for job in self._placed.values()
            if (config := self._style.configs.governing(job.path))
            for link in config.chain
        )
        return self._style.read(f"../{beside}") if is_extended else None

    def is_executable(self, place: str) -> bool:
        return place in self._placed and self._placed[place].item.is_executable

    def fill(self, sandbox: Sandbox) -> None:
        for top in self._tops:
            self._copy(sandbox, top).load_with_context(
                [_path(place) for place in self._placed if place.startswith(top)]
            )
        sandbox.load(self._placed)

    def _copy(self, sandbox: Sandbox, top: str) -> Sandbox:
        own = {_path(p): self.read(p) or b"" for p in self._placed if p.startswith(top)}
        return Sandbox(os.path.join(sandbox.root, top), Overlay(self._style, own))

    def _is_inside(self, place: str) -> bool:
        return place.split("/")[1:2] == [root_name(self._style)]
