"""`ruffshift status`: what is parked, and the cheapest next step."""

from collections import Counter
from typing import NamedTuple

from ruffshift.branches import blame
from ruffshift.config.pin import HOOK_FILES
from ruffshift.debt import advice, effort, renames
from ruffshift.debt.effort import FailedFixes, NextCommand, RuleDebt
from ruffshift.debt.recount import Debt, Drift, Recount, rule_totals
from ruffshift.git.repo import Repo
from ruffshift.model import Counts, Finding, UserError, by_file
from ruffshift.paths import CONFIG_NAMES, name_of
from ruffshift.plan import pin_drift
from ruffshift.plan.pin_drift import PinDrift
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
    pin_drift: PinDrift | None = None
    count_error: str | None = None  # why the figures are those of the entries, not ruff's
    has_idle_hook: bool = False  # ours runs, though nothing is parked


def status() -> Status:
    repo = Repo.find()
    checkout = Checkout(repo.root)
    tree = Checkout(repo.root, frozenset(repo.files()))
    debt = Debt(
        checkout, [*(path for path in tree.paths if name_of(path) in CONFIG_NAMES), *CONFIG_NAMES]
    )
    followed = renames.follow(repo, debt)
    drifted = pin_drift.find(tree)
    recount = Recount([], [], {}, [], [], {})
    rules = []
    try:
        if followed.counts:
            ruff = checkout.pinned_ruff()
            recount = debt.recount(repo.root, ruff, followed.counts)
            failed = FailedFixes(repo, tree.read)
            found = by_file(recount.findings)
            ratings = advice.rate(tree, ruff, followed.counts, recount.parked, found, failed)
            rules = effort.by_rule(ratings)
    except UserError as error:
        if drifted is None:
            raise
        return _uncounted(followed.counts, drifted, error)
    stale = list(recount.stale)
    for path in followed.deleted:
        stale += [Drift(path, code, n, 0) for code, n in followed.counts[path].items() if n]
    dead_revisions = list(blame.repairs(repo))

    if drifted:
        step: NextCommand | None = _joining(drifted)
    elif dead_revisions:
        step = NextCommand("ruffshift migrate", f"repairs {blame.BLAME_FILE}")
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
        pin_drift=drifted,
        has_idle_hook=not followed.counts and _has_own_hook(tree),
    )


def _uncounted(counts: Counts, drifted: PinDrift, error: UserError) -> Status:
    """Once a bot has bumped one pin, ruff may refuse to start until the others follow."""
    return Status(
        violations=rule_totals(counts).total(),
        files=len(counts),
        rules=[],
        directories={},
        stale=[],
        over=[],
        unchecked=[],
        dead_blame_revisions=[],
        next_step=_joining(drifted),
        pin_drift=drifted,
        count_error=error.cause,
    )


def _joining(drifted: PinDrift) -> NextCommand:
    return NextCommand(drifted.command, f"moves every pin to {drifted.version}")


def _has_own_hook(tree: Checkout) -> bool:
    if not any(b"ruffshift" in (tree.read(path) or b"") for path in HOOK_FILES):
        return False
    from ruffshift.callers.hooks import own_hook, precommit  # they are slow to import

    return own_hook.is_in(precommit.all_hook_files(tree))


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
