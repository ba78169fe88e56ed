"""Dividing a repository into zones: directories that each need a ruff config of their own."""

import re
import sys
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.tool import Tool
from ruffshift.paths import common_directory, join, parent, within
from ruffshift.plan.files import FileInventory
from ruffshift.plan.flake8_runs import only_warns
from ruffshift.source.imports import imported_packages
from ruffshift.workspace.tree import Tree

_PYPROJECT_FMT = re.compile(rb"(?m)^[^#\n]*\bid\W+pyproject-fmt\b")
_IN_AN_ISOLATED_BUILD = ("setuptools", "distutils", "wheel")


@dataclass(frozen=True)
class Zone:
    directory: str
    config_path: str
    extends: str | None  # if its config is new and builds on the one above, the path of that
    files: frozenset[str]
    uses: Sequence[ToolUse]  # all that have files here
    governing_uses: Sequence[ToolUse]  # for each tool, the one whose settings count


def divide(
    tree: Tree,
    files: FileInventory,
    uses: Sequence[ToolUse],
    configs: Sequence[RuffConfig],
    runs_ruff: bool,
) -> list[Zone]:
    """Parents come before their children."""
    homes = {use: _home(use, uses) for use in uses if use.files}
    config_paths = {"": new_root_config(tree)}
    config_paths |= {config.directory: config.path for config in configs}
    mounted_alone = {use.invocation.sees_only for use in homes if use.invocation}
    extended = {}
    for directory in sorted({*homes.values(), *mounted_alone} - set(config_paths)):
        above = nearest(directory, config_paths)
        differs = any(homes[use] == directory and _differs(use, above, homes) for use in homes)
        if differs or directory in mounted_alone:
            if directory not in mounted_alone:
                extended[directory] = config_paths[above]
            config_paths[directory] = join(directory, "pyproject.toml")
            if config_paths[directory] not in files.tracked:
                config_paths[directory] = join(directory, "ruff.toml")

    members: dict[str, set[str]] = {directory: set() for directory in config_paths}
    for path in files.paths:
        if path not in files.unreadable:
            members[nearest(path, config_paths)].add(path)

    # A subproject may be built or mounted alone, so it does not extend a root that has no settings.
    has_root_config = any(not config.directory for config in configs)
    has_root_files = any(not use.files.isdisjoint(members[""]) for use in homes)
    if not (has_root_config or has_root_files or runs_ruff):
        extended = {d: path for d, path in extended.items() if path != config_paths[""]}

    zones = []
    for directory, config_path in sorted(config_paths.items()):
        own = frozenset(members[directory])
        here = [use for use in homes if not use.files.isdisjoint(own)]
        governing = _governing(directory, own, here, homes)
        zones.append(Zone(directory, config_path, extended.get(directory), own, here, governing))
    return zones


def new_root_config(tree: Tree) -> str:
    if any(_PYPROJECT_FMT.search(tree.read(path) or b"") for path in HOOK_FILES):
        return "ruff.toml"  # that hook would lay out the config anew, and fail once
    # A new pyproject.toml makes older pips build in isolation, with little but setuptools.
    imported = imported_packages(tree.read("setup.py") or b"")
    needs_more = imported.difference(sys.stdlib_module_names, _IN_AN_ISOLATED_BUILD)
    if needs_more and "pyproject.toml" not in tree.paths:
        return "ruff.toml"
    return "pyproject.toml"


def nearest(path: str, directories: Container[str]) -> str:
    """The innermost of `directories` that is above `path`. The root is always among them."""
    directory = parent(path)
    while directory not in directories:
        directory = parent(directory)
    return directory


def _home(use: ToolUse, uses: Sequence[ToolUse]) -> str:
    """The directory that a use's settings speak for."""
    if use.settings.directory:
        return use.settings.directory
    if use.invocation and use.invocation.sees_only:
        return use.invocation.sees_only
    rivals = [other for other in uses if other.tool is use.tool and not other.settings.directory]
    widest = max(rivals, key=lambda other: (not only_warns(other), len(other.files)))
    if use.invocation is widest.invocation or use.files == widest.files or only_warns(use):
        return ""
    return common_directory(use.files)


def _differs(use: ToolUse, above: str, homes: Mapping[ToolUse, str]) -> bool:
    """Whether its settings differ from those that the same tool has in the zone `above`."""
    outer = [other for other in homes if other.tool is use.tool and within(above, homes[other])]
    if not outer:
        return True
    ours = use.equivalent
    theirs = max(outer, key=lambda other: len(homes[other])).equivalent
    if ours.width != theirs.width or ours.options != theirs.options:
        return True
    return ours.source_roots != theirs.source_roots


def _governing(
    directory: str, files: frozenset[str], uses: Sequence[ToolUse], homes: Mapping[ToolUse, str]
) -> list[ToolUse]:
    """A use that speaks for the whole directory wins, and then the one with the most files.

    Of two on the same files, one may be a passing step, as `isort --sl` is before autoflake.
    """

    def rank(use: ToolUse) -> tuple[int, ...]:
        call = use.invocation
        is_enforced = bool(call and (call.is_a_gate or call.is_given))
        has_no_options = not (call and call.arguments.words)
        reach = within(directory, homes[use]), len(use.files & files)
        return not only_warns(use), *reach, is_enforced, has_no_options

    best: dict[Tool, ToolUse] = {}
    for use in uses:
        if use.tool not in best or rank(use) > rank(best[use.tool]):
            best[use.tool] = use
    return list(best.values())
