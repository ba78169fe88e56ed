"""What a pipeline does to a list of files."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ruffshift.callers.command import UNKNOWN, FileList, NameFilter, Word
from ruffshift.config.arguments import program_name
from ruffshift.config.searches import GREPS, search_of

PRINT_THEIR_WORDS = ("echo", "printf", "ls")
_SEARCHES_FILES = ("l", "L", "r", "R", "f", "o", "c")
_MOST_WORDS = 2000  # lists that each use the next twice would double at every step


def file_list(commands: Sequence[Sequence[Word]]) -> FileList | None:
    """None if nothing is known of the names that the last of `commands` prints."""
    found = FileList()
    for number, words in enumerate(commands):
        values = [word.value for word in words]
        program = program_name("".join(values[:1]))
        if number == 0:
            found = FileList(words)
        elif program in GREPS:
            found = replace(found, filters=[*found.filters, *_filters(program, values[1:])])
        elif not _keeps_every_name(program, values[1:]):
            found = FileList()
    if not (found.source or found.filters) or found.size > _MOST_WORDS:
        return None
    return found


def _keeps_every_name(program: str, arguments: Sequence[str]) -> bool:
    """And adds none, as `cat` would from a file."""
    has_only_options = all(re.fullmatch(r"-\w+", word) for word in arguments)
    return program in ("tr", "tee") or (
        program in ("sort", "uniq", "cat", "xargs") and has_only_options
    )


def _filters(program: str, words: Sequence[str]) -> list[NameFilter]:
    expressions, arguments = search_of(program, words)
    if arguments.has(*_SEARCHES_FILES):
        return []
    known = [expression for expression in expressions if UNKNOWN not in expression]
    if arguments.has("x"):
        known = [f"^(?:{expression})$" for expression in known]
    elif arguments.has("w"):
        known = [rf"(?<!\w)(?:{expression})(?!\w)" for expression in known]
    if arguments.has("v"):
        return [NameFilter(expression, keeps=False) for expression in known]
    if not known or len(known) < len(expressions):
        return []
    return [NameFilter("|".join(known), keeps=True)]


def make_filter(
    patterns: Sequence[Sequence[Word]], listed: Sequence[Word], keeps: bool
) -> FileList | None:
    """For make's `filter` and `filter-out`, with each list of words that its patterns may be."""
    choices = [{word.value for word in words} for words in patterns]
    values = set.union(*choices) if keeps else set.intersection(*choices)
    known = sorted(value for value in values if UNKNOWN not in value)
    filters = []
    if known and not (keeps and len(known) < len(values)):
        escaped = "|".join(map(re.escape, known))
        expression = escaped.replace("%", ".*").replace(r"\*", "[^/]*")  # a `*` is from `wildcard`
        filters.append(NameFilter(f"^(?:{expression})$", keeps))
    found = FileList.of_words(listed, filters)
    return found if found.size <= _MOST_WORDS else None
