"""`ruffshift migrate`: the whole move, worked out in a sandbox and applied last."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache, partial

from ruffshift import callers, commit_messages
from ruffshift.background import Meanwhile
from ruffshift.branches import blame
from ruffshift.branches.blame import BLAME_FILE
from ruffshift.callers.hooks import own_hook
from ruffshift.callers.hooks.own_hook import OwnHook
from ruffshift.callers.packages import ruff_pins
from ruffshift.commands.bisect import run_verified
from ruffshift.commands.mend import Mended, find_faults, mend
from ruffshift.commands.migration_commits import CodeChange, commit_steps
from ruffshift.config.pin import HOOK_FILES
from ruffshift.debt import advice, effort, park
from ruffshift.debt.effort import FailedFixes
from ruffshift.debt.entries import HELD
from ruffshift.debt.recount import Debt, rule_totals
from ruffshift.git.commits import identity
from ruffshift.git.history import is_on_default_branch
from ruffshift.git.repo import Repo
from ruffshift.legacy.discover import ToolUse, discover
from ruffshift.legacy.invocation import Calls
from ruffshift.legacy.settings import Setting, approximated
from ruffshift.legacy.tool import Role
from ruffshift.migration_record import Record
from ruffshift.model import (
    SORT_RULE,
    Counts,
    Finding,
    Progress,
    Todo,
    UserError,
    no_progress,
)
from ruffshift.obtain import obtain
from ruffshift.paths import CONFIG_NAMES
from ruffshift.plan import earlier_runs, gitignored, old_syntax
from ruffshift.plan.caller_changes import caller_changes
from ruffshift.plan.check_changes import CheckChanges
from ruffshift.plan.decide import MigrateOptions, NoPlan, Plan, decide
from ruffshift.plan.existing_ruff import OldFixes
from ruffshift.plan.files import FileInventory, load_files, take_inventory, with_syntax_checked
from ruffshift.plan.kept_tools import with_role
from ruffshift.plan.left_alone import exclude_from_formatter
from ruffshift.plan.write import WrittenConfig, finish_config, write_config
from ruffshift.readers import baselines
from ruffshift.readers.renumber import renumber
from ruffshift.readers.widen import widen
from ruffshift.reformat.ast_compare import FilePair
from ruffshift.reformat.comparisons import Comparisons
from ruffshift.reformat.harm import Guard
from ruffshift.reformat.pipeline import Reformatted, reader_guards, reformat
from ruffshift.reformat.policy import Policy, keeps_the_tree
from ruffshift.reformat.proof import Proof, UnprovenError, prove
from ruffshift.ruff import OLDEST, Ruff, release
from ruffshift.workspace.draft import Draft
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.transaction import Transaction, transaction
from ruffshift.workspace.tree import Tree
from ruffshift.workspace.verify import Check, Verification


@dataclass(frozen=True)
class Migrated:
    options: MigrateOptions
    plan: Plan
    git_dir: str
    base: str
    is_on_default_branch: bool
    settings: Sequence[Setting]
    checks: CheckChanges
    files: Sequence[str]  # those that this run worked on
    config_files: Sequence[str]
    found_single_quotes: bool  # no tool chose the quotes, and the code mostly has single ones
    has_hooks: bool
    has_own_hook: bool
    own_hook: OwnHook | None  # where teammates can get ruffshift from
    reformatted: Reformatted
    proof: Proof
    parked: Counter[str]  # by rule
    parked_files: int
    todos: Sequence[Todo]
    next_step: effort.NextCommand | None
    tried_note: str
    commits: Mapping[str, str]  # by what each holds
    patch: bytes | None
    verification: Verification | None

    @property
    def changed_code(self) -> Collection[str]:
        return self.reformatted.histories

    @property
    def exit_code(self) -> int:
        if self.verification and self.verification.broke:
            return 1
        return 0

    @property
    def was_applied(self) -> bool:
        return self.options.writes and not self.exit_code


@dataclass(frozen=True)
class NothingToDo:
    options: MigrateOptions
    reason: str
    blame_repaired: Mapping[str, str]  # dead hashes, to the live ones
    rejected: Sequence[str] = ()  # by ruff; `--mend` would see to them
    exit_code: int = 0
    verification: None = None
    changed_code: Collection[str] = ()


Outcome = Migrated | Mended | NothingToDo


def migrate(
    options: MigrateOptions, progress: Progress = no_progress, announce: Progress = no_progress
) -> Outcome:
    attempt = partial(_attempt, options, progress)
    return run_verified(attempt, options.verify, options.bisect, announce)


def _attempt(
    options: MigrateOptions, progress: Progress, check: Check | None, held: Sequence[str]
) -> Outcome:
    repo = Repo.find(options.repository)
    options = replace(options, only=[_from_root(repo, options, p) for p in options.only])

    def run(left_alone: Mapping[str, str]) -> Outcome:
        with transaction(repo, "migrate", not options.writes) as tx:
            sandbox = tx.open_committed()
            _require_ready(tx, options)
            result = work_out(tx, sandbox, options, progress, held, left_alone)
            if isinstance(result, NothingToDo):
                if result.blame_repaired and options.commits:
                    tx.stage([BLAME_FILE])
                    tx.commit(commit_messages.blame_repair(), options.signoff)
                if result.blame_repaired:
                    tx.write()
                return result

            progress("Verifying" if check else "Writing")
            verification = tx.write(check)
            if verification and verification.broke:
                return replace(result, verification=verification, commits={})
            if isinstance(result, Migrated) and not (check and check.is_trial):
                tx.save_note(effort.NOTE, result.tried_note)
            return replace(result, verification=verification)

    return until_proven(run, held)


def until_proven(run: Callable[[Mapping[str, str]], Outcome], held: Sequence[str]) -> Outcome:
    """The proof runs beside the later steps. It fails rarely, and they are then done again.

    `run` is given the files to leave alone, each with the reason.
    """
    left_alone = dict.fromkeys(held, HELD)
    try:
        return run(left_alone)
    except UnprovenError as error:
        return run(left_alone | error.reasons)


def work_out(
    draft: Draft,
    sandbox: Sandbox,
    options: MigrateOptions,
    progress: Progress,
    held: Sequence[str],
    left_alone: Mapping[str, str],
) -> Outcome:
    """Migrate the draft's commit, in its sandbox. The paths in `options.only` are from the root."""
    repo = draft.repo
    tree = sandbox.original
    with ExitStack() as background, closing(Comparisons()) as comparisons:
        progress("Obtaining ruff")
        ruff = _obtain_ruff(sandbox, options)

        progress("Reading the old set-up")
        hook = own_hook.find(repo, options.hook_repo)
        files = take_inventory(tree, draft.entries)
        # Ruff parses the user's own files, read-only, during the next steps.
        parse = partial(with_syntax_checked, files, repo.root, ruff.beside_us())
        parsing = background.enter_context(Meanwhile(parse))
        calls = callers.find(tree)
        load_files(sandbox, files)
        plan: Plan | NoPlan = NoPlan("ruff finds nothing to mend")
        if not options.mend:
            uses: Sequence[ToolUse] = discover(tree, calls, files.paths, ruff)
            uses = earlier_runs.without_defaults_of_returned(draft, tree, uses)
            plan = decide(repo, tree, parsing.result(), calls, uses, options, ruff)
        repaired = _repair_blame(draft, sandbox)
        if isinstance(plan, NoPlan):
            nothing = NothingToDo(options, plan.reason, repaired)
            return _mend_if_red(draft, sandbox, files, calls, nothing, progress, held, left_alone)

        written = write_config(sandbox, plan)
        comparisons.expect(tree.read(path) or b"" for path in written.to_format)
        gitignored.keep_checked(repo, sandbox, plan.tools.replaced, written.to_check)
        rewritten = callers.rewrite(sandbox, caller_changes(sandbox, plan, written, hook))
        config_todos = finish_config(sandbox, plan, rewritten)
        widened = _widen_patterns(sandbox, ruff, written)
        # A caller that is Python code gets this edit in the config commit, and its layout later.
        edited_code = sandbox.written.keys() & written.to_check
        if options.commits:
            draft.stage(edited_code)
        compare_early = partial(_compare_early, tree, comparisons)
        policy = _policy(repo, plan, written)
        readers = reader_guards(sandbox, tree)
        policy = replace(policy, left_alone=left_alone, on_settled=compare_early, readers=readers)
        reformatted = reformat(sandbox, ruff, written.to_check, policy, progress)
        old_syntax.require_still_runs(tree, reformatted.histories)
        exclude_from_formatter(sandbox, ruff, reformatted.left_alone)
        proof = cache(partial(prove, reformatted.histories, comparisons))

        progress("Parking what is left")
        counts = park.park(sandbox, ruff, reformatted.findings, {}, set(written.to_check))
        park.hold(sandbox, held)
        _confirm_scope(sandbox, plan, written)
        config_files = sorted(sandbox.changes(but=reformatted.histories))
        if not (config_files or reformatted.histories):
            return NothingToDo(options, "this repository is on ruff already", {})
        if options.commits:
            draft.stage(config_files)
        changed = [*config_files, *reformatted.histories]
        renumbered = renumber(sandbox, {path: tree.read(path) for path in changed})
        leftovers = callers.leftovers(sandbox, rewritten, reformatted.histories)
        leftovers += baselines.to_refresh(sandbox, reformatted.histories)
        if options.commits:
            draft.require_stageable(reformatted.histories)  # a busy thread would slow this down
        # It only reads the sandbox, while git stores the files.
        rate = partial(_next_step, repo, sandbox, ruff, counts, reformatted.findings, readers)
        rating = background.enter_context(Meanwhile(rate))

        progress("Comparing syntax trees")
        parked = rule_totals(counts)
        message = commit_messages.config(plan.replaced, ruff.version, parked, plan.stages_done)
        record = _record(draft, sandbox, plan, hook, held)
        code = CodeChange(reformatted, renumbered, proof)
        commits, patch = commit_steps(draft, sandbox, options, record, message, code)
        next_step, note = rating.result()
        settings = [*written.settings, *rewritten.settings, *widened, *written.notes]
        return Migrated(
            options=options,
            plan=plan,
            git_dir=repo.git_dir,
            base=draft.head,
            is_on_default_branch=is_on_default_branch(repo),
            settings=list(dict.fromkeys(settings)),
            checks=written.checks,
            files=written.to_check,
            config_files=sorted({*config_files, *edited_code, *renumbered}),
            found_single_quotes=written.found_single_quotes,
            has_hooks=bool(rewritten.hook_files),
            has_own_hook=own_hook.is_in(rewritten.hook_files),
            own_hook=hook,
            reformatted=reformatted,
            proof=proof(),
            parked=parked,
            parked_files=len(counts),
            todos=callers.ranked([*written.todos, *config_todos, *leftovers]),
            next_step=next_step,
            tried_note=note,
            commits=commits,
            patch=patch,
            verification=None,
        )


