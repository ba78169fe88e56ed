"""The hashes in `.git-blame-ignore-revs` that a squash or rebase merge left dead."""

import re

from ruffshift.config.reading import disk_reader
from ruffshift.git import history
from ruffshift.git.history import Commit
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store

BLAME_FILE = ".git-blame-ignore-revs"
_ENTRY = re.compile(r"((?:^[ \t]*#.*\n)*)^[ \t]*([0-9a-f]{40}|[0-9a-f]{64})\b(.*)", re.M | re.I)
_RUFF = re.compile(r"\bruff", re.I)
_FORMATS = re.compile(r"\bruff|format", re.I)
_SAMPLE, _SOME_LAYOUT = 8, 0.2
_LOOK_BACK = 50  # commits between a reformat and the one that lists it


def repairs(repo: Repo) -> dict[str, str]:
    """Each dead hash of a ruff reformat, to the commit in HEAD's history that now holds it."""
    content = disk_reader(repo.root)(BLAME_FILE) if repo.git_dir else None
    entries = _ENTRY.findall((content or b"").decode("utf-8-sig", errors="replace"))
    if not entries or history.is_shallow(repo) or not repo.resolve("HEAD"):
        return {}
    dead = history.outside_head(repo, [oid.lower() for _, oid, _ in entries])
    return {
        oid: heir
        for above, oid, beside in entries
        if oid.lower() in dead and (heir := _heir(repo, oid, above + beside))
    }


def _heir(repo: Repo, oid: str, comment: str) -> str | None:
    commits = history.up_to_mention(repo, oid, BLAME_FILE, _LOOK_BACK)
    if not commits:
        return None
    listing, subject = commits[0], history.subject_of(repo, oid)
    edits = [commit for commit in commits if _python_edits(commit)]
    # A rebase keeps the subject, and a squash holds the reformat and its listing in one commit.
    heir = next((commit for commit in edits if commit.subject == subject), None) or _most_layout(
        repo, [commit for commit in edits if commit is listing or _FORMATS.search(commit.message)]
    )
    if heir and _RUFF.search(f"{comment} {subject} {listing.message} {heir.message}"):
        return heir.oid
    return None


def _most_layout(repo: Repo, commits: list[Commit]) -> Commit | None:
    shares = {commit.oid: _layout_share(repo, commit) for commit in commits}
    return max(
        (commit for commit in commits if shares[commit.oid] >= _SOME_LAYOUT),
        key=lambda commit: shares[commit.oid] * len(_python_edits(commit)),
        default=None,
    )


def _layout_share(repo: Repo, commit: Commit) -> float:
    """A message alone would also point to "Fix the date format", and hide that from blame."""
    from ruffshift.branches.similarity import layout_share  # `status` seldom gets here

    edits = _python_edits(commit)
    sample = edits[:: len(edits) // _SAMPLE + 1]
    with Store.open(repo) as store:
        shares = [layout_share(store.read(old), store.read(new)) for old, new in sample]
    return sum(shares) / len(shares)


def _python_edits(commit: Commit) -> list[tuple[str, str]]:
    return [edit for path, edit in commit.edits.items() if path.endswith((".py", ".pyi", ".ipynb"))]
