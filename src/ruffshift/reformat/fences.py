"""Keeping the formatter off chosen statements, with comments that ruff really honours.

`fmt: off` and `fmt: on` work only between whole statements of one suite, and `fmt: skip` only at
the end of a line that holds one statement, decorator or clause header.
"""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from ruffshift.source import directives
from ruffshift.source.fmt_regions import OFF, ON, SKIP, has_skip
from ruffshift.source.source import Source, lone_cr_as_lf
from ruffshift.source.statements import Statement, is_case, on_same_line, siblings, suites
from ruffshift.text import Edit, apply_edits

# Black honours this inside brackets. Ruff does only between statements.
_OFF = re.compile(rf"#\s*{directives.FMT_OFF}\b")
# The formatter strips spaces at the end of a docstring's lines, and doctest compares them.
_SPACED_OUTPUT = re.compile(
    r"^[ \t]*>>>.*\n(?:[ \t]*\S.*\n)*?[ \t]*(?!>>>|\.\.\.)\S.*[ \t]\r?\n", re.M
)


class Fence(NamedTuple):
    """Statements to protect: whole siblings, or else one header of a compound statement."""

    indexes: range
    is_whole: bool


def may_need_fence(text: str) -> bool:
    if _OFF.search(text):
        return True
    return ">>>" in text and bool(_SPACED_OUTPUT.search(lone_cr_as_lf(text)))


def fragile_lines(source: Source) -> set[int]:
    """The starts of the logical lines that an old formatter left alone and ruff's would harm."""
    statements = source.statements
    fragile = set()
    for comment in source.comments:
        if _OFF.match(source[comment]) and source.is_in_brackets(comment):
            fragile.add(source.index_after(comment.start) - 1)
    for string in source.strings:
        if _SPACED_OUTPUT.search(lone_cr_as_lf(source[string])):
            index = source.index_after(string.start) - 1
            if string.start - statements[index].start <= len("r"):  # so it is a docstring
                fragile.add(index)
    honoured = [region for region in source.unformatted_regions if region.is_honoured]
    starts = set()
    for index in fragile:
        start = start_of_line(source, statements[index].start)
        if not any(region.start <= start < region.end for region in honoured):
            starts.add(start)
    return starts


def start_of_line(source: Source, offset: int) -> int:
    """Where the logical line at `offset` starts."""
    index = max(source.index_after(offset) - 1, 0)
    return source.statements[on_same_line(source.statements, index).start].start


def freeze(source: Source, starts: Collection[int], width: int) -> str:
    """The text, with comments that keep the layout of the logical lines at `starts`."""
    statements = source.statements
    wholes = _whole_statements(source, range(len(statements)))
    edits = []
    for index, statement in enumerate(statements):
        if statement.start not in starts:
            continue
        whole = wholes[index]
        is_alone = len(on_same_line(statements, index)) == 1
        if is_alone and (len(whole) > 1 or _has_room_for_skip(source, statement, width)):
            edits.append(skip(source, statement))
        else:
            first, last = statements[whole[0]], statements[whole[-1]]
            edits += [off_above(source, first), on_below(source, first, last)]
    return apply_edits(source.text, dict.fromkeys(edits))


def _has_room_for_skip(source: Source, statement: Statement, width: int) -> bool:
    line = source.line(statement.end - 1)
    comment = source.comment_text(line)
    # Pylint has a length check of its own, so its comments get no such allowance.
    if not directives.counts_toward_length(comment) and not re.match(r"#\s*pylint:", comment):
        return True
    last_row = source.offset(source.row(line.end))
    return line.end - last_row + len(f"  {SKIP}") <= width


def _whole_statements(source: Source, suite: range) -> dict[int, range]:
    """For each statement or header, the smallest whole statement that it is a part of."""
    found: dict[int, range] = {}
    for whole in siblings(source.masked, source.statements, suite):
        found |= dict.fromkeys(whole, whole)
        for body in suites(source.statements, whole):
            found |= _whole_statements(source, body)
    return found


def fences_for(source: Source, protected: range, suite: range) -> Iterator[Fence]:
    """The fences that cover the `protected` statements of a suite, and no others."""
    statements = source.statements

    def can_fence(whole: range) -> bool:
        if is_case(source.masked, statements[whole.start]):
            return False
        return whole[0] in protected and whole[-1] in protected

    for is_whole, group in groupby(siblings(source.masked, statements, suite), can_fence):
        wholes = list(group)
        if is_whole:
            yield Fence(range(wholes[0].start, wholes[-1].stop), is_whole=True)
            continue
        for whole in wholes:
            inside = [index for index in whole if index in protected]
            if not inside:
                continue
            for index in inside:
                if statements[index].indent <= statements[whole.start].indent:
                    yield Fence(on_same_line(statements, index), is_whole=False)
            for body in suites(statements, whole):
                yield from fences_for(source, protected, body)


def skip(source: Source, last: Statement) -> Edit:
    line = source.line(last.end - 1)
    if has_skip(source.comment_text(line)):
        return line.end, line.end, ""
    return line.end, line.end, f"  {SKIP}"


def off_above(source: Source, first: Statement) -> Edit:
    """It also goes above any comment that covers the next line."""
    at = first.start
    while line_start := source.line(at).start:
        above = source.comment_on(source.line(line_start - 1))
        if above is None or not directives.pattern(directives.NEXT_LINE).match(source[above]):
            break
        at = above.start
    return at, at, f"{OFF}{source.newline}{source.indentation(first)}"


def on_below(source: Source, first: Statement, last: Statement) -> Edit:
    end = source.line(last.end - 1).end
    return end, end, f"{source.newline}{source.indentation(first)}{ON}"
