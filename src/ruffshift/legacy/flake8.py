"""flake8."""

import re
from dataclasses import replace
from typing import Any

from ruffshift.config import ini
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import RuffConfig, selects
from ruffshift.legacy import flake8_plugins, pydocstyle
from ruffshift.legacy.flake8_plugins import Plugins
from ruffshift.legacy.settings import (
    HOW_IT_RUNS,
    SCOPE,
    Outcome,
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
    always,
    as_globs,
    escape_braces,
    fnmatcher,
)
from ruffshift.model import LONG_LINE
from ruffshift.paths import join

_FILES = ("setup.cfg", "tox.ini", ".flake8")
_CORE_PACKAGES = ("pyflakes", "pycodestyle", "mccabe")
_DEFAULT_IGNORE = ["E121", "E123", "E126", "E226", "E24", "E704", "W503", "W504"]
_OPT_IN = ["B9"]  # bugbear adds these to the default ignore list
_LAYOUT_CODE = re.compile(r"[EW]([123]\d*|50[234]|70[14]|5)?")
_LAYOUT_PREFIXES = ["E1", "E2", "E3", "E5", "W1", "W2", "W3", "W5"]
# Ruff's formatter writes what these reject.
_CONFLICTING = ["E12", "E131", "E203", "E231", "E501", "E701", "E704", "W503"]
_RUNNING_FLAGS = "count statistics show_source verbose quiet tee benchmark isolated no_show_source"
_BANNED = "lint.flake8-tidy-imports.banned-api"
_BAN_RELATIVE = "lint.flake8-tidy-imports.ban-relative-imports"
_LIMIT_OPTIONS = {
    "max_complexity": "lint.mccabe.max-complexity",
    "max_doc_length": "lint.pycodestyle.max-doc-length",
}
_LIST_OPTIONS = {
    "builtins": "builtins",
    "extend_immutable_calls": "lint.flake8-bugbear.extend-immutable-calls",
    "ignore_names": "lint.pep8-naming.ignore-names",
    "classmethod_decorators": "lint.pep8-naming.classmethod-decorators",
    "staticmethod_decorators": "lint.pep8-naming.staticmethod-decorators",
    "builtins_ignorelist": "lint.flake8-builtins.ignorelist",
}


def is_reported(settings: ToolSettings, code: str) -> bool:
    """Flake8's decision: what is written beats a default, and then the longer prefix wins."""

    def rank(written: list[str], defaults: list[str]) -> tuple[bool, int]:
        is_written = code.startswith(tuple(written))
        lengths = [len(prefix) for prefix in written + defaults if code.startswith(prefix)]
        return is_written, max(lengths, default=0)

    default_select = []
    if "select" not in settings.given:
        default_select = [code[0]]
    default_ignore = []
    if "ignore" not in settings.given:
        default_ignore = _DEFAULT_IGNORE + _OPT_IN
    selected = rank(settings.codes("select", "extend_select"), default_select)
    ignored = rank(settings.codes("ignore", "extend_ignore"), default_ignore)
    return selected > ignored


def _read(settings: ToolSettings) -> RuffEquivalent:
    plugins = _installed_plugins(settings)
    settings.assume({"max_line_length": 79, "checks": "pycodestyle and pyflakes"})
    settings.assume(dict.fromkeys(plugins.outcomes, "plugin"), "its dependencies")
    if "flake8-docstrings" in plugins.outcomes:
        settings.assume({"docstring_convention": "pep257"})

    width = settings.number("max_line_length")
    rules = _rules(settings, plugins)
    uses_b950 = "flake8-bugbear" in plugins.outcomes and is_reported(settings, "B950")
    if uses_b950 and LONG_LINE not in rules:
        rules.add(LONG_LINE)
        width = int(width * 1.1)  # bugbear's version of the rule allows a tenth more
    excluded = [_rooted(settings, p) for p in settings.words("exclude", "extend_exclude")]
    installed = [*plugins.outcomes, *settings.project_packages]
    equivalent = RuffEquivalent(
        options=_options(settings, plugins),
        width=width,
        rules=frozenset(rules),
        per_file_ignores=_per_file_ignores(settings, plugins),
        skips=fnmatcher(excluded, by_name=True),
        skip_globs=as_globs(excluded, by_name=True),
        outcomes={**plugins.outcomes, **_unmatched_codes(settings, plugins)},
        packages=[*flake8_plugins.taken_over(installed, settings.ruff), *_CORE_PACKAGES],
    )
    return _narrowed_to_foreign_plugins(settings, plugins, equivalent) or equivalent


