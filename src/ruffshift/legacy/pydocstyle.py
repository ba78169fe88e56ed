"""pydocstyle."""

from ruffshift.config.ruff_config import selects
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
)

CONVENTION = "lint.pydocstyle.convention"
_INI_FILES = (".pydocstyle", ".pydocstyle.ini", ".pydocstylerc", ".pydocstylerc.ini")
_RUNNING_FLAGS = "explain source debug verbose count"


def convention_rules(values: ToolSettings, name: str) -> frozenset[str]:
    """The D rules of the convention that the setting `name` gives."""
    convention = values.text(name).lower()
    if convention not in ("pep257", "numpy", "google"):
        raise values.invalid(name, "pep257, numpy or google")
    options = ("--isolated", "--select=D", f"--config={CONVENTION}='{convention}'")
    return values.project.ruff.enabled_rules(values.project.root, *options)


def _read(values: ToolSettings) -> Reading:
    every = {rule for rule in values.project.stable_rules if selects("D", rule)}

    def named(name: str) -> set[str]:
        prefixes = tuple(word.upper() for word in values.words(name, separators=r"[,\s]"))
        return {rule for rule in every if rule.startswith(prefixes)}

    reading = Reading()
    if "select" in values.given:
        rules = named("select")
    elif "ignore" in values.given:
        rules = every - named("ignore")
    else:
        values.assume({"convention": "pep257"})
        rules = set(convention_rules(values, "convention"))
        reading.options[CONVENTION] = values.text("convention").lower()
    reading.rules = frozenset((rules | named("add_select")) - named("add_ignore"))
    if decorators := values.words("property_decorators"):
        reading.options["lint.pydocstyle.property-decorators"] = decorators
    values.assume({"match": r"(?!test_).*\.py", "match_dir": r"[^\.].*"})
    name, directory = values.regex("match"), values.regex("match_dir")

    def skips(path: str) -> bool:
        *directories, file = path.split("/")
        unvisited = not values.hook and not all(map(directory.match, directories))
        return unvisited or not name.fullmatch(file)

    reading.skips = skips
    reading.skip_globs = ["test_*.py"]
    return reading


PYDOCSTYLE = Tool(
    name="pydocstyle",
    role=Role.LINT,
    read=_read,
    table={
        "convention": carried(CONVENTION),
        **each("select ignore add_select add_ignore", carried(None, "the same D rules are on")),
        "property_decorators": carried("lint.pydocstyle.property-decorators"),
        **each("match match_dir", SCOPE),
        "ignore_decorators": lost("ruff's `ignore-decorators` takes full names, not a regex"),
        **each(f"{_RUNNING_FLAGS} inherit config", HOW_IT_RUNS),
    },
    places=(
        *(Place(file, "pydocstyle") for file in ("setup.cfg", "tox.ini", *_INI_FILES)),
        Place("pyproject.toml", "tool.pydocstyle"),
    ),
    looks_beside_files=True,
    config_options=("config",),
    switches=_RUNNING_FLAGS.split(),
    aliases={"e": "explain", "s": "source", "d": "debug", "v": "verbose"},
)
