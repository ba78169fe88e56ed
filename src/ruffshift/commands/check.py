"""`ruffshift check`: parked counts only go down."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ruffshift.config.reading import read_text
from ruffshift.debt import renames
from ruffshift.debt.ledger import resolve_conflict
from ruffshift.debt.ratchet import Ratchet, Regression
from ruffshift.debt.recount import Debt, rule_totals
from ruffshift.debt.renames import Followed
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import Counts, Finding, UserError
from ruffshift.paths import CONFIG_NAMES, ancestors
from ruffshift.workspace.tree import Checkout, Overlay, Tree


class CheckResult(NamedTuple):
    root: str
    regressions: list[Regression]
    unchecked: list[Finding]
    changed_configs: list[str]
    cleared: int
    followed: int  # files whose entries moved with them
    resolved_conflict: bool

    @property
    def exit_code(self) -> int:
        return int(bool(self.regressions or self.unchecked or self.changed_configs))


class _Verdict(NamedTuple):
    counts: Counts  # of the files that were checked, and of new ones that took their code
    regressions: list[Regression]
    unchecked: list[Finding]


def check(
    repo: Repo, configs: Collection[str], files: Sequence[str], base: str | None
) -> CheckResult:
    """`repo` and `configs` are from `find_configs`."""
    checkout = Checkout(repo.root)
    given = {repo.relative(file): file for file in files}
    config_paths = {*configs, *(path for path in given if path.endswith(CONFIG_NAMES))}
    resolved = _resolve_conflicts(checkout, config_paths)
    tree = Overlay(checkout, resolved)
    debt = Debt(tree, config_paths)
    for path, typed in given.items():
        if path not in debt.counts and not repo.has_file(path):
            raise UserError("there is no such file or directory", "Check its spelling.", typed)

    bases = []
    if debt.counts or base:
        bases = _bases(repo, base)
    followed = renames.follow(repo, debt, bases)
    counts = {
        path: rules for path, rules in followed.counts.items() if path not in followed.deleted
    }
    to_check = counts
    if given and not resolved and config_paths.isdisjoint(given):
        wanted = {*given, *followed.old_names}
        to_check = {path: rules for path, rules in counts.items() if _is_among(path, wanted)}
    verdict = _Verdict({}, [], [])
    if to_check:
        verdict = _judge(repo, tree, debt, followed, to_check, bases)
    heirs = verdict.counts.keys() - counts.keys()
    counts = counts | verdict.counts

    contents = dict(resolved)
    for path, text in debt.render_changed_configs(counts).items():
        contents[path] = text.encode()
    if contents:
        from ruffshift.workspace.transaction import transaction

        with transaction(repo, "check") as tx:
            tx.write_files(checkout, contents)
    return CheckResult(
        root=repo.root,
        regressions=verdict.regressions,
        unchecked=verdict.unchecked,
        changed_configs=sorted(contents),
        cleared=rule_totals(debt.counts).total() - rule_totals(counts).total(),
        followed=len(followed.old_names) + len(heirs),
        resolved_conflict=bool(resolved),
    )


def _judge(
    repo: Repo, tree: Tree, debt: Debt, followed: Followed, allowed: Counts, bases: Sequence[str]
) -> _Verdict:
    regressions = []
    with Store.open(repo) as store:
        if bases:
            store.get_ready()
        ruff = tree.pinned_ruff()
        ratchet = Ratchet(store, ruff, debt, followed, bases)
        with ratchet.reading_ahead(allowed):
            recount = debt.recount(repo.root, ruff, allowed)
        counts = allowed | recount.lowered
        for regression in ratchet.regressions(recount.parked):
            if ratchet.is_sum_of_two_sides(regression):
                count = regression.found
            else:
                count = regression.allowed
                regressions.append(regression)
            counts[regression.path] = counts[regression.path] | {regression.code: count}
    counts |= renames.inherited(repo, ruff, debt, followed.counts, followed.counts | counts, bases)
    counts = debt.with_ruf100_parked(repo.root, ruff, counts)
    return _Verdict(counts, regressions, list(recount.unchecked.values()))


def _is_among(path: str, given: Collection[str]) -> bool:
    return path in given or any(directory in given for directory in ancestors(path))


def _resolve_conflicts(tree: Tree, config_paths: Iterable[str]) -> dict[str, bytes]:
    resolved = {}
    for path in config_paths:
        if text := resolve_conflict(path, read_text(tree.read, path) or ""):
            resolved[path] = text.encode()
    return resolved


def _bases(repo: Repo, chosen: str | None) -> list[str]:
    """The commits whose violations are not new."""
    if not repo.git_dir:
        return []
    if named := chosen or os.environ.get("PRE_COMMIT_FROM_REF"):
        commit = repo.resolve(named)
        if commit is None:
            option = "--base" if chosen else "--from-ref"
            raise UserError(
                f"{option} {named}: no such commit", "Fetch it, or leave the option out."
            )
        return [repo.output_or_none("merge-base", commit, "HEAD") or commit]
    operation = repo.operation()
    incoming = operation and repo.resolve(f"{operation.upper().replace('-', '_')}_HEAD")
    if incoming:
        return ["HEAD", incoming]
    # A `pre-merge-commit` hook runs before git writes MERGE_HEAD, and gets these variables.
    merged = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return ["HEAD", *filter(None, map(repo.resolve, merged))]
