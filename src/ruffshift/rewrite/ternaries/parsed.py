"""One statement as libcst sees it, with each node's place in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from ruffshift.rewrite.statements import UnsafeError, frame_for
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.source.source import Source, Span

NO_PLACE = "no statement can take its place there"

NodePath = list[cst.CSTNode]
"""A statement, then each node on the way down to one of its expressions."""


class ParsedStatement:
    def __init__(self, code: str, width: LineWidth) -> None:
        self.code = code
        self.width = width
        self.source = Source(code)
        self.indent = indent_of(code)
        self.inner_indent = self.indent + width.step(self.indent)
        frame = frame_for(code, width)
        try:
            module = cst.parse_module(frame.module)
        except (cst.ParserSyntaxError, cst.CSTValidationError):
            raise UnsafeError("libcst cannot parse it") from None
        if self.source.masked.split()[0] == "elif":
            raise UnsafeError("nothing can be put ahead of an `elif`")
        self._places = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._head_rows = len(frame.head)
        self.statement = self._first_statement(module)

    def _first_statement(self, module: cst.Module) -> cst.CSTNode:
        for node in walk(module):
            is_statement = isinstance(node, cst.BaseSmallStatement | cst.BaseCompoundStatement)
            if is_statement and self._places[node].start.line > self._head_rows:
                return node
        return module

    def span(self, node: cst.CSTNode) -> Span:
        """Where an expression is, without its own brackets."""
        place = self._places[node]
        start = self.source.offset(place.start.line - self._head_rows, place.start.column + 1)
        end = self.source.offset(place.end.line - self._head_rows, place.end.column + 1)
        return Span(start, end)

    def outer_span(self, node: cst.CSTNode) -> Span:
        if not isinstance(node, cst.BaseExpression) or not node.lpar:
            return self.span(node)
        return Span(self.span(node.lpar[0]).start, self.span(node.rpar[-1]).end)

    def text(self, node: cst.CSTNode) -> str:
        return self.source[self.span(node)]

    def words(self, node: cst.CSTNode) -> list[str]:
        return re.findall(r"\w+", self.text(node))

    def paths(self) -> Iterator[NodePath]:
        """The path to each node of the statement, outer nodes first."""
        pending: list[NodePath] = [[self.statement]]
        while pending:
            path = pending.pop()
            yield path
            for child in reversed(path[-1].children):
                if not isinstance(child, cst.BaseSuite):
                    pending.append([*path, child])

    def ternary_at(self, span: Span) -> tuple[NodePath, cst.IfExp]:
        """The first and outermost ternary in a span, and the path to it."""
        for path in self.paths():
            node = path[-1]
            if isinstance(node, cst.IfExp) and span.start <= self.span(node).start < span.end:
                return path, node
        raise UnsafeError(NO_PLACE)


class Arms(NamedTuple):
    """A chain of ternaries. There is one more value than there are tests."""

    tests: list[cst.BaseExpression]
    values: list[cst.BaseExpression]


def arms_of(ternary: cst.BaseExpression) -> Arms:
    arms = Arms([], [])
    while isinstance(ternary, cst.IfExp):
        arms.tests.append(ternary.test)
        arms.values.append(ternary.body)
        ternary = ternary.orelse
    arms.values.append(ternary)
    return arms


def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield node
    for child in node.children:
        yield from walk(child)


def dotted(node: cst.CSTNode) -> list[str]:
    """The names in a plain chain such as `a.b.c`, or nothing for another expression."""
    if isinstance(node, cst.Name):
        return [node.value]
    if isinstance(node, cst.Attribute):
        owner = dotted(node.value)
        if owner:
            return [*owner, node.attr.value]
    return []


def unparse(node: cst.CSTNode) -> str:
    return cst.Module([]).code_for_node(node)


def in_brackets(node: cst.BaseExpression) -> cst.BaseExpression:
    if node.lpar:
        return node
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
