"""yapf."""

import re

from ruffshift.config import toml
from ruffshift.config.arguments import Arguments
from ruffshift.config.reading import Reader, read_text
from ruffshift.legacy.settings import (
    HOW_IT_RUNS,
    SCOPE,
    Outcome,
    ToolSettings,
    carried,
    each,
    lost,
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
from ruffshift.text import BOM

_BASE_STYLES = {"pep8": (79, 4), "google": (80, 4), "facebook": (80, 4), "yapf": (80, 2)}
_BASE_STYLES["chromium"] = _BASE_STYLES["yapf"]  # its name before yapf 0.30
_SWITCHES = "in_place diff quiet recursive parallel verbose print_modified no_local_style"
# What ruff's formatter does, where it is not to leave a knob off.
_AS_RUFF = {
    "spaces_before_comment": "2",
    "blank_lines_around_top_level_definition": "2",
    "blank_lines_between_top_level_imports_and_variables": "1",
}
_LINE_BREAKS = (
    "split_* allow_* align_closing_bracket_with_visual_indent coalesce_brackets "
    "continuation_align_style dedent_closing_brackets disable_split_list_with_comment "
    "each_dict_entry_on_separate_line force_multiline_dict indent_dictionary_value "
    "join_multiple_lines blank_line_before_nested_class_or_def blank_line_before_module_docstring "
    "space_between_ending_comma_and_closing_bracket"
)
_MAGIC_COMMA = "format.skip-magic-trailing-comma"


def _read(settings: ToolSettings) -> RuffEquivalent:
    _take_style_argument(settings)
    base = settings.text("based_on_style", "pep8").lower()
    if base not in _BASE_STYLES:
        raise settings.invalid("based_on_style", f"one of {', '.join(_BASE_STYLES)}")
    width, indent = _BASE_STYLES[base]
    settings.assume({"column_limit": width, "indent_width": indent}, f"the {base} style")
    origin, patterns = ignored_patterns(settings.tree.read)
    if patterns:
        settings.update({"ignore_patterns": patterns}, origin)
    ignored = settings.words("ignore_patterns", "exclude", separators="\n")
    options = {
        "indent-width": settings.number("indent_width"),
        "format.indent-style": "tab" if settings.flag("use_tabs") else "space",
    }
    if settings.flag("disable_ending_comma_heuristic"):
        options[_MAGIC_COMMA] = True
    return RuffEquivalent(
        width=settings.number("column_limit"),
        options=options,
        outcomes=_same_in_ruff(settings),
        skips=fnmatcher(ignored),
        skip_globs=as_globs(ignored),
    )


def _same_in_ruff(settings: ToolSettings) -> dict[str, Outcome]:
    as_ruff = _AS_RUFF | {"continuation_indent_width": settings.text("indent_width")}
    same = as_ruff.keys() - settings.differing_from(as_ruff)
    return dict.fromkeys(same, unnecessary("the formatter does the same"))


def _take_style_argument(settings: ToolSettings) -> None:
    style = settings.text("style")
    if style.startswith("{"):
        pairs = re.findall(r"""(\w+)\s*[:=]\s*("[^"]*"|'[^']*'|\w+)""", style)
        settings.update({name.lower(): value for name, value in pairs}, settings.origins["style"])
    elif style.lower() in _BASE_STYLES:
        settings.update({"based_on_style": style}, settings.origins["style"])
    elif style and "config" not in settings.given:
        raise settings.invalid("style", "a style or a file")


def ignored_patterns(read: Reader) -> tuple[str, list[str]]:
    """The name of a file that lists any, and the patterns. Yapf looks only where it runs."""
    lines = (read_text(read, ".yapfignore") or "").removeprefix(BOM).splitlines()
    patterns = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    origin = ".yapfignore" if patterns else "pyproject.toml"
    pyproject = toml.parse(read_text(read, "pyproject.toml") or "", "pyproject.toml")
    patterns += toml.lookup(pyproject, ("tool", "yapfignore", "ignore_patterns"), [])
    return origin, [pattern.removeprefix("./") for pattern in patterns]


def _mode(arguments: Arguments) -> Mode | None:
    if arguments.has("in_place"):
        return Mode.FIX
    if arguments.has("diff", "quiet"):
        return Mode.CHECK
    return None


YAPF = Tool(
    name="yapf",
    role=Role.FORMAT,
    read=_read,
    table={
        **each("based_on_style style config", carried(None, "gives the width and the indent")),
        "column_limit": carried("line-length"),
        "indent_width": carried("indent-width"),
        "use_tabs": carried("format.indent-style"),
        "disable_ending_comma_heuristic": carried(_MAGIC_COMMA),
        **each(_LINE_BREAKS, unnecessary("the formatter decides where lines break")),
        **each("ignore_patterns exclude", SCOPE),
        **each(_SWITCHES, HOW_IT_RUNS),
    },
    unknown_setting=lost("ruff's layout is not configurable"),
    places=(
        ConfigPlace(".style.yapf", "style"),
        ConfigPlace(".style.yapf", "yapf"),
        ConfigPlace("setup.cfg", "yapf"),
        ConfigPlace("pyproject.toml", "tool.yapf"),
    ),
    extra_places=(
        ConfigPlace(".yapfignore", None),
        ConfigPlace("pyproject.toml", "tool.yapfignore"),
    ),
    looks_beside_files=True,
    config_options=("style", "no_local_style"),
    other_names=("yapf-diff",),
    switches=_SWITCHES.split(),
    aliases={
        "i": "in_place",
        "d": "diff",
        "q": "quiet",
        "r": "recursive",
        "p": "parallel",
        "vv": "verbose",
        "m": "print_modified",
        "e": "exclude",
        "l": "lines",
    },
    also_keeps=("isort",),  # it would wrap back the imports that ruff sorts
    command_line=CommandLine(
        step="format",
        mode=_mode,
        switches={"diff": "--diff", "quiet": "--check"},
        unsupported=("lines", "style_help"),
    ),
)
