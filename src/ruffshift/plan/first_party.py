"""Naming the first-party modules, so that every ruff version groups imports as isort did."""

import re
import sys
from collections.abc import Collection, Iterable
from typing import Any

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.tool import Reading
from ruffshift.paths import ancestors, join, relative_to, within
from ruffshift.workspace.sandbox import Sandbox

_FIRST, _THIRD = "lint.isort.known-first-party", "lint.isort.known-third-party"
_NEVER_IMPORTED = frozenset(["setup", "conftest", "noxfile", "src"])
_TOP_LEVEL_IMPORT = re.compile(rb"(?:from|import)[ \t]+(\w+)")


def options(
    reading: Reading, config: RuffConfig, sandbox: Sandbox, files: Collection[str]
) -> dict[str, Any]:
    """The sorter's options, with what it would have detected spelled out."""
    result = dict(reading.options)
    placed = globs.matcher(
        name
        for option, names in result.items()
        if option.startswith(("lint.isort.known-", "lint.isort.sections.", "lint.isort.extra-"))
        for name in names
    )
    detected = _modules(sandbox.original.paths, reading.source_roots)
    result[_FIRST] = [*result.get(_FIRST, []), *sorted(n for n in detected if not placed(n))]
    # Ruff's own `src` can name a directory that isort never looked in.
    ruffs_roots = [join(config.directory, root) for root in config.get("src", [".", "src"])]
    if surplus := {
        n for n in _modules(sandbox.original.paths, ruffs_roots) - detected if not placed(n)
    }:
        texts = (sandbox.read(path) or b"" for path in files)
        imported = {name.decode() for text in texts for name in _TOP_LEVEL_IMPORT.findall(text)}
        result[_THIRD] = [*result.get(_THIRD, []), *sorted(surplus & imported)]
    # Ruff also takes the importing file's own package for first-party, wherever that is.
    if any(name not in detected and not placed(name) for name in _own_packages(sandbox, files)):
        result["lint.isort.detect-same-package"] = False
    return {option: value for option, value in result.items() if value != []}


def _modules(listing: Iterable[str], roots: Collection[str]) -> set[str]:
    names = {
        relative_to(path, root).partition("/")[0].removesuffix(".py")
        for path in listing
        if path.endswith(".py")
        for root in roots
        if within(path, root)
    }
    importable = {name for name in names if name.isidentifier() and not name.startswith("__")}
    return importable - sys.stdlib_module_names - _NEVER_IMPORTED


def _own_packages(sandbox: Sandbox, files: Iterable[str]) -> set[str]:
    """The top-level packages that one of their own files imports by name."""
    names = set()
    for path in files:
        package = ""
        for directory in ancestors(path):
            if not directory or f"{directory}/__init__.py" not in sandbox.original.paths:
                break
            package = directory
        name = package.rpartition("/")[2]
        if "/" in package and name not in names:
            imported = _TOP_LEVEL_IMPORT.findall(sandbox.read(path) or b"")
            names |= {name} if name.encode() in imported else set()
    return names
