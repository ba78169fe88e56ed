"""Whether `case-sensitive` brings ruff's order of imports nearer to isort's.

With `force_sort_within_sections`, isort minds the case of modules, but not that of the names in
one import. Ruff minds both or neither, so the code decides.
"""

from collections.abc import Collection

from ruffshift.legacy.discover import ToolUse
from ruffshift.model import SORT_RULE
from ruffshift.ruff import Ruff

OPTION = "lint.isort.case-sensitive"


def is_needless(ruff: Ruff, root: str, uses: Collection[ToolUse], files: Collection[str]) -> bool:
    """The config under `root` has it on, with every other option of the sort."""
    if any("case_sensitive" in use.settings.given for use in uses):
        return False
    select = f"--select={SORT_RULE}"
    with_it = len(ruff.check(root, files, select))
    without_it = len(ruff.check(root, files, select, f"--config={OPTION}=false"))
    return without_it < with_it or without_it == 0
