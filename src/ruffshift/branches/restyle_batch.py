"""Putting many versions of many files through the pipeline in one run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.branches import turns
from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.tree_copies import PlacedFile, open_copies, path_at
from ruffshift.branches.unsafe_fixes import fix_as_upstream
from ruffshift.git.store import Item
from ruffshift.model import (
    LONG_LINE,
    SORT_RULE,
    UNREADABLE,
    UNUSED_IMPORT,
    Finding,
    blockers,
    by_file,
)
from ruffshift.paths import is_plain_python
from ruffshift.reformat.checkers import Checkers
from ruffshift.reformat.harm import Harm
from ruffshift.reformat.import_guard import ImportGuard, Objection, SortGuard
from ruffshift.reformat.pipeline import reader_guards, reformat
from ruffshift.reformat.policy import Policy, Risk, keeps_the_tree
from ruffshift.reformat.proof import History
from ruffshift.reformat.risks.review import FixRisks
from ruffshift.reformat.shortening import shorten_in
from ruffshift.workspace.sandbox import Sandbox

if TYPE_CHECKING:
    from ruffshift.reformat.docstring_wrap import DocstringWrapper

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
    """Runs jobs with the ruff and the config of `style`, and keeps their results.

    `style` is the tree `upstreams` with the branch's files in it.
    """

    def __init__(self, style: PinnedTree, upstreams: PinnedTree) -> None:
        self.style = style
        self.results: dict[RestyleJob, RestyleResult] = {}
        key = (_Runner, upstreams.oid, upstreams.version)
        self._runner = style.store.remembered(key, lambda: _Runner(upstreams))
        self._own = _Surroundings(style)

    def run(self, jobs: Iterable[RestyleJob]) -> None:
        """One that is not UTF-8 or does not parse gets no result."""
        tasks = [self._runner.task(job, self._own) for job in jobs]
        if undone := [task for task in tasks if not task.is_done]:
            turns.share(self._runner.run, undone)
            self._runner.run(undone)
        for job, surroundings in tasks:
            if result := surroundings.results[job]:
                self.results[job] = result


class _Surroundings:
    """The tree that a file's guards read, and the results of the jobs that were run in it."""

    def __init__(self, tree: PinnedTree) -> None:
        self.tree = tree
        self.readers = reader_guards(tree, tree)
        self.imports = ImportGuard(tree)
        self.risks = FixRisks(tree)
        self.results: dict[RestyleJob, RestyleResult | None] = {}

    @cached_property
    def wrapper(self) -> "DocstringWrapper":
        from ruffshift.reformat.docstring_wrap import DocstringWrapper  # it is slow to import

        return DocstringWrapper(self.tree, path_at)


class _Task(NamedTuple):
    job: RestyleJob
    surroundings: _Surroundings

    @property
    def is_done(self) -> bool:
        return self.job in self.surroundings.results


