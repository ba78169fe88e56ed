"""Small hooks whose job ruff now does. Left in place, each would undo some of ruff's work."""

from typing import Any

from ruffshift.legacy.settings import HOW_IT_RUNS, ToolSettings, approximated, carried, each, lost
from ruffshift.legacy.tool import Role, RuffEquivalent, Tool
from ruffshift.model import SORT_RULE, UNUSED_NOQA
from ruffshift.paths import join


def _hook(name: str, why: str, equivalent: RuffEquivalent) -> Tool:
    def read(settings: ToolSettings) -> RuffEquivalent:
        settings.assume({"hook": "retired"})
        return equivalent

    return Tool(
        name, Role.MINOR, read, table={"hook": carried(None, why)}, unknown_setting=HOW_IT_RUNS
    )


def _read_reorder(settings: ToolSettings) -> RuffEquivalent:
    settings.assume({"hook": "retired"})
    options: dict[str, Any] = {"lint.isort.force-single-line": True}
    options["lint.isort.order-by-type"] = False
    rules = {SORT_RULE}
    if required := settings.words("add_import", separators="\n"):
        options["lint.isort.required-imports"] = required
        rules.add("I002")
    if modules := settings.words("unclassifiable_application_module"):
        options["lint.isort.known-first-party"] = modules
    roots = [join("", path) for path in settings.text("application_directories", ".").split(":")]
    if not {"", "src"}.issuperset(roots):
        options["src"] = roots
    return RuffEquivalent(options=options, rules=frozenset(rules), source_roots=roots)


_REORDER = Tool(
    name="reorder-python-imports",
    role=Role.SORT,
    read=_read_reorder,
    table={
        "hook": carried(None, "rule I001 sorts imports, one to a line"),
        "add_import": carried("lint.isort.required-imports"),
        "application_directories": carried("src"),
        "unclassifiable_application_module": carried("lint.isort.known-first-party"),
        "py*_plus": approximated("ruff removes obsolete imports only under UP010 and UP035"),
        **each("remove_import replace_import", lost("ruff has no such setting")),
    },
    unknown_setting=HOW_IT_RUNS,
)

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
    _REORDER,
)
