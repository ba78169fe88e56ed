"""How wide a line is, and whether it is too wide."""

from collections.abc import Iterable
from typing import NamedTuple

from ruffshift.config.ruff_config import DEFAULT_WIDTH, RuffConfig
from ruffshift.model import LONG_LINE, UserError
from ruffshift.source.directives import counts_toward_length, suppresses, without_code
from ruffshift.source.source import Source, Span
from ruffshift.text import Edit


class PhysicalLine(NamedTuple):
    """One physical line, without its line break."""

    start: int
    end: int
    code: str
    comment: str

    @property
    def has_length_noqa(self) -> bool:
        return suppresses(self.comment, LONG_LINE)


class LineWidth(NamedTuple):
    """What one ruff config says about the shape of code."""

    directory: str  # of the config, from the root
    limit: int
    indent_width: int
    tabs: bool

    @classmethod
    def of(cls, config: RuffConfig | None) -> "LineWidth":
        if config is None:
            return cls("", DEFAULT_WIDTH, 4, tabs=False)
        width = _size(config, "line-length", DEFAULT_WIDTH)
        return cls(
            config.directory,
            _size(config, "lint.pycodestyle.max-line-length", width),
            _size(config, "indent-width", 4),
            config.get("format.indent-style") == "tab",
        )

    def step(self, indent: str) -> str:
        """One more level after `indent`, in the same kind of white space."""
        if "\t" in indent or (self.tabs and not indent):
            return "\t"
        return " " * self.indent_width

    def columns(self, text: str) -> int:
        text = text.expandtabs(self.indent_width)
        if text.isascii():
            return len(text)
        from unicodedata import category, east_asian_width

        visible = [char for char in text if category(char) not in ("Mn", "Me", "Cf")]
        wide = [char for char in visible if east_asian_width(char) in ("W", "F")]
        return len(visible) + len(wide)

    def fits(self, line: str) -> bool:
        return self.columns(line) <= self.limit

    def may_overflow(self, text: str) -> bool:
        """A quick test of a whole file, which is never wrong when it says no."""
        lines = text.expandtabs(self.indent_width).split("\n")
        if max(map(len, lines)) > self.limit:
            return True
        if text.isascii():
            return False
        return not all(line.isascii() or self.fits(line) for line in lines)

    def passes(self, line: str) -> bool:
        """Whether E501 accepts a line: it excuses a single word, and a URL at the end."""
        words = line.split()
        if self.fits(line) or len(words) < 2:
            return True
        return "://" in words[-1] and self.fits(line.rstrip().removesuffix(words[-1]))

    def overflowing(self, source: Source, span: Span | None = None) -> list[PhysicalLine]:
        """The rows whose code is too wide, whatever E501 or a comment has to say."""
        return [row for row in physical_lines(source, span) if not self.fits(row.code)]

    def too_wide(self, source: Source, span: Span | None = None) -> list[PhysicalLine]:
        """The rows that are too wide as E501 measures them, even those that it excuses."""
        return [
            row for row in physical_lines(source, span) if not self.fits(_measured(source, row))
        ]

    def reported(self, source: Source, span: Span | None = None) -> list[PhysicalLine]:
        """The rows that E501 reports, or would but for a `noqa`."""
        return [
            row for row in self.too_wide(source, span) if not self.passes(_measured(source, row))
        ]


def _measured(source: Source, row: PhysicalLine) -> str:
    if row.comment and not counts_toward_length(row.comment):
        return row.code
    return source.text[row.start : row.end]


def _size(config: RuffConfig, option: str, default: int) -> int:
    value = config.get(option, default)
    if not isinstance(value, int) or value < 1:
        raise UserError(f"{option} is {value!r}", "Make it a whole number above 0.", config.path)
    return value


def physical_lines(source: Source, span: Span | None = None) -> list[PhysicalLine]:
    """The rows that a span touches, or all of them."""
    text = source.text
    span = span or Span(0, len(text))
    found = []
    for row in range(source.row(span.start), source.row(span.end) + 1):
        start = source.offset(row)
        end = start + len(text[start : source.offset(row + 1)].rstrip("\r\n"))
        comment = source.comment_on(Span(start, end)) or Span(end, end)
        code = text[start : comment.start].rstrip()
        found.append(PhysicalLine(start, end, code, source[comment]))
    return found


def line_at(source: Source, offset: int) -> PhysicalLine:
    return physical_lines(source, Span(offset, offset))[0]


def length_noqa_removals(source: Source, rows: Iterable[PhysicalLine]) -> list[Edit]:
    """Edits that take E501 out of the `noqa` on some rows."""
    edits = []
    for row in rows:
        comment = without_code(row.comment, LONG_LINE)
        if comment == row.comment:
            continue
        gap = "  "
        if not row.code:
            gap = indent_of(source.text[row.start : row.end])
        edits.append((row.start + len(row.code), row.end, (gap + comment).rstrip()))
    return edits


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
