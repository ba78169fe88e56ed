"""A Python file as libcst sees it: where each node is, and what each name was given."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from functools import lru_cache
from typing import NamedTuple

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from ruffshift.source.source import Source, Span
from ruffshift.source.syntax import parse_or_raise
from ruffshift.text import BOM

OPTION_IN_A_STRING = re.compile(r"""f?["'] ?--?[a-zA-Z]""")
_MAX_DEFINITIONS = 16
_SCOPES = (cst.FunctionDef, cst.Lambda, cst.Module)
_SUITES = (cst.IndentedBlock, cst.SimpleStatementSuite, cst.Module)
_LAYOUT = (cst.BaseParenthesizableWhitespace, cst.TrailingWhitespace, cst.EmptyLine, cst.Comma)
_OTHER_MUTATIONS = ("insert", "remove", "pop", "clear", "reverse", "sort", "update", "add")


class Part(NamedTuple):
    """A variable's value is the sum of some of these."""

    node: cst.BaseExpression | None  # None if only running the file would tell
    is_item: bool = False  # it is appended to a list
    may_be_an_option: bool = False  # for one that is not known


class _Binding(NamedTuple):
    place: cst.CSTNode  # it holds from the end of this
    options: list[Part]  # a loop gives one for each item
    adds: bool = False


