"""Statements that an old formatter left alone and ruff's would harm."""

import re

from ruffshift.reformat import fences
from ruffshift.source.source import Source
from ruffshift.source.statements import logical_line, statements
from ruffshift.text import apply_edits

# Black honours this inside brackets. Ruff does only between statements.
_OFF = re.compile(r"#\s*fmt: ?off\b")
# The formatter strips spaces at the end of a docstring's lines, and doctest compares them.
_SPACED_OUTPUT = re.compile(
    r"^[ \t]*>>>.*\n(?:[ \t]*\S.*\n)*?[ \t]*(?!>>>|\.\.\.)\S.*[ \t]\r?\n", re.M
)


def suspects(text: str) -> bool:
    return bool(_OFF.search(text) or (">>>" in text and _SPACED_OUTPUT.search(text)))


def protect(text: str, width: int) -> tuple[str, int]:
    """The text with those statements fenced off, and how many there were."""
    source = Source(text)
    inside = [comment.start for comment in source.comments if _OFF.match(source[comment])]
    docstrings = {span.start for span in source.strings if _SPACED_OUTPUT.search(source[span])}
    code = statements(source)
    fenced = fences.protected(source, code)
    starts = {
        code[logical_line(code, index).start].start
        for index, statement in enumerate(code)
        if index not in fenced
        if any(statement.start < offset < statement.end for offset in inside)
        or not docstrings.isdisjoint((statement.start, statement.start + 1))
    }
    return apply_edits(text, fences.freeze(source, starts, width)), len(starts)