def _mend_if_red(
    draft: Draft,
    sandbox: Sandbox,
    files: FileInventory,
    calls: Calls,
    nothing: NothingToDo,
    progress: Progress,
    held: Sequence[str],
    left_alone: Mapping[str, str],
) -> Mended | NothingToDo:
    """A repository that came to ruff by itself may be red for reasons of its own."""
    options = nothing.options
    may_mend = options.mend or earlier_runs.was_migrated(draft, sandbox.original)
    if not (may_mend or Debt(sandbox.original).counts):
        return nothing
    progress("Checking")
    pinned = _obtain_ruff(sandbox, replace(options, ruff_version=None))
    faults = find_faults(sandbox, files, calls, pinned)
    if not faults.paths:
        return nothing
    if not may_mend:
        return replace(nothing, rejected=faults.paths)
    return mend(draft, sandbox, faults, options, progress, held, left_alone)


def _record(
    draft: Draft, sandbox: Sandbox, plan: Plan, hook: OwnHook | None, held: Sequence[str]
) -> Record:
    options = plan.options
    quotes = {}
    for zone in plan.zones:
        if config := sandbox.configs.for_directory(zone.directory):
            quotes[config.directory] = config.get("format.quote-style", "double")
    return Record(
        base=draft.head[:12],
        ruff=plan.ruff.version,
        quotes=quotes,
        held=held,
        hook=f"{hook.url}@{hook.rev}" if hook else None,
        line_length=options.line_length,
        quote_style=options.quote_style,
        select=",".join(plan.select),
        extend_select=",".join(plan.extend_select),
        ruff_version=options.ruff_version,
        keep=options.keep,
        only=plan.stages_done or (),
        drop_pragmas=options.drop_pragmas,
    )


