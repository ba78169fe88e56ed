"""What a rule's function is given."""

import ast
from itertools import pairwise
from typing import NamedTuple, TypeVar

from ruffshift.model import Finding
from ruffshift.reformat.risks.code import Code, Function
from ruffshift.reformat.risks.other_files import OtherFiles
from ruffshift.source.syntax import last_name

_Node = TypeVar("_Node", bound=ast.AST)
_EXPECTS_AN_ERROR = (
    "raises",
    "assertRaises",
    "warns",
    "assertWarns",
    "deprecated_call",
    "suppress",
)


class Site(NamedTuple):
    code: Code
    finding: Finding
    others: OtherFiles

    @property
    def is_unsafe(self) -> bool:
        """By ruff's own rating."""
        return self.finding.fix == "unsafe"

    @property
    def offset(self) -> int:
        return self.offset_of(self.finding.row, self.finding.column)

    def offset_of(self, row: int, column: int) -> int:
        return self.code.source.offset(self.code.row(self.finding.cell, row), column)

    def nearest(self, *kinds: type[_Node]) -> _Node | None:
        for node in self.code.nodes_at(self.finding):
            if isinstance(node, kinds):
                return node
        return None

    def expects_an_error(self) -> bool:
        """Whether a `try` or a `pytest.raises` of the same function is around the finding."""
        nodes = self.code.nodes_at(self.finding)
        for inner, outer in pairwise(nodes):
            if isinstance(outer, Function):
                break
            if isinstance(outer, ast.Try) and outer.handlers and inner in outer.body:
                return True
            if isinstance(outer, ast.With) and any(map(_catches, outer.items)):
                return True
        return False


def _catches(item: ast.withitem) -> bool:
    manager = item.context_expr
    return isinstance(manager, ast.Call) and last_name(manager.func).startswith(_EXPECTS_AN_ERROR)
