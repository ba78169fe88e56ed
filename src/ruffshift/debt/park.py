"""Parking what ruff finds, and confirming that it then finds nothing."""

from collections.abc import Collection, Iterable

from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.debt.entries import Counts
from ruffshift.debt.ledger import UNUSED_NOQA, Debt, tally
from ruffshift.model import Finding, UserError
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

_MAX_ROUNDS = 3


def debt_of(sandbox: Sandbox) -> Debt:
    return Debt(RuffConfigs(sandbox.read), sandbox.paths())


def store(sandbox: Sandbox, counts: Counts) -> None:
    for path, text in debt_of(sandbox).written(counts).items():
        sandbox.write(path, text)


def park(
    sandbox: Sandbox,
    ruff: Ruff,
    findings: Iterable[Finding],
    kept: Counts,
    unchecked: Collection[str] = (),
) -> Counts:
    """Park `findings`, beside the `kept` entries. Files in `unchecked` are known not to parse."""
    counts = kept | tally(_require_checkable(findings))
    for _ in range(_MAX_ROUNDS):
        _guard_noqa_comments(sandbox, ruff, counts)
        store(sandbox, counts)
        # A fresh run on the whole tree, as a user's would be. It also sees the configs themselves.
        left = _require_checkable(
            f for f in ruff.check(sandbox.root, ["."]) if f.path not in unchecked
        )
        if not left:
            return counts
        for path, rules in tally(left).items():
            counts.setdefault(path, {}).update(rules)
    raise UserError(
        f"{left[0].code} cannot be parked: {left[0].message}",
        "Fix it, or add the file to ruff's `extend-exclude`, and run the command again.",
        f"{left[0].path}:{left[0].row}",
    )


def _require_checkable(findings: Iterable[Finding]) -> list[Finding]:
    findings = list(findings)
    if blocker := next((finding for finding in findings if finding.blocks_checking), None):
        raise UserError(
            f"ruff cannot check it: {blocker.message}",
            "Fix it, or add the file to ruff's `extend-exclude`, and run the command again.",
            f"{blocker.path}:{blocker.row}",
        )
    return findings


def _guard_noqa_comments(sandbox: Sandbox, ruff: Ruff, counts: Counts) -> None:
    configs = RuffConfigs(sandbox.read)
    strips: dict[str, bool] = {}
    for path, rules in counts.items():
        if (config := configs.governing(path)) is None:
            continue
        if config.path not in strips:
            enabled = ruff.enabled_rules(sandbox.root, f"--config=./{config.path}")
            strips[config.path] = UNUSED_NOQA in enabled
        if strips[config.path]:
            rules.setdefault(UNUSED_NOQA, 0)
