"""Naming the first-party modules, so that every ruff version groups imports as isort did."""

import sys
from collections.abc import Collection, Iterable
from typing import Any

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.tool import RuffEquivalent
from ruffshift.paths import ancestors, join, name_of, relative_to, within
from ruffshift.source.imports import imported_packages
from ruffshift.workspace.tree import Tree

FIRST_PARTY = "lint.isort.known-first-party"
THIRD_PARTY = "lint.isort.known-third-party"
_PLACING_OPTIONS = ("lint.isort.known-", "lint.isort.sections.", "lint.isort.extra-")
_NEVER_IMPORTED = frozenset(["setup", "conftest", "noxfile", "src"])


def options(
    sorter: RuffEquivalent, config: RuffConfig, tree: Tree, files: Collection[str]
) -> dict[str, Any]:
    """The sorter's options, with what it would have detected spelled out."""
    result = dict(sorter.options)
    placed = []
    for option, names in result.items():
        if option.startswith(_PLACING_OPTIONS):
            placed += names
    is_placed = globs.matcher(placed)

    def unplaced(names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if not is_placed(name))

    detected = _modules(tree, sorter.source_roots)
    result[FIRST_PARTY] = result.get(FIRST_PARTY, []) + unplaced(detected)

    # Ruff's own `src` can name a directory that isort never looked in.
    ruffs_roots = [join(config.directory, root) for root in config.get("src", [".", "src"])]
    if surplus := unplaced(_modules(tree, ruffs_roots) - detected):
        imported: set[str] = set()
        for path in files:
            imported.update(imported_packages(tree.read(path) or b""))
        result[THIRD_PARTY] = result.get(THIRD_PARTY, []) + sorted(imported.intersection(surplus))

    # Ruff also takes the importing file's own package for first-party, wherever that is.
    if unplaced(_self_importing_packages(tree, files) - detected):
        result["lint.isort.detect-same-package"] = False
    return {option: value for option, value in result.items() if value != []}


def _modules(tree: Tree, roots: Collection[str]) -> set[str]:
    names = set()
    for root in roots:
        for path in tree.paths:
            if path.endswith(".py") and within(path, root):
                names.add(relative_to(path, root).partition("/")[0].removesuffix(".py"))
    importable = {name for name in names if name.isidentifier() and not name.startswith("__")}
    return importable - sys.stdlib_module_names - _NEVER_IMPORTED


def _self_importing_packages(tree: Tree, files: Iterable[str]) -> set[str]:
    """The top-level packages, away from the root, that one of their own files imports by name."""
    names: set[str] = set()
    for path in files:
        package = ""
        for directory in ancestors(path):
            if f"{directory}/__init__.py" not in tree.paths:
                break
            package = directory
        name = name_of(package)
        if (
            "/" in package
            and name not in names
            and name in imported_packages(tree.read(path) or b"")
        ):
            names.add(name)
    return names
