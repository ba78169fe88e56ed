"""Letting `ast` read a file that is written for a newer Python than the one that is running.

Libcst parses every version, but is many times slower, so only such files come here. The result is
never run or written. It has the same statements on the same rows, with the same names in them.
"""

from collections.abc import Iterator

import libcst as cst

from ruffshift.rewrite.ternaries.parsed import in_brackets, unparse


def in_older_syntax(text: str) -> str | None:
    """None if libcst cannot read the text either."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip() + "\n"
    try:
        older = cst.parse_module(text).visit(_OlderSyntax()).code
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return None
    if older.count("\n") != text.count("\n"):
        return None
    return older


class _OlderSyntax(cst.CSTTransformer):
    """Replaces each piece of newer syntax with a tuple of the expressions in it."""

    def on_visit(self, node: cst.CSTNode) -> bool:
        # A string is replaced whole, because a tuple cannot be one part of it.
        return not isinstance(node, cst.BaseString)

    def on_leave(self, original_node: cst.CSTNode, node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        if isinstance(node, cst.BaseString) and not isinstance(node, cst.SimpleString):
            return self._as_tuple(node)
        if isinstance(node, cst.TypeAlias):
            return cst.Assign([cst.AssignTarget(node.name)], self._as_tuple(node))
        if isinstance(node, cst.FunctionDef) and node.type_parameters:
            returns = node.returns or cst.Annotation(cst.Ellipsis())
            both = [self._as_tuple(node.type_parameters), returns.annotation]
            returns = returns.with_changes(annotation=cst.Tuple(list(map(cst.Element, both))))
            return node.with_changes(type_parameters=None, returns=returns)
        if isinstance(node, cst.ClassDef) and node.type_parameters:
            base = cst.Arg(self._as_tuple(node.type_parameters))
            return node.with_changes(type_parameters=None, bases=[base, *node.bases])
        if isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler) and node.type:
            return node.with_changes(type=in_brackets(node.type))
        return node

    def _as_tuple(self, node: cst.CSTNode) -> cst.Tuple:
        """The expressions in a node, on as many rows as the node takes."""
        elements = []
        for expression in _expressions_in(node):
            older = expression.visit(self)
            assert isinstance(older, cst.BaseExpression)
            elements.append(cst.Element(in_brackets(older)))
        line_breaks = unparse(node).count("\n") - unparse(cst.Tuple(elements)).count("\n")
        padding = cst.SimpleWhitespace("\\\n" * line_breaks)
        return cst.Tuple(elements, lpar=[cst.LeftParen(padding)])


def _expressions_in(node: cst.CSTNode) -> Iterator[cst.BaseExpression]:
    """The outermost expressions below a node."""
    for child in node.children:
        if isinstance(child, cst.BaseExpression):
            yield child
        else:
            yield from _expressions_in(child)
