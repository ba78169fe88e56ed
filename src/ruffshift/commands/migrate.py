"""`ruffshift migrate`: the whole move, worked out in a sandbox and applied last."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from ruffshift import commit_messages
from ruffshift.branches import blame
from ruffshift.branches.blame import BLAME_FILE
from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import NAMES
from ruffshift.debt import effort, park
from ruffshift.debt.effort import FailedFixes
from ruffshift.debt.recount import rule_totals
from ruffshift.git.commits import identity
from ruffshift.git.repo import Repo
from ruffshift.model import SORT_RULE, Finding, Progress, Todo, UserError, no_progress
from ruffshift.plan import leftovers, own_hook
from ruffshift.plan.migration import Plan, Planner, Wishes
from ruffshift.reformat.pipeline import Policy, Reformatted, keeps_the_tree, reformat
from ruffshift.reformat.proof import Proof, prove
from ruffshift.ruff import OLDEST, Ruff, obtain, release
from ruffshift.text import insert_lines
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.transaction import Transaction, transaction
from ruffshift.workspace.verify import Verification


@dataclass(frozen=True)
class Request:
    repository: str = "."
    dry_run: bool = False
    diff: bool = False
    commit: bool = True
    line_length: int | None = None
    select: str | None = None
    extend_select: str | None = None
    ruff_version: str | None = None
    keep: Sequence[str] = ()
    only: Sequence[str] = ()
    drop_pragmas: bool = False
    verify: str | None = None
    hook_repo: str | None = None
    signoff: bool = False

    @property
    def writes(self) -> bool:
        return not (self.dry_run or self.diff)

    @property
    def commits(self) -> bool:
        return self.commit and self.writes


@dataclass
class Migrated:
    request: Request
    plan: Plan
    ruff_version: str
    old_pin: str | None
    git_dir: str
    base: str
    reformatted: Reformatted
    proof: Proof = field(default_factory=Proof)
    parked: Counter[str] = field(default_factory=Counter)
    parked_files: int = 0
    config_files: list[str] = field(default_factory=list)
    commits: dict[str, str] = field(default_factory=dict)  # by what each holds
    todos: list[Todo] = field(default_factory=list)
    verification: Verification | None = None
    next_step: effort.NextCommand | None = None
    patch: bytes | None = None

    @property
    def exit_code(self) -> int:
        return int(bool(self.verification and self.verification.broke))


@dataclass
class NothingToDo:
    request: Request
    reason: str
    blame_repaired: Mapping[str, str]  # dead hashes, to the live ones
    exit_code: int = 0


def migrate(request: Request, progress: Progress = no_progress) -> Migrated | NothingToDo:
    repo = Repo.find(request.repository)
    with (
        transaction(repo, "migrate", not request.writes) as tx,
        ThreadPoolExecutor(1) as background,
    ):
        sandbox = tx.open_committed()
        _require_ready(tx, request)
        progress("Obtaining ruff")
        pin = sandbox.pin(unknown_ok=bool(request.ruff_version))
        too_old = pin is not None and release(pin) < release(OLDEST)
        ruff = obtain(request.ruff_version or (None if too_old else pin))

        progress("Reading the old set-up")
        plan = Planner(sandbox, repo.root, tx.entries, ruff, pin).plan(_wishes(repo, request))
        repaired = _repair_blame(repo, sandbox)
        if isinstance(plan, str):
            if repaired and request.commits:
                tx.stage([BLAME_FILE])
                tx.commit(commit_messages.blame_repair(), request.signoff)
            tx.write()
            return NothingToDo(request, plan, repaired)

        reformatted = reformat(sandbox, ruff, plan.files, _policy(plan, request), progress)
        proof = background.submit(prove, reformatted.histories)
        result = Migrated(request, plan, ruff.version, pin, repo.git_dir, tx.head, reformatted)

        progress("Parking what is left")
        counts = park.park(sandbox, ruff, reformatted.findings, {}, set(plan.files))
        _confirm_scope(sandbox, ruff, plan)
        result.parked, result.parked_files = rule_totals(counts), len(counts)
        result.config_files = sorted(sandbox.changes(but=reformatted.histories))
        if not (result.config_files or reformatted.histories):
            return NothingToDo(request, "this repository is on ruff already", {})
        result.todos = leftovers.find(sandbox, ruff, plan, reformatted.histories)
        failed = FailedFixes(repo, sandbox.read)
        note = failed.record((f for f in reformatted.findings if f.code == SORT_RULE), False)
        result.next_step = effort.next_step(effort.by_rule(reformatted.findings, failed))

        progress("Comparing syntax trees")
        _commit(tx, sandbox, result, proof)
        progress("Verifying" if request.verify else "Writing")
        result.verification = tx.write(request.verify)
        if result.exit_code:
            result.commits = {}
        else:
            tx.save_note(effort.NOTE, note)
    return result


def _require_ready(tx: Transaction, request: Request) -> None:
    if request.commits:
        identity(tx.repo)
    for name in (*NAMES, *HOOK_FILES):
        if name not in tx.entries and tx.repo.has_file(name):
            raise UserError("is not committed, and it bears on ruff", "Commit it or move it.", name)


def _wishes(repo: Repo, request: Request) -> Wishes:
    def located(path: str) -> str:
        """With REPO given, a path may be meant from there."""
        here = os.path.exists(path)
        return repo.relative(path if here else os.path.join(request.repository, path))

    return Wishes(
        line_length=request.line_length,
        select=request.select,
        extend_select=request.extend_select,
        keep=[name.strip() for names in request.keep for name in names.split(",")],
        only=[located(path) for path in request.only],
        own_hook=own_hook.find(repo, request.hook_repo),
        chose_version=bool(request.ruff_version),
    )


def _repair_blame(repo: Repo, sandbox: Sandbox) -> dict[str, str]:
    repairs = blame.repairs(repo) if BLAME_FILE in sandbox.original.paths else {}
    for dead, alive in repairs.items():
        listed = sandbox.read(BLAME_FILE) or b""
        sandbox.write(BLAME_FILE, listed.replace(dead.encode(), alive.encode()))
    return repairs


def _policy(plan: Plan, request: Request) -> Policy:
    def fixes(finding: Finding) -> bool:
        is_tidying = finding.path in plan.formatted and keeps_the_tree(finding)
        return is_tidying or plan.old_hook_fixes(finding)

    return Policy(
        fixes=fixes,
        deletes_imports=plan.old_hook_fixes,
        drop_pragmas=request.drop_pragmas,
    )


def _confirm_scope(sandbox: Sandbox, ruff: Ruff, plan: Plan) -> None:
    """The pipeline's last pass changed none of its files. Ask about all the others."""
    if complaint := ruff.format_complaint(sandbox.root, plan.unformatted):
        raise UserError(
            f"ruff would reformat files that were to be left alone:\n{complaint.strip()}",
            "Add them to ruff's `extend-exclude`, commit, and run the command again.",
        )


def _commit(tx: Transaction, sandbox: Sandbox, result: Migrated, proof: Future[Proof]) -> None:
    """Waits for the proof as late as it can. No ref moves here."""
    request, plan, code = result.request, result.plan, list(result.reformatted.histories)
    if not (request.commits or request.diff):
        result.proof = proof.result()
        return
    tx.stage(result.config_files)
    if request.commits:
        message = commit_messages.config(
            plan.replaced, result.ruff_version, result.parked, plan.stages_done
        )
        result.commits["config"] = tx.commit(message, request.signoff)
    tx.stage(code)
    result.proof = proof.result()
    if request.diff:
        result.patch = tx.patch()
    elif code:
        message = commit_messages.reformat(
            result.reformatted, result.proof, result.ruff_version, request.drop_pragmas
        )
        result.commits["reformat"] = tx.commit(message, request.signoff)
        listed = read_text(sandbox.read, BLAME_FILE) or ""
        entry = "\n" * bool(listed) + f"# Reformat with ruff\n{result.commits['reformat']}\n"
        sandbox.write(BLAME_FILE, insert_lines(listed, len(listed), entry))
        tx.stage([BLAME_FILE])
        result.commits["blame-ignore"] = tx.commit(commit_messages.blame(), request.signoff)
