"""autoflake."""

from ruffshift.legacy.tool import (
    HOW_IT_RUNS,
    SCOPE,
    Place,
    Reading,
    Role,
    Tool,
    ToolSettings,
    approximated,
    as_globs,
    carried,
    each,
    fnmatcher,
    unnecessary,
)

_RULES = {"remove_unused_variables": "F841", "remove_duplicate_keys": "F601"}
_RUNNING_FLAGS = "in_place check check_diff recursive quiet verbose stdout"
_OTHER_FLAGS = (
    "remove_all_unused_imports ignore_init_module_imports expand_star_imports "
    "remove_rhs_for_unused_variables ignore_pass_statements ignore_pass_after_docstring"
)


def _read(values: ToolSettings) -> Reading:
    values.assume({"remove_all_unused_imports": False})
    excluded = [pattern.removeprefix("./") for pattern in values.words("exclude")]
    reading = Reading(
        rules=frozenset(["F401", *(rule for name, rule in _RULES.items() if values.flag(name))]),
        skips=fnmatcher(excluded, by_name=True),
        skip_globs=as_globs(excluded, by_name=True),
    )
    if values.flag("ignore_init_module_imports"):
        reading.per_file_ignores["__init__.py"] = {"F401"}
    if not values.flag("remove_all_unused_imports"):
        reading.rows["remove_all_unused_imports"] = approximated(
            "F401 reports every unused import, not only the standard library's"
        )
    return reading


AUTOFLAKE = Tool(
    name="autoflake",
    role=Role.LINT,
    read=_read,
    table={
        "remove_all_unused_imports": carried(None, "rule F401 is selected"),
        "imports": approximated("F401 reports every unused import"),
        **{
            name: approximated(f"rule {rule} reports it, and has no safe fix")
            for name, rule in _RULES.items()
        },
        "ignore_init_module_imports": carried("lint.per-file-ignores"),
        "exclude": SCOPE,
        **each(
            "ignore_pass_statements ignore_pass_after_docstring",
            unnecessary("no selected rule removes `pass`"),
        ),
        **each(f"{_RUNNING_FLAGS} jobs config", HOW_IT_RUNS),
    },
    places=(Place("pyproject.toml", "tool.autoflake"), Place("setup.cfg", "autoflake")),
    config_options=("config",),
    switches=[*_RULES, *f"{_RUNNING_FLAGS} {_OTHER_FLAGS}".split()],
    aliases={"i": "in_place", "c": "check", "cd": "check_diff", "r": "recursive", "v": "verbose"},
)
