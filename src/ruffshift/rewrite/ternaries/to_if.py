"""Writing a statement whose value is a ternary as an `if` statement."""

import re
from collections.abc import Iterator

import libcst as cst

from ruffshift.rewrite.ask_ruff import UnsafeError
from ruffshift.rewrite.pragmas import is_pragma
from ruffshift.rewrite.ternaries import evaluation_order
from ruffshift.rewrite.ternaries.names import Scope
from ruffshift.rewrite.ternaries.parsed import Parsed, arms, dotted

_HAS_VALUE = (cst.Assign, cst.AnnAssign, cst.AugAssign, cst.Return, cst.Expr)
# `==` and `!=` are not here, because a class may define them apart.
_OPPOSITES = {cst.Is: cst.IsNot(), cst.IsNot: cst.Is(), cst.In: cst.NotIn(), cst.NotIn: cst.In()}


def is_whole_value(parsed: Parsed, ternary: cst.IfExp) -> bool:
    return isinstance(parsed.statement, _HAS_VALUE) and parsed.statement.value is ternary


def require_variable(parsed: Parsed, scope: Scope) -> None:
    """Refuse what a type checker needs to see assigned once."""
    if isinstance(parsed.statement, cst.AnnAssign):
        words = re.findall(r"\w+", parsed.text(parsed.statement.annotation.annotation))
        for qualifier in ("Final", "TypeAlias"):
            if set(scope.spellings(qualifier)).intersection(words):
                raise UnsafeError(f"a {qualifier} can be assigned only once")


def expansions(parsed: Parsed, ternary: cst.IfExp, scope: Scope) -> Iterator[str]:
    """Unformatted drafts that do what the statement does, the plainest first."""
    statement, indent = parsed.statement, parsed.indent
    value = parsed.outer_span(ternary)
    lead = parsed.code[len(indent) : value.start]
    if isinstance(statement, cst.AnnAssign):
        declaration = _declaration(parsed, statement, scope)
        lead = f"{parsed.text(statement.target)} = "
        yield declaration + _if_statement(parsed, ternary, lead)
        # Without its annotation it may fit one line, and then SIM108 wants the ternary.
        yield declaration + indent + lead + parsed.code[value.start :]
    elif isinstance(statement, cst.AugAssign):
        if _can_read_later(statement, ternary, scope):
            yield _if_statement(parsed, ternary, lead)
        target = parsed.text(statement.target)
        name = _running_total(statement.target, target, scope)
        branches = _if_statement(parsed, ternary, f"{name} {parsed.text(statement.operator)} ")
        yield f"{indent}{name} = {target}\n{branches}\n{indent}{target} = {name}"
    else:
        yield from _without_self_assignment(parsed, ternary, lead, scope)
        yield _if_statement(parsed, ternary, lead)
        if isinstance(statement, cst.Return):  # for RET505
            yield _if_statement(parsed, ternary, lead, early_return=True)


def _without_self_assignment(
    parsed: Parsed, ternary: cst.IfExp, lead: str, scope: Scope
) -> Iterator[str]:
    """`x = x if c else y` needs only one branch, provided that `x` is sure to have a value."""
    name = lead.strip().removesuffix("=").rstrip()
    values = [parsed.text(ternary.body), parsed.text(ternary.orelse)]
    if values.count(name) != 1 or parsed.source.comments or not scope.is_bound(name):
        return
    if scope.opens_if_block:  # SIM102 would want the two merged
        return
    test = _negated(ternary.test) if values[0] == name else ternary.test
    values.remove(name)
    header = f"{parsed.indent}if ({cst.Module([]).code_for_node(test)}):"
    yield f"{header}\n{parsed.indent}{parsed.step}{lead}({values[0]})"


def _negated(test: cst.BaseExpression) -> cst.BaseExpression:
    if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
        return test.expression
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        [target] = test.comparisons
        if opposite := _OPPOSITES.get(type(target.operator)):
            return test.with_changes(comparisons=[target.with_changes(operator=opposite)])
    if not isinstance(test, cst.Name | cst.Attribute | cst.Call | cst.Subscript):
        test = test.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return cst.UnaryOperation(cst.Not(), test)


