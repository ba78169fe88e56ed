"""Letting `ast` read a file that is written for a newer Python than the one that is running.

Libcst parses every version, but is many times slower, so only such files come here. The result is
never run or written. It has the same statements on the same rows, with the same names in them. Two
texts give the same tree if, and only if, a newer Python would give them the same tree.
"""

import codecs
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence

import libcst as cst

from ruffshift.rewrite.ternaries.parsed import in_brackets, unparse
from ruffshift.source.source import TEMPLATE_PREFIX, Source
from ruffshift.text import apply_edits

_ESCAPE = re.compile(r"\\(?:N\{[^}]*\}|x..|u.{4}|U.{8}|[0-7]{1,3}|[\n\\'\"abfnrtv])|\{\{|\}\}")
_DOUBLED_BRACE = re.compile(r"\{\{|\}\}")
_LAZY = "_lazy_"
_MAY_BE_NEWER = (
    *(cst.FormattedString, cst.TemplatedString, cst.ConcatenatedString),
    *(cst.TypeAlias, cst.FunctionDef, cst.ClassDef, cst.ExceptHandler, cst.ExceptStarHandler),
    *(cst.BaseComp, cst.LazyImport, cst.LazyImportFrom),
)

_WithFields = cst.FormattedString | cst.TemplatedString
_Field = cst.FormattedStringExpression | cst.TemplatedStringExpression
_Text = cst.FormattedStringText | cst.TemplatedStringText
_Part = str | cst.BaseExpression


def in_older_syntax(text: str) -> str | None:
    """None if libcst cannot read the text either."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip(" \t\f\n") + "\n"
    try:
        with warnings.catch_warnings(action="ignore"):
            return cst.parse_module(_with_capital_f(text)).visit(_OlderSyntax()).code
    except (cst.ParserSyntaxError, cst.CSTLogicError, RecursionError, SyntaxError, ValueError):
        return None


def _with_capital_f(text: str) -> str:
    """Libcst cannot join two t-strings. So `F` marks a t-string here, and `f` an f-string."""
    edits = []
    for quote, _ in Source(text).strings:
        if prefix := TEMPLATE_PREFIX.search(text, max(quote - 2, 0), quote):
            edits.append((*prefix.span(), prefix[0].lower().replace("t", "F")))
    return apply_edits(text, edits)


class _OlderSyntax(cst.CSTTransformer):
    """Replaces each piece of newer syntax with a tuple of all that it says."""

    def on_visit(self, node: cst.CSTNode) -> bool:
        # A string is replaced whole, because a tuple cannot be one part of it.
        return not isinstance(node, cst.BaseString)

    def on_visit_attribute(self, node: cst.CSTNode, attribute: str) -> None:
        """The library's own looks up a method for every field, which takes much of the time."""

    def on_leave_attribute(self, original_node: cst.CSTNode, attribute: str) -> None:
        """Likewise."""

    def on_leave(self, original_node: cst.CSTNode, node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        if not isinstance(node, _MAY_BE_NEWER):
            return node
        if isinstance(node, cst.BaseString):
            return self._string(node)
        if isinstance(node, cst.TypeAlias):
            parts: list[_Part] = ["type", *_parameters(node.type_parameters), "=", node.value]
            return cst.Assign([cst.AssignTarget(node.name)], _in_place_of(node, parts))
        if isinstance(node, cst.FunctionDef) and node.type_parameters:
            returns: list[_Part] = [
                _in_place_of(node.type_parameters, _parameters(node.type_parameters))
            ]
            if node.returns:
                returns.append(node.returns.annotation)
            return node.with_changes(type_parameters=None, returns=cst.Annotation(_tuple(returns)))
        if isinstance(node, cst.ClassDef) and node.type_parameters:
            base = cst.Arg(_in_place_of(node.type_parameters, _parameters(node.type_parameters)))
            return node.with_changes(type_parameters=None, bases=[base, *node.bases])
        if isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler) and node.type:
            return node.with_changes(type=in_brackets(node.type))
        if isinstance(node, cst.BaseSimpleComp) and isinstance(node.elt, cst.StarredElement):
            return node.with_changes(elt=_in_place_of(node.elt, ["*", node.elt.value]))
        if isinstance(node, cst.StarredDictComp):
            return _in_place_of(node, ["**", cst.ListComp(in_brackets(node.value), node.for_in)])
        if isinstance(node, cst.LazyImport):
            return cst.Import([_as_lazy(alias) for alias in node.names], node.semicolon)
        if isinstance(node, cst.LazyImportFrom):
            module = _behind_marker(node.module)
            return cst.ImportFrom(
                module, node.names, node.relative, node.lpar, node.rpar, node.semicolon
            )
        return node

    def _string(self, node: cst.BaseString) -> cst.BaseExpression:
        literals = list(_literals(node))
        if all(isinstance(literal, cst.SimpleString) for literal in literals):
            return node
        kind = "t" if _is_template(literals[0]) else "f"
        parts: list[_Part] = []
        for literal in literals:
            if isinstance(literal, cst.SimpleString):
                parts.append(str(literal.evaluated_value))
            else:
                parts += self._contents(literal.parts, literal)
        return _in_place_of(node, [kind, *_joined(parts)])

    def _contents(self, contents: Sequence[cst.CSTNode], literal: _WithFields) -> Iterator[_Part]:
        escapes = _DOUBLED_BRACE if "r" in literal.start.lower() else _ESCAPE
        for content in contents:
            if isinstance(content, _Text):
                yield escapes.sub(_unescaped, content.value)
            elif isinstance(content, _Field):
                yield from self._field(content, literal)

    def _field(self, field: _Field, literal: _WithFields) -> Iterator[_Part]:
        written = unparse(field.whitespace_before_expression) + unparse(field.expression)
        conversion = field.conversion
        if field.equal:
            yield written + unparse(field.whitespace_after_expression) + unparse(field.equal)
            if field.format_spec is None:
                conversion = conversion or "r"
        value = field.expression.visit(self)
        assert isinstance(value, cst.BaseExpression)
        parts: list[_Part] = [value, f"!{conversion}"]
        if _is_template(literal):
            parts.append(written)  # the program can read it
        if field.format_spec is not None:
            parts += [":", *_joined(self._contents(field.format_spec, literal))]
        yield _tuple(parts)


