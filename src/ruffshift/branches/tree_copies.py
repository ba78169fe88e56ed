"""Many versions of many files in one sandbox, so that one ruff process serves them all.

Ruff goes by a file's path, so each further version of a file gets a copy of the tree to itself.
A file's path in the sandbox is its location: the copy's number, its top folder, and its own path.
"""

import os
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ruffshift.git.store import Item
from ruffshift.model import UserError
from ruffshift.paths import PYTHON_SUFFIXES, ancestors
from ruffshift.workspace.sandbox import Sandbox, root_name
from ruffshift.workspace.tree import GitTree, Overlay, Tree


class PlacedFile(NamedTuple):
    tree: GitTree  # what ruff sees around it
    path: str
    item: Item


@contextmanager
def open_copies(usual: GitTree, files: Sequence[PlacedFile]) -> Iterator[tuple[Sandbox, list[str]]]:
    """A sandbox, and the location of each file. Their trees are all much like `usual`."""
    copies = _TreeCopies(usual)
    locations = [copies.add(file) for file in files]
    with Sandbox.open(copies) as sandbox:
        # Ruff starts here, above the copies. With no config, it would read one from outside.
        sandbox.show_to_ruff("ruff.toml", b"")
        copies.load_into(sandbox)
        sandbox.load(locations)
        try:
            yield sandbox, locations
        except UserError as error:
            raise UserError(error.cause, error.way_out, path_at(error.path or "")) from None


def path_at(location: str) -> str:
    """Without the copy's number and its top folder."""
    return "/".join(location.split("/")[2:])


class _Copy:
    def __init__(self, tree: GitTree, number: int) -> None:
        self.tree = tree
        self.root = f"{number}/{root_name(tree)}/"
        self.items: dict[str, Item] = {}
        self._directories: set[str] = set()

    def has_room_for(self, path: str) -> bool:
        """A file cannot share a copy with a directory that took its name."""
        if path in self.items or path in self._directories:
            return False
        return self.items.keys().isdisjoint(ancestors(path))

    def add(self, path: str, item: Item) -> None:
        self.items[path] = item
        self._directories.update(ancestors(path))

    def is_extended(self, path: str) -> bool:
        for file in self.items:
            config = self.tree.configs.governing(file)
            if config and any(link.path == path for link in config.chain):
                return True
        return False


class _TreeCopies(Tree):
    def __init__(self, usual: GitTree) -> None:
        self.name = "_"
        self._usual = usual
        self._by_number: dict[str, _Copy] = {}
        self._by_outline: dict[Hashable, list[_Copy]] = {}

    def add(self, file: PlacedFile) -> str:
        """Returns its location."""
        alike = self._by_outline.setdefault(self._outline(file.tree), [])
        copy = next((each for each in alike if each.has_room_for(file.path)), None)
        if copy is None:
            number = len(self._by_number)
            copy = self._by_number[str(number)] = _Copy(file.tree, number)
            alike.append(copy)
        copy.add(file.path, file.item)
        return copy.root + file.path

    def _outline(self, tree: GitTree) -> Hashable:
        """Ruff reads configs, and looks at which modules exist, but not at what those hold."""
        outline: set[tuple[str, object]] = set()
        for path, (was, now) in tree.store.differences(self._usual.oid, tree.oid).items():
            if not path.endswith(PYTHON_SUFFIXES):
                outline.add((path, now))
            elif not was or not now:
                outline.add((path, bool(now)))
        return frozenset(outline)

    def load_into(self, sandbox: Sandbox) -> None:
        """Each copy gets its context as a tree by itself, since that is how ruff must see it."""
        for copy in self._by_number.values():
            contents = {path: copy.tree.store.read(item.oid) for path, item in copy.items.items()}
            alone = Sandbox(os.path.join(sandbox.root, copy.root), Overlay(copy.tree, contents))
            alone.load_with_context(contents)

    @property
    def paths(self) -> Collection[str]:
        """The next three methods answer, as a list of every copy's files could be very long."""
        return self

    def __contains__(self, location: object) -> bool:
        copy, path = self._copy_at(str(location)), path_at(str(location))
        return copy is not None and (path in copy.items or path in copy.tree.paths)

    def __iter__(self) -> Iterator[str]:
        for copy in self._by_number.values():
            for path in copy.tree.paths.union(copy.items):
                yield copy.root + path

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def read(self, location: str) -> bytes | None:
        if copy := self._copy_at(location):
            if item := copy.items.get(path_at(location)):
                return copy.tree.store.read(item.oid)
            return copy.tree.read(path_at(location))
        if os.path.isabs(location):
            return self._usual.read(location)
        # What `extend` reaches through `..` lies beside each copy.
        number, _, beside = location.partition("/")
        copy = self._by_number.get(number)
        if copy and copy.is_extended(f"../{beside}"):
            return copy.tree.read(f"../{beside}")
        return None

    def is_executable(self, location: str) -> bool:
        copy = self._copy_at(location)
        item = copy and copy.items.get(path_at(location))
        return bool(item and item.is_executable)

    def _copy_at(self, location: str) -> _Copy | None:
        number, _, _ = location.partition("/")
        copy = self._by_number.get(number)
        if copy and location.startswith(copy.root):
            return copy
        return None
