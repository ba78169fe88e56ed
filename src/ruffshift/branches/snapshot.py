"""A tree in git's store, seen as ruff would see it checked out."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ruffshift import ruff as ruffs
from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt.recount import Debt
from ruffshift.git.store import Item, Store
from ruffshift.paths import PYTHON_SUFFIXES
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import GitTree

if TYPE_CHECKING:
    from ruffshift.config.precommit import Hook

_obtain = cache(ruffs.obtain)


def is_config(path: str) -> bool:
    return path.rpartition("/")[2] in (*NAMES, *HOOK_FILES)


class Snapshot(GitTree):
    def __init__(self, store: Store, oid: str, stated_version: str | None = None) -> None:
        super().__init__(store, oid)
        self._stated_version = stated_version

    @cached_property
    def version(self) -> str | None:
        return self._stated_version or self.pin(unknown_ok=True)

    @property
    def ruff(self) -> Ruff:
        """The pinned version, or the nearest that ruffshift can drive."""
        return _obtain(self.version and max(self.version, ruffs.OLDEST, key=ruffs.release))

    @property
    def uses_ruff(self) -> bool:
        return bool(self.version) or self.configs.for_directory("") is not None

    @cached_property
    def debt(self) -> Debt:
        return Debt(self)

    @cached_property
    def hook_files(self) -> dict[str, str]:
        return {path: text for path in HOOK_FILES if (text := read_text(self.read, path))}

    def is_python_version(self, path: str, item: Item) -> bool:
        """Whether `item` would be Python here, as the file `path`."""
        if path.endswith(PYTHON_SUFFIXES):
            return True
        return GitTree(self.store, self.store.edited(self.oid, {path: item})).is_python(path)

    def hook_takes(self, step: str, paths: Collection[str]) -> list[str]:
        """Those that the hook for `check` or `format` gets. With no such hook, all of them."""
        return self._taken_by(lambda hook: hook.ruff_step == step, paths)

    def keeps_from_formatter(self, paths: Collection[str]) -> set[str]:
        """Those that the hooks, ruff's config or yapf's ignore lists leave out."""
        from ruffshift.legacy.tool import fnmatcher
        from ruffshift.legacy.yapf import ignored_patterns

        taken = self._taken_by(lambda hook: hook.ruff_step == "format" or hook.id == "yapf", paths)
        is_ignored = fnmatcher(ignored_patterns(self.read)[1])
        return set(paths).difference(taken) | {
            path
            for path in taken
            if is_ignored(path)
            or ((config := self.configs.governing(path)) and config.excludes(path, "format"))
        }

    def _taken_by(self, is_wanted: Callable[["Hook"], bool], paths: Collection[str]) -> list[str]:
        if not paths:
            return []
        from ruffshift.config.precommit import HookFile

        files = [HookFile(path, text) for path, text in self.hook_files.items()]
        filters = [f.path_filter(hook) for f in files for hook in f.hooks if is_wanted(hook)]
        return [path for path in paths if not filters or any(takes(path) for takes in filters)]

    def sandbox(self) -> AbstractContextManager[Sandbox]:
        return Sandbox.open(self)
