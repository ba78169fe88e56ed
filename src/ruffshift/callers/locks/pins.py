"""The text of a compiled requirements file: its pins, and the notes on what needs each."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ruffshift.callers.locks import entries
from ruffshift.callers.locks.contents import CannotLockError, Locked, Release
from ruffshift.config.requirements import package_name
from ruffshift.text import Edit, apply_edits, newline_of

_ENTRY = re.compile(r"(?m)^[A-Za-z0-9][^\n]*(?:\n[ \t]+\S[^\n]*)*")


class _Entry(NamedTuple):
    name: str
    version: str
    comment_start: int
    match: re.Match[str]

    @property
    def comment(self) -> str:
        return self.match.string[self.comment_start : self.match.end()]


def _entries(text: str) -> list[_Entry]:
    found = []
    for match in _ENTRY.finditer(text):
        requirement = match[0].partition("#")[0].rstrip()
        version = re.search(r"(==|@)\s*([^\s;\\]+)", requirement)
        start = match.start() + len(requirement)
        found.append(_Entry(package_name(requirement), version[2] if version else "", start, match))
    return found


def read(text: str) -> Locked:
    """Hashes are left out, since `merged` keeps the old ones."""
    needed_by: dict[str, set[str]] = defaultdict(set)
    locked = Locked()
    for entry in _entries(text):
        locked.releases[entry.name].add(Release(entry.version, ""))
        users = re.sub(r"-c \S+|\bvia\b|[#,]", " ", entry.comment).split()
        needed_by[entry.name].update(package_name(user) for user in users)
    locked.needed_by = needed_by
    return locked


def merged(old: str, new: str) -> str:
    """The old file with the new one's packages and notes.

    The locker also writes this machine's index options into the file, and those stay out.
    """
    newline = newline_of(old)
    old = old.replace("\r\n", "\n")
    before = _entries(old)
    after = _entries(new.replace("\r\n", "\n"))
    kept = {(entry.name, entry.version): entry for entry in after}
    edits: list[Edit] = []
    for entry in before:
        if same := kept.pop((entry.name, entry.version), None):
            edits.append((entry.comment_start, entry.match.end(), same.comment))
        else:
            edits.append((entry.match.start(), entry.match.end() + 1, ""))
    for entry in kept.values():
        following = [each.match.start() for each in before if each.name >= entry.name]
        if following:
            edits.append((following[0], following[0], f"{entry.match[0]}\n"))
        else:
            end = before[-1].match.end() + 1 if before else len(old)
            edits.append((end, end, f"{entry.match[0]}\n"))
    return apply_edits(old.removesuffix("\n") + "\n", edits).replace("\n", newline)


def only_ruff(text: str) -> str:
    return "".join(f"{entry.match[0]}\n" for entry in _entries(text) if entry.name == "ruff")


def swapped(old: str, with_ruff: str, removed: Collection[str]) -> str:
    """What the locker would write, worked out from the notes. With none, every pin stays."""
    before = _entries(old.replace("\r\n", "\n"))
    needs: dict[str, set[str]] = defaultdict(set)
    for entry in before:
        for user in _users(entry):
            needs[user].add(entry.name)
    suspects = entries.reached(removed, needs)
    wanted = set()
    for entry in before:
        users = _remaining_users(entry, removed, suspects)
        if not _users(entry) or any(not user.startswith("-c") for user in users):
            wanted.add(entry.name)
    unneeded = suspects - entries.reached(wanted, needs)
    text = only_ruff(with_ruff)
    for entry in before:
        users = _remaining_users(entry, removed, unneeded)
        if entry.name == "ruff" and not all(map(_is_a_file, users)):
            raise CannotLockError(entries.NEEDS_OLD_RUFF)
        if entry.name != "ruff" and entry.name not in unneeded:
            text += f"{_with_users(entry, users)}\n"
    return text


def _users(entry: _Entry) -> list[str]:
    _, _, users = entry.comment.partition("# via")
    return [user.strip() for user in re.split("[#,]", users) if user.strip()]


def _is_a_file(user: str) -> bool:
    """As in `-r dev.in`, or `app (pyproject.toml)`."""
    return " " in user


def _remaining_users(entry: _Entry, removed: Collection[str], gone: Collection[str]) -> list[str]:
    users = [user for user in _users(entry) if user not in gone]
    if entry.name in removed:
        return [user for user in users if user.startswith("-c") or not _is_a_file(user)]
    return users


def _with_users(entry: _Entry, users: list[str]) -> str:
    if users == _users(entry):
        return entry.match[0]
    start = entry.match[0].partition("# via")[0]
    if len(users) > 1 and "# via\n" in entry.comment:
        return start + "# via" + "".join(f"\n    #   {user}" for user in users)
    return f"{start}# via {', '.join(users)}"
