"""Moving a trailing comment above its line, and rewrapping prose."""

import re

from ruffshift.rewrite.long_lines.values import parse
from ruffshift.rewrite.pragmas import covers_next_line, is_pragma
from ruffshift.rewrite.statements import Edit, open_brackets
from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of, rows
from ruffshift.source.source import Source, Span

_PARTS = re.compile(r"(#[#:]* *)((?:[-*+]|\d+[.)]|\(\w\)) +)?(.*)")
# Tables, drawings, sessions at a prompt and shebangs.
_LAID_OUT = re.compile(r"[^.:!?\s] {2,}\S|\t|[-=*#~_+]{4}|^(?:>>>|[$|!])|\\$")
_CODE_LIKE = re.compile(
    r"^(?:[\w.\[\]]+ ?[-+*/|]?= ?\S|[\w.]+\(.*[,(]$|[\"'].*,$|(?:def|class|if|elif|for|with) .*:$)"
)


def moved_above(source: Source, row: PhysicalLine, layout: LineWidth) -> list[Edit]:
    """Edits that put a row's trailing comment above the code that it is about."""
    if is_pragma(row.comment):
        return []
    line = source.line(row.start)
    # After a closing bracket, a comment is about all that the brackets hold.
    if source.masked[line.start : line.end].lstrip()[:1] in ")]}":
        closed = line.start + len(indent_of(source[line])) + 1
        while line.start and open_brackets(source.masked[line.start : closed]) < 0:
            line = source.line(line.start - 1)
    if line.start and covers_next_line(source[source.line(line.start - 1)]):
        return []
    indent = indent_of(source[line])
    lines = _wrapped(indent, row.comment, layout)
    if not lines:
        return []
    above = "".join(f"{text}\n" for text in lines)
    return [(line.start, line.start, above), (row.start + len(row.code), row.end, "")]


def rewrapped(source: Source, row: PhysicalLine, layout: LineWidth) -> Edit | None:
    """Wrap a comment that has its own line. What spills over joins the rest of its sentence."""
    indent = indent_of(source.text[row.start : row.end])
    if is_pragma(row.comment) or not _is_prose(row.comment):
        return None
    lines = _wrapped(indent, row.comment, layout)
    if not lines:
        return None
    last = row
    while following := _continuation(source, last, lines[-1]):
        more = _wrapped(indent, f"{lines[-1].lstrip()} {_text(following.comment)}", layout)
        if not more:
            break
        lines[-1:], last = more, following
        if len(more) == 1:
            break
    return row.start, last.end, "\n".join(lines)


def _continuation(source: Source, row: PhysicalLine, spilled: str) -> PhysicalLine | None:
    start = source.text.find("\n", row.end) + 1
    if not start or row.comment.rstrip().endswith((".", ":", "!", "?")):
        return None
    following = rows(source, Span(start, start))[0]
    margin = spilled.removesuffix(_text(spilled.lstrip()))
    text = source.text[following.start : following.end].removeprefix(margin)
    is_same_paragraph = (
        not following.code and following.comment and text == _text(following.comment)
    )
    # A capital may well start a remark of its own.
    runs_on = re.match(r"[a-z`(]", text) or (text[:1].isalnum() and spilled.endswith(","))
    if is_same_paragraph and runs_on and _is_prose(following.comment):
        return None if is_pragma(following.comment) else following
    return None


def _parts(comment: str) -> tuple[str, str, str]:
    """The hash with its spaces, the bullet if there is one, and the text."""
    mark, bullet, text = _PARTS.findall(comment)[0]
    return mark, bullet, text.rstrip()


def _text(comment: str) -> str:
    return _parts(comment)[2]


def _is_prose(comment: str) -> bool:
    mark, bullet, text = _parts(comment)
    if mark.endswith(" " * 5) and not bullet:  # the body of a block that is commented out
        return False
    is_code = _CODE_LIKE.search(text) or (re.search(r"[(\[=]|\bimport\b", text) and parse(text))
    return not is_code and not _LAID_OUT.search(text)


def _wrapped(indent: str, comment: str, layout: LineWidth) -> list[str] | None:
    """The lines of a comment, or None if E501 would report one or a tool would heed one."""
    if layout.passes(indent + comment):
        return [indent + comment]
    if not _is_prose(comment):
        return None
    mark, bullet, text = _parts(comment)
    first, *words = re.findall(r"( *)((?:`[^`]{,40}`|\S)+)", text) or [("", "")]
    lines = [indent + mark + bullet + first[1]]
    for gap, word in words:
        if layout.fits(lines[-1] + gap + word):
            lines[-1] += gap + word
        else:
            lines.append(indent + mark + " " * len(bullet) + word)
    return lines if all(layout.passes(line) and not is_pragma(line) for line in lines) else None
