"""yapf."""

import re

from ruffshift.config import toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.legacy.tool import (
    HOW_IT_RUNS,
    SCOPE,
    Place,
    Reading,
    Role,
    Tool,
    ToolSettings,
    as_globs,
    carried,
    each,
    fnmatcher,
    lost,
)
from ruffshift.text import BOM

_BASE_STYLES = {"pep8": (79, 4), "google": (80, 4), "facebook": (80, 4), "yapf": (80, 2)}
_SWITCHES = "in_place diff quiet recursive parallel verbose print_modified no_local_style"


def _read(values: ToolSettings) -> Reading:
    _take_style_argument(values)
    base = values.text("based_on_style", "pep8").lower()
    if base not in _BASE_STYLES:
        raise values.invalid("based_on_style", f"one of {', '.join(_BASE_STYLES)}")
    width, indent = _BASE_STYLES[base]
    values.assume({"column_limit": width, "indent_width": indent}, f"the {base} style")
    _take_ignore_files(values)
    ignored = values.words("ignore_patterns", "exclude", separators="\n")
    return Reading(
        width=values.number("column_limit"),
        options={
            "indent-width": values.number("indent_width"),
            "format.indent-style": "tab" if values.flag("use_tabs") else "space",
        },
        skips=fnmatcher(ignored),
        skip_globs=as_globs(ignored),
    )


def _take_style_argument(values: ToolSettings) -> None:
    style = values.text("style")
    if style.startswith("{"):
        pairs = re.findall(r"""(\w+)\s*[:=]\s*("[^"]*"|'[^']*'|\w+)""", style)
        values.update({name.lower(): value for name, value in pairs}, values.origins["style"])
    elif style.lower() in _BASE_STYLES:
        values.update({"based_on_style": style}, values.origins["style"])
    elif style and "config" not in values.given:
        raise values.invalid("style", "a style or a file")


def _take_ignore_files(values: ToolSettings) -> None:
    origin, patterns = ignored_patterns(values.project.read)
    if patterns:
        values.update({"ignore_patterns": patterns}, origin)


def ignored_patterns(read: Reader) -> tuple[str, list[str]]:
    """A file that lists them, and the patterns of both. Yapf reads only those where it runs."""
    lines = (read_text(read, ".yapfignore") or "").removeprefix(BOM).splitlines()
    patterns = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    origin = ".yapfignore" if patterns else "pyproject.toml"
    pyproject = toml.parse(read_text(read, "pyproject.toml") or "", "pyproject.toml")
    patterns += toml.lookup(pyproject, ("tool", "yapfignore", "ignore_patterns"), [])
    return origin, [pattern.removeprefix("./") for pattern in patterns]


YAPF = Tool(
    name="yapf",
    role=Role.FORMAT,
    read=_read,
    table={
        **each("based_on_style style config", carried(None, "gives the width and the indent")),
        "column_limit": carried("line-length"),
        "indent_width": carried("indent-width"),
        "use_tabs": carried("format.indent-style"),
        **each("ignore_patterns exclude", SCOPE),
        **each(_SWITCHES, HOW_IT_RUNS),
    },
    otherwise=lost("ruff's layout is not configurable"),
    places=(
        Place(".style.yapf", "style"),
        Place(".style.yapf", "yapf"),
        Place("setup.cfg", "yapf"),
        Place("pyproject.toml", "tool.yapf"),
    ),
    extra_places=(Place(".yapfignore", None), Place("pyproject.toml", "tool.yapfignore")),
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
    },
)
