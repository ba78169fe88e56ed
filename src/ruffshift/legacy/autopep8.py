"""autopep8."""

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

_RUNNING_FLAGS = "in_place diff recursive verbose exit_code"


def _read(values: ToolSettings) -> Reading:
    values.assume({"max_line_length": 79, "indent_size": 4})
    excluded = [pattern.removeprefix("./") for pattern in values.words("exclude")]
    return Reading(
        width=values.number("max_line_length"),
        options={"indent-width": values.number("indent_size")},
        skips=fnmatcher(excluded, by_name=True),
        skip_globs=as_globs(excluded, by_name=True),
    )


AUTOPEP8 = Tool(
    name="autopep8",
    role=Role.FORMAT,
    read=_read,
    table={
        "max_line_length": carried("line-length"),
        "indent_size": carried("indent-width"),
        "exclude": SCOPE,
        **each(
            "select ignore aggressive experimental hang_closing",
            lost("ruff's layout is not configurable"),
        ),
        **each(f"{_RUNNING_FLAGS} jobs pep8_passes global_config config", HOW_IT_RUNS),
    },
    places=(
        Place("pyproject.toml", "tool.autopep8"),
        *(
            Place(file, section, shared=True)
            for file in (".flake8", ".pep8", "tox.ini", "setup.cfg")
            for section in ("pep8", "pycodestyle", "flake8")
        ),
    ),
    config_options=("global_config",),
    switches=f"{_RUNNING_FLAGS} aggressive experimental hang_closing".split(),
    aliases={"i": "in_place", "d": "diff", "r": "recursive", "a": "aggressive", "v": "verbose"},
    agree=lambda values, config: values.unless_so({"max_line_length": config.width}),
)
