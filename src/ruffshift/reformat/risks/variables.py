"""Variables that look unused to ruff, and that the program needs."""

import ast
import re
from functools import lru_cache

from ruffshift.reformat.risks.annotations import has_unknown_decorator
from ruffshift.reformat.risks.code import Code, Function
from ruffshift.reformat.risks.lookups import dynamic_lookup
from ruffshift.reformat.risks.site import Site
from ruffshift.source.syntax import last_name

# What they return is closed, cancelled or deleted once nothing refers to it.
_MAKES_A_RESOURCE = re.compile(r"_?[A-Z]|(?:open|create_task|ensure_future|connect|socket)\Z")
_LEAVES_A_VALUE = "the fix would leave its value behind as a bare expression"
_READS_SIGNATURES = {"signature", "getfullargspec"}
_ALLOWS_NONE = re.compile(r"\b(?:None|Optional|Any|object)\b")
_MUTATORS = ("append", "extend", "insert", "add", "update", "setdefault")


def may_be_looked_up(site: Site) -> str | None:
    variable = site.nearest(ast.Name)
    if variable is None:
        return None
    scope = site.code.function_of(variable)
    if lookup := dynamic_lookup(site, scope):
        return f"{lookup} may look up `{variable.id}`"
    if variable.id in _named_in_queries(site.code):
        return f"a string names `{variable.id}`"
    return None


@lru_cache(maxsize=1)
def _named_in_queries(code: Code) -> set[str]:
    """Pandas reads `@name` from its caller's variables."""
    if "query" not in code.calls and "eval" not in code.calls:
        return set()
    return set(re.findall(r"(?<!\w)@(\w+)", " ".join(code.strings.values())))


def may_be_needed(site: Site) -> str | None:
    if reason := may_be_looked_up(site):
        return reason
    assignment = site.nearest(ast.stmt)
    if not isinstance(assignment, ast.Assign | ast.AnnAssign):
        return None
    match assignment.value:
        case ast.Constant() | ast.Await() | None:
            return None
        case ast.Call(ast.Name("dict" | "list" | "set" | "tuple")):
            return _LEAVES_A_VALUE
        case ast.Call(func):
            watches_lifetimes = not site.code.packages.isdisjoint(["gc", "weakref"])
            is_resource = watches_lifetimes or _MAKES_A_RESOURCE.match(last_name(func))
            if is_resource and not _ends_its_block(site, assignment):
                return "the variable may keep its object alive"
        case _ if site.expects_an_error():
            return "the fix may delete the expression that is meant to raise"
        case value if any(isinstance(node, ast.Call) for node in ast.walk(value)):
            return _LEAVES_A_VALUE
    return None


def _ends_its_block(site: Site, statement: ast.stmt) -> bool:
    """Of a function, or of a `pytest.raises`: no later code can need the object."""
    block = site.code.parents[statement]
    if isinstance(block, ast.FunctionDef) or (
        isinstance(block, ast.With) and site.expects_an_error()
    ):
        return block.body[-1] is statement
    return False


def default_may_matter(site: Site) -> str | None:
    function = site.nearest(ast.stmt)
    if not isinstance(function, Function):
        return None
    parameter = _parameter_at(site, function.args)
    if parameter is None:
        return None
    if any(_changes(node, parameter.arg) for node in ast.walk(function)):
        return f"`{parameter.arg}` may be meant to keep its content between calls"
    if has_unknown_decorator(function) or not _READS_SIGNATURES.isdisjoint(site.code.calls):
        return "the default may be read from the signature"
    if parameter.annotation and not _ALLOWS_NONE.search(ast.unparse(parameter.annotation)):
        return "the annotation does not allow the `None` that the fix would write"
    return None


def _parameter_at(site: Site, arguments: ast.arguments) -> ast.arg | None:
    """The one whose default the finding is about."""
    nodes = site.code.nodes_at(site.finding)
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    for parameter, default in [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]:
        if default in nodes:
            return parameter
    return None


def _changes(node: ast.AST, variable: str) -> bool:
    match node:
        case ast.Subscript(ast.Name(name), ctx=ast.Store()) | ast.AugAssign(ast.Name(name)):
            return name == variable
        case ast.Attribute(ast.Name(name), method):
            return name == variable and method in _MUTATORS
    return False
