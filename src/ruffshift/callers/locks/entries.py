"""Moving ruff's entry from a lock of its own into the project's lock, which keeps its text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ruffshift.callers.locks.contents import CannotLockError, needs_of
from ruffshift.config import toml
from ruffshift.config.requirements import package_name

WAS_STALE = "it did not match the dependencies before the move either"
NEEDS_OLD_RUFF = "another package in it needs ruff, perhaps at another version"

_SECTION = re.compile(r"(?m)^(?=\[\[package\]\]$|\[extras\]$|\[metadata\]$)")

Needs = Mapping[str, Collection[str]]


class Swap(NamedTuple):
    lock: str  # the project's, as it was
    ruff_lock: str  # of the same manifest, with no requirement but ruff
    old_manifest: toml.Table
    new_manifest: toml.Table
    removed: Collection[str]


class Entry(NamedTuple):
    name: str
    text: str  # with the blank line that follows it
    data: toml.Table


class TomlLock(NamedTuple):
    head: str
    entries: list[Entry]
    tail: str


def split(text: str) -> TomlLock:
    head, *sections = _SECTION.split(text)
    entries = []
    tail = ""
    for section in sections:
        if section.startswith("[[package]]"):
            entries.append(entry(section))
        else:
            tail += section
    return TomlLock(head, entries, tail)


def entry(text: str) -> Entry:
    data = toml.parse(text, "")["package"][0]
    return Entry(package_name(data["name"]), text.rstrip("\n") + "\n\n", data)


def needs(entries: Iterable[Entry]) -> Needs:
    found: dict[str, set[str]] = defaultdict(set)
    for each in entries:
        found[each.name].update(needs_of(each.data))
    return found


def reached(starts: Iterable[str], needed: Needs) -> set[str]:
    found = set(starts)
    pending = list(found)
    while pending:
        more = set(needed.get(pending.pop(), ())) - found
        found |= more
        pending += more
    return found


def joined(lock: TomlLock, ruff: Iterable[Entry]) -> str:
    """Both uv and Poetry sort their entries by name."""
    others = [each for each in lock.entries if each.name != "ruff"]
    ordered = sorted([*others, *ruff], key=lambda each: each.name)
    text = lock.head + "".join(each.text for each in ordered) + lock.tail
    return text.rstrip("\n") + "\n"


def ruff_entries(text: str) -> list[Entry]:
    return [each for each in split(text).entries if each.name == "ruff"]


def require_ruff_is_free(entries: Iterable[Entry]) -> None:
    if any("ruff" in needs_of(each.data) for each in entries):
        raise CannotLockError(NEEDS_OLD_RUFF)
