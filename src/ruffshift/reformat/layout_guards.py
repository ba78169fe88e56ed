"""Guards for spacing that matters: a tool reads it, or a comment says that it is meant."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from ruffshift.paths import is_plain_python
from ruffshift.reformat.harm import Harm
from ruffshift.source import directives
from ruffshift.source.fmt_regions import has_skip
from ruffshift.source.source import Source, Span, lone_cr_as_lf

_OFF = re.compile(rf"#\s*{directives.FMT_OFF}\b")
_ON = re.compile(rf"#\s*{directives.FMT_ON}\b")
_ANY_ON = re.compile(rf"#\s*(?:{directives.FMT_ON}|{directives.YAPF_ON})\b")
_PROMPT = re.compile(">>>")  # quicker than `in`, as its first character is rare
_SPACED_OUTPUT = re.compile(
    r"^[ \t]*>>>.*\n(?:[ \t]*\S.*\n)*?[ \t]*(?!>>>|\.\.\.)\S.*[ \t]\r?\n", re.M
)
_JOB_OPTION = re.compile(rf"(?<![^\r\n\ufeff]){directives.pattern(directives.JOB_OPTION).pattern}")
# The codes for several spaces in a row, or one after a bracket.
_ALIGNED = re.compile(r"#\s*(?i:noqa)\s*:[\w, ]*?\bE(?:201|22[12]|24[12]|27[12])\b")
_PADDING = re.compile(r"\S(?:\t|  )[ \t]*+\S|[(\[{] ++\S")

_Finder = Callable[[Source], dict[int, str]]
"""By offset, some texts that must read the same afterwards."""


def harms(path: str, before: str, after: str) -> Iterator[Harm]:
    if not is_plain_python(path):
        return
    if _OFF.search(before):
        for offset in _lost(_off_in_brackets, before, after):
            yield Harm(offset, "ruff ignores `fmt: off` inside brackets")
    if _ANY_ON.search(before) and "skip" in before:
        for offset in _lost(_skipped_below_on, before, after):
            yield Harm(offset, "ruff ignores `fmt: skip` just below `fmt: on`")
    if _PROMPT.search(before) and _SPACED_OUTPUT.search(lone_cr_as_lf(before)):
        for offset in _lost(_spaced_outputs, before, after):
            yield Harm(offset, "a doctest expects spaces at a line's end")
    if directives.pattern(directives.JOB_OPTION).search(before):
        for offset in _lost(_job_options, before, after):
            yield Harm(offset, "a scheduler reads the comment only with no space after its `#`")
    if _ALIGNED.search(before):
        yield from _lost_alignment(before, after)


def _lost(find: _Finder, before: str, after: str) -> Iterator[int]:
    old = find(Source(before))
    if not old:
        return
    left = Counter(find(Source(after)).values())
    for offset, text in old.items():
        left[text] -= 1
        if left[text] < 0:
            yield offset


def _job_options(source: Source) -> dict[int, str]:
    found = {}
    for comment in source.comments:
        if _JOB_OPTION.match(source.text, comment.start):
            found[comment.start] = source[comment].rstrip()
    return found


def _lost_alignment(before: str, after: str) -> Iterator[Harm]:
    """The `noqa` itself may be gone afterwards, as ruff has no use for it."""
    source = Source(before)
    marked = set()
    for comment in source.comments:
        if _ALIGNED.search(source[comment]) and (line := source.logical_line_of(comment)):
            marked.add(line)
    new = Source(after)
    left = Counter(_padded_rows(new, line) for line in new.logical_lines)
    for line in sorted(marked):
        rows = _padded_rows(source, line)
        left[rows] -= 1
        if rows and left[rows] < 0:
            yield Harm(line.start, "a `noqa` says that its alignment is meant")


def _padded_rows(source: Source, line: Span) -> tuple[str, ...]:
    rows = source.masked[line.start : line.end].splitlines()
    return tuple(row.strip() for row in rows if _PADDING.search(row))


def _off_in_brackets(source: Source) -> dict[int, str]:
    """Black honours `fmt: off` there. Ruff does only between statements."""
    found = {}
    for comment in source.comments:
        if _OFF.match(source[comment]) and source.is_in_brackets(comment):
            end = source.statements[source.index_after(comment.start) - 1].end
            if on := _ON.search(source.text, comment.end, end):
                end = on.start()
            found[comment.start] = "\n".join(source.text[comment.end : end].rstrip().splitlines())
    return found


def _skipped_below_on(source: Source) -> dict[int, str]:
    found = {}
    for comment in source.comments:
        index = source.index_after(comment.start)
        if not _ANY_ON.match(source[comment]) or index == len(source.statements):
            continue
        statement = source.statements[index]
        if has_skip(source.comment_text(source.line(statement.end - 1))):
            rows = source.text[statement.start : statement.end].splitlines()
            found[statement.start] = "\n".join(map(str.strip, rows))
    return found


def _spaced_outputs(source: Source) -> dict[int, str]:
    """The formatter strips spaces at the end of a docstring's lines, and doctest compares them."""
    found = {}
    for string in source.strings:
        if outputs := _SPACED_OUTPUT.findall(lone_cr_as_lf(source[string])):
            found[string.start] = " ".join("".join(outputs).split())
    return found
