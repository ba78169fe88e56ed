"""Finding the ternaries that do not fit, by regex, so that most runs parse nothing."""

import re
from typing import NamedTuple

from ruffshift.rewrite.statements import statements_at, unprotected
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source, Span

# The look-behind comes second so that the regex engine can search for the literal.
_ELSE = re.compile(r"else(?<!\welse)\b(?!\s*:)")
_TOKEN = re.compile(r'\w+|[=!<>]=|"+|[^\s\\]')
_SEPARATORS = frozenset((",", ":", "=", ";", "for", "async", "as", "from"))


class Candidate(NamedTuple):
    statement: Span
    ternary: Span


def may_have_candidates(text: str, layout: LineWidth, style: str) -> bool:
    return bool(_ELSE.search(text)) and (style == "if-else" or layout.may_overflow(text))


def candidates(source: Source, layout: LineWidth, style: str) -> list[Candidate]:
    offsets = (match.start() for match in _ELSE.finditer(source.masked))
    found = [
        Candidate(statement, ternary)
        for statement in statements_at(source, offsets)
        if style == "if-else" or layout.may_overflow(source[statement])
        for ternary in ternaries_in(source, statement)
        if overflows(source, layout, ternary)
        or (style == "if-else" and is_wrapped(source, Candidate(statement, ternary)))
    ]
    allowed = set(unprotected(source, (candidate.statement for candidate in found)))
    return [candidate for candidate in found if candidate.statement in allowed]


def overflows(source: Source, layout: LineWidth, ternary: Span) -> bool:
    """Whether the code on one of its rows is too wide.

    Not counted: a row in a triple-quoted string, and one further in that E501 excuses.
    """
    masked = source.masked
    return any(
        '"' not in (masked[row.start - 1 : row.start], masked[row.end : row.end + 1])
        and (row.start <= ternary.start or not layout.passes(row.code))
        for row in layout.overflowing(source, ternary)
    )


def is_wrapped(source: Source, candidate: Candidate) -> bool:
    """Whether it takes several lines, or is a statement's whole value on a line of its own."""
    statement, ternary = candidate
    before = source.masked[statement.start : ternary.start]
    after = source.masked[ternary.end : statement.end]
    alone = after.strip() == ")" and re.search(r"(?:=|\breturn)\s*\(\s*\n\s*\Z", before)
    return bool(alone) or "\n" in source.masked[ternary.start : ternary.end]


def ternaries_in(source: Source, statement: Span) -> list[Span]:
    """The outermost ternaries. Each is a run of tokens that holds an `else`, between separators."""
    found: list[Span] = []
    runs: list[list[re.Match[str]]] = [[]]  # one for each open bracket

    def close_run() -> None:
        run, runs[-1] = runs[-1], []
        if any(token[0] == "else" for token in run[1:]):
            span = Span(run[0].start(), run[-1].end())
            found[:] = [*(other for other in found if other.start < span.start), span]

    for token in _TOKEN.finditer(source.masked, *statement):
        if token[0] in ")]}" and runs[1:]:
            close_run()
            runs.pop()
        if token[0] in _SEPARATORS:
            close_run()
        else:
            runs[-1].append(token)
        if token[0] in "([{":
            runs.append([])
    close_run()
    return found
