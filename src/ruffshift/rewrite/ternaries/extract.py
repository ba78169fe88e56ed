"""Giving part of a statement a name, in a statement of its own just before it."""

import re
from collections.abc import Iterator
from itertools import pairwise

import libcst as cst

from ruffshift.rewrite.ask_ruff import UnsafeError
from ruffshift.rewrite.ternaries import evaluation_order
from ruffshift.rewrite.ternaries.names import Scope
from ruffshift.rewrite.ternaries.parsed import Parsed, Path, arms, dotted, walk
from ruffshift.rewrite.width import LineWidth
from ruffshift.text import apply_edits


def lifted(parsed: Parsed, path: Path, scope: Scope) -> str:
    """The statement with the expression at the end of `path` computed ahead of it."""
    evaluation_order.require_movable(path, scope)
    return _named(parsed, [path], scope)


def named_chain(parsed: Parsed, layout: LineWidth, scope: Scope) -> str:
    """The statement with the front of an attribute chain on a long row named."""
    wide = layout.overflowing(parsed.source)
    fronts = [
        path
        for path in parsed.paths()
        if isinstance(path[-1], cst.Attribute)
        and isinstance(path[-2], cst.Attribute)
        and any(row.start <= parsed.span(path[-1]).end <= row.end for row in wide)
        and _fits_alone(parsed, layout, path[-1])
    ]
    refusal = UnsafeError("it is too wide in every form")
    for path in sorted(fronts, key=lambda path: -len(parsed.text(path[-1]))):
        try:
            return lifted(parsed, path, scope)
        except UnsafeError as error:
            refusal = error
    raise refusal


def hoisted(parsed: Parsed, path: Path, ternary: cst.IfExp, layout: LineWidth, scope: Scope) -> str:
    """The statement with the front of each over-long branch read ahead of the condition."""
    tests = [test for test, _ in arms(ternary) if test]
    if any(map(evaluation_order.acts, [*evaluation_order.evaluated_before(path), *tests])):
        raise UnsafeError("what runs first could change the chain")
    fronts = []
    for _, value in arms(ternary):
        if layout.overflowing(parsed.source, parsed.span(value)):
            names = dotted(value)
            front = next((f for f in _fronts(value) if _fits_alone(parsed, layout, f)), None)
            if not names or not front or _is_guarded(names[:-1], tests, scope):
                raise UnsafeError("it is not a plain chain that is safe to read in any case")
            fronts.append([*path, front])
    if not fronts:
        raise UnsafeError("no branch is too wide")
    return _named(parsed, fronts, scope)


def _fronts(chain: cst.BaseExpression) -> Iterator[cst.Attribute]:
    """`a.b.c`, then `a.b`, of `a.b.c.d`."""
    while isinstance(chain, cst.Attribute) and isinstance(chain.value, cst.Attribute):
        chain = chain.value
        yield chain


def _fits_alone(parsed: Parsed, layout: LineWidth, node: cst.CSTNode) -> bool:
    """In brackets, that is. The formatter can break a chain that holds a call."""
    return not dotted(node) or layout.fits(parsed.indent + parsed.step + parsed.text(node))


def _is_guarded(front: list[str], tests: list[cst.BaseExpression], scope: Scope) -> bool:
    """Whether a condition speaks of the chain: as `cache`, as `HAS_CACHE`, or by a variable."""
    mentioned = [node.value for test in tests for node in walk(test) if isinstance(node, cst.Name)]
    variables = re.findall(r"(?<![\w.])\w+", " ".join(map(cst.Module([]).code_for_node, tests)))
    spoken = "".join(f"_{name.lower()}_" for name in mentioned)
    related = any(f"_{name.lower().strip('_')}_" in spoken for name in front)
    derived = any(scope.is_derived(name, ".".join(front[:2])) for name in variables)
    return related or derived or "TYPE_CHECKING" in mentioned or scope.may_be_none(front[0])


def _named(parsed: Parsed, paths: list[Path], scope: Scope) -> str:
    assignments: dict[str, str] = {}
    edits = []
    for path in paths:
        node = path[-1]
        name = scope.new_name(_hints(parsed, path), parsed.text(node))
        inner, outer = parsed.span(node), parsed.outer_span(node)
        # A comment after the last part of an expression that has its own lines is about that part.
        line = parsed.source.line(inner.end)
        trailing = parsed.source.comment_on(line)
        value = parsed.source[outer]
        follows = parsed.source.masked[outer.end : line.end].strip()
        if trailing and line.start > outer.start and outer.end <= line.end and follows in ("", ","):
            value += f"  {parsed.source[trailing]}\n"
            edits.append((*trailing, ""))
        assignments[name] = f"{parsed.indent}{name} = ({value})\n"
        edits.append((*outer, name))
    return "".join(assignments.values()) + apply_edits(parsed.code, edits)


def _hints(parsed: Parsed, path: Path) -> list[str]:
    """What the code calls the expression: its keyword or key, or else its own last words."""
    node = path[-1]
    if isinstance(node, cst.Attribute):
        words = re.findall(r"\w+", parsed.text(node))
        return [words[-1], "_".join(words[-2:])]
    labels = []
    for parent, child in pairwise(path):
        if isinstance(parent, cst.Arg) and parent.keyword:
            labels.append(parent.keyword.value)
        elif isinstance(parent, cst.DictElement) and child is parent.value:
            labels += re.findall(r"""\A["']([\w -]{1,30})["']\Z""", parsed.text(parent.key))
        elif isinstance(parent, cst.DictElement):
            labels.append("key")
    values = [value for _, value in arms(cst.ensure_type(node, cst.IfExp))]
    own = [dotted(value)[-1] for value in values if isinstance(value, cst.Attribute)]
    return labels[-1:] + own
