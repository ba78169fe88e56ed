"""Keeping parked entries right while a branch renames files, deletes them and pays debt off."""

from collections.abc import Mapping, Sequence

from ruffshift.branches import series
from ruffshift.branches.snapshot import Snapshot
from ruffshift.config.ruff_config import NAMES, RuffConfig
from ruffshift.debt.ledger import Ledger, resolve_conflict
from ruffshift.debt.renames import under_new_names
from ruffshift.git.merging import merge_texts
from ruffshift.git.store import Store
from ruffshift.model import Counts, UserError


def inherited(store: Store, tree: str, old_names: Mapping[str, str]) -> str:
    """`tree`, with each renamed file parked as it is under its old name."""
    if not old_names:
        return tree
    snapshot = Snapshot(store, tree)
    return _with_counts(snapshot, snapshot.debt.counts | under_new_names(snapshot.debt, old_names))


def follow_files(store: Store, trees: Sequence[str]) -> list[str]:
    """The commit that renames or deletes a parked file does the same to its entry."""
    followed = []
    for tree, old_names in zip(trees, series.old_names(store, trees), strict=True):
        gone = {path for path, (_, now) in store.differences(trees[0], tree).items() if not now}
        snapshot = Snapshot(store, tree)
        try:
            if gone and not gone.isdisjoint(counts := snapshot.debt.counts):
                kept = {path: rules for path, rules in counts.items() if path not in gone}
                tree = _with_counts(snapshot, under_new_names(snapshot.debt, old_names) | kept)
        except UserError:
            pass  # this commit's own config is broken, and stays as it was written
        followed.append(tree)
    return followed


def recounted(
    store: Store, tree: str, path: str, base: bytes, ours: bytes, theirs: bytes
) -> bytes | None:
    """The config at `path`, if its conflict is confined to parked entries. `tree` is the merge."""
    hunks = merge_texts(store, base, ours, theirs) if path.endswith(NAMES) else None
    marked = b"".join(
        h.ours if h.ours == h.theirs else b"<<<<<<<\n%b=======\n%b>>>>>>>\n" % (h.ours, h.theirs)
        for h in hunks or []
    )
    try:
        union = resolve_conflict(path, marked.decode())
        if union is None:
            return None
        was, one, other = (_ledger(path, side).counts for side in (base, ours, theirs))
        ledger = _ledger(path, union.encode())
        # What only one side changed is as that side has it. The rest is counted again.
        counts = {f: (other if one.get(f) == was.get(f) else one).get(f, {}) for f in one | other}
        disputed = [f for f in one | other if was.get(f) not in (one.get(f), other.get(f))]
        snapshot = Snapshot(store, store.rewritten(tree, {path: union.encode()}))
        counts |= _counted(snapshot, {file: ledger.counts.get(file, {}) for file in disputed})
        return ledger.render(counts).encode()
    except (UserError, UnicodeDecodeError):
        return None


def _counted(snapshot: Snapshot, allowed: Counts) -> Counts:
    present = {path: rules for path, rules in allowed.items() if path in snapshot.paths}
    counts: Counts = {path: present.get(path, {}) for path in allowed}
    if present:
        with snapshot.sandbox() as sandbox:
            sandbox.load_with_context(present)
            counts |= snapshot.debt.recount(sandbox.root, snapshot.ruff, present).lowered
    return counts


def _ledger(path: str, content: bytes) -> Ledger:
    return Ledger(RuffConfig(path, content.decode()))


def _with_counts(snapshot: Snapshot, counts: Counts) -> str:
    texts = snapshot.debt.render_changed_configs(counts)
    return snapshot.store.rewritten(snapshot.oid, {p: text.encode() for p, text in texts.items()})
