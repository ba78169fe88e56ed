"""pydocstyle."""

from typing import Any

from ruffshift.config.ruff_config import selects
from ruffshift.legacy.settings import HOW_IT_RUNS, SCOPE, ToolSettings, carried, each, lost
from ruffshift.legacy.tool import CommandLine, ConfigPlace, Mode, Role, RuffEquivalent, Tool, always

CONVENTION = "lint.pydocstyle.convention"
_INI_FILES = (".pydocstyle", ".pydocstyle.ini", ".pydocstylerc", ".pydocstylerc.ini")
_RUNNING_FLAGS = "explain source debug verbose count"


def convention_rules(settings: ToolSettings, name: str) -> frozenset[str]:
    """The D rules of the convention that the setting `name` gives."""
    convention = settings.text(name).lower()
    if convention not in ("pep257", "numpy", "google"):
        raise settings.invalid(name, "pep257, numpy or google")
    return settings.ruff.isolated_rules("--select=D", f"--config={CONVENTION}='{convention}'")


def _read(settings: ToolSettings) -> RuffEquivalent:
    every = frozenset(rule for rule in settings.ruff.stable_rules() if selects("D", rule))

    def named(name: str) -> frozenset[str]:
        prefixes = tuple(settings.codes(name))
        return frozenset(rule for rule in every if rule.startswith(prefixes))

    options: dict[str, Any] = {}
    if "select" in settings.given:
        rules = named("select")
    elif "ignore" in settings.given:
        rules = every - named("ignore")
    else:
        settings.assume({"convention": "pep257"})
        rules = convention_rules(settings, "convention")
        options[CONVENTION] = settings.text("convention").lower()
    if decorators := settings.words("property_decorators"):
        options["lint.pydocstyle.property-decorators"] = decorators
    settings.assume({"match": r"(?!test_).*\.py", "match_dir": r"[^\.].*"})
    match = settings.regex("match")
    match_dir = settings.regex("match_dir")

    def skips(path: str) -> bool:
        *directories, name = path.split("/")
        if settings.walks and not all(map(match_dir.match, directories)):
            return True
        return not match.fullmatch(name)

    rules = (rules | named("add_select")) - named("add_ignore")
    return RuffEquivalent(options=options, rules=rules, skips=skips, skip_globs=["test_*.py"])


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
        *(ConfigPlace(file, "pydocstyle") for file in ("setup.cfg", "tox.ini", *_INI_FILES)),
        ConfigPlace("pyproject.toml", "tool.pydocstyle"),
    ),
    looks_beside_files=True,
    config_options=("config",),
    switches=_RUNNING_FLAGS.split(),
    aliases={"e": "explain", "s": "source", "d": "debug", "v": "verbose"},
    only_reports=True,
    command_line=CommandLine(
        step="check",  # which options keep it to the D rules depends on the config
        mode=always(Mode.CHECK),
        switches={},
    ),
)