def _require_ready(tx: Transaction, options: MigrateOptions) -> None:
    if options.commits:
        identity(tx.repo)
    for name in (*CONFIG_NAMES, *HOOK_FILES):
        if name not in tx.entries and tx.repo.has_file(name):
            raise UserError("is not committed, and it bears on ruff", "Commit it or move it.", name)


def _obtain_ruff(sandbox: Sandbox, options: MigrateOptions) -> Ruff:
    if options.ruff_version:
        return obtain(options.ruff_version, options.repository)
    pin = sandbox.pin()
    if not pin and (installed := ruff_pins.find(sandbox.original)):
        pin = installed.version
    if pin and release(pin) < release(OLDEST):
        pin = None
    return obtain(pin or options.earlier_ruff, options.repository)


def _from_root(repo: Repo, options: MigrateOptions, path: str) -> str:
    """With REPO given, a path may be meant from there."""
    if not os.path.exists(path):
        path = os.path.join(options.repository, path)
    return repo.relative(path)


def _repair_blame(draft: Draft, sandbox: Sandbox) -> dict[str, str]:
    if BLAME_FILE not in sandbox.original.paths:
        return {}
    repairs = blame.repairs(draft.repo, draft.head)
    for dead, alive in repairs.items():
        listed = sandbox.read(BLAME_FILE) or b""
        sandbox.write(BLAME_FILE, listed.replace(dead.encode(), alive.encode()))
    return repairs


