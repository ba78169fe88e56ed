"""What files there are, and what ruff makes of them."""

import io
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Container, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from ruffshift.config.reading import disk_reader
from ruffshift.config.ruff_config import RuffConfig, RuffConfigs
from ruffshift.paths import PYTHON_SUFFIXES, is_outside, join, name_of, parent, within

if TYPE_CHECKING:
    from ruffshift.git.store import Store
    from ruffshift.ruff import Ruff

_Found = TypeVar("_Found")


class Tree(ABC):
    """The hooks load this, so whatever is slow to import waits until it is needed."""

    name: str  # of the top folder

    @property
    @abstractmethod
    def paths(self) -> Collection[str]: ...

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """None if there is no such file."""

    @abstractmethod
    def is_executable(self, path: str) -> bool: ...

    def is_link(self, path: str) -> bool:
        """Whether it is a symbolic link on disk, which no command writes through."""
        return False

    @property
    def unedited(self) -> "Tree":
        """As it was before the command's own edits. What is worked out from that can be kept."""
        return self

    def has_code(self, directory: str) -> bool:
        return any(path.endswith(".py") and within(path, directory) for path in self.paths)

    def scan(self, find: Callable[["Tree", str], list[_Found]]) -> dict[str, list[_Found]]:
        """By path, in order, what `find` finds in each file. It must read no other file."""
        found = {path: find(self, path) for path in sorted(self.paths)}
        return {path: things for path, things in found.items() if things}

    @cached_property
    def configs(self) -> RuffConfigs:
        return RuffConfigs(self.read)

    def pin(self, unknown_ok: bool = False) -> str | None:
        """The version of ruff that the repository asks for."""
        from ruffshift.config.pin import pinned_version

        return pinned_version(self.read, unknown_ok, self._tracked)

    def _tracked(self) -> Collection[str]:
        return self.paths

    def pinned_ruff(self) -> "Ruff":
        from ruffshift.obtain import obtain

        return obtain(self.pin())

    def shebang(self, path: str) -> tuple[str, ...]:
        """The command that a script's first line names."""
        from identify import identify

        return identify.parse_shebang(io.BytesIO(self.read(path) or b""))

    def tags(self, path: str) -> frozenset[str]:
        """Pre-commit's file types: by name, else by the shebang of an executable."""
        is_executable = self.is_executable(path)
        name = "any.py" if path.endswith(".py") else name_of(path)  # so that they share one answer
        tags = _tags_of_name(name)
        if not tags and is_executable and (command := self.shebang(path)):
            tags = interpreter_tags(command) | {"text"}
        return tags | {"file", "executable" if is_executable else "non-executable"}

    def is_python(self, path: str) -> bool:
        """Whether ruff or its hooks would take it for a module, stub, notebook or script."""
        if path.endswith(PYTHON_SUFFIXES):
            return True
        if path.endswith((".md", ".toml")):  # ruff's `include` can name these too
            return False
        config = self.configs.governing(path)
        if config and config.includes(path):
            return True
        return "python" in self.tags(path)


@cache
def _tags_of_name(name: str) -> frozenset[str]:
    from identify import identify

    return frozenset(identify.tags_from_filename(name))


def interpreter_tags(shebang: tuple[str, ...]) -> frozenset[str]:
    from identify import identify

    return frozenset(identify.tags_from_interpreter(shebang[0]))


class DiskTree(Tree):
    """One that ruff can run in."""

    root: str

    @cached_property
    def _rules_by_question(self) -> dict[tuple[str, ...], frozenset[str]]:
        return {}

    def enabled_rules(self, ruff: "Ruff", config: RuffConfig, *options: str) -> frozenset[str]:
        """The codes that are on under `config`, which is on disk as it reads."""
        from ruffshift.ruff import unexpanded

        question = (ruff.binary, *options, *(link.rule_settings for link in config.chain))
        if question not in self._rules_by_question:
            source = f"--config=./{unexpanded(config.path)}"
            self._rules_by_question[question] = ruff.enabled_rules(self.root, source, *options)
        return self._rules_by_question[question]


class Checkout(DiskTree):
    """The user's work tree. A file is read once, so a change can be held against what it read.

    With `paths`, no other file of the repository exists for it. With `executables`, the file
    system's run bits are not to be trusted, as on Windows.
    """

    def __init__(
        self,
        root: str,
        paths: Collection[str] | None = None,
        executables: Container[str] | None = None,
    ) -> None:
        self.root = root
        self.name = os.path.basename(root)
        self.already_read: dict[str, bytes | None] = {}
        self._paths = paths
        self._executables = executables
        self._has_run_bit = cache(partial(_has_run_bit, root))
        self._read_from_disk = disk_reader(root)

    @property
    def paths(self) -> Collection[str]:
        return self._paths or ()

    def _tracked(self) -> Collection[str]:
        from ruffshift.git.repo import NoGitError, Repo, split_paths

        if self._paths is None:
            with suppress(NoGitError):
                return split_paths(Repo(self.root, "").run_unchecked("ls-files", "-z").stdout)
        return self.paths

    def read(self, path: str) -> bytes | None:
        if self._paths is not None and path not in self._paths and not is_outside(path):
            return None
        if path not in self.already_read:
            self.already_read[path] = self._read_from_disk(path)
        return self.already_read[path]

    def is_executable(self, path: str) -> bool:
        if self._executables is not None:
            return path in self._executables
        return self._has_run_bit(path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(os.path.join(self.root, path))


def _has_run_bit(root: str, path: str) -> bool:
    try:
        return bool(os.stat(os.path.join(root, path)).st_mode & stat.S_IXUSR)
    except OSError:
        return False


class GitTree(Tree):
    """A tree in git's store, seen as it would be checked out."""

    def __init__(self, store: "Store", oid: str) -> None:
        self.store = store
        self.oid = oid
        self.name = os.path.basename(store.repo.root)

    @cached_property
    def paths(self) -> frozenset[str]:
        return self.store.listing(self.oid)

    def scan(self, find: Callable[[Tree, str], list[_Found]]) -> dict[str, list[_Found]]:
        """Only the first tree of a store is read in full. The others are mostly the same."""
        first, in_first = self.store.remembered(find, lambda: (self.oid, Tree.scan(self, find)))
        found = dict(in_first)
        for path, (_, item) in self.store.differences(first, self.oid).items():
            found[path] = find(self, path) if item else []
        return {path: found[path] for path in sorted(found) if found[path]}

    def read(self, path: str) -> bytes | None:
        item = self.store.item(self.oid, path)
        if item and item.is_link:  # a config can be one
            path = join(parent(path), os.fsdecode(self.store.read(item.oid)))
        if is_outside(path):
            if not os.path.isfile(os.path.join(self.store.repo.root, path)):
                return None  # a device or a pipe may never end
            return disk_reader(self.store.repo.root)(path)
        return self.store.content(self.oid, path)

    def is_executable(self, path: str) -> bool:
        item = self.store.item(self.oid, path)
        return bool(item and item.is_executable)


class Overlay(Tree):
    """`base`, with other content in some files."""

    def __init__(self, base: Tree, contents: Mapping[str, bytes]) -> None:
        self.name = base.name
        self._base = base
        self._contents = contents

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys([*self._base.paths, *self._contents])

    def read(self, path: str) -> bytes | None:
        if path in self._contents:
            return self._contents[path]
        return self._base.read(path)

    def is_executable(self, path: str) -> bool:
        return self._base.is_executable(path)

    def is_link(self, path: str) -> bool:
        return self._base.is_link(path)
