"""flake8."""

import re
from collections.abc import Sequence
from typing import Any

from ruffshift.config import ini
from ruffshift.config.reading import read_text
from ruffshift.config.renamed_rules import COVERED_BY
from ruffshift.config.ruff_config import RuffConfig, selects
from ruffshift.legacy import (
    flake8_ignores,
    flake8_narrowing,
    flake8_options,
    flake8_plugins,
    pydocstyle,
)
from ruffshift.legacy.flake8_plugins import Plugins
from ruffshift.legacy.flake8_selection import has_limit, is_checked, is_reported
from ruffshift.legacy.settings import (
    HOW_IT_RUNS,
    SCOPE,
    Fate,
    Outcome,
    ToolSettings,
    approximated,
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
    always,
    as_globs,
    first_file,
    fnmatcher,
)
from ruffshift.model import LONG_LINE
from ruffshift.paths import join

_FILES = ("setup.cfg", "tox.ini", ".flake8")
_CORE_PACKAGES = ("pyflakes", "pycodestyle", "mccabe")
_READ_PYPROJECT = ("flake8-pyproject", "pyproject-flake8")
_LAYOUT_CODE = re.compile(r"[EW]([123]\d*|50[234]|70[14]|5)?")
# Ruff's formatter writes what these reject.
_CONFLICTING = ["E12", "E131", "E203", "E231", "E501", "E701", "E704", "W503"]
_RUNNING_FLAGS = "count statistics show_source verbose quiet tee benchmark isolated no_show_source"
_OTHER_FLAGS = "exit_zero hang_closing doctests disable_noqa"
_LIMIT_OPTIONS = {
    "max_complexity": "lint.mccabe.max-complexity",
    "max_doc_length": "lint.pycodestyle.max-doc-length",
}


def _reads(settings: ToolSettings, present: Sequence[ConfigPlace]) -> Sequence[ConfigPlace]:
    in_toml = [place for place in present if place.file.endswith(".toml")]
    in_ini = [place for place in present if place not in in_toml]
    if in_toml and any(name in settings.packages for name in _READ_PYPROJECT):
        return in_toml
    if len(in_ini) > 1 and settings.version_of("flake8") < (5,):
        return in_ini
    return first_file(settings, present)


def _read(settings: ToolSettings) -> RuffEquivalent:
    plugins = flake8_plugins.identify(settings, _local_plugins(settings))
    checked = {code for code, owner in plugins.owners.items() if is_checked(settings, code, owner)}
    rules = {ours for ours, theirs in plugins.codes.items() if theirs in checked}
    settings.assume({"max_line_length": 79, "checks": "pycodestyle and pyflakes"})
    _assume_plugins_defaults(settings, plugins, rules)
    if "flake8-docstrings" in plugins.taken:
        rules = {rule for rule in rules if not selects("D", rule)} | _docstring_rules(settings)

    width = settings.number("max_line_length")
    if "B950" in checked and LONG_LINE not in rules:
        rules.add(LONG_LINE)
        width = int(width * 1.1)  # bugbear's version of the rule allows a tenth more
    if "B001" in checked:  # teams ignore E722 only because it says the same
        rules.add("E722")
    covered = [code for code, rule in COVERED_BY.items() if rule in rules]
    lacking = checked.difference(plugins.codes.values(), covered)
    excluded = settings.words("exclude", "extend_exclude")
    names = [pattern for pattern in excluded if "/" not in pattern]
    rooted = [join(settings.directory, pattern) for pattern in excluded if "/" in pattern]
    has_name, has_path = fnmatcher(names, by_name=True), fnmatcher(rooted)
    installed = [*plugins.outcomes, *settings.project_packages]
    options, outcomes = _options(settings, plugins, rules)
    runs = []
    for tool, code in (("isort", "I001"), ("black", "BLK100")):
        if f"flake8-{tool}" in plugins.outcomes and is_reported(settings, code):
            runs.append(tool)
    equivalent = RuffEquivalent(
        options=options,
        width=width,
        rules=frozenset(rules),
        lacking={code: plugins.owners[code] for code in sorted(lacking)},
        added=frozenset(rules & plugins.newer),
        old_codes={ours: theirs for ours, theirs in plugins.codes.items() if ours != theirs},
        skips=lambda path: has_name(path) or has_path(path),
        skip_globs=as_globs(names, by_name=True) + as_globs(rooted),
        outcomes=_outcomes(settings, plugins) | outcomes | plugins.outcomes,
        packages=[*flake8_plugins.taken_over(installed, settings.ruff), *_CORE_PACKAGES],
        runs=runs,
    )
    equivalent = flake8_ignores.with_per_file_ignores(settings, plugins, equivalent)
    claimed = {*outcomes, *plugins.outcomes}
    unclaimed = [name for name in settings.given if not (FLAKE8.knows(name) or name in claimed)]
    return flake8_narrowing.to_foreign_plugins(settings, plugins, equivalent, unclaimed)


def _assume_plugins_defaults(settings: ToolSettings, plugins: Plugins, rules: set[str]) -> None:
    """Those that are not ruff's."""
    settings.assume(dict.fromkeys(plugins.outcomes, "plugin"), "its dependencies")
    if "flake8-docstrings" in plugins.taken:
        settings.assume({"docstring_convention": "pep257"})
    if "Q000" in rules and "quotes" not in settings.given:
        settings.assume({"inline_quotes": "single"})
    for rule, kind in (("PT001", "fixture"), ("PT023", "mark")):
        if rule in rules and settings.version_of("flake8-pytest-style") < (2,):
            settings.assume({f"pytest_{kind}_no_parentheses": False})


