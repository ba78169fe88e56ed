"""Guards for the fields of t-strings and f-strings, which the formatter reaches into."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.reformat.harm import Harm
from ruffshift.source.nested_quotes import may_nest_quotes
from ruffshift.source.notebook import as_script
from ruffshift.source.source import TEMPLATE_PREFIX, Source

# The first look-behind is only a quick way out.
_AFTER_T = r"(?<=[tTrR].)(?:(?<=\b[tT].)|(?<=\b[tT][rR].)|(?<=\b[rR][tT].))"
_OPENINGS = [re.compile(quote + _AFTER_T) for quote in "\"'"]  # apart, they are far quicker
# Not the end of "\t" or "t". Only a t-string can stand straight before another.
_FIRST_OPENINGS = [re.compile(rf"""{each.pattern}(?<![\\"'][tT].)""") for each in _OPENINGS]
_QUOTE = re.compile(r"""(["'])(?:\1\1)?""")
_ESCAPE = re.compile(r"\\.")
_BRACE = re.compile(r"[{}]")


class _Field(NamedTuple):
    string_start: int
    quote: str
    text: str


def respaced_fields(path: str, before: str, after: str) -> Iterator[Harm]:
    """A t-string hands the program the text of its fields, so respacing one changes its value."""
    if not any(opening.search(before) for opening in _FIRST_OPENINGS):
        return
    old = _fields_of_t_strings(before)
    if not old:
        return
    lost = Counter(field.text for field in old)
    lost.subtract(field.text for field in _fields_of_t_strings(after))
    for field in old:
        if lost[field.text] > 0:
            yield Harm(field.string_start, "the program can read the text of a t-string's fields")


def _fields_of_t_strings(text: str) -> list[_Field]:
    starts = {found.start() for opening in _OPENINGS for found in opening.finditer(text)}
    return [field for field in _fields(text) if field.string_start in starts]


def reused_quotes(path: str, before: str, after: str) -> Iterator[Harm]:
    """For a ruff that does not itself report syntax which is too new for the project."""
    after = as_script(path, after)
    if not may_nest_quotes(after):
        return
    broken = {_words(field) for field in _fields(after) if _reuses_quote(field)}
    if not broken:
        return
    old = list(_fields(as_script(path, before)))
    if any(map(_reuses_quote, old)):  # the file needs Python 3.12 already
        return
    for field in old:
        if _words(field) in broken:
            yield Harm(field.string_start, "ruff would give it quotes that need Python 3.12")


def _reuses_quote(field: _Field) -> bool:
    if '"' not in field.text and "'" not in field.text:
        return False
    return field.quote in _ESCAPE.sub("", field.text) or any(
        map(_reuses_quote, _fields(field.text))
    )


def _words(field: _Field) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", field.text.lower()))


def _fields(text: str) -> Iterator[_Field]:
    for start, end in Source(text).strings:
        quote = _QUOTE.match(text, start)
        if not quote or not TEMPLATE_PREFIX.search(text, max(start - 2, 0), start):
            continue
        opened: list[int] = []
        for brace in _BRACE.finditer(text, start, end):
            if brace[0] == "{":
                opened.append(brace.start())
            elif opened:
                field_start = opened.pop()
                if not opened:
                    yield _Field(start, quote[0], text[field_start : brace.end()])
