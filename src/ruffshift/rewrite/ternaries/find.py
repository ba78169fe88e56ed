"""Finding the ternaries that do not fit, by regex, so that most runs parse nothing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source, Span

# The look-behind comes second so that the regex engine can search for the literal.
_ELSE = re.compile(r"else(?<!\welse)\b(?!\s*:)")
_TOKEN = re.compile(r'\w+|[=!<>]=|"+|[^\s\\]')
_OPENS_VALUE = re.compile(r"(?:=|\breturn)\s*\(\s*\n\s*\Z")
_SEPARATORS = frozenset((",", ":", "=", ";", "for", "async", "as", "from"))


class Candidate(NamedTuple):
    statement: Span
    ternary: Span


def may_have_candidates(text: str, width: LineWidth, style: str) -> bool:
    if not _ELSE.search(text):
        return False
    return style == "if-else" or width.may_overflow(text)


def candidates(source: Source, width: LineWidth, style: str) -> list[Candidate]:
    expands_wrapped = style == "if-else"
    offsets = [match.start() for match in _ELSE.finditer(source.masked)]
    found = []
    for statement in source.logical_lines_at(offsets):
        if not expands_wrapped and not width.may_overflow(source[statement]):
            continue
        for ternary in ternaries_in(source, statement):
            candidate = Candidate(statement, ternary)
            is_too_wide = overflows(source, width, ternary)
            if is_too_wide or (expands_wrapped and is_wrapped(source, candidate)):
                found.append(candidate)
    return [candidate for candidate in found if not source.is_hands_off(candidate.statement)]


def overflows(source: Source, width: LineWidth, ternary: Span) -> bool:
    """Whether the code on one of its rows is too wide."""
    masked = source.masked
    for row in width.overflowing(source, ternary):
        if masked.endswith('"', 0, row.start) or masked.startswith('"', row.end):
            continue  # it is a row of a triple-quoted string
        # Past the first row, one that E501 excuses does not count.
        if row.start <= ternary.start or not width.passes(row.code):
            return True
    return False


def is_wrapped(source: Source, candidate: Candidate) -> bool:
    """Whether it takes several lines, or is a statement's whole value on a line of its own."""
    statement, ternary = candidate
    if "\n" in source.masked[ternary.start : ternary.end]:
        return True
    before = source.masked[statement.start : ternary.start]
    after = source.masked[ternary.end : statement.end]
    return after.strip() == ")" and bool(_OPENS_VALUE.search(before))


def ternaries_in(source: Source, statement: Span) -> list[Span]:
    """The outermost ternaries. Each is a run of tokens that holds an `else`, between separators."""
    found: list[Span] = []
    for run in _token_runs(source, statement):
        if any(token[0] == "else" for token in run[1:]):
            ternary = Span(run[0].start(), run[-1].end())
            while found and found[-1].start >= ternary.start:
                found.pop()  # that one is inside this one
            found.append(ternary)
    return found


def _token_runs(source: Source, statement: Span) -> Iterator[list[re.Match[str]]]:
    """The tokens between separators. Brackets hold runs of their own, which come first."""
    run: list[re.Match[str]] = []
    outer_runs: list[list[re.Match[str]]] = []
    for token in _TOKEN.finditer(source.masked, *statement):
        text = token[0]
        if text in ")]}" and outer_runs:
            yield run
            run = outer_runs.pop()
        if text in _SEPARATORS:
            yield run
            run = []
        else:
            run.append(token)
        if text in "([{":
            outer_runs.append(run)
            run = []
    yield run
