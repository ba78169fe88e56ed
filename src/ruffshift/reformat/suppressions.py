"""Putting suppression comments back on the code that they covered."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ruffshift.model import LONG_LINE, Finding
from ruffshift.reformat.alignment import AlignedStatement, LineMap, align
from ruffshift.reformat.checkers import Checkers
from ruffshift.reformat.noqa_spelling import names_a_family
from ruffshift.source import directives
from ruffshift.source.directives import COVERAGE, NOQA, OTHER, Directive
from ruffshift.source.notebook import rows_above_cells
from ruffshift.source.source import PlacedDirective, Source, Span, lone_cr_as_lf
from ruffshift.text import Edit, apply_edits, line_end, line_start

_LAYOUT_RULE = re.compile(r"[EW]\d+")
# The tools that report on the first line of an import, whichever of its names is at fault.
_READ_ON_FIRST_LINE = re.compile(r".*(?:pylint:|pytype:|isort:|nosec|(?i:noqa))")


class _Reported(NamedTuple):
    offset: int
    code: str


class _UnknowableError(Exception):
    """The right line for a comment cannot be known."""


@dataclass
class RepairResult:
    text: str
    moved: Counter[str] = field(default_factory=Counter)  # by kind of directive
    repaired: list[AlignedStatement] = field(default_factory=list)
    unknowable: list[AlignedStatement] = field(default_factory=list)


def find_moved(before: str, after: str) -> "MovedDirectives | None":
    """The suppressions of `before` whose line does not read the same in `after`."""
    old_lines = _suppressed_lines(before)
    if not old_lines:
        return None
    lost = Counter(old_lines.values()) - Counter(_suppressed_lines(after).values())
    # A sort can split a bracketed import and leave its first line as it was.
    offsets = [offset for offset, line in old_lines.items() if line in lost or "import(#" in line]
    if not offsets:
        return None
    return MovedDirectives(Source(before), Source(after), offsets)


def _suppressed_lines(text: str) -> dict[int, str]:
    """For the offset of each suppression, its line without spacing or quote style."""
    text = lone_cr_as_lf(text)
    lines = {}
    for match in directives.suppressions(text):
        line = text[line_start(text, match.start()) : line_end(text, match.end())]
        if below := directives.covered_below(text, match.start()):
            line += text[slice(*below)]
        lines[match.start()] = "".join(line.replace("'", '"').split())
    return lines


class MovedDirectives:
    def __init__(self, old: Source, new: Source, offsets: list[int]) -> None:
        self.old = old
        self.new = new
        covered = []  # an offset on each line that one of them covers
        self.covered_from_above: list[tuple[Span, str]] = []  # each line, with that comment
        text = lone_cr_as_lf(old.text)
        for offset in offsets:
            line = old.line(offset)
            comment = old.comment_on(line)
            if comment is None or offset < comment.start:  # it is only text in a string
                continue
            if old.has_code(line):
                covered.append(offset)
            elif below := directives.covered_below(text, offset):
                covered.append(below[0])
                self.covered_from_above.append((old.line(below[0]), old[comment]))
        self.old_lines = set(map(old.line, covered))
        self.statements = list(align(old, new, covered))

    @property
    def noqas(self) -> list[Directive]:
        found = []
        for aligned in self.statements:
            for directive, _ in self.old.directives_in(self.old.lines_of(aligned.old)):
                if directive.kind == NOQA:
                    found.append(directive)
        return found

    def repair(
        self, findings: Sequence[Finding], known_codes: Collection[str], checkers: Checkers
    ) -> RepairResult:
        """`findings` are ruff's for the new text, with every `noqa` ignored."""
        result = RepairResult(self.new.text)
        reported = self._placed(findings)
        all_edits = []
        for aligned in self.statements:
            try:
                repair = _StatementRepair(self, aligned, reported, known_codes, checkers)
                edits = repair.edits()
            except _UnknowableError:
                result.unknowable.append(aligned)
                continue
            if edits:
                all_edits += edits
                result.repaired.append(aligned)
                result.moved += repair.moved
        result.text = apply_edits(self.new.text, all_edits)
        return result

    def _placed(self, findings: Sequence[Finding]) -> list[_Reported]:
        if not findings:
            return []
        rows_above = rows_above_cells(self.new.text)
        reported = []
        for finding in findings:
            row = finding.row + rows_above[(finding.cell or 1) - 1]
            reported.append(_Reported(self.new.offset(row, finding.column), finding.code))
        return sorted(reported)


