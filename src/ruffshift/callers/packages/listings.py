"""Where a repository lists a package, and which version it gets."""

import re
from functools import lru_cache

from ruffshift.callers.ownership import PROJECT_FILES
from ruffshift.callers.packages import requirement_files
from ruffshift.callers.packages.requirement_list import Purpose, RequirementList
from ruffshift.config.reading import text_of
from ruffshift.paths import ancestors, join
from ruffshift.workspace.tree import Tree

_LOCKS = ("poetry.lock", "uv.lock", "pdm.lock")
_BOUND = re.compile(r"(==|~=|<=?|\^|~)\s*(\d{1,9}(?:\.\d{1,9})*)(\.\*)?")
_LATEST = 9999


@lru_cache(maxsize=1)
def _lists(tree: Tree) -> list[RequirementList]:
    return requirement_files.every_list(tree)


def developed_with(tree: Tree, package: str) -> set[str]:
    """The directories of the projects that list it for their own use."""
    found = set()
    for listed in _lists(tree):
        if listed.purpose in (Purpose.DEVELOPMENT, Purpose.UNSTATED) and package in listed.names:
            found.add(_project_of(tree, listed.path))
    return found


def _project_of(tree: Tree, path: str) -> str:
    for directory in ancestors(path):
        if any(join(directory, name) in tree.paths for name in PROJECT_FILES):
            return directory
    return ""


def version(tree: Tree, package: str, caller: str | None, is_apart: bool) -> tuple[int, ...] | None:
    """The newest that is allowed where `caller` runs it. With `is_apart`, only that file counts."""
    name = "[-_]".join(map(re.escape, package.split("-")))
    if caller:
        pin = rf"(?<![\w-]){name}((?:[=~<>!]=?[\d.*]+,?){{1,4}})"
        found = re.search(pin, text_of(tree.read, caller), re.I)
        if found and (newest := _newest(found[1])):
            return newest
    if is_apart:
        return None
    for lock in _LOCKS:
        text = text_of(tree.read, lock)
        if found := re.search(rf'\nname = "{name}"\r?\nversion = "([\d.]+)', text):
            return _newest(f"=={found[1]}")
    allowed = []
    for listed in _lists(tree):
        for item in listed.items:
            if item.name == package and not _project_of(tree, listed.path):
                allowed.append(_newest(item.text.partition(";")[0]))
    return max(filter(None, allowed), default=None)


def _newest(specifiers: str) -> tuple[int, ...] | None:
    """None if they set no upper bound."""
    found = _BOUND.search(specifiers)
    if found is None:
        return None
    operator, number, star = found.groups()
    parts = [int(part) for part in number.split(".")]
    if operator == "<":
        while len(parts) > 1 and not parts[-1]:
            parts.pop()
        return (*parts[:-1], parts[-1] - 1, _LATEST)
    if operator == "^":
        return (*parts[: 1 if parts[0] else 2], _LATEST)
    if operator == "~":
        return (*parts[:2], _LATEST)
    if operator == "~=":
        return (*parts[:-1], _LATEST)
    if star:
        return (*parts, _LATEST)
    return tuple(parts)
