"""Wrapping the long rows of one docstring, with its quotes where the lint rules want them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ruffshift.rewrite.long_lines.docstrings.fill import Filled, fill
from ruffshift.rewrite.long_lines.docstrings.outline import Kind, Line, outline
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.source.source import Source, Span

_LITERAL = re.compile(r"([rRuU]?(\"\"\"|''') ?)((?:(?!\2)[^\\]|\\.)*+)\2", re.S)
# Click reads `\b` and `\f` as orders about the layout.
_CONTROL = re.compile(r"(?<!\\)\\[bf](?![a-z])|[\b\v\f\x1c-\x1e\x85\u2028\u2029]|\r(?!\n)")
# What follows it starts a line with no indent, which changes the margin of all the others.
_LINE_BREAK = re.compile(r"(?<!\\)(?:\\\\)*+\\n(?!\r?\n|\Z)")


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
        must_be_one_row = line is self._summary and "D205" in self._style.rules and not line.below
        if must_be_one_row and len(filled.rows) - filled.rows.count(self._bare_opening) > 1:
            return None
        if filled.last is self._lines[-1]:
            filled.rows.append(self._indent + self._quotes)
        return filled

    @property
    def _bare_opening(self) -> str:
        return self._indent + self._opening.rstrip()

    def _fill(self, line: Line) -> Filled | None:
        width, rules = self._style.width, self._style.rules
        if line is not self._lines[0]:
            return fill(line, line.indent, width)
        is_alone = not any(each.text for each in self._lines[1:])
        in_place = fill(line, self._indent + self._opening, width)
        # The formatter would pull the closing quotes back up to a single line.
        if is_alone and in_place and len(in_place.rows) == 1:
            in_place = None
        lowered = fill(line, line.indent, width)
        if lowered is None or "D212" in rules or line.kind is not Kind.TEXT:
            return in_place or self._with_last_word_lowered(line, is_alone)
        stays_one_line = len(lowered.rows) == 1
        if is_alone and stays_one_line and "D200" in rules:
            return self._with_last_word_lowered(line, is_alone)
        is_better = is_alone or "D205" in rules
        if in_place is None or (stays_one_line and is_better) or (is_alone and "D213" in rules):
            return lowered._replace(rows=[self._bare_opening, *lowered.rows])
        return in_place

    def _with_last_word_lowered(self, line: Line, is_alone: bool) -> Filled | None:
        """For a docstring of one line that would fit but for its quotes."""
        if not is_alone:
            return None
        width = self._style.width
        margin = self._indent + self._opening
        narrower = width._replace(limit=min(width.limit, width.columns(margin + line.text) - 1))
        if "D213" in self._style.rules:
            return None
        filled = fill(line, margin, narrower)
        return filled if filled and len(filled.rows) > 1 else None
