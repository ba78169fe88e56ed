"""`ruffshift status`: what is parked, and the cheapest next step."""

from collections import Counter
from typing import NamedTuple

from ruffshift.branches.blame import dead_revisions
from ruffshift.config.pin import pinned_version
from ruffshift.config.reading import disk_reader
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt import moves
from ruffshift.debt.attempts import Attempts
from ruffshift.debt.ledger import Debt
from ruffshift.debt.measure import Measurer
from ruffshift.debt.outlook import NextCommand, RuleDebt, by_rule, next_step
from ruffshift.git.repo import Repo
from ruffshift.model import Finding, blockers, tally
from ruffshift.ruff import obtain

_FEW_DIRECTORIES = 3


class Drift(NamedTuple):
    """An entry whose count is not what ruff finds."""

    path: str
    code: str
    parked: int
    found: int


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
    read = disk_reader(repo.root)
    debt = Debt.in_tree(read, [*repo.files_named(NAMES), *NAMES])
    counts, origins, _ = moves.follow(repo, debt)
    paths = list(filter(repo.has_file, counts))
    findings: list[Finding] = []
    if paths:
        with Measurer.open(obtain(pinned_version(read)), repo.root, debt) as measurer:
            findings = measurer.findings(paths)
    unchecked = sorted(blockers(findings))
    parked = [f for f in findings if f.code in counts[f.path] and f.path not in unchecked]
    found = tally(parked)
    drifts = [
        Drift(path, code, count, found.get(path, {}).get(code, 0))
        for path, rules in counts.items()
        if path not in unchecked
        for code, count in rules.items()
    ]
    stale = [drift for drift in drifts if drift.found < drift.parked]
    over = [drift for drift in drifts if drift.found > drift.parked]
    rules = by_rule(parked, Attempts(repo))
    dead = dead_revisions(repo)
    step = next_step(rules)
    if dead:
        step = NextCommand("ruffshift migrate", "repairs .git-blame-ignore-revs")
    elif origins:
        step = NextCommand("ruffshift check", "moves the entries of renamed files")
    elif over or stale or unchecked:
        effect = "shows what is wrong" if over or unchecked else "drops the stale entries"
        step = NextCommand("ruffshift check", effect)
    directories = _by_directory(parked)
    return Status(len(parked), len(found), rules, directories, stale, over, unchecked, dead, step)


def _by_directory(findings: list[Finding]) -> dict[str, int]:
    """At the shallowest depth at which no directory holds most of it, up to a few levels."""
    folders = Counter(tuple(finding.path.split("/")[:-1]) for finding in findings)
    counts: Counter[str] = Counter()
    for depth in range(1, _FEW_DIRECTORIES + 1):
        counts = Counter()
        for parts, count in folders.items():
            counts["/".join(parts[:depth]) or "."] += count
        if not counts or counts.most_common(1)[0][1] * 2 <= len(findings):
            break
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
