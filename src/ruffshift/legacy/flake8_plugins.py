"""Flake8's plugins: which ruff has taken over, and under which codes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ruffshift.config.ruff_config import selects
from ruffshift.legacy.settings import Outcome, approximated, unnecessary
from ruffshift.ruff import Ruff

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
_LOOKS_LIKE_A_PLUGIN = re.compile(r"flake8-.*|(?!pytest-).*-flake8|pep8-naming")


@dataclass(frozen=True)
class Plugins:
    codes: Mapping[str, str]  # ruff's to flake8's, core included
    foreign: Mapping[str, str | None]  # those that ruff lacks, to their codes if known
    outcomes: Mapping[str, Outcome]  # by package

    def rules_under(self, prefix: str) -> set[str]:
        """Ruff's rules for the codes that start with `prefix` in flake8."""
        return {ours for ours, theirs in self.codes.items() if theirs.startswith(prefix)}


def among(names: Iterable[str]) -> list[str]:
    """The plugins in a list of development dependencies."""
    return sorted(n for n in names if _LOOKS_LIKE_A_PLUGIN.fullmatch(n) or n in _FOREIGN)


def taken_over(names: Iterable[str], ruff: Ruff) -> list[str]:
    """The plugins among these packages that can go when flake8 does."""
    plugins = identify(among(names), ruff)
    return [name for name in plugins.outcomes if name not in plugins.foreign]


def identify(names: Sequence[str], ruff: Ruff) -> Plugins:
    prefixes = list(_CORE)
    foreign = {}
    outcomes = {}
    linters = ruff.linters() if names else {}
    for name in names:
        prefix = linters.get(_RUFF_NAMES.get(name, name))
        if name in _ADD_NO_CHECK:
            outcomes[name] = unnecessary("it adds no check of its own")
        elif prefix and name not in _FOREIGN:
            prefixes.append(prefix)
            outcomes[name] = approximated(f"ruff's {prefix} rules; a few codes differ")
        else:
            foreign[name] = _FOREIGN.get(name)
            outcomes[name] = approximated("ruff has no equivalent, so flake8 stays to run it")
    codes = {}
    for code in ruff.stable_rules():
        if any(selects(prefix, code) for prefix in prefixes):
            codes[code] = _in_flake8(code)
    return Plugins(codes, foreign, outcomes)


def _in_flake8(code: str) -> str:
    for ours, theirs in _RENAMED.items():
        if code.startswith(ours):
            return theirs + code.removeprefix(ours)
    return code
