"""Making a migrated repository green again, after code in the old style has come in."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ruffshift import commit_messages
from ruffshift.commands.migration_commits import CodeChange, commit_steps
from ruffshift.debt import park
from ruffshift.debt.recount import Debt, rule_totals
from ruffshift.legacy.invocation import Calls
from ruffshift.migration_record import Record
from ruffshift.model import Finding, Progress, Todo
from ruffshift.plan import generated
from ruffshift.plan.decide import MigrateOptions
from ruffshift.plan.existing_ruff import ExistingRuff
from ruffshift.plan.files import FileInventory
from ruffshift.plan.left_alone import exclude_from_formatter
from ruffshift.plan.write import open_configs
from ruffshift.readers import baselines
from ruffshift.readers.renumber import renumber
from ruffshift.reformat.pipeline import Reformatted, prove_or_put_back, reformat
from ruffshift.reformat.policy import Policy, keeps_the_tree
from ruffshift.reformat.proof import Proof
from ruffshift.ruff import Ruff
from ruffshift.workspace.draft import Draft
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.verify import Verification

_STYLE_ARGUMENTS = ("config", "isolated", "line_length", "preview", "target_version")


@dataclass(frozen=True)
class Mended:
    options: MigrateOptions
    base: str
    version: str
    config_files: Sequence[str]
    reformatted: Reformatted
    proof: Proof
    newly_parked: Counter[str]  # by rule
    todos: Sequence[Todo]
    commits: Mapping[str, str]  # by step
    patch: bytes | None
    verification: Verification | None = None

    @property
    def changed_code(self) -> Collection[str]:
        return self.reformatted.histories

    @property
    def exit_code(self) -> int:
        return int(bool(self.verification and self.verification.broke))


class Faults(NamedTuple):
    """What keeps ruff, or `ruffshift check`, from passing."""

    ruff: Ruff
    files: FileInventory
    paths: list[str]
    formatted: Collection[str]  # every file that is the formatter's
    unchecked: list[Finding]


def find_faults(sandbox: Sandbox, files: FileInventory, calls: Calls, ruff: Ruff) -> Faults:
    """The files are loaded, and stay as they are."""
    open_configs(sandbox)
    existing = ExistingRuff(sandbox.original, calls, files.paths, ruff)
    formatted = _formatters_files(existing, files)
    ruff.format(sandbox.root, formatted)
    paths = formatted.intersection(sandbox.changes())
    for path in paths:
        sandbox.write(path, sandbox.original.read(path))

    debt = Debt(sandbox)
    counts = {path: debt.counts.get(path, {}) for path in existing.linted}
    recount = debt.recount(sandbox.root, ruff, counts)
    paths.update(found.path for found in recount.findings if found.code not in counts[found.path])
    paths.update(drift.path for drift in recount.over)
    paths.update(recount.unchecked)
    return Faults(ruff, files, sorted(paths), formatted, list(recount.unchecked.values()))


def _formatters_files(existing: ExistingRuff, files: FileInventory) -> set[str]:
    if any(call.arguments.has(*_STYLE_ARGUMENTS) for call in existing.formatters):
        return set()  # its style is not the config's
    if existing.formatters:
        return set(existing.formatted)
    found = filter(files.is_found, files.paths)
    return {p for p in found if existing.configs.governing(p) and existing.reaches(p, "format")}


def mend(
    draft: Draft,
    sandbox: Sandbox,
    faults: Faults,
    options: MigrateOptions,
    progress: Progress,
    held: Sequence[str],
    left_alone: Mapping[str, str],
) -> Mended:
    """Do to the files at fault what the migration did, and change no setting."""
    ruff, tree = faults.ruff, sandbox.original
    park.require_checkable(faults.unchecked)
    before = Debt(sandbox).counts
    reasons = {**generated.find(tree, draft.repo, faults.files, [], ()).reasons, **left_alone}
    policy = Policy(
        fixes=lambda finding: finding.path in faults.formatted and keeps_the_tree(finding),
        formats=faults.formatted.__contains__,
        drop_pragmas=options.drop_pragmas,
        left_alone={path: reasons[path] for path in faults.paths if path in reasons},
    )
    reformatted = reformat(sandbox, ruff, faults.paths, policy, progress)
    proof = prove_or_put_back(sandbox, reformatted)
    exclude_from_formatter(sandbox, ruff, reformatted.left_alone)

    progress("Parking what is left")
    code = [path for path in faults.paths if path not in faults.files.markdown]
    recount = Debt(sandbox).recount(sandbox.root, ruff, {path: {} for path in code})
    kept = {path: rules for path, rules in before.items() if path not in recount.lowered}
    counts = park.park(sandbox, ruff, recount.findings, kept)
    park.hold(sandbox, held)
    config_files = sorted(sandbox.changes(but=reformatted.histories))
    if options.commits:
        draft.stage(config_files)
    changed = [*config_files, *reformatted.histories]
    renumbered = renumber(sandbox, {path: tree.read(path) for path in changed})

    newly_parked = rule_totals(counts) - rule_totals(before)
    message = commit_messages.mend(newly_parked) if config_files else None
    record = Record(
        draft.head[:12], ruff.version, mends=True, held=held, drop_pragmas=options.drop_pragmas
    )
    change = CodeChange(reformatted, renumbered, lambda: proof)
    commits, patch = commit_steps(draft, sandbox, options, record, message, change)
    return Mended(
        options=options,
        base=draft.head,
        version=ruff.version,
        config_files=sorted({*config_files, *renumbered}),
        reformatted=reformatted,
        proof=proof,
        newly_parked=newly_parked,
        todos=list(baselines.to_refresh(sandbox, reformatted.histories)),
        commits=commits,
        patch=patch,
    )
