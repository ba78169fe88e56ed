"""Rewrites that hold only for some types, or that change what is evaluated."""

import ast
import builtins
import re
from functools import lru_cache

from ruffshift.reformat.risks.code import Code
from ruffshift.reformat.risks.site import Site
from ruffshift.source.syntax import last_name

_ARRAYS = {"numpy", "pandas", "torch", "jax", "tensorflow", "scipy"}
# Each has an object with `keys()` that iterates over something else, or not at all.
_UNLIKE_DICTS = {"sqlite3", "pandas", "xml", "lxml", "safetensors", "sqlalchemy", "torch_geometric"}
_UNDER_TEST = "the assertion may be there to test this very operator"
_VERSION_CHECK = "it tells the user of an older Python what is wrong"
_ONLY_ASKS = re.compile(r"is|has|(?:starts|ends)with|exists|match|search|len|get|all|any|callable")


def outside_a_condition(site: Site) -> str | None:
    """The comparison's result may be an object: an ORM's filter, or an array's mask."""
    comparison = site.nearest(ast.Compare)
    if comparison and _is_condition(site.code, comparison):
        return None
    return "it is not plainly a condition, so it may build a query or a mask"


def _is_condition(code: Code, node: ast.AST) -> bool:
    """Whether Python takes its truth value, and drops the object."""
    match parent := code.parents[node]:
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test):
            return node is test
        case ast.comprehension(ifs=tests):
            return node in tests
        case ast.UnaryOp(ast.Not()) | ast.match_case():
            return True
        case ast.BoolOp():
            return _is_condition(code, parent)
    return False


def negates_an_operator_under_test(site: Site) -> str | None:
    if site.nearest(ast.Assert):
        return _UNDER_TEST
    negation = site.nearest(ast.UnaryOp)
    if negation and not _is_condition(site.code, negation):
        return "`not` always gives a bool, and the other operator may not"
    return None


def may_not_be_a_dict(site: Site) -> str | None:
    if not site.is_unsafe:
        return None
    if libraries := sorted(_UNLIKE_DICTS & site.code.packages):
        return f"it may be an object of {libraries[0]}, which does not iterate like a dict"
    line = site.code.source.line(site.offset)
    if re.search(r"\b(?:self|super\(\))\.(?:keys|items)\(", site.code.source[line]):
        return "the class may define its iteration by this very method"
    return None


def would_call_itself(site: Site) -> str | None:
    function = site.nearest(ast.FunctionDef)
    if function and function.name == "get":
        return "this may be the very `get` that the fix would call"
    return None


def may_run_at_shutdown(site: Site) -> str | None:
    function = site.nearest(ast.FunctionDef)
    if function and function.name == "__del__":
        return "`__del__` may run at shutdown, when `contextlib` is gone"
    return None


def may_escape_a_filter(site: Site) -> str | None:
    """With a `stacklevel`, a warning counts as coming from the caller's module."""
    for part in site.code.path.removesuffix(".py").split("/"):
        if file := site.others.filtered_packages.get(part):
            return f"a warning filter in {file} names `{part}`, and may no longer match"
    return None


def would_not_just_iterate(site: Site) -> str | None:
    """`list` asks for a length. `dict` copies a mapping, whose keys the comprehension unpacked."""
    function = site.nearest(ast.FunctionDef)
    if function and function.name == "__len__":
        return "`list()` may call this very `__len__`"
    match site.nearest(ast.DictComp, ast.ListComp, ast.SetComp):
        case ast.DictComp(generators=[loop]) if not isinstance(loop.iter, ast.Call):
            return "`dict()` gives another result if this is a mapping"
    return None


def may_not_be_a_list(site: Site) -> str | None:
    if site.nearest(ast.Assert):
        return _UNDER_TEST
    if _ARRAYS.isdisjoint(site.code.packages):
        return None
    return "with an array, `+` adds and does not join"


def would_stop_early(site: Site) -> str | None:
    comprehension = site.nearest(ast.ListComp, ast.SetComp)
    for node in ast.walk(comprehension or ast.Pass()):
        is_action = isinstance(node, ast.Call) and not _ONLY_ASKS.match(last_name(node.func))
        if is_action or isinstance(node, ast.NamedExpr | ast.Await):
            return "a generator would stop early, and skip the remaining calls"
    return None


def prefix_may_be_a_tuple(site: Site) -> str | None:
    either = site.nearest(ast.BoolOp)
    if either is None:
        return None
    for call in either.values:
        if not isinstance(call, ast.Call) or last_name(call.func) not in ("startswith", "endswith"):
            continue
        if not all(isinstance(arg, ast.Constant | ast.JoinedStr | ast.Tuple) for arg in call.args):
            return "an argument may be a tuple, which cannot go inside another"
    return None


def value_may_be_a_tuple(site: Site) -> str | None:
    """`"%s" % (1,)` gives `1`, and `"{}".format((1,))` gives `(1,)`."""
    operation = site.nearest(ast.BinOp)
    if operation is None or not isinstance(operation.right, ast.Name):
        return None
    name = operation.right.id
    if "%(" in ast.unparse(operation.left):
        return f"`**{name}` would pass over any default that the mapping gives"
    if ast.unparse(operation.left).replace("%%", "").count("%") != 1:
        return None
    if name in _tuples_of(site.code.function_of(operation) or site.code.module):
        return f"`{name}` is a tuple, which `%` unpacks and `format` does not"
    return None


@lru_cache(maxsize=8)
def _tuples_of(scope: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(scope):
        match node:
            case ast.arguments(vararg=ast.arg(name)) | ast.Assign([ast.Name(name)], ast.Tuple()):
                names.add(name)
    return names


def would_reorder_ties(site: Site) -> str | None:
    if site.is_unsafe:
        return "items that sort as equal would come in another order"
    return None


def would_raise_another_error(site: Site) -> str | None:
    if site.expects_an_error():
        return "it would raise StopIteration in place of IndexError"
    return None


def would_bind_early(site: Site) -> str | None:
    match site.nearest(ast.Lambda):
        case ast.Lambda(body=ast.Call(ast.Name(name))) if hasattr(builtins, name):
            return None
    return "the function would be looked up at once, and not at each call"


def changes_a_string(site: Site) -> str | None:
    """A docstring's spaces may go, unless a doctest expects them."""
    if not site.is_unsafe:
        return None
    string = site.nearest(ast.Constant, ast.JoinedStr)
    if string is None:
        return None
    if site.code.is_docstring(string) and ">>>" not in ast.unparse(string):
        return None
    return "the spaces are part of a string's value"


def stops_an_old_python(site: Site) -> str | None:
    check = site.nearest(ast.If)
    if check is None:
        return None
    for statement in [*check.body, *check.orelse]:
        match statement:
            case ast.Raise():
                return _VERSION_CHECK
            case ast.Expr(ast.Call(func)) if last_name(func) in ("exit", "warn"):
                return _VERSION_CHECK
    return None
