"""A sandbox that stands in for the user's work tree."""

import os
from collections.abc import Collection
from contextlib import AbstractContextManager

from ruffshift.config.reading import disk_reader
from ruffshift.git.repo import Repo
from ruffshift.workspace.sandbox import Sandbox


def sandbox_of(repo: Repo, listing: Collection[str]) -> AbstractContextManager[Sandbox]:
    """Of the files in the repository, only those in `listing` exist for it."""
    on_disk = disk_reader(repo.root)

    def read(path: str) -> bytes | None:
        outside = path.startswith("../") or os.path.isabs(path)
        return on_disk(path) if outside or path in listing else None

    def is_executable(path: str) -> bool:
        return os.access(os.path.join(repo.root, path), os.X_OK)

    return Sandbox.open(os.path.basename(repo.root), listing, read, is_executable)
