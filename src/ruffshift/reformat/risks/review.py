"""Whether a finding's fix is left for a person, and why."""

from collections.abc import Callable
from functools import lru_cache

from ruffshift.model import Finding
from ruffshift.reformat.risks import comparisons
from ruffshift.reformat.risks.code import Code, Site, UnparsedError
from ruffshift.workspace.tree import Tree

_RISKS: dict[str, Callable[[Site], str | None]] = {
    "E711": comparisons.outside_a_condition,
    "E712": comparisons.outside_a_condition,
}


class FixRisks:
    """Ask about one file's findings in a row: only the last file's syntax tree is kept."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._code = lru_cache(maxsize=1)(Code)

    def reason(self, finding: Finding) -> str | None:
        """`finding` is about its file as the tree now has it."""
        risk = _RISKS.get(finding.code)
        if finding.fix is None or risk is None:
            return None
        text = (self._tree.read(finding.path) or b"").decode(errors="replace")
        try:
            return risk(Site(self._code(finding.path, text), finding))
        except UnparsedError:
            return "the file's syntax is too new for ruffshift's Python to judge the fix"
