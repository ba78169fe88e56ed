"""One parked entry: a `per-file-ignores` key with our mark, and the text that stores it."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ruffshift.config import globs, toml
from ruffshift.model import Counts
from ruffshift.paths import common_directory

MARK = re.compile(r"#[ \t]*ruffshift[ \t]*(?::|(?=[A-Z]+\d+[ \t]*=))([^#\r\n]*)", re.I)
HELD = "a check fails if this file changes"  # as a remark, it keeps `unignore` off the file
_COUNT = re.compile(r"[\s,]*([A-Za-z][\w-]*)\s*=\s*(\d+(?:\s*,\s*\d+)*)(?![^\s,])")
_KEY_PIECE = re.compile(r"\[(.)\]|\\(.)|([\w./-]+|.)", re.S)


class DamagedEntryError(ValueError):
    """Says what is wrong with an entry."""


class ParkedEntry(NamedTuple):
    counts: Counts  # paths are relative to the config; every file has the same rules
    remark: str = ""  # a second comment, to write after the mark

    @property
    def rules(self) -> list[str]:
        return sorted(next(iter(self.counts.values())))

    def key(self, taken: Collection[str] = ()) -> str:
        """Braces also give a second spelling, for when the team has a key of its own."""
        files = list(self.counts)
        if len(files) == 1 and globs.exactly(files[0]) not in taken:
            return globs.exactly(files[0])
        directory = f"{common_directory(files)}/".lstrip("/")
        names = (globs.escape(file[len(directory) :]).replace(",", "[,]") for file in files)
        return f"{globs.exactly(directory)}{{{','.join(names)}}}"

    def mark(self) -> str:
        parts = []
        for rule in self.rules:
            numbers = [str(counts[rule]) for counts in self.counts.values()]
            parts.append(f"{rule}={','.join(numbers)}")
        return f"# ruffshift: {' '.join(parts)}"

    def line(self, key: str) -> str:
        assignment = f"{toml.render(key)} = {toml.render(self.rules)}"
        return f"{assignment}  {self.mark()}  {self.remark}".rstrip()


def parse(key: str, listed: object, mark: str) -> ParkedEntry:
    """The list says which rules are parked, and the mark how many of each."""
    files = _files(key)
    counted = _read_mark(mark)
    if not isinstance(listed, list):
        raise DamagedEntryError("its value is not a list of rules")
    uncounted = [rule for rule in listed if rule not in counted]
    # Under preview, ruff's RUF201 respells the codes in the list as names.
    is_respelled = any(str(rule).islower() for rule in uncounted)
    if uncounted and not is_respelled:
        raise DamagedEntryError(f"its mark has no count for {uncounted[0]}")
    counts: Counts = {file: {} for file in files}
    for rule, numbers in counted.items():
        if rule not in listed and not is_respelled:
            continue
        if len(numbers) != len(files):
            cause = f"it names {len(files)} file(s) but has {len(numbers)} count(s) for {rule}"
            raise DamagedEntryError(cause)
        for file, number in zip(files, numbers, strict=True):
            counts[file][rule] = number
    return ParkedEntry(counts)


def _read_mark(mark: str) -> dict[str, list[int]]:
    counted = {}
    position = 0
    while found := _COUNT.match(mark, position):
        rule = found[1]
        if "-" not in rule:  # a code, not a rule's name
            rule = rule.upper()
        counted[rule] = [int(count) for count in found[2].split(",")]
        position = found.end()
    if mark[position:].strip(" \t,") or not counted:
        raise DamagedEntryError(f"its mark should read like `E501=3`, not `{mark.strip()}`")
    return counted


def _files(key: str) -> list[str]:
    head, tail = "", ""
    names: list[str] = []
    closed = False
    for bracketed, escaped, plain in _KEY_PIECE.findall(key.removeprefix("./")):
        inside = bool(names) and not closed
        if (plain == "{" and not names) or (plain == "," and inside):
            names.append("")
        elif plain == "}" and inside:
            closed = True
        elif plain and plain in "*?[]{}":
            raise DamagedEntryError("its key is a pattern, and counts need named files")
        elif inside:
            names[-1] += bracketed + escaped + plain
        elif closed:
            tail += bracketed + escaped + plain
        else:
            head += bracketed + escaped + plain
    return [head + name + tail for name in names or [""]]


def grouped(counts: Mapping[str, Mapping[str, int]], size: int) -> list[ParkedEntry]:
    """Few keys for many files: each rule's files in runs of `size`."""
    by_rule: dict[str, list[str]] = {}
    for path in sorted(counts):
        for rule in counts[path]:
            by_rule.setdefault(rule, []).append(path)
    groups: dict[Sequence[str], list[str]] = {}
    for rule, paths in sorted(by_rule.items()):
        for start in range(0, len(paths), size):
            groups.setdefault(tuple(paths[start : start + size]), []).append(rule)
    entries = []
    for group, rules in groups.items():
        share = {}
        for path in group:
            share[path] = {rule: counts[path][rule] for rule in rules}
        entries.append(ParkedEntry(share))
    return entries
