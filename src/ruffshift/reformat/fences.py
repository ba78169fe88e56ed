"""Keeping the formatter off chosen statements, with comments that ruff really honours.

`fmt: off` and `fmt: on` work only between whole statements of one suite, and `fmt: skip` only at
the end of a line that holds one statement, decorator or clause header.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ruffshift.source.directives import FOR_NEXT_LINE
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import (
    Statement,
    indentation,
    logical_line,
    siblings,
    statements,
    suites,
)

OFF, ON, SKIP = "# fmt: off", "# fmt: on", "# fmt: skip"
Edit = tuple[int, int, str]


class Run(NamedTuple):
    """Statements to protect: whole siblings, or else one header of a compound statement."""

    indexes: range
    is_whole: bool


def runs(
    source: Source, code: Sequence[Statement], protected: Collection[int], suite: range
) -> Iterator[Run]:
    def is_fenceable(whole: range) -> bool:
        first = code[whole.start]
        is_case = first.is_header and source.masked.startswith("case", first.start)
        return not is_case and all(index in protected for index in whole)

    for is_whole, group in groupby(siblings(source, code, suite), is_fenceable):
        members = list(group)
        if is_whole:
            yield Run(range(members[0].start, members[-1].stop), True)
            continue
        for whole in members:
            if not any(index in protected for index in whole):
                continue
            for index in whole:
                if index in protected and code[index].indent <= code[whole.start].indent:
                    yield Run(logical_line(code, index), False)
            for body in suites(code, whole):
                yield from runs(source, code, protected, body)


def protected(source: Source, code: Sequence[Statement]) -> set[int]:
    """The statements that are fenced off already."""
    found = set()
    off_at: int | None = None  # the indent of the suite in which the formatter is off
    for index, statement in enumerate(code):
        above = Span(code[index - 1].end if index else 0, statement.start)
        for comment in source.comments_in(above):
            if source[comment].strip() in (OFF, ON):
                off_at = statement.indent if source[comment].strip() == OFF else None
        off_at = None if off_at is not None and statement.indent < off_at else off_at
        if off_at is not None or source.text.endswith(SKIP, 0, source.line(statement.end - 1).end):
            found.add(index)
    return found


def skip(source: Source, last: Statement) -> Edit:
    end = source.line(last.end - 1).end
    return end, end, "" if source.text.endswith(SKIP, 0, end) else f"  {SKIP}"


def line_above(source: Source, first: Statement, comment: str) -> Edit:
    """Also above a comment that speaks of the next line."""
    at = first.start
    while (start := source.line(at).start) and (above := source.comment_on(source.line(start - 1))):
        if not FOR_NEXT_LINE.match(source[above]):
            break
        at = above.start
    return at, at, f"{comment}{source.newline}{indentation(source, first)}"


def line_below(source: Source, first: Statement, last: Statement, comment: str) -> Edit:
    end = source.line(last.end - 1).end
    return end, end, f"{source.newline}{indentation(source, first)}{comment}"


def freeze(source: Source, offsets: Collection[int], width: int) -> list[Edit]:
    """Edits that keep the layout of the logical lines which start at `offsets`."""
    code = statements(source)
    edits = []
    wholes = _whole_statements(source, code, range(len(code)))
    for index in (index for index, statement in enumerate(code) if statement.start in offsets):
        line = logical_line(code, index)
        first, last = code[line.start], code[line[-1]]
        whole = wholes[index]
        end = source.line(last.end - 1)
        comment = source.comment_on(end)
        # Ruff's E501 does not count a comment that starts with a checker's directive.
        is_free = comment and source[comment].lstrip("# ").startswith(("type:", "pyright", "noqa"))
        fits = is_free or len(source[end].rpartition("\n")[2]) + len(SKIP) + 2 <= width
        if len(line) == 1 and (fits or len(whole) > 1):
            edits.append(skip(source, last))
        else:
            first, last = code[whole.start], code[whole[-1]]
            edits += [line_above(source, first, OFF), line_below(source, first, last, ON)]
    return list(dict.fromkeys(edits))


def _whole_statements(source: Source, code: Sequence[Statement], suite: range) -> dict[int, range]:
    """For each statement or header, the smallest whole statement that it is a part of."""
    found: dict[int, range] = {}
    for whole in siblings(source, code, suite):
        found |= dict.fromkeys(whole, whole)
        for body in suites(code, whole):
            found |= _whole_statements(source, code, body)
    return found
