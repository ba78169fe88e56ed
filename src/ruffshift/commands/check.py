"""`ruffshift check`: parked counts only go down."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ruffshift.config.files import Reader, disk_reader, read_text
from ruffshift.config.pin import pinned_version
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt import conflicts
from ruffshift.debt.entries import Counts
from ruffshift.debt.ledger import Debt, by_file, lowered, rule_totals, tally
from ruffshift.debt.measure import Measurer
from ruffshift.debt.novelty import new_findings
from ruffshift.git.repo import Repo
from ruffshift.model import Finding, UserError
from ruffshift.ruff import obtain
from ruffshift.workspace.write import replace_file

_MANY_FILES = 8


class Excess(NamedTuple):
    """A parked rule that a file now breaks more often, or somewhere else."""

    path: str
    code: str
    allowed: int
    found: int
    findings: list[Finding]
    are_new: bool  # else history could not tell, and these are all of them


class CheckResult(NamedTuple):
    root: str
    excesses: list[Excess]
    unchecked: list[Finding]
    changed_configs: list[str]
    cleared: int = 0
    renamed: int = 0
    resolved_conflict: bool = False

    @property
    def exit_code(self) -> int:
        return int(bool(self.excesses or self.unchecked or self.changed_configs))


def check(files: Sequence[str], base: str | None) -> CheckResult:
    repo = Repo.find_or_plain()
    given = [repo.relative(file) for file in files]
    config_paths = {*repo.named(NAMES), *NAMES, *(path for path in given if path.endswith(NAMES))}
    read, merged = _reader_past_conflicts(repo.root, config_paths)
    debt = Debt.in_tree(read, config_paths)
    bases = _bases(repo, base) if debt.counts or base else []

    counts, origins = _follow_files(repo, debt, bases)
    everything = merged or not given or any(path in debt.ledgers for path in given)
    paths = [path for path in counts if everything or path in origins or _is_named(path, given)]
    paths = [path for path in paths if read(path) is not None]
    excesses: list[Excess] = []
    unchecked: list[Finding] = []
    if paths:
        with Measurer.open(obtain(pinned_version(read)), repo.root, debt) as measurer:
            findings = measurer.findings(paths)
            unchecked = list({f.path: f for f in reversed(findings) if f.blocks_checking}.values())
            paths = sorted(set(paths) - {finding.path for finding in unchecked})
            found = by_file(f for f in findings if f.code in counts.get(f.path, ()))
            history = _History(repo, measurer, bases, origins, counts)
            excesses = history.excesses({path: found[path] for path in paths if found[path]})
        totals = tally(findings)
        for excess in excesses:  # what it may have stays as it is until the new ones are gone
            totals[excess.path][excess.code] = excess.allowed
        counts |= {path: lowered(counts[path], totals.get(path, {})) for path in paths}

    texts = merged | debt.written(counts)
    for path, text in texts.items():
        replace_file(os.path.join(repo.root, path), text.encode())
    cleared = rule_totals(debt.counts).total() - rule_totals(counts).total()
    return CheckResult(
        repo.root, excesses, unchecked, sorted(texts), cleared, len(origins), bool(merged)
    )


def _is_named(path: str, given: Collection[str]) -> bool:
    while path not in given and path:
        path = path.rpartition("/")[0]
    return path in given


def _reader_past_conflicts(root: str, paths: Iterable[str]) -> tuple[Reader, dict[str, str]]:
    on_disk = disk_reader(root)
    texts = ((p, read_text(on_disk, p) or "") for p in paths)
    merged = {path: new for path, text in texts if (new := conflicts.resolved(path, text))}
    return (lambda path: merged[path].encode() if path in merged else on_disk(path)), merged


def _bases(repo: Repo, chosen: str | None) -> list[str]:
    """The commits whose violations are not new."""
    if not repo.git_dir:
        return []
    named = chosen or os.environ.get("PRE_COMMIT_FROM_REF")
    commit = repo.resolve(named) if named else None
    if chosen and commit is None:
        raise UserError(f"--base {chosen}: no such commit", "Fetch it, or leave the option out.")
    if commit:
        return [repo.line("merge-base", commit, "HEAD") or commit]
    return ["HEAD", "MERGE_HEAD"] if repo.operation() == "merge" else ["HEAD"]


def _follow_files(repo: Repo, debt: Debt, bases: Sequence[str]) -> tuple[Counts, dict[str, str]]:
    """The counts under today's file names, and the old name of each file that was renamed."""
    counts = dict(debt.counts)
    gone = [path for path in counts if not os.path.exists(os.path.join(repo.root, path))]
    if gone and repo.git_dir:
        entries = repo.entries()
        gone = [path for path in gone if not (path in entries and entries[path].hidden)]
    origins = {}
    successors = repo.successors(gone, bases) if gone and repo.git_dir else {}
    for path in gone:
        rules = counts.pop(path)
        if (new := successors.get(path)) and debt.configs.governing(new):
            counts[new] = rules | counts.get(new, {})
            origins[new] = path
    return counts, origins


