"""The version of ruff that a repository installs, where no hook names one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.callers import files
from ruffshift.callers.kinds import actions
from ruffshift.callers.kinds.docs import DOCS
from ruffshift.callers.names import names_in
from ruffshift.callers.ownership import is_someone_elses
from ruffshift.callers.packages import requirement_files
from ruffshift.config.pin import asked_for, exact
from ruffshift.config.reading import text_of
from ruffshift.legacy.settings import Setting, approximated
from ruffshift.obtain import installed
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.tree import Tree


class RuffPin(NamedTuple):
    version: str
    path: str
    is_exact: bool  # otherwise a range allows it, and not the newest


@lru_cache(maxsize=1)
def find(tree: Tree) -> RuffPin | None:
    """None if it gets the newest. `tree` must not change."""
    for path, wanted in _requirements(tree):
        if version := exact(wanted):
            return RuffPin(version, path, is_exact=True)
        newest = installed().version
        version = _newest_allowed(wanted, newest)
        if version not in (None, newest):
            return RuffPin(str(version), path, is_exact=False)
    return None


def version_jump(tree: Tree, ruff: Ruff) -> list[Setting]:
    """The report's title names the version of ruff's hook. This is for any other pin."""
    pin = find(tree)
    if pin is None or pin.version == ruff.version or tree.pin(unknown_ok=True):
        return []
    outcome = approximated(f"it is now {ruff.version}, whose rules and layout differ")
    return [Setting("ruff", "version", pin.version, pin.path, outcome)]


def _requirements(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each with its file. A lock file comes first, since it says what is really installed."""
    locks = [path for path in tree.paths if path.endswith(".lock")]
    for path in sorted(locks, key=_depth):
        found = asked_for(path, text_of(tree.read, path))
        if found and not is_someone_elses(tree, path):
            yield path, found[0]
    paths = [listed.path for listed in requirement_files.every_list(tree)]
    for file in files.caller_files(tree):
        is_program = file.path.endswith(".py") and not file.path.endswith(
            ("noxfile.py", "tasks.py")
        )
        if DOCS not in file.kinds and not is_program:
            paths.append(file.path)
    for path in sorted(dict.fromkeys(paths), key=_depth):
        if "ruff" not in names_in(tree, path):
            continue
        text = text_of(tree.read, path)
        for wanted in asked_for(path, text):
            yield path, wanted
        for step in actions.ruff_steps(text):
            yield path, step["with"]["version"].value.removeprefix("v")


def _depth(path: str) -> int:
    return path.count("/")


def _newest_allowed(wanted: str, newest: str) -> str | None:
    """A release of the newest series in a range. Within a series, the rules stay the same."""
    named = re.findall(r"\d+\.\d+\.\d+", wanted)
    # Poetry's `^0.1.2` and `~0.1`, and conda's `=0.1`, allow one series.
    wanted = re.sub(r"^[\^~=]?((\d+\.\d+)(\.\d+)?)(\.[*x])?$", r">=\1,==\2.*", wanted)
    try:
        allowed = SpecifierSet(wanted)
    except InvalidSpecifier:
        return None
    series = [f"0.{minor}.0" for minor in range(release(newest)[1] + 1)]
    return max(allowed.filter([newest, *named, *series]), key=release, default=None)
