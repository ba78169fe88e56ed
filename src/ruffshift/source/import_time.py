"""What a module does when it is imported. Whatever is not known to be a definition is an effect."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ruffshift.source.imports import Imported
from ruffshift.source.syntax import parse_or_raise

ANY_NAME = "*"
_SEARCH_PATH = "sys.path"  # every module reads it, to be found

# The backport counts as part of the standard library, which it only mirrors.
_STANDARD = sys.stdlib_module_names | {"typing_extensions"}
# They print, hook into the terminal or the search path, or are replaced by setuptools.
_STANDARD_WITH_EFFECTS = re.compile(
    r"(?:this|antigravity|readline|rlcompleter|site|distutils|idlelib|turtledemo|.*\.__main__)\b"
)
_MAKES_A_VALUE = re.compile(
    r"(?:typing|typing_extensions|abc|enum|dataclasses|functools|collections)\.\w+"
    r"|re\.(?:compile|escape)|contextlib\.(?:async)?contextmanager|datetime\.timedelta"
    r"|builtins\.(?:property|staticmethod|classmethod|object|frozenset|set|dict|list|tuple|range"
    r"|str|int|float|bytes|len)"
)
_STATE_OF_THE_PROCESS = re.compile(
    r"os\.environ|sys\.(?!version|platform|maxsize)|time\.(?:tzname|timezone|altzone|daylight)"
)
_PATCHES = {
    _SEARCH_PATH: re.compile(r"sys\.(?:path|meta_path|path_hooks)\b|site\.|os\.chdir"),
    ANY_NAME: re.compile(r"sys\.modules(?!\.(?:get|keys|items))|.*(?<![dD]is)patch"),
}
_RUN_BY_A_SUBCLASS = ("__init_subclass__", "__class_getitem__")
_NEVER_TRUE_ON_IMPORT = re.compile(r"(?:\w+\.)?TYPE_CHECKING|__name__ == '__main__'")
# A class, or a member of an enum. Any other attribute of a class may be filled by another module.
_CLASS_OR_MEMBER = re.compile(r"\._?[A-Z]\w*[a-z]\w*(?:\.[A-Z]\w*(?:\.value|\.name)?)?\Z")
_GLOBAL = re.compile(rb"global ([\w, ]+)")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Effect(NamedTuple):
    row: int
    patches: frozenset[str] = frozenset()  # the names that it sets in other modules


class Subclass(NamedTuple):
    """It has an effect unless its base, from another module, is a plain class."""

    row: int
    base: Imported


Step = Imported | Effect | Subclass | str
"""A string is the name of an attribute that is read from another module."""


class Outline(NamedTuple):
    steps: list[Step]
    plain_classes: dict[str, list[Imported]]  # each is one if what it imports is one
    rebound: set[str]  # by a function, so that it matters when they are read


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in _STANDARD


def is_quiet_standard(module: str) -> bool:
    return is_standard(module) and not _STANDARD_WITH_EFFECTS.match(module)


def imported_by(node: ast.Import | ast.ImportFrom) -> list[Imported]:
    if isinstance(node, ast.Import):
        return [Imported(alias.name, None, alias.asname) for alias in node.names]
    module = "." * node.level + (node.module or "")
    return [Imported(module, alias.name, alias.asname) for alias in node.names]


@lru_cache(maxsize=4096)
def outline(content: bytes) -> Outline:
    reader = _Reader()
    try:
        reader.read_module(parse_or_raise(content))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Outline([_SEARCH_PATH, Effect(0)], {}, set())
    rebound = re.findall(r"\w+", b" ".join(_GLOBAL.findall(content)).decode())
    if b"__subclasses__" in content:  # which lists them in the order of their loading
        reader.plain_classes.clear()
    return Outline(reader.steps, reader.plain_classes, set(rebound))


class _Reader:
    def __init__(self) -> None:
        self.steps: list[Step] = [_SEARCH_PATH]
        self.plain_classes: dict[str, list[Imported]] = {}
        self._functions: dict[str, _Function] = {}
        self._origins: dict[str, str] = {}  # the dotted name of what each import binds
        self._own_names: set[str] = set()
        self._has_star_import = False

    def read_module(self, module: ast.Module) -> None:
        self._functions = {node.name: node for node in module.body if isinstance(node, _Function)}
        self._read(module.body, is_certain=True)

    def _read(self, body: Iterable[ast.stmt], is_certain: bool = False) -> None:
        for node in body:
            match node:
                case ast.Import() | ast.ImportFrom():
                    self._read_import(node, is_certain)
                case ast.If() if _NEVER_TRUE_ON_IMPORT.fullmatch(ast.unparse(node.test)):
                    self._read(node.orelse, is_certain)
                case ast.If():
                    self._expect(node.test, self._are_inert([node.test]))
                    self._read([*node.body, *node.orelse])
                case ast.Try():
                    self._read(node.body)
                    for handler in node.handlers:
                        self._read(handler.body)
                    self._read([*node.orelse, *node.finalbody])
                case ast.ClassDef():
                    self._read_class(node)
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    defaults = [*node.args.defaults, *node.args.kw_defaults]
                    self._read_decorators(node)
                    if not self._are_inert(defaults):
                        self.steps.append(Effect(node.lineno))
                    self._define(node.name)
                case ast.Assign():
                    self._read_assignment(node, node.targets)
                case ast.AnnAssign():
                    self._read_assignment(node, [node.target])
                case ast.Expr(value=ast.Constant()) | ast.Pass():
                    pass
                case _:
                    self._expect(node, False)

    def _read_import(self, node: ast.Import | ast.ImportFrom, is_certain: bool) -> None:
        for name in imported_by(node):
            if is_certain or is_quiet_standard(name.module):
                self.steps.append(name)
            else:  # a later import cannot count on this one
                self.steps.append(Effect(node.lineno))
            module, attribute = name.value
            if attribute:
                module = f"{module.removesuffix('.')}.{attribute}"
            self._origins[name.binds] = module
            self.plain_classes[name.binds] = [name]
            self._has_star_import |= attribute == "*"

    def _read_assignment(
        self, node: ast.Assign | ast.AnnAssign, targets: Sequence[ast.expr]
    ) -> None:
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        self._expect(node, len(names) == len(targets) and self._are_inert([node.value]))
        for name in names:
            self._define(name)

    def _read_class(self, node: ast.ClassDef) -> None:
        self._read_decorators(node)
        is_plain = all(self._origin(word.value) == "abc.ABCMeta" for word in node.keywords)
        imported_bases = []
        for base in node.bases:
            if isinstance(base, ast.Subscript):
                base = base.value
            if origin := self._origin(base):
                imported_bases.append(_as_import(origin))
            elif isinstance(base, ast.Name) and base.id in self.plain_classes:
                imported_bases += self.plain_classes[base.id]
            else:
                is_plain = False
        if not is_plain:
            self.steps.append(Effect(node.lineno))
        self.steps += [Subclass(node.lineno, base) for base in imported_bases]

        outer = self._origins.copy(), self.plain_classes.copy(), self._own_names.copy()
        self._read(node.body)
        has_hook = not self._own_names.isdisjoint(_RUN_BY_A_SUBCLASS)
        self._origins, self.plain_classes, self._own_names = outer
        self._define(node.name)
        if is_plain and not has_hook:
            self.plain_classes[node.name] = list(dict.fromkeys(imported_bases))

    def _read_decorators(self, node: _Function | ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            match decorator:
                case ast.Call():
                    self._expect(decorator, self._are_inert([decorator]))
                case ast.Attribute(attr="setter" | "getter" | "deleter", value=ast.Name()):
                    self._expect(decorator, not self._origin(decorator))
                case _:
                    self._expect(decorator, bool(_MAKES_A_VALUE.fullmatch(self._origin(decorator))))

    def _define(self, name: str) -> None:
        self._own_names.add(name)
        self._origins.pop(name, None)
        self.plain_classes.pop(name, None)

    def _origin(self, node: ast.AST) -> str:
        """The dotted name of something that is imported or built in. Empty for anything else."""
        if isinstance(node, ast.Attribute) and (owner := self._origin(node.value)):
            return f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        if node.id in self._origins:
            return self._origins[node.id]
        if node.id in self._own_names:
            return ""
        if hasattr(builtins, node.id):
            return f"builtins.{node.id}"
        if self._has_star_import:
            return f"*.{node.id}"
        return ""

    def _are_inert(self, nodes: Iterable[ast.AST | None]) -> bool:
        """Whether working them out changes nothing, and gives the same at any time."""
        for node in nodes:
            if node is None or isinstance(node, ast.Constant):
                continue
            if origin := self._origin(node):
                self.steps += origin.split(".")[1:]
                is_fixed = is_quiet_standard(origin) or _CLASS_OR_MEMBER.search(origin)
                if not is_fixed or _STATE_OF_THE_PROCESS.match(origin):
                    return False
                continue
            if isinstance(node, ast.Call) and not _MAKES_A_VALUE.fullmatch(self._origin(node.func)):
                return False
            if isinstance(node, ast.Lambda):
                node = node.args
            if not self._are_inert(ast.iter_child_nodes(node)):
                return False
        return True

    def _expect(self, node: ast.stmt | ast.expr, only_defines: bool) -> None:
        if not only_defines:
            self.steps.append(Effect(node.lineno, self._patched_by(node)))

    def _patched_by(self, start: ast.AST) -> frozenset[str]:
        """It follows calls to the module's own functions."""
        names: set[str] = set()
        pending = [start]
        followed = set()
        while pending:
            node = pending.pop()
            pending += ast.iter_child_nodes(node)
            match node:
                case ast.Import() | ast.ImportFrom():
                    for alias in node.names:
                        self._origins.setdefault(alias.asname or alias.name, alias.name)
                case ast.Call(func=ast.Name(id=name)) if name in self._functions:
                    if name not in followed:
                        followed.add(name)
                        pending.append(self._functions[name])
                case ast.Call(func=ast.Name(id="setattr"), args=[owner, *_]):
                    if self._origin(owner):
                        names.add(ANY_NAME)
                case ast.Call(func=changed) | ast.Subscript(value=changed, ctx=ast.Store()):
                    names.update(_patches(self._origin(changed)))
                case ast.Attribute(ctx=ast.Store() | ast.Del()) if origin := self._origin(node):
                    names.update([node.attr, *_patches(origin)])
        return frozenset(names)


def _patches(changed: str) -> list[str]:
    return [name for name, pattern in _PATCHES.items() if pattern.match(changed)]


def _as_import(origin: str) -> Imported:
    module, _, name = origin.rpartition(".")
    if not module.strip("."):  # the last dot was one of a relative import's
        module += "."
    return Imported(module, name, None)
