"""Keeping entries with their code when files are renamed, moved or deleted.

An entry that is dropped too soon lets ruff's `--fix` loose on what it parked.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.debt.ledger import Debt, clamp_to_found
from ruffshift.debt.measure import Measurer
from ruffshift.git import renames
from ruffshift.git.repo import Repo
from ruffshift.model import Counts, tally


class Followed(NamedTuple):
    counts: Counts  # under today's names; a deleted file's are still here
    origins: dict[str, str]  # a renamed file, to its old name
    deleted: list[str]


def follow(repo: Repo, debt: Debt, bases: Sequence[str] = ("HEAD",)) -> Followed:
    counts = dict(debt.counts)
    gone = [path for path in counts if not repo.has_file(path)]
    if not gone or not repo.git_dir:
        return Followed(counts, {}, gone)
    entries = repo.entries()
    gone = [path for path in gone if not (path in entries and entries[path].hidden)]
    origins = {}
    for old, new in renames.successors(repo, gone, bases).items():
        if debt.configs.governing(new):
            counts[new] = counts.pop(old) | counts.get(new, {})
            origins[new] = old
    return Followed(counts, origins, [path for path in gone if path in counts])


def inherited(
    repo: Repo, measurer: Measurer, before: Counts, after: Counts, bases: Sequence[str] = ("HEAD",)
) -> Counts:
    """The counts of new files that took code from one whose counts fell, as when a shim stays."""
    freed = {
        path: {rule: count - after.get(path, {}).get(rule, 0) for rule, count in rules.items()}
        for path, rules in before.items()
        if rules != after.get(path) and repo.has_file(path)
    }
    if not freed or not repo.git_dir:
        return {}
    copies = renames.copies(repo, bases)
    sources = {new: old for new, old in copies.items() if old in freed and new not in before}
    heirs = {}
    for new, found in tally(measurer.findings(sources)).items():
        heirs[new] = clamp_to_found(freed[sources[new]], found)
        for rule, count in heirs[new].items():
            freed[sources[new]][rule] -= count
    return {path: rules for path, rules in heirs.items() if rules}
