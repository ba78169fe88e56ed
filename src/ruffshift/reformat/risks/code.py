"""One file's syntax tree, and the place of a finding in it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar

from ruffshift.model import Finding
from ruffshift.source.notebook import code_cells
from ruffshift.source.source import Source
from ruffshift.source.syntax import parse
from ruffshift.text import BOM

_Node = TypeVar("_Node", bound=ast.AST)


class UnparsedError(Exception):
    """The file's syntax is too new for the Python that we run on."""


class Code:
    """A notebook's cells are read as one module. Nothing is parsed until a rule asks."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        cells = code_cells(path, text.removeprefix(BOM))
        self.source = Source("\n".join(cells))
        self._rows_above = [0, *accumulate(cell.count("\n") + 1 for cell in cells)]

    @cached_property
    def _module(self) -> ast.Module | None:
        return parse(self.source.text)

    @property
    def module(self) -> ast.Module:
        if self._module is None:
            raise UnparsedError
        return self._module

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """It has every node but the module, the outer ones first."""
        parents = {}
        for parent in ast.walk(self.module):
            for child in ast.iter_child_nodes(parent):
                parents[child] = parent
        return parents

    @cached_property
    def _by_row(self) -> dict[int, list[ast.AST]]:
        rows = defaultdict(list)
        for node in self.parents:
            rows[getattr(node, "lineno", 0)].append(node)
        return rows

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def row(self, finding: Finding) -> int:
        return self._rows_above[(finding.cell or 1) - 1] + finding.row

    def nodes_at(self, finding: Finding) -> list[ast.AST]:
        """Those that hold the start of the finding, the innermost first."""
        row = self.row(finding)
        start = self.source.offset(row)
        # Ruff counts characters, and `ast` counts bytes.
        place = (row, len(self.source.text[start : start + finding.column - 1].encode()))
        on_row = self._by_row.get(row, [])
        for node in reversed(on_row):
            if _holds(node, place):
                return [node, *self.ancestors(node)]
        # It starts with a bracket or a keyword that belongs to a node of an earlier row.
        for node in reversed(self.parents):
            if _holds(node, place):
                return [node, *self.ancestors(node)]
        return []


def _holds(node: ast.AST, place: tuple[int, int]) -> bool:
    at = vars(node)
    if "end_lineno" not in at:
        return False
    return bool(
        (at["lineno"], at["col_offset"]) <= place < (at["end_lineno"], at["end_col_offset"])
    )


class Site(NamedTuple):
    """What a rule's function is given."""

    code: Code
    finding: Finding

    def nearest(self, *kinds: type[_Node]) -> _Node | None:
        for node in self.code.nodes_at(self.finding):
            if isinstance(node, kinds):
                return node
        return None
