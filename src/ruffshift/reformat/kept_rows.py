"""Finding, in the file as the user had it, the places that kept their layout."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ruffshift.source.source import Source


def original_rows(original: str, source: Source, places: Iterable[int]) -> dict[int, int]:
    """The row of each place. Earlier steps may have added comments, and changed some code."""
    old = source
    if original != source.text:
        old = Source(original)
    old_starts = _starts_by_words(old)
    rows = {}
    for words, starts in _starts_by_words(source).items():
        for start, old_start in zip(starts, old_starts[words], strict=False):
            rows[start] = old.row(old_start)
    return {place: rows.get(place, source.row(place)) for place in places}


def _starts_by_words(source: Source) -> dict[str, list[int]]:
    starts = defaultdict(list)
    for statement in source.statements:
        code = source.masked[statement.start : statement.end]
        starts[" ".join(re.findall(r"\w+", code))].append(statement.start)
    for comment in source.comments:
        starts["#" + source[comment].strip("# ")].append(comment.start)
    return starts
