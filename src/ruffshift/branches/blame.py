"""The hashes in `.git-blame-ignore-revs` that a squash or rebase merge left dead."""

import re
from collections.abc import Sequence

from ruffshift.config.reading import disk_reader
from ruffshift.git import history
from ruffshift.git.history import Commit
from ruffshift.git.repo import Repo

BLAME_FILE = ".git-blame-ignore-revs"
HASH = re.compile(rb"\b[0-9a-f]{40,64}\b")
# The comments above a hash, the hash, and the rest of its line.
_ENTRY = re.compile(r"((?:^[ \t]*#.*\n)*)^[ \t]*([0-9a-f]{40}|[0-9a-f]{64})\b(.*)", re.M | re.I)
_RUFF = re.compile(r"\bruff", re.I)
_RUFF_OR_FORMAT = re.compile(r"\bruff|format", re.I)
_SAMPLE_SIZE = 8  # files of a commit
_LOOK_BACK = 50  # commits between a reformat and the one that lists it


def repairs(repo: Repo, head: str = "HEAD") -> dict[str, str]:
    """Each dead hash of a ruff reformat, to the commit in HEAD's history that now holds it."""
    if not repo.git_dir:
        return {}
    content = disk_reader(repo.root)(BLAME_FILE) or b""
    entries = _ENTRY.findall(content.decode("utf-8-sig", errors="replace"))
    if not entries or history.is_shallow(repo) or not repo.resolve(head):
        return {}
    dead = history.outside_head(repo, [oid.lower() for _, oid, _ in entries], head)
    replacements = {}
    for above, oid, beside in entries:
        if oid.lower() not in dead:
            continue
        if replacement := _find_replacement(repo, head, oid, comment=above + beside):
            replacements[oid] = replacement
    return replacements


def _find_replacement(repo: Repo, head: str, dead: str, comment: str) -> str | None:
    commits = history.up_to_mention(repo, dead, BLAME_FILE, _LOOK_BACK, head)
    if not commits:
        return None
    listing_commit = commits[0]
    subject = history.subject_of(repo, dead)
    same_subject = []
    possible = []
    for commit in commits:
        if not commit.python_edits:
            continue
        # A rebase keeps the subject, and a squash holds the reformat and its listing in one commit.
        if commit.subject == subject:
            same_subject.append(commit)
        elif commit is listing_commit or _RUFF_OR_FORMAT.search(commit.message):
            possible.append(commit)
    found = same_subject[0] if same_subject else _with_most_layout(repo, possible)
    if found and _RUFF.search(f"{comment} {subject} {listing_commit.message} {found.message}"):
        return found.oid
    return None


def _with_most_layout(repo: Repo, commits: Sequence[Commit]) -> Commit | None:
    """A message alone would also point to "Fix the date format", and hide that from blame."""
    # `status` must start quickly, and seldom gets here.
    from ruffshift.branches.similarity import SOME_LAYOUT, layout_share
    from ruffshift.git.store import Store

    best = None
    most_layout = 0.0  # in files' worth
    with Store.open(repo) as store:
        for commit in commits:
            shares = []
            for path in commit.sample_of_python_edits(_SAMPLE_SIZE):
                old, new = commit.python_edits[path]
                shares.append(layout_share(store.read(old), store.read(new)))
            share = sum(shares) / len(shares)
            layout = share * len(commit.python_edits)
            if share >= SOME_LAYOUT and layout > most_layout:
                best = commit
                most_layout = layout
    return best
