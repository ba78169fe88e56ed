"""Git's own three-way merges, of trees and of texts, and commits made from their results."""

import os
import re
from typing import NamedTuple

from ruffshift.git import commits
from ruffshift.git.repo import Repo, split_paths
from ruffshift.git.store import Item, Store
from ruffshift.model import UserError

_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_MARKER_SIZE = 61  # so that no line of a user's file is taken for a marker

Stages = dict[int, Item]
"""What a conflicted path is in the base (1), ours (2) and theirs (3)."""


class Merged(NamedTuple):
    tree: str  # with markers in the files that conflict
    conflicts: dict[str, Stages]
    is_clean: bool  # a conflict over a directory names no file
    labels: tuple[str, ...] = ()  # what the markers call ours and theirs
    resolved: tuple[str, ...] = ()  # the conflicts that were settled since


class Hunk(NamedTuple):
    """A stretch of a merged text. Outside a conflict, all three are the same."""

    ours: bytes
    base: bytes
    theirs: bytes


def require_recent_git(repo: Repo) -> None:
    shown = repo.run("version").decode().strip()
    if tuple(map(int, re.findall(r"\d+", shown)[:2])) < _OLDEST_GIT:
        needed = ".".join(map(str, _OLDEST_GIT))
        raise UserError(f"{shown} is too old for this command", f"Install git {needed} or later.")


def merge_trees(store: Store, base: str, ours: str, theirs: str) -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(theirs if base == ours else ours, {}, True)
    # Before git 2.40, the only way to name the base is to make it the parent of both sides.
    root = commits.temporary(store, base)
    return merge_commits(
        store, commits.temporary(store, ours, root), commits.temporary(store, theirs, root)
    )


def merge_commits(store: Store, ours: str, theirs: str) -> Merged:
    options = ("--write-tree", "-z", "--no-messages", "--allow-unrelated-histories")
    done = store.repo.run_unchecked("merge-tree", *options, ours, theirs, env=store.env)
    if done.returncode not in (0, 1) or not done.stdout:
        raise UserError(
            f"git could not merge:\n{done.stderr.decode(errors='replace').strip()}",
            "Correct what it names, and run the command again.",
        )
    tree, *rows = split_paths(done.stdout)
    conflicts: dict[str, Stages] = {}
    for row in filter(None, rows):
        details, path = row.split("\t", 1)
        mode, oid, stage = details.split()
        conflicts.setdefault(path, {})[int(stage)] = Item(mode, oid)
    return Merged(tree, conflicts, not done.returncode, (ours, theirs))


def merge_texts(store: Store, base: bytes, ours: bytes, theirs: bytes) -> list[Hunk] | None:
    """None for binary content."""
    files = [os.path.join(store.scratch, name) for name in ("ours", "base", "theirs")]
    for path, content in zip(files, (ours, base, theirs), strict=True):
        with open(path, "wb") as file:
            file.write(content)
    options = ("--stdout", "--diff3", f"--marker-size={_MARKER_SIZE}")
    done = store.repo.run_unchecked("merge-file", *options, *files)
    if not 0 <= done.returncode < 128:
        return None
    markers = (b"<", rb"\|", b"=", b">")
    conflict = b"(.*?)".join(rb"^%b{%d}[^\n]*\n" % (marker, _MARKER_SIZE) for marker in markers)
    pieces = re.split(conflict, done.stdout, flags=re.M | re.S)
    hunks = [Hunk(pieces[0], pieces[0], pieces[0])]
    for start in range(1, len(pieces), 4):
        agreed = pieces[start + 3]
        hunks += [Hunk(*pieces[start : start + 3]), Hunk(agreed, agreed, agreed)]
    return hunks
