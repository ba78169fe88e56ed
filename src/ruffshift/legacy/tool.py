"""What every old tool's module provides."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase, translate
from functools import cache
from typing import Any, NamedTuple

from ruffshift.config.arguments import Arguments
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.settings import Outcome, ToolSettings, lost

PythonVersion = tuple[int, int]


class Role(StrEnum):
    FORMAT = "format"
    SORT = "sort"
    LINT = "lint"
    MINOR = "minor"  # does a part of a formatter's job, and would undo ruff's work on it


class Mode(StrEnum):
    FIX = "fix"
    CHECK = "check"  # it changes nothing, and fails if there is something to change


class CommandLine(NamedTuple):
    """How a tool's command line becomes ruff's. Paths stay, and settings go to the config."""

    step: str  # what follows `ruff`
    mode: Callable[[Arguments], Mode | None]  # None if it only prints, and never fails
    switches: Mapping[str, str]  # those that ruff has too, to its spelling; the others go
    to_fix: str = ""  # the options that ruff needs for that mode
    unsupported: Collection[str] = ()  # options that ruff's command could not honour


def always(mode: Mode) -> Callable[[Arguments], Mode]:
    return lambda arguments: mode


class ConfigPlace(NamedTuple):
    """A section of a config file. In TOML, a dotted name; with None, the whole file."""

    file: str
    section: str | None
    shared: bool = False  # another tool's: no sign of this one, and never removed

    @property
    def is_toml(self) -> bool:
        """Black reads any file that it is given as TOML, whatever its name."""
        return self.file.endswith(".toml") or (self.section or "").startswith("tool.")


def no_path(path: str) -> bool:
    return False


def first_file(settings: ToolSettings, present: Sequence[ConfigPlace]) -> Sequence[ConfigPlace]:
    return [place for place in present if place.file == present[0].file]


class Narrowing(NamedTuple):
    """How a tool is left doing only what ruff cannot."""

    settings: Mapping[str, Any]  # to write
    plugins: Collection[str]  # the packages that it no longer needs
    dropped: Collection[str]  # the settings that it no longer needs
    dead_items: Mapping[str, Collection[str]]  # likewise, in the lists that stay
    stays_for: Collection[str]  # the plugins that ruff lacks


@dataclass(frozen=True)
class RuffEquivalent:
    """What a tool's settings mean, in ruff's terms."""

    options: Mapping[str, Any] = field(default_factory=dict)
    width: int | None = None
    python: PythonVersion | None = None  # the oldest that it was told to support
    rules: frozenset[str] = frozenset()
    # Checks that it ran, and that nothing runs once it goes, each to the package that has it.
    lacking: Mapping[str, str] = field(default_factory=dict)
    added: frozenset[str] = frozenset()  # those of `rules` that it did not check itself
    why_off: Mapping[str, str] = field(default_factory=dict)  # for other rules of their family
    old_codes: Mapping[str, str] = field(default_factory=dict)  # by ruff's, where they differ
    per_file_ignores: Mapping[str, Collection[str]] = field(default_factory=dict)  # from the root
    ignore_reasons: Mapping[str, str] = field(default_factory=dict)  # for patterns that are ours
    skips: Callable[[str], bool] = no_path
    skip_globs: Sequence[str] = ()  # guesses at `skips`; they get checked
    source_roots: Sequence[str] = ()  # where first-party modules are
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)  # that depend on the value
    packages: Sequence[str] = ()  # plugins that go when it goes
    external: Sequence[str] = ()  # codes that stay with the old tool
    narrowing: Narrowing | None = None  # if it stays, for what ruff cannot do
    runs: Collection[str] = ()  # the other old tools that it runs through plugins


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    role: Role
    read: Callable[[ToolSettings], RuffEquivalent]
    table: Mapping[str, Outcome]  # by a setting's name, or by a shell pattern for several
    unknown_setting: Outcome = field(default=lost("ruff has no such setting"))

    places: tuple[ConfigPlace, ...] = ()  # in the order in which it looks
    extra_places: tuple[ConfigPlace, ...] = ()  # read by `read` itself, and removed with the rest
    looks_beside_files: bool = False  # for a config; otherwise only in the working directory
    # Of the places that one directory has, those that it reads, the weakest first.
    reads: Callable[[ToolSettings, Sequence[ConfigPlace]], Sequence[ConfigPlace]] = field(
        default=first_file
    )
    inherits: bool = False  # from the configs above, unless a config says `inherit = false`
    verbatim_settings: tuple[str, ...] = ()  # in whose values `#` starts no comment
    word_separator: str = "-"  # in the names of the settings that are written for it

    other_names: tuple[str, ...] = ()  # of hooks and commands
    other_hooks: Sequence[str] = ()  # the ids of published hooks that run it with a plugin
    file_types: tuple[str, ...] = ("python",)  # as pre-commit names them
    stub_plugin: str = ""  # the package with which it also walks stubs
    unwalked: tuple[str, ...] = ()  # the folders that it does not enter by default
    replaces_unwalked: str = ""  # the setting that takes the place of that default
    switches: Collection[str] = ()  # arguments that take no value
    aliases: Mapping[str, str] = field(default_factory=dict)  # arguments to setting names
    config_options: tuple[str, ...] = ()  # the arguments that name a config file
    appends_config: str = ""  # the argument that names one to read after the others

    command_line: CommandLine | None = None  # None for one that is only ever a hook
    only_reports: bool = False  # it never changes a file
    checks_everything: bool = False  # a general linter: with one, ruff needs no default rules
    also_keeps: tuple[str, ...] = ()  # the tools that must stay if this one does
    # The settings under which it agrees with ruff's formatter.
    settings_if_kept: Callable[[ToolSettings, RuffConfig], Mapping[str, Any]] | None = None

    def is_called(self, name: str | None) -> bool:
        return name == self.name or name in self.other_names

    def outcome(self, name: str) -> Outcome:
        if name in self.table:
            return self.table[name]
        for pattern, outcome in self.table.items():
            if "*" in pattern and fnmatchcase(name, pattern):
                return outcome
        return self.unknown_setting

    def full_name(self, name: str) -> str:
        """A command line may give just the start of an option's name."""
        longer = [known for known in self.table if known.startswith(name) and "*" not in known]
        if len(longer) == 1 and len(name) > 3:
            return longer[0]
        return name

    def knows(self, name: str) -> bool:
        return self.outcome(name) is not self.unknown_setting


