"""Giving a long value room: brackets of its own, and for a string, several lines."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.rewrite.long_lines import strings
from ruffshift.rewrite.statements import frame_for, parse
from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import open_brackets
from ruffshift.text import Edit

_NOT_VALUES = ("annotation", "returns", "pattern")
_MASKED_LITERAL = re.compile(r'\w*"+')


class _LocatedValue(NamedTuple):
    node: ast.expr
    parent: ast.AST
    span: Span


class LongValues:
    """The values in one statement."""

    def __init__(self, source: Source, width: LineWidth) -> None:
        self._source = source
        self._width = width
        self._lines = source.text.split("\n")
        self._values: list[_LocatedValue] = []
        frame = frame_for(source.text, width)
        tree = parse(frame.module)
        if tree is None:
            return
        for node, parent in _expressions(tree):
            first_row = node.lineno - len(frame.head)
            last_row = (node.end_lineno or node.lineno) - len(frame.head)
            if first_row >= 1 and last_row <= len(self._lines):
                start = self._offset(first_row, node.col_offset)
                end = self._offset(last_row, node.end_col_offset or 0)
                self._values.append(_LocatedValue(node, parent, Span(start, end)))

    def _offset(self, row: int, bytes_in: int) -> int:
        before = self._lines[row - 1].encode()[:bytes_in].decode()
        return self._source.offset(row) + len(before)

    def edit_for(self, row: PhysicalLine) -> Edit | None:
        """The change that is likely to make a row fit. The formatter has the last word."""
        on_row = [x for x in self._values if x.span.start < row.end and row.start < x.span.end]
        texts = [value for value in on_row if _is_string(value.node)]
        texts.sort(key=lambda text: text.span.end - text.span.start, reverse=True)
        for text in texts:
            if edit := self._split(text.span, text.parent):
                return edit
        for node, parent, span in on_row:
            follows_code = self._source.text[row.start : span.start].strip()
            if follows_code and _takes_brackets(node, parent):
                return _bracketed(span, self._source[span])
        return None

    def _split(self, span: Span, parent: ast.AST) -> Edit | None:
        source = self._source
        before = source.masked[: span.start]
        after = source.masked[span.end :]
        is_key = isinstance(parent, ast.Dict) and after.lstrip().startswith(":")
        if is_key or isinstance(parent, ast.Expr) or source.comments_in(span):
            return None
        found = _MASKED_LITERAL.finditer(source.masked, *span)
        literals = [source.text[match.start() : match.end()] for match in found]

        line = source.line(span.start)
        indent = indent_of(source[line])
        starts_line = line.start + len(indent) == span.start
        has_brackets = before.rstrip().endswith("(") and after.lstrip().startswith(")")
        # In a collection, adjacent literals without brackets look like a missing comma (ISC004).
        may_go_bare = has_brackets or isinstance(parent, ast.Call | ast.BinOp) or len(literals) > 1
        in_place = may_go_bare and starts_line and open_brackets(before) > 0
        if in_place:
            tail = after.partition("\n")[0].rstrip()
        else:
            tail = ""
            indent += self._width.step(indent)

        lines = strings.split(literals, indent, tail, self._width)
        # `"...".format(` may need no more than the brackets.
        if not lines or (lines == literals and not isinstance(parent, ast.Attribute)):
            return None
        joined = f"\n{indent}".join(lines)
        if in_place or has_brackets:
            return span.start, span.end, joined
        return _bracketed(span, joined)


def _bracketed(span: Span, text: str) -> Edit:
    return span.start, span.end, f"(\n{text}\n)"


def _expressions(tree: ast.AST) -> Iterator[tuple[ast.expr, ast.AST]]:
    """Each expression with its parent, outer ones first. A string has no parts."""
    pending = [tree]
    for parent in pending:
        not_values = [getattr(parent, field, None) for field in _NOT_VALUES]
        for child in ast.iter_child_nodes(parent):
            if child in not_values:
                continue
            if isinstance(child, ast.expr):
                yield child, parent
            if not _is_string(child) and type(child).__name__ != "TemplateStr":
                pending.append(child)


def _is_string(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | bytes)
    return isinstance(node, ast.JoinedStr)


def _takes_brackets(node: ast.expr, parent: ast.AST) -> bool:
    """The places where the formatter neither adds brackets nor removes them."""
    if isinstance(parent, ast.Dict):
        return node in parent.values
    if isinstance(parent, ast.comprehension):
        return node is parent.iter
    if isinstance(parent, ast.DictComp):
        return node is parent.value
    return isinstance(parent, ast.keyword | ast.Lambda | ast.arguments)
