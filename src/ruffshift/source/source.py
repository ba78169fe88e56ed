"""Python text with its strings and comments blanked out, so that a regex can read the rest.

One pass of a regex costs a fiftieth of `tokenize`, and does not care which Python the file is for.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

_LITERAL = re.compile(
    r"""\#[^\r\n]*
    |\"\"\"[^"\\]*+(?:(?:\\.|"(?!""))[^"\\]*+)*+\"\"\"
    |'''[^'\\]*+(?:(?:\\.|'(?!''))[^'\\]*+)*+'''
    |"[^"\\\n]*+(?:\\\r?.[^"\\\n]*+)*+"?
    |'[^'\\\n]*+(?:\\\r?.[^'\\\n]*+)*+'?""",
    re.S | re.X,
)
_TEMPLATE_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.I)
_TEMPLATE_PIECE = re.compile(r"""\\[^{}]|\{\{|[{}]|"{3}|'{3}|["']""", re.S)


class Span(NamedTuple):
    start: int
    end: int


class Source:
    """`masked` is as long as `text`. A string is all `"`, line breaks too; a comment is spaces."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.comments: list[Span] = []
        self.strings: list[Span] = []
        parts: list[str] = []
        position = 0
        for start, end in _literals(text):
            is_comment = text[start] == "#"
            (self.comments if is_comment else self.strings).append(Span(start, end))
            parts += (text[position:start], (" " if is_comment else '"') * (end - start))
            position = end
        self.masked = ("".join(parts) + text[position:]).replace("\ufeff", " ", 1)
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"

    @cached_property
    def _row_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def row(self, offset: int) -> int:
        return bisect_right(self._row_starts, offset)

    def offset(self, row: int, column: int = 1) -> int:
        return min(self._row_starts[row - 1] + column - 1, len(self.text))

    def line(self, offset: int) -> Span:
        """The stretch that one trailing comment applies to, without its line break.

        That is a physical line, or several that a string or a backslash holds together.
        """
        masked = self.masked
        start = masked.rfind("\n", 0, offset) + 1
        while masked.endswith(("\\\n", "\\\r\n"), 0, start):
            start = masked.rfind("\n", 0, start - 1) + 1
        end = masked.find("\n", offset)
        while end != -1 and masked.endswith(("\\", "\\\r"), 0, end):
            end = masked.find("\n", end + 1)
        end = len(masked) if end == -1 else end
        return Span(start, end - masked.endswith("\r", 0, end))

    def comment_on(self, line: Span) -> Span | None:
        index = bisect_right(self.comments, (line.end, -1)) - 1
        return self.comments[index] if index >= 0 and self.comments[index].end == line.end else None

    def comments_in(self, span: Span) -> list[Span]:
        first, stop = (bisect_right(self.comments, (offset, -1)) for offset in span)
        return self.comments[first:stop]

    def has_code(self, line: Span) -> bool:
        return bool(self.masked[line.start : line.end].strip())

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]


def _literals(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    search = _LITERAL.search
    while match := search(text, position):
        start, position = match.span()
        literal = match[0]
        unbalanced = "{" in literal and literal.count("{") != literal.count("}")
        if unbalanced and literal[0] != "#" and _is_template(text, start):
            position = _template_end(text, start) or position
        yield start, position


def _is_template(text: str, quote: int) -> bool:
    return bool(_TEMPLATE_PREFIX.search(text, max(quote - 2, 0), quote))


def _template_end(text: str, start: int) -> int | None:
    """Where an f-string ends, given that its fields may reuse its quote (Python 3.12)."""
    quote = text[start] * (3 if text.startswith(text[start] * 3, start) else 1)
    position = start + len(quote)
    depth = 0
    while piece := _TEMPLATE_PIECE.search(text, position):
        position = piece.end()
        if piece[0] == "{" or (piece[0] == "{{" and depth):
            depth += len(piece[0])
        elif piece[0] == "}":
            depth = max(depth - 1, 0)
        elif piece[0][0] in "\"'" and depth:
            inner = _LITERAL.match(text, piece.start())
            position = inner.end() if inner else position
        elif piece[0].startswith(quote):
            return piece.start() + len(quote)
    return None
