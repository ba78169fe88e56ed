"""One file's syntax tree, and the place of a finding in it."""

import ast
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from ruffshift.model import Finding
from ruffshift.source.doctests import names_in_examples
from ruffshift.source.import_time import imported_by
from ruffshift.source.imports import imported_packages
from ruffshift.source.notebook import code_cells
from ruffshift.source.source import Source
from ruffshift.source.syntax import last_name, parse
from ruffshift.text import BOM

Function = ast.FunctionDef | ast.AsyncFunctionDef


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

    def function_of(self, node: ast.AST) -> Function | None:
        for outer in self.ancestors(node):
            if isinstance(outer, Function):
                return outer
        return None

    def is_docstring(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Constant) and isinstance(self.parents[node], ast.Expr)

    @cached_property
    def packages(self) -> set[str]:
        """The top-level names of what it imports."""
        return imported_packages(self.source.text.encode())

    @cached_property
    def parameters(self) -> set[str]:
        return {node.arg for node in self.parents if isinstance(node, ast.arg)}

    @cached_property
    def strings(self) -> dict[ast.Constant, str]:
        found = {}
        for node in self.parents:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found[node] = node.value
        return found

    @cached_property
    def names_in_doctests(self) -> set[str]:
        return set().union(*map(names_in_examples, self.strings.values()))

    @cached_property
    def words_that_are_strings(self) -> set[str]:
        return {string for string in self.strings.values() if string.isidentifier()}

    @cached_property
    def names_in_code_strings(self) -> set[str]:
        """Of the strings that hold more than a word of Python, as those for `timeit` do."""
        names = set()
        for node, string in self.strings.items():
            if self.is_docstring(node) or not re.search(r"\w[(\[]|\w\.\w|__main__", string):
                continue
            if module := parse(textwrap.dedent(string)):
                names |= _borrowed_names(module)
        return names

    @cached_property
    def names_in_type_comments(self) -> set[str]:
        comments = "\n".join(self.source[comment] for comment in self.source.comments)
        types = re.findall(r"#\s*type:(?!\s*ignore)([^#\n]*)", comments)
        return set(re.findall(r"(?<![\w.])\w+", " ".join(types)))

    @cached_property
    def calls(self) -> dict[str, list[ast.Call]]:
        """By the last name of what is called."""
        calls = defaultdict(list)
        for node in self.parents:
            if isinstance(node, ast.Call):
                calls[last_name(node.func)].append(node)
        return dict(calls)

    def row(self, cell: int | None, row_in_cell: int) -> int:
        return self._rows_above[(cell or 1) - 1] + row_in_cell

    def nodes_at(self, finding: Finding) -> list[ast.AST]:
        """Those that hold the start of the finding, the innermost first."""
        row = self.row(finding.cell, finding.row)
        start = self.source.offset(row)
        # Ruff counts characters, and `ast` counts bytes.
        place = (row, len(self.source.text[start : start + finding.column - 1].encode()))
        for first_row in range(row, 0, -1):
            for node in reversed(self._by_row.get(first_row, ())):
                if _holds(node, place):
                    return [node, *self.ancestors(node)]
        return []


def _borrowed_names(module: ast.Module) -> set[str]:
    """Those that a piece of code needs from whoever runs it."""
    used: set[str] = set()
    own: set[str] = set()
    for node in ast.walk(module):
        match node:
            case ast.Name(name):
                used.add(name)
            case ast.ImportFrom("__main__", aliases):
                used.update(alias.name for alias in aliases)
            case ast.Import() | ast.ImportFrom():
                own.update(name.binds for name in imported_by(node))
    return used - own


def _holds(node: ast.AST, place: tuple[int, int]) -> bool:
    at = vars(node)
    if "end_lineno" not in at:
        return False
    return bool(
        (at["lineno"], at["col_offset"]) <= place < (at["end_lineno"], at["end_col_offset"])
    )
