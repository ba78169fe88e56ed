"""Keeping the formatter off chosen statements, with comments that ruff really honours.

`fmt: off` and `fmt: on` work only between whole statements of one suite, and `fmt: skip` only at
the end of a line that holds one statement, decorator or clause header.
"""

import re
from bisect import bisect_right
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

from ruffshift.source import directives
from ruffshift.source.comment_blocks import comments_above, is_doc
from ruffshift.source.fmt_regions import OFF, ON, SKIP, has_skip
from ruffshift.source.source import Source
from ruffshift.source.statements import Statement, is_case, on_same_line, siblings, suites
from ruffshift.text import BOM, Edit, apply_edits


class _Region(NamedTuple):
    """What goes between a `fmt: off` and a `fmt: on`."""

    start: int
    end: int
    indentation: str


def place_at(source: Source, offset: int) -> int | None:
    """The start of the logical line, or of the comment between two, that `offset` is on.

    A blank line counts with the code above it.
    """
    line = source.line(offset)
    comment = source.comment_on(line)
    if comment and not source.logical_line_of(comment):
        if source.row(comment.start) <= directives.opening_rows(source.text):
            return None
        return comment.start
    if not source.statements:
        return None
    index = max(source.index_after(line.end) - 1, 0)
    return source.statements[on_same_line(source.statements, index).start].start


def freeze(source: Source, places: Collection[int], widened: Collection[int], width: int) -> str:
    """The text, with comments that keep the layout at `places`.

    The `widened` ones get no `fmt: skip`, and take in the whole statement that they belong to.
    """
    statements = source.statements
    wholes = whole_statements(source, places)
    regions = []
    skipped = set()
    for place in places:
        index = source.index_after(place) - 1
        if source.text[place] == "#":
            index += 1
            if place not in widened or index == len(statements):
                line = source.line(place)
                regions.append(_Region(place, line.end, source.text[line.start : place]))
                continue
        whole = wholes[index]
        may_skip = place not in widened and len(on_same_line(statements, index)) == 1
        if may_skip and (len(whole) > 1 or _has_room_for_skip(source, statements[index], width)):
            skipped.add(statements[index])
            continue
        first, last = statements[whole[0]], statements[whole[-1]]
        start = min(place, _top_of(source, first))
        regions.append(_Region(start, source.line(last.end - 1).end, source.indentation(first)))
    regions = _merged(source, [_over_skips(source, region, skipped) for region in regions])
    edits = []
    for start, end, indentation in regions:
        indentation = indentation.removeprefix(BOM)
        edits.append((start, start, f"{OFF}{source.newline}{indentation}"))
        edits.append((end, end, f"{source.newline}{indentation}{ON}"))
    for statement in skipped:
        before = bisect_right(regions, statement.start, key=attrgetter("start"))
        if not before or regions[before - 1].end < statement.start:
            edits.append(skip(source, statement))
    # After a byte-order mark, ruff does not see a pragma. The formatter drops the mark anyway.
    return apply_edits(source.text, edits).removeprefix(BOM)


def _over_skips(source: Source, region: _Region, skipped: Collection[Statement]) -> _Region:
    """Newer ruffs ignore a `fmt: skip` just below a `fmt: on`, so the region takes it in."""
    for index in range(source.index_after(region.end - 1), len(source.statements)):
        statement = source.statements[index]
        line = source.line(statement.end - 1)
        is_simple = not statement.is_header and source.masked[statement.start] != "@"
        if not is_simple or source.indentation(statement) != region.indentation:
            break
        if statement not in skipped and not has_skip(source.comment_text(line)):
            break
        region = region._replace(end=line.end)
    return region


def _merged(source: Source, regions: list[_Region]) -> list[_Region]:
    """Regions become one if no code is between them, and none is left inside another."""
    merged: list[_Region] = []
    for region in sorted(regions):
        if merged and region.end <= merged[-1].end:
            continue
        is_level = merged and merged[-1].indentation == region.indentation
        if is_level and not source.masked[merged[-1].end : region.start].strip():
            region = merged.pop()._replace(end=region.end)
        merged.append(region)
    return merged


def _has_room_for_skip(source: Source, statement: Statement, width: int) -> bool:
    line = source.line(statement.end - 1)
    comment = source.comment_text(line)
    # Pylint has a length check of its own, so its comments get no such allowance.
    if not directives.counts_toward_length(comment) and not re.match(r"#\s*pylint:", comment):
        return True
    last_row = source.offset(source.row(line.end))
    return line.end - last_row + len(f"  {SKIP}") <= width


def whole_statements(source: Source, places: Collection[int] | None = None) -> dict[int, range]:
    """For each statement or header, the smallest whole statement that it is a part of.

    With `places`, only for the top-level statements that hold one of them, or follow one.
    """
    everything = range(len(source.statements))
    if places is None:
        return _wholes_in(source, everything)
    wanted = {source.index_after(place) - step for place in places for step in (0, 1)}
    found: dict[int, range] = {}
    for whole in siblings(source.masked, source.statements, everything):
        if not wanted.isdisjoint(whole):
            found |= _wholes_in(source, whole)
    return found


def _wholes_in(source: Source, suite: range) -> dict[int, range]:
    found: dict[int, range] = {}
    for whole in siblings(source.masked, source.statements, suite):
        found |= dict.fromkeys(whole, whole)
        for body in suites(source.statements, whole):
            # No comment turns the formatter off for one `case` alone.
            for index, inner in _wholes_in(source, body).items():
                if not is_case(source.masked, source.statements[inner.start]):
                    found[index] = inner
    return found


def skip(source: Source, last: Statement) -> Edit:
    line = source.line(last.end - 1)
    if has_skip(source.comment_text(line)):
        return line.end, line.end, ""
    return line.end, line.end, f"  {SKIP}"


def off_above(source: Source, first: Statement) -> Edit:
    at = _top_of(source, first)
    return at, at, f"{OFF}{source.newline}{source.indentation(first)}"


def _top_of(source: Source, first: Statement) -> int:
    """Where it starts, with any comment above it that a marker must not part it from."""
    top = first.start
    for comment in comments_above(source, first.start):
        if is_doc(source[comment]) or directives.may_cover_next_line(source[comment]):
            top = comment.start
    return top


def on_below(source: Source, first: Statement, last: Statement) -> Edit:
    end = source.line(last.end - 1).end
    return end, end, f"{source.newline}{source.indentation(first)}{ON}"
