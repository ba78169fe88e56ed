"""What every old tool's module provides, and the values that it is handed."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import translate
from functools import cache, cached_property
from typing import Any, NamedTuple

from ruffshift.config.precommit import Hook
from ruffshift.config.reading import Reader
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.model import UserError
from ruffshift.ruff import Ruff


class Fate(StrEnum):
    CARRIED = "carried"
    APPROXIMATED = "approximated"
    UNNECESSARY = "unnecessary"
    LOST = "lost"


class Role(StrEnum):
    FORMAT = "format"
    SORT = "sort"
    LINT = "lint"
    TOUCH_UP = "touch-up"  # does a part of a formatter's job, and would fight ruff over it


class Outcome(NamedTuple):
    """What becomes of one setting."""

    fate: Fate
    note: str = ""
    option: str | None = None  # the ruff option that takes it over


class Setting(NamedTuple):
    tool: str
    name: str
    value: str
    origin: str
    row: Outcome


def carried(option: str | None, note: str = "") -> Outcome:
    return Outcome(Fate.CARRIED, note, option)


def approximated(note: str, option: str | None = None) -> Outcome:
    return Outcome(Fate.APPROXIMATED, note, option)


def unnecessary(note: str) -> Outcome:
    return Outcome(Fate.UNNECESSARY, note)


def lost(note: str) -> Outcome:
    return Outcome(Fate.LOST, note)


def each(names: str, row: Outcome) -> dict[str, Outcome]:
    return dict.fromkeys(names.split(), row)


SCOPE = carried(None, "the same files are left alone")
HOW_IT_RUNS = unnecessary("it changes how the tool runs, not the code")


class Place(NamedTuple):
    """A section of a config file. In TOML, a dotted name; with None, the whole file."""

    file: str
    section: str | None
    shared: bool = False  # another tool's: no sign of this one, and never removed


@dataclass(frozen=True)
class Project:
    read: Reader
    listing: Collection[str]
    ruff: Ruff
    root: str  # any directory in which ruff can run
    requirements: Collection[str]  # names of the development dependencies

    @cached_property
    def option_defaults(self) -> dict[str, Any]:
        return self.ruff.option_defaults()

    @cached_property
    def stable_rules(self) -> frozenset[str]:
        return self.ruff.stable_rules(self.root)


@dataclass
class ToolSettings:
    """A tool's settings for some files: its config, overlaid with its hook's arguments."""

    project: Project
    directory: str  # that relative paths start from
    hook: Hook | None
    given: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)

    def update(self, values: Mapping[str, Any], origin: str) -> None:
        self.given |= values
        self.origins |= dict.fromkeys(values, origin)

    def assume(self, values: Mapping[str, Any], origin: str = "default") -> None:
        self.update({k: v for k, v in values.items() if k not in self.given}, origin)

    def text(self, name: str, default: str = "") -> str:
        value = self.given.get(name, default)
        value = value[-1] if isinstance(value, list) and value else value
        return _unquoted(str(value))

    def number(self, name: str) -> int:
        if not re.fullmatch(r"-?\d+", self.text(name)):
            raise self.invalid(name, "a whole number")
        return int(self.text(name))

    def flag(self, name: str, default: bool = False) -> bool:
        word = self.text(name, str(default)).lower()
        if word in ("true", "1", "yes", "y", "on", "t"):
            return True
        if word in ("false", "0", "no", "n", "off", "f", ""):
            return False
        raise self.invalid(name, "true or false")

    def words(self, *names: str, separators: str = r"[,\n]") -> list[str]:
        values = (self.given.get(name, []) for name in names)
        items = (item for v in values for item in (v if isinstance(v, list) else [v]))
        parts = (part for item in items for part in re.split(separators, str(item)))
        return [word for part in parts if (word := _unquoted(part))]

    def regex(self, name: str) -> re.Pattern[str]:
        pattern = str(self.given[name])
        try:
            return re.compile(pattern, re.VERBOSE if "\n" in pattern else 0)
        except re.error:
            raise self.invalid(name, "a regular expression") from None

    def unless_so(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `wanted` that it does not have already."""
        return {n: v for n, v in wanted.items() if self.text(n).lower() != str(v).lower()}

    def invalid(self, name: str, expected: str) -> UserError:
        cause = f"{name} is {self.given[name]!r}, which is not {expected}"
        return UserError(cause, "Correct it, and try again.", self.origins[name])


