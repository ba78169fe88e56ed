"""Parking what ruff finds, and confirming that it then finds nothing."""

from collections.abc import Collection, Iterable

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.ledger import Debt
from ruffshift.debt.noqa_guard import guarded
from ruffshift.model import Counts, Finding, UserError, tally
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_MAX_ROUNDS = 3
_CODE_FOR_NAME = "RUF201"  # it would report our own entries, so no count for it could hold


def debt_of(sandbox: Sandbox) -> Debt:
    return Debt(sandbox.configs, sandbox.paths)


def store(sandbox: Sandbox, counts: Counts) -> None:
    for path, text in debt_of(sandbox).written(counts).items():
        sandbox.write(path, text)


def park(
    sandbox: Sandbox,
    ruff: Ruff,
    findings: Iterable[Finding],
    kept: Counts,
    settled: Collection[str] = (),
) -> Counts:
    """Park `findings`, beside the `kept` entries.

    Ruff has just said all that it will about the `settled` files, unless they get an entry.
    """
    found = tally(_require_checkable(findings))
    counts = kept | found

    def enabled(config: RuffConfig) -> frozenset[str]:
        return ruff.enabled_rules(sandbox.root, f"--config=./{config.path}")

    for _ in range(_MAX_ROUNDS):
        counts = guarded(counts, sandbox.configs, enabled)
        store(sandbox, counts)
        # A fresh run, over what a user's would find. It also sees the configs themselves.
        walked = (path for path in ruff.files(sandbox.root) if path not in settled or path in found)
        left = _require_checkable(ruff.check(sandbox.root, walked))
        if not left:
            return {path: rules for path, rules in counts.items() if rules}
        for path, rules in tally(left).items():
            if rules.pop(_CODE_FOR_NAME, None):
                editor = ConfigEditor(sandbox, ruff, path)
                own_name = globs.exactly(path.rpartition("/")[2])
                editor.ignore_in(own_name, [_CODE_FOR_NAME], "parked entries name rules by code")
                counts.get(path, {}).pop(_CODE_FOR_NAME, None)
            counts[path] = counts.get(path, {}) | rules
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
