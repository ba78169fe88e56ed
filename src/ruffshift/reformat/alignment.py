"""Matching the code of a file before and after it was sorted and formatted.

The formatter keeps statements in order, and within one it adds or drops only brackets, commas and
quotes. So names, numbers and strings, the *atoms*, pair off by position. Imports pair off by name.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product, starmap

from ruffshift.model import LONG_LINE, UNUSED_IMPORT
from ruffshift.source.imports import Import, ImportBlock, find_blocks
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import Statement, on_same_line, split

_DEFINITION = re.compile(r"\n[ \t]*+(?:def|class|async[ \t]+def)[ \t]")
_STRING = re.compile(r'[rbfutRBFUT]{0,2}"+')
_ATOM = re.compile(
    rf"(?P<strings>(?:{_STRING.pattern}[\s\\]*)+)|\.\.\.|[\[{{]"
    r"|\.?\d[\w.]*(?:(?<=[eE])[+-]\d+)?|\w+"
)
# No checker reports on one of these, so it may change line with nothing lost.
_JOINING_WORDS = frozenset(["and", "as", "else", "for", "if", "in", "is", "or"])
_WHOLE_LINE_RULES = (LONG_LINE, "W505")


@dataclass
class AlignedStatement:
    """A logical line, or a block of imports, in both versions."""

    old: list[Statement]
    new: list[Statement]
    # Old offset and new offset of each atom. Empty when the two versions do not pair off.
    links: list[tuple[int, int]] = field(default_factory=list)
    old_imports: list[Import] = field(default_factory=list)
    new_imports: list[Import] = field(default_factory=list)


def align(old: Source, new: Source, offsets: list[int]) -> Iterator[AlignedStatement]:
    """The statements that hold the given offsets of `old`. Only the text near them is split."""
    offsets = sorted(offsets)
    old_spans, new_spans = _sections(old), _sections(new)
    if len(old_spans) != len(new_spans):  # as when a blank first line goes
        old_spans, new_spans = [Span(0, len(old.text))], [Span(0, len(new.text))]
    for before, after in zip(old_spans, new_spans, strict=True):
        inside = offsets[bisect_left(offsets, before.start) : bisect_left(offsets, before.end)]
        if inside:
            yield from _align_stretch(_Stretch(old, before), _Stretch(new, after), inside)


def _sections(source: Source) -> list[Span]:
    """The text, cut before each `def` and `class`: no formatter moves a statement across one."""
    cuts = [found.start() + 1 for found in _DEFINITION.finditer(source.masked)]
    return list(starmap(Span, pairwise([0, *cuts, len(source.masked)])))


class _Stretch:
    def __init__(self, source: Source, span: Span) -> None:
        self.source = source
        self.statements = list(split(source.masked, span.start, span.end))
        self.blocks = find_blocks(source.masked, self.statements)
        self.block_number: dict[Statement, int] = {}  # of each import
        for number, block in enumerate(self.blocks):
            self.block_number |= dict.fromkeys(block.statements, number)
        self.others = [each for each in self.statements if each not in self.block_number]


def _align_stretch(old: _Stretch, new: _Stretch, offsets: list[int]) -> Iterator[AlignedStatement]:
    is_paired = len(old.others) == len(new.others) and len(old.blocks) == len(new.blocks)
    partners = dict(zip(old.others, new.others, strict=False))
    done_until = -1
    for offset in offsets:
        index = bisect_right(old.statements, offset, key=lambda statement: statement.start) - 1
        if offset <= done_until or index < 0:
            continue
        indexes = on_same_line(old.statements, index)
        line = old.statements[indexes.start : indexes.stop]
        number = old.block_number.get(old.statements[index])
        if not is_paired:
            aligned = AlignedStatement(line, [])
        elif number is not None:
            aligned = _align_imports(old.blocks[number], new.blocks[number])
        else:
            aligned = AlignedStatement(line, [partners[each] for each in line if each in partners])
            if len(aligned.new) == len(line):
                aligned.links = _links(_atoms(old.source, line), _atoms(new.source, aligned.new))
        done_until = old.source.lines_of(aligned.old).end
        yield aligned


def _links(old_atoms: list[list[int]], new_atoms: list[list[int]]) -> list[tuple[int, int]]:
    if len(old_atoms) != len(new_atoms):
        return []
    links: list[tuple[int, int]] = []
    for before, after in zip(old_atoms, new_atoms, strict=True):
        if len(before) == len(after):
            links += zip(before, after, strict=True)
        else:  # adjacent strings were joined
            links += product(before, after)
    return links


def _atoms(source: Source, statements: Sequence[Statement]) -> list[list[int]]:
    """The offset of each atom. Adjacent strings are one atom, with an offset for each."""
    atoms = []
    for statement in statements:
        for atom in _ATOM.finditer(source.masked, statement.start, statement.end):
            if atom["strings"]:
                strings = _STRING.finditer(source.masked, *atom.span())
                atoms.append([string.start() for string in strings])
            elif atom[0] not in _JOINING_WORDS or atom.start() == statement.start:
                atoms.append([atom.start()])
    return atoms


def _align_imports(before: ImportBlock, after: ImportBlock) -> AlignedStatement:
    places = defaultdict(list)
    for item in after.imports:
        for offset, name in item.names.items():
            places[name].append((item.statement.start, offset))
    links = set()
    for item in before.imports:
        for offset, name in item.names.items():
            for new_start, new_offset in places[name]:
                links.add((item.statement.start, new_start))
                links.add((offset, new_offset))
    return AlignedStatement(
        before.statements, after.statements, sorted(links), before.imports, after.imports
    )


class LineMap:
    """Where each old line's code went, and which old lines covered a finding.

    It is indexed both ways, since a table of data can be one statement of thousands of lines.
    """

    def __init__(self, old: Source, new: Source, aligned: AlignedStatement) -> None:
        self._new = new
        self._aligned = aligned
        self._went_to: dict[Span, set[Span]] = defaultdict(set)
        self._heads: dict[Span, set[Span]] = defaultdict(set)
        self._came_from: dict[Span, set[Span]] = defaultdict(set)
        self._covered_by: dict[int, set[Span]] = defaultdict(set)  # by a new atom's offset
        import_starts = {item.statement.start for item in aligned.old_imports}
        # A `noqa` on an import's first line covers the names on its other lines too.
        first_lines: dict[int, Span] = {}
        for item in aligned.old_imports:
            first_lines |= dict.fromkeys(item.names, old.line(item.statement.start))
        for before, after in aligned.links:
            old_line, new_line = old.line(before), new.line(after)
            self._went_to[old_line].add(new_line)
            self._came_from[new_line].add(old_line)
            self._covered_by[after] |= {old_line, first_lines.get(before, old_line)}
            if before in import_starts:
                self._heads[old_line].add(new_line)
        self._atoms = sorted(self._covered_by)

    def new_lines(self, line: Span) -> list[Span]:
        return sorted(self._went_to[line])

    def import_heads(self, line: Span) -> list[Span]:
        """The first lines of what the imports that started on `line` became."""
        return sorted(self._heads[line])

    def covering(self, offset: int, code: str) -> set[Span]:
        """The old lines on which a `noqa` covered what is now reported at `offset`."""
        line = self._new.line(offset)
        if code in _WHOLE_LINE_RULES:
            return self._came_from[line]
        # A finding can start on a bracket or an operator. The nearest atom stands for it.
        index = bisect_left(self._atoms, offset)
        has_next = index < len(self._atoms)
        if has_next and self._atoms[index] <= line.end:
            return self._covered_by[self._atoms[index]]
        if index > 0 and self._atoms[index - 1] >= line.start:
            return self._covered_by[self._atoms[index - 1]]
        if has_next:
            return self._covered_by[self._atoms[index]]
        return set()

    def line_for_noqa(self, line: Span, offset: int, code: str) -> Span:
        """One comment on an import's first line, rather than one on each of its names."""
        if code == UNUSED_IMPORT:
            for statement, names in self._aligned.new_imports:
                if len(names) < 2 or offset not in range(statement.start, statement.end):
                    continue
                if all(line in self._covered_by[name_offset] for name_offset in names):
                    return self._new.line(statement.start)
        return self._new.line(offset)

    def closing_line(self, line: Span) -> Span:
        """The last line of the import that the old closing bracket on `line` became."""
        _, atom = max(link for link in self._aligned.links if link[0] <= line.end)
        end = min(statement.end for statement in self._aligned.new if statement.end > atom)
        return self._new.line(end - 1)
