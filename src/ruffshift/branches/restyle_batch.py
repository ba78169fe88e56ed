"""Putting many versions of many files through the pipeline in one run.

Ruff goes by a file's path, so each further version of a file gets a copy of the tree to itself.
The copies lie side by side in one sandbox, and one ruff process serves them all.

A file's path in that sandbox is its location: the copy's number, its top folder, and its own path.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.unsafe_fixes import fix_as_upstream
from ruffshift.debt.pay import shorten_in
from ruffshift.git.store import Item
from ruffshift.model import (
    LONG_LINE,
    SORT_RULE,
    UNREADABLE,
    UNUSED_IMPORT,
    Finding,
    UserError,
    blockers,
    by_file,
)
from ruffshift.paths import ancestors, is_plain_python
from ruffshift.reformat.harm import Guard
from ruffshift.reformat.import_guard import ImportGuard, Objection
from ruffshift.reformat.pipeline import reader_guards, reformat
from ruffshift.reformat.policy import Policy, keeps_the_tree
from ruffshift.reformat.proof import History
from ruffshift.workspace.sandbox import Sandbox, root_name
from ruffshift.workspace.tree import Overlay, Tree

_SYNTAX_ONLY = ("--isolated", "--no-force-exclude", f"--select={UNREADABLE}")


class Recipe(NamedTuple):
    """What a reformat did to a file."""

    drops_pragmas: bool = False
    sorts: bool = True
    sorts_in_doubt: bool = False  # even where modules then load in another order
    sorts_regardless: bool = False  # whatever the import guard has against it
    formats: bool = True
    fixes: frozenset[str] = frozenset()  # beyond those that keep the syntax tree
    spared_imports: frozenset[str] = frozenset()  # by ruff's message about each
    paid: frozenset[str] = frozenset()  # parked rules, which get their safe fixes
    paid_unsafely: frozenset[str] = frozenset()  # and their others too, in upstream's code alone

    @property
    def unpaid(self) -> "Recipe":
        return self._replace(paid=frozenset(), paid_unsafely=frozenset())

    def asks_to_fix(self, finding: Finding) -> bool:
        if finding.code == UNUSED_IMPORT and self.spared_imports:
            if finding.message in self.spared_imports:
                return False
            # A notebook's rows count from each cell, so its imports cannot be spared one by one.
            if not is_plain_python(finding.path):
                return False
        return finding.code in self.fixes


class RestyleJob(NamedTuple):
    path: str
    item: Item
    recipe: Recipe
    upstreams: Item | None = None  # the version that upstream followed the recipe on

    @property
    def unsafe_rules(self) -> frozenset[str]:
        """Not the sort, which only the pipeline can guard."""
        if self.upstreams is None or not is_plain_python(self.path):
            return frozenset()
        return self.recipe.paid_unsafely - {SORT_RULE, LONG_LINE}

    @property
    def on_upstreams_version(self) -> "RestyleJob":
        return self._replace(item=self.upstreams or self.item)


class RestyleResult(NamedTuple):
    text: bytes
    findings: list[Finding]  # that are left
    history: History | None  # None if nothing changed
    unsorted: str | None  # why its imports kept their order
    left_alone: str | None  # why it is as it came
    objections: Collection[Objection]  # the import guard's, if they were sorted in spite of them

    @property
    def fixable_rules(self) -> set[str]:
        """Apart from the sort, which a recipe has its own fields for."""
        return {finding.code for finding in self.findings if finding.fix == "safe"} - {SORT_RULE}

    @property
    def unused_imports(self) -> frozenset[str]:
        return frozenset(f.message for f in self.findings if f.code == UNUSED_IMPORT)


class BatchRestyler:
    """Runs jobs with the ruff and the config of `style`, and keeps their results."""

    def __init__(self, style: PinnedTree) -> None:
        self.style = style
        self.results: dict[RestyleJob, RestyleResult] = {}
        self._readers = [_for_copies(guard) for guard in reader_guards(style, style)]

    def run(self, jobs: Iterable[RestyleJob]) -> None:
        """Run those that have no result yet. One that is not UTF-8 or does not parse gets none."""
        new_jobs = [job for job in dict.fromkeys(jobs) if job not in self.results]
        if not new_jobs:
            return
        new_jobs += [job.on_upstreams_version for job in new_jobs if job.unsafe_rules]
        copies = _TreeCopies(self.style, dict.fromkeys(new_jobs))
        with Sandbox.open(copies) as sandbox:
            copies.load_into(sandbox)
            broken = blockers(self.style.ruff.check(sandbox.root, copies.jobs, *_SYNTAX_ONLY))
            # The pipeline drops the pragmas of all its files or of none.
            groups: dict[bool, dict[str, RestyleJob]] = {}
            for location, job in copies.jobs.items():
                if location not in broken:
                    groups.setdefault(job.recipe.drops_pragmas, {})[location] = job
            try:
                for drop_pragmas, group in groups.items():
                    self._reformat(sandbox, group, drop_pragmas)
            except UserError as error:
                raise UserError(error.cause, error.way_out, _path_at(error.path or "")) from None

    def _reformat(
        self, sandbox: Sandbox, jobs: Mapping[str, RestyleJob], drop_pragmas: bool
    ) -> None:
        def is_asked_for(finding: Finding) -> bool:
            return jobs[finding.path].recipe.asks_to_fix(finding)

        def fixes(finding: Finding) -> bool:
            job = jobs[finding.path]
            if finding.code in job.recipe.paid:
                return True
            if finding.code == LONG_LINE and job.recipe.paid:  # did a fix make it too long?
                line = (sandbox.read(finding.path) or b"").splitlines()[finding.row - 1]
                return line not in self.style.store.read(job.item.oid)
            return keeps_the_tree(finding) or is_asked_for(finding)

        self._fix_unsafely(sandbox, jobs)
        policy = Policy(
            fixes=fixes,
            shorten=partial(shorten_in, sandbox, self.style.ruff),
            deletes_imports=is_asked_for,
            sorts=lambda location: jobs[location].recipe.sorts,
            sorts_in_doubt=lambda location: jobs[location].recipe.sorts_in_doubt,
            formats=lambda location: jobs[location].recipe.formats,
            drop_pragmas=drop_pragmas,
            readers=self._readers,
        )
        unguarded = [location for location, job in jobs.items() if job.recipe.sorts_regardless]
        objections = self._sort_regardless(sandbox, unguarded)
        reformatted = reformat(sandbox, self.style.ruff, jobs, policy)
        objections |= reformatted.overruled
        findings = by_file(reformatted.findings)
        for location, job in jobs.items():
            self.results[job] = RestyleResult(
                text=sandbox.read(location) or b"",
                findings=findings[location],
                history=reformatted.histories.get(location),
                unsorted=reformatted.unsorted.get(location),
                left_alone=reformatted.left_alone.get(location),
                objections=objections.get(location, ()),
            )

    def _fix_unsafely(self, sandbox: Sandbox, jobs: Mapping[str, RestyleJob]) -> None:
        locations = {job: location for location, job in jobs.items()}
        by_rule: dict[str, dict[str, str]] = defaultdict(dict)
        for job, location in locations.items():
            if upstreams := locations.get(job.on_upstreams_version):
                for rule in job.unsafe_rules:
                    by_rule[rule][location] = upstreams
        for rule in sorted(by_rule):
            fix_as_upstream(sandbox, self.style.ruff, rule, by_rule[rule])

    def _sort_regardless(
        self, sandbox: Sandbox, locations: Collection[str]
    ) -> dict[str, set[Objection]]:
        """Returns what the import guard has against each sort."""
        texts = {location: sandbox.text(location) for location in locations}
        self.style.ruff.fix(sandbox.root, locations, f"--select={SORT_RULE}")
        guard = ImportGuard(self.style)
        objections = {}
        for location, before in texts.items():
            after = sandbox.text(location)
            objections[location] = set(guard.objections(_path_at(location), before, after))
        return objections


def _for_copies(guard: Guard) -> Guard:
    return lambda location, before, after: guard(_path_at(location), before, after)


def _path_at(location: str) -> str:
    """Without the copy's number and its top folder."""
    return "/".join(location.split("/")[2:])


