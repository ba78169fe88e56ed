"""What Python code does with the result of a command."""

import re

import libcst as cst

from ruffshift.callers.python_module import PythonModule, called_name, keyword

_RETURNS_OUTPUT = re.compile(r"\w*output|popen")
_OUTPUT = ("stdout", "output", "communicate")
_SHOWS = re.compile(r"(?i)print|echo|write|log|debug|info|warn\w*|error|fail|exit")


def stops_on_error(module: PythonModule, call: cst.Call, is_task_file: bool) -> bool:
    if called_name(call).startswith("check_") or module.text(keyword(call, "check")) == "True":
        return True
    return is_task_file and not module.text(call.func).startswith(("subprocess.", "os."))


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
