"""A file as the things that an edit adds, removes or changes."""

import re
from typing import NamedTuple

from ruffshift.branches.old_layout.matching import in_any_spelling
from ruffshift.rewrite.width import indent_of
from ruffshift.source.directives import FMT_OFF, FMT_ON, YAPF_OFF, YAPF_ON
from ruffshift.source.imports import Import
from ruffshift.source.source import Source, Span

_MARKER = re.compile(rf"\s*#\s*(?:{FMT_OFF}|{YAPF_OFF}|(?P<on>{FMT_ON}|{YAPF_ON}))\b")


class Unit(NamedTuple):
    """A logical line, a comment between two, or a run of imports with the comments among them."""

    text: str  # without its last line break
    blank_lines: str  # those above it
    key: str  # the same in every layout
    imports: tuple[Import, ...] = ()
    parts: tuple["Unit", ...] = ()  # of a run of imports

    @property
    def indent(self) -> str:
        return indent_of(self.text)

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")

    @property
    def whole(self) -> str:
        return f"{self.blank_lines}{self.text}\n"


def units_of(text: str) -> list[Unit]:
    """`text` ends with a line break. The units hold all of it, but for blank lines at the end."""
    source = Source(text)
    lines = list(source.logical_lines)
    for comment in source.comments:
        if not source.logical_line_of(comment):
            lines.append(source.line(comment.start))
    imports = {source.lines_of([found.statement]): found for found in source.imports}

    units = []
    position = 0
    for line in sorted(lines):
        end = source.line_after(line).start
        unit = Unit(text[line.start : end - 1], text[position : line.start], _key(source, line))
        found = imports.get(line)
        if found and found.statement.starts_line and source.code_end(line) == found.statement.end:
            unit = unit._replace(imports=(found,))
        units.append(unit)
        position = end
    return _with_import_runs(units)


def _key(source: Source, line: Span) -> str:
    """The formatter moves the comments of a statement, so those do not count."""
    if marker := _MARKER.match(source[line]):
        return "#on" if marker["on"] else "#off"
    code = []
    position = line.start
    for comment in source.comments_in(line):
        code.append(source.text[position : comment.start])
        position = comment.end
    code.append(source.text[position : line.end])
    return in_any_spelling("".join(code).strip() or source[line])


def _with_import_runs(units: list[Unit]) -> list[Unit]:
    grouped: list[Unit] = []
    start = 0
    while start < len(units):
        first = units[start]
        stop = start + 1
        if first.imports:
            for index in range(start + 1, len(units)):
                if units[index].imports and units[index].indent == first.indent:
                    stop = index + 1
                elif not units[index].is_comment:
                    break
            first = _run_of(units[start:stop])
        grouped.append(first)
        start = stop
    return grouped


def _run_of(parts: list[Unit]) -> Unit:
    imports = tuple(found for part in parts for found in part.imports)
    names: set[str] = set()
    for found in imports:
        names.update(map(str, found.names.values()))
    blank_lines = parts[0].blank_lines
    text = "".join(part.whole for part in parts)[len(blank_lines) : -1]
    return Unit(text, blank_lines, " ".join(sorted(names)), imports, tuple(parts))