def _declaration(parsed: Parsed, statement: cst.AnnAssign, scope: Scope) -> str:
    if scope.kind == "class":
        raise UnsafeError("it is the default of a field, which must stay with its annotation")
    target, annotation = statement.target, statement.annotation.annotation
    names = dotted(target)
    # Outside a function the annotation is evaluated, and after the assignment.
    evaluated = scope.kind == "module" and (
        evaluation_order.acts(annotation)
        or parsed.text(target) in re.findall(r"\w+", parsed.text(annotation))
    )
    if len(names) not in (1, 2) or evaluated:
        raise UnsafeError("declaring its type first would change the order of evaluation")
    return f"{parsed.indent}{parsed.text(target)}: ({parsed.text(annotation)})\n"


def _can_read_later(statement: cst.AugAssign, ternary: cst.IfExp, scope: Scope) -> bool:
    """`x += ...` reads `x` ahead of the conditions, and an `if` statement reads it after them."""
    tests = [test for test, _ in arms(ternary) if test]
    unnoticed = all(evaluation_order.is_identity_test(test, scope) for test in tests)
    return evaluation_order.is_inert(statement.target, scope) or (
        unnoticed and not evaluation_order.acts(statement.target)
    )


def _running_total(target: cst.BaseExpression, text: str, scope: Scope) -> str:
    """A name to update in place of the target, which is then read first and stored last."""
    parts: list[cst.CSTNode] = []
    if isinstance(target, cst.Attribute | cst.Subscript):
        parts = [target.value, *(target.slice if isinstance(target, cst.Subscript) else ())]
    if not all(evaluation_order.is_inert(part, scope) for part in parts):
        raise UnsafeError(evaluation_order.REORDERS)
    words = re.findall(r"\w+", text)
    return scope.new_name([words[-1], "_".join(words[-2:]), f"new_{words[-1]}"], text)


def _if_statement(parsed: Parsed, ternary: cst.IfExp, lead: str, early_return: bool = False) -> str:
    """Each part is put in brackets, so that it may span lines. The formatter drops the needless."""
    branches = arms(ternary)
    parts = [part for test, value in branches for part in (value, test) if part]
    comments = _loose_comments(parsed, ternary, parts)
    on_every_branch = [comment for comment in comments[None] if is_pragma(comment)]
    lines = [parsed.indent + comment for comment in comments[None] if not is_pragma(comment)]

    def add(indent: str, code: str, notes: list[str]) -> None:
        lines.extend(indent + note for note in notes if not is_pragma(note))
        lines.append("  ".join([indent + code, *filter(is_pragma, notes)]))

    for index, (test, value) in enumerate(branches):
        if test:
            keyword = "elif" if index and not early_return else "if"
            add(parsed.indent, f"{keyword} ({parsed.text(test)}):", comments[test])
        elif not early_return:
            lines.append(f"{parsed.indent}else:")
        indent = parsed.indent + (parsed.step if test or not early_return else "")
        add(indent, f"{lead}({parsed.text(value)})", comments[value] + on_every_branch)
    return "\n".join(lines)


def _loose_comments(
    parsed: Parsed, ternary: cst.IfExp, parts: list[cst.BaseExpression]
) -> dict[cst.BaseExpression | None, list[str]]:
    """The comments between the parts, by the part that each is about; None is the statement."""
    source = parsed.source
    spans = {part: parsed.span(part) for part in parts}
    found: dict[cst.BaseExpression | None, list[str]] = {key: [] for key in (None, *parts)}
    for comment in source.comments:
        inside = any(span.start <= comment.start < span.end for span in spans.values())
        if inside or comment.start < parsed.outer_span(ternary).start:
            continue
        line = source.line(comment.start)
        if source.has_code(line):
            about = [part for part, span in spans.items() if line.start < span.end <= comment.start]
            owner = about[0] if len(about) == 1 else None
        else:
            owner = next((part for part, span in spans.items() if span.start > comment.start), None)
        found[owner].append(source[comment])
    return found
