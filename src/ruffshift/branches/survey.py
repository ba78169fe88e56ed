"""How each of many branches stands against upstream, worked out in git's store alone."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from ruffshift.branches import turns
from ruffshift.branches.merging import carry_and_merge
from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.review import (
    describe_conflicts,
    explaining_invalid_toml,
    kept_files,
    require_valid_configs,
)
from ruffshift.branches.sides import Sides
from ruffshift.branches.style_check import StyleCheck, StyleFailures
from ruffshift.branches.trust import NotUpstreamsError, only_upstreams_ruff
from ruffshift.git import history
from ruffshift.git.merging import OURS, Merged, merge_commits
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import Progress, Todo, UserError

_OWN_RUFF = (
    "carrying it would run a ruff version or config of its own. "
    "If you trust it, check it out and run `ruffshift merge`."
)


class State(StrEnum):
    """What needs a person comes first."""

    CONFLICT = "conflict"
    UNCHECKED = "unchecked"
    UNFORMATTED = "unformatted"  # git merges it, it fails, and carrying it changes nothing
    CARRY = "carry"
    FINE = "fine"
    MERGED = "merged"
    UNRELATED = "unrelated"


class Verdict(NamedTuple):
    state: State
    git_conflicts: Sequence[str] | None = None  # None if git merges it cleanly, or was not asked
    failures: StyleFailures = StyleFailures()  # after git's clean merge
    differs: Sequence[str] = ()  # the files where that is not what carrying gives
    conflicts: Sequence[Todo] = ()  # the true ones
    kept: Sequence[Todo] = ()  # the files that carrying does not sort, or does not restyle
    tree: str | None = None  # of the merge that carries it
    error: str | None = None


class Survey:
    def __init__(self, store: Store, upstream_name: str, upstream: str) -> None:
        self._store = store
        self._upstream_name = upstream_name
        self._upstream = upstream
        self._upstream_tree = store.tree_of(upstream)
        style = PinnedTree(store, self._upstream_tree)
        self._style = StyleCheck(style)
        self.uses_ruff = style.uses_ruff

    def verdicts(self, commits: Collection[str], progress: Progress) -> dict[str, Verdict]:
        heads = list(dict.fromkeys(commits))
        verdicts = {}
        progress("Checking branches")
        for head, verdict in turns.by_turns(self._verdict_or_error, heads):
            verdicts[head] = verdict
            progress(f"Checking branches: {len(verdicts):,} of {len(heads):,} done")
        return verdicts

    def _verdict_or_error(self, head: str) -> Verdict:
        try:
            with explaining_missing_files(self._store.repo):
                return self._verdict(head)
        except NotUpstreamsError:
            message = _OWN_RUFF
        except UserError as error:
            message = str(error)
        except Exception as error:  # one odd branch must not hide the others
            if os.environ.get("RUFFSHIFT_TRACEBACK"):
                raise
            message = f"{type(error).__name__}: {error}"
        return Verdict(State.UNCHECKED, error=message)

    def _verdict(self, head: str) -> Verdict:
        store = self._store
        bases = history.merge_bases(store.repo, head, self._upstream)
        if not bases:
            if history.is_shallow(store.repo):
                raise UserError("this clone lacks its start.", "Run `git fetch --unshallow`.")
            return Verdict(State.UNRELATED)
        sides = Sides("", head, self._upstream_name, self._upstream, bases)
        if sides.can_fast_forward:
            return Verdict(State.MERGED)
        _require_plain_paths(store.differences(store.tree_of(bases[0]), store.tree_of(head)))
        with explaining_invalid_toml(self._upstream_name), only_upstreams_ruff(store, sides):
            by_git = merge_commits(store, head, self._upstream)
            if not by_git.is_clean:
                return self._carried(sides, by_git, Verdict(State.CARRY, sorted(by_git.conflicts)))
            require_valid_configs(PinnedTree(store, by_git.tree), self._upstream_tree)
            failures = self._style.failures(by_git.tree)
            if sides.is_up_to_date:
                return self._beyond_carrying(failures)
            try:
                return self._carried(sides, by_git, Verdict(State.CARRY, failures=failures))
            except NotUpstreamsError:
                if any(failures):
                    raise
                return Verdict(State.FINE)

    def _carried(self, sides: Sides, by_git: Merged, verdict: Verdict) -> Verdict:
        """Even a clean merge can be wrong: git undoes the deletion of an import that was moved."""
        store = self._store
        merged, carried, other_tree = carry_and_merge(store, sides)
        if not merged.is_clean:
            return verdict._replace(state=State.CONFLICT, conflicts=self._conflicts(merged))
        if merged.tree == self._upstream_tree:  # it was squashed or picked
            return Verdict(State.MERGED)
        if merged.tree == by_git.tree and by_git.is_clean:
            return self._beyond_carrying(verdict.failures)
        if by_git.is_clean:
            verdict = verdict._replace(differs=list(store.differences(by_git.tree, merged.tree)))
        require_valid_configs(PinnedTree(store, merged.tree), other_tree)
        return verdict._replace(tree=merged.tree, kept=kept_files(carried, other_tree, merged.tree))

    def _beyond_carrying(self, failures: StyleFailures) -> Verdict:
        if failures.unformatted and not self._style.is_formatter_in_use:
            failures = failures._replace(unformatted=())
        if any(failures):
            return Verdict(State.UNFORMATTED, failures=failures)
        return Verdict(State.FINE)

    def _conflicts(self, merged: Merged) -> list[Todo]:
        """Each with the row of its first marker."""
        todos = []
        for todo in describe_conflicts(merged.conflicts, OURS, "upstream", you="the branch"):
            content = self._store.content(merged.tree, todo.path) or b""
            above, marker, _ = content.partition(f"< {merged.labels[0]}".encode())
            if marker:
                todo = todo._replace(row=above.count(b"\n") + 1)
            todos.append(todo)
        return todos


@contextmanager
def explaining_missing_files(repo: Repo) -> Iterator[None]:
    """Git was told not to fetch them, which its own words do not say."""
    try:
        yield
    except UserError as error:
        if not (error.cause.startswith("git ") and not error.path and history.is_partial(repo)):
            raise
        way_out = (
            "This is a partial clone, and `branches` fetches nothing. "
            "If files are missing, get them with `git fetch --refetch --no-filter`."
        )
        raise UserError(error.cause, way_out) from None


def _require_plain_paths(paths: Collection[str]) -> None:
    """Git fetches such a tree, and refuses it only at checkout. It would lead out of a sandbox."""
    for path in paths:
        if not {"", ".", ".."}.isdisjoint(path.replace(os.sep, "/").split("/")):
            raise UserError("git would not check out this path.", "Do not merge it.", path)
