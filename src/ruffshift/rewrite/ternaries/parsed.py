"""One statement as libcst sees it, with each node's place in the text."""

from collections.abc import Iterator

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from ruffshift.rewrite.ask_ruff import UnsafeError, frame
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.source.source import Source, Span

Path = list[cst.CSTNode]
"""A statement, then each node on the way down to one of its expressions."""


class Parsed:
    def __init__(self, code: str, layout: LineWidth) -> None:
        self.code = code
        self.source = Source(code)
        self.indent = indent_of(code)
        self.step = layout.step(self.indent)
        around = frame(code, layout)
        try:
            module = cst.parse_module(around.around(code))
        except (cst.ParserSyntaxError, cst.CSTValidationError):
            raise UnsafeError("libcst cannot parse it") from None
        self._places = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._head_rows = around.head.count("\n")
        if self.source.masked.split(maxsplit=1)[0] == "elif":
            raise UnsafeError("nothing can be put ahead of an `elif`")
        self.statement = next(
            (
                node
                for node in walk(module)
                if isinstance(node, cst.BaseSmallStatement | cst.BaseCompoundStatement)
                and self._places[node].start.line > self._head_rows
            ),
            module,
        )

    def span(self, node: cst.CSTNode) -> Span:
        """Where an expression is, without its own brackets."""
        place = self._places[node]
        start, end = (
            self.source.offset(point.line - self._head_rows, point.column + 1)
            for point in (place.start, place.end)
        )
        return Span(start, end)

    def outer_span(self, node: cst.CSTNode) -> Span:
        if not isinstance(node, cst.BaseExpression) or not node.lpar:
            return self.span(node)
        return Span(self.span(node.lpar[0]).start, self.span(node.rpar[-1]).end)

    def text(self, node: cst.CSTNode) -> str:
        return self.source[self.span(node)]

    def paths(self) -> Iterator[Path]:
        """The path to each node of the statement, outer nodes first."""
        pending: list[Path] = [[self.statement]]
        while pending:
            path = pending.pop()
            yield path
            children = [c for c in path[-1].children if not isinstance(c, cst.BaseSuite)]
            pending += ([*path, child] for child in reversed(children))

    def ternary_at(self, span: Span) -> tuple[Path, cst.IfExp]:
        """The first and outermost ternary in a span, and the path to it."""
        found = [
            (path, node)
            for path in self.paths()
            if isinstance(node := path[-1], cst.IfExp)
            and span.start <= self.span(node).start < span.end
        ]
        if not found:
            raise UnsafeError("no statement can take its place there")
        return found[0]


def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield node
    for child in node.children:
        yield from walk(child)


def dotted(node: cst.CSTNode) -> list[str]:
    """The names in a plain chain such as `a.b.c`, or nothing for another expression."""
    if isinstance(node, cst.Attribute):
        owner = dotted(node.value)
        return [*owner, node.attr.value] if owner else []
    return [node.value] if isinstance(node, cst.Name) else []


def arms(ternary: cst.IfExp) -> list[tuple[cst.BaseExpression | None, cst.BaseExpression]]:
    """Each condition of a chain of ternaries with its value. The last value has no condition."""
    rest = ternary.orelse
    return [
        (ternary.test, ternary.body),
        *(arms(rest) if isinstance(rest, cst.IfExp) else [(None, rest)]),
    ]
