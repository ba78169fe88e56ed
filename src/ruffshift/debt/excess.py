"""Finding where a parked rule is broken more often than it may be, or somewhere new."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ruffshift.config.reading import disk_reader
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt.ledger import Debt
from ruffshift.debt.measure import Measurer
from ruffshift.debt.moves import Followed
from ruffshift.debt.novelty import new_findings
from ruffshift.git.repo import Repo
from ruffshift.model import Counts, Finding, UserError, by_file, tally

_MANY_FILES = 50  # past it, asking git which ones changed beats reading each


class Excess(NamedTuple):
    path: str
    code: str
    allowed: int
    found: int
    findings: list[Finding]
    are_new: bool  # else history could not tell, and these are all of them


class Judge:
    """A violation is old if any of `bases` has it."""

    def __init__(
        self, repo: Repo, measurer: Measurer, bases: Sequence[str], followed: Followed
    ) -> None:
        self._repo, self._measurer, self._bases = repo, measurer, bases
        self._counts, self._origins = followed.counts, followed.origins
        self._parked_at = cache(self._read_parked_at)

    def excesses(self, findings: Sequence[Finding]) -> list[Excess]:
        """`findings` are of parked rules."""
        found = by_file(findings)
        fresh = dict(found)
        known: set[str] = set()
        for base in self._bases:
            known |= self._drop_old(base, found, fresh)
        excesses = []
        for path, rules in tally(findings).items():
            for code, count in rules.items():
                allowed = self._counts[path][code]
                new = [f for f in fresh[path] if f.code == code and path in known]
                if count > allowed or (new and not self._was_raised(path, code)):
                    every = [finding for finding in found[path] if finding.code == code]
                    excesses.append(Excess(path, code, allowed, count, new or every, bool(new)))
        return excesses

    def is_sum_of_two_sides(self, excess: Excess) -> bool:
        """Each side of a merge accepted its own violations, and nothing else is new."""
        parked = [
            self._count(self._parked_at(base), excess.path, excess.code) for base in self._bases
        ]
        return len(parked) > 1 and not excess.are_new and excess.found <= sum(parked)

    def _drop_old(
        self, base: str, found: Mapping[str, list[Finding]], fresh: dict[str, list[Finding]]
    ) -> set[str]:
        """Take from `fresh` what `base` had too. Returns the files that `base` has."""
        paths = list(found)
        if len(paths) > _MANY_FILES and self._repo.resolve(base):
            differing = self._repo.changed_since(base)
            paths = [path for path in paths if path in differing or path in self._origins]
        unchanged = found.keys() - set(paths)
        blobs = self._repo.files_at(base, [*paths, *self._origins.values()])
        olds = {p: old for p in paths if (old := blobs[p] or blobs.get(self._origins.get(p, p)))}
        now = {path: disk_reader(self._repo.root)(path) or b"" for path in olds}
        edited = {p: old for p, old in olds.items() if old.splitlines() != now[p].splitlines()}
        fresh |= {path: [] for path in unchanged | (olds.keys() - edited.keys())}
        had = by_file(self._measurer.findings_in(edited))
        for path, old in edited.items():
            is_comparable = not any(finding.blocks_checking for finding in had[path])
            new = set(new_findings(old, had[path], now[path], found[path])) if is_comparable else ()
            fresh[path] = [finding for finding in fresh[path] if finding in new]
        return unchanged | olds.keys()

    def _was_raised(self, path: str, code: str) -> bool:
        """Whether `migrate` or `ignore` accepted new violations at some point since the base."""
        commits = [self._bases[0], *self._edits_of_configs(self._bases[0])]
        series = [self._count(self._parked_at(commit), path, code) for commit in commits]
        series += [self._counts[path][code]] if len(self._bases) == 1 else []
        return any(later > earlier for earlier, later in pairwise(series))

    def _count(self, counts: Counts, path: str, code: str) -> int:
        return (counts.get(path) or counts.get(self._origins.get(path, path), {})).get(code, 0)

    def _edits_of_configs(self, base: str) -> list[str]:
        return [] if base == "HEAD" else self._repo.commits_touching(base, NAMES)

    def _read_parked_at(self, commit: str) -> Counts:
        read = cache(lambda path: self._repo.files_at(commit, [path])[path])
        try:
            return Debt.in_tree(read, [*self._repo.files_named(NAMES), *NAMES]).counts
        except UserError:
            return {}