class _StatementRepair:
    def __init__(
        self,
        file: MovedDirectives,
        aligned: AlignedStatement,
        reported: list[_Reported],
        known_codes: Collection[str],
        checkers: Checkers,
    ) -> None:
        if not aligned.links:
            raise _UnknowableError
        self.old, self.new = file.old, file.new
        self.changed_lines = file.old_lines
        self.covered_from_above = file.covered_from_above
        self.checkers = checkers
        self.aligned = aligned
        self.known_codes = known_codes
        self.old_span = self.old.lines_of(aligned.old)
        self.new_span = self.new.lines_of(aligned.new)
        self.map = LineMap(self.old, self.new, aligned)
        self.moved: Counter[str] = Counter()
        self.reported: dict[Span, list[_Reported]] = defaultdict(list)  # by old line
        first = bisect_left(reported, (self.new_span.start, ""))
        stop = bisect_left(reported, (self.new_span.end + 1, ""))
        for finding in reported[first:stop]:
            for line in self.map.covering(finding.offset, finding.code):
                self.reported[line].append(finding)

    def edits(self) -> list[Edit]:
        self._require_next_line_comments_hold()
        before = self.old.directives_in(self.old_span)
        after = self.new.directives_in(self.new_span)
        if self.aligned.old_imports:
            before = [placed for placed in before if self.old.has_code(placed.line)]
            after = [placed for placed in after if self.new.has_code(placed.line)]
        present: dict[Span, list[Directive]] = defaultdict(list)
        for directive, line in after:
            present[line].append(directive)
        wanted: dict[Span, list[Directive]] = defaultdict(list)
        for (directive, line), now in zip(before, self._partners(before, after), strict=True):
            if now is None:
                targets = self._targets(_as_formatted(directive), line, None)
            elif line in self.changed_lines:
                targets = self._targets(now.directive, line, now.line)
            else:
                targets = [now]
            for target in targets:
                wanted[target.line].append(target.directive)
            if any(target.directive not in present[target.line] for target in targets):
                self.moved[directive.kind] += 1
        edits = []
        for line in {*present, *wanted}:
            if edit := self._rewrite(line, present[line], wanted[line]):
                edits.append(edit)
        return edits

    def _partners(
        self, before: list[PlacedDirective], after: list[PlacedDirective]
    ) -> Sequence[PlacedDirective | None]:
        """Where each directive is now, if that can be told."""
        if self.aligned.old_imports:  # the sorter reorders comments, so they do not pair off
            return [None] * len(before)
        if len(before) == len(after):
            return after
        # An earlier repair dropped or split a `noqa`, so those are placed anew.
        others = iter([placed for placed in after if placed.directive.kind != NOQA])
        partners: list[PlacedDirective | None] = []
        for directive, line in before:
            if directive.kind != NOQA:
                partners.append(next(others, None))
            elif directive.prose or not self.map.new_lines(line):
                raise _UnknowableError
            else:
                partners.append(None)
        return partners

    def _targets(
        self, directive: Directive, old_line: Span, current_line: Span | None
    ) -> list[PlacedDirective]:
        """Where a directive belongs. `current_line` is where the formatter left it, if known."""
        holders = self.map.new_lines(old_line)
        if not holders:  # a closing bracket, or a comment line inside brackets
            return [PlacedDirective(directive, current_line or self.map.closing_line(old_line))]
        if directive.kind == COVERAGE and not directive.has_tail:
            lines = self._coverage_lines(holders, current_line)
            return [PlacedDirective(directive, line) for line in lines]
        if directive.kind == NOQA and not self._speaks_to_another_tool(directive):
            return self._noqa_targets(directive, old_line, current_line)
        holders = self._lines_to_cover(directive.text, old_line)
        if len(holders) > 1:
            raise _UnknowableError
        return [PlacedDirective(directive, holders[0])]

    def _speaks_to_another_tool(self, noqa: Directive) -> bool:
        if noqa.has_tail or names_a_family(noqa.text):
            return True
        unknown = [code for code in noqa.codes if code not in self.known_codes]
        return not all(map(_LAYOUT_RULE.fullmatch, unknown))

    def _coverage_lines(self, holders: list[Span], current_line: Span | None) -> list[Span]:
        """Any line of a statement stands for all of it, and a header for its block."""
        if current_line is None:
            return [holders[0]]
        covered = self.aligned.new
        if len(covered) == 1:
            return [current_line]
        if covered[0].is_header:
            covered = [covered[0]]
        return [self.new.line(statement.end - 1) for statement in covered]

    def _noqa_targets(
        self, noqa: Directive, old_line: Span, current_line: Span | None
    ) -> list[PlacedDirective]:
        holders = self.map.new_lines(old_line)
        codes = noqa.codes
        needed: dict[Span, list[str]] = defaultdict(list)
        used = set()
        for offset, code in self.reported[old_line]:
            if code in codes or not codes:
                needed[self.map.line_for_noqa(old_line, offset, code)].append(code)
                used.add(code)
        # A code with no finding stays with its code, unless the long line itself is gone.
        unused = [code for code in codes if code not in used and code != LONG_LINE]
        if needed:
            needed[next(iter(needed))] += unused
        elif unused or not codes:
            lines = self.map.import_heads(old_line) or [holders[0]]
            if current_line and current_line in holders:
                lines = [current_line]
            needed = dict.fromkeys(lines, unused)
        elif noqa.prose:
            return [PlacedDirective(Directive(OTHER, noqa.prose), current_line or holders[0])]
        targets = []
        for line, needed_here in needed.items():
            kept = [code for code in codes if code in needed_here]
            targets.append(PlacedDirective(noqa.with_codes(kept), line))
        return targets

    def _require_next_line_comments_hold(self) -> None:
        first = bisect_left(self.covered_from_above, ((self.old_span.start,),))
        stop = bisect_left(self.covered_from_above, ((self.old_span.end,),))
        for line, comment in self.covered_from_above[first:stop]:
            if len(self._lines_to_cover(comment, line)) > 1:
                raise _UnknowableError

    def _lines_to_cover(self, comment: str, old_line: Span) -> list[Span]:
        """Where a tool may now report what it reported on `old_line`."""
        heads = self.map.import_heads(old_line)
        if heads and _READ_ON_FIRST_LINE.match(comment):
            return heads
        if heads and re.match(r"#\s*type:", comment) and self.checkers.is_mypy_alone:
            return heads
        return self.map.new_lines(old_line)

    def _rewrite(
        self, line: Span, present: list[Directive], wanted: list[Directive]
    ) -> Edit | None:
        wanted = list(dict.fromkeys(wanted))
        # Directives that the formatter brought together may need merging, though none moves.
        if present == wanted and (len(wanted) < 2 or tuple(wanted) in self._old_comments):
            return None
        # Mypy reads only the first `type: ignore` of a line.
        type_ignores = [directive for directive in wanted if directive.text.startswith("# type:")]
        if len(type_ignores) > 1:
            raise _UnknowableError
        old_comment = self.new.comment_text(line)
        comment = directives.join_comment(directives.split_comment(old_comment).prose, wanted)
        if comment == old_comment:
            return None
        return self.new.set_comment(line, comment)

    @cached_property
    def _old_comments(self) -> set[tuple[Directive, ...]]:
        by_line = defaultdict(list)
        for directive, line in self.old.directives_in(self.old_span):
            by_line[line].append(_as_formatted(directive))
        return set(map(tuple, by_line.values()))


def _as_formatted(directive: Directive) -> Directive:
    """The formatter puts a space after the `#`."""
    return directive._replace(text=re.sub(r"^#(?=\w)", "# ", directive.text))
