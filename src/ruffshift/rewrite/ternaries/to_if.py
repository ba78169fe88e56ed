"""Writing a statement whose value is a ternary as an `if` statement.

Each part is put in brackets, so that it may span lines. The formatter drops the needless ones.
"""

from collections import defaultdict
from collections.abc import Iterator

import libcst as cst

from ruffshift.rewrite.statements import UnsafeError
from ruffshift.rewrite.ternaries.evaluation_order import (
    REORDERS,
    has_effects,
    is_identity_test,
    is_inert,
)
from ruffshift.rewrite.ternaries.names import Surroundings
from ruffshift.rewrite.ternaries.parsed import (
    ParsedStatement,
    arms_of,
    dotted,
    in_brackets,
    unparse,
)
from ruffshift.source.directives import is_directive
from ruffshift.source.source import Source, Span

_HAS_VALUE = (cst.Assign, cst.AnnAssign, cst.AugAssign, cst.Return, cst.Expr)
# `==` and `!=` are not here, because a class may define them apart.
_OPPOSITES = {cst.Is: cst.IsNot(), cst.IsNot: cst.Is(), cst.In: cst.NotIn(), cst.NotIn: cst.In()}


def is_whole_value(parsed: ParsedStatement, ternary: cst.IfExp) -> bool:
    return isinstance(parsed.statement, _HAS_VALUE) and parsed.statement.value is ternary


def require_variable(parsed: ParsedStatement, around: Surroundings) -> None:
    """Refuse what a type checker needs to see assigned once."""
    if not isinstance(parsed.statement, cst.AnnAssign):
        return
    words = parsed.words(parsed.statement.annotation.annotation)
    for qualifier in ("Final", "TypeAlias"):
        if around.file.spellings(qualifier).intersection(words):
            raise UnsafeError(f"a {qualifier} can be assigned only once")


def drafts(parsed: ParsedStatement, ternary: cst.IfExp, around: Surroundings) -> Iterator[str]:
    """Unformatted statements that do what this one does, the plainest first."""
    statement = parsed.statement
    indent = parsed.indent
    value_start = parsed.outer_span(ternary).start
    lead = parsed.code[len(indent) : value_start]  # such as `x = ` or `return `
    if isinstance(statement, cst.AnnAssign):
        declaration = _declaration(parsed, statement, around)
        lead = f"{parsed.text(statement.target)} = "
        yield declaration + _if_statement(parsed, ternary, lead)
        # Without its annotation it may fit one line, and then SIM108 wants the ternary.
        yield declaration + indent + lead + parsed.code[value_start:]
    elif isinstance(statement, cst.AugAssign):
        if _can_read_later(statement, ternary, around):
            yield _if_statement(parsed, ternary, lead)
        target = parsed.text(statement.target)
        name = _name_for_target(parsed, statement.target, around)
        branches = _if_statement(parsed, ternary, f"{name} {parsed.text(statement.operator)} ")
        yield f"{indent}{name} = {target}\n{branches}\n{indent}{target} = {name}"
    else:
        if one_branch := _without_self_assignment(parsed, ternary, lead, around):
            yield one_branch
        yield _if_statement(parsed, ternary, lead)
        if isinstance(statement, cst.Return):  # for RET505
            yield _if_statement(parsed, ternary, lead, early_return=True)


def _without_self_assignment(
    parsed: ParsedStatement, ternary: cst.IfExp, lead: str, around: Surroundings
) -> str | None:
    """`x = x if c else y` needs only one branch, provided that `x` is sure to have a value."""
    name = lead.strip().removesuffix("=").rstrip()
    if_true = parsed.text(ternary.body)
    if_false = parsed.text(ternary.orelse)
    if if_true == name and if_false != name:
        test, value = _negated(ternary.test), if_false
    elif if_false == name and if_true != name:
        test, value = ternary.test, if_true
    else:
        return None
    if not name.isidentifier() or parsed.source.comments or not around.is_bound(name):
        return None
    if around.opens_if_block:  # SIM102 would want the two merged
        return None
    return f"{parsed.indent}if ({unparse(test)}):\n{parsed.inner_indent}{lead}({value})"


def _negated(test: cst.BaseExpression) -> cst.BaseExpression:
    if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
        return test.expression
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        [target] = test.comparisons
        if opposite := _OPPOSITES.get(type(target.operator)):
            return test.with_changes(comparisons=[target.with_changes(operator=opposite)])
    if not isinstance(test, cst.Name | cst.Attribute | cst.Call | cst.Subscript):
        test = in_brackets(test)
    return cst.UnaryOperation(cst.Not(), test)


