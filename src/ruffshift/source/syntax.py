"""The syntax tree of a text that may not parse."""

import ast
import threading
import warnings

from ruffshift.text import BOM

_NAME = "<ruffshift>"
# An invalid escape in a user's string is not ours to warn about.
warnings.filterwarnings("ignore", module=_NAME)
# CPython 3.11 keeps one depth counter for all the threads that build a tree.
_PARSING = threading.Lock()


def parse_or_raise(code: str | bytes) -> ast.Module:
    if isinstance(code, str):
        code = code.removeprefix(BOM)
    with _PARSING:
        return ast.parse(code, _NAME)


def parse(code: str | bytes) -> ast.Module | None:
    try:
        return parse_or_raise(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""
