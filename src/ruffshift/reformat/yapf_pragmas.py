"""Translating yapf's pragmas, so that ruff leaves alone what yapf left alone."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ruffshift.reformat import fences
from ruffshift.reformat.fences import Edit
from ruffshift.source.imports import is_import
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import indentation, lines_of, logical_line, statements
from ruffshift.text import apply_edits

MENTION = re.compile(r"yapf:\s*(?:dis|en)able", re.I)
# Yapf takes `fmt: off` for its own too, and pairs the two spellings freely.
_PRAGMA = re.compile(r"\b(?:(?P<off>yapf:\s*disable|fmt: ?off)|yapf:\s*enable|fmt: ?on)\b", re.I)
_ABOUT_THE_FIGHT = re.compile(r"(?=.*\byapf\b).*\bisort\b", re.I)


@dataclass
class Translation:
    text: str
    translated: int = 0
    removed: int = 0
    wholly_unformatted: bool = False


class _Region(NamedTuple):
    indexes: range
    opening: Span
    closing: Span | None
    is_trailing: bool = False


def suspects(text: str) -> bool:
    return "apf:" in text or "APF:" in text


def translate(
    text: str, sorts_imports: bool, drop: bool, is_better_unmarked: Callable[[str], bool]
) -> Translation:
    """`is_better_unmarked` is asked of a decorator or header before it gets a `fmt: skip`."""
    # After a byte-order mark, ruff does not see a pragma. The formatter drops the mark anyway.
    return _File(text.removeprefix("\ufeff"), is_better_unmarked).translate(sorts_imports, drop)


class _File:
    def __init__(self, text: str, is_better_unmarked: Callable[[str], bool]) -> None:
        self.is_better_unmarked = is_better_unmarked
        self.source = Source(text)
        self.code = statements(self.source)
        self.starts = [statement.start for statement in self.code]
        self.pragmas = list(filter(self._is_pragma, self.source.comments))
        self.replacements: dict[Span, str] = {}  # a pragma to the line that takes its place

    def _is_pragma(self, comment: Span) -> bool:
        """A `fmt: off` inside brackets is black's, and `fragile` sees to it."""
        text = self.source[comment]
        return bool(
            MENTION.search(text) or (_PRAGMA.search(text) and not self._in_brackets(comment))
        )

    def _in_brackets(self, comment: Span) -> bool:
        following = bisect_right(self.starts, comment.start)
        return following > 0 and comment.start < self.code[following - 1].end

    def translate(self, sorts_imports: bool, drop: bool) -> Translation:
        result = Translation(self.source.text)
        if not any(MENTION.search(self.source[pragma]) for pragma in self.pragmas):
            return result
        edits: list[Edit] = []
        covered: set[int] = set()
        for region in self._regions():
            protected = self._without_edge_imports(region) if sorts_imports else region.indexes
            if not protected or (drop and MENTION.search(self.source[region.opening])):
                result.removed += 1
                edits += self._remove_stale_reasons(region) if not protected else []
                continue
            result.translated += 1
            covered.update(protected)
            edits += self._fence(region, protected)
        edits += [self._replace(pragma) for pragma in self.pragmas]
        result.text = apply_edits(self.source.text, edits)
        body = [i for i, s in enumerate(self.code) if not is_import(self.source, s)]
        body = body[1:] if body and self.source.masked[self.starts[body[0]]] == '"' else body
        result.wholly_unformatted = len(body) > 1 and covered.issuperset(body)
        return result

    def _regions(self) -> Iterator[_Region]:
        opening: Span | None = None
        for pragma in self.pragmas:
            following = bisect_right(self.starts, pragma.start)
            if self._in_brackets(pragma):  # yapf does not look there
                continue
            turns_off = any(found["off"] for found in _PRAGMA.finditer(self.source[pragma]))
            if self.source.has_code(self.source.line(pragma.start)):
                if turns_off and not opening:
                    yield _Region(logical_line(self.code, following - 1), pragma, None, True)
            elif turns_off:
                opening = opening or pragma
            elif opening:
                first = bisect_right(self.starts, opening.start)
                yield _Region(range(first, following), opening, pragma)
                opening = None
        if opening:
            first = bisect_right(self.starts, opening.start)
            yield _Region(range(first, len(self.code)), opening, None)

    def _without_edge_imports(self, region: _Region) -> range:
        """The sorter rewrites imports whatever the pragma says, and moves comments with them."""
        code = [i for i in region.indexes if not is_import(self.source, self.code[i])]
        if code and region.closing is None:
            return range(code[0], region.indexes.stop)
        return range(code[0], code[-1] + 1) if code else range(0)

    def _fence(self, region: _Region, protected: range) -> Iterator[Edit]:
        source, code = self.source, self.code
        if region.is_trailing and len(protected) == 1:
            self.replacements[region.opening] = fences.SKIP
            return
        for indexes, is_whole in fences.runs(source, code, protected, range(len(code))):
            first, last = code[indexes.start], code[indexes[-1]]
            if not is_whole:
                if not self.is_better_unmarked(source[lines_of(source, first, last)]):
                    yield fences.skip(source, last)
                continue
            indent = indentation(source, first)
            if indexes.start == region.indexes.start and not region.is_trailing:
                self.replacements[region.opening] = indent + fences.OFF
            else:
                yield fences.line_above(source, first, fences.OFF)
            # Where its suite ends, so does a `fmt: off`.
            suite_goes_on = indexes.stop < len(code) and code[indexes.stop].indent == first.indent
            if region.closing and indexes.stop == region.indexes.stop:
                self.replacements[region.closing] = indent + fences.ON
            elif suite_goes_on:
                yield fences.line_below(source, first, last, fences.ON)

    def _replace(self, pragma: Span) -> Edit:
        """Take the pragma out of its comment, and keep whatever else the comment says."""
        source = self.source
        parts = (_PRAGMA.sub("", part).strip(" \t,;:.-") for part in source[pragma].split("#"))
        rest = "  ".join(f"# {part}" for part in parts if part)
        new = self.replacements.get(pragma, "")
        line = source.line(pragma.start)
        if code := source.masked[line.start : line.end].rstrip():
            return line.start + len(code), line.end, "".join(f"  {c}" for c in (rest, new) if c)
        start = line.start
        indent = new.partition("#")[0] if new else source.text[start : pragma.start]
        # A lone `noqa` only silenced the pragma's own line.
        reason = indent + rest if rest and not re.fullmatch(r"# noqa[:,\sA-Z\d]*", rest) else ""
        lines = "".join(f"{kept}{source.newline}" for kept in (reason, new) if kept)
        return start, line.end + len(source.newline), lines

    def _remove_stale_reasons(self, region: _Region) -> Iterator[Edit]:
        """The comment beside a removed pair that says that yapf and isort disagree."""
        source = self.source
        line = source.line(region.opening.start)
        for offset in (line.start - 1, line.end + len(source.newline)):
            beside = source.line(min(max(offset, 0), len(source.text)))
            comment = source.comment_on(beside)
            stale = (
                comment and comment not in self.pragmas and _ABOUT_THE_FIGHT.match(source[comment])
            )
            if stale and not source.has_code(beside):
                yield beside.start, beside.end + len(source.newline), ""
