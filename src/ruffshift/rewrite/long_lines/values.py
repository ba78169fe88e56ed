"""Giving a long value room: brackets of its own, and for a string, several lines."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator

from ruffshift.rewrite.ask_ruff import frame
from ruffshift.rewrite.long_lines import strings
from ruffshift.rewrite.statements import Edit, open_brackets
from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of
from ruffshift.source.source import Source, Span

_DRAFT = "<ruffshift draft>"
# An invalid escape in a user's string is not ours to warn about.
warnings.filterwarnings("ignore", module=_DRAFT)
# CPython 3.11 keeps one depth counter for all the threads that build a tree.
_PARSING = threading.Lock()
_NOT_VALUES = ("annotation", "returns", "pattern")


def parse(text: str) -> ast.Module | None:
    try:
        with _PARSING:
            return ast.parse(text, _DRAFT)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def same_tree(before: str, after: str, layout: LineWidth) -> bool:
    old, new = (parse(frame(code, layout).around(code)) for code in (before, after))
    return bool(old and new and ast.dump(old) == ast.dump(new))


class LongValues:
    """The values in one statement."""

    def __init__(self, source: Source, layout: LineWidth) -> None:
        self._source = source
        self._layout = layout
        around = frame(source.text, layout)
        self._head_rows = around.head.count("\n")
        self._lines = source.text.split("\n")
        tree = parse(around.around(source.text))
        self._nodes = [
            (self._span(node), node, parent)
            for node, parent in (_expressions(tree) if tree else ())
            if self._head_rows < node.lineno <= self._head_rows + len(self._lines)
        ]

    def edit_for(self, row: PhysicalLine) -> Edit | None:
        """The change that is likely to make a row fit. The formatter has the last word."""
        here = [each for each in self._nodes if each[0].start < row.end and row.start < each[0].end]
        texts = [(span, parent) for span, node, parent in here if _is_string(node)]
        for span, parent in sorted(texts, key=lambda text: text[0].start - text[0].end):
            if edit := self._split(span, parent):
                return edit
        for span, node, parent in here:
            if _takes_brackets(node, parent) and self._source.text[row.start : span.start].strip():
                return self._bracketed(span, self._source[span])
        return None

    def _span(self, node: ast.expr) -> Span:
        def offset(lineno: int, byte: int) -> int:
            row = min(lineno - self._head_rows, len(self._lines))
            return self._source.offset(row, len(self._lines[row - 1].encode()[:byte].decode()) + 1)

        if node.lineno <= self._head_rows or node.lineno > self._head_rows + len(self._lines):
            return Span(0, 0)
        start = offset(node.lineno, node.col_offset)
        return Span(start, offset(node.end_lineno or node.lineno, node.end_col_offset or 0))

    def _split(self, span: Span, parent: ast.AST) -> Edit | None:
        source = self._source
        masked = source.masked
        is_key = isinstance(parent, ast.Dict) and masked[span.end :].lstrip().startswith(":")
        if is_key or isinstance(parent, ast.Expr) or source.comments_in(span):
            return None
        found = re.compile(r'\w*"+').finditer(masked, *span)
        literals = [source.text[match.start() : match.end()] for match in found]
        line = source.line(span.start)
        indent = indent_of(source[line])
        before, after = masked[: span.start], masked[span.end :]
        alone = before.rstrip().endswith("(") and after.lstrip().startswith(")")
        # In a collection, adjacent literals without brackets look like a missing comma (ISC004).
        runs_free = alone or isinstance(parent, ast.Call | ast.BinOp) or len(literals) > 1
        in_place = runs_free and line.start + len(indent) == span.start and open_brackets(before)
        if in_place:
            tail = after.partition("\n")[0].rstrip()
        else:
            indent, tail = indent + self._layout.step(indent), ""
        lines = strings.split(literals, indent, tail, self._layout)
        # `"...".format(` may need no more than the brackets.
        if not lines or (lines == literals and not isinstance(parent, ast.Attribute)):
            return None
        joined = f"\n{indent}".join(lines)
        return (*span, joined) if in_place or alone else self._bracketed(span, joined)

    def _bracketed(self, span: Span, text: str) -> Edit:
        return (*span, f"(\n{text}\n)")


def _expressions(tree: ast.AST) -> Iterator[tuple[ast.expr, ast.AST]]:
    """Each expression with its parent, outer ones first. A string has no parts."""
    pending = [tree]
    for parent in pending:
        for field, value in ast.iter_fields(parent):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and field not in _NOT_VALUES:
                    if isinstance(child, ast.expr):
                        yield child, parent
                    if not _is_string(child) and type(child).__name__ != "TemplateStr":
                        pending.append(child)


def _is_string(node: ast.AST) -> bool:
    constant = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    return constant or isinstance(node, ast.JoinedStr)


def _takes_brackets(node: ast.expr, parent: ast.AST) -> bool:
    """The places where the formatter neither adds brackets nor removes them."""
    if isinstance(parent, ast.Dict):
        return node in parent.values
    if isinstance(parent, ast.comprehension):
        return node is parent.iter
    if isinstance(parent, ast.DictComp):
        return node is parent.value
    return isinstance(parent, ast.keyword | ast.Lambda | ast.arguments)
