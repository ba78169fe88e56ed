"""Whether a finding's fix is left for a person, and why.

To hold back the fix of another rule, write a function for it and add that to `_RISKS`.
"""

from collections.abc import Callable
from functools import lru_cache

from ruffshift.model import UNUSED_IMPORT, Finding
from ruffshift.reformat.risks import (
    accepted,
    annotations,
    comments,
    expressions,
    imports,
    variables,
)
from ruffshift.reformat.risks.code import Code, UnparsedError
from ruffshift.reformat.risks.other_files import OtherFiles
from ruffshift.reformat.risks.site import Site
from ruffshift.workspace.tree import Tree

_RISKS: dict[str, Callable[[Site], str | None]] = {
    "B006": variables.default_may_matter,
    "B028": expressions.may_escape_a_filter,
    "C413": expressions.would_reorder_ties,
    "C416": expressions.would_not_just_iterate,
    "C419": expressions.would_stop_early,
    "E401": imports.would_leave_its_comment,
    "E711": expressions.outside_a_condition,
    "E712": expressions.outside_a_condition,
    UNUSED_IMPORT: imports.may_be_used,
    "F841": variables.may_be_needed,
    "ICN001": imports.may_be_used,
    "PERF102": expressions.may_not_be_a_dict,
    "PIE810": expressions.prefix_may_be_a_tuple,
    "PLR5501": comments.header_has_a_directive,
    "PLW0108": expressions.would_bind_early,
    "RET504": comments.stands_above_the_return,
    "RET505": comments.else_has_a_directive,
    "RET506": comments.else_has_a_directive,
    "RET507": comments.else_has_a_directive,
    "RET508": comments.else_has_a_directive,
    "RUF005": expressions.may_not_be_a_list,
    "RUF015": expressions.would_raise_another_error,
    "RUF059": variables.may_be_looked_up,
    "SIM102": comments.header_has_a_directive,
    "SIM105": expressions.may_run_at_shutdown,
    "SIM114": comments.header_has_a_directive,
    "SIM118": expressions.may_not_be_a_dict,
    "SIM201": expressions.negates_an_operator_under_test,
    "SIM202": expressions.negates_an_operator_under_test,
    "SIM401": expressions.would_call_itself,
    "TC001": imports.may_be_needed_at_run_time,
    "TC002": imports.may_be_needed_at_run_time,
    "TC003": imports.may_be_needed_at_run_time,
    "UP006": annotations.too_new_to_evaluate,
    "UP007": annotations.too_new_to_evaluate,
    "UP026": imports.would_leave_its_comment,
    "UP031": expressions.value_may_be_a_tuple,
    "UP035": imports.would_leave_its_comment,
    "UP036": expressions.stops_an_old_python,
    "UP045": annotations.too_new_to_evaluate,
    "W291": expressions.changes_a_string,
    "W293": expressions.changes_a_string,
}
# To change what the program does is all that these fixes do.
_ALWAYS = {
    "E402": "the import may need the code above it to run first",
    "PD002": "other holders of the frame would no longer see the change",
    "PIE794": "the fix keeps the first value, and Python keeps the last",
    "PLC0414": "the alias marks a name that the module offers to others",
    "SIM112": "the fix would read another environment variable",
    "T201": "the fix would delete the program's output",
    "T203": "the fix would delete the program's output",
    "UP042": "`str()` and `format()` of a member would change",
}


class FixRisks:
    """Ask about one file's findings in a row: only the last file's syntax tree is kept."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._others = OtherFiles(tree)
        self._code = lru_cache(maxsize=1)(_read_code)

    def reason(self, finding: Finding, content: bytes | None = None) -> str | None:
        """`finding` is about `content`, or else about its file as the tree now has it."""
        if finding.fix is None:
            return None
        if finding.code in _ALWAYS:
            return _ALWAYS[finding.code]
        risk = _RISKS.get(finding.code)
        if content is None:
            content = self._tree.read(finding.path) or b""
        site = Site(self._code(finding.path, content), finding, self._others)
        reason = accepted.by_another_linter(site) or comments.would_be_deleted(site)
        if reason or risk is None:
            return reason
        try:
            return risk(site)
        except UnparsedError:
            return "the file's syntax is too new for ruffshift's Python to judge the fix"


def _read_code(path: str, content: bytes) -> Code:
    return Code(path, content.decode(errors="replace"))
