"""Reading the comments that turn the formatter off, and finding the code that they cover."""

import re
from typing import NamedTuple

from ruffshift.source.directives import FMT_OFF, FMT_ON, FMT_SKIP, YAPF_OFF, YAPF_ON
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import continues, is_case, on_same_line

OFF = "# fmt: off"
ON = "# fmt: on"
SKIP = "# fmt: skip"

# Ruff honours `off` and `on` only as a whole comment, and `skip` as any part between two `#`.
_HONOURED_OFF = re.compile(rf"#\s*(?:{FMT_OFF}|{YAPF_OFF})\s*\Z", re.A)
_HONOURED_ON = re.compile(rf"#\s*(?:{FMT_ON}|{YAPF_ON})\s*\Z", re.A)
_HONOURED_SKIP = re.compile(rf"#\s*{FMT_SKIP}\s*(?:#|\Z)", re.A)
_REQUEST = re.compile(rf"#\s*(?:(?P<off>{FMT_OFF}|{YAPF_OFF})|{FMT_SKIP})\b")


class UnformattedRegion(NamedTuple):
    """Whole lines that a comment asks the formatter to leave alone."""

    start: int
    end: int
    is_honoured: bool  # false where ruff ignores the comment, for its spelling or its place


def has_skip(comment: str) -> bool:
    return bool(_HONOURED_SKIP.search(comment))


def find(source: Source) -> list[UnformattedRegion]:
    """One region for each comment that asks for one, so they can overlap."""
    if not _REQUEST.search(source.text):
        return []
    regions = []
    for comment in source.comments:
        text = source[comment]
        requests = list(_REQUEST.finditer(text))
        if not requests:
            continue
        line = source.logical_line_of(comment)
        if line is not None:
            is_skip = has_skip(text) or bool(_HONOURED_OFF.match(text))
            regions.append(UnformattedRegion(*line, is_skip and comment.end == line.end))
        elif any(request["off"] for request in requests):
            regions.append(_region_from(source, comment))
    return regions


def _region_from(source: Source, off: Span) -> UnformattedRegion:
    start = source.line(off.start).start
    index = source.index_after(off.start)
    if index == len(source.statements):
        return UnformattedRegion(start, len(source.text), False)
    indent = source.statements[index].indent
    is_honoured = bool(_HONOURED_OFF.match(source[off])) and _leads_statement(source, off)
    if not is_honoured:
        indent = min(indent, off.start - start)
    return UnformattedRegion(start, _resumption(source, off, indent, is_honoured), is_honoured)


def _resumption(source: Source, off: Span, indent: int, is_honoured: bool) -> int:
    """Formatting resumes at a `fmt: on` in the same suite, or else where the suite ends."""
    statements = source.statements
    position = off.end
    for index in range(source.index_after(off.start), len(statements) + 1):
        is_over = index == len(statements) or statements[index].indent < indent
        end = len(source.text)
        if index < len(statements):
            end = source.line(statements[index].start).start
        for comment in source.comments_in((position, end)):
            if not _HONOURED_ON.match(source[comment]) or source.logical_line_of(comment):
                continue
            # Where ruff ignored the `off`, it has no say in where an `on` may stand.
            is_in_place = is_over or not is_honoured or _leads_statement(source, comment)
            if is_in_place and (is_over or statements[index].indent == indent):
                return source.line(comment.start).start
        if is_over:
            break
        position = statements[index].end
    return end


def _leads_statement(source: Source, comment: Span) -> bool:
    """Whether ruff takes a comment to stand above a whole statement. Only there does it count."""
    statements = source.statements
    index = source.index_after(comment.start)
    following = statements[index]
    line = source.line(comment.start)
    if source.has_code(line) or source.text.startswith("\ufeff", line.start):
        return False
    if continues(source.masked, statements, index) or is_case(source.masked, following):
        return False
    if index == 0:
        return True
    # A comment that is indented like the block above it belongs to that block.
    above = statements[on_same_line(statements, index - 1).start]
    return min(above.indent, comment.start - line.start) <= following.indent
