"""Breaking a line of prose, and running what spills over into the rest of its sentence."""

import re
from typing import NamedTuple

from ruffshift.rewrite.long_lines.docstrings import markup
from ruffshift.rewrite.long_lines.docstrings.outline import Kind, Line
from ruffshift.rewrite.width import LineWidth

_WORD = re.compile(r"( *)([^ ]+)")
_ENDS_SENTENCE = re.compile(r"(?<!e\.g)(?<!i\.e)[.:!?][)\"'*]*$|<br ?/?>$")
_ASKS_FOR_MORE = re.compile(
    r"(?:,|\b(?:a|an|and|are|as|at|be|by|following|for|from|if|in|is|of|on|or|that|the|to|with))$"
)
# Other words with a capital may be names in the middle of a sentence.
_STARTS_REMARK = re.compile(
    r"(?:An?|All|By|Can|Default|Each|Example|For|If|In|It|May|Must|Not?e?|Only|Optional|Otherwise"
    r"|Raise|Return|See|Set|Should|The[a-z]*|Use|We|When|Will|You|[A-Z][a-z]+(?:s|ed|ly))\b"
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
    rows = _rows(margin, _words(line), line.hang, width)
    if rows is None:
        return None
    last = line
    while len(rows) > 1 and (below := _rest_of_paragraph(last, line.hang)):
        spilled = rows[-1]
        joined = _rows(line.hang, _glued(spilled.words + _words(below)), line.hang, width)
        if joined is None:
            break
        is_too_long = not width.passes(below.indent + below.text)
        if joined[0].words == spilled.words and not is_too_long:  # nothing would move up
            break
        # A word or two would look lost on a line, unless only more changes would avoid that.
        is_tidier = len(spilled.words) <= 2 and (is_too_long or len(joined) == 1)
        starts_sentence = _ENDS_SENTENCE.search(last.text)
        if starts_sentence and not (is_tidier and _is_next_sentence(last, below)):
            break
        if not starts_sentence and not _runs_on(spilled.text, below):
            break
        rows[-1:] = joined
        last = below
        if len(joined) == 1:
            break
    return Filled([row.text for row in rows], last)


def _rest_of_paragraph(line: Line, hang: str) -> Line | None:
    below = line.below
    if below is None or below.kind is not Kind.TEXT or below.head:
        return None
    if markup.is_section_name(below.text) and below.text[0].isupper():
        return None
    return below if below.indent == below.hang == hang else None


def _is_next_sentence(line: Line, below: Line) -> bool:
    return (
        line.text.endswith(".") and below.text[0].isupper() and not markup.LABEL.match(below.masked)
    )


def _runs_on(spilled: str, below: Line) -> bool:
    if _ASKS_FOR_MORE.search(spilled):
        return True
    if label := markup.LABEL.match(below.masked):
        return label.end() == len(below.text) and below.text[0].islower()
    return not _STARTS_REMARK.match(below.text)


def _words(line: Line) -> list[_Word]:
    is_among_entries = line.hang == line.indent and bool(line.parent and line.parent.section)
    words: list[_Word] = []
    for match in _WORD.finditer(line.masked):
        word = _Word(match[1], line.text[match.start(2) : match.end()])
        # Only an entry's name can stand alone on its line.
        stays = match.start(2) < line.head + (line.kind is Kind.BULLET)
        looks_like_an_entry = is_among_entries and markup.ENTRY.fullmatch(match[2])
        if words and (stays or looks_like_an_entry):
            words[-1] = _joined(words[-1], word)
        else:
            words.append(word if words else word._replace(gap=" "))
    return _glued(words)


def _glued(words: list[_Word]) -> list[_Word]:
    """Joined wherever a line break would be markup, or would hide a default."""
    glued = words[:1]
    for word in words[1:]:
        if markup.starts_block(word.text) or glued[-1].text.endswith(("\\", "::", "(default:")):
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
        longer = text + word.gap + word.text
        # A URL that is too wide for any row need not leave a word or two behind.
        is_no_worse = len(rows[-1].words) <= 2 and not width.fits(hang + word.text)
        if (
            width.fits(longer)
            or (is_no_worse and width.passes(longer))
            or markup.is_section_name(text.strip())
        ):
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
