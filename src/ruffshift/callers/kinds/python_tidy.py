"""What the rewrite leaves behind in Python: a dangling comma, and variables with no more use."""

import re
from collections.abc import Iterator

import libcst as cst

from ruffshift.callers.kinds import python_module, variables
from ruffshift.callers.kinds.python_module import PythonModule, called_name
from ruffshift.callers.kinds.variables import Definition
from ruffshift.config.reading import text_of
from ruffshift.source.source import Span
from ruffshift.text import apply_edits, line_end, line_start
from ruffshift.workspace.tree import Tree

_DANGLING_COMMA = re.compile(r", +(?=[)\]\r\n])")
_ONLY_COMPUTE = ("join", "str", "Path", "dirname", "abspath", "format", "resolve")
_USE = r"""(?<=["'\]]) \+ NAME(?=\s*[+,)])|(?<=["']),\s*\*NAME(?=\s*[,)\]])"""


def tidied(tree: Tree, path: str, text: str) -> str:
    text = _without_dangling_commas(text_of(tree.read, path), text)
    return variables.Syntax(_definitions, _USE).tidied(tree, path, text)


def _without_dangling_commas(old_text: str, text: str) -> str:
    """A list that lost its last word still has a comma, for which the formatter would split it."""
    module = python_module.parse(text)
    old_lines = set(old_text.split("\n"))
    edits = []
    for offset in module.optional_commas() if module else ():
        comma = _DANGLING_COMMA.match(text, offset)
        line = text[text.rfind("\n", 0, offset) + 1 : line_end(text, offset)]
        if comma and line.removesuffix("\n") not in old_lines:
            edits.append((*comma.span(), ""))
    return apply_edits(text, edits)


def _definitions(text: str) -> Iterator[Definition]:
    module = python_module.parse(text)
    if module is None:
        return
    for node in module.nodes:
        if not isinstance(node, cst.Assign) or len(node.targets) > 1:
            continue
        target = node.targets[0].target
        if isinstance(target, cst.Name) and _can_go(module, node):
            start, end = module.span(node)
            lines = Span(line_start(text, start), line_end(text, end))
            is_local = isinstance(module.scope(node), cst.FunctionDef)
            yield Definition(target.value, module.text(node.value), lines, is_local)


def _can_go(module: PythonModule, assignment: cst.Assign) -> bool:
    """It has no other effect, has its lines to itself, and leaves no empty block."""
    line, suite = module.parents[assignment], module.suite(assignment)
    if not isinstance(line, cst.SimpleStatementLine) or len(line.body) > 1:
        return False
    if not isinstance(suite, cst.IndentedBlock | cst.Module) or len(suite.body) < 2:
        return False
    if isinstance(module.parents.get(suite), cst.ClassDef):
        return False
    return all(called_name(call) in _ONLY_COMPUTE for call in module.calls_in(assignment))