def _rooted(settings: ToolSettings, pattern: str) -> str:
    if "/" in pattern.rstrip("/"):
        return join(settings.directory, pattern)
    return pattern


def _installed_plugins(settings: ToolSettings) -> Plugins:
    if settings.invocation and settings.invocation.packages is not None:
        packages = settings.invocation.packages
    else:
        packages = flake8_plugins.among(settings.project_packages)
    plugins = flake8_plugins.identify(packages, settings.ruff)
    foreign = dict(plugins.foreign)
    for path in dict.fromkeys(settings.origins.values()):
        text = read_text(settings.tree.read, path) or ""
        if not path.endswith(".toml") and ini.has_section(text, "flake8:local-plugins"):
            listed = ini.parse(text, path)["flake8:local-plugins"].get("extension", "")
            for code in re.findall(r"(\w+)\s*=", listed):
                foreign[code] = code
    return replace(plugins, foreign=foreign)


def _has_limit(settings: ToolSettings, name: str) -> bool:
    return name in settings.given and settings.number(name) >= 0


def _convention(settings: ToolSettings, plugins: Plugins) -> str | None:
    convention = settings.text("docstring_convention")
    if "flake8-docstrings" not in plugins.outcomes or convention == "all":
        return None
    return convention.lower()


def _rules(settings: ToolSettings, plugins: Plugins) -> set[str]:
    rules = {ours for ours, theirs in plugins.codes.items() if is_reported(settings, theirs)}
    if not _has_limit(settings, "max_complexity"):
        rules.discard("C901")  # with no limit flake8 does not check, where ruff would take 10
    if settings.text("ban_relative_imports", "false").lower() == "false":
        rules.discard("TID252")
    if _convention(settings, plugins) is not None:
        docstring_rules = {rule for rule in rules if selects("D", rule)}
        rules -= docstring_rules - pydocstyle.convention_rules(settings, "docstring_convention")
    return rules


def _options(settings: ToolSettings, plugins: Plugins) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, option in _LIMIT_OPTIONS.items():
        if _has_limit(settings, name):
            options[option] = settings.number(name)
    for name, option in _LIST_OPTIONS.items():
        if words := settings.words(name, separators=r"[,\s]"):
            options[option] = words
    if "flake8-tidy-imports" in plugins.outcomes:
        options |= _import_bans(settings)
    if "flake8-quotes" in plugins.outcomes:
        quote = str(settings.given.get("inline_quotes", "single")).strip().lower()
        options["format.quote-style"] = "double" if quote in ('"', "double") else "single"
    if convention := _convention(settings, plugins):
        options[pydocstyle.CONVENTION] = convention
    return options


def _import_bans(settings: ToolSettings) -> dict[str, Any]:
    options: dict[str, Any] = {}
    relative = settings.text("ban_relative_imports", "false").lower()
    if relative == "parents":
        options[_BAN_RELATIVE] = "parents"
    elif relative != "false":
        options[_BAN_RELATIVE] = "all"
    for line in str(settings.given.get("banned_modules", "")).splitlines():
        module, equals, why = line.partition("=")
        if equals:
            banned = options.setdefault(_BANNED, {})
            banned[module.strip().removesuffix(".*")] = {"msg": why.strip()}
    return options


def _per_file_ignores(settings: ToolSettings, plugins: Plugins) -> dict[str, set[str]]:
    """The setting is a run of entries such as `a.py b.py: E1, E2`."""
    text = "\n".join(settings.words("per_file_ignores", separators="\n"))
    ignores: dict[str, set[str]] = {}
    patterns: list[str] = []
    in_codes = False
    for word in re.findall(r"[^\s:,]+|:", text):
        if word == ":":
            in_codes = True
        elif in_codes and re.fullmatch(r"[A-Z]+\d*", word):
            for pattern in patterns:
                ignores.setdefault(pattern, set()).update(plugins.rules_under(word))
        else:
            if in_codes:  # the next entry starts
                patterns = []
                in_codes = False
            pattern = escape_braces(_rooted(settings, word))
            if "/" in word and "/" not in pattern:
                pattern = f"./{pattern}"
            patterns.append(pattern)
    return ignores


def _unmatched_codes(settings: ToolSettings, plugins: Plugins) -> dict[str, Outcome]:
    """What is lost if flake8 goes."""
    outcomes = dict.fromkeys(plugins.foreign, unnecessary("`select` leaves its codes off"))
    for name in ("select", "extend_select"):
        unmatched = []
        for code in settings.codes(name):
            if not (_LAYOUT_CODE.fullmatch(code) or code == "B950" or plugins.rules_under(code)):
                unmatched.append(code)
        if unmatched:
            outcomes[name] = approximated(f"no ruff rule is on for {', '.join(unmatched)}")
    return outcomes


