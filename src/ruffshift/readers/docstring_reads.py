"""Where a module reads `__doc__`: whose docstring it reads, and how much of it matters there."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from operator import itemgetter, methodcaller
from typing import Any, NamedTuple

from ruffshift.source.syntax import last_name, parse
from ruffshift.text import line_start

View = Callable[[str], object]
"""What a reader makes of a docstring's value."""

_Step = Callable[[Any], Any]
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_HELP_KEYWORDS = ("description", "epilog", "help", "long_description", "short_help")
_KEEPS_HELP_LAYOUT = re.compile(r"Raw(?:Text|Description)HelpFormatter")
_SETS_ONE = re.compile(r"[ \t]*+(?>\w++\.)++__doc__ = [^;\r\n]{0,500}+(?![^\r\n])")
_SAME_OBJECT = ("__class__", "__func__", "__wrapped__")
_ONLY_TESTED = ("isinstance", "bool", "hasattr")
_PURE_METHODS = ("strip", "lstrip", "rstrip", "split", "splitlines", "partition", "startswith")


class Whose(Enum):
    MODULE = auto()  # the reader's own
    NAMED = auto()  # a module's or a definition's
    DECORATED = auto()  # whatever has this decorator
    SUBCLASS = auto()  # this class, or one that derives from it
    MEMBER = auto()  # any definition in this class


class Read(NamedTuple):
    whose: Whose
    name: str
    view: View
    is_shared: bool = False  # whether it can be in another file
    owner: str = ""  # for `owner.name.__doc__`
    origin: str = ""  # for `from origin import name`

    def reaches(self, module: str, names: tuple[str, ...], header: str, is_own: bool) -> bool:
        """`names` lead to a definition, and `header` is its decorators and its first line."""
        match self.whose:
            case Whose.MODULE:
                return not names
            case Whose.DECORATED:
                return bool(re.search(rf"(?m)^@(?:[\w.]*\.)?{self.name}\b", header))
            case Whose.SUBCLASS:
                if is_own and names[-1:] == (self.name,):
                    return True
                return bool(re.search(rf"(?ms)^class +\w+\b.*\b{self.name}\b", header))
            case Whose.MEMBER:
                return names[-2:-1] == (self.name,)
        if not names:
            return self.name == module and not is_own
        # A method is reached through its class, or through an object that has another name.
        if len(names) > 1 and not is_own and self.owner != names[-2]:
            return False
        return names[-1] == self.name


def exact(value: str) -> str:
    return value


def _cleaned(value: str) -> str:
    return re.sub(r"(?m)(?<![ \t])[ \t]+$", "", inspect.cleandoc(value)).strip()


def reads_in(text: str) -> list[Read]:
    if "getdoc(" not in text and not _may_read(text):
        return []
    return _parsed_reads(text)


def _may_read(text: str) -> bool:
    """What a line takes from one docstring for another is no read."""
    offset = text.find("__doc__")
    while offset >= 0:
        setter = _SETS_ONE.match(text, line_start(text, offset))
        if setter is None or setter.end() <= offset:
            return True
        offset = text.find("__doc__", setter.end())
    return False


@lru_cache(maxsize=256)
def _parsed_reads(text: str) -> list[Read]:
    tree = parse(text)
    if tree is None:  # it may be for a newer Python
        return [Read(Whose.MODULE, "", exact)]
    return list(_Module(tree, text).reads())


