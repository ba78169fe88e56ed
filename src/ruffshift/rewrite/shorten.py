"""Making the lines that E501 reports fit."""

from collections.abc import Collection
from typing import NamedTuple

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.rewrite import comments, drafts, pragmas
from ruffshift.rewrite.drafts import Job, UnsafeError, formatted
from ruffshift.rewrite.files import fit_in_place
from ruffshift.rewrite.layout import Layout, Row, rows
from ruffshift.rewrite.scope import Module, Scope
from ruffshift.rewrite.statements import code_of, replaced, statements_at, unprotected
from ruffshift.rewrite.values import Edit, Values, same_tree
from ruffshift.ruff import Ruff
from ruffshift.source.masked import Source, Span, edited


class Shortened(NamedTuple):
    text: str
    same_tree: bool  # false once a ternary has become other statements


class _Rewritten(NamedTuple):
    span: Span
    code: str
    same_tree: bool


def shorten(
    ruff: Ruff, root: str, config: RuffConfig | None, path: str, text: str, rows: Collection[int]
) -> Shortened:
    """Shorten the 1-based `rows` of a formatted file. What cannot be done safely stays as it is."""
    layout = Layout.of(config)
    may_split = not config or config.get("lint.flake8-implicit-str-concat.allow-multiline", True)
    body = text.removeprefix("\ufeff")
    source = Source(body)
    module = Module(source)
    offsets = [source.offset(row) for row in sorted(rows)]
    spans = unprotected(source, statements_at(source, offsets))
    remarks = [span for span in spans if not source.has_code(span)]
    jobs = [
        _shorten_statement(module, span, layout, may_split, is_stub=path.endswith(".pyi"))
        for span in spans
        if source.has_code(span)
    ]
    results = drafts.run(ruff, root, jobs)
    changes = {result.span: result.code for result in results} | _rewrapped(source, remarks, layout)
    new = text[: len(text) - len(body)] + replaced(source, changes)
    return Shortened(new, all(result.same_tree for result in results))


def _rewrapped(source: Source, remarks: list[Span], layout: Layout) -> dict[Span, str]:
    edits = [comments.rewrapped(source, rows(source, span)[0], layout) for span in remarks]
    return {Span(start, end): new for start, end, new in _apart([e for e in edits if e])}


def _shorten_statement(
    module: Module, span: Span, layout: Layout, may_split: bool, is_stub: bool
) -> Job[_Rewritten]:
    original = code_of(module.source, span)
    code = _with_comments_fitted(original, layout, Scope(module, span))
    try:
        code = yield from _with_values_fitted(
            code, layout, may_split, is_formatted=code == original
        )
    except UnsafeError:
        code = original
    if is_stub or not _too_long(Source(code), layout):
        return _Rewritten(span, code, same_tree=True)
    fitted = yield from fit_in_place(module, span, code, layout, "auto", only_reported=True)
    unchanged = fitted.code == code or same_tree(code, fitted.code, layout)
    return _Rewritten(fitted.span, fitted.code, unchanged)


def _too_long(source: Source, layout: Layout) -> list[Row]:
    return [row for row in layout.reported(source) if not pragmas.excuses_length(row.comment)]


def _with_comments_fitted(code: str, layout: Layout, scope: Scope) -> str:
    source = Source(code)
    moves: list[Edit] = []
    wraps: list[Edit] = []
    for row in _too_long(source, layout):
        if row.comment and row.code:
            moves += comments.moved_above(source, row, layout)
        elif row.comment and (edit := comments.rewrapped(source, row, layout)):
            wraps.append(edit)
    if scope.pragma_above and any(start == 0 for start, _, _ in moves):
        moves = []
    new = edited(code, moves + _apart(wraps))
    # The import sorter wants a blank line above a comment between imports.
    return f"\n{new}" if scope.is_later_import and new.lstrip().startswith("#") else new


def _with_values_fitted(code: str, layout: Layout, may_split: bool, is_formatted: bool) -> Job[str]:
    source = Source(code)
    too_long = _too_long(source, layout)
    if not too_long:
        return code if is_formatted else (yield from _formatted_safely(code, [], layout))
    values = Values(source, layout, may_split)
    edits = _apart([edit for edit in map(values.edit_for, too_long) if edit])
    if edits:
        try:
            new = yield from _formatted_safely(code, edits, layout)
            if not _too_long(Source(new), layout):
                return new
        except UnsafeError:
            pass
    # Not every edit helped, so find those that do.
    helpful = []
    for edit in edits:
        try:
            new = yield from _formatted_safely(code, [edit], layout)
        except UnsafeError:
            continue
        if len(_too_long(Source(new), layout)) < len(too_long):
            helpful.append(edit)
    if is_formatted and not helpful:
        return code
    return (yield from _formatted_safely(code, helpful, layout))


def _formatted_safely(code: str, edits: list[Edit], layout: Layout) -> Job[str]:
    new = yield from formatted(edited(code, edits), layout)
    if pragmas.displaced(code, new) or (edits and not same_tree(code, new, layout)):
        raise UnsafeError("it would mean something else")
    return "\n" * code.startswith("\n") + new


def _apart(edits: list[Edit]) -> list[Edit]:
    """Of edits that overlap, the first."""
    kept: list[Edit] = []
    for edit in sorted(edits):
        if not kept or kept[-1][1] <= edit[0]:
            kept.append(edit)
    return kept
