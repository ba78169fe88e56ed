"""Ruff calls every sort safe. This rates each parked one as the import guard does."""

from collections.abc import Sequence

from ruffshift.debt.effort import UNSAFE
from ruffshift.debt.recount import Debt
from ruffshift.model import SORT_RULE, Finding
from ruffshift.reformat.import_guard import ImportGuard
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Overlay, Tree


def rate_sorts(tree: Tree, ruff: Ruff, findings: Sequence[Finding]) -> list[Finding]:
    """The same findings. One that the guard objects to has the reason for its message."""
    paths = {finding.path for finding in findings if finding.code == SORT_RULE}
    if not paths:
        return list(findings)
    configs = Debt(tree).render_changed_configs({})
    unparked = Overlay(tree, {path: text.encode() for path, text in configs.items()})
    guard = ImportGuard(unparked)
    objections = {}
    with Sandbox.open(unparked) as sandbox:
        sandbox.load_with_context(paths)
        texts = {path: sandbox.text(path) for path in paths}
        ruff.fix(sandbox.root, paths, f"--select={SORT_RULE}")
        for path, before in texts.items():
            objections[path, SORT_RULE] = guard.objection(path, before, sandbox.text(path))
    rated = []
    for finding in findings:
        if objection := objections.get((finding.path, finding.code)):
            fix = UNSAFE if objection.is_doubt else None
            finding = finding._replace(message=objection.reason, fix=fix)
        rated.append(finding)
    return rated
