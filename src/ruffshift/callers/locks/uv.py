"""Updating `uv.lock`."""

import re

from ruffshift.callers.locks import contents, entries
from ruffshift.callers.locks.contents import CannotLockError, Locked
from ruffshift.callers.locks.entries import Entry, Swap
from ruffshift.callers.locks.scratch import NEEDS_CODE, Copy
from ruffshift.config import toml, toml_edit
from ruffshift.paths import join, parent

_ANY_VERSION = "0.0.0"
_BEARS_ON_LOCKING = ("dependencies", "optional-dependencies", "requires-python")
_HEADER = re.compile(r"(?m)^(?=\[)")
_LIST = re.compile(r"(?m)^(\S+) = \[(\{ name = .*|\n(?>    \{ name = .*\n)++)\]$")


def run(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    _lock(copy, lock, old)


def check(copy: Copy, lock: str) -> None:
    _lock(copy, lock, contents.read(copy.read(lock)), "--locked")


def _lock(copy: Copy, lock: str, old: Locked, *options: str) -> None:
    """`--no-build` spares the workspace's own packages, so their metadata is made static."""
    directory = parent(lock)
    copy.add(join(directory, "uv.toml"))
    unversioned = []
    for folder, version in {".": "", **old.folders}.items():
        path = join(join(directory, folder), "pyproject.toml")
        text = copy.manifest(path)
        project = toml.lookup(toml.parse(text, path), ["project"], {})
        dynamic = project.get("dynamic", [])
        if any(name in dynamic for name in _BEARS_ON_LOCKING):
            raise CannotLockError(NEEDS_CODE)
        if "version" in dynamic:
            others = [name for name in dynamic if name != "version"]
            text = toml_edit.set_value(text, path, ("project", "dynamic"), others)
            text = toml_edit.set_value(text, path, ("project", "version"), version or _ANY_VERSION)
            if not version:
                unversioned.append(rf'(?=source = \{{ \w+ = "{re.escape(folder)}" \}})')
        copy.write(path, text)
    version_line = f'version = "{_ANY_VERSION}"\n'
    for source in unversioned:
        copy.write(lock, re.sub(f"(?m)^{source}", version_line, copy.read(lock)))
    copy.run(directory, ["uv", "lock", "--no-build", "--no-python-downloads", *options])
    for source in unversioned:
        copy.write(lock, re.sub(f"(?m)^{version_line}{source}", "", copy.read(lock)))


def merge(swap: Swap) -> str:
    lock = entries.split(swap.lock)
    # Beside ruff, its lock has only the workspace's own packages.
    own = {entry.name: entry for entry in entries.split(swap.ruff_lock).entries}
    ruff = [own.pop("ruff")] if "ruff" in own else []
    edited = []
    for entry in lock.entries:
        edited.append(_with_new_lists(entry, own[entry.name], swap) if entry.name in own else entry)
    before = entries.reached(own, entries.needs(lock.entries))
    unneeded = before - entries.reached(own, entries.needs(edited))
    kept = [entry for entry in edited if entry.name not in unneeded]
    entries.require_ruff_is_free(entry for entry in kept if entry.name not in own)
    return entries.joined(lock._replace(entries=kept), ruff)


def _with_new_lists(entry: Entry, with_ruff: Entry, swap: Swap) -> Entry:
    """A workspace's package has its requirements twice: as resolved, and as it asks for them."""
    added = {}
    for table in _HEADER.split(with_ruff.text):
        for listed in _LIST.finditer(table):
            added[table.partition("\n")[0], listed[1]] = _items(listed)
    text = ""
    for table in _HEADER.split(entry.text):
        header = table.partition("\n")[0]
        for listed in reversed(list(_LIST.finditer(table))):
            items = [item for item in _items(listed) if _name(item) not in {"ruff", *swap.removed}]
            items += [item for item in added.get((header, listed[1]), ()) if _name(item) == "ruff"]
            if len(items) < 2 and "metadata" in header:
                body = "".join(items)
            else:
                body = "\n" + "".join(f"    {item},\n" for item in sorted(items, key=_name))
            table = table[: listed.start(2)] + body + table[listed.end(2) :]
        text += table
    return entries.entry(text)


def _items(listed: re.Match[str]) -> list[str]:
    return [line.strip(" ,") for line in listed[2].strip().splitlines()]


def _name(item: str) -> str:
    return item.split('"')[1]
