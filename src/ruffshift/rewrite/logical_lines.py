"""Finding statements without parsing."""

import re
from collections.abc import Iterable, Iterator

from ruffshift.rewrite.width import indent_of
from ruffshift.source.source import Source, Span

_OFF = re.compile(r"#\s*(?:fmt:\s*off|yapf:\s*disable)\b")
_ON = re.compile(r"#\s*(?:fmt:\s*on|yapf:\s*enable)\s*\Z")
_HANDS_OFF = re.compile(r"#\s*(?:fmt:\s*(?:off|skip)|yapf:\s*disable)\b")


def open_brackets(masked: str) -> int:
    return sum(map(masked.count, "([{")) - sum(map(masked.count, ")]}"))


def statements_at(source: Source, offsets: Iterable[int]) -> Iterator[Span]:
    """The statement, or the comment between statements, at each of some rising offsets."""
    masked = source.masked
    done = -1
    for offset in offsets:
        if offset <= done:
            continue
        start, end = source.line(offset)
        before = open_brackets(masked[max(done, 0) : start])
        after = before + open_brackets(masked[start:end])
        while before > 0 and start > done + 1:
            above = source.line(start - 1).start
            before -= open_brackets(masked[above:start])
            start = above
        while after > 0 and (next_line := masked.find("\n", end) + 1):
            end = max(source.line(next_line).end, next_line)
            after += open_brackets(masked[next_line:end])
        done = end
        yield Span(start, end)


def all_statements(source: Source) -> list[Span]:
    starts = (match.start() for match in re.finditer(r"^[ \t\f]*\S", source.masked, re.M))
    return list(statements_at(source, starts))


def unprotected(source: Source, spans: Iterable[Span]) -> list[Span]:
    """Those that `fmt: off`, `fmt: skip` and yapf's spelling of them leave to the formatter."""
    spans = list(spans)
    regions = list(_protected(source)) if spans else []
    return [
        span
        for span in spans
        if not any(region.start <= span.end and span.start < region.end for region in regions)
    ]


def _protected(source: Source) -> Iterator[Span]:
    pragmas = [comment for comment in source.comments if _HANDS_OFF.search(source[comment])]
    for statement in statements_at(source, (pragma.start for pragma in pragmas)):
        if source.has_code(statement):
            yield statement
        elif _OFF.search(source[statement]):
            yield Span(statement.start, _resumption(source, statement))


def _resumption(source: Source, off: Span) -> int:
    """Formatting resumes at a `fmt: on` in the same block, or else where the block ends."""
    following = re.compile(r"^([ \t]*)\S", re.M).search(source.masked, off.end)
    depth = min(len(indent_of(source[off])), len(following[1]) if following else 0)
    starts = re.compile(r"^[ \t]*\S", re.M).finditer(source.text, off.end)
    for span in statements_at(source, (match.start() for match in starts)):
        line = source[span]
        own_depth = len(indent_of(line))
        if source.has_code(span):
            if own_depth < depth:
                return span.start
        elif own_depth <= depth and _ON.match(line.lstrip()):
            return span.start
    return len(source.text)
