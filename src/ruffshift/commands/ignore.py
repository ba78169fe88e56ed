"""`ruffshift ignore`: adopt more rules or a newer ruff, and park what they find."""

import shlex
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ruffshift.debt import park
from ruffshift.debt.ledger import rule_totals
from ruffshift.git.repo import Repo
from ruffshift.model import UNREADABLE, Finding, Progress, Todo, UserError, blockers, no_progress
from ruffshift.plan import adoption, rules
from ruffshift.plan.survey import Survey, load, survey
from ruffshift.reformat.pipeline import Policy, reformat
from ruffshift.reformat.proof import Proof, prove
from ruffshift.ruff import Ruff, obtain
from ruffshift.workspace.apply import apply, recover
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Checkout


@dataclass
class Ignored:
    dry_run: bool
    old_version: str | None
    version: str
    selected: list[str]
    adopted: adoption.Adopted
    newly_parked: Counter[str]
    total: int
    reformatted: Proof
    unchecked: list[Finding]
    changed_files: list[str]


def ignore(
    extend_select: str | None,
    ruff_version: str | None,
    dry_run: bool,
    progress: Progress = no_progress,
) -> Ignored:
    repo = Repo.find()
    recover(repo)
    entries = repo.entries()
    with Sandbox.open(Checkout(repo.root, {*entries, *repo.files("*.toml")})) as sandbox:
        progress("Obtaining ruff")
        pin = sandbox.pin(unknown_ok=bool(ruff_version))
        ruff = obtain(ruff_version or pin)
        selected = rules.parse(extend_select, ruff, sandbox.root, "--extend-select")

        progress("Updating the config")
        found = survey(sandbox, entries)
        load(found, sandbox, entries)
        before = park.debt_of(sandbox)
        adopted = adoption.adopt(sandbox, found, ruff, pin, selected, moves_pin=bool(ruff_version))
        parked_configs = {path: sandbox.text(path) for path in park.debt_of(sandbox).ledgers}
        park.store(sandbox, {})

        progress("Checking")
        paths = _governed(sandbox, found)
        findings = ruff.check(sandbox.root, paths, f"--extend-select={UNREADABLE}")
        unchecked = blockers(findings)
        findings = [finding for finding in findings if finding.path not in unchecked]

        progress("Formatting in this version's style")
        restyled = [path for path in paths if adopted.restyles(path) and path not in unchecked]
        policy = Policy(fixes=lambda finding: False, sorts=lambda path: False)
        reformatted = reformat(sandbox, ruff, restyled, policy)
        proof = prove(reformatted.histories)
        findings = [f for f in findings if not adopted.restyles(f.path)] + reformatted.findings

        progress("Parking")
        for path, text in parked_configs.items():  # so that entries which stay keep their lines
            sandbox.write(path, text)
        uncounted = (p for p in before.counts if p in unchecked or p not in found.tags)
        kept = {path: before.counts[path] for path in uncounted if repo.has_file(path)}
        counts = park.park(sandbox, ruff, findings, kept, set(paths))
        changes = sandbox.changes()
    if not dry_run:
        apply(repo, changes)
        adopted.todos += _untracked(repo, ruff, entries)
    totals = rule_totals(counts)
    return Ignored(
        dry_run=dry_run,
        old_version=pin,
        version=ruff.version,
        selected=selected,
        adopted=adopted,
        newly_parked=totals - rule_totals(before.counts),
        total=totals.total(),
        reformatted=proof,
        unchecked=list(unchecked.values()),
        changed_files=sorted(changes),
    )


def _governed(sandbox: Sandbox, found: Survey) -> list[str]:
    configs = sandbox.configs
    python = (path for path in found.tags if not path.endswith(".md"))
    if paths := [
        p for p in python if configs.governing(p) and sandbox.original.read(p) is not None
    ]:
        return paths
    raise UserError(
        "no tracked Python file has a ruff config", "Run `ruffshift migrate`, or add one."
    )


def _untracked(repo: Repo, ruff: Ruff, tracked: Collection[str]) -> list[Todo]:
    """A bare ruff sees these too. They may be scratch files, so they are not parked."""
    new = [path for path in repo.files("*.py", "*.pyi", "*.ipynb") if path not in tracked]
    advice = "has violations, and is not tracked; to park them, add it and run this again"
    paths = dict.fromkeys(finding.path for finding in ruff.check(repo.root, new))
    return [Todo(path, None, advice, f"git add {shlex.quote(path)}") for path in paths]