def _narrowed_to_foreign_plugins(
    settings: ToolSettings, plugins: Plugins, equivalent: RuffEquivalent
) -> RuffEquivalent | None:
    """Flake8 stays for the plugins that ruff lacks. None if no such plugin reports anything."""
    prefixes = {re.sub(r"(\d)\d*", r"\1", code) for code in plugins.codes.values()}
    taken = sorted(prefixes.union(_LAYOUT_PREFIXES))  # by ruff, such as F4
    families = {prefix[:-1] for prefix in taken}

    def foreign_codes(name: str) -> list[str]:
        codes = settings.codes(name)
        return [c for c in codes if c not in families and not c.startswith(tuple(taken))]

    selected = foreign_codes("select")
    if not plugins.foreign or ("select" in settings.given and not selected):
        return None
    known = [prefix for prefix in plugins.foreign.values() if prefix]
    if selected:
        narrowed = {"select": selected}
    elif len(known) == len(plugins.foreign):
        narrowed = {"select": known}
    else:
        ignored = [code for code in settings.codes("extend_ignore") if code not in taken]
        narrowed = {"extend_ignore": ignored + taken}
    if settings.codes("extend_select"):
        narrowed["extend_select"] = foreign_codes("extend_select")

    outcomes = dict(plugins.outcomes)
    for name in settings.given:
        if not FLAKE8.knows(name):
            outcomes.setdefault(name, carried(None, "it stays in flake8's config"))
    external = sorted({*known, *selected})
    return replace(equivalent, narrowed_settings=narrowed, external=external, outcomes=outcomes)


def _settings_if_kept(settings: ToolSettings, config: RuffConfig) -> dict[str, Any]:
    # The formatter cannot shorten every line, so the width is left to ruff.
    ignored = settings.codes("extend_ignore") + _CONFLICTING
    changes = {"extend_ignore": list(dict.fromkeys(ignored))}
    for name in ("select", "extend_select"):
        harmless = [code for code in settings.codes(name) if code not in _CONFLICTING]
        if harmless != settings.codes(name):
            changes[name] = harmless
    return changes


FLAKE8 = Tool(
    name="flake8",
    role=Role.LINT,
    read=_read,
    table={
        "exit_zero": approximated("a command keeps it; a hook now fails on what is not parked"),
        "checks": approximated(
            "ruff's E, W and F rules; the formatter replaces the layout checks (E1, E2, E3, W3)"
        ),
        **each("select ignore extend_select extend_ignore", carried(None, "the same rules are on")),
        "per_file_ignores": carried("lint.per-file-ignores"),
        **each("exclude extend_exclude", SCOPE),
        "max_line_length": carried(
            "lint.pycodestyle.max-line-length", "never less than the formatter's width"
        ),
        "max_doc_length": carried("lint.pycodestyle.max-doc-length"),
        "max_complexity": carried("lint.mccabe.max-complexity"),
        "docstring_convention": carried(pydocstyle.CONVENTION),
        "banned_modules": carried(_BANNED),
        "ban_relative_imports": carried(_BAN_RELATIVE),
        "inline_quotes": carried("format.quote-style"),
        **{name: carried(option) for name, option in _LIST_OPTIONS.items()},
        **each("hang_closing indent_size", unnecessary("the formatter decides the layout")),
        **each(f"{_RUNNING_FLAGS} config jobs format color output_file toml_config", HOW_IT_RUNS),
    },
    places=(
        *(ConfigPlace(file, "flake8") for file in _FILES),
        ConfigPlace("pyproject.toml", "tool.flake8"),
    ),
    config_options=("config", "toml_config", "isolated"),
    other_names=("pflake8", "flake8p", "pyproject-flake8"),
    switches=f"{_RUNNING_FLAGS} exit_zero hang_closing doctests disable_noqa".split(),
    aliases={"v": "verbose", "q": "quiet", "j": "jobs"},
    unwalked=(".eggs", "*.egg", ".nox", ".tox"),
    only_reports=True,
    checks_everything=True,
    settings_if_kept=_settings_if_kept,
    command_line=CommandLine(
        step="check",
        mode=always(Mode.CHECK),
        switches={"exit_zero": "--exit-zero", "disable_noqa": "--ignore-noqa"},
        unsupported=("diff", "output_file", "stdin_display_name", "bug_report", "htmldir"),
    ),
)
