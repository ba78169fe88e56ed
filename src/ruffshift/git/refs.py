"""Listing branches, and where each is checked out or pushed."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from ruffshift.git.repo import Repo, split_paths

LOCAL, REMOTE = "refs/heads/", "refs/remotes/"
_FIELDS = ("objecttype", "symref", "refname", "objectname", "upstream")
# The files in which git names a branch that it will come back to, and what it is doing meanwhile.
_HELD_BY = {
    "rebase-merge/head-name": "rebased",
    "rebase-merge/update-refs": "rebased",
    "rebase-apply/head-name": "rebased",
    "BISECT_START": "bisected",
}


class Ref(NamedTuple):
    full_name: str
    commit: str
    tracks: str  # the full name of its upstream, if that has a ref here

    @property
    def is_local(self) -> bool:
        return self.full_name.startswith(LOCAL)

    @property
    def name(self) -> str:
        if self.is_local:
            return self.full_name.removeprefix(LOCAL)
        return self.full_name.removeprefix(REMOTE)

    def matches(self, pattern: str) -> bool:
        """As in `git branch --list`, or by a full name, or by the folder of one."""
        names = []
        if self.full_name.startswith((LOCAL, REMOTE)):
            names += [self.name, self.full_name.removeprefix("refs/")]
        if pattern.startswith("refs/"):
            if self.full_name.startswith(f"{pattern.rstrip('/')}/"):
                return True
            names = [self.full_name]
        return any(fnmatchcase(name, pattern.replace("[^", "[!")) for name in names)


class Move(NamedTuple):
    ref: str  # its full name
    old: str
    new: str


class Push(NamedTuple):
    remote: str  # a name or a URL
    refspec: str


def listed(repo: Repo, patterns: Sequence[str]) -> list[Ref]:
    """Branches, and other refs if a pattern has a full name. Not aliases, such as origin/HEAD."""
    folders = [LOCAL, REMOTE]
    if any(pattern.startswith("refs/") for pattern in patterns):
        folders = []
    shape = "".join(f"%({field})%00" for field in _FIELDS)
    output = repo.run("for-each-ref", "--sort=version:refname", f"--format={shape}", *folders)
    refs = []
    for row in os.fsdecode(output).split("\0\n")[:-1]:
        kind, alias_of, *fields = row.split("\0")
        if kind == "commit" and not alias_of:
            refs.append(Ref(*fields))
    return refs


def full_name(repo: Repo, name: str) -> str | None:
    options = ("-q", "--verify", "--symbolic-full-name", "--end-of-options")
    return repo.output_or_none("rev-parse", *options, name)


def in_use(repo: Repo) -> dict[str, str]:
    """The branches that must not move, by full name, to what some work tree does with each."""
    uses = {}
    for row in split_paths(repo.run("worktree", "list", "--porcelain", "-z")):
        if row.startswith("branch "):
            uses[row.removeprefix("branch ")] = "checked out"
    linked = repo.git_path("worktrees")
    git_dirs = [os.path.dirname(linked)]
    if os.path.isdir(linked):
        git_dirs += [os.path.join(linked, name) for name in os.listdir(linked)]
    for git_dir in git_dirs:
        for note, activity in _HELD_BY.items():
            path = os.path.join(git_dir, note)
            with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
                for name in os.fsdecode(file.read()).split():
                    uses[LOCAL + name.removeprefix(LOCAL)] = f"being {activity}"
    return uses


def push_for(repo: Repo, branch: Ref, every: Collection[Ref]) -> Push | None:
    """None if no remote is known to have the branch.

    It may track the branch that it started from, and that is no place to push it to.
    """

    def setting(key: str) -> str:
        return repo.output_or_none("config", key) or ""

    section = f"branch.{branch.name}"
    tracked_remote, tracked = setting(f"{section}.remote"), setting(f"{section}.merge")
    push_remote = setting(f"{section}.pushRemote") or setting("remote.pushDefault")
    commits = {ref.full_name: ref.commit for ref in every}
    is_copy_of_tracked = tracked_remote not in ("", ".") and tracked.startswith(LOCAL)
    if branch.tracks and commits.get(branch.tracks) != branch.commit:  # a URL has no refs here
        is_copy_of_tracked = False
    name = branch.name
    if name.startswith(("-", "+")):  # git would read an option, or an order to force
        name = branch.full_name
    for remote in (push_remote, tracked_remote, "origin"):
        if f"{REMOTE}{remote}/{branch.name}" in commits:
            return Push(remote, name)
        if remote == tracked_remote and is_copy_of_tracked:
            return Push(remote, f"{name}:{tracked}")
    return None
