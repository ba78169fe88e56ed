"""How much of the debt can be paid mechanically, and where to start."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ruffshift.debt.attempts import BY_HAND, SAFE, UNSAFE, Attempts
from ruffshift.model import Finding


class RuleDebt(NamedTuple):
    code: str
    violations: int
    files: int
    safe: int
    unsafe: int
    by_hand: int


class NextCommand(NamedTuple):
    command: str
    effect: str


def by_rule(findings: Iterable[Finding], attempts: Attempts) -> list[RuleDebt]:
    """The largest first."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.code, []).append(finding)
    rules = []
    for code, group in groups.items():
        efforts = Counter(map(attempts.effort, group))
        files = len({finding.path for finding in group})
        rules.append(
            RuleDebt(code, len(group), files, efforts[SAFE], efforts[UNSAFE], efforts[BY_HAND])
        )
    return sorted(rules, key=lambda rule: (-rule.violations, rule.code))


def next_step(rules: list[RuleDebt]) -> NextCommand | None:
    if not rules:
        return None
    best = max(rules, key=lambda rule: (rule.safe, rule.unsafe, -rule.violations))
    command = f"ruffshift unignore --rule {best.code}"
    if best.safe:
        return NextCommand(command, f"clears up to {best.safe}")
    if best.unsafe:
        return NextCommand(f"{command} --unsafe-fixes", f"clears up to {best.unsafe}")
    return NextCommand(command, f"lists {best.violations} to fix by hand")
