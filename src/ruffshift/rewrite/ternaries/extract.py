"""Giving part of a statement a name, in a statement of its own just before it."""

import re
from itertools import pairwise

import libcst as cst

from ruffshift.rewrite.statements import UnsafeError
from ruffshift.rewrite.ternaries.evaluation_order import (
    evaluated_before,
    has_effects,
    require_movable,
)
from ruffshift.rewrite.ternaries.names import Surroundings
from ruffshift.rewrite.ternaries.naming import require_nameable
from ruffshift.rewrite.ternaries.parsed import (
    NodePath,
    ParsedStatement,
    arms_of,
    dotted,
    unparse,
    walk,
)
from ruffshift.source.source import Source, Span
from ruffshift.text import apply_edits

_WORDY_KEY = re.compile(r"""["']([\w -]{1,30})["']""")


def extracted(parsed: ParsedStatement, path: NodePath, around: Surroundings) -> str:
    """The statement with the expression at the end of `path` computed ahead of it."""
    require_movable(path, around)
    require_nameable(path)
    return _with_names(parsed, [path], around)


def with_chain_extracted(parsed: ParsedStatement, around: Surroundings) -> str:
    """The statement with the front of an attribute chain on a long row named."""
    too_wide = parsed.width.overflowing(parsed.source)
    fronts = []
    for path in parsed.paths():
        front = path[-1]
        if not isinstance(front, cst.Attribute) or not isinstance(path[-2], cst.Attribute):
            continue
        end = parsed.span(front).end
        if any(row.start <= end <= row.end for row in too_wide) and _fits_alone(parsed, front):
            fronts.append(path)
    fronts.sort(key=lambda path: len(parsed.text(path[-1])), reverse=True)

    refusal = UnsafeError("it is too wide in every form")
    for path in fronts:
        try:
            return extracted(parsed, path, around)
        except UnsafeError as error:
            refusal = error
    raise refusal


def hoisted(
    parsed: ParsedStatement, path: NodePath, ternary: cst.IfExp, around: Surroundings
) -> str:
    """The statement with the front of each over-long branch read ahead of the condition."""
    tests, values = arms_of(ternary)
    if any(map(has_effects, [*evaluated_before(path), *tests])):
        raise UnsafeError("what runs first could change the chain")
    fronts = []
    for value in values:
        if not parsed.width.overflowing(parsed.source, parsed.span(value)):
            continue
        names = dotted(value)
        front = _longest_front(parsed, value)
        if not names or not front or _is_guarded(names[:-1], tests, around):
            raise UnsafeError("it is not a plain chain that is safe to read in any case")
        fronts.append([*path, front])
    if not fronts:
        raise UnsafeError("no branch is too wide")
    return _with_names(parsed, fronts, around)


def _longest_front(parsed: ParsedStatement, chain: cst.BaseExpression) -> cst.Attribute | None:
    """Of `a.b.c.d`, that is `a.b.c` if it fits, or else `a.b`."""
    while isinstance(chain, cst.Attribute) and isinstance(chain.value, cst.Attribute):
        chain = chain.value
        if _fits_alone(parsed, chain):
            return chain
    return None


def _fits_alone(parsed: ParsedStatement, node: cst.CSTNode) -> bool:
    """In brackets, that is. The formatter can break a chain that holds a call."""
    return not dotted(node) or parsed.width.fits(parsed.inner_indent + parsed.text(node))


def _is_guarded(front: list[str], tests: list[cst.BaseExpression], around: Surroundings) -> bool:
    """Whether a condition may be there to keep the chain from being read."""
    if any(_speaks_of(test, front, around) for test in tests):
        return True
    return around.may_be_none(front[0])


def _speaks_of(test: cst.BaseExpression, front: list[str], around: Surroundings) -> bool:
    """As `cache`, as `HAS_CACHE`, or by a variable that was assigned from the chain."""
    mentioned = [node.value for node in walk(test) if isinstance(node, cst.Name)]
    if "TYPE_CHECKING" in mentioned:
        return True
    words = f"_{'__'.join(mentioned).lower()}_"
    if any(f"_{name.lower().strip('_')}_" in words for name in front):
        return True
    variables = re.findall(r"(?<![\w.])\w+", unparse(test))
    return any(around.is_derived(name, ".".join(front[:2])) for name in variables)


def _with_names(parsed: ParsedStatement, paths: list[NodePath], around: Surroundings) -> str:
    source = parsed.source
    assignments: dict[str, str] = {}
    edits = []
    for path in paths:
        node = path[-1]
        name = around.new_name(_hints(parsed, path), parsed.text(node))
        outer = parsed.outer_span(node)
        value = source[outer]
        if comment := _own_comment(source, parsed.span(node), outer):
            value += f"  {source[comment]}\n"
            edits.append((comment.start, comment.end, ""))
        assignments[name] = f"{parsed.indent}{name} = ({value})\n"
        edits.append((outer.start, outer.end, name))
    return "".join(assignments.values()) + apply_edits(parsed.code, edits)


def _own_comment(source: Source, inner: Span, outer: Span) -> Span | None:
    """A comment after the last part of an expression that has its own lines is about that part."""
    last_line = source.line(inner.end)
    if last_line.start <= outer.start or last_line.end < outer.end:
        return None
    if source.masked[outer.end : last_line.end].strip() not in ("", ","):
        return None
    return source.comment_on(last_line)


def _hints(parsed: ParsedStatement, path: NodePath) -> list[str]:
    """What the code calls the expression: its keyword or key, or else its own last words."""
    node = path[-1]
    if isinstance(node, cst.Attribute):
        words = parsed.words(node)
        return [words[-1], "_".join(words[-2:])]
    hints = []  # the innermost label replaces the others
    for parent, child in pairwise(path):
        if isinstance(parent, cst.Arg) and parent.keyword:
            hints = [parent.keyword.value]
        elif isinstance(parent, cst.DictElement):
            if child is parent.key:
                hints = ["key"]
            elif key := _WORDY_KEY.fullmatch(parsed.text(parent.key)):
                hints = [key[1]]
    for value in arms_of(cst.ensure_type(node, cst.IfExp)).values:
        if isinstance(value, cst.Attribute):
            hints.append(value.attr.value)
    return hints
