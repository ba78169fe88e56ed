"""For one aligned unit: where each old line's code went, and which old lines covered a finding."""

from bisect import bisect_left
from collections import defaultdict

from ruffshift.model import LONG_LINE
from ruffshift.reformat.alignment import AlignedStatement
from ruffshift.source.source import Source, Span

_WHOLE_LINE_RULES = (LONG_LINE, "W505")


class LineMap:
    """Indexed both ways, since a table of data can be one statement of thousands of lines."""

    def __init__(self, old: Source, new: Source, unit: AlignedStatement) -> None:
        self._new, self._unit = new, unit
        self._went_to: dict[Span, set[Span]] = defaultdict(set)
        self._heads: dict[Span, set[Span]] = defaultdict(set)
        self._line_came_from: dict[Span, set[Span]] = defaultdict(set)
        self._covered_by: dict[int, set[Span]] = defaultdict(set)  # by a new atom's offset
        starts = {item.statement.start for item in unit.old_imports}
        # A `noqa` on an import's first line covers the names on its other lines too.
        first_lines = {
            at: old.line(item.statement.start) for item in unit.old_imports for at in item.names
        }
        for before, after in unit.links:
            was, now = old.line(before), new.line(after)
            self._went_to[was].add(now)
            self._line_came_from[now].add(was)
            self._covered_by[after] |= {was, first_lines.get(before, was)}
            if before in starts:
                self._heads[was].add(now)
        self._atoms = sorted(self._covered_by)

    def new_lines(self, line: Span) -> list[Span]:
        return sorted(self._went_to[line])

    def import_heads(self, line: Span) -> list[Span]:
        """The first lines of what the imports that started on `line` became."""
        return sorted(self._heads[line])

    def covering(self, offset: int, code: str) -> set[Span]:
        """The old lines on which a `noqa` covered what is now reported at `offset`."""
        here = self._new.line(offset)
        if code in _WHOLE_LINE_RULES:
            return self._line_came_from[here]
        # A finding can start on a bracket or an operator. The nearest atom stands for it.
        index = bisect_left(self._atoms, offset)
        following, preceding = (
            self._atoms[index : index + 1],
            self._atoms[max(index - 1, 0) : index],
        )
        on_line = [atom for atom in following + preceding if here.start <= atom <= here.end]
        return next((self._covered_by[atom] for atom in on_line + following), set())

    def line_for_noqa(self, line: Span, offset: int, code: str) -> Span:
        """One comment on an import's first line, rather than one on each of its names."""
        for statement, names in self._unit.new_imports if code == "F401" else ():
            holds = statement.start <= offset < statement.end and len(names) > 1
            if holds and all(line in self._covered_by[at] for at in names):
                return self._new.line(statement.start)
        return self._new.line(offset)

    def closing_line(self, line: Span) -> Span:
        """The last line of the import that the old closing bracket on `line` became."""
        atom = max(link for link in self._unit.links if link[0] <= line.end)[1]
        return self._new.line(min(s.end for s in self._unit.new if s.end > atom) - 1)
