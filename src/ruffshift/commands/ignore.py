"""`ruffshift ignore`: adopt more rules or a newer ruff, and park what they find."""

import shlex
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ruffshift import commit_messages
from ruffshift.commands.migration_commits import CodeChange, make_commits
from ruffshift.config.reading import disk_reader
from ruffshift.debt import park, renames
from ruffshift.debt.recount import Debt, rule_totals
from ruffshift.git.commits import identity
from ruffshift.git.repo import Repo
from ruffshift.model import Finding, Progress, Todo, UserError, no_progress
from ruffshift.plan import earlier_runs, selectors
from ruffshift.plan.files import FileInventory, load_files, take_inventory
from ruffshift.plan.left_alone import exclude_from_formatter
from ruffshift.plan.upgrade import Move, Upgraded, choose_ruff, upgrade
from ruffshift.readers import baselines
from ruffshift.readers.renumber import renumber
from ruffshift.reformat.pipeline import Reformatted, prove_or_put_back, reformat
from ruffshift.reformat.policy import Policy
from ruffshift.reformat.proof import Proof
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.transaction import transaction


@dataclass(frozen=True)
class IgnoreOptions:
    extend_select: str | None = None
    ruff_version: str | None = None
    commit: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Ignored:
    dry_run: bool
    old_version: str | None
    version: str
    selected: list[str]
    upgraded: Upgraded
    todos: list[Todo]
    newly_parked: Counter[str]
    total: int
    reformatted: Proof
    unchecked: list[Finding]
    changed_files: list[str]
    commits: Mapping[str, str]  # by step


def ignore(options: IgnoreOptions, progress: Progress = no_progress) -> Ignored:
    repo = Repo.find()
    commits = options.commit and not options.dry_run
    with transaction(repo, "ignore", options.dry_run) as tx:
        entries = tx.entries
        if options.commit:
            identity(repo)
            sandbox = tx.open_committed()
        else:
            sandbox = tx.open_work_tree({*entries, *repo.files("*.toml")})
        progress("Obtaining ruff")
        move = choose_ruff(sandbox.original, options.ruff_version)
        ruff = move.ruff
        selected = selectors.parse(options.extend_select, ruff, "--extend-select")

        progress("Updating the config")
        files = take_inventory(sandbox.original, entries)
        load_files(sandbox, files)
        before = Debt(sandbox)
        was_migrated = bool(repo.resolve("HEAD")) and earlier_runs.was_migrated(
            tx, sandbox.original
        )
        upgraded = upgrade(sandbox, repo, files, move, selected, was_migrated)
        if commits:  # a caller that is Python code gets its pin first, and its layout later
            tx.stage(upgraded.pin_files)

        progress("Checking")
        paths = _governed(sandbox, files, ruff)
        debt = Debt(sandbox)
        recount = debt.recount(sandbox.root, ruff, {path: {} for path in paths})

        progress("Formatting in this version's style")
        restyled = [path for path in recount.lowered if path in upgraded.to_restyle]
        tidies = move.changes_version and not selected
        reformatted = _restyle(sandbox, ruff, restyled, tidies)
        proof = prove_or_put_back(sandbox, reformatted)
        exclude_from_formatter(sandbox, ruff, reformatted.left_alone)
        histories = reformatted.histories
        findings = [finding for finding in recount.findings if finding.path not in histories]
        findings += debt.recount(sandbox.root, ruff, {path: {} for path in histories}).findings

        progress("Parking")
        # An entry goes only if ruff has checked its file, or if the file is gone.
        followed = renames.follow(repo, before)
        settled = {*recount.lowered, *followed.deleted}
        kept = {path: rules for path, rules in followed.counts.items() if path not in settled}
        totals = rule_totals(park.park(sandbox, ruff, findings, kept, set(paths)))
        newly_parked = totals - rule_totals(before.counts)
        config_files = {*sandbox.changes(but=histories), *upgraded.pin_files}
        if commits:
            tx.stage(config_files.difference(histories))
        renumbered = renumber(sandbox, {path: each.content for path, each in histories.items()})
        changed_files = sorted(sandbox.changes())
        todos = upgraded.todos + _untracked(repo, sandbox, ruff, entries)
        todos += baselines.to_refresh(sandbox, histories)

        made = {}
        if commits:
            message = _message(move, selected, upgraded, newly_parked) if config_files else None
            code = CodeChange(reformatted, renumbered, lambda: proof)
            made = make_commits(tx, sandbox, message, code, ruff.version)
        tx.write()

    return Ignored(
        dry_run=options.dry_run,
        old_version=move.old_version,
        version=ruff.version,
        selected=selected,
        upgraded=upgraded,
        todos=todos,
        newly_parked=newly_parked,
        total=totals.total(),
        reformatted=proof,
        unchecked=list(recount.unchecked.values()),
        changed_files=changed_files,
        commits=made,
    )


def _restyle(sandbox: Sandbox, ruff: Ruff, paths: Collection[str], tidies: bool) -> Reformatted:
    """With `tidies`, it also sorts and makes the fixes that keep the tree, as `migrate` does."""
    if tidies:
        return reformat(sandbox, ruff, paths, Policy())
    policy = Policy(fixes=lambda finding: False, sorts=lambda path: False)
    if ruff.format_complaint(sandbox.root, paths) is None:
        return Reformatted()
    return reformat(sandbox, ruff, paths, policy)


def _message(move: Move, selected: list[str], upgraded: Upgraded, parked: Counter[str]) -> str:
    renamed = [f"{rule.code} to {rule.successor}" for rule in upgraded.renamed]
    return commit_messages.upgrade(
        move.ruff.version, move.changes_version, selected, upgraded.removed, renamed, parked
    )


def _governed(sandbox: Sandbox, files: FileInventory, ruff: Ruff) -> list[str]:
    configs = sandbox.configs
    paths = []
    for path in files.paths:
        is_code = path not in files.markdown and sandbox.original.read(path) is not None
        if is_code and configs.governing(path):
            paths.append(path)
    if not paths:
        cause = "no tracked Python file has a ruff config"
        raise UserError(cause, "Run `ruffshift migrate`, or add one.")
    defaults = ruff.option_defaults()["exclude"]
    return [path for path in paths if not configs.is_excluded_by_default(path, defaults)]


def _untracked(repo: Repo, sandbox: Sandbox, ruff: Ruff, tracked: Collection[str]) -> list[Todo]:
    """A bare ruff sees these too. They may be scratch files, so they are not parked."""
    new = [path for path in repo.files("*.py", "*.pyi", "*.ipynb") if path not in tracked]
    read = disk_reader(repo.root)
    for path in new:
        sandbox.show_to_ruff(path, read(path) or b"")
    advice = "has violations, and is not tracked; to park them, add it and run this again"
    paths = dict.fromkeys(finding.path for finding in ruff.check(sandbox.root, new))
    return [Todo(path, None, advice, f"git add {shlex.quote(path)}") for path in paths]
