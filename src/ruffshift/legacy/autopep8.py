"""autopep8."""

from collections.abc import Iterator, Sequence
from typing import Any

from ruffshift.config.arguments import Arguments
from ruffshift.config.ruff_config import RuffConfig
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

_RUNNING_FLAGS = "in_place diff recursive verbose exit_code"


def _read(settings: ToolSettings) -> RuffEquivalent:
    settings.assume({"max_line_length": 79, "indent_size": 4})
    excluded = [pattern.removeprefix("./") for pattern in settings.words("exclude")]
    return RuffEquivalent(
        width=settings.number("max_line_length"),
        options={"indent-width": settings.number("indent_size")},
        skips=fnmatcher(excluded, by_name=True),
        skip_globs=as_globs(excluded, by_name=True),
    )


def _settings_if_kept(settings: ToolSettings, config: RuffConfig) -> dict[str, Any]:
    return settings.differing_from({"max_line_length": config.width})


def _shared_places() -> Iterator[ConfigPlace]:
    for section in ("pep8", "pycodestyle", "flake8"):
        for file in ("setup.cfg", "tox.ini", ".pep8", ".flake8"):
            yield ConfigPlace(file, section, shared=True)


def _reads(settings: ToolSettings, present: Sequence[ConfigPlace]) -> Sequence[ConfigPlace]:
    """Its own table, or else all the others."""
    return [place for place in present if not place.shared] or present


def _mode(arguments: Arguments) -> Mode | None:
    if arguments.has("in_place"):
        # With --exit-code it also fails when it has changed something.
        return None if arguments.has("exit_code") else Mode.FIX
    if arguments.has("diff") and arguments.has("exit_code"):
        return Mode.CHECK
    return None


AUTOPEP8 = Tool(
    name="autopep8",
    role=Role.FORMAT,
    read=_read,
    table={
        "max_line_length": carried("line-length"),
        "indent_size": carried("indent-width"),
        "exclude": SCOPE,
        "aggressive": approximated("the formatter changes only the layout"),
        **each(
            "select ignore experimental hang_closing",
            unnecessary("the formatter decides the layout"),
        ),
        **each(f"{_RUNNING_FLAGS} jobs pep8_passes global_config config", HOW_IT_RUNS),
    },
    places=(ConfigPlace("pyproject.toml", "tool.autopep8"), *_shared_places()),
    reads=_reads,
    config_options=("global_config",),
    switches=f"{_RUNNING_FLAGS} aggressive experimental hang_closing".split(),
    aliases={"i": "in_place", "d": "diff", "r": "recursive", "a": "aggressive", "v": "verbose"},
    also_keeps=("isort",),  # it would wrap back the imports that ruff sorts
    settings_if_kept=_settings_if_kept,
    command_line=CommandLine(
        step="format",
        mode=_mode,
        switches={"diff": "--diff"},
        unsupported=("line_range", "range", "list_fixes"),
    ),
)
