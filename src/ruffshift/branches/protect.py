"""Keeping ruff's hooks from doing to a branch's files what restyling would not do."""

from collections.abc import Mapping

from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.series import Series
from ruffshift.debt import park
from ruffshift.debt.recount import Debt
from ruffshift.model import SORT_RULE, UserError, tally
from ruffshift.plan.left_alone import exclude_from_formatter
from ruffshift.workspace.sandbox import Sandbox


def protect(series: Series, unsorted: Mapping[str, str], left_alone: Mapping[str, str]) -> Series:
    """Each tree that has its own version of such a file parks its sort, and may exclude it."""
    if not unsorted and not left_alone:
        return series
    store = series.store
    trees = []
    for tree in series.trees:
        own = [path for path, (_, item) in store.differences(series.base, tree).items() if item]
        not_to_sort = [path for path in own if path in unsorted or path in left_alone]
        not_to_format = {path: left_alone[path] for path in own if path in left_alone}
        try:
            trees.append(_protect_in(PinnedTree(store, tree), not_to_sort, not_to_format))
        except UserError:
            trees.append(tree)  # this commit's own config is broken, and stays as it was written
    return Series(store, trees)


def _protect_in(tree: PinnedTree, not_to_sort: list[str], not_to_format: Mapping[str, str]) -> str:
    if not not_to_sort:
        return tree.oid
    with Sandbox.open(tree) as sandbox:
        sandbox.load_with_context(not_to_sort)
        debt = Debt(sandbox)
        findings = tree.ruff.check(sandbox.root, not_to_sort)
        new = tally([finding for finding in findings if finding.code == SORT_RULE])
        counts = {path: debt.counts.get(path, {}) | rules for path, rules in new.items()}
        if counts:
            park.store(
                sandbox, debt.counts | debt.with_ruf100_parked(sandbox.root, tree.ruff, counts)
            )
        exclude_from_formatter(sandbox, tree.ruff, not_to_format)
        texts = {path: sandbox.read(path) or b"" for path in sandbox.written}
    return tree.store.rewritten(tree.oid, texts)
