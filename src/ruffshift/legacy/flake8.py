"""flake8."""

import re
from typing import Any

from ruffshift.config import ini
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy import flake8_plugins, pydocstyle
from ruffshift.legacy.flake8_plugins import Plugins
from ruffshift.legacy.tool import (
    HOW_IT_RUNS,
    SCOPE,
    Place,
    Reading,
    Role,
    Tool,
    ToolSettings,
    approximated,
    as_globs,
    carried,
    each,
    fnmatcher,
    unnecessary,
)
from ruffshift.paths import join

_FILES = ("setup.cfg", "tox.ini", ".flake8")
_DEFAULT_IGNORE = ["E121", "E123", "E126", "E226", "E24", "E704", "W503", "W504"]
_OPT_IN = ["B9"]  # bugbear adds these to the default ignore list
_LAYOUT_CODE = re.compile(r"[EW]([123]\d*|50[234]|70[14]|5)?")
# Ruff's formatter writes what these reject.
_AT_ODDS = ["E12", "E131", "E203", "E231", "E501", "E701", "E704", "W503"]
_RUNNING_FLAGS = "count statistics show_source verbose quiet tee benchmark isolated no_show_source"
_BANNED = "lint.flake8-tidy-imports.banned-api"
_BAN_RELATIVE = "lint.flake8-tidy-imports.ban-relative-imports"
_LIST_OPTIONS = {
    "builtins": "builtins",
    "extend_immutable_calls": "lint.flake8-bugbear.extend-immutable-calls",
    "ignore_names": "lint.pep8-naming.ignore-names",
    "classmethod_decorators": "lint.pep8-naming.classmethod-decorators",
    "staticmethod_decorators": "lint.pep8-naming.staticmethod-decorators",
    "builtins_ignorelist": "lint.flake8-builtins.ignorelist",
}


def _codes(values: ToolSettings, *names: str) -> list[str]:
    return [code.upper() for code in values.words(*names, separators=r"[,\s]")]


def is_reported(values: ToolSettings, code: str) -> bool:
    """Flake8's decision: what is written beats a default, and then the longer prefix wins."""

    def rank(written: list[str], defaults: list[str]) -> tuple[int, int]:
        explicit = [len(prefix) for prefix in written if code.startswith(prefix)]
        implicit = [len(prefix) for prefix in defaults if code.startswith(prefix)]
        return (2 if explicit else 1 if implicit else 0), max(explicit + implicit, default=0)

    everything = [] if "select" in values.given else [code[0]]
    unwritten = [] if "ignore" in values.given else _DEFAULT_IGNORE + _OPT_IN
    selected = rank(_codes(values, "select", "extend_select"), everything)
    return selected > rank(_codes(values, "ignore", "extend_ignore"), unwritten)


def _read(values: ToolSettings) -> Reading:
    hook = values.hook
    listed = hook.settings.get("additional_dependencies", []) if hook else []
    from_environment = not hook or (hook.is_local and not listed)
    packages = flake8_plugins.among(values.project.requirements) if from_environment else listed
    plugins = flake8_plugins.identify(map(str, packages), values.project)
    _add_local_plugins(values, plugins)
    values.assume({"max_line_length": 79, "checks": "pycodestyle and pyflakes"})
    values.assume(dict.fromkeys(plugins.rows, "plugin"), "its dependencies")
    excluded = [_rooted(values, pattern) for pattern in values.words("exclude", "extend_exclude")]
    reading = Reading(
        width=values.number("max_line_length"),
        rules=frozenset(ours for ours, code in plugins.codes.items() if is_reported(values, code)),
        skips=fnmatcher(excluded, by_name=True),
        skip_globs=as_globs(excluded, by_name=True),
        rows=dict(plugins.rows),
        packages=[
            *flake8_plugins.taken_over(plugins, values.project),
            "pyflakes",
            "pycodestyle",
            "mccabe",
        ],
    )
    _read_rule_options(values, reading)
    _read_per_file_ignores(values, plugins, reading)
    _narrow(values, plugins, reading)
    return reading


def _rooted(values: ToolSettings, pattern: str) -> str:
    return join(values.directory, pattern) if "/" in pattern.rstrip("/") else pattern


def _add_local_plugins(values: ToolSettings, plugins: Plugins) -> None:
    for path in {origin for origin in values.origins.values() if not origin.endswith(".toml")}:
        text = read_text(values.project.read, path) or ""
        if ini.has_section(text, "flake8:local-plugins"):
            listed = ini.parse(text, path)["flake8:local-plugins"].get("extension", "")
            plugins.foreign |= {code: code for code in re.findall(r"(\w+)\s*=", listed)}


