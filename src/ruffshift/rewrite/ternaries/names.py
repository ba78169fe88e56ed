"""What the rest of a file says about the names in one statement, and which names are free.

These answers decide whether a rewrite is safe, so each errs towards refusing. Most rewrites ask
nothing, and a file is parsed only when one does.
"""

import ast
import builtins
import keyword
import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from itertools import count
from typing import NamedTuple

from ruffshift.rewrite.statements import UnsafeError
from ruffshift.source.source import Source, Span, lone_cr_as_lf
from ruffshift.source.syntax import parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_RESERVED = frozenset((*dir(builtins), *keyword.kwlist, *keyword.softkwlist))
_DRAFT_ASSIGNMENT = re.compile(r"^\s*(\w+) = ", re.M)


class _Meaning(NamedTuple):
    """What a new name stands for. Two statements may share a name that means the same."""

    owner: ast.AST
    value: str


class NameIndex:
    """What holds for a whole file. All the rewrites of a file share one."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # By outermost function and name.
        self.new_names: dict[tuple[ast.AST, str], _Meaning] = {}

    @cached_property
    def _tree(self) -> ast.Module | None:
        tree = parse(self.source.text)
        if tree:
            return tree
        from ruffshift.rewrite.older_syntax import in_older_syntax

        older = in_older_syntax(self.source.text)
        if older is None or _rows(older) != _rows(self.source.text):
            return None
        return parse(older)

    @property
    def tree(self) -> ast.Module:
        if self._tree is None:
            raise UnsafeError("this Python cannot parse the file, so its names are unknown")
        return self._tree

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """At every depth."""
        found = list(self.tree.body)
        for statement in found:
            for block in _blocks(statement):
                found.extend(block)
        return found

    @cached_property
    def top_level(self) -> list[ast.AST]:
        return _nodes_of_scope(self.tree)

    @cached_property
    def global_names(self) -> set[str]:
        declarations = [each for each in self.statements if isinstance(each, ast.Global)]
        return _names_in([*self.top_level, *declarations])

    @cached_property
    def shared_names(self) -> set[str]:
        """Those that a function declares `global` or `nonlocal`, so that a call may rebind them."""
        kinds = (ast.Global, ast.Nonlocal)
        return _names_in(each for each in self.statements if isinstance(each, kinds))

    @cached_property
    def assigned_attributes(self) -> set[str]:
        found = set()
        for statement in self.statements:
            for target in _targets(statement):
                if isinstance(target, ast.Attribute):
                    found.add(target.attr)
        return found

    def spellings(self, imported: str) -> set[str]:
        """A name from another module, and what this file imports it as."""
        found = {imported}
        for statement in self.statements:
            if isinstance(statement, ast.ImportFrom):
                found |= _names_in(alias for alias in statement.names if alias.name == imported)
        return found


class Surroundings:
    """What holds at one statement."""

    def __init__(self, file: NameIndex, statement: Span) -> None:
        self.file = file
        self.statement = statement
        self._rows = range(file.source.row(statement.start), file.source.row(statement.end) + 1)
        self._assigned_by_draft: frozenset[str] = frozenset()

    def inside(self, draft: str) -> "Surroundings":
        """Those of a part of a draft, which must not assign a name that the draft does."""
        inner = copy(self)
        inner._assigned_by_draft = self._assigned_by_draft.union(_DRAFT_ASSIGNMENT.findall(draft))
        return inner

    @cached_property
    def _enclosing(self) -> list[ast.stmt]:
        """The statements that cover this one's first row, outermost first."""
        return [each for each in self.file.statements if self._is_in([each])]

    @cached_property
    def _owners(self) -> list[ast.AST]:
        """The module, and then each `class` and `def` that the statement is in."""
        definitions = [each for each in self._enclosing if isinstance(each, _DEFINITIONS)]
        return [self.file.tree, *definitions]

    @cached_property
    def _outermost(self) -> ast.AST:
        """The outermost function, or outside one, the module."""
        for owner in self._owners:
            if isinstance(owner, _FUNCTIONS):
                return owner
        return self.file.tree

    @cached_property
    def _nearby(self) -> list[ast.AST]:
        """All the code that could see a variable of this statement."""
        return list(ast.walk(self._outermost))

    def _is_in(self, block: list[ast.stmt]) -> bool:
        return block[0].lineno <= self._rows[0] <= _last_row(block[-1])

    def _is_all_of(self, block: list[ast.stmt]) -> bool:
        return len(block) == 1 and self._is_in(block) and _last_row(block[0]) in self._rows

    @property
    def in_class(self) -> bool:
        return isinstance(self._owners[-1], ast.ClassDef)

    @property
    def in_module(self) -> bool:
        return isinstance(self._owners[-1], ast.Module)

    @property
    def _enclosing_ifs(self) -> list[ast.If]:
        return [each for each in self._enclosing if isinstance(each, ast.If)]

    @property
    def opens_if_block(self) -> bool:
        return any(each.body[0].lineno in self._rows for each in self._enclosing_ifs)

    @property
    def fills_else_block(self) -> bool:
        """Whether it is all that the `else` of an `if` holds."""
        return any(self._is_all_of(each.orelse) for each in self._enclosing_ifs)

    def is_bound(self, name: str) -> bool:
        """Whether a local variable is sure to have a value here."""
        function = self._owners[-1]
        if not isinstance(function, _FUNCTIONS):
            return False
        if any(_unbinds(node, name) for node in self._nearby):
            return False
        if name in _names_in(_parameters(function.args)):
            return True
        # It must be assigned earlier in a block that holds this statement, or by a loop around it.
        for holder in self._enclosing[self._enclosing.index(function) :]:
            for block in filter(self._is_in, _blocks(holder)):
                if isinstance(holder, ast.For) and block is holder.body and _assigns(holder, name):
                    return True
                earlier = [each for each in block if _last_row(each) < self._rows[0]]
                if any(isinstance(each, ast.Assign) and _assigns(each, name) for each in earlier):
                    return True
        return False

    def is_steady(self, name: str) -> bool:
        """Whether evaluating an expression of this statement cannot rebind the variable."""
        return name not in self.file.shared_names and name not in self._assigned_in_expressions

    @cached_property
    def _assigned_in_expressions(self) -> set[str]:
        """By `:=` in this statement, or in a generator, which this statement may advance."""
        found = set()
        for node in self._nearby:
            if isinstance(node, ast.NamedExpr) and node.lineno in self._rows:
                found.add(node.target.id)
            elif isinstance(node, ast.GeneratorExp):
                found |= {x.target.id for x in ast.walk(node) if isinstance(x, ast.NamedExpr)}
        return found

    def is_fixed_lookup(self, owner: str, attribute: str) -> bool:
        """Whether `owner.attribute` is a plain method of this class, or in an imported module."""
        if attribute in self.file.assigned_attributes:
            return False
        if owner in ("self", "cls"):
            return self._is_plain_method(owner, attribute)
        return self._is_imported_module(owner)

    def _is_plain_method(self, receiver: str, name: str) -> bool:
        method = self._owners[-1]
        if not isinstance(method, _FUNCTIONS) or not isinstance(self._owners[-2], ast.ClassDef):
            return False
        if any(_assigns(node, receiver) for node in self._nearby):
            return False
        mentions = [node for node in _nodes_of_scope(self._owners[-2]) if name in _names_of(node)]
        definitions = [node for node in mentions if not _is_read(node)]
        return bool(definitions) and all(map(_is_plain_definition, definitions))

    def _is_imported_module(self, name: str) -> bool:
        """That is, by a top-level `import`, and neither bound to anything else nor handed on."""
        imports: list[ast.AST] = []
        for statement in self.file.tree.body:
            if isinstance(statement, ast.Import):
                imports += [alias for alias in statement.names if name in _names_of(alias)]
        if not imports:
            return False
        before_dot = {node.value for node in self._nearby if isinstance(node, ast.Attribute)}
        uses = [node for node in self._nearby if node not in before_dot]
        uses += [node for node in self.file.top_level if not _is_read(node)]
        return name not in _names_in(node for node in uses if node not in imports)

    def may_be_none(self, name: str) -> bool:
        """Whether the variable is annotated as optional, or `None` is assigned to it."""
        if any(_is_declared_optional(node, name) for node in self._nearby + self.file.top_level):
            return True
        assignments = [each for each in self.file.statements if isinstance(each, ast.Assign)]
        return any(_assigns(each, name) and _gives_none(each.value) for each in assignments)

    def is_derived(self, name: str, chain: str) -> bool:
        """Whether another statement assigns the variable from something that reads the chain."""
        for node in self._nearby:
            if not isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
                continue
            if node.lineno not in self._rows and _assigns(node, name):
                attributes = [each for each in ast.walk(node) if isinstance(each, ast.Attribute)]
                if chain in map(ast.unparse, attributes):
                    return True
        return False

    def new_name(self, hints: Iterable[str], value: str) -> str:
        """A variable for `value` that hides nothing, from the first hint that is free."""
        if self.in_class:
            raise UnsafeError("a new name would become an attribute of the class")
        if any(map(_reads_locals, self._nearby)):
            raise UnsafeError(
                "the code around it looks at its own variables, and would see a new one"
            )
        taken = _names_in(self._nearby) | self.file.global_names
        taken |= _RESERVED | self._assigned_by_draft
        meaning = _Meaning(self._owners[-1], value)
        proposals = _proposals(hints)
        while True:
            name = next(proposals)
            if self.in_module:
                name = f"_{name}"  # this keeps it out of `import *`
            key = (self._outermost, name)
            if name not in taken and self.file.new_names.get(key, meaning) == meaning:
                self.file.new_names[key] = meaning
                return name


