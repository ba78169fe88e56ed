"""Updating `poetry.lock`."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection

import tomlkit

from ruffshift.callers.locks import entries
from ruffshift.callers.locks.contents import CannotLockError, Locked
from ruffshift.callers.locks.entries import Entry, Needs, Swap
from ruffshift.callers.locks.scratch import Copy
from ruffshift.config import toml
from ruffshift.config.requirements import package_name
from ruffshift.paths import join, parent

_PYTHONS_THAT_RUN_POETRY = ">=3.9"
_ALWAYS_HASHED = ("dependencies", "source", "extras", "dev-dependencies")
_HASHED_IN_PROJECT = ("requires-python", "dependencies", "optional-dependencies")
# What the content hash covers beside Poetry's own table: since 2.3, since 2.0, and before.
_HASHED_TABLES = (("project", "dependency-groups"), ("project",), ())


def run(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    directory = parent(lock)
    poetry = ["poetry", "--no-plugins", "--no-interaction", "--no-ansi"]
    is_first_version = bool(re.search(r"version 1\.", copy.run(directory, [*poetry, "--version"])))
    is_first_format = is_from_poetry_1(copy.read(lock))
    if is_first_version and not is_first_format:
        raise CannotLockError("a later major version of Poetry wrote it")
    if copy.has_only_ruff:
        copy.add_projects(directory, [])
        _allow_any_python(copy, join(directory, "pyproject.toml"))
    elif is_first_format and not is_first_version:
        raise CannotLockError("an earlier major version of Poetry wrote it")
    else:
        copy.add_projects(directory, old.folders)
    words = [*poetry, "lock", "--no-update"] if is_first_version else [*poetry, "lock"]
    # Poetry has no switch against builds. It makes a virtualenv for each, and here it cannot.
    copy.run(directory, words, POETRY_VIRTUALENVS_CREATE="false", VIRTUALENV_CREATOR="none")


def is_from_poetry_1(lock: str) -> bool:
    """Its `lock` moves every version, unless it is told not to."""
    return bool(re.search(r'(?m)^lock-version = "(1\.\d|2\.0)"', lock))


def _allow_any_python(copy: Copy, path: str) -> None:
    """Poetry locks only under a Python that the project allows. Ruff must still suit those."""
    data = toml.copied(toml.parse(copy.read(path), path))
    standard = data.get("project", {}).pop("requires-python", "*")
    own = data.setdefault("tool", {}).setdefault("poetry", {}).setdefault("dependencies", {})
    own["python"] = f"{own.get('python', standard)} || {_PYTHONS_THAT_RUN_POETRY}"
    copy.write(path, tomlkit.dumps(data))


def merge(swap: Swap) -> str:
    if re.search(r'(?m)^lock-version = "1\.', swap.lock):
        raise CannotLockError("its format is from before Poetry 1.3")
    lock = entries.split(swap.lock)
    needs = entries.needs(lock.entries)
    before = _packages_by_group(swap.old_manifest, needs)
    after = _packages_by_group(swap.new_manifest, needs)
    unneeded = set().union(*before.values()).difference(*after.values())
    kept = []
    for entry in lock.entries:
        if entry.name not in unneeded:
            left = [group for group in before if entry.name in before[group]]
            left = [group for group in left if entry.name not in after.get(group, ())]
            kept.append(_outside_groups(entry, left))
    entries.require_ruff_is_free(kept)
    ruff = entries.ruff_entries(swap.ruff_lock)
    if is_from_poetry_1(swap.lock):
        ruff = [_with_groups(entry) for entry in ruff]
    tail = _with_new_hash(_with_new_extras(lock.tail, swap), swap)
    return entries.joined(lock._replace(entries=kept, tail=tail), ruff)


def _packages_by_group(manifest: toml.Table, needs: Needs) -> dict[str, set[str]]:
    poetry = toml.lookup(manifest, ("tool", "poetry"), {})
    project = manifest.get("project", {})
    lists = [
        ("main", poetry.get("dependencies", ())),
        ("main", project.get("dependencies", ())),
        *[("main", extra) for extra in project.get("optional-dependencies", {}).values()],
        ("dev", poetry.get("dev-dependencies", ())),
        *manifest.get("dependency-groups", {}).items(),
    ]
    for group, table in poetry.get("group", {}).items():
        lists.append((group, table.get("dependencies", ())))
        lists.append((group, [{"include-group": name} for name in table.get("include-groups", ())]))
    # A group is one more thing that needs packages. The colon keeps their names apart.
    asked: dict[str, set[str]] = defaultdict(set)
    for group, items in lists:
        names = asked[f":{package_name(group)}"]
        for item in items:
            if isinstance(item, str):
                names.add(package_name(item))
            else:
                names.add(f":{package_name(item['include-group'])}")
    everything = {**needs, **asked}
    return {group[1:]: entries.reached([group], everything) for group in asked}


def _outside_groups(entry: Entry, left: Collection[str]) -> Entry:
    """Its markers stay as wide as they were, since narrowing them takes a resolver."""
    if not left or "groups" not in entry.data:
        return entry
    groups = [group for group in entry.data["groups"] if package_name(group) not in left]
    markers = entry.data.get("markers", "")
    if isinstance(markers, str):
        markers = dict.fromkeys(groups, markers)
    by_group = {group: markers[group] for group in groups if markers.get(group)}
    lines = f"groups = {toml.render(groups)}\n"
    last = ""
    if len(by_group) == len(groups) and len(set(by_group.values())) == 1:
        lines += f"markers = {json.dumps(by_group[groups[0]])}\n"
    elif by_group:
        pairs = [f"{toml.render_key([key])} = {json.dumps(by_group[key])}" for key in by_group]
        last = f"markers = {{{', '.join(pairs)}}}\n"
    return _with_groups(entry, lines, last)


def _with_groups(entry: Entry, lines: str = "", last: str = "") -> Entry:
    """Poetry writes one marker after the groups, and a table of markers after the files."""
    keys, _, tables = entry.text.partition("\n\n")
    keys = re.sub(r"(?m)^markers = .*\n", "", f"{keys}\n")
    keys = re.sub(r"(?m)^groups = .*\n", lambda _: lines, keys)
    return entries.entry(f"{keys}{last}\n{tables}")


def _with_new_extras(tail: str, swap: Swap) -> str:
    with_ruff = toml.parse(swap.ruff_lock, "").get("extras", {})
    for extra, names in toml.parse(tail, "").get("extras", {}).items():
        kept = [name for name in names if package_name(name) not in {"ruff", *swap.removed}]
        kept = sorted(kept + with_ruff.get(extra, []))
        if kept != sorted(names):
            line = f"\n{toml.render_key([extra])} = "
            tail = tail.replace(line + toml.render(names), line + toml.render(kept))
    return tail


def _with_new_hash(tail: str, swap: Swap) -> str:
    """The rule that gives the old hash is that of the project's Poetry, whichever is here."""
    for tables in _HASHED_TABLES:
        old = _content_hash(swap.old_manifest, tables)
        if old in tail:
            return tail.replace(old, _content_hash(swap.new_manifest, tables))
    raise CannotLockError(entries.WAS_STALE)


def _content_hash(manifest: toml.Table, tables: Collection[str]) -> str:
    poetry = toml.lookup(manifest, ("tool", "poetry"), {})
    project = manifest.get("project", {})
    own = {key: poetry[key] for key in (*_ALWAYS_HASHED, "group") if key in poetry}
    standard = {
        "project": {key: project[key] for key in _HASHED_IN_PROJECT if key in project},
        "dependency-groups": manifest.get("dependency-groups"),
    }
    content = {name: standard[name] for name in tables if standard[name]}
    if content:
        content["tool"] = {"poetry": own}
    else:
        content = dict.fromkeys(_ALWAYS_HASHED) | own
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
