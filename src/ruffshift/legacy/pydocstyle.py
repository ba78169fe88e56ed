"""pydocstyle."""

from collections.abc import Set
from dataclasses import replace
from typing import Any

from ruffshift.config.ruff_config import selects
from ruffshift.legacy.settings import (
    HOW_IT_RUNS,
    SCOPE,
    Outcome,
    ToolSettings,
    approximated,
    carried,
    each,
    lost,
    unnecessary,
)
from ruffshift.legacy.tool import CommandLine, ConfigPlace, Mode, Role, RuffEquivalent, Tool, always

CONVENTION = "lint.pydocstyle.convention"
_INI_FILES = (".pydocstyle", ".pydocstyle.ini", ".pydocstylerc", ".pydocstylerc.ini")
_RUNNING_FLAGS = "explain source debug verbose count"
_IGNORE_DECORATORS = "lint.pydocstyle.ignore-decorators"
_FULL_NAMES = {
    "property": "property",
    "overload": "typing.overload",
    "override": "typing.override",
    "wraps": "functools.wraps",
    "cached_property": "functools.cached_property",
    "abstractmethod": "abc.abstractmethod",
    "fixture": "pytest.fixture",
}


def every_rule(settings: ToolSettings) -> frozenset[str]:
    """Ruff's `ALL` leaves out D213, which contradicts D212."""
    return frozenset(r for r in settings.ruff.stable_rules() if selects("D", r)) | {"D213"}


def consistent(rules: Set[str]) -> frozenset[str]:
    if "D212" in rules:
        return frozenset(rules - {"D213"})
    return frozenset(rules)


def convention_rules(settings: ToolSettings, name: str) -> frozenset[str]:
    """The D rules of the convention that the setting `name` gives."""
    convention = settings.text(name).lower()
    if convention not in ("pep257", "numpy", "google"):
        raise settings.invalid(name, "pep257, numpy or google")
    rules = settings.ruff.isolated_rules("--select=D", f"--config={CONVENTION}='{convention}'")
    if convention == "pep257":
        return rules - {"D418"}  # only ruff's has it
    return rules


def ignored_decorators(settings: ToolSettings) -> tuple[Outcome, list[str] | None]:
    """Pydocstyle takes a regex, and ruff takes full names."""
    names = []
    choices = settings.text("ignore_decorators").strip("^$()").replace("\\.", ".").split("|")
    for choice in choices:
        if choice in _FULL_NAMES:
            names.append(_FULL_NAMES[choice])
        elif "." in choice and all(map(str.isidentifier, choice.split("."))):
            names.append(choice)
    note = "ruff's `ignore-decorators` takes full names, not a regex"
    if not names:
        return lost(note), None
    if len(names) < len(choices):
        return approximated(note, _IGNORE_DECORATORS), names
    return carried(_IGNORE_DECORATORS), names


def _rules(settings: ToolSettings) -> tuple[frozenset[str], str | None]:
    """Also the convention, if one counts. Each config, and then the command, builds on the last."""
    every = every_rule(settings)

    def named(layer: ToolSettings, name: str) -> frozenset[str]:
        prefixes = tuple(layer.codes(name))
        return frozenset(rule for rule in every if rule.startswith(prefixes))

    rules: frozenset[str] = frozenset()
    convention = None
    for values in [{"convention": "pep257"}, *settings.layers]:
        layer = replace(settings, given=dict(values))
        if "ignore" in values:
            rules, convention = every - named(layer, "ignore"), None
        elif "select" in values:
            rules, convention = named(layer, "select"), None
        elif "convention" in values:
            rules = convention_rules(layer, "convention")
            convention = layer.text("convention").lower()
        rules = (rules | named(layer, "add_select")) - named(layer, "add_ignore")
    return consistent(rules), convention


def _read(settings: ToolSettings) -> RuffEquivalent:
    options: dict[str, Any] = {}
    outcomes = {}
    rules, convention = _rules(settings)
    if convention:
        settings.assume({"convention": convention})
        options[CONVENTION] = convention
    else:
        outcomes["convention"] = unnecessary("`select` or `ignore` replaced it")
    if settings.text("ignore_decorators"):
        outcomes["ignore_decorators"], names = ignored_decorators(settings)
        if names:
            options[_IGNORE_DECORATORS] = names
    if decorators := settings.words("property_decorators"):
        options["lint.pydocstyle.property-decorators"] = decorators
    settings.assume({"match": r"(?!test_).*\.py", "match_dir": r"[^\.].*"})
    match = settings.matcher("match", "fullmatch")
    match_dir = settings.matcher("match_dir", "match")

    def skips(path: str) -> bool:
        *directories, name = path.split("/")
        if settings.walks and not all(map(match_dir, directories)):
            return True
        return not match(name)

    return RuffEquivalent(
        options=options, rules=rules, skips=skips, skip_globs=["test_*.py"], outcomes=outcomes
    )


PYDOCSTYLE = Tool(
    name="pydocstyle",
    role=Role.LINT,
    read=_read,
    table={
        "convention": carried(CONVENTION),
        **each("select ignore add_select add_ignore", carried(None, "the same D rules are on")),
        "property_decorators": carried("lint.pydocstyle.property-decorators"),
        **each("match match_dir", SCOPE),
        "ignore_decorators": carried(_IGNORE_DECORATORS, "if it lists full or well-known names"),
        **each(f"{_RUNNING_FLAGS} inherit config", HOW_IT_RUNS),
    },
    places=(
        *(ConfigPlace(file, "pydocstyle") for file in ("setup.cfg", "tox.ini", *_INI_FILES)),
        *(ConfigPlace(file, "pep257") for file in ("setup.cfg", "tox.ini")),
        ConfigPlace("pyproject.toml", "tool.pydocstyle"),
        ConfigPlace(".pep257", "pep257"),
    ),
    looks_beside_files=True,
    inherits=True,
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