class _Runner:
    """Serves every branch that crosses one reformat."""

    def __init__(self, style: PinnedTree) -> None:
        self._style = style
        self._ruff = style.ruff
        self._upstreams = _Surroundings(style)
        self._checkers = Checkers(style)

    def task(self, job: RestyleJob, own: _Surroundings) -> _Task:
        """Upstream's versions are restyled among upstream's files, so once for all branches."""
        reformatted = self._style.store.item(self._style.oid, job.path)
        if reformatted and job.item in (reformatted, job.upstreams):
            return _Task(job, self._upstreams)
        return _Task(job, own)

    def _on_upstreams_version(self, task: _Task) -> _Task:
        return self.task(task.job.on_upstreams_version, task.surroundings)

    def run(self, wanted: Iterable[_Task]) -> None:
        tasks = [task for task in wanted if not task.is_done]
        if not tasks:
            return
        tasks += [self._on_upstreams_version(task) for task in tasks if task.job.unsafe_rules]
        tasks = list(dict.fromkeys(tasks))
        files = [PlacedFile(around.tree, job.path, job.item) for job, around in tasks]
        with open_copies(self._style, files) as (sandbox, locations):
            broken = blockers(self._ruff.check(sandbox.root, locations, *_SYNTAX_ONLY))
            # The pipeline drops the pragmas of all its files or of none.
            groups: dict[bool, dict[str, _Task]] = defaultdict(dict)
            for location, task in zip(locations, tasks, strict=True):
                if location in broken:
                    task.surroundings.results[task.job] = None
                else:
                    groups[task.job.recipe.drops_pragmas][location] = task
            for drop_pragmas, group in groups.items():
                self._reformat(sandbox, group, drop_pragmas)

    def _reformat(self, sandbox: Sandbox, tasks: Mapping[str, _Task], drop_pragmas: bool) -> None:
        jobs = {location: task.job for location, task in tasks.items()}

        def is_asked_for(finding: Finding) -> bool:
            return jobs[finding.path].recipe.asks_to_fix(finding)

        def fixes(finding: Finding) -> bool:
            job = jobs[finding.path]
            if finding.code in job.recipe.paid:
                return True
            if finding.code == LONG_LINE and job.recipe.paid:  # did a fix make it too long?
                line = (sandbox.read(finding.path) or b"").splitlines()[finding.row - 1]
                return line not in self._style.store.read(job.item.oid)
            return keeps_the_tree(finding) or is_asked_for(finding)

        def harms(location: str, before: str, after: str) -> Iterator[Harm]:
            for guard in tasks[location].surroundings.readers:
                yield from guard(path_at(location), before, after)

        def objections_to(location: str, before: str, after: str) -> Iterator[Objection]:
            return tasks[location].surroundings.imports.objections(path_at(location), before, after)

        def risk(finding: Finding, content: bytes) -> str | None:
            risks = tasks[finding.path].surroundings.risks
            return risks.reason(finding._replace(path=path_at(finding.path)), content)

        self._fix_unsafely(sandbox, tasks, risk)
        policy = Policy(
            fixes=fixes,
            shorten=partial(shorten_in, sandbox, self._ruff),
            deletes_imports=is_asked_for,
            sorts=lambda location: jobs[location].recipe.sorts,
            sorts_in_doubt=lambda location: jobs[location].recipe.sorts_in_doubt,
            formats=lambda location: jobs[location].recipe.formats,
            drop_pragmas=drop_pragmas,
            readers=[harms],
            risk=risk,
            sort_guard=objections_to,
            checkers=self._checkers,
        )
        unguarded = [location for location, job in jobs.items() if job.recipe.sorts_regardless]
        objections = self._sort_regardless(sandbox, unguarded, objections_to)
        unsafely_paid = [location for location, job in jobs.items() if job.recipe.paid_unsafely]
        wrappers = {location: tasks[location].surroundings.wrapper for location in unsafely_paid}
        reformatted = reformat(sandbox, self._ruff, jobs, policy, wrappers=wrappers)
        objections |= reformatted.overruled
        findings = by_file(reformatted.findings)
        for location, (job, surroundings) in tasks.items():
            surroundings.results[job] = RestyleResult(
                text=sandbox.read(location) or b"",
                findings=findings[location],
                history=reformatted.histories.get(location),
                unsorted=reformatted.unsorted.get(location),
                left_alone=reformatted.left_alone.get(location),
                objections=objections.get(location, ()),
            )

    def _fix_unsafely(self, sandbox: Sandbox, tasks: Mapping[str, _Task], risk: Risk) -> None:
        locations = {task: location for location, task in tasks.items()}
        by_rule: dict[str, dict[str, str]] = defaultdict(dict)
        for task, location in locations.items():
            if upstreams := locations.get(self._on_upstreams_version(task)):
                for rule in task.job.unsafe_rules:
                    by_rule[rule][location] = upstreams
        for rule in sorted(by_rule):
            fix_as_upstream(sandbox, self._ruff, rule, by_rule[rule], risk)

    def _sort_regardless(
        self, sandbox: Sandbox, locations: Collection[str], guard: SortGuard
    ) -> dict[str, set[Objection]]:
        """Returns what the import guard has against each sort."""
        texts = {location: sandbox.text(location) for location in locations}
        self._ruff.fix(sandbox.root, locations, f"--select={SORT_RULE}")
        objections = {}
        for location, before in texts.items():
            objections[location] = set(guard(location, before, sandbox.text(location)))
        return objections
