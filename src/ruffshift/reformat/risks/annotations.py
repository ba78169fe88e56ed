"""Annotations that a library evaluates, as pydantic, FastAPI and `singledispatch` do."""

import ast
from functools import lru_cache

from ruffshift.reformat.risks.code import Code, Function
from ruffshift.reformat.risks.site import Site
from ruffshift.source.syntax import last_name

_PLAIN_BASES = ("object", "ABC", "Generic", "Protocol", "Exception", "NamedTuple")
_PLAIN_DECORATORS = (
    *("property", "setter", "cached_property", "staticmethod", "classmethod", "abstractmethod"),
    *("overload", "override", "final", "wraps", "cache", "lru_cache", "total_ordering"),
    *("contextmanager", "asynccontextmanager", "fixture", "parametrize", "skipif", "dataclass"),
)
_EVALUATORS = {"pydantic", "fastapi", "msgspec", "dacite", "cattrs", "dataclasses_json", "typer"}


def too_new_to_evaluate(site: Site) -> str | None:
    """Ruff calls the fix unsafe where the oldest supported Python lacks the new spelling."""
    owner = site.nearest(ast.AnnAssign, ast.FunctionDef, ast.AsyncFunctionDef)
    if site.is_unsafe and owner and _may_be_read(site.code, owner):
        return "the annotation may be read at run time, on a Python that lacks the new spelling"
    return None


@lru_cache(maxsize=1)
def names_read_at_run_time(code: Code) -> set[str]:
    names: set[str] = set()
    for node, parent in code.parents.items():
        owner = parent
        if isinstance(parent, ast.arg):
            owner = code.parents[code.parents[parent]]
        is_annotation = node in (vars(parent).get("annotation"), vars(parent).get("returns"))
        if is_annotation and _may_be_read(code, owner):
            names.update(name.id for name in ast.walk(node) if isinstance(name, ast.Name))
    return names


def _may_be_read(code: Code, owner: ast.AST) -> bool:
    """`owner` is a function, or an annotated assignment."""
    if isinstance(owner, ast.AnnAssign):
        owner = code.parents[owner]
        if not isinstance(owner, ast.ClassDef):
            return False
        if not _are_among(owner.bases, _PLAIN_BASES):
            return True
    if "get_type_hints" in code.calls or not _EVALUATORS.isdisjoint(code.packages):
        return True
    return isinstance(owner, Function | ast.ClassDef) and has_unknown_decorator(owner)


def has_unknown_decorator(definition: Function | ast.ClassDef) -> bool:
    return not _are_among(definition.decorator_list, _PLAIN_DECORATORS)


def _are_among(nodes: list[ast.expr], names: tuple[str, ...]) -> bool:
    for node in nodes:
        match node:
            case ast.Call(named) | ast.Subscript(named) | named:
                if last_name(named) not in names:
                    return False
    return True
