"""What upstream's hooks will reject in the branch's own code."""

import re
from collections.abc import Mapping

from ruffshift.branches.snapshot import Snapshot
from ruffshift.debt.novelty import new_findings
from ruffshift.git.store import Store
from ruffshift.model import SORT_RULE, Finding, Todo, UserError, by_file

_OUR_HOOK = re.compile(r"\bruffshift(?!-stage)")


def in_branch(store: Store, upstream: str, tree: str, unsorted: Mapping[str, str]) -> list[Todo]:
    """`tree` is the branch, with the tree `upstream` merged."""
    try:
        return [_todo(f, unsorted) for f in _new(Snapshot(store, tree), upstream)]
    except UserError as error:  # a config that ruff refuses is no reason to refuse the merge
        return [Todo(error.path or "ruff", None, f"not checked: {error.cause}", urgent=True)]


def _new(branch: Snapshot, upstream: str) -> list[Finding]:
    store = branch.store
    changed = store.differences(upstream, branch.oid)
    paths = [
        path
        for path, (_, now) in changed.items()
        if now and now.is_file and branch.is_python(path) and branch.configs.governing(path)
    ]
    if not paths:
        return []
    old_names = {new: old for old, new in store.renames(upstream, branch.oid).items()}
    ruff, counts = branch.ruff, branch.debt.counts
    # Ruff's own hook cannot see a new violation of a rule that is parked for the file. Ours does.
    ratchets = any(_OUR_HOOK.search(text) for text in branch.hook_files.values())
    with branch.sandbox() as sandbox:
        sandbox.load_with_context(paths)
        recount = branch.debt.recount(sandbox.root, ruff, {path: {} for path in paths})
        found = by_file(
            finding
            for finding in [*recount.findings, *recount.unchecked.values()]
            if ratchets or finding.code not in counts.get(finding.path, ())
        )
        taken = list(branch.hook_takes("check", found))
        olds = {path: store.content(upstream, old_names.get(path, path)) or b"" for path in taken}
        had = by_file(
            branch.debt.findings_if(
                sandbox.root, ruff, {path: old for path, old in olds.items() if old}
            )
        )
        new = []
        for path, before in olds.items():
            old = had[path]
            fresh = new_findings(before, old, sandbox.read(path) or b"", found[path])
            new += [finding for finding in fresh if finding.blocks_checking][:1] or fresh
        return new


def _todo(finding: Finding, unsorted: Mapping[str, str]) -> Todo:
    text = f"{finding.code} {finding.message}"
    if finding.code == SORT_RULE and finding.path in unsorted:
        text = f"{SORT_RULE} Do not let the hook sort these imports: {unsorted[finding.path]}"
        return Todo(finding.path, finding.row, text, "ruffshift ignore", urgent=True)
    return Todo(finding.path, None if finding.cell else finding.row, text, urgent=True)