def _local_plugins(settings: ToolSettings) -> dict[str, list[str]]:
    found = {}
    for path in dict.fromkeys(settings.origins.values()):
        text = read_text(settings.tree.read, path) or ""
        if not path.endswith(".toml") and ini.has_section(text, "flake8:local-plugins"):
            listed = ini.parse(text, path)["flake8:local-plugins"].get("extension", "")
            for code in re.findall(r"(\w+)\s*=", listed):
                found[code] = [code]
    return found


def _docstring_rules(settings: ToolSettings) -> frozenset[str]:
    rules = pydocstyle.every_rule(settings)
    if settings.text("docstring_convention") != "all":
        rules = pydocstyle.convention_rules(settings, "docstring_convention")
    return pydocstyle.consistent({rule for rule in rules if is_reported(settings, rule)})


def _options(
    settings: ToolSettings, plugins: Plugins, rules: set[str]
) -> tuple[dict[str, Any], dict[str, Outcome]]:
    """Ruff's options, and what becomes of each setting that a plugin of ruff's reads."""
    options: dict[str, Any] = {}
    for name, option in _LIMIT_OPTIONS.items():
        if has_limit(settings, name):
            options[option] = settings.number(name)
    if builtins := settings.words("builtins", separators=r"[,\s]"):
        options["builtins"] = builtins
    outcomes: dict[str, Outcome] = {}
    active = {plugins.owners.get(plugins.codes.get(rule, rule)) for rule in rules}
    for package in plugins.taken:
        for name, outcome, value in flake8_options.of_plugin(settings, package):
            if package not in active:
                outcome = unnecessary("its plugin's checks were off")
            elif outcome.fate is Fate.LOST and settings.text(name).lower() in ("", "false"):
                outcome = unnecessary("it was off")
            if outcome.option and value is not None:
                options[outcome.option] = value
            if outcome.option or name not in outcomes:  # two plugins may read the same one
                outcomes[name] = outcome
    return options, outcomes


def _outcomes(settings: ToolSettings, plugins: Plugins) -> dict[str, Outcome]:
    """What is lost if flake8 goes, apart from the options of ruff's plugins."""
    outcomes = {}
    if not settings.flag("doctests"):
        outcomes["doctests"] = unnecessary("it was off")
    if settings.words("filename") == ["*.py"]:
        outcomes["filename"] = unnecessary("it is the default")
    appended = [join("", path) for path in settings.words("append_config")]
    if not all(path in settings.tree.paths for path in appended):
        outcomes["append_config"] = lost("that file is not in the repository")
    if settings.packages is not settings.project_packages or "flake8" in settings.packages:
        not_read = unnecessary("no plugin that was installed reads it")
        return outcomes | {name: not_read for name in settings.given if not FLAKE8.knows(name)}
    # Nothing says how flake8 is installed, so it may have had plugins that are not listed.
    for name in ("select", "extend_select"):
        unmatched = []
        for code in settings.codes(name):
            is_known = any(known.startswith(code) for known in plugins.owners)
            if not (_LAYOUT_CODE.fullmatch(code) or is_known):
                unmatched.append(code)
        if unmatched:
            outcomes[name] = approximated(f"no ruff rule is on for {', '.join(unmatched)}")
    return outcomes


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
        "exit_zero": carried(None, "that run keeps it, and its rules stay on its command line"),
        "checks": carried(
            None,
            "ruff's E, W and F rules; the formatter replaces the layout checks (E1, E2, E3, W3)",
        ),
        **each("select ignore extend_select extend_ignore", carried(None, "the same rules are on")),
        "per_file_ignores": carried("lint.per-file-ignores"),
        **each("exclude extend_exclude", SCOPE),
        "max_line_length": carried(
            "lint.pycodestyle.max-line-length", "never less than the formatter's width"
        ),
        "max_doc_length": carried("lint.pycodestyle.max-doc-length"),
        "max_complexity": carried("lint.mccabe.max-complexity"),
        "builtins": carried("builtins"),
        "enable_extensions": carried(None, "those plugins' rules are on"),
        "doctests": approximated("ruff does not check doctests; the imports that they use stay"),
        "filename": lost("ruff checks every Python file"),
        "append_config": carried(None, "the settings in that file count too"),
        **each("hang_closing indent_size", unnecessary("the formatter decides the layout")),
        **each(f"{_RUNNING_FLAGS} config jobs format color output_file toml_config", HOW_IT_RUNS),
        "require_plugins": unnecessary("ruff has its rules built in"),
    },
    places=(
        *(ConfigPlace(file, "flake8") for file in _FILES),
        ConfigPlace("pyproject.toml", "tool.flake8"),
    ),
    reads=_reads,
    config_options=("config", "toml_config", "isolated"),
    appends_config="append_config",
    other_names=("pflake8", "flake8p", "pyproject-flake8"),
    other_hooks=("hacking",),
    switches=f"{_RUNNING_FLAGS} {_OTHER_FLAGS} {flake8_options.SWITCHES}".split(),
    aliases={"v": "verbose", "q": "quiet", "j": "jobs"},
    unwalked=(".eggs", "*.egg", ".nox", ".tox"),
    verbatim_settings=("copyright_regexp", "copyright_author", "eradicate_whitelist_extend"),
    stub_plugin="flake8-pyi",
    replaces_unwalked="exclude",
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
