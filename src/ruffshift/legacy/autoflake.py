"""autoflake."""

from ruffshift.config.arguments import Arguments
from ruffshift.legacy.settings import (
    HOW_IT_RUNS,
    SCOPE,
    ToolSettings,
    approximated,
    carried,
    each,
    unnecessary,
)
from ruffshift.legacy.tool import (
    CommandLine,
    ConfigPlace,
    Mode,
    Role,
    RuffEquivalent,
    Tool,
    as_globs,
    fnmatcher,
)
from ruffshift.model import UNUSED_IMPORT

_RULES = {"remove_unused_variables": "F841", "remove_duplicate_keys": "F601"}
_RUNNING_FLAGS = "in_place check check_diff recursive quiet verbose stdout"
_OTHER_FLAGS = (
    "remove_all_unused_imports ignore_init_module_imports expand_star_imports "
    "remove_rhs_for_unused_variables ignore_pass_statements ignore_pass_after_docstring"
)


def _read(settings: ToolSettings) -> RuffEquivalent:
    settings.assume({"remove_all_unused_imports": False})
    extra_rules = [rule for name, rule in _RULES.items() if settings.flag(name)]
    excluded = [pattern.removeprefix("./") for pattern in settings.words("exclude")]
    per_file_ignores = {}
    if settings.flag("ignore_init_module_imports"):
        per_file_ignores["__init__.py"] = {UNUSED_IMPORT}
    outcomes = {}
    if not settings.flag("remove_all_unused_imports"):
        note = "F401 reports every unused import, not only the standard library's"
        outcomes["remove_all_unused_imports"] = approximated(note)
    return RuffEquivalent(
        rules=frozenset([UNUSED_IMPORT, *extra_rules]),
        per_file_ignores=per_file_ignores,
        skips=fnmatcher(excluded, by_name=True),
        skip_globs=as_globs(excluded, by_name=True),
        outcomes=outcomes,
    )


def _mode(arguments: Arguments) -> Mode | None:
    if arguments.has("in_place") and not arguments.has("check", "check_diff"):
        return Mode.FIX
    if arguments.has("check", "check_diff") and not arguments.has("in_place"):
        return Mode.CHECK
    return None


AUTOFLAKE = Tool(
    name="autoflake",
    role=Role.LINT,
    read=_read,
    table={
        "remove_all_unused_imports": carried(None, "rule F401 is selected"),
        "imports": approximated("F401 reports every unused import"),
        "remove_unused_variables": approximated("rule F841 reports it, and has no safe fix"),
        "remove_duplicate_keys": approximated("rule F601 reports it, and has no safe fix"),
        "ignore_init_module_imports": carried("lint.per-file-ignores"),
        "exclude": SCOPE,
        **each(
            "ignore_pass_statements ignore_pass_after_docstring",
            unnecessary("no selected rule removes `pass`"),
        ),
        **each(f"{_RUNNING_FLAGS} jobs config", HOW_IT_RUNS),
    },
    places=(ConfigPlace("pyproject.toml", "tool.autoflake"), ConfigPlace("setup.cfg", "autoflake")),
    config_options=("config",),
    switches=[*_RULES, *f"{_RUNNING_FLAGS} {_OTHER_FLAGS}".split()],
    aliases={"i": "in_place", "c": "check", "cd": "check_diff", "r": "recursive", "v": "verbose"},
    command_line=CommandLine(
        step="check",
        mode=_mode,
        switches={"quiet": "--quiet"},
        to_fix="--fix-only --fixable F401",
        unsupported=("stdout", "stdin_display_name"),
    ),
)
