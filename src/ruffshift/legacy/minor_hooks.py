"""Small hooks whose job ruff now does. Left in place, each would undo some of ruff's work."""

from ruffshift.legacy.settings import HOW_IT_RUNS, ToolSettings, carried
from ruffshift.legacy.tool import Role, RuffEquivalent, Tool
from ruffshift.model import SORT_RULE, UNUSED_NOQA


def _hook(name: str, why: str, equivalent: RuffEquivalent, role: Role = Role.MINOR) -> Tool:
    def read(settings: ToolSettings) -> RuffEquivalent:
        settings.assume({"hook": "retired"})
        return equivalent

    return Tool(name, role, read, table={"hook": carried(None, why)}, unknown_setting=HOW_IT_RUNS)


MINOR_HOOKS = (
    _hook(
        "double-quote-string-fixer",
        'the formatter does its job, with quote-style = "single"',
        RuffEquivalent(options={"format.quote-style": "single"}),
    ),
    _hook("add-trailing-comma", "the formatter adds trailing commas", RuffEquivalent()),
    _hook("seed-isort-config", "ruff needs no list of third-party modules", RuffEquivalent()),
    _hook(
        "yesqa",
        "rule RUF100 removes unused noqa comments",
        RuffEquivalent(rules=frozenset([UNUSED_NOQA])),
    ),
    _hook(
        "reorder-python-imports",
        "rule I001 sorts imports, one to a line",
        RuffEquivalent(
            options={"lint.isort.force-single-line": True},
            rules=frozenset([SORT_RULE]),
            source_roots=["", "src"],
        ),
        Role.SORT,
    ),
)
