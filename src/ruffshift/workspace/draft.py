"""Commits that are worked out over any commit, whether or not it is checked out."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Protocol

from ruffshift.git.repo import IndexEntry, Repo
from ruffshift.git.scratch_index import ScratchIndex
from ruffshift.git.store import Store
from ruffshift.paths import name_of, scratch_directory
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.transaction import require_replaceable
from ruffshift.workspace.tree import Checkout

MakeCommit = Callable[[str, str, str], str]
"""Given a tree, a parent and a message."""


class Draft(Protocol):
    """A `Transaction` is one, over HEAD."""

    @property
    def repo(self) -> Repo: ...

    @property
    def head(self) -> str: ...

    @property
    def entries(self) -> dict[str, IndexEntry]: ...

    def require_stageable(self, paths: Collection[str]) -> None: ...

    def stage(self, paths: Collection[str]) -> None: ...

    def staged_tree(self) -> str: ...

    def commit(self, message: str) -> str: ...

    def patch(self) -> bytes: ...


@contextmanager
def draft_over(store: Store, commit: str, make_commit: MakeCommit) -> Iterator["ScratchDraft"]:
    """It adds objects to the store, and changes nothing else."""
    with scratch_directory() as scratch:
        root = os.path.join(scratch, os.path.basename(store.repo.root))
        os.mkdir(root)
        repo = ScratchIndex.at(store, root, commit).check_out_all()
        entries = repo.entries()
        executables = {path for path, entry in entries.items() if entry.is_executable}
        with Sandbox.open(Checkout(root, entries, executables)) as sandbox:
            # Git must store the files by the same attributes that it wrote them by.
            sandbox.load(path for path in entries if name_of(path) == ".gitattributes")
            index = ScratchIndex.at(store, sandbox.root, commit)
            yield ScratchDraft(repo, commit, entries, sandbox, index, make_commit)


class ScratchDraft:
    def __init__(
        self,
        repo: Repo,
        head: str,
        entries: dict[str, IndexEntry],
        sandbox: Sandbox,
        index: ScratchIndex,
        make_commit: MakeCommit,
    ) -> None:
        self.repo = repo
        self.head = self.tip = head
        self.entries = entries
        self.sandbox = sandbox
        self._index = index
        self._make_commit = make_commit

    def require_stageable(self, paths: Collection[str]) -> None:
        for path in paths:
            require_replaceable(self.repo, path)

    def stage(self, paths: Collection[str]) -> None:
        self.require_stageable(paths)
        self._index.add(paths)

    def staged_tree(self) -> str:
        return self._index.write_tree()

    def commit(self, message: str) -> str:
        self.tip = self._make_commit(self.staged_tree(), self.tip, message)
        return self.tip

    def patch(self) -> bytes:
        return self._index.patch()
