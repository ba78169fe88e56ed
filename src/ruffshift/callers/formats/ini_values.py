"""The values of an INI file, line by line, each line with its place."""

import re
from typing import NamedTuple

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.fragments import with_plain_lines
from ruffshift.source.source import Span

_HEADER = re.compile(r"\[(.+)\]")
_KEY = re.compile(r"([^=:]*+)[=:]\s*")
_COMMENT = re.compile(r"(?<!\S)#")


class IniLine(NamedTuple):
    fragment: Fragment  # without its indent and its comment
    removal: Span | None  # what goes if it does. None for one that stands alone beside its key
    indent: str  # for a line that is added after it
    is_on_its_own: bool  # and not beside its key


Section = dict[str, list[IniLine]]


def sections(file: Fragment) -> dict[str, Section]:
    """As configparser reads them, with keys in lower case. What it would refuse is skipped."""
    file = with_plain_lines(file)
    found: dict[str, Section] = {}
    section: Section = {}
    lines: list[IniLine] | None = None
    key_indent = 0
    key_end = 0
    for match in re.finditer(r"(?m)^([ \t]*+)([^\s#;].*)\n?", file.text):
        indent, start, end = match[1], *match.span(2)
        if lines is not None and len(indent) > key_indent:
            if len(lines) == 1 and lines[0].removal is None and match.start() == key_end:
                first = lines[0].fragment  # it stands beside the key, and this takes its place
                gap = Span(first.span(0, 1).start, file.span(start, end).start)
                lines[0] = IniLine(first, gap, indent, is_on_its_own=False)
            lines += _line(file.part(start, end), file.span(*match.span()), indent)
            continue
        lines = None
        key_indent = len(indent)
        key_end = match.end()
        if header := _HEADER.match(match[2]):
            section = found.setdefault(header[1], {})
        elif key := _KEY.match(match[2]):
            lines = _line(file.part(start + key.end(), end), None, indent + " " * key.end())
            section[key[1].strip().lower()] = lines
    return found


def _line(line: Fragment, removal: Span | None, indent: str) -> list[IniLine]:
    """None, if it is empty."""
    comment = _COMMENT.search(line.text)
    content = line.text[: comment.start()] if comment else line.text
    if not content.strip():
        return []
    return [IniLine(line.part(0, len(content.rstrip())), removal, indent, removal is not None)]
