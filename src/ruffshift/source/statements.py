"""Splitting masked Python text into statements, without parsing it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_KEYWORD = (
    r"(?:async|if|elif|else|for|while|try|except|finally|with|def|class)\b"
    r"|(?:match|case)\b(?![ \t]*[=.:,])"
)
_INNERMOST_BRACKETS = r"[(\[{][^(\[{}\])]*+[}\])]"
_SHALLOW_BRACKETS = rf"[(\[{{](?>[^(\[{{}}\])]++|{_INNERMOST_BRACKETS})*+[}}\])]"
# Code up to a line break, a semicolon, a colon, or brackets that nest deeper and must be counted.
_CODE = rf"(?>[^(\[{{\n;:\\]++|{_SHALLOW_BRACKETS}|\\\r?\n|:=)*+"
_STATEMENT = rf"([\s;\\]*+)(?=.)({_KEYWORD})?{_CODE}"
_BRACKET = re.compile(r"[(\[{}\])]")
MAY_BE_COMPOUND = re.compile(rf"@|{_KEYWORD}")
LATER_CLAUSE = re.compile(r"(?:elif|else|except|finally)\b")


class Statement(NamedTuple):
    """A simple statement, a decorator, or one clause header of a compound statement."""

    start: int
    end: int
    indent: int  # a body on its header's line counts as indented
    is_header: bool
    starts_line: bool


def split(masked: str, position: int, stop: int) -> Iterator[Statement]:
    """The statements that start between `position`, where no bracket is open, and `stop`."""
    pattern = re.compile(_STATEMENT)  # not on import, as a hook may never need it
    indent = None
    while opening := pattern.match(masked, position):
        gap, keyword = opening.groups()
        start = position + len(gap)
        if start >= stop:
            return
        starts_line = False
        if indent is None or gap.count("\n") > gap.count("\\"):
            starts_line = True
            indent = len(gap.rpartition("\n")[2].lstrip("\f"))
        position = opening.end()
        following = masked[position : position + 1]
        is_header = False
        if keyword and following == ":":
            position, is_header = position + 1, True
        elif following != "\n":
            position, is_header = _end_of_statement(masked, position, bool(keyword))
        end = start + len(masked[start:position].rstrip())
        yield Statement(start, end, indent, is_header, starts_line)
        if is_header:
            indent += 1


def _end_of_statement(masked: str, position: int, stops_at_colon: bool) -> tuple[int, bool]:
    """Where the statement around `position` ends, and whether that is at a header's colon."""
    while True:
        if code := re.compile(_CODE).match(masked, position):
            position = code.end()
        following = masked[position : position + 1]
        if following in ("(", "[", "{"):
            position = _end_of_brackets(masked, position)
        elif following != ":":
            return position, False
        elif stops_at_colon:
            return position + 1, True
        else:
            position += 1


def _end_of_brackets(masked: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(masked, start):
        if bracket[0] in "([{":
            depth += 1
        else:
            depth -= 1
        if not depth:
            return bracket.end()
    return len(masked)


def open_brackets(masked: str) -> int:
    """How many more brackets open than close."""
    return sum(map(masked.count, "([{")) - sum(map(masked.count, ")]}"))


def on_same_line(statements: Sequence[Statement], index: int) -> range:
    """The statements that share a logical line with the one at `index`."""
    first = last = index
    while not statements[first].starts_line:
        first -= 1
    while last + 1 < len(statements) and not statements[last + 1].starts_line:
        last += 1
    return range(first, last + 1)


def depths(statements: Sequence[Statement]) -> dict[Statement, int]:
    """How many blocks each is inside."""
    found = {}
    around: list[int] = []
    for statement in statements:
        while around and around[-1] >= statement.indent:
            around.pop()
        found[statement] = len(around)
        around.append(statement.indent)
    return found


def continues(masked: str, statements: Sequence[Statement], index: int) -> bool:
    """Whether it continues a compound statement, as an `else` or a decorated `def` does."""
    if index and masked[statements[index - 1].start] == "@":
        return True
    return bool(LATER_CLAUSE.match(masked, statements[index].start))


def is_case(masked: str, statement: Statement) -> bool:
    return statement.is_header and masked.startswith("case", statement.start)


def siblings(masked: str, statements: Sequence[Statement], suite: range) -> Iterator[range]:
    """The whole statements of a suite, each with its decorators, clauses and bodies."""
    first = suite.start
    for index in suite[1:]:
        statement = statements[index]
        if statement.indent > statements[first].indent or not statement.starts_line:
            continue
        if not continues(masked, statements, index):
            yield range(first, index)
            first = index
    if suite:
        yield range(first, suite.stop)


def suites(statements: Sequence[Statement], whole: range) -> Iterator[range]:
    """The bodies of a compound statement that stand on lines of their own."""
    indent = statements[whole.start].indent
    headers = [index for index in whole if statements[index].indent <= indent]
    for header, stop in zip(headers, [*headers[1:], whole.stop], strict=True):
        if header + 1 < stop and statements[header + 1].starts_line:
            yield range(header + 1, stop)
