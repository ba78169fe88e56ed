"""The Pythons that a repository is run on, as opposed to those that it declares."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import cache

from ruffshift.callers.kinds.dockerfile import DOCKERFILES
from ruffshift.callers.ownership import is_someone_elses
from ruffshift.callers.packages import old_pythons
from ruffshift.config.reading import text_of
from ruffshift.legacy.tool import PythonVersion
from ruffshift.model import UserError
from ruffshift.paths import name_of, parent, within
from ruffshift.reformat.proof import History
from ruffshift.source.syntax import parse
from ruffshift.workspace.tree import Tree

_OF_A_LIBRARY = ("setup.py", "tox.ini", "noxfile.py")
_PIN_FILES = (".python-version", "runtime.txt", "Pipfile")
_MAY_NAME_A_PYTHON = re.compile(r"\.ya?ml$|\.tool-versions$|mise\.toml$")
_NOT_THE_APPLICATION = re.compile(r"(^|/)(\.devcontainer|docs?|tools|examples?|tests?)/")
_BASE_IMAGE = re.compile(r"(?im)^\W*FROM\b.*\bpython:3\.\d")
# Some of these are other programs' versions. That can only make the target older.
_ANY_VERSION = re.compile(r"(?<![\d.v])3\.([6-9]|1\d)(?!\d)")
_NEWEST_GUESS = 13  # for 3.14, the formatter takes the brackets off `except`

_AFTER_STARS = r"(?m)^ *\*\*?[\w({\[].*,\r?\n *\)"
_COMMA_IN_ANY_LIST = re.compile(_AFTER_STARS)
_COMMA_IN_A_DEF = re.compile(rf"{_AFTER_STARS}(:| ->)")
_U_STRING = re.compile(r"""(?<![\w"'])[uU]["']""")
_SINCE_36 = (ast.JoinedStr, ast.AnnAssign, ast.NamedExpr, ast.Match)
_SINCE_3 = (ast.AsyncFunctionDef, ast.Nonlocal, ast.YieldFrom)


def deployed_on(tree: Tree) -> PythonVersion | None:
    """The oldest that an application names. A library's users may have any, so it has none."""
    if any(name_of(path) in _OF_A_LIBRARY for path in tree.paths):
        return None
    if b"[build-system]" in (tree.read("pyproject.toml") or b""):
        return None
    is_pinned = False
    minors = []
    for path in tree.paths:
        is_a_pin, is_a_recipe = name_of(path) in _PIN_FILES, DOCKERFILES.takes(tree, path)
        if not (is_a_pin or is_a_recipe or _MAY_NAME_A_PYTHON.search(path)):
            continue
        text = text_of(tree.read, path)
        if not (is_a_pin or "python" in text.lower()) or is_someone_elses(tree, path):
            continue
        own = list(map(int, _ANY_VERSION.findall(text)))
        minors += own
        if own and not _NOT_THE_APPLICATION.search(path):
            is_pinned |= is_a_pin or (is_a_recipe and bool(_BASE_IMAGE.search(text)))
    return (3, min(*minors, _NEWEST_GUESS)) if is_pinned else None


def require_still_runs(
    tree: Tree, histories: Mapping[str, History], declares_newer: Callable[[str], bool]
) -> None:
    """The formatter writes a little syntax that Python 3.5 and older do not have.

    `declares_newer` says whether a file's project has given those up.
    """

    @cache
    def runs_today(folder: str, version: str) -> bool:
        modules = [p for p in tree.paths if p.endswith(".py") and _top_folder(p) == folder]
        return not any(_is_too_new(tree.read(path) or b"", version) for path in modules)

    for use in old_pythons.uses(tree):
        project = parent(use.path) if name_of(use.path) == "tox.ini" else ""
        for path, history in sorted(histories.items()) if use.version < "3.6" else ():
            if not within(path, project) or _top_folder(path) in ("doc", "docs"):
                continue
            if not _breaks(history.original, history.final, use.version) or declares_newer(path):
                continue
            if runs_today(_top_folder(path), use.version):
                raise UserError(
                    f"this runs Python {use.version}, on which {path} would break in ruff's style",
                    f"Ruff formats for Python {old_pythons.OLDEST} and later. Stop testing the "
                    "older ones, or say in `requires-python` or `python_requires` that you need a "
                    "newer one. Then commit, and run the command again.",
                    f"{use.path}:{use.row}",
                )


def _breaks(before: str, after: str, version: str) -> bool:
    comma = _COMMA_IN_A_DEF if version == "3.5" else _COMMA_IN_ANY_LIST
    if len(comma.findall(after)) > len(comma.findall(before)):
        return True
    needs_prefix = version < "3" and "unicode_literals" not in before
    return needs_prefix and len(_U_STRING.findall(after)) < len(_U_STRING.findall(before))


def _is_too_new(content: bytes, version: str) -> bool:
    module = parse(content)
    for node in ast.walk(module) if module else ():
        is_annotated = isinstance(node, ast.arg) and node.annotation is not None
        if isinstance(node, _SINCE_36):
            return True
        if version < "3" and (is_annotated or isinstance(node, _SINCE_3)):
            return True
    return False


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""
