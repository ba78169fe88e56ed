"""Moving a trailing comment above its line, and rewrapping prose."""

import re
from typing import NamedTuple

from ruffshift.rewrite.statements import directive_above, line_above
from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of, line_at
from ruffshift.source.directives import is_directive
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import open_brackets
from ruffshift.source.syntax import parse
from ruffshift.text import Edit

_PARTS = re.compile(r"(#[#:]* *)((?:[-*+]|\d+[.)]|\(\w\)) +)?(.*)")
# A word with the spaces before it. Short code in backticks is one word.
_WORD = re.compile(r"( *)((?:`[^`]{,40}`|\S)+)")
# Tables, drawings, sessions at a prompt, shebangs and Markdown headings.
_LAID_OUT = re.compile(r"[^.:!?\s] {2,}\S|\t|[-=*#~_+]{4}|^(?:>>>|[$|!]|#+ )|\\$")
_CODE_LIKE = re.compile(
    r"^(?:[\w.\[\]]+ ?[-+*/|]?= ?\S|[\w.]+\(.*[,(]$|[\"'].*,$|(?:def|class|if|elif|for|with) .*:$)"
)
# Prose is at least half such words. A list of settings, options or paths is not.
_PLAIN_WORD = re.compile(r"""[("'`]*+\w++(?:[-'./]\w++){0,2}[)"'`.,;:!?]*+""")
# Without one of these, text that parses is only a word or two.
_SIGN_OF_CODE = re.compile(r"[(\[=]|\bimport\b")


class _CommentParts(NamedTuple):
    mark: str  # the hash with its spaces
    bullet: str
    text: str


def _parts(comment: str) -> _CommentParts:
    mark, bullet, text = _PARTS.findall(comment)[0]
    return _CommentParts(mark, bullet, text.rstrip())


def moved_above(source: Source, row: PhysicalLine, width: LineWidth) -> list[Edit]:
    """Edits that put a row's trailing comment above the code that it is about."""
    line = _first_line_of_subject(source, row)
    if is_directive(row.comment) or directive_above(source, line):
        return []
    lines = _wrapped(indent_of(source[line]), row.comment, width)
    if not lines:
        return []
    insertion = (line.start, line.start, "\n".join(lines) + "\n")
    removal = (row.start + len(row.code), row.end, "")
    return [insertion, removal]


def _first_line_of_subject(source: Source, row: PhysicalLine) -> Span:
    """After a closing bracket, a comment is about all that the brackets hold."""
    line = source.line(row.start)
    if source.masked[line.start : line.end].lstrip().startswith((")", "]", "}")):
        closed = line.start + len(indent_of(source[line])) + 1
        while line.start > 0 and open_brackets(source.masked[line.start : closed]) < 0:
            line = line_above(source, line)
    return line


def rewrapped(source: Source, row: PhysicalLine, width: LineWidth) -> Edit | None:
    """Wrap a comment that has its own line. What spills over joins the rest of its sentence."""
    if is_directive(row.comment) or not is_prose(row.comment):
        return None
    indent = indent_of(source.text[row.start : row.end])
    lines = _wrapped(indent, row.comment, width)
    if not lines:
        return None
    last = row
    while following := _continuation(source, last, spilled=lines[-1]):
        joined = _wrapped(indent, f"{lines[-1].lstrip()} {_parts(following.comment).text}", width)
        if not joined:
            break
        lines[-1:] = joined
        last = following
        if len(joined) == 1:
            break
    return row.start, last.end, "\n".join(lines)


def _continuation(source: Source, row: PhysicalLine, spilled: str) -> PhysicalLine | None:
    """The next row, if it is a comment that goes on with the same sentence."""
    line_break = source.masked.find("\n", row.end)
    if line_break == -1 or row.comment.rstrip().endswith((".", ":", "!", "?")):
        return None
    following = line_at(source, line_break + 1)
    if following.code or not following.comment:
        return None

    text = _parts(following.comment).text
    margin = spilled.removesuffix(_parts(spilled).text)
    if source.text[following.start : following.end] != margin + text:
        return None
    # A capital may well start a remark of its own.
    runs_on = re.match(r"[a-z`(]", text) or (text[:1].isalnum() and spilled.endswith(","))
    if not runs_on or not is_prose(following.comment) or is_directive(following.comment):
        return None
    return following


def is_prose(comment: str) -> bool:
    mark, bullet, text = _parts(comment)
    if mark.endswith(" " * 5) and not bullet:  # the body of a block that is commented out
        return False
    if _CODE_LIKE.search(text) or _LAID_OUT.search(text):
        return False
    words = text.split()
    if 2 * sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) < len(words):
        return False
    return not (_SIGN_OF_CODE.search(text) and parse(text))


def _wrapped(indent: str, comment: str, width: LineWidth) -> list[str] | None:
    """The lines of a comment, or None if one would be too wide or a tool would heed one."""
    if width.fits(indent + comment):
        return [indent + comment]
    if not is_prose(comment):
        return None
    mark, bullet, text = _parts(comment)
    lines = [indent + mark + bullet]
    for index, (gap, word) in enumerate(_WORD.findall(text)):
        if index == 0 or width.fits(lines[-1] + gap + word):
            lines[-1] += gap + word
        else:
            lines.append(indent + mark + " " * len(bullet) + word)
    if any(is_directive(line) or not width.fits(line) for line in lines):
        return None
    return lines
