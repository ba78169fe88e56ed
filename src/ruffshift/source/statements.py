"""Splitting Python text into statements, without parsing it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruffshift.source.source import Source, Span

_MAX_BRACKET_DEPTH = 48  # past it a statement is split in the wrong place, and callers notice
_ROUND_BRACKETS = str.maketrans("[]{}", "()()")


def _statement_pattern() -> re.Pattern[str]:
    brackets = r"\([^()]*+\)"
    for _ in range(_MAX_BRACKET_DEPTH):
        brackets = rf"\((?:[^()]++|{brackets})*+\)"
    keyword = (
        r"(?:async|if|elif|else|for|while|try|except|finally|with|def|class)\b"
        r"|(?:match|case)\b(?![ \t]*[=.:,])"
    )
    # A compound statement's header stops at its colon; any other runs to the end of the line.
    body = rf"(?:[^(\n;:\\]++|{brackets}|\\\r?\n|:=|(?(1)(?!)|:))++"
    return re.compile(rf"(?=[^\s;\\])(?=({keyword})?){body}(:)?")


_STATEMENT = _statement_pattern()
_DEFINITION = re.compile(r"\n[ \t]*+(?:async[ \t]+)?(?:def|class)[ \t]")
_CONTINUES = re.compile(r"(?:elif|else|except|finally)\b")


class Statement(NamedTuple):
    """A simple statement, a decorator, or one clause header of a compound statement."""

    start: int
    end: int
    indent: int  # a body on its header's line counts as indented
    is_header: bool
    starts_line: bool


def statements(source: Source, within: Span | None = None) -> list[Statement]:
    masked = source.masked
    offset, stop = within or (0, len(masked))
    found: list[Statement] = []
    for match in _STATEMENT.finditer(masked[offset:stop].translate(_ROUND_BRACKETS)):
        start = offset + match.start()
        line = masked.rfind("\n", 0, start) + 1
        starts_line = not found or (line > found[-1].end and masked[line - 2] != "\\")
        if starts_line:
            indent = start - line - (not line and source.text.startswith("\ufeff"))
        else:
            indent = found[-1].indent + found[-1].is_header
        end = start + len(match[0].rstrip())
        found.append(Statement(start, end, indent, bool(match[2]), starts_line))
    return found


def stretches(source: Source) -> list[Span]:
    """The text, cut before each `def` and `class`: no formatter moves a statement across one."""
    cuts = [0, *(found.start() + 1 for found in _DEFINITION.finditer(source.masked))]
    return [Span(*pair) for pair in zip(cuts, [*cuts[1:], len(source.masked)], strict=True)]


def logical_line(all_statements: Sequence[Statement], index: int) -> range:
    """The statements that share a line with the one at `index`."""
    first = stop = index
    while not all_statements[first].starts_line:
        first -= 1
    while stop + 1 < len(all_statements) and not all_statements[stop + 1].starts_line:
        stop += 1
    return range(first, stop + 1)


def siblings(source: Source, all_statements: Sequence[Statement], suite: range) -> Iterator[range]:
    """The whole statements of a suite, each with its decorators, clauses and bodies."""
    first = previous = suite.start
    for index in suite[1:]:
        statement = all_statements[index]
        if statement.indent > all_statements[first].indent or not statement.starts_line:
            continue
        decorated = source.masked[all_statements[previous].start] == "@"
        if not decorated and not _CONTINUES.match(source.masked, statement.start):
            yield range(first, index)
            first = index
        previous = index
    if suite:
        yield range(first, suite.stop)


def suites(all_statements: Sequence[Statement], whole: range) -> Iterator[range]:
    """The bodies of a compound statement that stand on lines of their own."""
    indent = all_statements[whole.start].indent
    own = [index for index in whole if all_statements[index].indent <= indent]
    for header, stop in zip(own, [*own[1:], whole.stop], strict=True):
        if header + 1 < stop and all_statements[header + 1].starts_line:
            yield range(header + 1, stop)


def lines_of(source: Source, first: Statement, last: Statement) -> Span:
    """From the start of the first line to the end of the last, its comment included."""
    return Span(source.line(first.start).start, source.line(last.end - 1).end)


def indentation(source: Source, statement: Statement) -> str:
    return source.text[source.line(statement.start).start : statement.start].lstrip("\ufeff")
