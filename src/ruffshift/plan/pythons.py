"""The Pythons that a repository is run on, as opposed to those that it declares."""

import re
from collections import defaultdict
from collections.abc import Mapping

from ruffshift.callers.kinds.dockerfile import DOCKERFILES
from ruffshift.callers.ownership import is_someone_elses
from ruffshift.callers.packages import old_pythons
from ruffshift.config.reading import text_of
from ruffshift.legacy.tool import PythonVersion
from ruffshift.model import UserError
from ruffshift.paths import name_of
from ruffshift.reformat.proof import History
from ruffshift.workspace.tree import Tree

_OF_A_LIBRARY = ("setup.py", "tox.ini", "noxfile.py")
_PINS = {
    ".python-version": re.compile(r"(?m)^\W*3\.(\d+)"),
    "runtime.txt": re.compile(r"python-3\.(\d+)"),
    "Pipfile": re.compile(r"python_(?:full_)?version\W+3\.(\d+)"),
}
_BASE_IMAGE = re.compile(r"(?im)^\W*FROM\b.*\bpython:3\.(\d+)")
_IN_CI = re.compile(r"(?:^|python:?|py(?:py)?-?)3\.(\d+)")
_COMMA_AFTER_STARS = re.compile(r"(?m)^ *\*\*?\w+,\r?\n *\)")
_U_STRING = re.compile(r"""(?<![\w"'])[uU]["']""")
_F_STRING = re.compile(rb"""(?<![\w"'%.\\-])f["'][^"'\n]*\{""")


def deployed_on(tree: Tree) -> PythonVersion | None:
    """The oldest that an application pins. A library's users may have any, so it has none."""
    if any(name in tree.paths for name in _OF_A_LIBRARY):
        return None
    if b"[build-system]" in (tree.read("pyproject.toml") or b""):
        return None
    minors = []
    for path in tree.paths:
        pattern = _BASE_IMAGE if DOCKERFILES.takes(tree, path) else _PINS.get(name_of(path))
        if pattern and ".devcontainer/" not in path and not is_someone_elses(tree, path):
            minors += pattern.findall(text_of(tree.read, path))
    if not minors:
        return None
    for name in old_pythons.names_in_ci(tree):
        minors += _IN_CI.findall(name)
    return 3, min(map(int, minors))


def require_still_runs(tree: Tree, histories: Mapping[str, History]) -> None:
    """The formatter writes a little syntax that Python 3.5 and older do not have."""
    uses = [use for use in old_pythons.uses(tree) if use.version < "3.6"]
    if not uses:
        return
    oldest = min(uses, key=lambda use: use.version)
    broken = defaultdict(list)
    for path, history in sorted(histories.items()):
        if _breaks(history.original, history.final, oldest.version):
            broken[_top_folder(path)].append(path)
    for path in tree.paths:  # a folder with an f-string does not run there today
        is_in_question = _top_folder(path) in broken and path.endswith(".py")
        if is_in_question and _F_STRING.search(tree.read(path) or b""):
            del broken[_top_folder(path)]
    for paths in broken.values():
        raise UserError(
            f"this runs Python {oldest.version}, on which {paths[0]} would break in ruff's style",
            f"Ruff formats for Python {old_pythons.OLDEST} and later. Remove the older ones from "
            "your CI files and tox.ini, commit, and run the command again.",
            f"{oldest.path}:{oldest.row}",
        )


def _breaks(before: str, after: str, version: str) -> bool:
    if len(_COMMA_AFTER_STARS.findall(after)) > len(_COMMA_AFTER_STARS.findall(before)):
        return True
    return version < "3" and len(_U_STRING.findall(after)) < len(_U_STRING.findall(before))


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""
