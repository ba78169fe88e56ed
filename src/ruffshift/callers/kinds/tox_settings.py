"""The settings of tox's environments, in one shape whether they are written in INI or in TOML."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats import ini_values, toml_values
from ruffshift.callers.formats.fragments import rest_of, stripped
from ruffshift.callers.formats.ini_values import IniLine
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.config import globs
from ruffshift.paths import name_of
from ruffshift.source.source import Span
from ruffshift.text import newline_of

BASE = "testenv"
_CONDITION = re.compile(r"((?>[\w.!*{}-]++|, *+)++) *:(?:\s+|$)")
_OTHER_SPELLINGS = {
    "basepython": "base_python",
    "changedir": "change_dir",
    "setenv": "set_env",
    "whitelist_externals": "allowlist_externals",
}


class Item(NamedTuple):
    """A line of an INI value, or an item of a TOML array."""

    fragment: Fragment  # without its condition
    condition: str = ""  # such as `py3{12,13},!lint`
    removal: Span | None = None
    joiner: str | None = None  # between its text and that of another with the same condition
    toml: TomlValue | None = None

    def applies_to(self, factors: Collection[str]) -> bool:
        """Without any factors the environment is not known, and it may."""
        if not (self.condition and factors):
            return True
        for name in expanded(self.condition):
            if all((part.lstrip("!") in factors) != (part[:1] == "!") for part in name.split("-")):
                return True
        return False


Sections = Mapping[str, Mapping[str, Sequence[Item]]]
"""Named as in INI, such as `testenv:lint`. Keys are spelled as in TOML."""


def read(path: str, text: str) -> Sections:
    if os.path.splitext(path)[1] != ".toml":
        return _from_ini(text, Fragment.of(text))
    root = toml_values.document(text)
    if name_of(path) == "pyproject.toml":
        root = root.get("tool", "tox")
    if legacy := root.get("legacy_tox_ini"):
        return _from_ini(text, legacy.fragment)
    tables = {BASE: root.get("env_run_base")}
    for name, table in root.get("env").entries.items():
        tables[f"{BASE}:{name}"] = table
    sections = {}
    for name, table in tables.items():
        settings = {}
        for key, value in table.entries.items():
            settings[spelled(key)] = list(_toml_items(text, key, value))
        sections[name] = settings
    return sections


def spelled(key: str) -> str:
    return _OTHER_SPELLINGS.get(key, key)


def is_environment(section: str) -> bool:
    return section.partition(":")[0] == BASE


def expanded(expression: str) -> list[str]:
    """`py3{12,13},lint` gives three names."""
    found = []
    for alternative in re.findall(r"(?>[^,{]|\{[^}]*+\}?)++", expression.replace(" ", "")):
        found += globs.without_braces(alternative)
    return found


def _from_ini(text: str, file: Fragment) -> Sections:
    newline = newline_of(text)
    sections = {}
    for name, section in ini_values.sections(file).items():
        settings = {}
        for key, lines in section.items():
            settings[spelled(key)] = list(_ini_items(lines, newline))
        sections[name] = settings
    return sections


def _ini_items(lines: Sequence[IniLine], newline: str) -> Iterator[Item]:
    """A backslash joins a line to the next."""
    start = 0
    for index, line in enumerate(lines):
        if not line.fragment.text.endswith("\\") or index + 1 == len(lines):
            yield _ini_item(lines[start : index + 1], newline)
            start = index + 1


def _ini_item(lines: Sequence[IniLine], newline: str) -> Item:
    parts = []
    for line in lines:
        condition = _CONDITION.match(line.fragment.text)
        content = rest_of(line.fragment, condition.end() if condition else 0)
        parts.append(content.sub(r"\\$", " "))
    first, last = lines[0], lines[-1]
    removal = None
    if first.removal and last.removal and (first is last or first.is_on_its_own):
        removal = Span(first.removal.start, last.removal.end)
    fragment = stripped(Fragment.joined(parts))
    condition = _CONDITION.match(first.fragment.text)
    if condition is None:
        return Item(fragment, "", removal, newline + first.indent)
    return Item(fragment, condition[1], removal, newline + first.indent + condition[0])


def _toml_items(text: str, key: str, value: TomlValue) -> Iterator[Item]:
    # On that list, ruff takes the place of the first old tool, unless it is there already.
    first_stays = key == "allowlist_externals" and "ruff" not in text[slice(*value.span)]
    if not value.items:
        yield Item(value.fragment, toml=value)
    separator = value.separator(text)
    for index, item in enumerate(value.items):
        joiner = f"{item.quote}{separator}{item.quote}"
        yield Item(item.fragment, "", value.item_removal(text, index, first_stays), joiner, item)
