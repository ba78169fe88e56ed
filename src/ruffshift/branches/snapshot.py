"""A tree in git's store, seen as ruff would see it checked out."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ruffshift import ruff as ruffs
from ruffshift.config.pin import HOOK_FILES, pinned_version
from ruffshift.config.reading import disk_reader, read_text
from ruffshift.config.ruff_config import NAMES, RuffConfigs
from ruffshift.debt.ledger import Debt
from ruffshift.git.store import Item, Store
from ruffshift.paths import PYTHON_SUFFIXES, join, parent
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

if TYPE_CHECKING:
    from ruffshift.config.precommit import Hook

_SHEBANG = re.compile(rb"#![^\n]*\bpython")
_obtain = cache(ruffs.obtain)


def is_config(path: str) -> bool:
    return path.rpartition("/")[2] in (*NAMES, *HOOK_FILES)


class Snapshot:
    def __init__(self, store: Store, tree: str, stated_version: str | None = None) -> None:
        self.store, self.tree = store, tree
        self.name = os.path.basename(store.repo.root) or "_"
        self.configs = RuffConfigs(self.read)
        self._stated_version = stated_version

    def read(self, path: str) -> bytes | None:
        item = self.store.item(self.tree, path)
        if item and item.is_link:  # a config can be one
            path = join(parent(path), os.fsdecode(self.store.read(item.oid)))
        if path.startswith("../") or os.path.isabs(path):
            return disk_reader(self.store.repo.root)(path)
        return self.store.content(self.tree, path)

    @cached_property
    def listing(self) -> frozenset[str]:
        return frozenset(self.store.listing(self.tree))

    @cached_property
    def version(self) -> str | None:
        return self._stated_version or pinned_version(self.read, unknown_ok=True)

    @property
    def ruff(self) -> Ruff:
        """The pinned version, or the nearest that ruffshift can drive."""
        return _obtain(self.version and max(self.version, ruffs.OLDEST, key=ruffs.release))

    @property
    def uses_ruff(self) -> bool:
        return bool(self.version) or self.configs.for_directory("") is not None

    @cached_property
    def debt(self) -> Debt:
        return Debt(self.configs, filter(is_config, self.listing))

    @cached_property
    def hook_files(self) -> dict[str, str]:
        return {path: text for path in HOOK_FILES if (text := read_text(self.read, path))}

    def is_python(self, path: str, item: Item) -> bool:
        if not item.is_file or path.endswith((".md", ".toml")):
            return False
        if path.endswith(PYTHON_SUFFIXES):
            return True
        config = self.configs.governing(path)
        if config and config.includes(path):
            return True
        return item.is_executable and bool(_SHEBANG.match(self.store.read(item.oid)))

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

    def is_executable(self, path: str) -> bool:
        item = self.store.item(self.tree, path)
        return bool(item and item.is_executable)

    def sandbox(self) -> AbstractContextManager[Sandbox]:
        return Sandbox.open(self.name, self.listing, self.read, self.is_executable)
