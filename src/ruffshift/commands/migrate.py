"""`ruffshift migrate`: the whole move, worked out in a sandbox and applied last."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from ruffshift import ruff as ruffs
from ruffshift.commands import status
from ruffshift.config.files import insert_lines
from ruffshift.config.pin import HOOK_FILES, pinned_version
from ruffshift.config.ruff_config import NAMES, RuffConfigs
from ruffshift.debt import park
from ruffshift.debt.attempts import Attempts
from ruffshift.debt.ledger import rule_totals
from ruffshift.git.commits import CommitBuilder, identity
from ruffshift.git.repo import Entry, Repo
from ruffshift.model import Progress, Todo, UserError, no_progress
from ruffshift.plan import mentions, migration, neighbours, own_hook
from ruffshift.plan.migration import Plan, Wishes
from ruffshift.reformat import messages
from ruffshift.reformat.pipeline import Policy, Reformatted, keeps_the_tree, reformat
from ruffshift.reformat.proof import Proof, prove
from ruffshift.ruff import Ruff
from ruffshift.workspace.apply import Change, NewHead, apply, recover
from ruffshift.workspace.checkout import sandbox_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.verify import Verification
from ruffshift.workspace.write import scratch_directory

BLAME_FILE = ".git-blame-ignore-revs"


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


@dataclass
class Migrated:
    plan: Plan
    ruff_version: str
    old_pin: str | None
    chosen_version: bool
    base: str
    dry_run: bool
    reformatted: Reformatted
    proof: Proof = field(default_factory=Proof)
    parked: Counter[str] = field(default_factory=Counter)
    parked_files: int = 0
    config_files: list[str] = field(default_factory=list)
    commits: dict[str, str] = field(default_factory=dict)  # by what each holds
    todos: list[Todo] = field(default_factory=list)
    has_own_hook: bool = False
    verification: Verification | None = None
    next_step: status.Step | None = None
    patch: bytes | None = None

    @property
    def exit_code(self) -> int:
        return int(bool(self.verification and self.verification.broke))


@dataclass
class NothingToDo:
    uses_ruff: bool
    blame_repaired: Mapping[str, str] = field(default_factory=dict)
    dry_run: bool = False
    exit_code: int = 0


def migrate(request: Request, progress: Progress = no_progress) -> Migrated | NothingToDo:
    dry_run = request.dry_run or request.diff
    repo = Repo.find(request.repository)
    base, entries = _require_ready(repo, commits=request.commit and not dry_run, writes=not dry_run)
    with sandbox_of(repo, entries) as sandbox, ThreadPoolExecutor(1) as background:
        progress("Obtaining ruff")
        pin = pinned_version(sandbox.read, unknown_ok=bool(request.ruff_version))
        too_old = pin is not None and ruffs.release(pin) < ruffs.release(ruffs.OLDEST)
        ruff = ruffs.obtain(request.ruff_version or (None if too_old else pin))

        progress("Reading the old set-up")
        wishes = _wishes(repo, request)
        plan = migration.plan(sandbox, entries, ruff, pin, wishes)
        if plan is None:
            return NothingToDo(RuffConfigs(sandbox.read).for_directory("") is not None or bool(pin))

        paths = [path for path in plan.files if plan.moves(path)]
        reformatted = reformat(sandbox, ruff, paths, _policy(plan, request), progress)
        proof = background.submit(prove, reformatted.histories)
        result = Migrated(
            plan, ruff.version, pin, bool(request.ruff_version), base, dry_run, reformatted
        )

        progress("Parking what is left")
        counts = park.park(sandbox, ruff, reformatted.findings, {})
        _confirm_scope(sandbox, ruff, plan)
        result.parked, result.parked_files = rule_totals(counts), len(counts)
        result.has_own_hook = bool(wishes.own_hook) or own_hook.is_in(plan.hook_files)
        result.todos = _todos(sandbox, ruff, plan, reformatted)
        result.config_files = sorted(sandbox.changes(but=reformatted.histories))

        progress("Comparing syntax trees")
        new_head = _commit(repo, sandbox, request, result, proof)
        changes = sandbox.changes()
    progress("Verifying" if request.verify else "Writing")
    attempts = Attempts(repo)
    if _write(repo, changes, new_head, request, result) and not dry_run:
        attempts.record(
            (
                f
                for f in reformatted.findings
                if f.path in reformatted.unsorted and f.code == "I001"
            ),
            False,
        )
    result.next_step = status.next_step(status.by_rule(reformatted.findings, Attempts(repo)))
    return result


def _require_ready(repo: Repo, commits: bool, writes: bool) -> tuple[str, dict[str, Entry]]:
    if writes:
        recover(repo)
    base = repo.head()
    repo.require_clean()
    if commits:
        identity(repo)
    entries = repo.entries()
    for name in (*NAMES, *HOOK_FILES):
        if name not in entries and repo.has_file(name):
            raise UserError("is not committed, and it bears on ruff", "Commit it or move it.", name)
    return base, entries


def _wishes(repo: Repo, request: Request) -> Wishes:
    # With REPO given, a path may be meant from there.
    def located(path: str) -> str:
        return repo.relative(
            path if os.path.exists(path) else os.path.join(request.repository, path)
        )

    return Wishes(
        line_length=request.line_length,
        select=request.select,
        extend_select=request.extend_select,
        keep=[name.strip() for names in request.keep for name in names.split(",")],
        only=[located(path) for path in request.only],
        own_hook=own_hook.find(repo, request.hook_repo),
    )


def _policy(plan: Plan, request: Request) -> Policy:
    return Policy(
        fixes=lambda finding: keeps_the_tree(finding) or plan.old_hook_fixes(finding),
        deletes_imports=plan.old_hook_fixes,
        drop_pragmas=request.drop_pragmas,
    )


def _confirm_scope(sandbox: Sandbox, ruff: Ruff, plan: Plan) -> None:
    """The pipeline's last pass changed none of its files. Ask about all the others."""
    others = [
        path for path in plan.candidates if path not in plan.formatted or not plan.moves(path)
    ]
    if complaint := ruff.format_complaint(sandbox.root, others):
        raise UserError(
            f"ruff would reformat files that were to be left alone:\n{complaint.strip()}",
            "Add them to ruff's `extend-exclude`, commit, and run the command again.",
        )


