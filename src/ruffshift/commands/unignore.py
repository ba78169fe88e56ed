"""`ruffshift unignore`: fix what can be fixed, and remove the entries that are no longer needed."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ruffshift.config.files import within
from ruffshift.config.pin import pinned_ruff
from ruffshift.config.ruff_config import selects
from ruffshift.debt import outlook, park
from ruffshift.debt.attempts import BY_HAND, LONG_LINE, SAFE, Attempts
from ruffshift.debt.entries import Counts
from ruffshift.debt.ledger import lowered, rule_totals, tally
from ruffshift.git.commits import CommitBuilder, identity
from ruffshift.git.repo import Repo
from ruffshift.model import Finding, Progress, UserError, no_progress
from ruffshift.reformat import messages
from ruffshift.reformat.paydown import Paydown, Payment
from ruffshift.workspace.apply import NewHead, apply, recover
from ruffshift.workspace.checkout import sandbox_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.write import scratch_directory


@dataclass(frozen=True)
class Request:
    paths: Sequence[str] = ()
    rules: Sequence[str] = ()
    unsafe: bool = False
    max_files: int | None = None
    commit: bool = False
    dry_run: bool = False


@dataclass
class Unignored:
    dry_run: bool
    payments: list[Payment] = field(default_factory=list)
    commits: dict[str, str] = field(default_factory=dict)  # by rule
    changed_files: list[str] = field(default_factory=list)
    left: list[Finding] = field(default_factory=list)
    reasons: dict[tuple[str, str], str] = field(default_factory=dict)  # by path and rule
    unchecked: list[Finding] = field(default_factory=list)
    still_parked: int = 0
    next_step: outlook.Step | None = None
    base: str | None = None


def unignore(request: Request, progress: Progress = no_progress) -> Unignored:
    repo = Repo.find()
    recover(repo)
    repo.require_no_operation()
    commits = request.commit and not request.dry_run
    if commits:
        identity(repo)
    result = Unignored(request.dry_run)
    attempts = Attempts(repo)
    with sandbox_of(repo, frozenset(repo.files())) as sandbox, scratch_directory() as scratch:
        progress("Counting")
        debt = park.debt_of(sandbox)
        counts = dict(debt.counts)
        chosen = _chosen(repo, counts, request)
        if not chosen:
            result.still_parked = rule_totals(counts).total()
            return result
        paydown = Paydown(sandbox, pinned_ruff(repo.root), debt, chosen, request.unsafe)
        result.unchecked = paydown.unchecked
        workable = _workable(paydown.findings, chosen, attempts, request)
        builder = CommitBuilder(repo, sandbox.root, scratch) if commits else None
        # Long lines go last, so that they are measured after every other fix.
        for rule in sorted(
            {r for rules in chosen.values() for r in rules}, key=lambda r: (r == LONG_LINE, r)
        ):
            progress(f"Fixing {rule}")
            payment = paydown.pay(
                rule, [path for path in workable if rule in workable[path]], counts
            )
            settled = _settled(counts, chosen, rule, paydown)
            payment.cleared = rule_totals(counts)[rule] - rule_totals(settled)[rule]
            if settled != counts or payment.files:
                counts = settled
                result.payments.append(payment)
                if builder:
                    configs = paydown.write_configs(counts)
                    builder.stage([*payment.files, *configs])
                    result.commits[rule] = builder.commit(
                        messages.payment(payment, rule_totals(counts)[rule])
                    )
        paydown.write_configs(counts)
        _finish(repo, sandbox, builder, result)
    result.left = [
        f for path in chosen for f in paydown.findings.get(path, []) if f.code in chosen[path]
    ]
    result.reasons = paydown.reasons
    result.still_parked = rule_totals(counts).total()
    if not request.dry_run:
        attempts.record(
            (f for f in result.left if f.code in workable.get(f.path, ())), request.unsafe
        )
        mechanical = [r for r in outlook.by_rule(result.left, attempts) if r.safe or r.unsafe]
        result.next_step = outlook.next_step(mechanical)
    return result


def _chosen(repo: Repo, counts: Counts, request: Request) -> dict[str, set[str]]:
    """The parked rules of each file that the request names."""
    directories = [repo.relative(path) for path in request.paths] or [""]
    for typed, directory in zip(request.paths, directories, strict=False):
        if not os.path.exists(typed) and not any(within(path, directory) for path in counts):
            raise UserError("there is no such file or directory", "Check its spelling.", typed)
    selectors = [word.strip().upper() for rule in request.rules for word in rule.split(",")]
    chosen = {
        path: {rule for rule in rules if any(selects(s, rule) for s in selectors or ["ALL"])}
        for path, rules in counts.items()
        if any(within(path, directory) for directory in directories)
    }
    return {path: rules for path, rules in chosen.items() if rules}


def _workable(
    findings: dict[str, list[Finding]],
    chosen: dict[str, set[str]],
    attempts: Attempts,
    request: Request,
) -> dict[str, set[str]]:
    """The files to work on, and the rules to try in each."""

    def within_reach(finding: Finding) -> bool:
        # With no limit, try again what failed before: this ruffshift may do better.
        effort = attempts.effort(finding, remember=request.max_files is not None)
        return effort == SAFE or (request.unsafe and effort != BY_HAND)

    workable = {
        path: {f.code for f in findings.get(path, []) if f.code in rules and within_reach(f)}
        for path, rules in sorted(chosen.items())
    }
    return dict([item for item in workable.items() if item[1]][: request.max_files])


def _settled(counts: Counts, chosen: dict[str, set[str]], rule: str, paydown: Paydown) -> Counts:
    """The counts, lowered for `rule`, and for every rule in the files that were just changed."""
    settled = dict(counts)
    for path in (
        path for path in chosen if rule in counts.get(path, ()) and path in paydown.findings
    ):
        found = tally(paydown.findings[path]).get(path, {})
        kept = (
            {} if path in paydown.changed else {r: n for r, n in counts[path].items() if r != rule}
        )
        settled[path] = lowered(counts[path], found | kept)
    return {path: rules for path, rules in settled.items() if rules}


def _finish(repo: Repo, sandbox: Sandbox, builder: CommitBuilder | None, result: Unignored) -> None:
    changes = sandbox.changes()
    result.changed_files = sorted(changes)
    if result.dry_run:
        return
    if builder and changes:
        _require_committed(repo, changes)
        result.base = builder.base
    head = NewHead(builder.base, builder.tip, "ruffshift unignore") if builder else None
    apply(repo, changes, head)


def _require_committed(repo: Repo, paths: Collection[str]) -> None:
    tracked, dirty = repo.entries(), set(repo.uncommitted())
    for path in paths:
        if path in dirty or path not in tracked or tracked[path].hidden:
            raise UserError(
                "has uncommitted changes, which --commit would take along",
                "Commit or stash them first, or leave out --commit.",
                path,
            )
