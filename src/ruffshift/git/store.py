"""Reading and writing git objects, with no index, work tree or ref involved."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ruffshift.git.commits import objects_apart
from ruffshift.git.repo import Repo, split_paths
from ruffshift.model import UserError

_DIRECTORY = "40000"
_SYMLINK = "120000"


class Item(NamedTuple):
    """What a tree holds under one name."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_link(self) -> bool:
        return self.mode == _SYMLINK

    @property
    def is_executable(self) -> bool:
        return self.mode == "100755"


class Store:
    """A few long-lived git processes: one for each object would cost more than ruff does."""

    def __init__(self, repo: Repo, scratch: str, env: Mapping[str, str]) -> None:
        self.repo, self.scratch, self.env = repo, scratch, env
        self._processes: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self._trees: dict[str, dict[str, Item]] = {}
        self._listings: dict[str, list[str]] = {}
        self._renames: dict[tuple[str, str], dict[str, str]] = {}

    @classmethod
    @contextmanager
    def open(cls, repo: Repo, scratch: str, throwaway: bool) -> Iterator["Store"]:
        """With `throwaway`, new objects go to `scratch` and the repository is not written to."""
        store = cls(repo, scratch, objects_apart(repo, scratch) if throwaway else {})
        try:
            yield store
        finally:
            for process in store._processes.values():
                with suppress(OSError):
                    process.communicate()

    def run(self, *arguments: str) -> bytes:
        return self.repo.run(*arguments, env=self.env)

    def read(self, oid: str) -> bytes:
        header, process = self._ask(oid, "cat-file", "--batch")
        size = header.split()[-1]
        if not size.isdigit():
            raise UserError(f"git lacks the object {oid}", "Fetch again, or run `git fsck`.")
        assert process.stdout is not None
        return process.stdout.read(int(size) + 1)[:-1]

    def write(self, content: bytes, kind: str = "blob") -> str:
        path = os.path.join(self.scratch, "object")
        with open(path, "wb") as file:
            file.write(content)
        return self._ask(path, "hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")[0]

    def tree_of(self, commit: str) -> str:
        return self.read(commit).split(maxsplit=2)[1].decode()

    def item(self, tree: str, path: str) -> Item | None:
        found: Item | None = Item(_DIRECTORY, tree)
        for name in path.split("/"):
            found = self._entries(_subtree(found)).get(name)
        return _leaf(found)

    def content(self, tree: str, path: str) -> bytes | None:
        """None for anything but a plain file."""
        item = self.item(tree, path)
        return self.read(item.oid) if item and item.is_file else None

    def listing(self, tree: str) -> list[str]:
        if tree not in self._listings:
            self._listings[tree] = split_paths(self.run("ls-tree", "-r", "-z", "--name-only", tree))
        return self._listings[tree]

    def differences(
        self, old: str | None, new: str | None
    ) -> dict[str, tuple[Item | None, Item | None]]:
        """Each path that differs between two trees, to what it is in each."""
        before, after = self._entries(old), self._entries(new)
        found = {}
        for name in sorted({name for name, _ in before.items() ^ after.items()}):
            was, now = before.get(name), after.get(name)
            if _leaf(was) or _leaf(now):
                found[name] = (_leaf(was), _leaf(now))
            inner = self.differences(_subtree(was), _subtree(now))
            found |= {f"{name}/{path}": pair for path, pair in inner.items()}
        return found

    def renames(self, old: str, new: str) -> dict[str, str]:
        """Old path to new path."""
        if (old, new) not in self._renames:
            pairs = self.differences(old, new).values()
            fields = []
            if any(not was for was, _ in pairs) and any(not now for _, now in pairs):
                options = ("-r", "-z", "--name-status", "-M", "-l0", "--diff-filter=R")
                fields = split_paths(self.run("diff-tree", *options, old, new))
            self._renames[old, new] = dict(zip(fields[1::3], fields[2::3], strict=True))
        return self._renames[old, new]

    def edited(self, tree: str, changes: Mapping[str, Item | None]) -> str:
        """`tree` with these paths set. None deletes."""
        return self._edited(tree, changes) or self.write(b"", "tree")

    def rewritten(self, tree: str, contents: Mapping[str, bytes]) -> str:
        """`tree` with new content in files that it has. Their run bits stay."""
        items = {path: item for path in contents if (item := self.item(tree, path))}
        return self.edited(
            tree,
            {path: Item(item.mode, self.write(contents[path])) for path, item in items.items()},
        )

    def _edited(self, tree: str | None, changes: Mapping[str, Item | None]) -> str | None:
        entries = dict(self._entries(tree))
        below: dict[str, dict[str, Item | None]] = defaultdict(dict)
        for path, item in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                below[name][rest] = item
            elif item:
                entries[name] = item
            elif _leaf(entries.get(name)):
                del entries[name]
        for name, inner in below.items():
            if subtree := self._edited(_subtree(entries.get(name)), inner):
                entries[name] = Item(_DIRECTORY, subtree)
            elif _subtree(entries.get(name)):
                del entries[name]
        if not entries or entries == self._entries(tree):
            return tree if entries else None
        # Git sorts a directory as if its name ended with a slash.
        names = sorted(entries, key=lambda n: os.fsencode(n + "/" * (not _leaf(entries[n]))))
        rows = (
            os.fsencode(f"{entries[n].mode} {n}\0") + bytes.fromhex(entries[n].oid) for n in names
        )
        oid = self.write(b"".join(rows), "tree")
        self._trees[oid] = entries
        return oid

    def _entries(self, tree: str | None) -> dict[str, Item]:
        if tree is None:
            return {}
        if tree not in self._trees:
            raw, entries, start = self.read(tree), {}, 0
            while start < len(raw):
                end = raw.index(b"\0", start)
                mode, name = os.fsdecode(raw[start:end]).split(" ", 1)
                start = end + 1 + len(tree) // 2
                entries[name] = Item(mode.lstrip("0"), raw[end + 1 : start].hex())
            self._trees[tree] = entries
        return self._trees[tree]

    def _ask(self, request: str, *command: str) -> tuple[str, "subprocess.Popen[bytes]"]:
        if command not in self._processes:
            self._processes[command] = subprocess.Popen(
                ["git", *command],
                cwd=self.repo.root,
                env={**os.environ, **self.env, "GIT_FLUSH": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        process = self._processes[command]
        assert process.stdin is not None and process.stdout is not None
        process.stdin.write(os.fsencode(f"{request}\n"))
        process.stdin.flush()
        if answer := process.stdout.readline().decode().strip():
            return answer, process
        raise UserError(
            f"git {command[0]} stopped", "Correct what it names, and run the command again."
        )


def _leaf(item: Item | None) -> Item | None:
    return item if item and item.mode != _DIRECTORY else None


def _subtree(item: Item | None) -> str | None:
    return item.oid if item and item.mode == _DIRECTORY else None
