"""Wrapping the long rows of one docstring, with its quotes where the lint rules want them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ruffshift.rewrite.long_lines.docstrings.fill import Filled, fill
from ruffshift.rewrite.long_lines.docstrings.outline import Kind, Line, outline
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.source.source import Source, Span

_LITERAL = re.compile(r"([rRuU]?(\"\"\"|''') ?)((?>(?!\2)[^\\]|\\.)*+)\2", re.S)
# Click reads `\b` and `\f` as orders about the layout.
_CONTROL = re.compile(r"(?<!\\)\\[bf](?![a-z])|[\b\v\f\x1c-\x1e\x85\u2028\u2029]|\r(?!\n)")
# What follows it starts a line with no indent, which changes the margin of all the others.
_LINE_BREAK = re.compile(r"(?<!\\)(?>\\\\)*+\\n(?!\r?\n|\Z)")


class Style(NamedTuple):
    width: LineWidth
    rules: Collection[str] = ()  # that ruff holds the docstring to
    for_sphinx: bool = True


class Wrapped(NamedTuple):
    literal: str
    rows: set[int]  # those of the long rows that it cleared, from 0


def wrap(source: Source, span: Span, long_rows: Collection[int], style: Style) -> Wrapped | None:
    """`long_rows` count from 0, at the row of the opening quotes."""
    parts = _LITERAL.fullmatch(source[span])
    indent = source.text[source.offset(source.row(span.start)) : span.start]
    if parts is None or indent.strip() or _CONTROL.search(parts[3]):
        return None
    if "r" not in parts[1].lower() and _LINE_BREAK.search(parts[3]):
        return None
    docstring = _Docstring(indent, parts[1], parts[3], parts[2], style)
    cleared: set[int] = set()
    pieces: list[str] = []
    done = 0
    for number in sorted(long_rows):
        if number < done:  # the row above ran into it
            cleared.add(number)
        elif filled := docstring.wrap_row(number):
            pieces += docstring.rows[done:number] + filled.rows
            done = docstring.numbers[filled.last] + 1
            cleared.add(number)
    if not cleared:
        return None
    pieces += docstring.rows[done:]
    return Wrapped(source.newline.join(pieces).removeprefix(indent), cleared)


class _Docstring:
    def __init__(self, indent: str, opening: str, body: str, quotes: str, style: Style) -> None:
        self._indent = indent
        self._opening = opening
        self._quotes = quotes
        self._style = style
        self.rows = re.split(r"\r?\n", indent + opening + body + quotes)
        first, *others = re.split(r"\r?\n", body)
        self._lines = [Line(indent_of(row), row.strip(" \t")) for row in others]
        # As for `inspect.cleandoc`, the first line stands at the margin of the others.
        margins = [line.indent for line in self._lines if line.text]
        margin = min(margins, key=lambda each: len(each.expandtabs()), default=indent)
        self._lines.insert(0, Line(margin, first.strip(" \t")))
        self.numbers = {line: number for number, line in enumerate(self._lines)}
        self._summary = next((line for line in self._lines if line.text), None)
        outline(self._lines, style.width, "r" in opening.lower(), style.for_sphinx)

    def wrap_row(self, number: int) -> Filled | None:
        line = self._lines[number]
        # What makes the row too long may be a comment after it.
        if line.hang is None or self._style.width.passes(self.rows[number]):
            return None
        if "E101" in self._style.rules and "\t" in line.hang and " " in line.hang:
            return None
        filled = self._fill(line)
        if filled is None:
            return None
        rows_of_text = len(filled.rows) - filled.rows.count(self._bare_opening)
        if rows_of_text > 1 and self._must_be_one_row(line):
            return None
        if filled.last is self._lines[-1]:
            filled.rows.append(self._indent + self._quotes)
        return filled

    @property
    def _bare_opening(self) -> str:
        return self._indent + self._opening.rstrip()

    def _fill(self, line: Line) -> Filled | None:
        """Text after the opening quotes may also move below them, if that keeps it on one row."""
        width, rules = self._style.width, self._style.rules
        if line is not self._lines[0]:
            return fill(line, line.indent, width)
        is_alone = not any(each.text for each in self._lines[1:])
        lowered = fill(line, line.indent, width)
        if lowered and "D212" not in rules and line.kind is Kind.TEXT:
            if len(lowered.rows) > 1:
                is_better = is_alone and "D213" in rules
            elif is_alone:
                is_better = "D200" not in rules
            else:
                is_better = self._must_be_one_row(line)
            if is_better:
                return lowered._replace(rows=[self._bare_opening, *lowered.rows])
        margin = self._indent + self._opening
        if not is_alone:
            return fill(line, margin, width)
        # It needs a second row, or the formatter would pull the closing quotes up again.
        narrower = width._replace(limit=min(width.limit, width.columns(margin + line.text) - 1))
        filled = fill(line, margin, narrower)
        if filled is None or len(filled.rows) == 1 or "D213" in rules:
            return None
        return filled

    def _must_be_one_row(self, line: Line) -> bool:
        return "D205" in self._style.rules and line is self._summary and line.below is None
