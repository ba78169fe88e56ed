"""Taking a statement out of its file, comparing it with a new form, and putting that back.

The rewrites see a statement as its whole lines, indentation and comments included, with LF line
ends and none after the last. A compound statement counts as far as its colon.
"""

import ast
import math
import re
from collections import Counter
from collections.abc import Mapping
from keyword import iskeyword
from typing import NamedTuple

from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of, physical_lines
from ruffshift.source.directives import is_directive, may_cover_next_line
from ruffshift.source.source import Source, Span, lone_cr_as_lf
from ruffshift.source.syntax import parse
from ruffshift.text import apply_edits

_OPENERS = {"elif": "if _:", "else": "if _:", "except": "try:", "finally": "try:"}


class UnsafeError(Exception):
    """A rewrite does not apply. The message says why, and follows "left as it is: "."""


def code_of(source: Source, statement: Span) -> str:
    return lone_cr_as_lf(source[statement]).replace("\r\n", "\n")


def line_above(source: Source, span: Span) -> Span:
    """Empty at the top of the text."""
    if span.start == 0:
        return Span(0, 0)
    return source.line(span.start - 1)


def indentable_lines(code: str) -> list[str]:
    """The lines that may be indented anew: a line break inside a string starts none."""
    lines = re.finditer(r".*\n|.+", Source(code).masked)
    return [code[line.start() : line.end()] for line in lines]


def replaced(source: Source, rewritten: Mapping[Span, str]) -> str:
    edits = []
    for span, code in rewritten.items():
        if code != code_of(source, span):
            edits.append((span.start, span.end, code.replace("\n", source.newline)))
    return apply_edits(source.text, edits)


class Frame(NamedTuple):
    """Some statements, with the lines that make a module of them at the depth that they have."""

    head: list[str]
    code: str
    tail: list[str]
    depth: int

    @property
    def module(self) -> str:
        return "\n".join([*self.head, self.code, *self.tail, ""])


def frame_for(code: str, width: LineWidth) -> Frame:
    source = Source(code)
    statements = [source.masked[start:end] for start, end in source.logical_lines]
    first, last = statements[0], statements[-1]
    indent = indent_of(first)
    depth = min(math.ceil(width.columns(indent) / width.indent_width), len(indent))

    head = [f"{indent[:level]}if _:" for level in range(depth)]
    if head:
        head[0] = "async def _():"
    tail = []
    if last.rstrip().endswith(":"):
        tail = [f"{indent_of(last)} pass"]

    keyword = re.split(r"\W", first.lstrip(), maxsplit=1)[0]
    if keyword in _OPENERS:
        head += [indent + _OPENERS[keyword], f"{indent} pass"]
    elif keyword == "case" and tail and head:
        head[-1] = f"{indent_of(head[-1])}match _:"
    elif keyword == "match" and tail:
        tail = [f"{indent} case _:", f"{indent}  pass"]
    elif keyword == "try":
        tail += [f"{indent}finally:", f"{indent} pass"]
    elif last.lstrip().startswith("@"):
        tail = [f"{indent}def _():", f"{indent} pass"]
    return Frame(head, code, tail, depth)


def same_tree(before: str, after: str, width: LineWidth) -> bool:
    old = parse(frame_for(before, width).module)
    new = parse(frame_for(after, width).module)
    if old is None or new is None:
        return False
    return ast.dump(old) == ast.dump(new)


def directive_above(source: Source, statement: Span) -> str | None:
    """A comment just above a statement that speaks to a tool about its first line."""
    line = source[line_above(source, statement)].strip()
    if may_cover_next_line(line):
        return line
    return None


def require_directives_kept(before: str, after: str) -> None:
    """Refuse unless each directive still shares a row with all the words that it did."""
    new_rows = _rows_with_directive(after)
    unchanged = {(row.code, row.comment) for row in new_rows}
    for old in _rows_with_directive(before):
        if (old.code, old.comment) in unchanged:
            continue
        if not any(_covers_as_much(new, old) for new in new_rows):
            raise displaced_error(old.comment.strip())


def displaced_error(comment: str) -> UnsafeError:
    return UnsafeError(f"`{comment}` would no longer cover the same code")


def _rows_with_directive(code: str) -> list[PhysicalLine]:
    if "#" not in code:
        return []
    return [row for row in physical_lines(Source(code)) if is_directive(row.comment)]


def _covers_as_much(new: PhysicalLine, old: PhysicalLine) -> bool:
    has_comment = old.comment.strip().lstrip("# ") in new.comment
    return has_comment and _words(old.code) <= _words(new.code)


def _words(code: str) -> Counter[str]:
    return Counter(word for word in re.findall(r"\w+", code) if not iskeyword(word))