def _rows(text: str) -> int:
    return lone_cr_as_lf(text).rstrip().count("\n")


def _proposals(hints: Iterable[str]) -> Iterator[str]:
    """Names without end, the best first."""
    stems = [stem for stem in map(_snake_case, hints) if stem.isidentifier()] or ["value"]
    yield from stems
    yield f"{stems[0]}_value"
    for number in count(2):
        yield f"{stems[0]}_{number}"


def _snake_case(hint: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", hint)
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def _last_row(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def _blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return
    for field in ("body", "orelse", "finalbody"):
        if block := getattr(statement, field, None):
            yield block
    for field in ("handlers", "cases"):
        for clause in getattr(statement, field, ()):
            yield clause.body


def _nodes_of_scope(owner: ast.Module | ast.ClassDef) -> list[ast.AST]:
    """The nodes of a body, with its functions and classes, but without what is in those."""
    found: list[ast.AST] = list(owner.body)
    for node in found:
        if not isinstance(node, _DEFINITIONS):
            found.extend(ast.iter_child_nodes(node))
    return found


def _names_of(node: ast.AST) -> list[str]:
    """The variables that a node itself reads, binds or declares."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.arg):
        return [node.arg]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.Global | ast.Nonlocal):
        return node.names
    # These fields are on definitions, `except` clauses, patterns and type parameters.
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    if isinstance(name, str):
        return [name]
    return []


def _names_in(nodes: Iterable[ast.AST]) -> set[str]:
    found: set[str] = set()
    for node in nodes:
        found.update(_names_of(node))
    return found


def _parameters(arguments: ast.arguments) -> list[ast.arg]:
    return [node for node in ast.iter_child_nodes(arguments) if isinstance(node, ast.arg)]


def _targets(node: ast.AST) -> Iterator[ast.expr]:
    """Each name, attribute and item that an assignment, `for`, `with` or `del` applies to."""
    pending: list[ast.expr] = []
    if isinstance(node, ast.Assign | ast.Delete):
        pending += node.targets
    elif isinstance(node, ast.With | ast.AsyncWith):
        pending += [item.optional_vars for item in node.items if item.optional_vars]
    elif hasattr(node, "target"):
        pending.append(node.target)
    for target in pending:
        if isinstance(target, ast.Tuple | ast.List):
            pending += target.elts
        elif isinstance(target, ast.Starred):
            pending.append(target.value)
        else:
            yield target


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def _assigns(node: ast.AST, name: str) -> bool:
    return name in _names_in(_targets(node))


def _unbinds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.ExceptHandler):
        return node.name == name
    return isinstance(node, ast.Delete) and _assigns(node, name)


def _is_plain_definition(node: ast.AST) -> bool:
    """Any other decorator may make a property of it."""
    if not isinstance(node, _DEFINITIONS):
        return False
    return set(map(ast.unparse, node.decorator_list)) <= {"staticmethod", "classmethod"}


def _is_declared_optional(node: ast.AST, name: str) -> bool:
    """By an annotation or a default."""
    if isinstance(node, ast.AnnAssign) and _assigns(node, name):
        return _allows_none(node.annotation) or _gives_none(node.value)
    if isinstance(node, ast.arg) and node.arg == name:
        return _allows_none(node.annotation)
    return isinstance(node, ast.arguments) and _gives_none(_defaults(node).get(name))


def _allows_none(annotation: ast.expr | None) -> bool:
    if annotation is None:
        return False
    return bool(re.search(r"\b(?:Optional|None)\b", ast.unparse(annotation)))


def _gives_none(value: ast.expr | None) -> bool:
    if isinstance(value, ast.IfExp):
        return _gives_none(value.body) or _gives_none(value.orelse)
    if isinstance(value, ast.Tuple):
        return any(map(_gives_none, value.elts))
    return isinstance(value, ast.Constant) and value.value is None


def _defaults(arguments: ast.arguments) -> dict[str, ast.expr | None]:
    positional = reversed(arguments.posonlyargs + arguments.args)
    pairs = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs}


def _reads_locals(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return False
    if node.func.id in ("locals", "vars", "dir"):
        return not node.args
    return node.func.id in ("eval", "exec")
