"""`ruffshift check`: parked counts only go down."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ruffshift.config.pin import pinned_version
from ruffshift.config.reading import Reader, disk_reader, read_text
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt import conflicts, moves
from ruffshift.debt.excess import Excess, Judge
from ruffshift.debt.ledger import Debt, clamp_to_found, rule_totals
from ruffshift.debt.measure import Measurer
from ruffshift.debt.noqa_guard import guarded
from ruffshift.git.repo import Repo
from ruffshift.model import Counts, Finding, UserError, blockers, tally
from ruffshift.paths import ancestors
from ruffshift.ruff import obtain
from ruffshift.workspace.write import replace_file


class CheckResult(NamedTuple):
    root: str
    excesses: list[Excess]
    unchecked: list[Finding]
    changed_configs: list[str]
    cleared: int
    followed: int  # files whose entries moved with them
    resolved_conflict: bool

    @property
    def exit_code(self) -> int:
        return int(bool(self.excesses or self.unchecked or self.changed_configs))


def check(files: Sequence[str], base: str | None) -> CheckResult:
    repo = Repo.find_or_plain()
    given = {repo.relative(file): file for file in files}
    config_paths = {
        *repo.files_named(NAMES),
        *NAMES,
        *(path for path in given if path.endswith(NAMES)),
    }
    read, merged = _reader_past_conflicts(repo.root, config_paths)
    debt = Debt.in_tree(read, config_paths)
    for path, typed in given.items():
        if path not in debt.counts and not repo.has_file(path):
            raise UserError("there is no such file or directory", "Check its spelling.", typed)
    bases = _bases(repo, base) if debt.counts or base else []

    followed = moves.follow(repo, debt, bases)
    counts: Counts = {**followed.counts, **{path: {} for path in followed.deleted}}
    everything = merged or not given or not config_paths.isdisjoint(given)
    paths = [
        path
        for path in counts
        if (everything or path in followed.origins or _is_named(path, given))
        and repo.has_file(path)
    ]
    excesses: list[Excess] = []
    unchecked: dict[str, Finding] = {}
    heirs: Counts = {}
    if paths:
        ruff = obtain(pinned_version(read))
        with Measurer.open(ruff, repo.root, debt) as measurer:
            findings = measurer.findings(paths)
            unchecked = blockers(findings)
            parked = [f for f in findings if f.code in counts[f.path] and f.path not in unchecked]
            judge = Judge(repo, measurer, bases, followed)
            found = tally(parked)
            counts |= {
                p: clamp_to_found(counts[p], found.get(p, {})) for p in paths if p not in unchecked
            }
            for excess in judge.excesses(parked):
                is_accepted = judge.is_sum_of_two_sides(excess)
                counts[excess.path][excess.code] = excess.found if is_accepted else excess.allowed
                excesses += [] if is_accepted else [excess]
            heirs = moves.inherited(repo, measurer, followed.counts, counts, bases)
            checked = {path: counts[path] for path in paths} | heirs
            counts |= guarded(checked, debt.configs, measurer.enabled_rules)

    texts = merged | debt.written(counts)
    for path, text in texts.items():
        replace_file(os.path.join(repo.root, path), text.encode())
    return CheckResult(
        root=repo.root,
        excesses=excesses,
        unchecked=list(unchecked.values()),
        changed_configs=sorted(texts),
        cleared=rule_totals(debt.counts).total() - rule_totals(counts).total(),
        followed=len(followed.origins) + len(heirs),
        resolved_conflict=bool(merged),
    )


def _is_named(path: str, given: Collection[str]) -> bool:
    return path in given or any(directory in given for directory in ancestors(path))


def _reader_past_conflicts(root: str, paths: Iterable[str]) -> tuple[Reader, dict[str, str]]:
    on_disk = disk_reader(root)
    texts = ((path, read_text(on_disk, path) or "") for path in paths)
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
        return [repo.output_or_none("merge-base", commit, "HEAD") or commit]
    operation = repo.operation()
    incoming = operation and repo.resolve(f"{operation.upper().replace('-', '_')}_HEAD")
    return ["HEAD", incoming] if incoming else ["HEAD"]
