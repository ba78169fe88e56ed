"""A t-string hands the program the text of its fields, so respacing one changes its value."""

import re
from collections import Counter
from collections.abc import Iterator

from ruffshift.reformat.harm import Harm
from ruffshift.source.source import Source

_MAY_HAVE_ONE = re.compile(r"""["'](?:(?<=\b[tT].)|(?<=\b[tT][rR].)|(?<=\b[rR][tT].))""")
_BRACE = re.compile(r"[{}]")


def harms(path: str, before: str, after: str) -> Iterator[Harm]:
    if not _MAY_HAVE_ONE.search(before):
        return
    old = list(_fields(before))
    lost = Counter(field for _, field in old)
    lost.subtract(field for _, field in _fields(after))
    for offset, field in old:
        if lost[field] > 0:
            yield Harm(offset, "the program can read the text of a t-string's fields")


def _fields(text: str) -> Iterator[tuple[int, str]]:
    """Each with the offset of its string."""
    for start, end in Source(text).strings:
        if not _MAY_HAVE_ONE.match(text, start):
            continue
        opened: list[int] = []
        for brace in _BRACE.finditer(text, start, end):
            if brace[0] == "{":
                opened.append(brace.start())
            elif opened:
                field_start = opened.pop()
                if not opened:
                    yield start, text[field_start : brace.end()]