class _Module:
    def __init__(self, tree: ast.Module, text: str) -> None:
        self._reflows_help = not _KEEPS_HELP_LAYOUT.search(text)
        self._parents: dict[ast.AST, ast.AST] = {}
        self._imported: dict[str, str] = {}  # to its name where it comes from
        self._origins: dict[str, str] = {}  # to the last name of the module that it comes from
        self._defined: set[str] = set()
        self._setters: set[ast.AST] = set()  # all that is around an assignment to a `__doc__`
        self._instantiated: dict[str, set[str]] = {}  # the classes that each variable may hold
        nodes: list[ast.AST] = [tree]
        for node in nodes:
            if type(node) is ast.Name and node.id != "__doc__":  # which half of them are
                continue
            for child in ast.iter_child_nodes(node):
                self._parents[child] = node
                nodes.append(child)
            match node:
                case ast.Name("__doc__", ast.Store()) | ast.Attribute(_, "__doc__", ast.Store()):
                    self._setters.update(self._around(node))
                case ast.alias(name, alias):
                    self._imported[alias or name.partition(".")[0]] = name
                case ast.ImportFrom(str(module), aliases):
                    for each in aliases:
                        self._origins[each.asname or each.name] = module.split(".")[-1]
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                    self._defined.add(name)
                case ast.Assign([target], ast.Call(ast.Name(name))) if name[0].isupper():
                    self._instantiated.setdefault(last_name(target), set()).add(name)

    def reads(self) -> Iterator[Read]:
        for node in self._parents:
            view: View | None = None
            match node:
                case ast.Name("__doc__", ast.Load()):
                    if view := self._view(node):
                        yield self._own(node, view)
                    continue
                case ast.Attribute(holder, "__doc__", ast.Load()):
                    view = self._view(node)
                case ast.Call(ast.Name("getattr"), [holder, ast.Constant("__doc__"), *_]):
                    view = self._view(node)
                case ast.Call(function, [holder]) if last_name(function) == "getdoc":
                    view = _cleaned
                case ast.alias("__doc__", str(alias)) if alias in self._origins:
                    yield Read(Whose.NAMED, self._origins[alias], exact, is_shared=True)
                case ast.Subscript(holder, ast.Constant("__doc__"), ast.Load()) | ast.Call(
                    ast.Attribute(holder, "get"), [ast.Constant("__doc__"), *_]
                ):
                    if seen := self._view(node):
                        yield from self._of_a_namespace(holder, seen)
            if view:
                yield from self._of(holder, view)

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def _own(self, node: ast.AST, view: View) -> Read:
        """A bare `__doc__` is the module's, except straight inside a class."""
        for outer in self._around(node):
            if isinstance(outer, ast.ClassDef) and ast.get_docstring(outer):
                return Read(Whose.NAMED, outer.name, view)
            if isinstance(outer, _Function):
                break
        return Read(Whose.MODULE, "", view)

    def _of_a_namespace(self, holder: ast.expr, view: View) -> Iterator[Read]:
        """A module's own, or the one that a metaclass gets."""
        if isinstance(holder, ast.Call) and last_name(holder.func) == "globals":
            yield Read(Whose.MODULE, "", view)
            return
        for outer in self._around(holder):
            if isinstance(outer, ast.ClassDef):
                yield Read(Whose.SUBCLASS, outer.name, view, is_shared=True)

    def _of_an_import(self, name: str, view: View) -> Read:
        own_name = self._imported[name].split(".")[-1]
        return Read(Whose.NAMED, own_name, view, True, origin=self._origins.get(name, ""))

    def _of(self, holder: ast.expr, view: View) -> Iterator[Read]:
        classes = [outer.name for outer in self._around(holder) if isinstance(outer, ast.ClassDef)]
        match holder:
            case ast.Subscript(ast.Attribute(attr="modules")):
                yield Read(Whose.MODULE, "", view)
            case (
                ast.Name("self" | "cls")
                | ast.Attribute(ast.Name("self"), "__class__")
                | ast.Call(ast.Name("type"), [ast.Name("self")])
            ) if classes:
                yield Read(Whose.SUBCLASS, classes[0], view, is_shared=True)
            case ast.Call(ast.Name("getattr"), [ast.Name("self" | "cls"), *_]) if classes:
                yield Read(Whose.MEMBER, classes[0], view)
            case ast.Call(ast.Name("getattr"), [owner, *_]) if last_name(owner):
                yield Read(Whose.MEMBER, last_name(owner), view, is_shared=True)
            case ast.Name(name) if name in self._defined:
                yield Read(Whose.NAMED, name, view)
            case ast.Name(name) if name in self._imported:
                yield self._of_an_import(name, view)
            case ast.Attribute(owner, name) if self._is_imported(owner):
                yield Read(Whose.NAMED, name, view, True, last_name(owner))
            case ast.Attribute(attr=name) if name in self._defined:
                yield Read(Whose.NAMED, name, view)
            case ast.Attribute(attr=name) if name.startswith("__") and name not in _SAME_OBJECT:
                return  # a special method of something that is not known
            case _:
                yield from self._of_a_variable(holder, view)

    def _is_imported(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._imported

    def _of_a_variable(self, holder: ast.expr, view: View) -> Iterator[Read]:
        """It can hold what the code around it decorates, or what this module passes around."""
        for outer in self._around(holder):
            if isinstance(outer, _Function | ast.ClassDef):
                yield Read(Whose.DECORATED, outer.name, view, is_shared=True)
        passed = self._passed_names.union(self._classes_of(holder))
        for name in sorted(passed & self._defined):
            yield Read(Whose.NAMED, name, view)
        for name in sorted(passed & self._imported.keys()):
            yield self._of_an_import(name, view)

    @cached_property
    def _passed_names(self) -> set[str]:
        passed = set()
        for node, outer in self._parents.items():
            if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
                continue
            if isinstance(outer, ast.Call) and last_name(outer.func) in ("isinstance", "super"):
                continue
            is_item = isinstance(outer, ast.List | ast.Tuple | ast.Set | ast.Dict | ast.keyword)
            if is_item or (isinstance(outer, ast.Call) and node in outer.args):
                passed.add(node.id)
        return passed

    def _classes_of(self, holder: ast.expr) -> Iterator[str]:
        """An instance has the docstring of its class."""
        if isinstance(holder, ast.Call) and last_name(holder.func)[:1].isupper():
            yield last_name(holder.func)
        yield from self._instantiated.get(last_name(holder), ())

    def _view(self, node: ast.AST) -> View | None:
        """None if the value only goes into another docstring, or is only tested for being there."""
        if self._writes_a_docstring(node):
            return None
        steps: list[_Step] = []
        while True:
            outer = self._parents[node]
            match outer:
                case ast.If(test) | ast.IfExp(test) | ast.Assert(test) if test is node:
                    return _truth(steps)
                case ast.UnaryOp() | ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                    return _truth(steps)
                case ast.Call(function) if last_name(function) in _ONLY_TESTED:
                    return None
                case ast.BoolOp() | ast.IfExp():
                    pass
                case ast.keyword(name) if name in _HELP_KEYWORDS and self._reflows_help:
                    return _chained([*steps, str.split])
                case ast.Call(function, [_]) if last_name(function) == "cleandoc":
                    return _chained([*steps, _cleaned])
                case ast.Call(function, [_]) if last_name(function) == "dedent":
                    steps.append(textwrap.dedent)
                case ast.Compare(ast.Constant(str(part)), [ast.In() | ast.NotIn()]):
                    return _chained([*steps, methodcaller("__contains__", part)])
                case ast.Subscript(value, ast.Constant(int(index))) if value is node:
                    steps.append(itemgetter(index))
                case ast.Attribute(attr=method) if method in _PURE_METHODS:
                    outer = self._parents[outer]
                    constants = _constant_arguments(outer)
                    if constants is None:
                        return _chained(steps)
                    steps.append(methodcaller(method, *constants))
                case _:
                    return _chained(steps)
            node = outer

    def _writes_a_docstring(self, node: ast.AST) -> bool:
        """Whether its statement does, or the function that it is in."""
        scope = next(outer for outer in self._around(node) if isinstance(outer, ast.stmt))
        if not isinstance(scope, ast.Assign | ast.AugAssign | ast.AnnAssign):
            return False
        for outer in self._around(scope):
            if isinstance(outer, _Function):
                scope = outer
                break
        return scope in self._setters


def _constant_arguments(call: ast.AST) -> list[object] | None:
    if not isinstance(call, ast.Call) or call.keywords:
        return None
    constants: list[object] = [each.value for each in call.args if isinstance(each, ast.Constant)]
    if len(constants) < len(call.args):
        return None
    return constants


def _truth(steps: list[_Step]) -> View | None:
    if not steps:
        return None
    return _chained([*steps, bool])


def _chained(steps: list[_Step]) -> View:
    def view(value: str) -> object:
        result = value
        try:
            for step in steps:
                result = step(result)
        except (TypeError, ValueError, LookupError, AttributeError):  # the program would fail too
            return value
        return result

    return view
