"""A scratch copy of the files being worked on, with enough around them for ruff to act the same."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from ruffshift.config.reading import disk_reader
from ruffshift.paths import (
    PYTHON_SUFFIXES,
    ancestors,
    join,
    name_of,
    parent,
    scratch_directory,
    within_any,
)
from ruffshift.source.imports import imported_words
from ruffshift.workspace.tree import DiskTree, Tree


def root_name(tree: Tree) -> str:
    """What to call the top folder of a copy of `tree`.

    Ruff holds that name against its excludes: in a clone called `dist`, it would skip every file.
    It needs the real one only where the root is a package.
    """
    if "__init__.py" in tree.paths:
        return tree.name
    return "_"


def _without_emptying(path: str, flags: int) -> int:
    """To empty a file and write it again makes some file systems wait for the disk."""
    return os.open(path, flags & ~os.O_TRUNC, 0o666)


class Sandbox(DiskTree):
    """It reads as `original` plus what was written. Ruff sees only the files that were loaded."""

    def __init__(self, root: str, original: Tree) -> None:
        self.root = root
        self.original = original
        self.name = original.name
        self._read_from_disk = disk_reader(root)
        self._loaded: dict[str, None] = {}
        self.written: dict[str, None] = {}  # the paths that were given to `write`
        self._deleted: set[str] = set()
        self._hidden: list[str] = []
        self._directories: set[str] = set()

    @classmethod
    @contextmanager
    def open(cls, original: Tree) -> Iterator["Sandbox"]:
        with scratch_directory() as scratch:
            # The spare levels hold configs that `extend` reaches through `..`.
            root = os.path.join(scratch, "_", "_", "_", root_name(original))
            os.makedirs(root)
            yield cls(root, original)

    @property
    def paths(self) -> list[str]:
        """The original's and the files written since, less those deleted or hidden."""
        every = dict.fromkeys(self.original.paths) | self._loaded
        for path in self._deleted:
            del every[path]
        if not self._hidden:
            return list(every)
        return [path for path in every if not within_any(path, self._hidden)]

    @property
    def unedited(self) -> Tree:
        return self.original

    def read(self, path: str) -> bytes | None:
        if path in self._loaded:
            return self._read_from_disk(path)
        return self.original.read(path)

    def is_executable(self, path: str) -> bool:
        return self.original.is_executable(path)

    def is_link(self, path: str) -> bool:
        return self.original.is_link(path)

    def text(self, path: str) -> str:
        return (self.read(path) or b"").decode()

    def snapshot(self, path: str) -> bytes:
        """Like `read`, and takes no memory of its own while the file is unchanged."""
        content = self.read(path) or b""
        original = self.original.read(path)
        if original == content:
            return original
        return content

    def write(self, path: str, content: str | bytes | None) -> None:
        """None deletes the file."""
        self._loaded[path] = self.written[path] = None
        if isinstance(content, str):
            content = content.encode()
        if content is not None:
            self._deleted.discard(path)
            self.show_to_ruff(path, content)
        else:
            self._deleted.add(path)
            if os.path.exists(os.path.join(self.root, path)):
                os.remove(os.path.join(self.root, path))
        if not path.endswith(PYTHON_SUFFIXES):  # `extend` can name any file
            vars(self).pop("configs", None)

    def load(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self._loaded:
                continue
            self._loaded[path] = None
            content = self.original.read(path)
            if content is None:
                continue
            self.show_to_ruff(path, content)
            if self.is_executable(path):  # the EXE rules look at it
                os.chmod(os.path.join(self.root, path), 0o755)

    def load_with_configs(self, paths: Collection[str]) -> None:
        """Enough for ruff to format `paths`."""
        self.load(paths)
        for directory in {directory for path in paths for directory in ancestors(path)}:
            if governing := self.configs.for_directory(directory):
                self.load(link.path for link in governing.chain if not os.path.isabs(link.path))
                self.load([join(governing.directory, "pyproject.toml")])  # for requires-python

    def load_with_context(self, paths: Collection[str]) -> None:
        """Load `paths`, their configs, and stand-ins for the modules that they import."""
        self.load_with_configs(paths)
        names: set[str] = set()
        for path in paths:
            names |= imported_words(self.read(path) or b"")
        directories = {directory for path in paths for directory in ancestors(path)}
        self._add_empty_modules(names, directories)

    def _add_empty_modules(self, names: set[str], packages: set[str]) -> None:
        """Ruff looks at which modules exist to tell first-party imports from others."""
        directories = set(map(parent, self.original.paths))
        imported = {path for path in directories if not names.isdisjoint(path.split("/"))}
        self.make_directories(imported)
        packages = packages | imported
        for path in self.original.paths:
            stem, _, suffix = name_of(path).partition(".")
            if suffix not in ("py", "pyi") or path in self._loaded:
                continue
            if stem in names or (stem == "__init__" and parent(path) in packages):
                self.show_to_ruff(path, b"")

    def show_to_ruff(self, path: str, content: bytes) -> None:
        """Unless it is loaded too, the file is no part of the tree or of its changes."""
        self.make_directories([parent(path)])
        with open(os.path.join(self.root, path), "wb", opener=_without_emptying) as file:
            file.write(content)
            file.truncate()

    def make_directories(self, directories: Iterable[str]) -> None:
        for directory in set(directories) - self._directories:
            os.makedirs(os.path.join(self.root, directory), exist_ok=True)
            self._directories.add(directory)

    def hide(self, directories: Iterable[str]) -> None:
        self._hidden += directories

    def changes(self, but: Collection[str] = ()) -> dict[str, bytes | None]:
        """The new content of each file that differs from the original. None if it is deleted."""
        changes = {}
        for path in self._loaded:
            if path in but:
                continue
            content = self._read_from_disk(path)
            if content != self.original.read(path):
                changes[path] = content
        return changes
