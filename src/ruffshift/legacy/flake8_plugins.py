"""Flake8's plugins: which ruff has taken over, and under which codes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ruffshift.config.ruff_config import selects
from ruffshift.legacy.tool import Outcome, Project, approximated, unnecessary

_CORE = ("E", "W", "F", "C90")
# Where ruff's name for a plugin is not the package's.
_RUFF_NAMES = {
    "flake8-docstrings": "pydocstyle",
    "flake8-eradicate": "eradicate",
    "flake8-isort": "isort",
}
# Where ruff renamed a plugin's codes: ruff's prefix, and the plugin's.
_RENAMED = {
    **dict.fromkeys(["ARG001", "ARG002", "ARG003", "ARG004", "ARG005"], "U100"),
    "BLE001": "B902",
    "COM8": "C8",
    "ERA001": "E800",
    "PTH1": "PL1",
    "PYI0": "Y0",
    "RET5": "R5",
    "RSE1": "R1",
    "SLF001": "SF01",
    "TID25": "I25",
}
_ADD_NO_CHECK = (
    *("pygments", "docutils", "attrs", "typing-extensions", "restructuredtext-lint"),
    *("flake8", "pyflakes", "pycodestyle", "mccabe", "pydocstyle", "bandit", "isort", "black"),
    *("toml", "tomli", "setuptools", "importlib-metadata", "flake8-polyfill", "flake8-black"),
    *("flake8-pyproject", "pyproject-flake8", "flake8-colors", "flake8-html", "flake8-json"),
)
# Plugins that ruff lacks. Flake8 stays for any other unknown package too, if less tidily.
_FOREIGN = {
    "darglint": "DAR",
    "dlint": "DUO",
    "flake8-broken-line": "N400",
    "flake8-cognitive-complexity": "CCR",
    "flake8-docstring-checker": "DC",
    "flake8-expression-complexity": "ECE",
    "flake8-import-order": "I",
    "flake8-mutable": "M511",
    "flake8-noqa": "NQA",
    "flake8-rst-docstrings": "RST",
    "flake8-spellcheck": "SC",
    "flake8-string-format": "P",
    "flake8-typing-imports": "TYP",
    "flake8-use-fstring": "FS",
    "flake8-variables-names": "VNE",
    "pydoclint": "DOC",
    "torchfix": "TOR",
    "wemake-python-styleguide": "WPS",
}
_LOOKS_LIKE_A_PLUGIN = re.compile(r"flake8-.*|.*-flake8|pep8-naming")


@dataclass
class Plugins:
    codes: dict[str, str] = field(default_factory=dict)  # ruff's to flake8's, core included
    foreign: dict[str, str | None] = field(default_factory=dict)  # to their codes, if known
    rows: dict[str, Outcome] = field(default_factory=dict)


def among(names: Iterable[str]) -> list[str]:
    """The plugins in a list of development dependencies."""
    return sorted(n for n in names if _LOOKS_LIKE_A_PLUGIN.fullmatch(n) or n in _FOREIGN)


def taken_over(plugins: Plugins, project: Project) -> list[str]:
    """The plugins among the dependencies that can go when flake8 does."""
    installed = identify(among([*plugins.rows, *project.requirements]), project)
    return [name for name in installed.rows if name not in installed.foreign]


def identify(requirements: Iterable[str], project: Project) -> Plugins:
    plugins = Plugins()
    prefixes = list(_CORE)
    names = list(map(_name, requirements))
    linters: Mapping[str, str] = project.ruff.linters() if names else {}
    for name in names:
        prefix = linters.get(_RUFF_NAMES.get(name, name))
        if name in _ADD_NO_CHECK:
            plugins.rows[name] = unnecessary("it adds no check of its own")
        elif prefix and name not in _FOREIGN:
            prefixes.append(prefix)
            plugins.rows[name] = approximated(f"ruff's {prefix} rules; a few codes differ")
        else:
            plugins.foreign[name] = _FOREIGN.get(name)
            plugins.rows[name] = approximated("ruff has no equivalent, so flake8 stays to run it")
    for code in project.stable_rules:
        if any(selects(prefix, code) for prefix in prefixes):
            ours = next((prefix for prefix in _RENAMED if code.startswith(prefix)), "")
            plugins.codes[code] = _RENAMED.get(ours, "") + code[len(ours) :]
    return plugins


def _name(requirement: str) -> str:
    try:
        return canonicalize_name(Requirement(requirement).name)
    except InvalidRequirement:  # a URL or a path
        return canonicalize_name(re.sub(r".*/|(\.git)?([@#].*)?$", "", requirement))
