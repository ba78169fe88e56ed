"""Code that reads variables by a name that it works out as it runs."""

import ast
import re

from ruffshift.reformat.risks.code import Code, Function
from ruffshift.reformat.risks.site import Site

_OWN_MODULE = re.compile(r"(?:sys\.modules(?:\[|\.get\()|import_module\(|__import__\()__name__\b")


def dynamic_lookup(site: Site, scope: Function | None) -> str | None:
    """How the names of a function, or with None of the module, may be read."""
    code = site.code
    for builtin in ("locals", "vars", "dir"):
        for call in _calls(code, builtin, arguments=0):
            if code.function_of(call) is scope and _reads_any_name(code, call):
                return f"{builtin}()"
    for builtin in ("eval", "exec"):
        for call in _calls(code, builtin, arguments=1):
            if scope is None or code.function_of(call) is scope:
                return f"{builtin}()"
    for reader in site.others.frame_readers:
        if any(code.function_of(call) is scope for call in code.calls.get(reader, ())):
            return f"{reader}()"
    if scope is not None:
        return None
    if any(_reads_any_name(code, call) for call in _calls(code, "globals", arguments=0)):
        return "globals()"
    if _OWN_MODULE.search(code.source.masked):
        return "a lookup on its own module"
    return None


def _calls(code: Code, builtin: str, arguments: int) -> list[ast.Call]:
    calls = code.calls.get(builtin, [])
    return [c for c in calls if isinstance(c.func, ast.Name) and len(c.args) == arguments]


def _reads_any_name(code: Code, namespace: ast.Call) -> bool:
    match code.parents[namespace]:
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(attr="update"):
            return False
    return True
