"""Parking what ruff finds, and confirming that it then finds nothing."""

from collections.abc import Collection, Sequence

from ruffshift.config import globs
from ruffshift.debt.recount import Debt
from ruffshift.model import Counts, Finding, UserError, blockers, tally
from ruffshift.paths import name_of
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_MAX_ROUNDS = 3
_CODE_FOR_NAME = "RUF201"  # it would report our own entries, so no count for it could hold
_FIX_OR_EXCLUDE = "Fix it, or add the file to ruff's `extend-exclude`, and run the command again."


def store(sandbox: Sandbox, counts: Counts) -> None:
    for path, text in Debt(sandbox).render_changed_configs(counts).items():
        sandbox.write(path, text)


def hold(sandbox: Sandbox, paths: Collection[str]) -> list[str]:
    """Keep `unignore` off these files, if they are parked. Returns the configs that changed."""
    if not paths:
        return []
    debt = Debt(sandbox)
    texts = debt.render_changed_configs(debt.counts, paths)
    for path, text in texts.items():
        sandbox.write(path, text)
    return list(texts)


def park(
    sandbox: Sandbox,
    ruff: Ruff,
    findings: Sequence[Finding],
    kept: Counts,
    settled: Collection[str] = (),
) -> Counts:
    """Park `findings`, beside the `kept` entries.

    Ruff has just said all that it will about the `settled` files, unless they get an entry.
    """
    require_checkable(findings)
    found = tally(findings)
    counts = kept | found
    for _ in range(_MAX_ROUNDS):
        counts = Debt(sandbox).with_ruf100_parked(sandbox.root, ruff, counts)
        store(sandbox, counts)
        # A fresh run, over what a user's would find. It also sees the configs themselves.
        walked = [path for path in ruff.files(sandbox.root) if path not in settled or path in found]
        left = ruff.check(sandbox.root, walked)
        require_checkable(left)
        if not left:
            return {path: rules for path, rules in counts.items() if rules}
        for path, rules in tally(left).items():
            counts[path] = counts.get(path, {}) | rules
            if _CODE_FOR_NAME in rules:
                del counts[path][_CODE_FOR_NAME]
                editor = ConfigEditor(sandbox, ruff, path)
                reason = "parked entries name rules by code"
                editor.ignore_in(globs.exactly(name_of(path)), [_CODE_FOR_NAME], reason)
    first = left[0]
    cause = f"{first.code} cannot be parked: {first.message}"
    raise UserError(cause, _FIX_OR_EXCLUDE, f"{first.path}:{first.row}")


def require_checkable(findings: Sequence[Finding]) -> None:
    for path, blocker in sorted(blockers(findings).items()):
        cause = f"ruff cannot check it: {blocker.message}"
        raise UserError(cause, _FIX_OR_EXCLUDE, f"{path}:{blocker.row}")
