"""Variables that look unused to ruff, and that the program needs."""

import ast
import re

from ruffshift.reformat.risks.code import Function
from ruffshift.reformat.risks.lookups import dynamic_lookup
from ruffshift.reformat.risks.site import Site
from ruffshift.source.syntax import last_name

# What they return is closed, cancelled or deleted once nothing refers to it.
_MAKES_A_RESOURCE = re.compile(r"_?[A-Z]|(?:open|create_task|ensure_future|connect|socket)\Z")
_MUTATORS = ("append", "extend", "insert", "add", "update", "setdefault")


def may_be_looked_up(site: Site) -> str | None:
    variable = site.nearest(ast.Name)
    if variable is None:
        return None
    scope = site.code.function_of(variable)
    if lookup := dynamic_lookup(site.code, scope):
        return f"{lookup} may look up `{variable.id}`"
    for call in [*site.code.calls.get("query", ()), *site.code.calls.get("eval", ())]:
        if re.search(rf"@{variable.id}\b", ast.unparse(call)):  # as pandas reads it
            return f"a string names `{variable.id}`"
    return None


def may_be_needed(site: Site) -> str | None:
    if reason := may_be_looked_up(site):
        return reason
    assignment = site.nearest(ast.stmt)
    if not isinstance(assignment, ast.Assign | ast.AnnAssign):
        return None
    match assignment.value:
        case ast.Constant():
            return None
        case ast.Call(func):
            watches_lifetimes = not site.code.packages.isdisjoint(["gc", "weakref"])
            is_resource = watches_lifetimes or _MAKES_A_RESOURCE.match(last_name(func))
            if is_resource and not _ends_its_block(site, assignment):
                return "the variable may keep its object alive"
        case _ if site.expects_an_error():
            return "the fix may delete the expression that is meant to raise"
    return None


def _ends_its_block(site: Site, statement: ast.stmt) -> bool:
    """Of a function, or of a `pytest.raises`: no later code can need the object."""
    block = site.code.parents[statement]
    if isinstance(block, ast.FunctionDef) or (
        isinstance(block, ast.With) and site.expects_an_error()
    ):
        return block.body[-1] is statement
    return False


def default_may_be_shared(site: Site) -> str | None:
    function = site.nearest(ast.stmt)
    if not isinstance(function, Function):
        return None
    nodes = site.code.nodes_at(site.finding)
    arguments = function.args
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    pairs = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    names = [argument.arg for argument, default in pairs if default in nodes]
    for node in ast.walk(function):
        match node:
            case ast.Subscript(ast.Name(name), ctx=ast.Store()) | ast.AugAssign(ast.Name(name)):
                is_changed = name in names
            case ast.Attribute(ast.Name(name), method):
                is_changed = name in names and method in _MUTATORS
            case _:
                continue
        if is_changed:
            return f"`{name}` may be meant to keep its content between calls"
    return None
