"""A scratch copy of the files being worked on, with enough around them for ruff to act the same."""

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from ruffshift.config.reading import Reader, disk_reader
from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.paths import ancestors, join, parent, within
from ruffshift.workspace.apply import Change
from ruffshift.workspace.write import scratch_directory

_IMPORTED = re.compile(rb"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]+|\([^)]*)")


class Sandbox:
    """A tree that starts empty. `listing` and `read` describe the tree that it stands in for."""

    def __init__(
        self,
        root: str,
        listing: Collection[str],
        read: Reader,
        is_executable: Callable[[str], bool],
    ) -> None:
        self.root = root
        self.listing = listing
        self._source = read
        self._is_executable = is_executable
        self._hidden: list[str] = []
        self._disk = disk_reader(root)
        self._originals: dict[str, bytes | None] = {}
        self._directories: set[str] = set()

    @classmethod
    @contextmanager
    def open(
        cls,
        name: str,
        listing: Collection[str],
        read: Reader,
        is_executable: Callable[[str], bool] = lambda path: False,
    ) -> Iterator["Sandbox"]:
        """`name` is the real root's own, which ruff takes for a package name if it is one."""
        with scratch_directory() as scratch:
            # The spare levels hold configs that `extend` reaches through `..`.
            root = os.path.join(scratch, "_", "_", "_", name or "_")
            os.makedirs(root)
            yield cls(root, listing, read, is_executable)

    def load(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self._originals:
                self._originals[path] = content = self._source(path)
                if content is not None:
                    self._put(path, content)
                    if self._is_executable(path):  # the EXE rules look at it
                        os.chmod(os.path.join(self.root, path), 0o755)

    def load_with_context(self, paths: Collection[str]) -> None:
        """Load `paths`, their configs, and stand-ins for the modules that they import.

        Ruff looks at which modules exist to tell first-party imports from others.
        """
        self.load(paths)
        directories = {directory for path in paths for directory in ancestors(path)}
        configs = RuffConfigs(self.read)
        for directory in directories:
            if governing := configs.for_directory(directory):
                self.load(c.path for c in governing.chain if not os.path.isabs(c.path))
                self.load([join(governing.directory, "pyproject.toml")])  # for requires-python
        statements = (_IMPORTED.findall(self.read(path) or b"") for path in paths)
        text = b" ".join(b" ".join(parts) for found in statements for parts in found)
        names = set(re.findall(r"\w+", text.decode(errors="replace")))
        imported = {d for d in map(parent, self.listing) if not names.isdisjoint(d.split("/"))}
        self.make_directories(imported)
        for path in self.listing:
            directory, _, name = path.rpartition("/")
            stem, _, suffix = name.partition(".")
            package = stem == "__init__" and (directory in directories or directory in imported)
            if (
                suffix in ("py", "pyi")
                and (package or stem in names)
                and path not in self._originals
            ):
                self._put(path, b"")

    def make_directories(self, directories: Iterable[str]) -> None:
        for directory in set(directories) - self._directories:
            os.makedirs(os.path.join(self.root, directory), exist_ok=True)
            self._directories.add(directory)

    def hide(self, directories: Iterable[str]) -> None:
        self._hidden += directories

    def paths(self) -> list[str]:
        """The listing and the files written since, less the hidden directories."""
        every = dict.fromkeys([*self.listing, *self._originals])
        return [path for path in every if not any(within(path, d) for d in self._hidden)]

    def original(self, path: str) -> bytes | None:
        return self._originals[path] if path in self._originals else self._source(path)

    def read(self, path: str) -> bytes | None:
        """The tree as it now is, whether or not `path` was loaded."""
        return self._disk(path) if path in self._originals else self._source(path)

    def snapshot(self, path: str) -> bytes:
        """Like `read`, and takes no memory of its own while the file is unchanged."""
        content, original = self.read(path) or b"", self.original(path)
        return original if original == content and original else content

    def text(self, path: str) -> str:
        return (self.read(path) or b"").decode()

    def write(self, path: str, content: str | bytes | None) -> None:
        """None deletes the file."""
        self._originals.setdefault(path, self.original(path))
        if content is not None:
            self._put(path, content.encode() if isinstance(content, str) else content)
        elif os.path.exists(os.path.join(self.root, path)):
            os.remove(os.path.join(self.root, path))

    def changes(self, but: Collection[str] = ()) -> dict[str, Change]:
        paths = (path for path in self._originals if path not in but)
        every = {path: Change(self._originals[path], self._disk(path)) for path in paths}
        return {path: change for path, change in every.items() if change.before != change.after}

    def clear(self) -> None:
        """Delete the files now, which takes a while on a large tree."""
        shutil.rmtree(self.root)

    def _put(self, path: str, content: bytes) -> None:
        self.make_directories([parent(path)])
        with open(os.path.join(self.root, path), "wb") as file:
            file.write(content)
