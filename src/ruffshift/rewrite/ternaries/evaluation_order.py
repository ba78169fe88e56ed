"""Whether part of a statement can be evaluated ahead of the statement, with nothing to show for it.

Reading an attribute counts as an effect, since it may be a property, or raise.
"""

from itertools import pairwise

import libcst as cst

from ruffshift.rewrite.ask_ruff import UnsafeError
from ruffshift.rewrite.ternaries.names import Scope
from ruffshift.rewrite.ternaries.parsed import Path, dotted, walk

_OUT_OF_REACH: dict[type, str] = {
    cst.Lambda: "it is in a lambda",
    cst.BaseComp: "it is in a comprehension",
    cst.Param: "it is a default value",
    cst.Annotation: "it is in an annotation",
    cst.Decorator: "it is in a decorator",
    cst.Assert: "it is in an assertion, which Python may skip",
    cst.While: "it is in a loop's condition",
}
_VALUE_FIELDS: dict[type, str] = {
    cst.Assign: "value",
    cst.AnnAssign: "value",
    cst.AugAssign: "value",
    cst.Return: "value",
    cst.Expr: "value",
    cst.Raise: "exc",
    cst.If: "test",
    cst.For: "iter",
}
_LITERALS = (cst.BaseNumber, cst.SimpleString, cst.Ellipsis)
_OPERANDS = (
    cst.BaseExpression,
    cst.Arg,
    cst.BaseElement,
    cst.BaseDictElement,
    cst.SubscriptElement,
    cst.BaseSlice,
    cst.ComparisonTarget,
)
_ACTIONS = (cst.Call, cst.Await, cst.Yield, cst.NamedExpr, cst.BaseComp)
REORDERS = "taking it out of its statement would change the order of evaluation"


def evaluated_before(path: Path) -> list[cst.CSTNode]:
    """What runs ahead of the end of `path`, which must itself run exactly once."""
    for node in path[:-1]:
        for kind, reason in _OUT_OF_REACH.items():
            if isinstance(node, kind):
                raise UnsafeError(reason)
    statement = path[0]
    if path[1] is not getattr(statement, _VALUE_FIELDS.get(type(statement), ""), None):
        raise UnsafeError("no statement can take its place there")
    earlier: list[cst.CSTNode] = [statement.target] if isinstance(statement, cst.AugAssign) else []
    for parent, child in pairwise(path[1:]):
        operands = _operands(parent)
        if child not in operands:
            raise UnsafeError("no statement can take its place there")
        position = operands.index(child)
        always = 2 if isinstance(parent, cst.Comparison) else 1
        lazy = isinstance(parent, cst.BooleanOperation | cst.IfExp | cst.Comparison)
        if lazy and position >= always:
            raise UnsafeError("it is evaluated only on some paths through its statement")
        earlier += operands[:position]
    return earlier


def require_movable(path: Path, scope: Scope) -> None:
    """Refuse unless all that runs ahead of the end of `path` neither causes nor sees an effect."""
    callees = [node.func for node in path if isinstance(node, cst.Call)]
    for node in evaluated_before(path):
        if not is_inert(node, scope) and not (node in callees and _is_fixed(node, scope)):
            raise UnsafeError(REORDERS)


def _is_fixed(callee: cst.CSTNode, scope: Scope) -> bool:
    names = dotted(callee)
    return len(names) == 2 and scope.is_steady(names[0]) and scope.is_fixed_lookup(*names)


def acts(node: cst.CSTNode) -> bool:
    """Whether it does more than read and compare."""
    return any(isinstance(part, _ACTIONS) or _unpacks(part) for part in walk(node))


def is_inert(node: cst.CSTNode, scope: Scope) -> bool:
    if isinstance(node, _LITERALS):
        return True
    if isinstance(node, cst.Name):
        return scope.is_steady(node.value)
    if isinstance(node, cst.UnaryOperation):
        return isinstance(node.expression, _LITERALS) or is_identity_test(node.expression, scope)
    holders = (cst.Arg, cst.Element, cst.DictElement, cst.Tuple, cst.List, cst.ConcatenatedString)
    if isinstance(node, (*holders, cst.SubscriptElement, cst.Index)) and not _unpacks(node):
        return all(is_inert(operand, scope) for operand in _operands(node))
    return is_identity_test(node, scope)


def is_identity_test(node: cst.CSTNode, scope: Scope) -> bool:
    """Such as `x is None`. Even a bare `x`, as a condition, may run a `__bool__`."""
    return (
        isinstance(node, cst.Comparison)
        and is_inert(node.left, scope)
        and all(
            isinstance(target.operator, cst.Is | cst.IsNot) and is_inert(target.comparator, scope)
            for target in node.comparisons
        )
    )


def _unpacks(node: cst.CSTNode) -> bool:
    starred = isinstance(node, cst.StarredElement | cst.StarredDictElement)
    return starred or (isinstance(node, cst.Arg | cst.Index) and bool(node.star))


def _operands(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The children that are evaluated, in the order in which they are."""
    if isinstance(node, cst.IfExp):
        return [node.test, node.body, node.orelse]
    if isinstance(node, cst.Call):
        by_name = [arg for arg in node.args if arg.keyword or arg.star == "**"]
        return [node.func, *(arg for arg in node.args if arg not in by_name), *by_name]
    if isinstance(node, cst.Arg | cst.Attribute | cst.NamedExpr):
        return [node.value]
    return [child for child in node.children if isinstance(child, _OPERANDS)]
