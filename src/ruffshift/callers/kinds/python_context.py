"""What the code around a call says of it: where it runs, and what becomes of its result."""

import re
from typing import NamedTuple

import libcst as cst

from ruffshift.callers.command import UNKNOWN
from ruffshift.callers.kinds.python_module import PythonModule, called_name, keyword
from ruffshift.callers.kinds.python_values import TooIntricateError, Values
from ruffshift.paths import join
from ruffshift.source.source import Span
from ruffshift.text import line_end, line_start

_STANDARD = re.compile(r"(subprocess|sp|os)\.\w+|check_call|check_output|Popen|get(status)?output")
_RETURNS_OUTPUT = re.compile(r"\w*output|popen")
_OUTPUT = ("stdout", "output", "communicate")
_SHOWS = re.compile(r"(?i)print|echo|write|log|debug|info|warn\w*|error|fail|exit")


class CallStatement(NamedTuple):
    """All None for a call that is only a part of a statement, or shares its lines."""

    block: object = None
    lines: Span | None = None
    removal: Span | None = None  # a block cannot lose its only statement


def as_statement(module: PythonModule, call: cst.CSTNode) -> CallStatement:
    if not (isinstance(call, cst.Call) and isinstance(module.parents[call], cst.Expr)):
        return CallStatement()
    masked = module.source.masked
    start, end = module.span(call)
    lines = Span(line_start(masked, start), line_end(masked, end))
    if masked[lines.start : lines.end].strip() != masked[start:end]:
        return CallStatement()
    suite = module.suite(call)
    # Two calls do the same only if they are made alike.
    options = [module.text(argument) for argument in call.args if argument.keyword]
    block = module.span(suite), module.text(call.func), *options
    if isinstance(suite, cst.BaseSuite | cst.Module) and len(suite.body) > 1:
        return CallStatement(block, lines, lines)
    return CallStatement(block, lines)


def directory(module: PythonModule, call: cst.Call, start: str) -> str:
    """Where it cannot be known, it is taken to be `start`."""
    found = start
    for node in filter(None, [*_moves_before(module, call), keyword(call, "cwd")]):
        try:
            target, *others = Values(module).strings(node)
        except (TooIntricateError, RecursionError):
            return start
        known_end = target.rpartition(UNKNOWN)[2]
        if UNKNOWN not in target and not others:
            found = join(found, target)
        elif known_end.startswith("/") and not others:  # such as `ROOT / "api"`
            found = join(start, re.sub(r"^(/+\.\.)*/*", "", known_end))
        else:
            found = start
    return found


def _moves_before(module: PythonModule, call: cst.Call) -> list[cst.BaseExpression]:
    around = set(module.ancestors(call))
    targets = []
    for move in module.moves:
        reach = module.suite(move)
        if isinstance(module.parents[move], cst.WithItem):
            reach = module.parents[module.parents[move]]
        if move.args and reach in around and module.span(move) < module.span(call):
            targets.append(move.args[0].value)
    return targets


def nox_session(module: PythonModule, call: cst.Call) -> str | None:
    """None in a function that any session may call."""
    function = module.scope(call)
    if not isinstance(function, cst.FunctionDef) or not function.decorators:
        return None
    name = _session_option(function, "name")
    if name is None:
        return function.name.value
    return name.raw_value if isinstance(name, cst.SimpleString) else None


def nox_pythons(module: PythonModule, call: cst.Call) -> list[str]:
    function = module.scope(call)
    if not isinstance(function, cst.FunctionDef):
        return []
    pythons = _session_option(function, "python", "py")
    nodes = [pythons]
    if isinstance(pythons, cst.Name):
        nodes = [part.node for parts in module.definitions(pythons) for part in parts]
    return re.findall(r"[\w.]+", " ".join(map(module.text, nodes)))


def _session_option(function: cst.FunctionDef, *names: str) -> cst.BaseExpression | None:
    for decorator in function.decorators:
        call = decorator.decorator
        if isinstance(call, cst.Call) and (value := keyword(call, *names)):
            return value
    return None


def is_standard(module: PythonModule, call: cst.Call) -> bool:
    """Whether it calls the standard library."""
    return bool(_STANDARD.fullmatch(module.text(call.func)))


def has_a_shell(module: PythonModule, call: cst.Call, is_task_file: bool) -> bool:
    if option := keyword(call, "shell"):
        return module.text(option) == "True"
    if called_name(call) in ("system", "popen", "getoutput", "getstatusoutput"):
        return True
    return (
        is_task_file and not is_standard(module, call) and "session" not in module.text(call.func)
    )


def stops_on_error(module: PythonModule, call: cst.Call, is_task_file: bool) -> bool:
    if called_name(call).startswith("check_") or module.text(keyword(call, "check")) == "True":
        return True
    return is_task_file and not is_standard(module, call)


def is_output_read(module: PythonModule, call: cst.Call) -> bool:
    """To show it to a person is not to read it."""
    target = module.text(keyword(call, "stdout", "out_stream"))
    if target and not target.endswith(("PIPE", "DEVNULL", "sys.stdout", "sys.stderr", "None")):
        return True
    is_silent = module.text(keyword(call, "silent")) == "True"
    return _is_read(module, call, is_silent or bool(_RETURNS_OUTPUT.fullmatch(called_name(call))))


def _is_read(module: PythonModule, node: cst.CSTNode, is_output: bool) -> bool:
    """`node` is the output itself, or else a result that holds it."""
    holder = module.parents[node]
    if isinstance(holder, cst.Assign) and isinstance(holder.targets[0].target, cst.Name):
        uses = module.later_uses(holder.targets[0].target)
        uses = [use for use in uses if module.span(use).start >= module.span(holder).end]
        return any(_is_read(module, use, is_output) for use in uses)
    if isinstance(holder, cst.Attribute) and holder.attr.value in (*_OUTPUT, "decode", "strip"):
        is_called = isinstance(module.parents[holder], cst.Call)
        return _is_read(module, module.parents[holder] if is_called else holder, True)
    if not is_output or isinstance(holder, cst.Expr):
        return False
    # Ruff prints a line even when it finds nothing, so a test for any output reads it too.
    return not _is_only_shown(module, node)


def _is_only_shown(module: PythonModule, node: cst.CSTNode) -> bool:
    for holder in module.ancestors(node):
        if isinstance(holder, cst.Raise) or (isinstance(holder, cst.Assert) and holder.msg is node):
            return True
        if isinstance(holder, cst.Call) and _SHOWS.fullmatch(called_name(holder)):
            return True
        node = holder
    return False