def _declaration(parsed: ParsedStatement, statement: cst.AnnAssign, around: Surroundings) -> str:
    if around.in_class:
        raise UnsafeError("it is the default of a field, which must stay with its annotation")
    target = parsed.text(statement.target)
    annotation = statement.annotation.annotation
    is_plain_target = len(dotted(statement.target)) in (1, 2)
    # Outside a function the annotation is evaluated, and after the assignment.
    order_matters = has_effects(annotation) or target in parsed.words(annotation)
    if not is_plain_target or (around.in_module and order_matters):
        raise UnsafeError("declaring its type first would change the order of evaluation")
    return f"{parsed.indent}{target}: ({parsed.text(annotation)})\n"


def _can_read_later(statement: cst.AugAssign, ternary: cst.IfExp, around: Surroundings) -> bool:
    """`x += ...` reads `x` ahead of the conditions, and an `if` statement reads it after them."""
    if is_inert(statement.target, around):
        return True
    if has_effects(statement.target):
        return False
    return all(is_identity_test(test, around) for test in arms_of(ternary).tests)


def _name_for_target(
    parsed: ParsedStatement, target: cst.BaseExpression, around: Surroundings
) -> str:
    """A name to update in place of the target, which is then read first and stored last."""
    evaluated_twice: list[cst.CSTNode] = []
    if isinstance(target, cst.Attribute):
        evaluated_twice = [target.value]
    elif isinstance(target, cst.Subscript):
        evaluated_twice = [target.value, *target.slice]
    if not all(is_inert(part, around) for part in evaluated_twice):
        raise UnsafeError(REORDERS)
    words = parsed.words(target)
    hints = [words[-1], "_".join(words[-2:]), f"new_{words[-1]}"]
    return around.new_name(hints, parsed.text(target))


def _if_statement(
    parsed: ParsedStatement, ternary: cst.IfExp, lead: str, early_return: bool = False
) -> str:
    tests, values = arms_of(ternary)
    comments = _loose_comments(parsed, ternary)
    on_every_branch = [comment for comment in comments[ternary] if is_directive(comment)]
    lines = [parsed.indent + comment for comment in comments[ternary] if not is_directive(comment)]

    def add(indent: str, code: str, notes: list[str]) -> None:
        line = indent + code
        for note in notes:
            if is_directive(note):
                line += f"  {note}"
            else:
                lines.append(indent + note)
        lines.append(line)

    def add_branch(indent: str, value: cst.BaseExpression) -> None:
        add(indent, f"{lead}({parsed.text(value)})", comments[value] + on_every_branch)

    keyword = "if"
    for test, value in zip(tests, values, strict=False):
        add(parsed.indent, f"{keyword} ({parsed.text(test)}):", comments[test])
        add_branch(parsed.inner_indent, value)
        if not early_return:
            keyword = "elif"
    if early_return:
        add_branch(parsed.indent, values[-1])
    else:
        lines.append(f"{parsed.indent}else:")
        add_branch(parsed.inner_indent, values[-1])
    return "\n".join(lines)


def _loose_comments(parsed: ParsedStatement, ternary: cst.IfExp) -> dict[cst.CSTNode, list[str]]:
    """The comments between the parts, by the part that each is about, or else by the ternary."""
    arms = arms_of(ternary)
    parts = {parsed.span(part): part for part in arms.tests + arms.values}
    found: dict[cst.CSTNode, list[str]] = defaultdict(list)
    for comment in parsed.source.comments:
        if comment.start < parsed.outer_span(ternary).start:
            continue
        if any(part.start <= comment.start < part.end for part in parts):
            continue
        subject = _subject_of(parsed.source, comment, sorted(parts))
        if subject:
            found[parts[subject]].append(parsed.source[comment])
        else:
            found[ternary].append(parsed.source[comment])
    return found


def _subject_of(source: Source, comment: Span, parts: list[Span]) -> Span | None:
    """The only part that ends on a comment's line, or the next part if it has a line to itself."""
    line = source.line(comment.start)
    if source.has_code(line):
        beside = [part for part in parts if line.start < part.end <= comment.start]
        if len(beside) == 1:
            return beside[0]
        return None
    for part in parts:
        if part.start > comment.start:
            return part
    return None
