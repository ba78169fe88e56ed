"""`ruffshift status`: what is parked, and the cheapest next step."""

from collections import Counter
from typing import NamedTuple

from ruffshift.branches import blame
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt import advice, effort, renames
from ruffshift.debt.effort import FailedFixes, NextCommand, RuleDebt
from ruffshift.debt.recount import Debt, Drift, Recount
from ruffshift.git.repo import Repo
from ruffshift.model import Finding, by_file
from ruffshift.workspace.tree import Checkout

_MAX_DIRECTORY_DEPTH = 3


class Status(NamedTuple):
    violations: int
    files: int
    rules: list[RuleDebt]
    directories: dict[str, int]
    stale: list[Drift]
    over: list[Drift]
    unchecked: list[str]
    dead_blame_revisions: list[str]
    next_step: NextCommand | None


def status() -> Status:
    repo = Repo.find()
    checkout = Checkout(repo.root)
    debt = Debt(checkout, [*repo.files_named(NAMES), *NAMES])
    followed = renames.follow(repo, debt)
    recount = Recount([], [], {}, [], [], {})
    if followed.counts:
        recount = debt.recount(repo.root, checkout.pinned_ruff(), followed.counts)
    stale = list(recount.stale)
    for path in followed.deleted:
        stale += [Drift(path, code, n, 0) for code, n in followed.counts[path].items() if n]
    rules = []
    if recount.parked:
        tree = Checkout(repo.root, frozenset(repo.files()))
        failed = FailedFixes(repo, tree.read)
        found = by_file(recount.findings)
        ruff = checkout.pinned_ruff()
        ratings = advice.rate(tree, ruff, followed.counts, recount.parked, found, failed)
        rules = effort.by_rule(ratings)
    dead_revisions = list(blame.repairs(repo))

    if dead_revisions:
        step: NextCommand | None = NextCommand("ruffshift migrate", f"repairs {blame.BLAME_FILE}")
    elif followed.old_names:
        step = NextCommand("ruffshift check", "moves the entries of renamed files")
    elif recount.over or recount.unchecked:
        step = NextCommand("ruffshift check", "shows what is wrong")
    elif stale:
        step = NextCommand("ruffshift check", "drops the stale entries")
    else:
        step = effort.next_step(rules)
    return Status(
        violations=len(recount.parked),
        files=len({finding.path for finding in recount.parked}),
        rules=rules,
        directories=_by_directory(recount.parked),
        stale=stale,
        over=recount.over,
        unchecked=sorted(recount.unchecked),
        dead_blame_revisions=dead_revisions,
        next_step=step,
    )


def _by_directory(findings: list[Finding]) -> dict[str, int]:
    """At the shallowest depth at which no directory holds most of it, up to a few levels."""
    by_path = Counter(finding.path for finding in findings)
    counts: Counter[str] = Counter()
    for depth in range(1, _MAX_DIRECTORY_DEPTH + 1):
        counts.clear()
        for path, count in by_path.items():
            folders = path.split("/")[:-1]
            counts["/".join(folders[:depth]) or "."] += count
        if max(counts.values(), default=0) * 2 <= len(findings):
            break
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