def _literals(
    node: cst.BaseString,
) -> Iterator[cst.SimpleString | _WithFields]:
    if isinstance(node, cst.ConcatenatedString):
        yield from _literals(node.left)
        yield from _literals(node.right)
    elif isinstance(node, cst.SimpleString | _WithFields):
        yield node


def _is_template(literal: cst.BaseString) -> bool:
    """One inside another string's field still has its own prefix."""
    return isinstance(literal, _WithFields) and not {"F", "t", "T"}.isdisjoint(literal.start)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[0] in ("{{", "}}"):
        return escape[0][0]
    return codecs.decode(escape[0], "unicode_escape")


def _joined(parts: Iterable[_Part]) -> list[_Part]:
    """With adjacent texts as one."""
    joined: list[_Part] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        elif part != "":
            joined.append(part)
    return joined


def _parameters(parameters: cst.TypeParameters | None) -> Iterator[_Part]:
    for each in parameters.params if parameters else ():
        yield from (type(each.param).__name__, each.param.name)
        if isinstance(each.param, cst.TypeVar) and each.param.bound:
            yield from (":", each.param.bound)
        if each.default:
            yield from (f"={each.star}", each.default)


def _as_lazy(alias: cst.ImportAlias) -> cst.ImportAlias:
    """`import a` becomes `import a._lazy_`, which binds the same name."""
    return alias.with_changes(name=_behind_marker(alias.name))


def _behind_marker(module: cst.Attribute | cst.Name | None) -> cst.Attribute | cst.Name:
    if module is None:
        return cst.Name(_LAZY)
    return cst.Attribute(module, cst.Name(_LAZY))


def _tuple(parts: Iterable[_Part]) -> cst.Tuple:
    elements = []
    for part in parts:
        if isinstance(part, str):
            elements.append(cst.Element(cst.SimpleString(ascii(part))))
        else:
            elements.append(cst.Element(in_brackets(part)))
    return cst.Tuple(elements)


def _in_place_of(node: cst.CSTNode, parts: Iterable[_Part]) -> cst.Tuple:
    """A tuple that takes as many rows as `node`."""
    result = _tuple(parts)
    line_breaks = unparse(node).count("\n") - unparse(result).count("\n")
    padding = cst.SimpleWhitespace("\\\n" * line_breaks)
    return result.with_changes(lpar=[cst.LeftParen(padding)])
