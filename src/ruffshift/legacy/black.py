"""black, and its hook for notebooks."""

from ruffshift.config import globs
from ruffshift.legacy.tool import (
    HOW_IT_RUNS,
    SCOPE,
    Place,
    Reading,
    Role,
    Tool,
    ToolSettings,
    carried,
    each,
    lost,
    python_version,
)
from ruffshift.paths import relative_to

_RUNNING_FLAGS = "check diff color quiet verbose fast safe no_cache"
_STYLE_FLAGS = "skip_string_normalization skip_magic_trailing_comma preview unstable"
_EXCLUDES = ("exclude", "extend_exclude", "force_exclude")


def _read(values: ToolSettings) -> Reading:
    values.assume({"line_length": 88})
    excludes = [values.regex(name) for name in _EXCLUDES if values.given.get(name)]
    include = values.regex("include") if values.given.get("include") and not values.hook else None

    def skips(path: str) -> bool:
        rooted = f"/{relative_to(path, values.directory)}"
        return any(p.search(rooted) for p in excludes) or bool(
            include and not include.search(rooted)
        )

    targets = filter(None, map(python_version, values.words("target_version")))
    reading = Reading(
        width=values.number("line_length"),
        python=min(targets, default=None),
        skips=skips,
        skip_globs=[glob for pattern in excludes for glob in globs.guesses(pattern.pattern)],
    )
    if values.flag("skip_string_normalization"):
        reading.options["format.quote-style"] = "preserve"
    if values.flag("skip_magic_trailing_comma"):
        reading.options["format.skip-magic-trailing-comma"] = True
    return reading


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
    places=(Place("pyproject.toml", "tool.black"),),
    looks_beside_files=True,
    config_options=("config",),
    other_names=("black-jupyter",),
    hook_types={"types_or": ["python", "pyi"]},
    switches=f"{_RUNNING_FLAGS} {_STYLE_FLAGS} experimental_string_processing".split(),
    aliases={
        "l": "line_length",
        "t": "target_version",
        "S": "skip_string_normalization",
        "C": "skip_magic_trailing_comma",
        "q": "quiet",
        "v": "verbose",
    },
    agree=lambda values, config: values.unless_so({"line_length": config.width}),
)
