"""What a lock file holds, and whether a new one differs from the old in nothing but ruff."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.config import toml
from ruffshift.config.requirements import package_name
from ruffshift.model import UserError
from ruffshift.text import BOM
from ruffshift.wording import listed

_ORIGIN = re.compile(r"""://[^/\s"']*""")
_QUERY = re.compile(r"""://[^\s"'?]{0,2000}+(\?[^\s"']*)""")
_HASH = re.compile(r"sha\d+:\w+")


class CannotLockError(Exception):
    """Says why. It never quotes a locker's output, which may hold a password."""


class Release(NamedTuple):
    version: str
    source: str


@dataclass
class Locked:
    settings: object = None  # the version of its format, and whatever else holds for all of it
    releases: dict[str, set[Release]] = field(default_factory=lambda: defaultdict(set))
    hashes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    needed_by: dict[str, set[str]] | None = None  # None where the format does not say
    folders: dict[str, str] = field(default_factory=dict)  # of local packages, to their versions

    def ruff_versions(self) -> set[str]:
        return {release.version for release in self.releases.get("ruff", ())}


def read(text: str) -> Locked:
    """Pipenv's JSON, or the TOML of uv, Poetry or PDM."""
    try:
        if text.removeprefix(BOM).lstrip().startswith("{"):
            return _from_json(json.loads(text.removeprefix(BOM)))
        return _from_toml(toml.parse(text, ""))
    except (UserError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CannotLockError("it cannot be read") from None


def _from_json(data: dict[str, Any]) -> Locked:
    locked = Locked({**data.pop("_meta"), "hash": None})
    for category in data.values():
        for spelled, package in category.items():
            name = package_name(spelled)
            source = [package.get(key) for key in ("git", "ref", "file", "path")]
            locked.releases[name].add(Release(package.get("version", "").lstrip("="), str(source)))
            locked.hashes[name].update(package.get("hashes", ()))
    return locked


def _from_toml(data: toml.Table) -> Locked:
    settings = [data.get(key) for key in ("version", "requires-python", "options")]
    for key in ("lock-version", "python-versions", "lock_version", "strategy", "targets", "groups"):
        settings.append(toml.lookup(data, ("metadata", key)))
    needed_by = defaultdict(set)
    locked = Locked(settings)
    for package in data["package"]:
        name = package_name(package["name"])
        version = package.get("version", "")
        source = package.get("source", {})
        locked.releases[name].add(Release(version, str(source)))
        files = str([package.get(key) for key in ("files", "sdist", "wheels")])
        locked.hashes[name].update(_HASH.findall(files))
        for needed in needs_of(package):
            if needed != name:  # PDM lists a package with extras apart from the plain one
                needed_by[needed].add(name)
        folder = source.get("editable") or source.get("virtual") or source.get("directory")
        if source.get("type") == "directory":
            folder = source["url"]
        if folder:
            locked.folders[str(folder)] = version
    locked.needed_by = needed_by
    return locked


def needs_of(package: toml.Table) -> Iterable[str]:
    needs = list(package.get("dependencies", ()))
    for key in ("optional-dependencies", "dev-dependencies"):
        for group in package.get(key, {}).values():
            needs += group
    for need in needs:
        yield package_name(need["name"] if isinstance(need, Mapping) else need)


def require_only_the_swap(old: Locked, new: Locked, changes: PackageChanges) -> None:
    if old.settings != new.settings:
        raise CannotLockError("its locker here would change its format or its settings")
    others = sorted(old.releases.keys() & new.releases.keys() - {"ruff"})
    sources = {release.source for name in old.releases for release in old.releases[name]}
    if any(release.source not in sources for name in others for release in new.releases[name]):
        raise CannotLockError("locking here would change where packages come from")
    if moved := [name for name in others if old.releases[name] != new.releases[name]]:
        raise CannotLockError(f"locking would also move {listed(moved, most=3)}")
    if added := sorted(new.releases.keys() - old.releases.keys() - {"ruff"}):
        raise CannotLockError(f"locking would also add {listed(added, most=3)}")
    if needed := _dropped_but_needed(old, new, changes):
        raise CannotLockError(f"locking would also remove {listed(needed, most=3)}")
    if fewer := [name for name in others if not old.hashes[name] <= new.hashes[name]]:
        raise CannotLockError(f"locking here would drop hashes of {listed(fewer, most=3)}")
    # A lock may cover only some groups, and then it need not have ruff.
    needs_ruff = any(map(changes.gives_ruff, old.releases)) or "ruff" in new.releases
    if needs_ruff and new.ruff_versions() != {changes.version}:
        raise CannotLockError(f"its locker did not choose ruff {changes.version}")


def _dropped_but_needed(old: Locked, new: Locked, changes: PackageChanges) -> list[str]:
    if old.needed_by is None:
        return []
    dropped = old.releases.keys() - new.releases.keys()
    needed = []
    for name in sorted(dropped.difference(changes.removed)):
        users = old.needed_by.get(name)
        if not (users and users <= dropped):
            needed.append(name)
    return needed


def require_no_new_address(old: str, new: str, scratch: str) -> None:
    """This machine's mirror, its password or a signed URL must not reach the repository."""
    has_new_query = not set(_QUERY.findall(new)) <= set(_QUERY.findall(old))
    has_new_origin = not set(_ORIGIN.findall(new)) <= set(_ORIGIN.findall(old))
    if has_new_origin or has_new_query or scratch in new:
        raise CannotLockError("locking here would change where packages come from")
