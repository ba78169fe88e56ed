"""Translating yapf's pragmas, so that ruff leaves alone what yapf left alone."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ruffshift.reformat import fences
from ruffshift.source.comment_blocks import comments_above
from ruffshift.source.directives import FMT_OFF, FMT_ON, YAPF_OFF, YAPF_ON
from ruffshift.source.fmt_regions import OFF, ON, SKIP
from ruffshift.source.imports import starts_import
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import Statement, depths, on_same_line
from ruffshift.text import BOM, Edit, apply_edits

_YAPF_PRAGMA = re.compile(f"{YAPF_OFF}|{YAPF_ON}", re.I)
# Yapf takes `fmt: off` for its own too, and pairs the two spellings freely.
_ANY_PRAGMA = re.compile(rf"\b(?:(?P<off>{YAPF_OFF}|{FMT_OFF})|{YAPF_ON}|{FMT_ON})\b", re.I)
_NAMES_YAPF_AND_ISORT = re.compile(r"(?=.*\byapf\b).*\bisort\b", re.I)


@dataclass
class Translation:
    text: str
    translated: int = 0
    removed: int = 0
    wholly_unformatted: bool = False


class _YapfRegion(NamedTuple):
    indexes: range  # of its statements
    opening: Span
    closing: Span | None
    is_trailing: bool = False


class _Fence(NamedTuple):
    """Statements to protect: whole siblings, or else one header of a compound statement."""

    indexes: range
    is_whole: bool


def may_have_yapf_pragma(text: str) -> bool:
    return "apf:" in text or "APF:" in text


Formatter = Callable[[Sequence[tuple[int, str]]], Sequence[str | None]]
"""Given decorators and headers, each with its depth: how it would be formatted, if it parses."""


def translate(text: str, sorts_imports: bool, drop: bool, formatter: Formatter) -> Translation:
    # After a byte-order mark, ruff does not see a pragma. The formatter drops the mark anyway.
    source = Source(text.removeprefix(BOM))
    if not any(_YAPF_PRAGMA.search(source[comment]) for comment in source.comments):
        return Translation(source.text)
    return _Translator(source).translate(sorts_imports, drop, formatter)


class _Translator:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.pragmas = list(filter(self._is_pragma, source.comments))
        self.replacements: dict[Span, str] = {}  # a pragma to the line that takes its place
        self.headers: list[list[Statement]] = []  # only a `fmt: skip` can protect these lines

    @cached_property
    def wholes(self) -> Mapping[int, range]:
        """Most pragmas are around imports, and are only removed."""
        return fences.whole_statements(self.source)

    def _is_pragma(self, comment: Span) -> bool:
        text = self.source[comment]
        if _YAPF_PRAGMA.search(text):
            return True
        # A `fmt: off` inside brackets is black's, and `layout_guards` keeps it.
        return bool(_ANY_PRAGMA.search(text)) and not self.source.is_in_brackets(comment)

    def translate(self, sorts_imports: bool, drop: bool, formatter: Formatter) -> Translation:
        result = Translation(self.source.text)
        edits: list[Edit] = []
        covered: set[int] = set()
        for region in self._regions():
            protected = region.indexes
            if sorts_imports:
                protected = self._without_edge_imports(region)
            if not protected:
                result.removed += 1
                edits += self._remove_stale_reasons(region)
            elif drop and _YAPF_PRAGMA.search(self.source[region.opening]):
                result.removed += 1
            else:
                result.translated += 1
                covered.update(protected)
                edits += self._fence(region, protected)
        edits += self._skips(formatter)
        edits += map(self._replace, self.pragmas)
        result.text = apply_edits(self.source.text, edits)
        result.wholly_unformatted = self._is_whole_file(covered)
        return result

    def _is_whole_file(self, covered: set[int]) -> bool:
        """The imports and the docstring do not count."""
        if not covered:
            return False
        statements = self.source.statements
        body = self._without_imports(range(len(statements)))
        if body and self.source.masked[statements[body[0]].start] == '"':
            del body[0]
        return len(body) > 1 and covered.issuperset(body)

    def _regions(self) -> Iterator[_YapfRegion]:
        source = self.source
        opening: Span | None = None
        for pragma in self.pragmas:
            if source.is_in_brackets(pragma):  # yapf does not look there
                continue
            following = source.index_after(pragma.start)
            turns_off = any(found["off"] for found in _ANY_PRAGMA.finditer(source[pragma]))
            if source.has_code(source.line(pragma.start)):
                if turns_off and not opening:
                    line = on_same_line(source.statements, following - 1)
                    yield _YapfRegion(line, pragma, None, is_trailing=True)
            elif turns_off:
                opening = opening or pragma
            elif opening:
                first = source.index_after(opening.start)
                yield _YapfRegion(range(first, following), opening, pragma)
                opening = None
        if opening:
            first = source.index_after(opening.start)
            yield _YapfRegion(range(first, len(source.statements)), opening, None)

    def _without_imports(self, indexes: range) -> list[int]:
        masked, statements = self.source.masked, self.source.statements
        return [index for index in indexes if not starts_import(masked, statements[index].start)]

    def _without_edge_imports(self, region: _YapfRegion) -> range:
        """The sorter rewrites imports whatever the pragma says, and moves comments with them."""
        others = self._without_imports(region.indexes)
        if not others:
            return range(0)
        if region.closing is None:
            return range(others[0], region.indexes.stop)
        return range(others[0], others[-1] + 1)

    def _fence(self, region: _YapfRegion, protected: range) -> Iterator[Edit]:
        source = self.source
        statements = source.statements
        if region.is_trailing and len(protected) == 1:
            # Newer ruffs ignore a `fmt: skip` just below a `fmt: on`.
            above = comments_above(source, statements[protected.start].start)
            if not any(map(self._is_pragma, above)):
                self.replacements[region.opening] = SKIP
                return
        for indexes, is_whole in _fences_for(source, protected, self.wholes):
            first, last = statements[indexes[0]], statements[indexes[-1]]
            if not is_whole:
                self.headers.append([first, last])
                continue
            indent = source.indentation(first)
            if indexes.start == region.indexes.start and not region.is_trailing:
                self.replacements[region.opening] = indent + OFF
            else:
                yield fences.off_above(source, first)
            if region.closing and indexes.stop == region.indexes.stop:
                self.replacements[region.closing] = indent + ON
            elif indexes.stop < len(statements) and statements[indexes.stop].indent == first.indent:
                # Its suite goes on. At the end of one, a `fmt: off` ends by itself.
                yield fences.on_below(source, first, last)

    def _skips(self, formatter: Formatter) -> Iterator[Edit]:
        """A header needs none if it is one row, which the formatter leaves as it is."""
        source = self.source
        if not self.headers:
            return
        depth_of = depths(source.statements)
        codes = [(depth_of[h[0]], source[source.lines_of(h)].lstrip()) for h in self.headers]
        rows = [(depth, code) for depth, code in codes if len(code.splitlines()) == 1]
        formatted = dict(zip(rows, formatter(rows), strict=True))
        for header, (depth, code) in zip(self.headers, codes, strict=True):
            if (formatted.get((depth, code)) or "").lstrip() != code:
                yield fences.skip(source, header[-1])

    def _replace(self, pragma: Span) -> Edit:
        """Take the pragma out of its comment, and keep whatever else the comment says."""
        source = self.source
        line = source.line(pragma.start)
        rest = _without_pragma(source[pragma])
        new = self.replacements.get(pragma, "")
        if source.has_code(line):
            return source.set_comment(line, f"{rest}  {new}".strip())
        indent = source.text[line.start : pragma.start]
        lines = ""
        if new:
            indent = new.partition("#")[0]
            lines = new + source.newline
        # A lone `noqa` only silenced the pragma's own line.
        if rest and not re.fullmatch(r"# noqa[:,\sA-Z\d]*", rest):
            lines = indent + rest + source.newline + lines
        return line.start, source.line_after(line).start, lines

    def _remove_stale_reasons(self, region: _YapfRegion) -> Iterator[Edit]:
        """The comment beside a removed pair that says that yapf and isort disagree."""
        source = self.source
        line = source.line(region.opening.start)
        for beside in (source.line(max(line.start - 1, 0)), source.line_after(line)):
            comment = source.comment_on(beside)
            if comment is None or comment in self.pragmas or source.has_code(beside):
                continue
            if _NAMES_YAPF_AND_ISORT.match(source[comment]):
                yield beside.start, source.line_after(beside).start, ""


def _fences_for(source: Source, protected: range, wholes: Mapping[int, range]) -> list[_Fence]:
    """The fences that cover the `protected` statements, and no others."""
    statements = source.statements
    found: list[_Fence] = []
    index = protected.start
    while index < protected.stop:
        whole = wholes[index]
        if whole.start != index or whole.stop > protected.stop:
            found.append(_Fence(on_same_line(statements, index), is_whole=False))
        elif _continues_fence(statements, found, whole):
            found[-1] = _Fence(range(found[-1].indexes.start, whole.stop), is_whole=True)
        else:
            found.append(_Fence(whole, is_whole=True))
        index = found[-1].indexes.stop
    return found


def _continues_fence(statements: list[Statement], found: list[_Fence], whole: range) -> bool:
    if not found or not found[-1].is_whole:
        return False
    return statements[found[-1].indexes.start].indent == statements[whole.start].indent


def _without_pragma(comment: str) -> str:
    parts = []
    for part in comment.split("#"):
        if words := _ANY_PRAGMA.sub("", part).strip(" \t,;:.-"):
            parts.append(f"# {words}")
    return "  ".join(parts)
