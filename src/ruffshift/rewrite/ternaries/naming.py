"""Whether a value may be put in a variable, with nothing to show for it."""

import libcst as cst

from ruffshift.rewrite.statements import UnsafeError
from ruffshift.rewrite.ternaries.parsed import NodePath, dotted

# They give a number or a text, and nobody can tell when that is freed.
_PLAIN_RESULTS = ("bool", "float", "format", "int", "isinstance", "len", "repr", "str")
_PLAIN = (cst.BaseNumber, cst.BaseString, cst.Ellipsis)
_MAKERS = (cst.Call, cst.Await, cst.Yield, cst.BaseComp, cst.Lambda, cst.BinaryOperation, cst.Slice)


def require_nameable(path: NodePath) -> None:
    value = path[-1]
    if _may_make_an_object(value):
        raise UnsafeError("in a variable, the object that it makes would live longer")
    if _tests_truth_of(path[-2], value) and _tests_its_own_result(value):
        raise UnsafeError("in a variable, its truth would be tested twice")


def _may_make_an_object(node: cst.CSTNode) -> bool:
    """An attribute or an item is taken to be held by its owner already."""
    if _is_plain(node):
        return False
    if isinstance(node, _MAKERS):
        return True
    if isinstance(node, cst.IfExp):
        return _may_make_an_object(node.body) or _may_make_an_object(node.orelse)
    if isinstance(node, cst.Index):  # the key is not kept
        return False
    return any(map(_may_make_an_object, node.children))


def _is_plain(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.BinaryOperation):
        is_formatting = isinstance(node.left, cst.BaseString) and isinstance(
            node.operator, cst.Modulo
        )
        return is_formatting or (_is_plain(node.left) and _is_plain(node.right))
    if isinstance(node, cst.Call):
        if isinstance(node.func, cst.Attribute):
            return _is_plain(node.func.value)
        return ".".join(dotted(node.func)) in _PLAIN_RESULTS
    return isinstance(node, _PLAIN) or _is_negation(node)


def _is_negation(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not)


def _tests_truth_of(parent: cst.CSTNode, child: cst.CSTNode) -> bool:
    if isinstance(parent, cst.If | cst.IfExp):
        return parent.test is child
    return isinstance(parent, cst.BooleanOperation) or _is_negation(parent)


def _tests_its_own_result(node: cst.CSTNode) -> bool:
    """In a condition, Python reuses the answer that `a or b` and `a < b < c` already have."""
    if isinstance(node, cst.IfExp):
        return _tests_its_own_result(node.body) or _tests_its_own_result(node.orelse)
    if isinstance(node, cst.UnaryOperation) and _is_negation(node):
        return _tests_its_own_result(node.expression)
    if isinstance(node, cst.Comparison):
        return len(node.comparisons) > 1
    return isinstance(node, cst.BooleanOperation)
