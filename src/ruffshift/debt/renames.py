"""Keeping entries with their code when files are renamed, moved or deleted.

An entry that is dropped too soon lets ruff's `--fix` loose on what it parked.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruffshift.debt.recount import Debt, clamp_to_found
from ruffshift.git import renames
from ruffshift.git.repo import Repo
from ruffshift.model import Counts, tally
from ruffshift.ruff import Ruff


class Followed(NamedTuple):
    counts: Counts  # under today's names; a deleted file's are still here
    old_names: dict[str, str]  # of the files that were renamed
    deleted: list[str]


def under_new_names(debt: Debt, old_names: Mapping[str, str]) -> Counts:
    """The entries of renamed files, for those that a config still governs."""
    moved = {}
    for new, old in old_names.items():
        if old in debt.counts and debt.configs.governing(new):
            moved[new] = debt.counts[old]
    return moved


def follow(repo: Repo, debt: Debt, bases: Sequence[str] = ("HEAD",)) -> Followed:
    """Find the parked files that are no longer in the work tree."""
    counts = dict(debt.counts)
    has_file = repo.exact_has_file()
    gone = [path for path in counts if not has_file(path)]
    if not gone or not repo.git_dir:
        return Followed(counts, {}, gone)
    # A sparse checkout lacks files that are not gone.
    hidden = {path for path, entry in repo.entries().items() if entry.hidden}
    gone = [path for path in gone if path not in hidden]
    new_names = renames.successors(repo, gone, bases, has_file)
    successors = {new: old for old, new in new_names.items()}
    old_names = {}
    for new, rules in under_new_names(debt, successors).items():
        old_names[new] = successors[new]
        del counts[old_names[new]]
        counts[new] = rules | counts.get(new, {})
    return Followed(counts, old_names, [path for path in gone if path in counts])


def inherited(
    repo: Repo,
    ruff: Ruff,
    debt: Debt,
    before: Counts,
    after: Counts,
    bases: Sequence[str] = ("HEAD",),
) -> Counts:
    """The counts of new files that took code from one whose counts fell, as when a shim stays."""
    freed = {}
    for path, rules in before.items():
        left = after.get(path, {})
        if rules != left and repo.has_file(path):
            freed[path] = {rule: count - left.get(rule, 0) for rule, count in rules.items()}
    if not freed or not repo.git_dir:
        return {}
    copies = renames.copies(repo, bases)
    sources = {new: old for new, old in copies.items() if old in freed and new not in before}
    recount = debt.recount(repo.root, ruff, {new: freed[old] for new, old in sources.items()})
    heirs = {}
    for new, found in tally(recount.parked).items():
        available = freed[sources[new]]
        if counts := clamp_to_found(available, found):
            heirs[new] = counts
        for rule, count in counts.items():
            available[rule] -= count
    return heirs
