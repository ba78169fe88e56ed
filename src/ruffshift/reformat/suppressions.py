"""Putting suppression comments back on the code that they covered."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ruffshift.model import LONG_LINE, Finding
from ruffshift.reformat.alignment import AlignedStatement, units
from ruffshift.reformat.line_map import LineMap
from ruffshift.source import directives
from ruffshift.source.directives import CHECKER, COVERAGE, NOQA, Directive
from ruffshift.source.source import Source, Span
from ruffshift.text import apply_edits

_LAYOUT_RULE = re.compile(r"[EW]\d+")


class _Placed(NamedTuple):
    directive: Directive
    line: Span


class _Unknowable(Exception):
    """The right line for a comment cannot be known."""


@dataclass
class Placement:
    text: str
    moved: Counter[str] = field(default_factory=Counter)  # by kind of directive
    touched: list[AlignedStatement] = field(default_factory=list)
    unknowable: list[AlignedStatement] = field(default_factory=list)


class Displacement:
    """The suppressions of `before` whose line does not read the same in `after`."""

    def __init__(self, before: str, after: str) -> None:
        self.units: list[AlignedStatement] = []
        marked = list(_marked_lines(before))
        still_there = Counter(line for line, _ in _marked_lines(after if marked else ""))
        lost = Counter(line for line, _ in marked) - still_there
        # A sort can split a bracketed import and leave its first line as it was.
        self._offsets = [at for line, at in marked if line in lost or "import(#" in line]
        if self._offsets:
            self.old, self.new = Source(before), Source(after)
            self._offsets = [self._covered(at) for at in self._offsets]
            self.units = list(units(self.old, self.new, [at for at in self._offsets if at >= 0]))

    def _covered(self, offset: int) -> int:
        """An offset on the line that the comment at `offset` covers, or -1."""
        line = self.old.line(offset)
        comment = self.old.comment_on(line)
        if comment is None or offset < comment.start:  # it is only text in a string
            return -1
        if self.old.has_code(line):
            return offset
        if directives.pattern(directives.NEXT_LINE).match(self.old.text, offset):
            return self.old.line(self.old.text.find("\n", offset) + 1).end - 1
        return -1

    @property
    def noqas(self) -> list[Directive]:
        placed = (p for unit in self.units for p in _directives_in(self.old, unit.old_lines))
        return [p.directive for p in placed if p.directive.kind == NOQA]

    def repair(self, findings: Sequence[Finding], known_codes: Collection[str]) -> Placement:
        """`findings` are ruff's for `after`, with every `noqa` ignored."""
        placement = Placement(self.new.text)
        edits = []
        located = sorted((self.new.offset(f.row, f.column), f.code) for f in findings)
        displaced = {self.old.line(at) for at in self._offsets if at >= 0}
        for unit in self.units:
            start, end = unit.new_lines
            inside = located[
                bisect_left(located, (start, "")) : bisect_left(located, (end + 1, ""))
            ]
            repair = _UnitRepair(self.old, self.new, unit, inside, known_codes)
            try:
                unit_edits = repair.edits(displaced)
            except _Unknowable:
                placement.unknowable.append(unit)
                continue
            if unit_edits:
                edits += unit_edits
                placement.touched.append(unit)
                placement.moved += repair.moved
        placement.text = apply_edits(self.new.text, edits)
        return placement


