"""Comparing two versions of a file as syntax trees: those of its changed statements, if possible.

Allowed: what a formatter changes (docstring white space, a `u` prefix, brackets after `del`) and
what an import sorter changes (order and grouping, where each name keeps its binding).
"""

import ast
import re
from functools import cache
from textwrap import dedent
from typing import Any, NamedTuple

from ruffshift.reformat.changed_statements import changed_statements
from ruffshift.rewrite.statements import frame_for
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.import_time import imported_by
from ruffshift.source.imports import rebindings
from ruffshift.source.nested_quotes import may_nest_quotes
from ruffshift.source.notebook import code_cells
from ruffshift.source.statements import MAY_BE_COMPOUND
from ruffshift.source.syntax import parse
from ruffshift.text import BOM

SAME = "same"
DOCSTRINGS = "docstrings"  # only the words of docstrings differ
DIFFERENT = "different"
UNREADABLE = "unreadable"  # no parser here reads the first of the two
_WORST_FIRST = (DIFFERENT, UNREADABLE, DOCSTRINGS, SAME)

_IMPORTS = (ast.Import, ast.ImportFrom)
_DECORATED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IGNORED_FIELDS = ("ctx", "kind", "type_comment", "type_ignores")
_CODING = re.compile(
    r"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
_ANY_WIDTH = LineWidth.of(None)
_FENCE = re.compile(r"^([ \t>]*(?:```|~~~).*)", re.M)
_PROMPT = re.compile(r"(?:>>>|\.\.\.)(?: |$)")


class FilePair(NamedTuple):
    path: str
    before: bytes
    after: str


def compare_all(pairs: list[FilePair]) -> list[str]:
    return [compare(path, before.decode(), after) for path, before, after in pairs]


def compare(path: str, before: str, after: str, *, rewrapped: bool = False) -> str:
    """If `rewrapped`, a docstring's lines may break anywhere between the words of a paragraph."""
    old, new = _pieces(path, before), _pieces(path, after)
    if len(old) != len(new):
        return DIFFERENT
    verdicts = [_compare_code(a, b, rewrapped=rewrapped) for a, b in zip(old, new, strict=True)]
    return min(verdicts, key=_WORST_FIRST.index, default=SAME)


def _pieces(path: str, text: str) -> list[str]:
    if not path.endswith(".md"):
        return code_cells(path, text)
    # Prose and other languages are the same text on both sides, so they are never parsed.
    blocks = _FENCE.split(text.replace("\r\n", "\n"))
    return [_without_prompts(dedent(block)) for block in blocks]


def _without_prompts(block: str) -> str:
    """Of an interactive session, the code, with a call in place of each line of output."""
    if not block.lstrip().startswith(">>>"):
        return block
    lines = []
    for line in block.split("\n"):
        if prompt := _PROMPT.match(line):
            lines.append(line[prompt.end() :])
        elif line:
            lines.append(f"output({line!r})")
    return "\n".join(lines)


def _compare_code(before: str, after: str, *, rewrapped: bool = False) -> str:
    if before == after:
        return SAME
    before, after = before.removeprefix(BOM), after.removeprefix(BOM)
    if _declared_encoding(before) != _declared_encoding(after):
        return DIFFERENT
    if have_same_statements(before, after, rewrapped):
        return SAME
    return compare_whole(before, after, rewrapped)


def have_same_statements(before: str, after: str, rewrapped: bool = False) -> bool:
    """False means only that the whole texts must be compared to tell."""
    pairs = changed_statements(before, after)
    if pairs is None:
        return False
    return all(_is_same_statement(old, new, rewrapped) for old, new in pairs)


def _is_same_statement(before: str, after: str, rewrapped: bool) -> bool:
    if may_nest_quotes(after):  # it may not end where it seems to
        return False
    if not (MAY_BE_COMPOUND.match(before) or MAY_BE_COMPOUND.match(after)):
        return compare_whole(before, after, rewrapped) == SAME
    if before.startswith("case"):  # which parses only inside a block
        before, after = f" {before}", f" {after}"
    old, new = frame_for(before, _ANY_WIDTH), frame_for(after, _ANY_WIDTH)
    if (old.head, old.tail) != (new.head, new.tail):
        return False
    return compare_whole(old.module, new.module, rewrapped) == SAME


def compare_whole(before: str, after: str, rewrapped: bool = False) -> str:
    old, new = parse(before), parse(after)
    if old is None or new is None:
        from ruffshift.rewrite.older_syntax import in_older_syntax  # libcst is slow to import

        older_before, older_after = in_older_syntax(before), in_older_syntax(after)
        if older_before is None:
            return UNREADABLE
        if older_after is None:
            return DIFFERENT
        before, after = older_before, older_after
        old, new = parse(before), parse(after)
    if old is None:
        return UNREADABLE
    if new is None:
        return DIFFERENT
    return _Comparison(before, after, rewrapped).verdict(old, new)


def _declared_encoding(text: str) -> str:
    """A comment that moves onto the first two lines can change how Python reads the rest."""
    if declared := _CODING.match(text):
        return re.sub(r"[-_]", "", declared[1].lower())
    return "utf8"


class _Comparison:
    def __init__(self, before: str, after: str, rewrapped: bool) -> None:
        self._rewrapped = rewrapped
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
                pending.append((_without_empty_strings(a.values), _without_empty_strings(b.values)))
            elif isinstance(a, ast.AST):
                for name in _compared_fields(a._fields):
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
            elif _docstring(a) is None or _docstring(b) is None:
                self._pending.append((a, b))
            elif _docstring(a, self._rewrapped) != _docstring(b, self._rewrapped):
                self._docstrings_differ = True
        return True

    def _same_text(self, a: ast.stmt, b: ast.stmt) -> bool:
        """The same text is the same tree."""
        if a.col_offset != b.col_offset or a.end_col_offset != b.end_col_offset:
            return False
        old_lines = self._old_lines[_first_row(a) - 1 : a.end_lineno]
        return old_lines == self._new_lines[_first_row(b) - 1 : b.end_lineno]


@cache
def _compared_fields(fields: tuple[str, ...]) -> list[str]:
    return [name for name in fields if name not in _IGNORED_FIELDS]


def _first_row(node: ast.stmt) -> int:
    if isinstance(node, _DECORATED) and node.decorator_list:
        return node.decorator_list[0].lineno
    return node.lineno


def _with_import_runs(suite: list[Any]) -> list[Any]:
    """The statements, with each run of imports as one list of the names that it imports."""
    items: list[Any] = []
    for node in suite:
        if not isinstance(node, _IMPORTS):
            items.append(node)
            continue
        if not items or not isinstance(items[-1], list):
            items.append([])
        for name in imported_by(node):
            if getattr(node, "is_lazy", False):  # since Python 3.15
                name = name._replace(module=f"{name.module}.lazy import")
            items[-1].append(name)
    return items


def _docstring(node: ast.stmt, as_paragraphs: bool = False) -> list[str] | None:
    if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Constant):
        return None
    if not isinstance(node.value.value, str):
        return None
    text = node.value.value.strip()
    if as_paragraphs:
        return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text)]
    return [line.strip() for line in text.splitlines()]


def _deleted(targets: list[ast.expr]) -> list[ast.expr]:
    leaves = []
    for target in targets:
        if isinstance(target, ast.Tuple):
            leaves += _deleted(target.elts)
        else:
            leaves.append(target)
    return leaves


def _without_empty_strings(parts: list[ast.expr]) -> list[ast.expr]:
    return [part for part in parts if not (isinstance(part, ast.Constant) and part.value == "")]