def _unquoted(text: str) -> str:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", text.strip())


@dataclass
class Reading:
    """What a tool's settings mean, in ruff's terms."""

    options: dict[str, Any] = field(default_factory=dict)
    width: int | None = None
    python: tuple[int, int] | None = None  # the oldest that it was told to support
    rules: frozenset[str] = frozenset()
    per_file_ignores: dict[str, set[str]] = field(default_factory=dict)  # globs from the root
    skips: Callable[[str], object] = lambda path: False
    skip_globs: list[str] = field(default_factory=list)  # guesses at `skips`; they get checked
    source_roots: list[str] = field(default_factory=list)  # where first-party modules are
    rows: dict[str, Outcome] = field(default_factory=dict)  # fates that depend on the value
    packages: list[str] = field(default_factory=list)  # plugins that go when it goes
    external: list[str] = field(default_factory=list)  # codes that stay with the old tool
    remainder: dict[str, Any] | None = None  # settings that narrow it to what ruff cannot do


@dataclass(frozen=True)
class Tool:
    name: str
    role: Role
    read: Callable[[ToolSettings], Reading]
    table: Mapping[str, Outcome] = field(default_factory=dict)
    otherwise: Outcome = field(default=lost("ruff has no such setting"))
    places: tuple[Place, ...] = ()  # in the order in which it looks
    extra_places: tuple[Place, ...] = ()  # read by `read` itself, and removed with the rest
    checks_everything: bool = False  # a general linter: with one, ruff needs no default rules
    looks_beside_files: bool = False  # for a config; otherwise only in the working directory
    config_options: tuple[str, ...] = ()  # the arguments that name a config file
    other_names: tuple[str, ...] = ()  # of hooks and commands
    hook_types: Mapping[str, list[str]] = field(default_factory=lambda: {"types": ["python"]})
    switches: Collection[str] = ()  # arguments that take no value
    aliases: Mapping[str, str] = field(default_factory=dict)  # arguments to setting names
    # Settings under which it agrees with ruff's formatter under a config, if it is kept.
    agree: Callable[[ToolSettings, RuffConfig], dict[str, Any]] = lambda values, config: {}

    def row(self, name: str) -> Outcome:
        families = (row for key, row in self.table.items() if re.fullmatch(translate(key), name))
        return self.table.get(name) or next(families, self.otherwise)


def fnmatcher(patterns: Iterable[str], by_name: bool = False) -> Callable[[str], bool]:
    """Whether a path, or a directory above it, matches a shell pattern whose `*` crosses `/`."""
    regex = re.compile("|".join(translate(p.rstrip("/")) for p in patterns) or "(?!)")

    @cache
    def matches(path: str) -> bool:
        directory, _, name = path.rpartition("/")
        own = regex.match(path) or (by_name and regex.match(name))
        return bool(own or (directory and matches(directory)))

    return matches


def as_globs(patterns: Iterable[str], by_name: bool = False) -> list[str]:
    """Ruff globs for shell patterns, read both as files and as directories."""
    globs = []
    for pattern in (re.sub(r"[{}\\]", r"[\g<0>]", p.rstrip("/")) for p in patterns):
        anywhere = by_name and "/" not in pattern
        if pattern.endswith(("/*", "/**")):
            globs.append(f"{pattern.rstrip('*')}**")
        elif re.search(r"\.(py\w?|ipynb)$|\*$", pattern):
            globs.append(
                pattern if anywhere or "/" in pattern or "*" in pattern else f"./{pattern}"
            )
        else:
            globs.append(f"**/{pattern}/**" if anywhere else f"{pattern}/**")
    return globs


def python_version(text: str) -> tuple[int, int] | None:
    """From `py38`, `38` or `3.8`."""
    found = re.search(r"3\.?(\d+)", text)
    return (3, int(found[1])) if found else None
