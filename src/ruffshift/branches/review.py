"""Looking over a carried branch before it is written, for what to refuse and what to report."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ruffshift.branches.carry import CarriedBranch
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.pinned_tree import PinnedTree, is_config
from ruffshift.branches.series import Series
from ruffshift.branches.sides import Sides
from ruffshift.config import toml
from ruffshift.config.reading import read_text
from ruffshift.debt.ratchet import new_findings
from ruffshift.debt.recount import Debt
from ruffshift.git.merging import BASE, OURS, THEIRS, Stages, merge_trees
from ruffshift.model import SORT_RULE, Finding, Progress, Todo, UserError, blockers, by_file
from ruffshift.workspace.sandbox import Sandbox

_OUR_HOOK = re.compile(r"\bruffshift(?!-stage)")


class ReformatSummary(NamedTuple):
    commit: str
    subject: str
    ruff_version: str
    pinned_version: str | None
    paid_rules: Collection[str]  # only if it is a payoff and no more


class BranchReview(NamedTuple):
    reformats: Sequence[ReformatSummary] = ()
    restyled_files: int = 0
    has_conflict: bool = False  # one over a directory names no file
    conflicts: Sequence[Todo] = ()
    violations: Sequence[Todo] = ()
    kept: Sequence[Todo] = ()  # the files that were not sorted, or not restyled at all


class BranchResult(NamedTuple):
    operation: str  # "rebase" or "merge"
    sides: Sides  # as they were before
    dry_run: bool
    review: BranchReview = BranchReview()
    commits: int = 0
    dropped: Sequence[str] = ()  # the subjects of the commits that upstream has
    only_layout: Sequence[str] = ()  # and of those that are now empty
    stopped_at: str | None = None  # a subject

    @property
    def exit_code(self) -> int:
        return int(self.review.has_conflict)


def review_branch(
    carried: CarriedBranch, upstream_tree: str, final_tree: str | None, progress: Progress
) -> BranchReview:
    """`final_tree` is the branch with upstream merged in, or None after a conflict."""
    summaries = {}
    restyled: set[str] = set()
    for restyling in carried.crossed:
        summaries[restyling.reformat.commit.oid] = summarise(restyling.reformat)
        restyled |= restyling.files
    reformats = list(summaries.values())

    store = carried.series.store
    if final_tree is None:
        conflicts = _conflicts(carried.series, upstream_tree)
        return BranchReview(reformats, len(restyled), has_conflict=True, conflicts=conflicts)
    branch = PinnedTree(store, final_tree)
    require_valid_configs(branch, upstream_tree)
    progress("Checking the branch's own code")
    violations = _violations(branch, upstream_tree, carried.unsorted)
    kept = kept_files(carried, upstream_tree, final_tree)
    return BranchReview(reformats, len(restyled), violations=violations, kept=kept)


def summarise(reformat: Reformat) -> ReformatSummary:
    commit, style = reformat.commit, reformat.style
    paid = reformat.recipe.paid if reformat.is_payoff else ()
    return ReformatSummary(commit.oid, commit.subject, style.ruff.version, style.version, paid)


def kept_files(carried: CarriedBranch, upstream: str, final_tree: str) -> list[Todo]:
    """Upstream has answered for the files that it parked itself."""
    store = carried.series.store
    if not carried.unsorted and not carried.left_alone:
        return []
    parked_upstream = Debt(PinnedTree(store, upstream)).counts
    texts = {}
    for path, reason in carried.unsorted.items():
        if SORT_RULE not in parked_upstream.get(path, ()):
            texts[path] = f"imports not sorted: {reason}"
    for path, reason in carried.left_alone.items():
        texts[path] = f"not reformatted: {reason}"
    return [Todo(path, None, texts[path]) for path in sorted(texts) if store.item(final_tree, path)]


@contextmanager
def explaining_invalid_toml(other_side: str) -> Iterator[None]:
    """Git merges two additions of one key without a conflict, and no file on disk shows it."""
    try:
        yield
    except toml.InvalidError as error:
        raise UserError(
            f"with the changes of {other_side} merged in, it {error.cause}",
            "If both sides add the same key, take yours out, commit, and add it back later.",
            error.path,
        ) from None


def require_valid_configs(branch: PinnedTree, upstream: str) -> None:
    for path, (upstreams, _) in branch.store.differences(upstream, branch.oid).items():
        if upstreams and is_config(path) and path.endswith(".toml"):  # a new one was not merged
            toml.parse(read_text(branch.read, path) or "", path)


def _conflicts(series: Series, upstream: str) -> list[Todo]:
    """Upstream is merged with each commit in turn, so that later commits' conflicts show too."""
    found: dict[str, Stages] = {}
    for change in series.changes:
        found |= merge_trees(series.store, series.base, upstream, change.after).conflicts
    return describe_conflicts(found, THEIRS, "upstream")