@lru_cache(maxsize=32)  # a migration reads each caller several times
def parse(text: str) -> "PythonModule | None":
    # Both replacements keep every offset true.
    code = text.encode(errors="replace").decode().replace(BOM, "\f", text.startswith(BOM))
    if _nests_too_deeply(code):
        return None
    try:
        return PythonModule(text, cst.parse_module(code))
    except (SyntaxError, cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return None


def _nests_too_deeply(code: str) -> bool:
    """Python's own parser says so, where libcst's would crash the process."""
    try:
        parse_or_raise(code)
    except SyntaxError as error:  # otherwise it may only be for a newer Python
        return "too many" in error.msg
    except (RecursionError, MemoryError, ValueError):
        return True
    return False


def _parents_in(module: cst.Module) -> dict[cst.CSTNode, cst.CSTNode]:
    """Libcst's own provider is several times slower, as it also copies every space and comma."""
    parents = {}
    pending: list[cst.CSTNode] = [module]
    while pending:
        node = pending.pop()
        for field in fields(node):
            value = getattr(node, field.name)
            for child in value if isinstance(value, list | tuple) else [value]:
                if isinstance(child, cst.CSTNode) and not isinstance(child, _LAYOUT):
                    parents[child] = node
                    pending.append(child)
    return parents


def called_name(call: cst.Call) -> str:
    """`run`, for both `run()` and `session.run()`."""
    function = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
    return function.value if isinstance(function, cst.Name) else ""


def receiver(call: cst.Call) -> cst.BaseExpression | None:
    return call.func.value if isinstance(call.func, cst.Attribute) else None


def positional(call: cst.Call) -> list[cst.Arg]:
    return [argument for argument in call.args if not argument.keyword and argument.star != "**"]


def keyword(call: cst.Call, *names: str) -> cst.BaseExpression | None:
    for argument in call.args:
        if argument.keyword and argument.keyword.value in names:
            return argument.value
    return None


class PythonModule:
    def __init__(self, text: str, module: cst.Module) -> None:
        self.source = Source(text)
        wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
        self._places = wrapper.resolve(PositionProvider)
        self.parents = _parents_in(module)
        self.nodes = sorted(self.parents, key=self.span)
        self.calls = [node for node in self.nodes if isinstance(node, cst.Call)]
        self._returns = [node for node in self.nodes if isinstance(node, cst.Return)]
        self.moves = [call for call in self.calls if called_name(call) in ("chdir", "cd")]
        self._given_options = set()  # the names of functions
        for call in self.calls:
            if any(
                OPTION_IN_A_STRING.match(self.text(each.value).lstrip("[(")) for each in call.args
            ):
                self._given_options.add(called_name(call))
        self._bindings: dict[tuple[cst.CSTNode, str], list[_Binding]] = defaultdict(list)
        self._names: dict[str, list[cst.Name]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, cst.Name):
                self._names[node.value].append(node)
                if binding := self._binding(node):
                    self._bindings[self.scope(node), node.value].append(binding)

    def span(self, node: cst.CSTNode) -> Span:
        """Without the node's own round brackets."""
        place = self._places[node]
        start = self.source.offset(place.start.line, place.start.column + 1)
        return Span(start, self.source.offset(place.end.line, place.end.column + 1))

    def outer_span(self, node: cst.BaseExpression) -> Span:
        if not node.lpar:
            return self.span(node)
        return Span(self.span(node.lpar[0]).start, self.span(node.rpar[-1]).end)

    def text(self, node: cst.CSTNode | None) -> str:
        return self.source[self.span(node)] if node else ""

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope(self, node: cst.CSTNode) -> cst.CSTNode:
        return next(each for each in self.ancestors(node) if isinstance(each, _SCOPES))

    def suite(self, node: cst.CSTNode) -> cst.CSTNode:
        return next(each for each in self.ancestors(node) if isinstance(each, _SUITES))

    def returned_by(self, call: cst.Call) -> tuple[cst.FunctionDef, cst.BaseExpression] | None:
        """For a function of this file's that has one `return`."""
        name = self.text(call.func)
        found = []
        for node in self._returns:
            function = self.scope(node)
            if isinstance(function, cst.FunctionDef) and function.name.value == name and node.value:
                found.append((function, node.value))
        return found[0] if len(found) == 1 else None

    def calls_in(self, node: cst.CSTNode) -> list[cst.Call]:
        start, end = self.span(node)
        first = bisect_left(self.calls, Span(start, start), key=self.span)
        return self.calls[first : bisect_left(self.calls, Span(end, end), key=self.span)]

    def shared_variable_at(self, offset: int) -> str | None:
        """The one that the statement there sets, if other modules can import it."""
        for (scope, name), bindings in self._bindings.items():
            spans = [self.span(each.place) for each in bindings if isinstance(scope, cst.Module)]
            if any(start <= offset <= end for start, end in spans):
                return name
        return None

    def optional_commas(self) -> Iterator[int]:
        """Where a comma follows the last item of a call, a list or a tuple, and need not."""
        for node in self.nodes:
            items = getattr(node, "args", ()) or getattr(node, "elements", ())
            is_needed = isinstance(node, cst.Tuple) and len(items) == 1
            if items and not is_needed and isinstance(items[-1].comma, cst.Comma):
                yield self.source.masked.index(",", self.span(items[-1].value).end)

    def is_assigned_in(self, name: str, node: cst.CSTNode) -> bool:
        bindings = self._bindings.get((self.scope(node), name), [])
        return any(node in self.ancestors(binding.place) for binding in bindings)

    def later_uses(self, name: cst.Name) -> list[cst.Name]:
        """Up to where it is next assigned."""
        found = []
        scope = self.scope(name)
        for other in self._names[name.value]:
            if self.span(other) > self.span(name) and scope in self.ancestors(other):
                is_assigned = isinstance(self.parents[other], cst.AssignTarget)
                if is_assigned and self.suite(other) is self.suite(name):
                    break
                found.append(other)
        return found

    def definitions(self, name: cst.Name) -> list[list[Part]]:
        """Each value that it may have where it is used."""
        found: list[list[Part]] = []
        around = set(self.ancestors(name))
        for binding in self._bindings_before(name):
            values = [[option] for option in binding.options]
            if binding.adds:
                values = [[*earlier, binding.options[0]] for earlier in found]
            if self.suite(binding.place) not in around:  # it may not have run
                values = found + values
            found = values
            if len(found) > _MAX_DEFINITIONS:
                return [[Part(None)]]
        return found or [[Part(None)]]

    def _bindings_before(self, name: cst.Name) -> list[_Binding]:
        own_scope = self.scope(name)
        for scope in self.ancestors(name):
            bindings = self._bindings.get((scope, name.value))
            if bindings and scope is own_scope:
                start = self.span(name).start
                return [each for each in bindings if self.span(each.place).end <= start]
            if bindings:
                return bindings
        return []

    def _binding(self, name: cst.Name) -> _Binding | None:
        parent = self.parents[name]
        above = self.parents.get(parent)
        if isinstance(parent, cst.AssignTarget) and isinstance(above, cst.Assign):
            return _Binding(above, [Part(above.value)])
        if isinstance(parent, cst.AnnAssign) and parent.target is name:
            return _Binding(parent, [Part(parent.value)])
        if isinstance(parent, cst.AugAssign) and parent.target is name:
            if isinstance(parent.operator, cst.AddAssign):
                return _Binding(parent, [Part(parent.value)], adds=True)
            return _Binding(parent, [Part(None)])
        if isinstance(parent, cst.Param) and parent.name is name:
            if self._is_given_an_option(parent):
                return _Binding(parent, [Part(None, may_be_an_option=True)])
            return _Binding(parent, [Part(parent.default)])
        if isinstance(parent, cst.For) and parent.target is name:
            return _Binding(parent.iter, self.items(parent.iter))
        if isinstance(above, cst.Call) and receiver(above) is name:
            method = called_name(above)
            if method in ("append", "extend") and len(above.args) == 1:
                return _Binding(above, [Part(above.args[0].value, method == "append")], adds=True)
            if method in _OTHER_MUTATIONS:
                return _Binding(above, [Part(None)])
        if self._is_another_target(name):
            return _Binding(name, [Part(None)])
        return None

    def _is_given_an_option(self, parameter: cst.Param) -> bool:
        """By some call of its function in this file, as in `sort("--check")`."""
        function = self.scope(parameter)
        if not isinstance(function, cst.FunctionDef):
            return False
        return function.name.value in self._given_options

    def _is_another_target(self, node: cst.CSTNode) -> bool:
        """As in `a, b = pair`, `a[0] = item` and `with file as a`."""
        parent = self.parents[node]
        while isinstance(parent, cst.BaseElement | cst.Tuple | cst.List | cst.Subscript):
            node, parent = parent, self.parents[parent]
        return isinstance(parent, cst.AsName) or getattr(parent, "target", None) is node

    def items(self, iterable: cst.BaseExpression) -> list[Part]:
        node: cst.BaseExpression | None = iterable
        if isinstance(iterable, cst.Name):
            definitions = self.definitions(iterable)
            if len(definitions) == 1 and len(definitions[0]) == 1:
                node = definitions[0][0].node
        if not isinstance(node, cst.List | cst.Tuple):
            return [Part(None)]
        return [Part(item.value if type(item) is cst.Element else None) for item in node.elements]
