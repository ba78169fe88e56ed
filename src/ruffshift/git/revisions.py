"""Reading commits and ranges from a command line, as `git cherry-pick` reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.git.repo import Repo
from ruffshift.model import UserError


class NamedCommit(NamedTuple):
    oid: str
    subject: str
    parents: list[str]


def named_commits(repo: Repo, names: Sequence[str]) -> list[NamedCommit]:
    """Single commits in the order given. With a range among them, all oldest first."""
    names = ["@{-1}" if name == "-" else name for name in names]
    for name in names:
        if repo.output_or_none("rev-list", "-0", "--end-of-options", name, "--") is None:
            way_out = "Check the name, or `git fetch` it."
            raise UserError(f"{name}: no such branch or commit", way_out)
    order = "--no-walk=unsorted"
    if b"^" in repo.run("rev-parse", "--revs-only", *names, "--"):
        order = "--reverse"
    shape = ("--no-commit-header", "--encoding=UTF-8", "--format=%H %P%x00%s")
    commits = []
    for row in repo.run("rev-list", order, *shape, *names, "--").splitlines():
        hashes, _, subject = row.decode(errors="replace").partition("\0")
        oid, *parents = hashes.split()
        commits.append(NamedCommit(oid, subject, parents))
    return commits
