"""Comparisons whose result may be an object: an ORM's filter, or an array's mask."""

import ast

from ruffshift.reformat.risks.code import Code, Site


def outside_a_condition(site: Site) -> str | None:
    comparison = site.nearest(ast.Compare)
    if comparison and _is_condition(site.code, comparison):
        return None
    return "it is not plainly a condition, so it may build a query or a mask"


def _is_condition(code: Code, node: ast.AST) -> bool:
    """Whether Python takes its truth value, and drops the object."""
    match parent := code.parents[node]:
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test):
            return node is test
        case ast.comprehension(ifs=tests):
            return node in tests
        case ast.UnaryOp(ast.Not()) | ast.match_case():
            return True
        case ast.BoolOp():
            return _is_condition(code, parent)
    return False
