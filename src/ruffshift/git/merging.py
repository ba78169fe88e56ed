"""Git's own three-way merges, of trees and of texts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.git import commits
from ruffshift.git.repo import Repo, split_paths
from ruffshift.git.store import Item, Store
from ruffshift.model import UserError
from ruffshift.paths import write_under

_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_MARKER_SIZE = 61  # so that no line of a user's file is taken for a marker

BASE, OURS, THEIRS = 1, 2, 3  # git's numbers for the stages of a conflict

Stages = dict[int, Item]
"""What a conflicted path is at each stage. A side that lacks the path has no entry."""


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
    version = tuple(int(number) for number in re.findall(r"\d+", shown))
    if version < _OLDEST_GIT:
        needed = ".".join(map(str, _OLDEST_GIT))
        raise UserError(f"{shown} is too old for this command", f"Install git {needed} or later.")


def merge_trees(store: Store, base: str, ours: str, theirs: str) -> Merged:
    if ours == base:
        return Merged(theirs, {}, is_clean=True)
    if theirs in (base, ours):
        return Merged(ours, {}, is_clean=True)
    edits = _separate_edits(store, base, ours, theirs)
    if edits is not None:  # spares a process for most commits of a branch
        return Merged(store.edited(ours, edits), {}, is_clean=True)
    # Before git 2.40, the only way to name the base is to make it the parent of both sides.
    base_commit = commits.temporary(store, base)
    our_commit = commits.temporary(store, ours, base_commit)
    their_commit = commits.temporary(store, theirs, base_commit)
    return merge_commits(store, our_commit, their_commit)


def _separate_edits(store: Store, base: str, ours: str, theirs: str) -> dict[str, Item] | None:
    """Their files, if all they did is edit some that we left as they were.

    A file that they add or delete is for git to merge, since it may be part of a rename.
    """
    edits = {}
    for path, (was, now) in store.differences(base, theirs).items():
        if was is None or now is None or store.item(ours, path) != was:
            return None
        edits[path] = now
    return edits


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
    return Merged(tree, conflicts, is_clean=done.returncode == 0, labels=(ours, theirs))


def merge_texts(store: Store, base: bytes, ours: bytes, theirs: bytes) -> list[Hunk]:
    """Merged stretches, with a conflict between each two. Binary content gives none."""
    files = (
        write_under(store.scratch, "ours", ours),
        write_under(store.scratch, "base", base),
        write_under(store.scratch, "theirs", theirs),
    )
    options = ("--stdout", "--diff3", f"--marker-size={_MARKER_SIZE}")
    done = store.repo.run_unchecked("merge-file", *options, *files)
    if done.returncode not in range(128):  # short of an error, it is the number of conflicts
        return []
    markers = [rb"^%b{%d}[^\n]*\n" % (sign, _MARKER_SIZE) for sign in (b"<", rb"\|", b"=", b">")]
    agreed, *rest = re.split(b"(.*?)".join(markers), done.stdout, flags=re.M | re.S)
    hunks = [Hunk(agreed, agreed, agreed)]
    for start in range(0, len(rest), 4):
        our_lines, base_lines, their_lines, agreed = rest[start : start + 4]
        hunks += [Hunk(our_lines, base_lines, their_lines), Hunk(agreed, agreed, agreed)]
    return hunks


def count_conflicts(hunks: Sequence[Hunk]) -> int:
    return len(hunks) // 2


def join_hunks(hunks: Sequence[Hunk]) -> Hunk:
    """The merged text three times over, with every conflict settled for each side in turn."""
    return Hunk(
        ours=b"".join(hunk.ours for hunk in hunks),
        base=b"".join(hunk.base for hunk in hunks),
        theirs=b"".join(hunk.theirs for hunk in hunks),
    )
