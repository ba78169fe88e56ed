"""Which packages leave the project, and which need ruff beside them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.ownership import own_tools
from ruffshift.callers.packages import requirement_files
from ruffshift.callers.packages.requirement_list import Purpose
from ruffshift.config.pin import HOOK_FILES
from ruffshift.legacy import flake8_plugins
from ruffshift.source.imports import imported_packages
from ruffshift.workspace.tree import Tree

_SORTING_HOOK = re.compile(rb"requirements-txt-fixer|file-contents-sorter")


class PackageChanges(NamedTuple):
    version: str  # of ruff
    removed: Collection[str] = ()
    now_run_ruff: Collection[str] = ()
    unneeded: Collection[str] = ()  # the tools that no command runs any more, removed or not
    must_pin: bool = False  # even where a range allows the version
    has_sorting_hook: bool = False  # it fails on a requirements file that is out of order

    @property
    def pin(self) -> str:
        return f"ruff=={self.version}"

    def ran_where_ruff_does(self, name: str) -> bool:
        """A plugin brings flake8 along, so it may stand for it."""
        is_a_plugin = bool(flake8_plugins.among([name]))
        return name in self.now_run_ruff or (is_a_plugin and "flake8" in self.now_run_ruff)

    def gives_ruff(self, name: str) -> bool:
        """Whether a list of development tools that has this will have ruff."""
        return name == "ruff" or name in self.removed or self.ran_where_ruff_does(name)


def decide(tree: Tree, changes: CallerChanges) -> PackageChanges:
    """A package stays if the project imports it, tests it, or may need it at run time."""
    unneeded = set(changes.removed_tools) - own_tools(tree)
    ran = PackageChanges(changes.ruff.version, now_run_ruff=changes.now_run_ruff)
    staying = set(changes.still_needed)
    listed_anywhere: set[str] = set()
    for listed in requirement_files.every_list(tree):
        listed_anywhere.update(listed.names)
        if listed.purpose is Purpose.RUN_TIME:
            staying.update(listed.names)
        elif listed.purpose is Purpose.UNSTATED:
            staying.update(name for name in listed.names if not ran.ran_where_ruff_does(name))
    removed = unneeded - staying
    plugins = set(changes.retired_plugins)
    if "flake8" in removed:
        plugins = set(changes.plugins)
    elif not any(name.startswith("flake8") for name in listed_anywhere - plugins):
        plugins -= listed_anywhere  # one of them may be what installs it
    plugins -= staying
    removed |= plugins - _imported(tree, plugins & listed_anywhere)
    is_sorted = any(_SORTING_HOOK.search(tree.read(path) or b"") for path in HOOK_FILES)
    return ran._replace(removed=removed, unneeded=unneeded, has_sorting_hook=is_sorted)


def _imported(tree: Tree, packages: Collection[str]) -> set[str]:
    modules = {name.replace("-", "_"): name for name in packages}
    needles = [f" {module}".encode() for module in modules]
    found: set[str] = set()
    for path in tree.paths:
        if needles and path.endswith(".py"):
            content = tree.read(path) or b""
            if any(needle in content for needle in needles):
                found.update(imported_packages(content))
    return {name for module, name in modules.items() if module in found}
