"""The formatter writes a little syntax that Python 3.5 and older do not have."""

import ast
import re
from collections.abc import Mapping
from functools import cache

from ruffshift.callers.packages import old_pythons
from ruffshift.model import UserError
from ruffshift.paths import name_of, parent, within
from ruffshift.plan.target import declares_no_old_python
from ruffshift.reformat.proof import History
from ruffshift.source.syntax import parse
from ruffshift.workspace.tree import Tree

_AFTER_STARS = r"(?m)^ *\*\*?[\w({\[].*,\r?\n *\)"
_COMMA_IN_ANY_LIST = re.compile(_AFTER_STARS)
_COMMA_IN_A_DEF = re.compile(rf"{_AFTER_STARS}(:| ->)")
_U_STRING = re.compile(r"""(?<![\w"'])[uU]["']""")
_SINCE_36 = (ast.JoinedStr, ast.AnnAssign, ast.NamedExpr, ast.Match)
_SINCE_3 = (ast.AsyncFunctionDef, ast.Nonlocal, ast.YieldFrom)


def require_still_runs(tree: Tree, histories: Mapping[str, History]) -> None:
    @cache
    def runs_today(folder: str, version: str) -> bool:
        modules = [p for p in tree.paths if p.endswith(".py") and _top_folder(p) == folder]
        return not any(_is_too_new(tree.read(path) or b"", version) for path in modules)

    first_uses: dict[tuple[str, str], old_pythons.Use] = {}  # by version and project
    for use in old_pythons.uses(tree):
        project = parent(use.path) if name_of(use.path) == "tox.ini" else ""
        if use.version < "3.6":
            first_uses.setdefault((use.version, project), use)

    for (version, project), use in first_uses.items():
        for path, history in sorted(histories.items()):
            folder = _top_folder(path)
            if not within(path, project) or folder in ("doc", "docs"):
                continue
            if not _breaks(history.original, history.final, version):
                continue
            if not declares_no_old_python(tree, path) and runs_today(folder, version):
                raise UserError(
                    f"this runs Python {version}, on which {path} would break in ruff's style",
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
