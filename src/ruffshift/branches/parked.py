"""Keeping parked entries right while a branch renames files, deletes them and pays debt off."""

from collections.abc import Iterable, Mapping, Sequence, Set

from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.series import Series
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.ledger import Ledger, resolve_conflict
from ruffshift.debt.recount import Debt
from ruffshift.debt.renames import under_new_names
from ruffshift.git.merging import Hunk, merge_texts
from ruffshift.git.store import Store
from ruffshift.model import LONG_LINE, UNUSED_NOQA, Counts, UserError
from ruffshift.paths import CONFIG_NAMES
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import GitTree


def copy_to_new_names(store: Store, tree: str, old_names: Mapping[str, str]) -> str:
    """`tree`, with each renamed file parked as it is under its old name."""
    if not old_names:
        return tree
    debt = Debt(GitTree(store, tree))
    return _with_counts(store, tree, debt, debt.counts | under_new_names(debt, old_names))


def without_rules(store: Store, tree: str, paid: Set[str], paths: Iterable[str]) -> str:
    """`tree`, with ruff free to report the rules of a payoff, and the long lines that it makes.

    Only `paths` keep their other entries, since each step would read all of a long list again.
    """
    debt = Debt(GitTree(store, tree))
    counts = {}
    if UNUSED_NOQA not in paid:  # its fix would strip the comments for each rule that is parked
        for path in paths:
            rules = debt.counts.get(path, {})
            counts[path] = {rule: rules[rule] for rule in rules.keys() - paid - {LONG_LINE}}
    return _with_counts(store, tree, debt, counts)


def follow_files(series: Series) -> Series:
    """The commit that renames or deletes a parked file does the same to its entry."""
    trees = []
    for tree, old_names in zip(series.trees, series.old_names(), strict=True):
        try:
            trees.append(_follow_files_in(tree, series, old_names))
        except UserError:
            trees.append(tree)  # this commit's own config is broken, and stays as it was written
    return Series(series.store, trees)


def _follow_files_in(tree: str, series: Series, old_names: Mapping[str, str]) -> str:
    store = series.store
    gone = {path for path, (_, item) in store.differences(series.base, tree).items() if not item}
    if not gone:
        return tree
    debt = Debt(GitTree(store, tree))
    if gone.isdisjoint(debt.counts):
        return tree
    kept = {path: rules for path, rules in debt.counts.items() if path not in gone}
    return _with_counts(store, tree, debt, under_new_names(debt, old_names) | kept)


def _with_counts(store: Store, tree: str, debt: Debt, counts: Counts) -> str:
    texts = debt.render_changed_configs(counts)
    return store.rewritten(tree, {path: text.encode() for path, text in texts.items()})


def merge_entries(
    store: Store, tree: str, path: str, base: bytes, ours: bytes, theirs: bytes
) -> bytes | None:
    """The config at `path`, if its conflict is confined to parked entries. `tree` is the merge."""
    if not path.endswith(CONFIG_NAMES):
        return None
    marked = _with_markers(merge_texts(store, base, ours, theirs))
    try:
        with_all_entries = resolve_conflict(path, marked.decode())
        if with_all_entries is None:
            return None
        ledger = Ledger(RuffConfig(path, with_all_entries))
        base_counts = _counts_in(path, base)
        our_counts = _counts_in(path, ours)
        their_counts = _counts_in(path, theirs)
        # What only one side changed is as that side has it. The rest is counted again.
        counts: Counts = {}
        disputed: Counts = {}
        for file in our_counts | their_counts:
            if our_counts.get(file) == base_counts.get(file):
                counts[file] = their_counts.get(file, {})
            elif their_counts.get(file) == base_counts.get(file):
                counts[file] = our_counts.get(file, {})
            else:
                disputed[file] = ledger.counts.get(file, {})
        tree = store.rewritten(tree, {path: with_all_entries.encode()})
        counts |= _count_again(PinnedTree(store, tree), disputed)
        return ledger.render(counts).encode()
    except (UserError, UnicodeDecodeError):
        return None


def _with_markers(hunks: Sequence[Hunk]) -> bytes:
    parts = []
    for hunk in hunks:
        if hunk.ours == hunk.theirs:
            parts.append(hunk.ours)
        else:
            parts += [b"<<<<<<<\n", hunk.ours, b"=======\n", hunk.theirs, b">>>>>>>\n"]
    return b"".join(parts)


def _counts_in(path: str, config: bytes) -> Counts:
    return Ledger(RuffConfig(path, config.decode())).counts


def _count_again(tree: PinnedTree, counts: Counts) -> Counts:
    """A file that is gone loses its counts, and one that ruff cannot check keeps them."""
    present = {path: rules for path, rules in counts.items() if path in tree.paths}
    if not present:
        return {}
    with Sandbox.open(tree) as sandbox:
        sandbox.load_with_context(present)
        return present | Debt(tree).recount(sandbox.root, tree.ruff, present).lowered
