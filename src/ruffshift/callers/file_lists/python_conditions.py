"""Which files a condition in a Python script keeps out, as `not path.startswith("old/")` does."""

import fnmatch
import re
from collections.abc import Mapping

import libcst as cst

from ruffshift.callers.command import UNKNOWN, NameFilter
from ruffshift.callers.kinds.python_module import (
    Part,
    PythonModule,
    called_name,
    positional,
    receiver,
)
from ruffshift.callers.kinds.python_values import Values

_KEEP_THE_PATH = ("str", "fspath", "Path", "as_posix")
_EQUAL = (cst.Equal, cst.NotEqual)
_CONTAINS = (cst.In, cst.NotIn)
# For a piece of a path: the regexes that stand before it and after it.
_WHOLE = ("^", "$")
_PIECES = {
    "name": ("(?:^|/)", "$"),
    "basename": ("(?:^|/)", "$"),
    "dirname": (_WHOLE[0], "/[^/]*$"),
}

_Loops = Mapping[str, cst.BaseExpression]
"""The variables of `any(...)`, each to what it goes through."""


class CertainValues(Values):
    """A parameter's default is not all that it may hold."""

    def choices(self, node: cst.BaseExpression | None) -> list[list[Part]]:
        if node and isinstance(self._module.parents.get(node), cst.Param):
            return [[Part(None)]]
        return super().choices(node)


class Conditions:
    def __init__(self, module: PythonModule, values: Values) -> None:
        self._module = module
        self._values = values

    def filters(
        self, test: cst.BaseExpression, holds: bool, subject: str, loops: _Loops
    ) -> list[NameFilter]:
        """Which files the variable `subject` cannot be, if `test` comes out as `holds`."""
        match test:
            case cst.UnaryOperation(operator=cst.Not(), expression=inner):
                return self.filters(inner, not holds, subject, loops)
            case cst.BooleanOperation(left=left, operator=operator, right=right):
                if isinstance(operator, cst.And) != holds:
                    return []
                sides = (self.filters(side, holds, subject, loops) for side in (left, right))
                return [found for side in sides for found in side]
            case cst.Call(args=[cst.Arg(value=cst.GeneratorExp() | cst.ListComp() as each)]):
                if called_name(test) != ("all" if holds else "any") or each.for_in.ifs:
                    return []
                loops = {**loops, self._module.text(each.for_in.target): each.for_in.iter}
                return self.filters(each.elt, holds, subject, loops)
            case cst.Call(args=[only]) if self._piece(only.value, subject) == _WHOLE:
                if (returned := self._module.returned_by(test)) and returned[0].params.params:
                    function, value = returned
                    return self.filters(value, holds, function.params.params[0].name.value, {})
            case cst.Comparison(comparisons=[cst.ComparisonTarget(operator=operator)]):
                holds ^= isinstance(operator, cst.NotIn | cst.NotEqual)
        if holds:
            return []  # the script may spell its paths in another way, and none would seem to pass
        return [NameFilter(each, keeps=False) for each in self._expressions(test, subject, loops)]

    def _expressions(self, test: cst.BaseExpression, subject: str, loops: _Loops) -> list[str]:
        """Regexes for the paths that pass one test, as if that were written without `not`."""
        if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
            return self._of_comparison(test.left, test.comparisons[0], subject, loops)
        if not isinstance(test, cst.Call):
            return []
        name, arguments = called_name(test), [argument.value for argument in positional(test)]
        if len(arguments) == 1 and (piece := self._piece(receiver(test), subject)):
            texts = self._escaped(arguments[0], loops)
            if name == "startswith":
                rest = "" if piece == _WHOLE else f"[^/]*{piece[1]}"
                return [piece[0] + text + rest for text in texts]
            if name == "endswith":
                return [text + piece[1] for text in texts]
        if (
            len(arguments) == 2
            and name == "fnmatch"
            and self._piece(arguments[0], subject) == _WHOLE
        ):
            patterns = self.strings(arguments[1], loops)
            return [_WHOLE[0] + fnmatch.translate(pattern) for pattern in patterns]
        if len(arguments) == 2 and self._piece(arguments[1], subject) == _WHOLE:
            start = {"re.search": "", "re.match": "^"}.get(self._module.text(test.func))
            if start is not None:
                return [f"{start}(?:{each})" for each in self.strings(arguments[0], loops)]
        return []

    def _of_comparison(
        self, left: cst.BaseExpression, target: cst.ComparisonTarget, subject: str, loops: _Loops
    ) -> list[str]:
        right = target.comparator
        piece = self._piece(left, subject)
        if piece and isinstance(target.operator, _EQUAL + _CONTAINS):
            return [piece[0] + text + piece[1] for text in self._escaped(right, loops)]
        if isinstance(target.operator, _CONTAINS) and self._piece(right, subject) == _WHOLE:
            return [re.escape(text) for text in self.strings(left, loops)]
        if (
            isinstance(target.operator, _CONTAINS)
            and self._module.text(right) == f"{subject}.parts"
        ):
            return [f"(?:^|/){text}(?:/|$)" for text in self._escaped(left, loops)]
        return []

    def _piece(self, node: cst.BaseExpression | None, subject: str) -> tuple[str, str] | None:
        """Which piece of the subject's path it is, if any."""
        match plain_path(node):
            case cst.Name(value=name) if name == subject:
                return _WHOLE
            case cst.Attribute(value=cst.Name(value=name), attr=attribute) if name == subject:
                return _PIECES.get(attribute.value)
            case cst.Call(args=[only]) as call if self._module.text(only.value) == subject:
                return _PIECES.get(called_name(call))
        return None

    def _escaped(self, node: cst.BaseExpression, loops: _Loops) -> list[str]:
        return [re.escape(text) for text in self.strings(node, loops)]

    def strings(self, node: cst.BaseExpression | None, loops: _Loops) -> list[str]:
        """Those that one string, or a collection of them, is sure to hold."""
        choices = []
        for parts in self._values.choices(loops.get(self._module.text(node), node)):
            items: list[cst.BaseExpression | None] = []
            for part in parts:
                if isinstance(part.node, cst.List | cst.Tuple | cst.Set):
                    items += [element.value for element in part.node.elements]
                elif len(parts) == 1 or part.is_item:
                    items.append(part.node)
            texts = map(self._values.strings, items)
            choices.append([each[0] for each in texts if len(each) == 1 and UNKNOWN not in each[0]])
        return [text for text in choices[0] if text and all(text in each for each in choices[1:])]


def plain_path(node: cst.BaseExpression | None) -> cst.BaseExpression | None:
    """The `path` of `str(path)` or `path.as_posix()`."""
    while isinstance(node, cst.Call) and called_name(node) in _KEEP_THE_PATH and len(node.args) < 2:
        node = node.args[0].value if node.args else receiver(node)
    return node
