"""The ruff and the hooks that a tree in git's store asks for."""

import re
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import read_text
from ruffshift.git.store import Store
from ruffshift.obtain import obtain
from ruffshift.paths import CONFIG_NAMES, name_of
from ruffshift.ruff import OLDEST, Ruff, release
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import GitTree

if TYPE_CHECKING:
    from ruffshift.config.precommit import HookFile

_obtain_once = cache(obtain)

before_running_ruff: ContextVar[Callable[["PinnedTree"], None] | None]
before_running_ruff = ContextVar("before_running_ruff", default=None)
"""It can refuse a tree whose ruff is about to be obtained or run."""


def is_config(path: str) -> bool:
    """Whether it can configure ruff or its hooks."""
    return name_of(path) in CONFIG_NAMES or name_of(path) in HOOK_FILES


class PinnedTree(GitTree):
    """History cannot be corrected, so a pin that is too old or unclear is not refused here."""

    def __init__(self, store: Store, oid: str, stated_version: str | None = None) -> None:
        """`stated_version` counts for more than the tree's own pin."""
        super().__init__(store, oid)
        self.stated_version = stated_version
        self.origin = self  # the tree that its ruff and its settings come from

    def derived(self, oid: str) -> "PinnedTree":
        """A tree that ruffshift made from this one, with no setting from anywhere else."""
        tree = PinnedTree(self.store, oid)
        tree.origin = self.origin
        return tree

    @cached_property
    def version(self) -> str | None:
        if self.origin is not self:
            return self.origin.version
        return self.stated_version or self.pin(unknown_ok=True)

    @property
    def ruff(self) -> Ruff:
        """The pinned version, or the nearest that ruffshift can drive."""
        if check := before_running_ruff.get():
            check(self.origin)
        if self.version and release(self.version) < release(OLDEST):
            return _obtain_once(OLDEST)
        return _obtain_once(self.version)

    def runnable(self) -> "PinnedTree":
        """Without the options and rules that only a ruff older than `ruff` takes."""
        if self.version == self.ruff.version:
            return self
        from ruffshift.plan import old_options, rules, write  # slow to import

        with Sandbox.open(self) as sandbox:
            for path in write.open_configs(sandbox):
                editor = ConfigEditor(sandbox, self.ruff, path)
                editor.allow_version()
                old_options.mend(editor, self.ruff)
                rules.drop_removed(editor, self.ruff)
            texts = {path: text or b"" for path, text in sandbox.changes().items()}
        return self.derived(self.store.rewritten(self.oid, texts))

    @property
    def uses_ruff(self) -> bool:
        return bool(self.version) or self.configs.for_directory("") is not None

    @cached_property
    def _hook_texts(self) -> dict[str, str]:
        texts = {}
        for path in HOOK_FILES:
            if text := read_text(self.read, path):
                texts[path] = text
        return texts

    def hook_files_match(self, pattern: re.Pattern[str]) -> bool:
        """Unlike `hook_files`, this needs no YAML parser, which is slow to load."""
        return any(pattern.search(text) for text in self._hook_texts.values())

    @cached_property
    def hook_files(self) -> list["HookFile"]:
        from ruffshift.config.precommit import read_only

        return [read_only(path, text) for path, text in self._hook_texts.items()]

    def given_to_ruff_hook(self, step: str, tags: Mapping[str, Collection[str]]) -> list[str]:
        """The files that the hook for `check` or `format` gets. With no such hook, all of them.

        Each comes with its `Tree.tags`, since it may be a file that only the branch has.
        """
        if not tags:
            return []
        filters = []
        for hook_file in self.hook_files:
            for hook in hook_file.ruff_hooks:
                if hook.ruff_step == step:
                    filters.append(hook_file.file_filter(hook, tags.__getitem__))
        given = []
        for path in tags:
            if not filters or any(gets(path) for gets in filters):
                given.append(path)
        return given
