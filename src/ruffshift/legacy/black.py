"""black, and its hook for notebooks."""

from typing import Any

from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.settings import HOW_IT_RUNS, SCOPE, ToolSettings, carried, each, lost
from ruffshift.legacy.tool import (
    CommandLine,
    ConfigPlace,
    Mode,
    Role,
    RuffEquivalent,
    Tool,
    python_version,
)
from ruffshift.paths import relative_to

_RUNNING_FLAGS = "check diff color no_color quiet verbose fast safe no_cache"
_STYLE_FLAGS = "skip_string_normalization skip_magic_trailing_comma preview unstable"
_EXCLUDES = ("exclude", "extend_exclude", "force_exclude")


def _read(settings: ToolSettings) -> RuffEquivalent:
    settings.assume({"line_length": 88})
    names = [name for name in _EXCLUDES if settings.given.get(name)]
    # A stray `|` matches nothing in every path, and black does not count that.
    excludes = [settings.matcher(name, may_be_empty=False) for name in names]
    include = None
    if settings.given.get("include") and settings.walks:
        include = settings.matcher("include")

    def skips(path: str) -> bool:
        rooted = f"/{relative_to(path, settings.directory)}"
        if include and not include(rooted):
            return True
        return any(exclude(rooted) for exclude in excludes)

    skip_globs = []
    for name in names:
        skip_globs += globs.guesses(str(settings.given[name]))
    options: dict[str, Any] = {}
    if settings.flag("skip_string_normalization"):
        options["format.quote-style"] = "preserve"
    if settings.flag("skip_magic_trailing_comma"):
        options["format.skip-magic-trailing-comma"] = True
    targets = [python_version(word) for word in settings.words("target_version")]
    return RuffEquivalent(
        options=options,
        width=settings.number("line_length"),
        python=min(filter(None, targets), default=None),
        skips=skips,
        skip_globs=skip_globs,
    )


def _settings_if_kept(settings: ToolSettings, config: RuffConfig) -> dict[str, Any]:
    return settings.differing_from({"line_length": config.width})


def _mode(arguments: Arguments) -> Mode | None:
    if arguments.has("check"):
        return Mode.CHECK
    if arguments.has("diff"):
        return None
    return Mode.FIX


BLACK = Tool(
    name="black",
    role=Role.FORMAT,
    read=_read,
    table={
        "line_length": carried("line-length"),
        "target_version": carried("target-version", "if the project declares no version"),
        "skip_string_normalization": carried("format.quote-style"),
        "skip_magic_trailing_comma": carried("format.skip-magic-trailing-comma"),
        **each(f"include {' '.join(_EXCLUDES)}", SCOPE),
        **each(
            "preview unstable enable_unstable_feature experimental_string_processing",
            lost("black's preview style is not ruff's"),
        ),
        **each(f"{_RUNNING_FLAGS} config required_version workers", HOW_IT_RUNS),
    },
    places=(ConfigPlace("pyproject.toml", "tool.black"),),
    looks_beside_files=True,
    config_options=("config",),
    other_names=("black-jupyter",),
    file_types=("python", "pyi"),
    unwalked=("build", "dist", "_build", "buck-out", "venv", ".eggs", ".nox", ".tox"),
    replaces_unwalked="exclude",
    switches=f"{_RUNNING_FLAGS} {_STYLE_FLAGS} experimental_string_processing".split(),
    aliases={
        "l": "line_length",
        "t": "target_version",
        "S": "skip_string_normalization",
        "C": "skip_magic_trailing_comma",
        "c": "code",
        "W": "workers",
        "q": "quiet",
        "v": "verbose",
    },
    settings_if_kept=_settings_if_kept,
    command_line=CommandLine(
        step="format",
        mode=_mode,
        switches={"check": "--check", "diff": "--diff", "quiet": "--quiet"},
        unsupported=("code", "line_ranges", "stdin_filename", "pyi", "ipynb"),
    ),
)
