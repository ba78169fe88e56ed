"""An old tool's settings: reading their values, and saying what becomes of each."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from ruffshift.config import user_regex
from ruffshift.legacy.comments import Comments
from ruffshift.legacy.invocation import Invocation
from ruffshift.model import UserError
from ruffshift.ruff import Ruff
from ruffshift.workspace.tree import Tree

Version = tuple[int, ...]
NEWEST: Version = (9999,)  # what an unpinned package gets


class Fate(StrEnum):
    CARRIED = "carried"
    APPROXIMATED = "approximated"
    UNNECESSARY = "unnecessary"
    LOST = "lost"


class Outcome(NamedTuple):
    """What becomes of one setting."""

    fate: Fate
    note: str = ""
    option: str | None = None  # the ruff option that takes it over


class Setting(NamedTuple):
    """One line of the report."""

    tool: str
    name: str
    value: str
    origin: str
    outcome: Outcome


def carried(option: str | None, note: str = "") -> Outcome:
    return Outcome(Fate.CARRIED, note, option)


def approximated(note: str, option: str | None = None) -> Outcome:
    return Outcome(Fate.APPROXIMATED, note, option)


def unnecessary(note: str) -> Outcome:
    return Outcome(Fate.UNNECESSARY, note)


def lost(note: str) -> Outcome:
    return Outcome(Fate.LOST, note)


def each(names: str, outcome: Outcome) -> dict[str, Outcome]:
    return dict.fromkeys(names.split(), outcome)


SCOPE = carried(None, "the same files are left alone")
HOW_IT_RUNS = unnecessary("it changes how the tool runs, not the code")


def inexact_by_reason(settings: Iterable[Setting]) -> dict[tuple[Fate, str, str], list[str]]:
    """The names of those that did not carry over as they were, by fate, tool and reason."""
    groups: dict[tuple[Fate, str, str], list[str]] = {}
    for setting in settings:
        fate, note, _ = setting.outcome
        if fate in (Fate.LOST, Fate.APPROXIMATED):
            shown = setting.value if setting.tool == "ruff" else setting.name
            names = groups.setdefault((fate, setting.tool, note), [])
            if shown not in names:
                names.append(shown)
    return dict(sorted(groups.items(), reverse=True))


@dataclass(frozen=True)
class ToolSettings:
    """A tool's settings for some files: its config, overlaid with its caller's arguments.

    The tool's `read` adds its defaults. After that, nothing changes them.
    """

    tree: Tree
    ruff: Ruff
    project_packages: Collection[str]
    directory: str  # that relative paths start from
    invocation: Invocation | None
    given: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    comments: dict[str, Comments] = field(default_factory=dict)  # the team's, in its config
    layers: list[Mapping[str, Any]] = field(default_factory=list)  # as given, the weakest first
    version_of: Callable[[str], Version] = lambda package: NEWEST  # where the tool runs

    @property
    def walks(self) -> bool:
        """Whether the tool finds its files by itself, and so applies all its own filters."""
        return self.invocation is None or self.invocation.paths is not None

    @property
    def packages(self) -> Collection[str]:
        """Those that are installed beside the tool."""
        if self.invocation and self.invocation.packages is not None:
            return self.invocation.packages
        return self.project_packages

    def update(self, values: Mapping[str, Any], origin: str) -> None:
        self.layers.append(values)
        for name, value in values.items():
            self.given[name] = value
            self.origins[name] = origin
            self.comments.pop(name, None)

    def assume(self, values: Mapping[str, Any], origin: str = "default") -> None:
        unset = {name: value for name, value in values.items() if name not in self.given}
        self.update(unset, origin)

    def text(self, name: str, default: str = "") -> str:
        value = self.given.get(name, default)
        if isinstance(value, list) and value:  # of a repeated argument, the last one counts
            value = value[-1]
        return _unquoted(str(value))

    def number(self, name: str) -> int:
        if not re.fullmatch(r"-?\d+", self.text(name)):
            raise self.invalid(name, "a whole number")
        return int(self.text(name))

    def flag(self, name: str) -> bool:
        word = self.text(name).lower()
        if word in ("true", "1", "yes", "y", "on", "t"):
            return True
        if word in ("false", "0", "no", "n", "off", "f", ""):
            return False
        raise self.invalid(name, "true or false")

    def words(self, *names: str, separators: str = r"[,\n]") -> list[str]:
        words: list[str] = []
        for name in names:
            value = self.given.get(name, [])
            if not isinstance(value, list):
                value = [value]
            for item in value:
                words += _words_in(str(item), separators)
        return words

    def codes(self, *names: str) -> list[str]:
        return [word.upper() for word in self.words(*names, separators=r"[,\s]")]

    def matcher(
        self, name: str, how: str = "search", may_be_empty: bool = True
    ) -> Callable[[str], bool]:
        """For a setting that is a regex. `how` is a method of compiled patterns."""
        pattern = str(self.given[name])
        flags = re.VERBOSE if "\n" in pattern else 0
        return user_regex.path_matcher(pattern, name, self.origins[name], how, flags, may_be_empty)

    def differing_from(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `wanted` that it does not have already."""
        return {n: v for n, v in wanted.items() if self.text(n).lower() != str(v).lower()}

    def invalid(self, name: str, expected: str) -> UserError:
        cause = f"{name} is {self.given[name]!r}, which is not {expected}"
        return UserError(cause, "Correct it, and try again.", self.origins[name])


@lru_cache(maxsize=1024)  # flake8's lists are read again for each code
def _words_in(text: str, separators: str) -> Sequence[str]:
    return [word for word in map(_unquoted, re.split(separators, text)) if word]


def _unquoted(text: str) -> str:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", text.strip())