def _read_rule_options(values: ToolSettings, reading: Reading) -> None:
    options = reading.options
    for name, option, rule in (
        ("max_complexity", "lint.mccabe.max-complexity", "C901"),
        ("max_doc_length", "lint.pycodestyle.max-doc-length", "W505"),
    ):
        if name in values.given and values.number(name) >= 0:
            options[option] = values.number(name)
        elif rule == "C901":  # with no limit flake8 does not check, where ruff would take 10
            reading.rules -= {rule}
    for name, option in _LIST_OPTIONS.items():
        if words := values.words(name, separators=r"[,\s]"):
            options[option] = words
    uses_b950 = "flake8-bugbear" in reading.rows and is_reported(values, "B950")
    if uses_b950 and "E501" not in reading.rules:
        reading.rules |= {"E501"}  # bugbear's version of it allows a tenth more
        reading.width = int(values.number("max_line_length") * 1.1)
    if "flake8-tidy-imports" in reading.rows:
        _read_banned_imports(values, reading)
    if "flake8-quotes" in reading.rows:
        quote = str(values.given.get("inline_quotes", "single")).strip().lower()
        options["format.quote-style"] = "double" if quote in ('"', "double") else "single"
    if "flake8-docstrings" in reading.rows and values.text("docstring_convention") != "all":
        values.assume({"docstring_convention": "pep257"})
        convention = pydocstyle.convention_rules(values, "docstring_convention")
        reading.rules -= {r for r in reading.rules if re.match(r"D\d", r)} - convention
        options[pydocstyle.CONVENTION] = values.text("docstring_convention").lower()


def _read_banned_imports(values: ToolSettings, reading: Reading) -> None:
    relative = values.text("ban_relative_imports", "false").lower()
    if relative == "false":
        reading.rules -= {"TID252"}
    else:
        reading.options[_BAN_RELATIVE] = "parents" if relative == "parents" else "all"
    lines = str(values.given.get("banned_modules", "")).splitlines()
    pairs = (line.partition("=") for line in lines if "=" in line)
    if banned := {name.strip().removesuffix(".*"): {"msg": why.strip()} for name, _, why in pairs}:
        reading.options[_BANNED] = banned


def _read_per_file_ignores(values: ToolSettings, plugins: Plugins, reading: Reading) -> None:
    text = "\n".join(values.words("per_file_ignores", separators="\n"))
    patterns: list[str] = []
    in_codes = False
    for word in re.findall(r"[^\s:,]+|:", text):
        if word == ":":
            in_codes = True
        elif in_codes and re.fullmatch(r"[A-Z]+\d*", word):
            rules = {ours for ours, code in plugins.codes.items() if code.startswith(word)}
            for pattern in patterns:
                reading.per_file_ignores.setdefault(pattern, set()).update(rules)
        else:
            glob = re.sub(r"[{}\\]", r"[\g<0>]", _rooted(values, word))
            glob = f"./{glob}" if "/" in word and "/" not in glob else glob
            patterns = [glob] if in_codes else [*patterns, glob]
            in_codes = False


def _narrow(values: ToolSettings, plugins: Plugins, reading: Reading) -> None:
    """Account for the codes that ruff lacks, and keep flake8 for the plugins that give them."""
    taken = sorted({re.sub(r"(\d)\d*", r"\1", code) for code in plugins.codes.values()})
    taken = sorted({*taken, "E1", "E2", "E3", "E5", "W1", "W2", "W3", "W5"})
    families = {prefix[:-1] for prefix in taken}

    def is_foreign(code: str) -> bool:
        return code not in families and not code.startswith(tuple(taken))

    chosen = [code for code in _codes(values, "select") if is_foreign(code)]
    if plugins.foreign and (chosen or "select" not in values.given):
        known = [prefix for prefix in plugins.foreign.values() if prefix]
        narrow = chosen or (known if len(known) == len(plugins.foreign) else [])
        ignored = [code for code in _codes(values, "extend_ignore") if code not in taken]
        reading.remainder = {"select": narrow} if narrow else {"extend_ignore": ignored + taken}
        if extended := _codes(values, "extend_select"):
            reading.remainder["extend_select"] = list(filter(is_foreign, extended))
        reading.external = sorted({*known, *chosen})
        unknown = [
            n for n in values.given if FLAKE8.row(n) is FLAKE8.otherwise and n not in reading.rows
        ]
        reading.rows |= dict.fromkeys(unknown, carried(None, "it stays in flake8's config"))
        return
    reading.rows |= dict.fromkeys(plugins.foreign, unnecessary("`select` leaves its codes off"))
    for name in ("select", "extend_select"):
        gone = [
            code
            for code in _codes(values, name)
            if not (_LAYOUT_CODE.fullmatch(code) or code == "B950")
            and not any(theirs.startswith(code) for theirs in plugins.codes.values())
        ]
        if gone:
            reading.rows[name] = approximated(f"no ruff rule is on for {', '.join(gone)}")


def _agree(values: ToolSettings, config: RuffConfig) -> dict[str, Any]:
    # The formatter cannot shorten every line, so the width is left to ruff.
    ignored = _codes(values, "extend_ignore")
    settings: dict[str, Any] = {"extend_ignore": list(dict.fromkeys(ignored + _AT_ODDS))}
    for name in ("select", "extend_select"):
        if not set(_AT_ODDS).isdisjoint(codes := _codes(values, name)):
            settings[name] = [code for code in codes if code not in _AT_ODDS]
    return settings


FLAKE8 = Tool(
    name="flake8",
    role=Role.LINT,
    read=_read,
    table={
        "exit_zero": approximated("ruff's hook fails on a violation that is not parked"),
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
    places=(*(Place(file, "flake8") for file in _FILES), Place("pyproject.toml", "tool.flake8")),
    checks_everything=True,
    config_options=("config", "toml_config", "isolated"),
    other_names=("pflake8", "flake8p", "pyproject-flake8"),
    switches=f"{_RUNNING_FLAGS} exit_zero hang_closing doctests disable_noqa".split(),
    aliases={"v": "verbose", "q": "quiet", "j": "jobs"},
    agree=_agree,
)