def _todos(sandbox: Sandbox, ruff: Ruff, plan: Plan, reformatted: Reformatted) -> list[Todo]:
    root = RuffConfigs(sandbox.read).for_directory("")
    assert root is not None
    gone = [] if plan.stages_done else [name for name in plan.replaced if name not in plan.kept]
    todos = [
        *plan.todos,
        *neighbours.respelled_markers(sandbox, plan.hook_files, reformatted.histories),
        *neighbours.pylint_conflicts(sandbox, root, plan.hook_files),
        *mentions.find(sandbox, gone, ruff),
    ]
    first_on_line = {(todo.path, todo.row): todo for todo in reversed(todos)}
    return sorted(
        (t for t in todos if first_on_line[t.path, t.row] is t), key=lambda t: not t.urgent
    )


def _commit(
    repo: Repo, sandbox: Sandbox, request: Request, result: Migrated, proof: Future[Proof]
) -> NewHead | None:
    """Waits for the proof as late as it can. No ref moves here."""
    plan, code = result.plan, list(result.reformatted.histories)
    if not request.diff and (result.dry_run or not request.commit):
        result.proof = proof.result()
        return None
    with scratch_directory() as scratch:
        builder = CommitBuilder(repo, sandbox.root, scratch, throwaway=result.dry_run)
        builder.stage(result.config_files)
        if not result.dry_run:
            scope = f" in {', '.join(plan.stages_done)}" if plan.stages_done else ""
            message = messages.config(plan.replaced, result.ruff_version, result.parked, scope)
            result.commits["config"] = builder.commit(message, request.signoff)
        builder.stage(code)
        result.proof = proof.result()
        if result.dry_run:
            result.patch = builder.patch()
            return None
        if code:
            message = messages.reformat(
                result.reformatted, result.proof, result.ruff_version, request.drop_pragmas
            )
            result.commits["reformat"] = commit = builder.commit(message, request.signoff)
            listed = sandbox.text(BLAME_FILE)
            entry = "\n" * bool(listed) + f"# Reformat with ruff\n{commit}\n"
            sandbox.write(BLAME_FILE, insert_lines(listed, len(listed), entry))
            builder.stage([BLAME_FILE])
            result.commits["blame-ignore"] = builder.commit(messages.blame(), request.signoff)
        return NewHead(result.base, builder.tip, "ruffshift migrate")


def _write(
    repo: Repo,
    changes: Mapping[str, Change],
    new_head: NewHead | None,
    request: Request,
    result: Migrated,
) -> bool:
    """The user's check runs in their own tree, since that is what an editable install imports."""
    if not request.verify:
        return result.dry_run or apply(repo, changes, new_head)
    result.verification = verification = Verification(request.verify)
    with scratch_directory() as scratch:
        place = repo.clone_into(scratch) if result.dry_run else repo
        verification.run_before(place.root)
        kept = apply(place, changes, new_head, lambda: verification.run_after(place.root))
    if not kept:
        result.commits = {}
    return kept
