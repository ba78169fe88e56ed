"""`ruffshift eject`: remove the hooks and the marks, and leave plain ruff."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ruffshift.callers import eject as callers
from ruffshift.debt.ledger import Ledger
from ruffshift.debt.unmark import unmarked
from ruffshift.git.repo import Repo
from ruffshift.model import UNUSED_NOQA, Finding, Progress, Todo, by_file, no_progress, tally
from ruffshift.obtain import installed
from ruffshift.plan import stages
from ruffshift.plan.files import load_files, take_inventory
from ruffshift.plan.write import open_configs
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.transaction import Transaction, transaction


@dataclass(frozen=True)
class Ejected:
    dry_run: bool
    hooks: Sequence[str]
    entries: int  # that were parked, and are now plain
    ruf100_dropped: int  # files
    ruf100_kept: int
    stages_done: Sequence[str] | None  # of a staged migration that is not finished
    changed_files: Sequence[str]
    todos: Sequence[Todo]


def eject(dry_run: bool, progress: Progress = no_progress) -> Ejected:
    repo = Repo.find()
    with transaction(repo, "eject", dry_run) as tx:
        sandbox = tx.open_work_tree({*tx.entries, *repo.files("*.toml")})
        stages_done = stages.done_so_far(sandbox.configs.for_directory(""))

        progress("Removing the marks")
        ledgers = []
        for path in open_configs(sandbox):
            text = stages.unmarked(sandbox.text(path))
            sandbox.write(path, text)
            ledgers.append(Ledger(sandbox.configs.load(path, text)))
        ledgers = [ledger for ledger in ledgers if ledger.lines]
        with_ruf100: set[str] = set()
        for ledger in ledgers:
            with_ruf100.update(path for path, n in ledger.counts.items() if UNUSED_NOQA in n)
        findings = _findings_without_ruf100(tx, sandbox, ledgers)
        keep = {path for path in with_ruf100 if _needs_ruf100(tx, path, findings[path])}
        _unmark(sandbox, ledgers, keep)

        progress("Removing the hooks")
        version = sandbox.original.pin(unknown_ok=True) or installed().version
        hooks, todos = callers.eject(sandbox, version)
        todos += _failing(findings, keep)
        todos += callers.mentions(sandbox, todos)
        changed_files = sorted(sandbox.changes())
        progress("Writing")
        tx.write()

    return Ejected(
        dry_run=dry_run,
        hooks=list(dict.fromkeys(hooks)),
        entries=sum(len(ledger.lines) for ledger in ledgers),
        ruf100_dropped=len(with_ruf100 - keep),
        ruf100_kept=len(keep),
        stages_done=stages_done,
        changed_files=changed_files,
        todos=todos,
    )


def _unmark(sandbox: Sandbox, ledgers: Sequence[Ledger], keep_ruf100: Collection[str]) -> None:
    for ledger in ledgers:
        sandbox.write(ledger.config.path, unmarked(ledger, keep_ruf100))


def _findings_without_ruf100(
    tx: Transaction, sandbox: Sandbox, ledgers: Sequence[Ledger]
) -> dict[str, list[Finding]]:
    """By file, what ruff would report if no parked entry had RUF100."""
    if not ledgers:
        return by_file([])
    ruff = sandbox.original.pinned_ruff()
    load_files(sandbox, take_inventory(sandbox.original, tx.entries))
    _unmark(sandbox, ledgers, ())
    # A script with no suffix is parked too, and ruff does not find it by itself.
    parked = {path for ledger in ledgers for path in ledger.counts if sandbox.read(path)}
    return by_file(ruff.check(sandbox.root, {*ruff.files(sandbox.root), *parked}))


def _needs_ruf100(tx: Transaction, path: str, findings: Sequence[Finding]) -> bool:
    """Ruff takes the `noqa` of an ignored rule for unused. In doubt, it stays."""
    if path not in tx.entries:
        return tx.repo.has_file(path)
    return any(finding.code == UNUSED_NOQA or finding.blocks_checking for finding in findings)


def _failing(findings: dict[str, list[Finding]], keep_ruf100: Collection[str]) -> list[Todo]:
    todos = []
    for path, own in sorted(findings.items()):
        own = [each for each in own if each.code != UNUSED_NOQA or path not in keep_ruf100]
        if own:
            codes = ", ".join(tally(own)[path])
            advice = f"fails ruff already, with {codes}; fix it, or park it and eject again"
            todos.append(Todo(path, own[0].row, advice, "ruffshift ignore", urgent=True))
    return todos
