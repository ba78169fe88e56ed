"""Questions about commits, branches and remotes."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ruffshift.git.repo import Repo, split_paths


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    message: str
    edits: dict[str, tuple[str, str]]  # each file that it modified, to its old and new blob
    paths: list[str]  # those, and the ones that it added or deleted

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def log(repo: Repo, *selection: str) -> list[Commit]:
    """Newest first. A merge is compared with its first parent."""
    shape = ("-z", "--format=%H %T %P%x00%B", "--raw", "--no-abbrev", "--diff-merges=first-parent")
    # Each of these has a setting that would change the output.
    plain = ("--no-renames", "--no-show-signature", "--no-color", "--no-follow", "--encoding=UTF-8")
    fields = iter(split_paths(repo.run("log", *shape, *plain, *selection)))
    commits: list[Commit] = []
    for field in fields:
        words, text = field.split(), next(fields)
        if not words[0].startswith(":"):
            commits.append(Commit(words[0], words[1], words[2:], text, {}, []))
            continue
        commits[-1].paths.append(text)
        if words[4] == "M" and words[1].startswith("100") and words[2] != words[3]:
            commits[-1].edits[text] = (words[2], words[3])
    return commits


def first_parents(repo: Repo, tip: str, since: str) -> list[Commit]:
    """The line that leads to `tip`, less what `since` has. Oldest first."""
    return log(repo, "--first-parent", tip, f"^{since}", "--")[::-1]


def merged_in(repo: Repo, merge: Commit, upstream: str) -> list[Commit]:
    """The plain commits that a merge brought in, less upstream's. Oldest first."""
    outside = (f"^{merge.parents[0]}", f"^{upstream}")
    return log(repo, "--no-merges", "--topo-order", merge.oid, *outside, "--")[::-1]


def up_to_mention(repo: Repo, text: str, path: str, most: int) -> list[Commit]:
    """The commit that put `text` in a file, and those before it. Newest first."""
    found = log(repo, "-1", "--no-merges", "--no-textconv", f"-S{text}", "HEAD", "--", path)
    return log(repo, f"-{most}", "--first-parent", found[0].oid, "--") if found else []


def cherry_picked(repo: Repo, head: str, upstream: str, env: Mapping[str, str]) -> set[str]:
    """The commits of `head` whose patch upstream has too."""
    options = ("--cherry-mark", "--right-only", "--no-merges")
    marked = repo.run("rev-list", *options, f"{upstream}...{head}", "--", env=env)
    return {oid[1:] for oid in marked.decode().split() if oid.startswith("=")}


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return (repo.output_or_none("merge-base", "--all", one, other) or "").split()


def outside_head(repo: Repo, oids: Collection[str]) -> list[str]:
    """Those of `oids` that are not in HEAD's history, whether or not this clone has them."""
    present = _known(repo, "--no-walk", *oids).split()
    unreached = _known(repo, *present, "^HEAD").split() if present else []
    return [oid for oid in oids if oid not in present or oid in unreached]


def subject_of(repo: Repo, oid: str) -> str | None:
    return _known(repo, "--no-walk", "--format=%s", oid).partition("\n")[2] or None


def _known(repo: Repo, *selection: str) -> str:
    # With `--missing`, a partial clone does not ask its remote for what it lacks.
    return (
        repo.output_or_none("rev-list", "--ignore-missing", "--missing=allow-any", *selection, "--")
        or ""
    )


def is_shallow(repo: Repo) -> bool:
    return repo.output_or_none("rev-parse", "--is-shallow-repository") == "true"


def current_branch(repo: Repo) -> str | None:
    return repo.output_or_none("symbolic-ref", "-q", "--short", "HEAD")


def remotes(repo: Repo) -> list[str]:
    return os.fsdecode(repo.run("remote")).split()


def default_branch(repo: Repo, remote: str) -> str | None:
    """As far as this clone knows: `git remote add` does not record it."""
    recorded = repo.output_or_none("symbolic-ref", "-q", "--short", f"refs/remotes/{remote}/HEAD")
    names = (recorded, f"{remote}/main", f"{remote}/master")
    return next((name for name in names if name and repo.resolve(name)), None)
