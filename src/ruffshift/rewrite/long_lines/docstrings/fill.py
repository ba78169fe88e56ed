"""Breaking a line of prose, and running what spills over into the rest of its sentence."""

import re
from typing import NamedTuple

from ruffshift.rewrite.long_lines.docstrings import markup
from ruffshift.rewrite.long_lines.docstrings.outline import Kind, Line
from ruffshift.rewrite.width import LineWidth

_WORD = re.compile(r"( *)([^ ]+)")
_ENDS_SENTENCE = re.compile(r"(?<!e\.g)(?<!i\.e)[.:!?][)\"'*]*$|<br ?/?>$")
_ASKS_FOR_MORE = re.compile(
    r"(?:,|\b(?:a|an|and|are|as|at|be|by|for|from|if|in|is|of|on|or|that|the|to|with))$"
)


class _Word(NamedTuple):
    """Or several that must stay on one line."""

    gap: str
    text: str


class Filled(NamedTuple):
    rows: list[str]
    last: Line  # that they replace


def fill(line: Line, margin: str, width: LineWidth) -> Filled | None:
    """`margin` comes before the text on its row. None if E501 would still report a row."""
    if line.hang is None:
        return None
    rows = _rows(margin, _words(line, line.head, line.hang == line.indent), line.hang, width)
    if rows is None:
        return None
    last = line
    while len(rows) > 1 and (below := _continuation(last, line.hang, rows[-1].text)):
        spilled = rows[-1].words
        joined = _rows(line.hang, _glued(spilled + _words(below, 0, False)), line.hang, width)
        if joined is None:
            break
        if (
            len(joined) > 1
            and joined[0].words == spilled
            and width.passes(below.indent + below.text)
        ):
            break  # nothing would move up
        rows[-1:] = joined
        last = below
        if len(joined) == 1:
            break
    return Filled([row.text for row in rows], last)


def _continuation(line: Line, hang: str, spilled: str) -> Line | None:
    """The next line, if it goes on with the same sentence."""
    below = line.below
    if below is None or below.kind is not Kind.TEXT or not below.indent == below.hang == hang:
        return None
    if _ENDS_SENTENCE.search(line.text) or below.head:
        return None
    if _ASKS_FOR_MORE.search(spilled):
        return below
    if markup.LABEL.match(below.masked) or re.match(r"[A-Z][a-z]*\b", below.text):
        return None  # a capital may well start a remark of its own
    return below


def _words(line: Line, head: int, is_flush: bool) -> list[_Word]:
    words: list[_Word] = []
    for match in _WORD.finditer(line.masked):
        word = _Word(match[1], line.text[match.start(2) : match.end()])
        # Only an entry's name can stand alone on its line.
        stays = match.start(2) < head + (line.kind is Kind.BULLET)
        looks_like_an_entry = is_flush and markup.ENTRY.fullmatch(match[2])
        if words and (stays or looks_like_an_entry):
            words[-1] = _joined(words[-1], word)
        else:
            words.append(word if words else word._replace(gap=" "))
    return _glued(words)


def _glued(words: list[_Word]) -> list[_Word]:
    """Joined wherever a line break would be markup."""
    glued = words[:1]
    for word in words[1:]:
        if markup.starts_block(word.text) or glued[-1].text.endswith(("\\", "::")):
            glued[-1] = _joined(glued[-1], word)
        else:
            glued.append(word)
    return glued


def _joined(first: _Word, second: _Word) -> _Word:
    return _Word(first.gap, first.text + second.gap + second.text)


class _Row(NamedTuple):
    margin: str
    words: list[_Word]

    @property
    def text(self) -> str:
        first, *others = self.words
        return self.margin + first.text + "".join(word.gap + word.text for word in others)


def _rows(margin: str, words: list[_Word], hang: str, width: LineWidth) -> list[_Row] | None:
    rows = [_Row(margin, words[:1])]
    for word in words[1:]:
        text = rows[-1].text
        if width.fits(text + word.gap + word.text) or markup.is_section_name(text.strip()):
            rows[-1].words.append(word)
        else:
            rows.append(_Row(hang, [word]))
    if len(rows) > 1 and markup.is_section_name(rows[-1].text.strip()):
        if len(rows[-2].words) < 2:
            return None
        rows[-1].words.insert(0, rows[-2].words.pop())
        if markup.is_section_name(rows[-2].text.strip()):
            return None
    if all(_is_short_enough(row.text, width) for row in rows):
        return rows
    return None


def _is_short_enough(row: str, width: LineWidth) -> bool:
    """A URL or a reference has no place to break, and E501 excuses it."""
    if width.fits(row):
        return True
    return width.passes(row) and ("://" in row or "`" in row)
