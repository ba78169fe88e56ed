"""What is in a Python text: its statements, imports, directives and unformatted regions.

Strings and comments are blanked out first, so that a regex can read the rest. One pass of a regex
costs a fiftieth of `tokenize`, and does not care which Python the file is for.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.source.directives import Directive, split_comment
from ruffshift.source.nested_quotes import may_nest_quotes
from ruffshift.source.statements import Statement, on_same_line, open_brackets, split
from ruffshift.text import BOM, Edit, newline_of

if TYPE_CHECKING:
    from ruffshift.source.fmt_regions import UnformattedRegion
    from ruffshift.source.imports import Import, ImportBlock

# A comment or a string, for the flags S and X.
LITERAL = r"""\#[^\r\n]*
    |\"\"\"[^"\\]*+(?>(?:\\.|"(?!""))[^"\\]*+)*+\"\"\"
    |'''[^'\\]*+(?>(?:\\.|'(?!''))[^'\\]*+)*+'''
    |"[^"\\\n]*+(?>\\\r?.[^"\\\n]*+)*+"?
    |'[^'\\\n]*+(?>\\\r?.[^'\\\n]*+)*+'?"""
_LITERAL = re.compile(f"({LITERAL})", re.S | re.X)
_MASKS = {"#": " ", '"': '"', "'": '"'}
TEMPLATE_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.I)
_TEMPLATE_PIECE = re.compile(r"""\\[^{}]|\{\{|[{}]|"{3}|'{3}|["']""", re.S)
_START = attrgetter("start")


class Span(NamedTuple):
    start: int
    end: int


class PlacedDirective(NamedTuple):
    directive: Directive
    line: Span


class Source:
    """`masked` is as long as `text`. A string is all `"`, line breaks too; a comment is spaces.

    The rest is worked out, and even imported, when it is first asked for: a hook needs little.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._with_lf = text = lone_cr_as_lf(text)
        # A form feed is white space that does not count as indentation.
        if text.startswith(BOM):
            text = text.replace(BOM, "\f", 1)
        pieces = _code_and_literals(text)
        pieces[1::2] = [_MASKS[literal[0]] * len(literal) for literal in pieces[1::2]]
        self._lengths = list(map(len, pieces))
        self.masked = "".join(pieces)
        self._last_line = Span(0, -1)  # callers mostly go through a line's tokens in turn

    @cached_property
    def comments(self) -> list[Span]:
        return self._masked_by(" ")

    @cached_property
    def strings(self) -> list[Span]:
        return self._masked_by('"')

    def _masked_by(self, mask: str) -> list[Span]:
        ends = list(accumulate(self._lengths))
        literals = zip(ends[::2], ends[1::2], strict=False)
        return [Span(start, end) for start, end in literals if self.masked[start] == mask]

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @cached_property
    def newline(self) -> str:
        return newline_of(self.text)

    @cached_property
    def statements(self) -> list[Statement]:
        return list(split(self.masked, 0, len(self.masked)))

    @cached_property
    def import_blocks(self) -> list["ImportBlock"]:
        from ruffshift.source.imports import find_blocks

        return find_blocks(self.masked, self.statements)

    @cached_property
    def imports(self) -> list["Import"]:
        found = []
        for block in self.import_blocks:
            found += block.imports
        return found

    @cached_property
    def unformatted_regions(self) -> list["UnformattedRegion"]:
        from ruffshift.source import fmt_regions

        return fmt_regions.find(self)

    def is_hands_off(self, span: Span) -> bool:
        """Whether a comment asks that some of `span` be left alone, even one that ruff ignores."""
        regions = self.unformatted_regions
        return any(region.start <= span.end and span.start < region.end for region in regions)

    @cached_property
    def _row_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._with_lf.split("\n"))]

    def row(self, offset: int) -> int:
        return bisect_right(self._row_starts, offset)

    def offset(self, row: int, column: int = 1) -> int:
        return min(self._row_starts[row - 1] + column - 1, len(self.text))

    def line(self, offset: int) -> Span:
        """The stretch that one trailing comment applies to, without its line break.

        That is a physical line, or several that a string or a backslash holds together.
        """
        line = self._last_line
        if not line.start <= offset <= line.end:
            line = self._last_line = self._find_line(offset)
        return line

    def _find_line(self, offset: int) -> Span:
        masked = self.masked
        start = masked.rfind("\n", 0, offset) + 1
        while masked.endswith(("\\\n", "\\\r\n"), 0, start):
            start = masked.rfind("\n", 0, start - 1) + 1
        end = masked.find("\n", offset)
        while end != -1 and masked.endswith(("\\", "\\\r"), 0, end):
            end = masked.find("\n", end + 1)
        if end == -1:
            end = len(masked)
        if masked.endswith("\r", 0, end):
            end -= 1
        return Span(start, end)

    def line_after(self, line: Span) -> Span:
        """After the last line comes an empty one."""
        line_break = self.masked.find("\n", line.end)
        if line_break == -1:
            return Span(len(self.text), len(self.text))
        return self.line(line_break + 1)

    def lines_of(self, statements: Sequence[Statement]) -> Span:
        """From the start of the first line to the end of the last, its comment included."""
        return Span(self.line(statements[0].start).start, self.line(statements[-1].end - 1).end)

    def indentation(self, statement: Statement) -> str:
        return self.text[self.line(statement.start).start : statement.start].removeprefix(BOM)

    def code_end(self, line: Span) -> int:
        """Where the code on a line ends, before any comment and the spaces that lead to it."""
        return line.start + len(self.masked[line.start : line.end].rstrip())

    def has_code(self, line: Span) -> bool:
        return self.code_end(line) > line.start

    def comment_on(self, line: Span) -> Span | None:
        index = bisect_right(self.comments, (line.end, -1)) - 1
        if index >= 0 and self.comments[index].end == line.end:
            return self.comments[index]
        return None

    def comment_text(self, line: Span) -> str:
        return self.text[self.code_end(line) : line.end].removeprefix(BOM).lstrip()

    def set_comment(self, line: Span, comment: str) -> Edit:
        """An edit that replaces a line's comment. A line that is left empty goes altogether."""
        if self.has_code(line):
            return self.code_end(line), line.end, f"  {comment}".rstrip()
        if comment:
            return line.end - len(self.comment_text(line)), line.end, comment
        return line.start, self.line_after(line).start, ""

    def comments_in(self, span: tuple[int, int]) -> list[Span]:
        start, end = span
        first = bisect_left(self.comments, start, key=_START)
        return self.comments[first : bisect_left(self.comments, end, key=_START)]

    def directives_in(self, lines: Span) -> list[PlacedDirective]:
        """The suppressions that must follow their code when the formatter moves it."""
        found = []
        for comment in self.comments_in(lines):
            for directive in split_comment(self[comment]).directives:
                found.append(PlacedDirective(directive, self.line(comment.start)))
        return found

    def index_after(self, offset: int) -> int:
        """The index of the first statement that starts after `offset`."""
        return bisect_right(self.statements, offset, key=_START)

    def is_in_brackets(self, comment: Span) -> bool:
        index = self.index_after(comment.start) - 1
        return index >= 0 and comment.start < self.statements[index].end

    def logical_line_of(self, comment: Span) -> Span | None:
        """The logical line that a comment is inside or at the end of, if any."""
        index = self.index_after(comment.start) - 1
        if index < 0:
            return None
        indexes = on_same_line(self.statements, index)
        line = self.lines_of(self.statements[indexes.start : indexes.stop])
        if comment.start < line.end:
            return line
        return None

    @cached_property
    def logical_lines(self) -> list[Span]:
        """The whole lines of each statement, or of several that share a line."""
        found: list[Span] = []
        for statement in self.statements:
            start, end = self.lines_of([statement])
            if not statement.starts_line:
                start = found.pop().start
            found.append(Span(start, end))
        return found

    def logical_lines_at(self, offsets: Iterable[int]) -> Iterator[Span]:
        """The logical line, or the comment line between two, at each of some rising offsets.

        It splits only the text near them, which keeps a commit hook quick.
        """
        masked = self.masked
        end = 0
        first_unseen = 0
        for offset in offsets:
            if offset < first_unseen:
                continue
            line = self.line(offset)
            depth = open_brackets(masked[end : line.start])
            while depth > 0 and line.start > first_unseen:
                line = self.line(line.start - 1)
                depth -= open_brackets(masked[line.start : line.end])
            position, end = line
            while statement := next(split(masked, position, end), None):
                position = statement.end
                if position > end:
                    end = self.line(position - 1).end
            first_unseen = end + 1
            yield Span(line.start, end)


def lone_cr_as_lf(text: str) -> str:
    """Python and ruff end a line at a lone CR too. Every offset stays as it is."""
    if "\r" not in text:
        return text
    return re.sub(r"\r(?!\n)", "\n", text)


def split_at_literals(text: str) -> list[str]:
    """By turns, the code between two literals and a literal. It starts and ends with code.

    It is only for a text in which no f-string nests its own quotes.
    """
    return _LITERAL.split(text)


def _code_and_literals(text: str) -> list[str]:
    if "{" not in text or not may_nest_quotes(text):
        return split_at_literals(text)
    pieces: list[str] = []
    position = 0
    while match := _LITERAL.search(text, position):
        start, end = match.span()
        literal = match[0]
        unbalanced = literal.count("{") != literal.count("}")
        if unbalanced and literal[0] != "#" and _is_template(text, start):
            end = _template_end(text, start) or end
        pieces += (text[position:start], text[start:end])
        position = end
    return [*pieces, text[position:]]


def _is_template(text: str, quote: int) -> bool:
    return bool(TEMPLATE_PREFIX.search(text, max(quote - 2, 0), quote))


def _template_end(text: str, start: int) -> int | None:
    """Where an f-string ends, given that its fields may reuse its quote (Python 3.12)."""
    quote = text[start]
    if text.startswith(quote * 3, start):
        quote *= 3
    position = start + len(quote)
    depth = 0
    while piece := _TEMPLATE_PIECE.search(text, position):
        position = piece.end()
        if piece[0] == "{" or (piece[0] == "{{" and depth):
            depth += len(piece[0])
        elif piece[0] == "}":
            depth = max(depth - 1, 0)
        elif piece[0][0] in "\"'" and depth:
            if inner := _LITERAL.match(text, piece.start()):
                position = inner.end()
        elif piece[0].startswith(quote):
            return piece.start() + len(quote)
    return None
