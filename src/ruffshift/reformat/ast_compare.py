"""Comparing two versions of a file as syntax trees.

Allowed: what a formatter changes (docstring white space, a `u` prefix, brackets after `del`) and
what an import sorter changes (order and grouping, where each name keeps its binding).

Run as a module, it compares the pairs marshalled on standard input.
"""

import ast
import gc
import marshal
import re
import sys
import warnings
from itertools import groupby
from typing import Any

from ruffshift.source.imports import Imported, rebindings
from ruffshift.source.notebooks import code_of

SAME = "same"
DOCSTRINGS = "docstrings"  # only the words of docstrings differ
DIFFERENT = "different"
NOT_COMPARED = "not compared"
_WORST_FIRST = (DIFFERENT, NOT_COMPARED, DOCSTRINGS, SAME)

_IMPORTS = (ast.Import, ast.ImportFrom)
_DECORATED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IGNORED_FIELDS = ("ctx", "kind", "type_comment", "type_ignores")
_CODING = re.compile(r"(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_FIELDS: dict[type, tuple[str, ...]] = {}


def compare(path: str, before: str, after: str) -> str:
    old, new = code_of(path, before), code_of(path, after)
    if len(old) != len(new):
        return DIFFERENT
    verdicts = [_compare_code(*pair) for pair in zip(old, new, strict=True)]
    return min(verdicts, key=_WORST_FIRST.index, default=SAME)


def _compare_code(before: str, after: str) -> str:
    if before == after:
        return SAME
    old_text, new_text = before.removeprefix("\ufeff"), after.removeprefix("\ufeff")
    if _declared_encoding(old_text) != _declared_encoding(new_text):
        return DIFFERENT
    try:
        with warnings.catch_warnings(action="ignore"):
            old, new = ast.parse(old_text), ast.parse(new_text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return NOT_COMPARED
    return _Comparison(old_text, new_text).verdict(old, new)


def _declared_encoding(text: str) -> str:
    """A comment that moves onto the first two lines can change how Python reads the rest."""
    declared = _CODING.match(text)
    return re.sub(r"[-_]", "", declared[1].lower()) if declared else "utf8"


class _Comparison:
    def __init__(self, before: str, after: str) -> None:
        self._old_lines = before.encode().splitlines()
        self._new_lines = after.encode().splitlines()
        self._pending: list[tuple[Any, Any]] = []  # not recursion: a long sum is a deep tree
        self._docstrings_differ = False

    def verdict(self, old: ast.AST, new: ast.AST) -> str:
        pending = self._pending
        pending.append((old, new))
        while pending:
            a, b = pending.pop()
            kind = type(a)
            if kind is not type(b):
                return DIFFERENT
            if kind is list:
                if a and isinstance(a[0], ast.stmt):
                    if not self._queue_suite(a, b):
                        return DIFFERENT
                elif len(a) != len(b):
                    return DIFFERENT
                else:
                    pending.extend(zip(a, b, strict=True))
            elif kind is ast.Name:
                if a.id != b.id:
                    return DIFFERENT
            elif kind is ast.Delete:
                pending.append((_deleted(a.targets), _deleted(b.targets)))
            elif kind is ast.JoinedStr:
                pending.append((_filled(a.values), _filled(b.values)))
            elif isinstance(a, ast.AST):
                if kind not in _FIELDS:
                    _FIELDS[kind] = tuple(f for f in a._fields if f not in _IGNORED_FIELDS)
                for name in _FIELDS[kind]:
                    pending.append((getattr(a, name), getattr(b, name)))
            elif a != b:
                return DIFFERENT
        return DOCSTRINGS if self._docstrings_differ else SAME

    def _queue_suite(self, old: list[Any], new: list[Any]) -> bool:
        old_items, new_items = _with_import_runs(old), _with_import_runs(new)
        if len(old_items) != len(new_items):
            return False
        for a, b in zip(old_items, new_items, strict=True):
            if type(a) is not type(b):
                return False
            if type(a) is list:
                if set(a) != set(b) or any(rebindings(a, b)):
                    return False
            elif self._same_text(a, b):
                continue
            elif (words := _docstring(a)) is not None and _docstring(b) is not None:
                self._docstrings_differ |= words != _docstring(b)
            else:
                self._pending.append((a, b))
        return True

    def _same_text(self, a: ast.stmt, b: ast.stmt) -> bool:
        """The same text is the same tree."""
        return (a.col_offset, a.end_col_offset) == (b.col_offset, b.end_col_offset) and (
            self._old_lines[_first_row(a) - 1 : a.end_lineno]
            == self._new_lines[_first_row(b) - 1 : b.end_lineno]
        )


def _first_row(node: ast.stmt) -> int:
    decorators = node.decorator_list if isinstance(node, _DECORATED) else []
    return decorators[0].lineno if decorators else node.lineno


def _with_import_runs(suite: list[Any]) -> list[Any]:
    """The statements, with each run of imports as one list of the names that it imports."""
    items: list[Any] = []
    for are_imports, run in groupby(suite, lambda node: isinstance(node, _IMPORTS)):
        if are_imports:
            items.append([_imported(node, alias) for node in run for alias in node.names])
        else:
            items.extend(run)
    return items


def _imported(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> Imported:
    if isinstance(node, ast.Import):
        return Imported(alias.name, None, alias.asname)
    return Imported("." * node.level + (node.module or ""), alias.name, alias.asname)


def _docstring(node: ast.stmt) -> list[str] | None:
    value = node.value if isinstance(node, ast.Expr) else None
    if isinstance(value, ast.Constant) and isinstance(value.value, str):
        return [line.strip() for line in value.value.strip().splitlines()]
    return None


def _deleted(targets: list[ast.expr]) -> list[ast.expr]:
    return [
        leaf
        for target in targets
        for leaf in (_deleted(target.elts) if isinstance(target, ast.Tuple) else [target])
    ]


def _filled(parts: list[ast.expr]) -> list[ast.expr]:
    return [part for part in parts if not (isinstance(part, ast.Constant) and part.value == "")]


if __name__ == "__main__":
    gc.disable()  # trees hold no cycles, and the collector would double the time to build them
    pairs = marshal.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(marshal.dumps([compare(*pair) for pair in pairs]))