def describe_conflicts(
    conflicts: Mapping[str, Stages], yours: int, other: str, you: str = "you"
) -> list[Todo]:
    """`yours` is the stage of the user's branch, and `other` is what to call the other side."""
    todos = []
    for path, stages in sorted(conflicts.items()):
        if OURS in stages and THEIRS in stages:
            text = "both sides changed it"
        elif BASE not in stages or len(stages) == 1:
            text = "the sides put it in different places"
        elif yours in stages:
            text = f"{you} changed it, and {other} deleted it"
        else:
            text = f"{other} changed it, and {you} deleted it"
        todos.append(Todo(path, None, text, urgent=True))
    return todos


def _violations(branch: PinnedTree, upstream: str, unsorted: Mapping[str, str]) -> list[Todo]:
    """What the hooks will reject in the branch's own code."""
    try:
        findings = _own_findings(branch.runnable(), upstream)
    except UserError as error:  # a config that ruff refuses is no reason to refuse the merge
        return [Todo(error.path or "ruff", None, f"not checked: {error.cause}", urgent=True)]
    return [_as_todo(finding, unsorted) for finding in findings]


def _own_findings(branch: PinnedTree, upstream: str) -> list[Finding]:
    """Those that upstream's version of the file does not have too."""
    store = branch.store
    paths = []
    for path, (_, item) in store.differences(upstream, branch.oid).items():
        if item and item.is_file and branch.is_python(path) and branch.configs.governing(path):
            paths.append(path)
    if not paths:
        return []

    debt = Debt(branch)
    old_names = {new: old for old, new in store.renames(upstream, branch.oid).items()}
    with Sandbox.open(branch) as sandbox:
        found = _findings_of_hooks(branch, debt, sandbox, paths)
        upstream_texts = {}
        for path in found:
            if text := store.content(upstream, old_names.get(path, path)):
                upstream_texts[path] = text
        upstream_found = by_file(debt.findings_if(sandbox.root, branch.ruff, upstream_texts))

    own = []
    for path, findings in found.items():
        before, after = upstream_texts.get(path, b""), branch.read(path) or b""
        new = new_findings(before, upstream_found[path], after, findings)
        if blocker := blockers(new).get(path):
            own.append(blocker)
        else:
            own += new
    return own


def _findings_of_hooks(
    branch: PinnedTree, debt: Debt, sandbox: Sandbox, paths: Sequence[str]
) -> dict[str, list[Finding]]:
    sandbox.load_with_context(paths)
    recount = debt.recount(sandbox.root, branch.ruff, {path: {} for path in paths})
    findings = [*recount.findings, *recount.unchecked.values()]
    # Ruff's own hook cannot see a new violation of a rule that is parked for the file. Ours does.
    if not branch.hook_files_match(_OUR_HOOK):
        findings = [f for f in findings if f.code not in debt.counts.get(f.path, ())]
    found = by_file(findings)
    tags = {path: branch.tags(path) for path in found}
    return {path: found[path] for path in branch.given_to_ruff_hook("check", tags)}


def _as_todo(finding: Finding, unsorted: Mapping[str, str]) -> Todo:
    if finding.code == SORT_RULE and finding.path in unsorted:
        text = f"{SORT_RULE} Do not let the hook sort these imports: {unsorted[finding.path]}"
        return Todo(finding.path, finding.row, text, "ruffshift ignore", urgent=True)
    row = None if finding.cell else finding.row  # a notebook's rows count from each cell
    return Todo(finding.path, row, f"{finding.code} {finding.message}", urgent=True)