class _History(NamedTuple):
    repo: Repo
    measurer: Measurer
    bases: Sequence[str]
    origins: dict[str, str]
    counts: Counts

    def excesses(self, found: dict[str, list[Finding]]) -> list[Excess]:
        fresh = dict(found)
        known: set[str] = set()
        for base in self.bases:
            known |= self._drop_old(base, found, fresh)
        excesses = []
        for path, rules in tally(f for findings in found.values() for f in findings).items():
            for code, count in rules.items():
                allowed = self.counts[path][code]
                new = [f for f in fresh[path] if f.code == code and path in known]
                if count > allowed or new:
                    every = [finding for finding in found[path] if finding.code == code]
                    excesses.append(Excess(path, code, allowed, count, new or every, bool(new)))
        return excesses

    def _drop_old(
        self, base: str, found: dict[str, list[Finding]], fresh: dict[str, list[Finding]]
    ) -> set[str]:
        """Take from `fresh` what `base` had too. Returns the files that `base` has."""
        read = disk_reader(self.repo.root)
        names = [
            f"{base}:{name}" for path in found for name in (path, self.origins.get(path, path))
        ]
        blobs = self.repo.blobs(names)
        olds = {p: new or old for p, new, old in zip(found, blobs[::2], blobs[1::2], strict=True)}
        edited = []
        for path, old in olds.items():
            if old is not None and old.splitlines() == (read(path) or b"").splitlines():
                fresh[path] = []
            elif old is not None:
                edited.append(path)
        if len(edited) > _MANY_FILES:
            self._forgive_raised(base, edited, fresh)
        for path in (path for path in edited if fresh[path]):
            before = olds[path] or b""
            old_findings = self.measurer.findings_in(path, before)
            new = new_findings(before, old_findings, read(path) or b"", found[path])
            is_comparable = not any(finding.blocks_checking for finding in old_findings)
            fresh[path] = [f for f in fresh[path] if f in new and is_comparable]
        self._forgive_raised(base, edited, fresh)
        return {path for path, old in olds.items() if old is not None}

    def _forgive_raised(self, base: str, paths: list[str], fresh: dict[str, list[Finding]]) -> None:
        """Where `migrate` or `ignore` raised a count since `base`, it accepted what is new."""
        paths = [path for path in paths if fresh[path]]
        if not paths:
            return
        read = cache(lambda path: self.repo.blobs([f"{base}:{path}"])[0])
        try:
            earlier = Debt.in_tree(read, [*self.repo.named(NAMES), *NAMES]).counts
        except UserError:
            earlier = {}
        for path in paths:
            was = earlier.get(path) or earlier.get(self.origins.get(path, path), {})
            fresh[path] = [
                f for f in fresh[path] if self.counts[path][f.code] <= was.get(f.code, 0)
            ]
