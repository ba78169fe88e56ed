"""Putting suppression comments back on the code that they covered."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.model import Finding
from ruffshift.reformat import directives
from ruffshift.reformat.alignment import Unit, units
from ruffshift.reformat.directives import CHECKER, COVERAGE, NOQA, Directive
from ruffshift.source.masked import Source, Span, edited

_LINE_LENGTH = "E501"
_WHOLE_LINE_RULES = (_LINE_LENGTH, "W505")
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
    touched: list[Unit] = field(default_factory=list)
    unknowable: list[Unit] = field(default_factory=list)


class Displacement:
    """The suppressions of `before` whose line does not read the same in `after`."""

    def __init__(self, before: str, after: str) -> None:
        self.units: list[Unit] = []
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
        if directives.FOR_NEXT_LINE.match(self.old.text, offset):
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
        located = [(self.new.offset(f.row, f.column), f.code) for f in findings]
        for unit in self.units:
            inside = [f for f in located if unit.new_lines.start <= f[0] <= unit.new_lines.end]
            repair = _UnitRepair(self.old, self.new, unit, inside, known_codes)
            try:
                unit_edits = repair.edits(self._offsets)
            except _Unknowable:
                placement.unknowable.append(unit)
                continue
            if unit_edits:
                edits += unit_edits
                placement.touched.append(unit)
                placement.moved += repair.moved
        placement.text = edited(self.new.text, edits)
        return placement


class _UnitRepair:
    def __init__(
        self,
        old: Source,
        new: Source,
        unit: Unit,
        findings: list[tuple[int, str]],
        known_codes: Collection[str],
    ) -> None:
        self.old, self.new, self.unit = old, new, unit
        self.findings = findings
        self.known_codes = known_codes
        self.moved: Counter[str] = Counter()

    def edits(self, displaced: list[int]) -> list[tuple[int, int, str]]:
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
            intact = not any(placed.line.start <= at <= placed.line.end for at in displaced)
            if current and intact:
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
        holders = self._new_lines_of(line)
        if not holders:  # a closing bracket, or a comment line inside brackets
            return [current or _Placed(directive, self._closing_line(line))]
        if directive.kind == COVERAGE:
            return [_Placed(directive, at) for at in self._coverage_lines(holders, current)]
        if not (directive.kind == CHECKER or self._names_a_plugin(directive)):
            return self._noqa_targets(placed, holders, current)
        # Mypy and pylint report an import on its first line. Pyright reports on the name's.
        if "pyright" not in directive.text:
            holders = self._import_heads(line) or holders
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
        for offset, code in self.findings:
            if (code in noqa.codes or not noqa.codes) and self._covered(placed.line, offset, code):
                needed[self._line_for(placed.line, offset, code)].append(code)
        used = {code for codes in needed.values() for code in codes}
        # A code with no finding stays with its code, unless the long line itself is gone.
        idle = [code for code in noqa.codes if code not in used and code != _LINE_LENGTH]
        if idle or not (noqa.codes or needed):
            stays = [current.line] if current and current.line in holders else []
            for line in [*needed, *stays][:1] or self._import_heads(placed.line) or holders[:1]:
                needed[line] += idle
        if not needed and noqa.prose:
            return [
                _Placed(Directive("prose", noqa.prose), current.line if current else holders[0])
            ]
        return [
            _Placed(noqa.with_codes([code for code in noqa.codes if code in codes]), line)
            for line, codes in needed.items()
        ]

    def _covered(self, line: Span, offset: int, code: str) -> bool:
        """Whether a `noqa` on the old `line` covered what is now reported at `offset`."""
        here = self.new.line(offset)
        if code in _WHOLE_LINE_RULES:
            return here in self._new_lines_of(line)
        on_line = [new for _, new in self.unit.links if here.start <= new <= here.end]
        # A finding can start on a bracket or an operator; the nearest atom stands for it.
        atom = min(on_line, key=lambda new: (new < offset, abs(new - offset)), default=None)
        if atom is None:
            atom = min((new for _, new in self.unit.links if new >= offset), default=None)
        reach = self._reach(line)
        return any(new == atom and reach.start <= old <= reach.end for old, new in self.unit.links)

    def _reach(self, line: Span) -> Span:
        """A `noqa` on an import's first line covers the names on its other lines too."""
        heads = (item.statement for item in self.unit.old_imports)
        ends = [head.end for head in heads if line.start <= head.start <= line.end]
        return Span(line.start, max([line.end, *ends]))

    def _line_for(self, line: Span, offset: int, code: str) -> Span:
        """One comment on an import's first line, rather than one on each of its names."""
        reach = self._reach(line)
        covered = {new for old, new in self.unit.links if reach.start <= old <= reach.end}
        for statement, names in self.unit.new_imports:
            holds = statement.start <= offset < statement.end
            if holds and code == "F401" and names[1:] and all(at in covered for _, at in names):
                return self.new.line(statement.start)
        return self.new.line(offset)

    def _new_lines_of(self, line: Span) -> list[Span]:
        links = self.unit.links
        return sorted({self.new.line(new) for old, new in links if line.start <= old <= line.end})

    def _import_heads(self, line: Span) -> list[Span]:
        starts = {item.statement.start for item in self.unit.old_imports}
        heads = (new for old, new in self.unit.links if old in starts and line[0] <= old <= line[1])
        return sorted({self.new.line(head) for head in heads})

    def _closing_line(self, line: Span) -> Span:
        """The last line of the import that the old closing bracket on `line` became."""
        atom = max(link for link in self.unit.links if link[0] <= line.end)[1]
        return self.new.line(min(s.end for s in self.unit.new if s.end > atom) - 1)

    def _require_next_line_comments_hold(self) -> None:
        above = self.old.line(max(self.unit.old_lines.start - 1, 0)).start
        for comment in directives.FOR_NEXT_LINE.finditer(
            self.old.text, above, self.unit.old_lines[1]
        ):
            line = self.old.line(self.old.text.find("\n", comment.start()) + 1)
            if len(self._import_heads(line) or self._new_lines_of(line)) > 1:
                raise _Unknowable

    def _rewrite(
        self, line: Span, present: list[Directive], wanted: list[Directive]
    ) -> tuple[int, int, str] | None:
        comment = self.new.comment_on(line)
        prose = directives.split(self.new[comment])[0] if comment else ""
        wanted = list(dict.fromkeys(wanted))
        if present == wanted and (len(wanted) < 2 or self._were_one_comment(wanted)):
            return None
        # Mypy reads only the first `type: ignore` of a line.
        if sum(directive.text.startswith("# type:") for directive in wanted) > 1:
            raise _Unknowable
        text = directives.join(prose, wanted)
        if comment and text == self.new[comment]:
            return None
        code = self.new.masked[line.start : line.end].rstrip()
        if code:
            return line.start + len(code), line.end, f"  {text}" if text else ""
        assert comment is not None
        return (*comment, text) if text else (line.start, line.end + len(self.new.newline), "")

    def _were_one_comment(self, together: list[Directive]) -> bool:
        """If not, the formatter joined their lines, and they may need merging."""
        comments = (self.old[comment] for comment in self.old.comments_in(self.unit.old_lines))
        return any(list(map(_respelled, directives.split(c)[1])) == together for c in comments)


def _respelled(directive: Directive) -> Directive:
    return directive._replace(text=re.sub(r"^#(?=\w)", "# ", directive.text))


def _directives_in(source: Source, lines: Span) -> list[_Placed]:
    return [
        _Placed(directive, source.line(comment.start))
        for comment in source.comments_in(lines)
        for directive in directives.split(source[comment])[1]
    ]


def _marked_lines(text: str) -> Iterator[tuple[str, int]]:
    """Each line with a directive, less spacing and quote style, and the directive's offset."""
    for match in directives.ANY.finditer(text):
        end = text.find("\n", match.end()) + 1 or len(text)
        if directives.FOR_NEXT_LINE.match(match[0]):
            end = text.find("\n", end) + 1 or len(text)
        line = text[text.rfind("\n", 0, match.start()) + 1 : end]
        yield "".join(line.replace("'", '"').split()), match.start()