class _TreeCopies(Tree):
    """As many copies of `style` as it takes for each job to have a location of its own."""

    def __init__(self, style: PinnedTree, jobs: Collection[RestyleJob]) -> None:
        self.name = "_"
        self.jobs: dict[str, RestyleJob] = {}  # by location
        self._style = style
        self._top_folder = root_name(style)
        job_paths = {job.path for job in jobs}
        self._paths_of_one = style.paths | job_paths
        copies_used: Counter[str] = Counter()
        for job in jobs:
            # A file cannot share a copy with a directory that took its name.
            name_in_use = job.path
            for directory in ancestors(job.path):
                if directory in job_paths:
                    name_in_use = directory
            self.jobs[f"{copies_used[name_in_use]}/{self._top_folder}/{job.path}"] = job
            copies_used[name_in_use] += 1
        self._roots = [f"{n}/{self._top_folder}/" for n in range(max(copies_used.values()))]

    def load_into(self, sandbox: Sandbox) -> None:
        """Each copy gets its context as a tree by itself, since that is how ruff must see it."""
        for root in self._roots:
            contents = {}
            for location, job in self.jobs.items():
                if location.startswith(root):
                    contents[job.path] = self._style.store.read(job.item.oid)
            copy = Sandbox(os.path.join(sandbox.root, root), Overlay(self._style, contents))
            copy.load_with_context(contents)
        sandbox.load(self.jobs)

    @property
    def paths(self) -> Collection[str]:
        """The next three methods answer, as a list of every copy's files could be very long."""
        return self

    def __contains__(self, location: object) -> bool:
        return self._is_in_a_copy(str(location)) and _path_at(str(location)) in self._paths_of_one

    def __iter__(self) -> Iterator[str]:
        for root in self._roots:
            for path in self._paths_of_one:
                yield root + path

    def __len__(self) -> int:
        return len(self._roots) * len(self._paths_of_one)

    def read(self, location: str) -> bytes | None:
        if location in self.jobs:
            return self._style.store.read(self.jobs[location].item.oid)
        if self._is_in_a_copy(location):
            return self._style.read(_path_at(location))
        if os.path.isabs(location):
            return self._style.read(location)
        # What `extend` reaches through `..` lies beside each copy.
        _, _, beside = location.partition("/")
        if self._is_extended(f"../{beside}"):
            return self._style.read(f"../{beside}")
        return None

    def is_executable(self, location: str) -> bool:
        return location in self.jobs and self.jobs[location].item.is_executable

    def _is_in_a_copy(self, location: str) -> bool:
        _, _, below_number = location.partition("/")
        folder, _, _ = below_number.partition("/")
        return folder == self._top_folder

    def _is_extended(self, path: str) -> bool:
        for job in self.jobs.values():
            config = self._style.configs.governing(job.path)
            if config and any(link.path == path for link in config.chain):
                return True
        return False
