"""The values of an INI file, line by line, each line with its place."""

import re
from typing import NamedTuple

from ruffshift.callers.command import Fragment
from ruffshift.source.source import Span

_HEADER = re.compile(r"\[(.+)\]")
_KEY = re.compile(r"([^=:]*+)[=:]\s*")
_COMMENT = re.compile(r"(?<!\S)#")


class IniLine(NamedTuple):
    fragment: Fragment  # without its indent and its comment
    removal: Span | None  # what goes if it does. None for one that stands alone beside its key
    indent: str  # for a line that is added after it


Section = dict[str, list[IniLine]]


def sections(file: Fragment) -> dict[str, Section]:
    """As configparser reads them, with keys in lower case. What it would refuse is skipped."""
    file = file.sub(r"\r(?=\n)|\A\ufeff", "")
    found: dict[str, Section] = {}
    section: Section = {}
    lines: list[IniLine] | None = None
    key_indent = 0
    for match in re.finditer(r"(?m)^([ \t]*+)([^\s#;].*)\n?", file.text):
        indent, start, end = match[1], *match.span(2)
        if lines is not None and len(indent) > key_indent:
            _append(lines, file.part(start, end), file.span(*match.span()), indent)
            continue
        lines = None
        key_indent = len(indent)
        if header := _HEADER.match(match[2]):
            section = found.setdefault(header[1], {})
        elif key := _KEY.match(match[2]):
            lines = section[key[1].strip().lower()] = []
            _append(lines, file.part(start + key.end(), end), None, indent + " " * key.end())
    return found


def _append(lines: list[IniLine], line: Fragment, removal: Span | None, indent: str) -> None:
    comment = _COMMENT.search(line.text)
    content = line.text[: comment.start()] if comment else line.text
    if not content.strip():
        return
    if lines and lines[0].removal is None and len(lines) == 1:  # it stands beside the key
        first = lines[0].fragment
        lines[0] = IniLine(first, Span(first.span(0, 1).start, line.span(0, 1).start), indent)
    lines.append(IniLine(line.part(0, len(content.rstrip())), removal, indent))
