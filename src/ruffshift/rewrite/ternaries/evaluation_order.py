"""Whether part of a statement can be evaluated ahead of the statement, with nothing to show for it.

Reading an attribute counts as an effect, since it may be a property, or raise.
"""

from itertools import pairwise

import libcst as cst

from ruffshift.rewrite.statements import UnsafeError
from ruffshift.rewrite.ternaries.names import Surroundings
from ruffshift.rewrite.ternaries.parsed import NO_PLACE, NodePath, dotted, walk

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
_CONTAINERS = (
    cst.Arg,
    cst.Element,
    cst.DictElement,
    cst.Tuple,
    cst.List,
    cst.ConcatenatedString,
    cst.SubscriptElement,
    cst.Index,
)
_ACTIONS = (cst.Call, cst.Await, cst.Yield, cst.NamedExpr, cst.BaseComp)
REORDERS = "taking it out of its statement would change the order of evaluation"


def evaluated_before(path: NodePath) -> list[cst.CSTNode]:
    """What runs ahead of the end of `path`, which must itself run exactly once."""
    for node in path[:-1]:
        for kind, reason in _OUT_OF_REACH.items():
            if isinstance(node, kind):
                raise UnsafeError(reason)
    statement = path[0]
    field = _VALUE_FIELDS.get(type(statement))
    if field is None or path[1] is not getattr(statement, field):
        raise UnsafeError(NO_PLACE)

    earlier: list[cst.CSTNode] = []
    if isinstance(statement, cst.AugAssign):
        earlier.append(statement.target)
    for parent, child in pairwise(path[1:]):
        operands = _operands(parent)
        if child not in operands:
            raise UnsafeError(NO_PLACE)
        position = operands.index(child)
        if _may_skip(parent, position):
            raise UnsafeError("it is evaluated only on some paths through its statement")
        earlier += operands[:position]
    return earlier


def _may_skip(parent: cst.CSTNode, position: int) -> bool:
    """Whether an expression can have its value without the operand at `position`."""
    if isinstance(parent, cst.Comparison):
        return position >= 2
    return isinstance(parent, cst.BooleanOperation | cst.IfExp) and position >= 1


def require_movable(path: NodePath, around: Surroundings) -> None:
    """Refuse unless all that runs ahead of the end of `path` neither causes nor sees an effect."""
    callees = [node.func for node in path if isinstance(node, cst.Call)]
    for node in evaluated_before(path):
        if is_inert(node, around):
            continue
        if node not in callees or not _is_fixed_lookup(node, around):
            raise UnsafeError(REORDERS)


def _is_fixed_lookup(callee: cst.CSTNode, around: Surroundings) -> bool:
    names = dotted(callee)
    if len(names) != 2:
        return False
    owner, attribute = names
    return around.is_steady(owner) and around.is_fixed_lookup(owner, attribute)


def has_effects(node: cst.CSTNode) -> bool:
    """Whether it does more than read and compare."""
    return any(isinstance(part, _ACTIONS) or _unpacks(part) for part in walk(node))


def is_inert(node: cst.CSTNode, around: Surroundings) -> bool:
    """Whether it runs no code, and nothing else in the statement can change its value."""
    if isinstance(node, _LITERALS):
        return True
    if isinstance(node, cst.Name):
        return around.is_steady(node.value)
    if isinstance(node, cst.UnaryOperation):
        return isinstance(node.expression, _LITERALS) or is_identity_test(node.expression, around)
    if isinstance(node, _CONTAINERS) and not _unpacks(node):
        return all(is_inert(operand, around) for operand in _operands(node))
    return is_identity_test(node, around)


def is_identity_test(node: cst.CSTNode, around: Surroundings) -> bool:
    """Such as `x is None`. Even a bare `x`, as a condition, may run a `__bool__`."""
    if not isinstance(node, cst.Comparison) or not is_inert(node.left, around):
        return False
    for target in node.comparisons:
        if not isinstance(target.operator, cst.Is | cst.IsNot):
            return False
        if not is_inert(target.comparator, around):
            return False
    return True


def _unpacks(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Arg | cst.Index):
        return bool(node.star)
    return isinstance(node, cst.StarredElement | cst.StarredDictElement)


def _operands(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The children that are evaluated, in the order in which they are."""
    if isinstance(node, cst.IfExp):
        return [node.test, node.body, node.orelse]
    if isinstance(node, cst.Call):
        by_name = [arg for arg in node.args if arg.keyword or arg.star == "**"]
        by_position = [arg for arg in node.args if arg not in by_name]
        return [node.func, *by_position, *by_name]
    if isinstance(node, cst.Arg | cst.Attribute | cst.NamedExpr):
        return [node.value]
    return [child for child in node.children if isinstance(child, _OPERANDS)]