def fnmatcher(patterns: Iterable[str], by_name: bool = False) -> Callable[[str], bool]:
    """Whether a path, or a directory above it, matches a shell pattern whose `*` crosses `/`."""
    regex = re.compile("|".join(translate(p.rstrip("/")) for p in patterns) or "(?!)")

    @cache
    def matches(path: str) -> bool:
        directory, _, name = path.rpartition("/")
        if regex.match(path) or (by_name and regex.match(name)):
            return True
        return bool(directory) and matches(directory)

    return matches


def as_globs(patterns: Iterable[str], by_name: bool = False) -> list[str]:
    """Ruff globs for shell patterns, each read as a file or as a directory."""
    return [_as_glob(escape_braces(pattern.rstrip("/")), by_name) for pattern in patterns]


def _as_glob(pattern: str, by_name: bool) -> str:
    if pattern.endswith(("/*", "/**")):
        return f"{pattern.rstrip('*')}**"
    if re.search(r"\.(py\w?|ipynb)$|\*$", pattern):
        if by_name or "/" in pattern or "*" in pattern:
            return pattern
        return f"./{pattern}"
    if by_name and "/" not in pattern:
        return f"**/{pattern}/**"
    return f"{pattern}/**"


def escape_braces(pattern: str) -> str:
    """Braces and backslashes mean nothing in a shell pattern, and something in ruff's."""
    return re.sub(r"[{}\\]", r"[\g<0>]", pattern)


def python_version(text: str) -> PythonVersion | None:
    """From `py38`, `38` or `3.8`."""
    found = re.search(r"3\.?(\d+)", text)
    return (3, int(found[1])) if found else None
