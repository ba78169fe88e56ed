"""Flake8's plugins: which ruff has taken over, and under which codes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ruffshift.config.ruff_config import selects
from ruffshift.legacy import flake8_codes
from ruffshift.legacy.settings import Outcome, ToolSettings, carried, unnecessary
from ruffshift.ruff import Ruff

_CORE = ("E", "W", "F", "C90")
# Where ruff's name for a plugin is not the package's.
_RUFF_NAMES = {
    "flake8-docstrings": "pydocstyle",
    "flake8-eradicate": "eradicate",
    "flake8-isort": "isort",
}
_ADD_NO_CHECK = (
    *("pygments", "docutils", "attrs", "typing-extensions", "restructuredtext-lint"),
    *("flake8", "pyflakes", "pycodestyle", "mccabe", "pydocstyle", "bandit", "isort", "black"),
    *("mypy", "pylint", "pytest"),
    *("toml", "tomli", "setuptools", "importlib-metadata", "flake8-polyfill", "flake8-black"),
    *("flake8-pyproject", "pyproject-flake8", "flake8-colors", "flake8-html", "flake8-json"),
    *("flake8-github-actions", "flake8-github-annotations", "flake8-gl-codeclimate"),
    *("flake8-formatter-junit-xml", "flake8-junit-report", "flake8-plugin-utils"),
)
# Plugins that ruff lacks. Flake8 stays for any other unknown package too, if less tidily.
_FOREIGN = {
    "darglint": "DAR",
    "dlint": "DUO",
    "flake8-aaa": "AAA",
    "flake8-absolute-import": "ABS",
    "flake8-alfred": "B1",
    "flake8-alphabetize": "AZ",
    "flake8-annotations-complexity": "TAE002 TAE003",
    "flake8-annotations-coverage": "TAE001",
    "flake8-assertive": "A50",
    "flake8-broken-line": "N400",
    "flake8-class-attributes-order": "CCE",
    "flake8-coding": "C10",
    "flake8-cognitive-complexity": "CCR",
    "flake8-docstring-checker": "DC",
    "flake8-dunder-all": "DAL",
    "flake8-encodings": "ENC",
    "flake8-expression-complexity": "ECE",
    "flake8-functions": "CFQ",
    "flake8-import-order": "I1 I20 I3",
    "flake8-literal": "LIT",
    "flake8-mutable": "M511",
    "flake8-no-implicit-concat": "NIC",
    "flake8-noqa": "NQA",
    "flake8-pep3101": "S001",
    "flake8-requirements": "I90",
    "flake8-rst-docstrings": "RST",
    "flake8-sfs": "SFS",
    "flake8-spellcheck": "SC",
    "flake8-string-format": "P1 P2 P3",
    "flake8-typing-imports": "TYP",
    "flake8-use-fstring": "FS",
    "flake8-variables-names": "VNE",
    "hacking": "H",
    "pydoclint": "DOC",
    "torchfix": "TOR",
    "wemake-python-styleguide": "WPS",
}
_CHECK_LAYOUT = ("flake8-multiline-containers",)
_WEMAKE = "wemake-python-styleguide"
_BEFORE_WEMAKE_1 = (
    "darglint flake8-bandit flake8-broken-line flake8-bugbear flake8-commas flake8-comprehensions "
    "flake8-debugger flake8-docstrings flake8-eradicate flake8-isort flake8-quotes "
    "flake8-rst-docstrings flake8-string-format pep8-naming"
)
_LOOKS_LIKE_A_PLUGIN = re.compile(r"flake8-.*|(?!pytest-).*-flake8|pep8-naming|pandas-vet")


@dataclass(frozen=True)
class Plugins:
    """What one flake8 can check."""

    codes: dict[str, str] = field(default_factory=dict)  # ruff's to flake8's, core included
    owners: dict[str, str] = field(default_factory=dict)  # flake8's codes, to their packages
    newer: set[str] = field(default_factory=set)  # the codes that only later versions have
    taken: list[str] = field(default_factory=list)  # the plugins that ruff has
    foreign: dict[str, list[str]] = field(default_factory=dict)  # the others, to known prefixes
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by package

    def rules_under(self, prefix: str) -> set[str]:
        """Ruff's rules for the codes that start with `prefix` in flake8."""
        return {ours for ours, theirs in self.codes.items() if theirs.startswith(prefix)}


def among(names: Iterable[str]) -> list[str]:
    """The plugins in a list of development dependencies."""
    return sorted(n for n in names if _LOOKS_LIKE_A_PLUGIN.fullmatch(n) or n in _FOREIGN)


def linter_name(package: str) -> str:
    return _RUFF_NAMES.get(package, package)


def _prefix_in_ruff(package: str, ruff: Ruff) -> str | None:
    if package in _FOREIGN or package in _ADD_NO_CHECK:
        return None
    return ruff.linters().get(linter_name(package))


def taken_over(names: Iterable[str], ruff: Ruff) -> list[str]:
    """The plugins among these packages that can go when flake8 does."""
    needless = (*_ADD_NO_CHECK, *_CHECK_LAYOUT)
    return [name for name in among(names) if name in needless or _prefix_in_ruff(name, ruff)]


def identify(settings: ToolSettings, local: Mapping[str, list[str]]) -> Plugins:
    """`local` are the repository's own plugins."""
    names = list(settings.packages)
    if settings.packages is settings.project_packages:
        names = among(names)
    if _WEMAKE in names and settings.version_of(_WEMAKE) < (1,):
        names += _BEFORE_WEMAKE_1.split()
    plugins = Plugins(foreign=dict(local))
    _add_codes(plugins, settings, "flake8", _CORE)
    for name in dict.fromkeys(names):
        if name in _ADD_NO_CHECK:
            plugins.outcomes[name] = unnecessary("it adds no check of its own")
        elif name in _CHECK_LAYOUT:
            plugins.outcomes[name] = unnecessary("the formatter decides the layout")
        elif prefix := _prefix_in_ruff(name, settings.ruff):
            _add_codes(plugins, settings, name, [prefix])
            plugins.taken.append(name)
            plugins.outcomes[name] = carried(None, f"ruff's {prefix} rules")
        else:
            plugins.foreign[name] = _FOREIGN.get(name, "").split()
            plugins.outcomes[name] = carried(None, "ruff lacks it, so flake8 stays to run it")
    return plugins


def _add_codes(
    plugins: Plugins, settings: ToolSettings, package: str, prefixes: Iterable[str]
) -> None:
    version = settings.version_of(package)
    if package == "flake8-bugbear" and settings.version_of("flake8") < (6,):
        version = min(version, (23, 3, 12))  # the later ones need flake8 6
    own = flake8_codes.known_in(package, version)
    for rule in settings.ruff.stable_rules():
        is_its_rule = any(selects(prefix, rule) for prefix in prefixes)
        if is_its_rule and not rule.startswith(flake8_codes.RUFF_ONLY):
            plugins.codes[rule] = flake8_codes.in_flake8(rule, version)
            own.add(plugins.codes[rule])
    plugins.owners.update(dict.fromkeys(own, package))
    plugins.newer.update(flake8_codes.not_yet_in(package, version))
