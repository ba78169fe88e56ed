"""Updating `Pipfile.lock`."""

import hashlib
import json
from collections.abc import Callable

from ruffshift.callers.locks import entries
from ruffshift.callers.locks.contents import CannotLockError, Locked
from ruffshift.callers.locks.entries import Swap
from ruffshift.callers.locks.scratch import Copy
from ruffshift.config import toml
from ruffshift.config.requirements import package_name
from ruffshift.paths import join, parent

_CATEGORIES = {"packages": "default", "dev-packages": "develop"}
_NOT_CATEGORIES = ("source", "requires", "scripts", "pipenv", "pipfile")


def run(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    path = join(parent(lock), "Pipfile")
    copy.add(path)
    copy.require_only_indexes(path)
    command = ["lock"] if copy.has_only_ruff else ["upgrade", "--lock-only", "--dev", pin]
    copy.run(
        parent(lock),
        ["pipenv", *command],
        PIP_ONLY_BINARY=":all:",
        PIPENV_RESOLVER="pip",  # its other resolver builds in spite of that
        PIPENV_VENV_IN_PROJECT="1",
        PIPENV_IGNORE_VIRTUALENVS="1",
    )


def merge(swap: Swap) -> str:
    """Nothing is dropped: the lock does not say what needs what, and pylint needs isort."""
    lock = json.loads(swap.lock)
    asked = map(package_name, swap.old_manifest.get("dev-packages", ()))
    if "ruff" in lock["develop"] and "ruff" not in asked:
        raise CannotLockError(entries.NEEDS_OLD_RUFF)
    lock["develop"]["ruff"] = json.loads(swap.ruff_lock)["develop"]["ruff"]
    meta = lock["_meta"]
    # Earlier versions of Pipenv hash the names as they are written. The project's way stays.
    for spell in (package_name, str):
        if meta["hash"]["sha256"] == _content_hash(swap.old_manifest, meta, spell):
            meta["hash"]["sha256"] = _content_hash(swap.new_manifest, meta, spell)
            return json.dumps(lock, indent=4, sort_keys=True) + "\n"
    raise CannotLockError(entries.WAS_STALE)


def _content_hash(manifest: toml.Table, meta: toml.Table, spell: Callable[[str], str]) -> str:
    sources = manifest.get("source", meta["sources"])
    content: toml.Table = {"default": {}, "develop": {}}
    content["_meta"] = {"sources": sources, "requires": manifest.get("requires", {})}
    for table, packages in manifest.items():
        if table not in _NOT_CATEGORIES:
            category = _CATEGORIES.get(table, table)
            content[category] = {spell(name): packages[name] for name in packages}
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