class _UnitRepair:
    def __init__(
        self,
        old: Source,
        new: Source,
        unit: AlignedStatement,
        findings: list[tuple[int, str]],
        known_codes: Collection[str],
    ) -> None:
        self.old, self.new, self.unit = old, new, unit
        self.map = LineMap(old, new, unit)
        self.findings: dict[Span, list[tuple[int, str]]] = defaultdict(list)  # by old line
        for offset, code in findings:
            for line in self.map.covering(offset, code):
                self.findings[line].append((offset, code))
        self.known_codes = known_codes
        self.moved: Counter[str] = Counter()

    def edits(self, displaced: Collection[Span]) -> list[tuple[int, int, str]]:
        if not self.unit.links:
            raise _Unknowable
        self._require_next_line_comments_hold()
        was = _directives_in(self.old, self.unit.old_lines)
        now = _directives_in(self.new, self.unit.new_lines)
        if self.unit.old_imports:  # the sorter reorders comments, so they do not pair off
            was = [placed for placed in was if self.old.has_code(placed.line)]
            now = [placed for placed in now if self.new.has_code(placed.line)]
        elif len(was) != len(now):
            raise _Unknowable
        present: dict[Span, list[Directive]] = defaultdict(list)
        for directive, line in now:
            present[line].append(directive)
        wanted: dict[Span, list[Directive]] = defaultdict(list)
        for index, placed in enumerate(was):
            current = None if self.unit.old_imports else now[index]
            # The formatter's spelling, which has its space after the `#`.
            directive = current.directive if current else _respelled(placed.directive)
            if current and placed.line not in displaced:
                targets = [current]
            else:
                targets = self._targets(_Placed(directive, placed.line), current)
            for target in targets:
                wanted[target.line].append(target.directive)
            if any(target.directive not in present[target.line] for target in targets):
                self.moved[directive.kind] += 1
        rewrites = (
            self._rewrite(line, present[line], wanted[line]) for line in {*present, *wanted}
        )
        return [edit for edit in rewrites if edit]

    def _targets(self, placed: _Placed, current: _Placed | None) -> list[_Placed]:
        directive, line = placed
        holders = self.map.new_lines(line)
        if not holders:  # a closing bracket, or a comment line inside brackets
            return [current or _Placed(directive, self.map.closing_line(line))]
        if directive.kind == COVERAGE:
            return [_Placed(directive, at) for at in self._coverage_lines(holders, current)]
        if not (directive.kind == CHECKER or self._names_a_plugin(directive)):
            return self._noqa_targets(placed, holders, current)
        # Mypy and pylint report an import on its first line. Pyright reports on the name's.
        if "pyright" not in directive.text:
            holders = self.map.import_heads(line) or holders
        if len(holders) > 1:
            raise _Unknowable
        return [_Placed(directive, holders[0])]

    def _names_a_plugin(self, noqa: Directive) -> bool:
        return any(c not in self.known_codes and not _LAYOUT_RULE.fullmatch(c) for c in noqa.codes)

    def _coverage_lines(self, holders: list[Span], current: _Placed | None) -> list[Span]:
        """Any line of a statement stands for all of it, and a header for its block."""
        if current is None:
            return holders[:1]
        if len(self.unit.new) == 1:
            return [current.line]
        covered = self.unit.new[:1] if self.unit.new[0].is_header else self.unit.new
        return [self.new.line(statement.end - 1) for statement in covered]

    def _noqa_targets(
        self, placed: _Placed, holders: list[Span], current: _Placed | None
    ) -> list[_Placed]:
        noqa = placed.directive
        needed: dict[Span, list[str]] = defaultdict(list)
        for offset, code in self.findings[placed.line]:
            if code in noqa.codes or not noqa.codes:
                needed[self.map.line_for_noqa(placed.line, offset, code)].append(code)
        used = {code for codes in needed.values() for code in codes}
        # A code with no finding stays with its code, unless the long line itself is gone.
        idle = [code for code in noqa.codes if code not in used and code != LONG_LINE]
        if idle or not (noqa.codes or needed):
            stays = [current.line] if current and current.line in holders else []
            for line in [*needed, *stays][:1] or self.map.import_heads(placed.line) or holders[:1]:
                needed[line] += idle
        if not needed and noqa.prose:
            return [
                _Placed(Directive("prose", noqa.prose), current.line if current else holders[0])
            ]
        return [
            _Placed(noqa.with_codes([code for code in noqa.codes if code in codes]), line)
            for line, codes in needed.items()
        ]

    def _require_next_line_comments_hold(self) -> None:
        start, end = self.unit.old_lines
        above = self.old.line(max(start - 1, 0)).start
        for comment in directives.pattern(directives.NEXT_LINE).finditer(self.old.text, above, end):
            line = self.old.line(self.old.text.find("\n", comment.start()) + 1)
            if len(self.map.import_heads(line) or self.map.new_lines(line)) > 1:
                raise _Unknowable

    def _rewrite(
        self, line: Span, present: list[Directive], wanted: list[Directive]
    ) -> tuple[int, int, str] | None:
        comment = self.new.comment_on(line)
        prose = directives.split_comment(self.new[comment])[0] if comment else ""
        wanted = list(dict.fromkeys(wanted))
        # Directives that the formatter brought together may need merging, though none moves.
        if present == wanted and (len(wanted) < 2 or tuple(wanted) in self._old_comments):
            return None
        # Mypy reads only the first `type: ignore` of a line.
        if sum(directive.text.startswith("# type:") for directive in wanted) > 1:
            raise _Unknowable
        text = directives.join_comment(prose, wanted)
        if comment and text == self.new[comment]:
            return None
        code = self.new.masked[line.start : line.end].rstrip()
        if code:
            return line.start + len(code), line.end, f"  {text}" if text else ""
        assert comment is not None
        return (*comment, text) if text else (line.start, line.end + len(self.new.newline), "")

    @cached_property
    def _old_comments(self) -> set[tuple[Directive, ...]]:
        comments = (self.old[comment] for comment in self.old.comments_in(self.unit.old_lines))
        return {
            tuple(map(_respelled, directives.split_comment(comment)[1])) for comment in comments
        }


def _respelled(directive: Directive) -> Directive:
    return directive._replace(text=re.sub(r"^#(?=\w)", "# ", directive.text))


def _directives_in(source: Source, lines: Span) -> list[_Placed]:
    return [
        _Placed(directive, source.line(comment.start))
        for comment in source.comments_in(lines)
        for directive in directives.split_comment(source[comment])[1]
    ]


def _marked_lines(text: str) -> Iterator[tuple[str, int]]:
    """Each line with a directive, less spacing and quote style, and the directive's offset."""
    for match in directives.suppressions(text):
        end = text.find("\n", match.end()) + 1 or len(text)
        if directives.pattern(directives.NEXT_LINE).match(match[0]):
            end = text.find("\n", end) + 1 or len(text)
        line = text[text.rfind("\n", 0, match.start()) + 1 : end]
        yield "".join(line.replace("'", '"').split()), match.start()
