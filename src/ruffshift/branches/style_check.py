"""Which files of a merge would fail upstream's `ruff format --check` or its import sort."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ruffshift.branches import turns
from ruffshift.branches.file_versions import excluded_by_branch
from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.series import Series
from ruffshift.branches.tree_copies import PlacedFile, open_copies
from ruffshift.model import SORT_RULE
from ruffshift.workspace.tree import GitTree

_RUNS_FORMATTER = r"ruff.{1,4}format"  # a hook, a command, or a table of its config


class StyleFailures(NamedTuple):
    unformatted: Sequence[str] = ()
    unsorted: Sequence[str] = ()


class StyleCheck:
    """It runs upstream's ruff with upstream's config, whatever the branch says."""

    def __init__(self, upstream: PinnedTree) -> None:
        self._upstream = upstream
        self._ruff = None
        if upstream.uses_ruff:
            self._upstream = upstream.runnable()
            self._ruff = upstream.ruff
        self._tree = upstream.oid
        self._failed_steps: dict[PlacedFile, set[str]] = {}

    @cached_property
    def is_formatter_in_use(self) -> bool:
        """A project may only lint with ruff."""
        store = self._upstream.store
        search = ("grep", "-qIE", "--no-textconv", _RUNS_FORMATTER, self._tree, "--")
        return store.repo.run_unchecked(*search, env=store.env).returncode == 0

    def failures(self, merged_tree: str) -> StyleFailures:
        """Not those that upstream's own version of the file has too."""
        if self._ruff is None:
            return StyleFailures()
        upstream, store = self._upstream, self._upstream.store
        merged = GitTree(store, merged_tree)
        changed = store.differences(self._tree, merged_tree)
        items = {}
        for path, (_, item) in changed.items():
            if item and item.is_file and merged.is_python(path):
                items[path] = item
        for path in excluded_by_branch(Series(store, [self._tree, merged_tree]), items):
            del items[path]
        around = GitTree(store, store.edited(upstream.oid, items))
        own = {path: PlacedFile(around, path, item) for path, item in items.items()}
        upstreams = {}
        for path in items:
            was, _ = changed[path]
            if was and was.is_file:
                upstreams[path] = PlacedFile(upstream, path, was)

        files = [*own.values(), *upstreams.values()]
        turns.share(self._run, files)
        self._run(files)
        failing: dict[str, dict[str, frozenset[str]]] = {"format": {}, "check": {}}
        for path, file in own.items():
            steps = self._failed_steps[file]
            if path in upstreams:
                steps = steps - self._failed_steps[upstreams[path]]
            for step in steps:
                failing[step][path] = merged.tags(path)
        return StyleFailures(
            unformatted=upstream.given_to_ruff_hook("format", failing["format"]),
            unsorted=upstream.given_to_ruff_hook("check", failing["check"]),
        )

    def _run(self, wanted: Sequence[PlacedFile]) -> None:
        files = [file for file in dict.fromkeys(wanted) if file not in self._failed_steps]
        if not files or self._ruff is None:
            return
        with open_copies(self._upstream, files) as (sandbox, locations):
            findings = self._ruff.check(sandbox.root, locations)
            unsorted = {finding.path for finding in findings if finding.code == SORT_RULE}
            self._ruff.format(sandbox.root, locations)
            reformatted = sandbox.changes()
        for file, location in zip(files, locations, strict=True):
            steps = self._failed_steps[file] = set()
            if location in reformatted:
                steps.add("format")
            if location in unsorted:
                steps.add("check")
