"""`ruffshift unignore`: fix what can be fixed, and remove the entries that are no longer needed."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ruffshift import commit_messages
from ruffshift.commands.bisect import run_verified
from ruffshift.config.ruff_config import selects
from ruffshift.debt import advice, effort, park, renames
from ruffshift.debt.effort import BY_HAND, SAFE, FailedFixes, NextCommand, Rating
from ruffshift.debt.pay import Paydown, Payment
from ruffshift.debt.recount import Debt, rule_totals
from ruffshift.git.commits import identity
from ruffshift.git.repo import Repo
from ruffshift.model import LONG_LINE, Counts, Finding, Progress, Todo, UserError, no_progress
from ruffshift.paths import within, within_any
from ruffshift.plan.selectors import parse as parse_selectors
from ruffshift.readers import baselines
from ruffshift.workspace.transaction import Transaction, transaction
from ruffshift.workspace.tree import Checkout
from ruffshift.workspace.verify import Check, Verification

_RulesByFile = dict[str, set[str]]


class UnignoreOptions(NamedTuple):
    paths: Sequence[str] = ()
    rules: Sequence[str] = ()
    unsafe: bool = False
    max_files: int | None = None
    commit: bool = False
    dry_run: bool = False
    verify: str | None = None
    bisect: bool = False


class Unignored(NamedTuple):
    dry_run: bool
    still_parked: Counter[str]
    cleared: int = 0  # a fix can clear another rule's violation too
    payments: Sequence[Payment] = ()
    commits: Mapping[str, str] = {}  # by rule
    base: str | None = None  # where the branch was, if it moved
    changed_files: Sequence[str] = ()
    left: Sequence[Finding] = ()  # with the reason for a message, where there is one
    unchecked: Sequence[Finding] = ()
    next_step: NextCommand | None = None
    verification: Verification | None = None
    held: Sequence[str] = ()  # by this run
    todos: Sequence[Todo] = ()

    @property
    def changed_code(self) -> Collection[str]:
        return {path for payment in self.payments for path in payment.files}

    @property
    def exit_code(self) -> int:
        if self.verification and self.verification.broke:
            return 1
        return 0


def unignore(
    options: UnignoreOptions, progress: Progress = no_progress, announce: Progress = no_progress
) -> Unignored:
    attempt = partial(_attempt, options, progress)
    return run_verified(attempt, options.verify, options.bisect, announce)


def _attempt(
    options: UnignoreOptions, progress: Progress, check: Check | None, held: Sequence[str]
) -> Unignored:
    repo = Repo.find()
    with transaction(repo, "unignore", options.dry_run) as tx:
        repo.require_no_operation()
        if options.commit and not options.dry_run:
            identity(repo)
        progress("Counting")
        sandbox = tx.open_work_tree(frozenset(repo.files()))
        debt = Debt(sandbox)
        followed = renames.follow(repo, debt)
        chosen = _chosen(repo, followed.counts, options)
        if not chosen:
            if options.rules:  # a mistyped rule is an error
                parse_selectors(",".join(options.rules), sandbox.pinned_ruff(), "--rule")
            return Unignored(options.dry_run, rule_totals(followed.counts))

        ruff = Checkout(repo.root).pinned_ruff()
        sandbox.load_with_context(chosen)
        paydown = Paydown(sandbox, ruff, debt, followed.counts, options.unsafe)
        paydown.recount(chosen)
        paydown.lowered |= {path: {} for path in followed.deleted}
        # What looks stale may only have moved to a new file.
        lowered = followed.counts | paydown.lowered
        paydown.counts |= renames.inherited(repo, ruff, debt, followed.counts, lowered)
        failed = FailedFixes(repo, sandbox.read)

        def rate(rules: _RulesByFile, confirm: bool) -> list[Rating]:
            found = paydown.findings
            parked = _findings_of(rules, found)
            return advice.rate(sandbox, ruff, paydown.counts, parked, found, failed, confirm)

        free = _without(chosen, debt.held)
        if options.max_files:
            ratings = rate(free, confirm=False)
        else:  # with no limit, everything gets a try
            parked = _findings_of(free, paydown.findings)
            ratings = [Rating(finding, effort.least_effort(finding)) for finding in parked]
        # Only now, or --max-files would put other files in their place.
        workable = _without(_workable(ratings, options), held)
        payments, commits = _pay(tx, paydown, chosen, workable, options, progress)
        paydown.write_configs()
        configs = park.hold(sandbox, held)
        if configs and options.commit and not options.dry_run:
            tx.stage(configs)
            commits["held"] = tx.commit(commit_messages.hold(held))
        if commits:  # nor may a commit hold a count that is true only of uncommitted work
            tx.require_committed(_recounted(debt.counts, paydown.counts))

        note = failed.record(_findings_of(workable, paydown.findings), options.unsafe)
        is_final = not (options.dry_run or (check and check.is_trial))
        left = rate(chosen, confirm=is_final)
        left_by_rule = effort.by_rule(left)
        if options.max_files and workable:
            left = [rating for rating in left if rating.finding.path in workable]
        still_parked = rule_totals(paydown.counts)
        result = Unignored(
            dry_run=options.dry_run,
            still_parked=still_parked,
            cleared=rule_totals(debt.counts).total() - still_parked.total(),
            payments=payments,
            commits=commits,
            base=tx.head if commits else None,
            changed_files=sorted(sandbox.changes()),
            left=[_explained(rating, paydown.reasons) for rating in left],
            unchecked=list(paydown.unchecked.values()),
            next_step=None if options.dry_run else effort.next_step(left_by_rule, options.verify),
            held=held,
        )
        result = result._replace(todos=list(baselines.to_refresh(sandbox, result.changed_code)))
        if not result.changed_files:
            check = None
        result = result._replace(verification=tx.write(check))
        if not (result.exit_code or (check and check.is_trial)):
            tx.save_note(effort.NOTE, note)
    return result


def _pay(
    tx: Transaction,
    paydown: Paydown,
    chosen: _RulesByFile,
    workable: _RulesByFile,
    options: UnignoreOptions,
    progress: Progress,
) -> tuple[list[Payment], dict[str, str]]:
    """Long lines go last, so that they are measured after every other fix."""
    payments = []
    commits = {}
    rules = set().union(*chosen.values())
    for rule in sorted(rules, key=lambda rule: (rule == LONG_LINE, rule)):
        progress(f"Fixing {rule}")
        payment = paydown.pay(rule, chosen, [path for path in workable if rule in workable[path]])
        if payment is None:
            continue
        payments.append(payment)
        if options.commit and not options.dry_run:
            tx.stage([*payment.files, *payment.renumbered, *paydown.write_configs()])
            commits[rule] = tx.commit(commit_messages.payment(payment))
    return payments, commits


def _chosen(repo: Repo, counts: Counts, options: UnignoreOptions) -> _RulesByFile:
    """The parked rules of each file that the options name."""
    directories = []
    for typed in options.paths:
        directory = repo.relative(typed)
        if not os.path.exists(typed) and not any(within(path, directory) for path in counts):
            raise UserError("there is no such file or directory", "Check its spelling.", typed)
        directories.append(directory)
    selectors = [word.strip().upper() for word in ",".join(options.rules or ["ALL"]).split(",")]
    chosen: _RulesByFile = {}
    for path, rules in counts.items():
        if directories and not within_any(path, directories):
            continue
        for rule in rules:
            if any(selects(selector, rule) for selector in selectors):
                chosen.setdefault(path, set()).add(rule)
    return chosen


def _workable(ratings: Sequence[Rating], options: UnignoreOptions) -> _RulesByFile:
    """The files to work on, and the rules to try in each."""
    workable: _RulesByFile = {}
    for finding, needed, _ in ratings:
        if needed == SAFE or (options.unsafe and needed != BY_HAND):
            workable.setdefault(finding.path, set()).add(finding.code)
    return {path: workable[path] for path in sorted(workable)[: options.max_files]}


def _explained(rating: Rating, refusals: Mapping[tuple[str, str], str]) -> Finding:
    finding = rating.finding
    reason = rating.reason or refusals.get((finding.path, finding.code))
    return finding._replace(message=reason or finding.message.partition("\n")[0])


def _without(rules: _RulesByFile, paths: Collection[str]) -> _RulesByFile:
    return {path: codes for path, codes in rules.items() if path not in paths}


def _findings_of(rules: _RulesByFile, findings: Mapping[str, list[Finding]]) -> list[Finding]:
    found = []
    for path, codes in rules.items():
        found += [finding for finding in findings.get(path, ()) if finding.code in codes]
    return found


def _recounted(before: Counts, after: Counts) -> list[str]:
    return [path for path in before | after if before.get(path, {}) != after.get(path, {})]
