"""Giving a long value room: brackets of its own, and for a string, several lines."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruffshift.rewrite.long_lines import strings
from ruffshift.rewrite.statements import frame_for
from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of
from ruffshift.source.source import Source, Span
from ruffshift.source.syntax import parse
from ruffshift.text import Edit

_NOT_VALUES = ("annotation", "returns", "pattern")
_MASKED_LITERAL = re.compile(r'\w*"+')
_COLON = re.compile(r"[\s)]*:")
_CLOSING_BRACKET = re.compile(r"\s*\)")
_UNBREAKABLE = re.compile(r'[\w."]+')  # in masked code


class _LocatedValue(NamedTuple):
    node: ast.expr
    parent: ast.AST
    span: Span


class LongValues:
    """The values on some rows of one statement."""

    def __init__(self, source: Source, rows: Sequence[PhysicalLine], width: LineWidth) -> None:
        self._source = source
        self._rows = rows
        self._width = width
        self._lines = source.text.split("\n")
        self._values: dict[int, list[_LocatedValue]] = defaultdict(list)  # by row, outer ones first
        frame = frame_for(source.text, width)
        tree = parse(frame.module)
        if tree is None:
            return
        for node, parent in _expressions(tree):
            first_row = node.lineno - len(frame.head)
            last_row = (node.end_lineno or node.lineno) - len(frame.head)
            if first_row < 1 or last_row > len(self._lines):
                continue
            start = self._offset(first_row, node.col_offset)
            end = self._offset(last_row, node.end_col_offset or 0)
            value = _LocatedValue(node, parent, Span(start, end))
            for row in range(first_row, last_row + 1):
                self._values[row].append(value)
        self._splits: dict[Span, Edit | None] = {}

    def _offset(self, row: int, bytes_in: int) -> int:
        before = self._lines[row - 1].encode()[:bytes_in].decode()
        return self._source.offset(row) + len(before)

    def edits(self) -> list[Edit]:
        """The changes that are likely to make the rows fit. The formatter has the last word."""
        return list(dict.fromkeys(filter(None, map(self._edit_for, self._rows))))

    def _edit_for(self, row: PhysicalLine) -> Edit | None:
        on_row = self._values[self._source.row(row.start)]
        texts = [value for value in on_row if _is_string(value.node)]
        texts.sort(key=lambda text: text.span.end - text.span.start, reverse=True)
        for _, parent, span in texts:
            if span not in self._splits:  # one string can take many rows
                self._splits[span] = self._split(span, parent)
            if edit := self._splits[span]:
                return edit
        for node, parent, span in on_row:
            follows_code = self._source.text[row.start : span.start].strip()
            if follows_code and self._takes_brackets(node, parent, span):
                return self._in_brackets(row, span)
        return None

    def _in_brackets(self, row: PhysicalLine, span: Span) -> Edit | None:
        """None if even a line of its own is too short for some part of the value."""
        source = self._source
        indent = indent_of(row.code)
        indent += self._width.step(indent)
        for part in _UNBREAKABLE.finditer(source.masked, span.start, min(span.end, row.end)):
            if not self._width.fits(indent + source.text[part.start() : part.end()]):
                return None
        return self._bracketed(span, source[span])

    def _takes_brackets(self, node: ast.expr, parent: ast.AST, span: Span) -> bool:
        """The places where the formatter neither adds brackets nor removes them."""
        if isinstance(parent, ast.Dict):
            return not self._is_key(parent, span)
        if isinstance(parent, ast.comprehension):
            return node is parent.iter
        if isinstance(parent, ast.DictComp):
            return node is parent.value
        return isinstance(parent, ast.keyword | ast.Lambda | ast.arguments)

    def _is_key(self, parent: ast.AST, span: Span) -> bool:
        return isinstance(parent, ast.Dict) and bool(_COLON.match(self._source.masked, span.end))

    def _split(self, span: Span, parent: ast.AST) -> Edit | None:
        source = self._source
        if self._is_key(parent, span) or isinstance(parent, ast.Expr) or source.comments_in(span):
            return None
        found = _MASKED_LITERAL.finditer(source.masked, *span)
        literals = [source.text[match.start() : match.end()] for match in found]

        line = source.line(span.start)
        indent = indent_of(source[line])
        starts_line = line.start + len(indent) == span.start
        is_in_brackets = line.start > source.statements[0].start
        is_closed = _CLOSING_BRACKET.match(source.masked, span.end)
        has_brackets = is_closed and _last_sign_before(source.masked, span.start) == "("
        # In a collection, adjacent literals without brackets look like a missing comma (ISC004).
        may_go_bare = has_brackets or isinstance(parent, ast.Call | ast.BinOp) or len(literals) > 1
        in_place = may_go_bare and starts_line and is_in_brackets
        if in_place:
            tail = source.masked[span.end : source.line(span.end).end].rstrip()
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
        return self._bracketed(span, joined)

    def _bracketed(self, span: Span, text: str) -> Edit | None:
        """None if what comes before the value leaves no room for a bracket."""
        row_start = self._source.offset(self._source.row(span.start))
        if not self._width.fits(self._source.text[row_start : span.start] + "("):
            return None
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


def _last_sign_before(masked: str, offset: int) -> str:
    while offset and masked[offset - 1].isspace():
        offset -= 1
    return masked[offset - 1 : offset]
