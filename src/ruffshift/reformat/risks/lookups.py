"""Code that reads variables by a name that it works out as it runs."""

import ast
import re
from functools import lru_cache

from ruffshift.reformat.risks.code import Code, Function
from ruffshift.reformat.risks.other_files import OtherFiles
from ruffshift.reformat.risks.site import Site

_OWN_MODULE = re.compile(r"(?:sys\.modules(?:\[|\.get\()|import_module\(|__import__\()__name__\b")


def dynamic_lookup(site: Site, scope: Function | None) -> str | None:
    """How the names of a function, or with None of the module, may be read."""
    return _lookups(site.code, site.others).get(scope)


@lru_cache(maxsize=1)
def _lookups(code: Code, others: OtherFiles) -> dict[Function | None, str]:
    found: dict[Function | None, str] = {}
    for reader in others.frame_readers:
        for call in code.calls.get(reader, ()):
            found[code.function_of(call)] = f"{reader}()"
    for builtin in ("eval", "exec"):
        for call in _calls(code, builtin, arguments=1):
            found[code.function_of(call)] = found[None] = f"{builtin}()"
    for builtin in ("dir", "vars", "locals"):
        for call in _calls(code, builtin, arguments=0):
            if _reads_any_name(code, call):
                found[code.function_of(call)] = f"{builtin}()"
    if any(_reads_any_name(code, call) for call in _calls(code, "globals", arguments=0)):
        found[None] = "globals()"
    if _OWN_MODULE.search(code.source.masked):
        found[None] = "a lookup on its own module"
    return found


def _calls(code: Code, builtin: str, arguments: int) -> list[ast.Call]:
    calls = code.calls.get(builtin, [])
    return [c for c in calls if isinstance(c.func, ast.Name) and len(c.args) == arguments]


def _reads_any_name(code: Code, namespace: ast.Call) -> bool:
    match code.parents[namespace]:
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(attr="update"):
            return False
    return True