def _widen_patterns(sandbox: Sandbox, ruff: Ruff, written: WrittenConfig) -> list[Setting]:
    settings = []
    for tool, path, old, new in widen(sandbox, ruff, written.to_format):
        outcome = approximated(f"it is now `{new}`, which also finds the formatter's spelling")
        settings.append(Setting(tool, old, old, path, outcome))
    return settings


def _policy(repo: Repo, plan: Plan, written: WrittenConfig) -> Policy:
    old_fixes = OldFixes(plan.existing, with_role(plan.tools.replaced, Role.SORT), repo.root)

    def fixes(finding: Finding) -> bool:
        is_tidying = finding.path in written.to_format and keeps_the_tree(finding)
        return is_tidying or old_fixes.includes(finding)

    drop_pragmas = plan.options.drop_pragmas
    return Policy(fixes=fixes, deletes_imports=old_fixes.includes, drop_pragmas=drop_pragmas)


def _compare_early(tree: Tree, comparisons: Comparisons, texts: Mapping[str, str]) -> None:
    """The later steps keep one core busy, and they change few of the files."""
    pairs = [FilePair(path, tree.read(path) or b"", text) for path, text in texts.items()]
    comparisons.start([pair for pair in pairs if pair.before != pair.after.encode()])


def _confirm_scope(sandbox: Sandbox, plan: Plan, written: WrittenConfig) -> None:
    """The pipeline's last pass changed none of its files. Ask about all the others."""
    others = [p for p in plan.files.paths if plan.files.is_found(p) and p not in written.to_format]
    if complaint := plan.ruff.format_complaint(sandbox.root, others):
        raise UserError(
            f"ruff would reformat files that were to be left alone:\n{complaint.strip()}",
            "Add them to ruff's `extend-exclude`, commit, and run the command again.",
        )


def _next_step(
    repo: Repo,
    sandbox: Sandbox,
    ruff: Ruff,
    counts: Counts,
    findings: Sequence[Finding],
    readers: Sequence[Guard],
) -> tuple[effort.NextCommand | None, str]:
    """What to pay off first, and the note that remembers which files could not be sorted."""
    failed = FailedFixes(repo, sandbox.read)
    note = failed.record([finding for finding in findings if finding.code == SORT_RULE], False)
    return advice.first_step(sandbox, ruff, counts, findings, failed, readers), note
