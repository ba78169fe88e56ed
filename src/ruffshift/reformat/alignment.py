"""Matching the code of a file before and after it was sorted and formatted.

The formatter keeps statements in order, and within one it adds or drops only brackets, commas and
quotes. So names, numbers and strings, the *atoms*, pair off by position. Imports pair off by name.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ruffshift.source import imports
from ruffshift.source.imports import Import, ImportBlock
from ruffshift.source.source import Source, Span
from ruffshift.source.statements import Statement, on_same_line, split

_DEFINITION = re.compile(r"\n[ \t]*+(?:async[ \t]+)?(?:def|class)[ \t]")
_STRING = re.compile(r'[rbfutRBFUT]{0,2}"+')
_ATOM = re.compile(
    rf"(?P<strings>(?:{_STRING.pattern}[\s\\]*)+)|\.\.\.|[\[{{]"
    r"|\.?\d[\w.]*(?:(?<=[eE])[+-]\d+)?|\w+"
)
# No checker reports on one of these, so it may change line with nothing lost.
_JOINING_WORDS = frozenset(["and", "as", "else", "for", "if", "in", "is", "or"])


@dataclass
class AlignedStatement:
    """A logical line, or a block of imports, in both versions."""

    old: list[Statement]
    new: list[Statement]
    old_lines: Span
    new_lines: Span
    # Old offset and new offset of each atom. Empty when the two versions do not pair off.
    links: list[tuple[int, int]] = field(default_factory=list)
    old_imports: list[Import] = field(default_factory=list)
    new_imports: list[Import] = field(default_factory=list)


def units(old: Source, new: Source, offsets: list[int]) -> Iterator[AlignedStatement]:
    """The units that hold the given offsets of `old`."""
    offsets = sorted(offsets)
    old_parts, new_parts = stretches(old), stretches(new)
    if len(old_parts) != len(new_parts):  # as when a blank first line goes
        old_parts, new_parts = [Span(0, len(old.text))], [Span(0, len(new.text))]
    for before, after in zip(old_parts, new_parts, strict=True):
        if inside := offsets[bisect_left(offsets, before.start) : bisect_left(offsets, before.end)]:
            yield from _units(
                old, new, list(split(old.masked, *before)), list(split(new.masked, *after)), inside
            )


def stretches(source: Source) -> list[Span]:
    """The text, cut before each `def` and `class`: no formatter moves a statement across one."""
    cuts = [0, *(found.start() + 1 for found in _DEFINITION.finditer(source.masked))]
    return [Span(*pair) for pair in zip(cuts, [*cuts[1:], len(source.masked)], strict=True)]


def _units(
    old: Source, new: Source, old_all: list[Statement], new_all: list[Statement], offsets: list[int]
) -> Iterator[AlignedStatement]:
    old_blocks, new_blocks = (
        imports.find_blocks(old.masked, old_all),
        imports.find_blocks(new.masked, new_all),
    )
    old_code, new_code = _without(old_all, old_blocks), _without(new_all, new_blocks)
    paired = len(old_code) == len(new_code) and len(old_blocks) == len(new_blocks)
    partners = dict(zip(old_code, new_code, strict=False)) if paired else {}
    block_of = {i.statement: n for n, block in enumerate(old_blocks) for i in block.imports}
    starts = [statement.start for statement in old_all]
    done_until = -1
    for offset in offsets:
        index = bisect_right(starts, offset) - 1
        if offset <= done_until or index < 0:
            continue
        line = [old_all[i] for i in on_same_line(old_all, index)]
        old_lines = old.lines_of(line[0], line[-1])
        number = block_of.get(old_all[index])
        if number is not None and paired:
            unit = _import_unit(old, new, old_blocks[number], new_blocks[number])
        elif partners and (partnered := [partners[s] for s in line if s in partners]):
            unit = AlignedStatement(
                line, partnered, old_lines, new.lines_of(partnered[0], partnered[-1])
            )
            if len(partnered) == len(line):
                unit.links = _links(old, new, line, partnered)
        else:
            unit = AlignedStatement(line, [], old_lines, Span(0, 0))
        done_until = unit.old_lines.end
        yield unit


def _without(all_statements: list[Statement], blocks: list[ImportBlock]) -> list[Statement]:
    imported = {item.statement for block in blocks for item in block.imports}
    return [statement for statement in all_statements if statement not in imported]


def _links(
    old: Source, new: Source, before: list[Statement], after: list[Statement]
) -> list[tuple[int, int]]:
    old_atoms, new_atoms = _atoms(old, before), _atoms(new, after)
    if len(old_atoms) != len(new_atoms):
        return []
    links: list[tuple[int, int]] = []
    for was, now in zip(old_atoms, new_atoms, strict=True):
        if len(was) == len(now):
            links += zip(was, now, strict=True)
        else:  # adjacent strings were joined
            links += [(a, b) for a in was for b in now]
    return links


def _atoms(source: Source, group: list[Statement]) -> list[list[int]]:
    """The offset of each atom. Adjacent strings are one atom, with an offset for each."""
    masked = source.masked
    return [
        [part.start() for part in _STRING.finditer(masked, *atom.span())]
        if atom["strings"]
        else [atom.start()]
        for statement in group
        for atom in _ATOM.finditer(masked, statement.start, statement.end)
        if atom[0] not in _JOINING_WORDS or atom.start() == statement.start
    ]


def _import_unit(
    old: Source, new: Source, before: ImportBlock, after: ImportBlock
) -> AlignedStatement:
    was, now = ([item.statement for item in block.imports] for block in (before, after))
    places = defaultdict(list)
    for item in after.imports:
        for offset, name in item.names.items():
            places[name].append((item.statement.start, offset))
    links = {
        link
        for item in before.imports
        for offset, name in item.names.items()
        for new_start, new_offset in places[name]
        for link in ((item.statement.start, new_start), (offset, new_offset))
    }
    old_lines, new_lines = old.lines_of(was[0], was[-1]), new.lines_of(now[0], now[-1])
    return AlignedStatement(
        was, now, old_lines, new_lines, sorted(links), before.imports, after.imports
    )
