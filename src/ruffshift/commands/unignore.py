"""`ruffshift unignore`: fix what can be fixed, and remove the entries that are no longer needed."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ruffshift import commit_messages
from ruffshift.config.pin import pinned_ruff
from ruffshift.config.ruff_config import selects
from ruffshift.debt import moves, outlook, park
from ruffshift.debt.attempts import BY_HAND, SAFE, Attempts
from ruffshift.debt.ledger import clamp_to_found, rule_totals
from ruffshift.debt.measure import Measurer
from ruffshift.debt.pay import Paydown, Payment
from ruffshift.git.commits import CommitBuilder, identity
from ruffshift.git.repo import Repo
from ruffshift.model import LONG_LINE, Counts, Finding, Progress, UserError, no_progress, tally
from ruffshift.paths import within
from ruffshift.workspace.apply import NewHead, apply, recover
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Checkout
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
    cleared: int = 0  # a fix can clear another rule's violation too
    still_parked: Counter[str] = field(default_factory=Counter)
    next_step: outlook.NextCommand | None = None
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
    with (
        Sandbox.open(Checkout(repo.root, frozenset(repo.files()))) as sandbox,
        scratch_directory() as scratch,
    ):
        progress("Counting")
        debt = park.debt_of(sandbox)
        counts = moves.follow(repo, debt).counts
        chosen = _chosen(repo, counts, request)
        if not chosen:
            result.still_parked = rule_totals(counts)
            return result
        ruff = pinned_ruff(repo.root)
        paydown = Paydown(sandbox, ruff, debt, chosen, request.unsafe)
        counts |= _inherited(repo, Measurer(ruff, repo.root, debt, scratch), counts, paydown)
        workable = _workable(paydown.findings, chosen, attempts, request)
        builder = CommitBuilder(repo, sandbox.root, scratch) if commits else None

        for rule in _in_order(chosen):
            progress(f"Fixing {rule}")
            payment = paydown.pay(rule, [p for p in workable if rule in workable[p]], counts)
            settled = _settled(counts, chosen, rule, paydown)
            if settled == counts and not payment.files:
                continue
            left = rule_totals(settled)[rule]
            payment.cleared, counts = rule_totals(counts)[rule] - left, settled
            result.payments.append(payment)
            if builder:
                builder.stage([*payment.files, *paydown.write_configs(counts)])
                result.commits[rule] = builder.commit(commit_messages.payment(payment, left))

        paydown.write_configs(counts)
        recounted = [p for p in counts | debt.counts if counts.get(p) != debt.counts.get(p)]
        _write(repo, sandbox, builder if result.commits else None, recounted, result)

    listed = workable if request.max_files and workable else chosen
    left_over = [
        f for path in chosen for f in paydown.findings.get(path, []) if f.code in chosen[path]
    ]
    result.left = [finding for finding in left_over if finding.path in listed]
    result.reasons, result.unchecked = paydown.reasons, paydown.unchecked
    result.still_parked = rule_totals(counts)
    result.cleared = rule_totals(debt.counts).total() - result.still_parked.total()
    if not request.dry_run:
        tried = (f for f in result.left if f.code in workable.get(f.path, ()))
        attempts.record(tried, request.unsafe)
        mechanical = [
            rule for rule in outlook.by_rule(left_over, attempts) if rule.safe or rule.unsafe
        ]
        result.next_step = outlook.next_step(mechanical)
    return result


def _in_order(chosen: dict[str, set[str]]) -> list[str]:
    """Long lines go last, so that they are measured after every other fix."""
    rules = {rule for rules in chosen.values() for rule in rules}
    return sorted(rules, key=lambda rule: (rule == LONG_LINE, rule))


def _inherited(repo: Repo, measurer: Measurer, counts: Counts, paydown: Paydown) -> Counts:
    """What looks stale may only have moved to a new file."""
    found = tally(finding for findings in paydown.findings.values() for finding in findings)
    now = {path: clamp_to_found(counts[path], found.get(path, {})) for path in paydown.findings}
    return moves.inherited(repo, measurer, counts, counts | now)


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
        settled[path] = clamp_to_found(counts[path], found | kept)
    return {path: rules for path, rules in settled.items() if rules}


def _write(
    repo: Repo,
    sandbox: Sandbox,
    builder: CommitBuilder | None,
    recounted: list[str],
    result: Unignored,
) -> None:
    changes = sandbox.changes()
    result.changed_files = sorted(changes)
    if builder:
        _require_committed(repo, [*changes, *recounted])
        result.base = builder.base
        apply(repo, changes, NewHead(builder.base, builder.tip, "ruffshift unignore"))
    elif not result.dry_run:
        apply(repo, changes)


def _require_committed(repo: Repo, paths: Collection[str]) -> None:
    """Nor may a commit hold a count that is true only of uncommitted work."""
    tracked, dirty = repo.entries(), set(repo.uncommitted())
    for path in paths:
        is_unseen = tracked[path].hidden if path in tracked else repo.has_file(path)
        if path in dirty or is_unseen:
            raise UserError(
                "has uncommitted changes, which --commit would take along",
                "Commit or stash them first, or leave out --commit.",
                path,
            )
