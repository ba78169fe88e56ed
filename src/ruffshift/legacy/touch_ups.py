"""Small hooks whose job ruff now does. Left in place, each would undo some of ruff's work."""

from collections.abc import Callable
from typing import Any

from ruffshift.legacy.tool import HOW_IT_RUNS, Reading, Role, Tool, ToolSettings, carried


def _retired(name: str, role: Role, why: str, reading: Callable[[], Reading] = Reading) -> Tool:
    def read(values: ToolSettings) -> Reading:
        values.assume({"hook": "retired"})
        return reading()

    return Tool(name, role, read, table={"hook": carried(None, why)}, otherwise=HOW_IT_RUNS)


_ONE_PER_LINE: dict[str, Any] = {"lint.isort.force-single-line": True}

TOUCH_UPS = (
    _retired(
        "double-quote-string-fixer",
        Role.TOUCH_UP,
        'the formatter does its job, with quote-style = "single"',
        lambda: Reading(options={"format.quote-style": "single"}),
    ),
    _retired("add-trailing-comma", Role.TOUCH_UP, "the formatter adds trailing commas"),
    _retired("seed-isort-config", Role.TOUCH_UP, "ruff needs no list of third-party modules"),
    _retired(
        "yesqa",
        Role.TOUCH_UP,
        "rule RUF100 removes unused noqa comments",
        lambda: Reading(rules=frozenset(["RUF100"])),
    ),
    _retired(
        "reorder-python-imports",
        Role.SORT,
        "rule I001 sorts imports, one to a line",
        lambda: Reading(
            options=dict(_ONE_PER_LINE), rules=frozenset(["I001"]), source_roots=["", "src"]
        ),
    ),
)
