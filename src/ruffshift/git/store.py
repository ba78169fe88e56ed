"""Reading and writing git objects, with no index, work tree or ref involved."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO, Any, NamedTuple, TypeVar

from ruffshift.git import renames
from ruffshift.git.repo import Repo, split_paths
from ruffshift.model import UserError
from ruffshift.paths import write_under

_DIRECTORY = "40000"
_SHA1_LENGTH = 40
_BYTES_TO_KEEP = 8_000_000  # of what was read, since several steps ask for the same files
_READ = ("cat-file", "--batch")

_Answer = TypeVar("_Answer")


class Item(NamedTuple):
    """What a tree holds under one name."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    @property
    def is_executable(self) -> bool:
        return self.mode == "100755"


Differences = Mapping[str, tuple[Item | None, Item | None]]


def blob_id(content: bytes, like: str) -> str:
    """The name that git gives `content`, in a repository whose names look `like` that."""
    import hashlib

    algorithm = "sha1" if len(like) == _SHA1_LENGTH else "sha256"
    digest = hashlib.new(algorithm, b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


class Store:
    """A few long-lived git processes: one for each object would cost more than ruff does."""

    def __init__(self, repo: Repo, scratch: str, env: Mapping[str, str]) -> None:
        self.repo = repo
        self.scratch = scratch
        self.env = env
        self._processes: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self._trees: dict[str, dict[str, Item]] = {}
        self._recent: dict[str, bytes] = {}
        self._recent_bytes = 0
        self._answers: dict[Hashable, Any] = {}

    @classmethod
    @contextmanager
    def open(cls, repo: Repo, scratch: str = "", throwaway: bool = False) -> Iterator["Store"]:
        """Writing needs `scratch`. With `throwaway`, new objects go there too."""
        env = {}
        if throwaway:
            env = repo.objects_apart(scratch)
        store = cls(repo._replace(env={**repo.env, **env}), scratch, env)
        try:
            yield store
        finally:
            for process in store._processes.values():
                with suppress(OSError):
                    process.communicate()

    @cached_property
    def signs_commits(self) -> bool:
        """`git commit-tree` does not read this setting by itself."""
        return self.repo.is_on("commit.gpgSign")

    def keep_to_what_is_here(self) -> None:
        """For strangers' commits. Call it first: git then fetches nothing, and runs no filter.

        With `merge.renormalize`, the attributes in the merged trees would choose the filters.
        """
        settings = os.environ.get("GIT_CONFIG_PARAMETERS", "")
        self.env = {
            **self.env,
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_ALLOW_PROTOCOL": "none",  # for a git that is too old to know the above
            "GIT_CONFIG_PARAMETERS": f"{settings} 'merge.renormalize=false'".lstrip(),
        }

    def remembered(self, question: Hashable, work_out: Callable[[], _Answer]) -> _Answer:
        """For what depends only on objects, which never change. Callers share the answer."""
        if question not in self._answers:
            self._answers[question] = work_out()
        answer: _Answer = self._answers[question]
        return answer

    def run(self, *arguments: str) -> bytes:
        return self.repo.run(*arguments, env=self.env)

    def get_ready(self) -> None:
        """Start git now, so that the first read need not wait for it."""
        self._process(*_READ)

    def read(self, oid: str) -> bytes:
        if self._recent_bytes > _BYTES_TO_KEEP:
            self._recent, self._recent_bytes = {}, 0
        content = self._recent.get(oid)
        if content is None:
            content = self._recent[oid] = self._read(oid)
            self._recent_bytes += len(content)
        return content

    def _read(self, oid: str) -> bytes:
        header, output = self._ask(oid, *_READ)
        size = header.split()[-1]
        if not size.isdigit():
            raise UserError(f"git lacks the object {oid}", "Fetch again, or run `git fsck`.")
        return output.read(int(size) + 1)[:-1]

    def write(self, content: bytes, kind: str = "blob") -> str:
        path = write_under(self.scratch, "object", content)
        oid, _ = self._ask(path, "hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")
        os.remove(path)  # to write over a file makes some file systems wait for the disk
        return oid

    def find_tree(self, revision: str) -> str | None:
        header, output = self._ask(f"{revision}^{{tree}}", *_READ)
        oid, *_, size = header.split()
        if not size.isdigit():
            return None
        output.read(int(size) + 1)
        return oid

    def tree_of(self, revision: str) -> str:
        tree = self.find_tree(revision)
        if tree is None:
            raise UserError(f"git lacks the files of {revision}", "Fetch again, or run `git fsck`.")
        return tree

    @cached_property
    def empty_tree(self) -> str:
        return self.write(b"", "tree")

    def item(self, tree: str, path: str) -> Item | None:
        found: Item | None = Item(_DIRECTORY, tree)
        for name in path.split("/"):
            found = self._entries(_subtree(found)).get(name)
        return _leaf(found)

    def content(self, tree: str, path: str) -> bytes | None:
        """None for anything but a plain file."""
        item = self.item(tree, path)
        if item and item.is_file:
            return self.read(item.oid)
        return None

    def listing(self, tree: str) -> frozenset[str]:
        """Git lists only the first tree. The others are mostly the same."""
        first, paths = self.remembered("listing", lambda: (tree, self._list(tree)))
        differences = self.differences(first, tree)
        present = [path for path, (_, item) in differences.items() if item]
        return paths.difference(differences).union(present)

    def _list(self, tree: str) -> frozenset[str]:
        return frozenset(split_paths(self.run("ls-tree", "-r", "-z", "--name-only", tree)))

    def differences(self, old: str | None, new: str | None) -> Differences:
        """Each path that differs between two trees, to what it is in each."""
        return self.remembered(("differences", old, new), lambda: self._compare(old, new))

    def _compare(self, old: str | None, new: str | None) -> Differences:
        before, after = self._entries(old), self._entries(new)
        found = {}
        for name in sorted({name for name, _ in before.items() ^ after.items()}):
            was, now = before.get(name), after.get(name)
            if _leaf(was) or _leaf(now):
                found[name] = (_leaf(was), _leaf(now))
            for path, pair in self.differences(_subtree(was), _subtree(now)).items():
                found[f"{name}/{path}"] = pair
        return found

    def renames(self, old: str, new: str) -> dict[str, str]:
        """Old path to new path."""
        return self.remembered(("renames", old, new), lambda: self._find_renames(old, new))

    def _find_renames(self, old: str, new: str) -> dict[str, str]:
        pairs = self.differences(old, new).values()
        adds = any(was is None for was, _ in pairs)
        deletes = any(now is None for _, now in pairs)
        if adds and deletes:
            return renames.between(self.repo, self.env, old, new)
        return {}

    def edited(self, tree: str, changes: Mapping[str, Item | None]) -> str:
        """`tree` with these paths set. None deletes."""
        return self._edited(tree, changes) or self.empty_tree

    def rewritten(self, tree: str, contents: Mapping[str, bytes]) -> str:
        """`tree` with new content in files that it has. Their run bits stay."""
        changes = {}
        for path, content in contents.items():
            if item := self.item(tree, path):
                changes[path] = Item(item.mode, self.write(content))
        return self.edited(tree, changes)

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
        if not entries:
            return None
        if entries == self._entries(tree):
            return tree
        return self._write_tree(entries)

    def _write_tree(self, entries: dict[str, Item]) -> str:
        rows = {}
        for name, item in entries.items():
            # Git sorts a directory as if its name ended with a slash.
            order = f"{name}/" if item.mode == _DIRECTORY else name
            label = os.fsencode(f"{item.mode} {name}\0")
            rows[os.fsencode(order)] = label + bytes.fromhex(item.oid)
        oid = self.write(b"".join(rows[order] for order in sorted(rows)), "tree")
        self._trees[oid] = entries
        return oid

    def _entries(self, tree: str | None) -> dict[str, Item]:
        if tree is None:
            return {}
        if tree not in self._trees:
            raw = self.read(tree)
            entries = {}
            start = 0
            while start < len(raw):
                end = raw.index(b"\0", start)
                mode, name = os.fsdecode(raw[start:end]).split(" ", 1)
                start = end + 1 + len(tree) // 2
                entries[name] = Item(mode.lstrip("0"), raw[end + 1 : start].hex())
            self._trees[tree] = entries
        return self._trees[tree]

    def _process(self, *command: str) -> "subprocess.Popen[bytes]":
        if command not in self._processes:
            self._processes[command] = subprocess.Popen(
                ["git", *command],
                cwd=self.repo.root,
                env={**os.environ, **self.repo.env, **self.env, "GIT_FLUSH": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        return self._processes[command]

    def _ask(self, request: str, *command: str) -> tuple[str, IO[bytes]]:
        """The first line of the answer, and the stream that holds the rest."""
        process = self._process(*command)
        assert process.stdin is not None and process.stdout is not None
        with suppress(BrokenPipeError):  # then there is no answer either
            process.stdin.write(os.fsencode(f"{request}\n"))
            process.stdin.flush()
        if answer := process.stdout.readline().decode().strip():
            return answer, process.stdout
        with suppress(OSError):
            self._processes.pop(command).communicate()  # the next request gets a new one
        raise UserError(
            f"git {command[0]} stopped", "Correct what it names, and run the command again."
        )


def _leaf(item: Item | None) -> Item | None:
    if item and item.mode != _DIRECTORY:
        return item
    return None


def _subtree(item: Item | None) -> str | None:
    if item and item.mode == _DIRECTORY:
        return item.oid
    return None
