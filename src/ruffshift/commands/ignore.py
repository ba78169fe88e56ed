"""`ruffshift ignore`: adopt more rules or a newer ruff, and park what they find."""

import shlex
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ruffshift.config.reading import disk_reader
from ruffshift.debt import park, renames
from ruffshift.debt.recount import Debt, rule_totals
from ruffshift.git.repo import Repo
from ruffshift.model import Finding, Progress, Todo, UserError, no_progress
from ruffshift.obtain import obtain
from ruffshift.plan import selectors
from ruffshift.plan.files import FileInventory, load_files, take_inventory
from ruffshift.plan.left_alone import exclude_from_formatter
from ruffshift.plan.upgrade import Upgraded, upgrade
from ruffshift.readers import baselines
from ruffshift.readers.renumber import renumber
from ruffshift.reformat.pipeline import prove_or_put_back, reformat
from ruffshift.reformat.policy import Policy
from ruffshift.reformat.proof import Proof
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.transaction import transaction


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


def ignore(
    extend_select: str | None,
    ruff_version: str | None,
    dry_run: bool,
    progress: Progress = no_progress,
) -> Ignored:
    repo = Repo.find()
    with transaction(repo, "ignore", dry_run) as tx:
        entries = tx.entries
        sandbox = tx.open_work_tree({*entries, *repo.files("*.toml")})
        progress("Obtaining ruff")
        pin = sandbox.pin(unknown_ok=bool(ruff_version))
        ruff = obtain(ruff_version or pin)
        selected = selectors.parse(extend_select, ruff, "--extend-select")

        progress("Updating the config")
        files = take_inventory(sandbox.original, entries)
        load_files(sandbox, files)
        before = Debt(sandbox)
        upgraded = upgrade(sandbox, files, ruff, pin, selected, moves_pin=bool(ruff_version))

        progress("Checking")
        paths = _governed(sandbox, files, ruff)
        debt = Debt(sandbox)
        recount = debt.recount(sandbox.root, ruff, {path: {} for path in paths})

        progress("Formatting in this version's style")
        restyled = [path for path in recount.lowered if path in upgraded.to_restyle]
        policy = Policy(fixes=lambda finding: False, sorts=lambda path: False)
        reformatted = reformat(sandbox, ruff, restyled, policy)
        proof = prove_or_put_back(sandbox, reformatted)
        exclude_from_formatter(sandbox, ruff, reformatted.left_alone)
        histories = reformatted.histories
        renumber(sandbox, {path: history.content for path, history in histories.items()})
        findings = [finding for finding in recount.findings if finding.path not in histories]
        findings += debt.recount(sandbox.root, ruff, {path: {} for path in histories}).findings

        progress("Parking")
        # An entry goes only if ruff has checked its file, or if the file is gone.
        followed = renames.follow(repo, before)
        settled = {*recount.lowered, *followed.deleted}
        kept = {path: rules for path, rules in followed.counts.items() if path not in settled}
        counts = park.park(sandbox, ruff, findings, kept, set(paths))
        changes = sandbox.changes()
        todos = upgraded.todos + _untracked(repo, sandbox, ruff, entries)
        todos += baselines.to_refresh(sandbox, histories)
        tx.write()

    totals = rule_totals(counts)
    return Ignored(
        dry_run=dry_run,
        old_version=pin,
        version=ruff.version,
        selected=selected,
        upgraded=upgraded,
        todos=todos,
        newly_parked=totals - rule_totals(before.counts),
        total=totals.total(),
        reformatted=proof,
        unchecked=list(recount.unchecked.values()),
        changed_files=sorted(changes),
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
